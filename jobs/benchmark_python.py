#!/usr/bin/env python3
"""Measures the Python package that this interpreter imports, beside SciPy, and prints Markdown."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import qapx
from harness import figure, markdown_table, print_sections, run_qapx, timed
from numpy.typing import NDArray

KINDS = ("symmetric", "asymmetric", "symmetric-real", "asymmetric-real")


def problems(kind: str, count: int, n: int) -> NDArray[Any]:
    """Flows and distances: whole numbers below 100, or reals below 1."""
    rng = np.random.default_rng(1)
    shape = 2, count, n, n
    both = rng.random(shape) if kind.endswith("real") else rng.integers(0, 100, shape)
    upper = np.triu(both, 1)
    return upper + upper.swapaxes(2, 3) if kind.startswith("symmetric") else both


def share_within(ours: NDArray[Any], theirs: NDArray[Any]) -> str:
    return f"{np.mean(ours <= theirs * (1 + 1e-12)):.2%}"


def calls(options: argparse.Namespace) -> str:
    clock = "import time; t = time.perf_counter(); import {}; print(time.perf_counter() - t)"
    rows = []
    for module in "numpy", "qapx":
        words = [sys.executable, "-c", clock.format(module)]
        seconds = median(float(subprocess.check_output(words)) for _ in range(9))
        rows.append([f"import {module}", figure(1e3 * seconds)])
    flow, distance = problems("symmetric", 1, 20)[:, 0]
    for threads in (1, None) if qapx.backend == "Serial" else (None,):
        call = partial(qapx.solve, flow, distance, iterations=1, threads=threads)
        name = f"One iteration at n = 20, {call().searches} searches"
        rows.append([name, figure(1e3 * median(timed(call)[0] for _ in range(500)))])
    for n in 8, 20, 50, 100:
        flow, distance = problems("symmetric", 1, n)[:, 0]
        seconds = median(qapx.solve(flow, distance, seed=k).total_seconds for k in range(3))
        rows.append([f"No limit, n = {n}", figure(1e3 * seconds)])
    return markdown_table(["Call", "Median ms"], rows)


def faq(options: argparse.Namespace) -> str:
    """qapx and SciPy take turns on one core. Set OMP_NUM_THREADS=1 for SciPy's BLAS."""
    from scipy.optimize import quadratic_assignment

    def scipy_costs(flows: NDArray[Any], distances: NDArray[Any]) -> list[float]:
        return [quadratic_assignment(a, b).fun for a, b in zip(flows, distances, strict=True)]

    rows = []
    for kind in options.kinds:
        ours, theirs = [], []
        for turn, part in enumerate(
            np.array_split(problems(kind, options.count, options.n), 10, 1)
        ):
            ours.append(timed(partial(qapx.solve_batch, *part, threads=1, seed=turn)))
            theirs.append(timed(partial(scipy_costs, *part)))
        mine, peer = (sum(seconds for seconds, _ in turns) for turns in (ours, theirs))
        share = share_within(
            np.concatenate([result.costs for _, result in ours]),
            np.concatenate([costs for _, costs in theirs]),
        )
        rows.append([kind, figure(mine), figure(peer), f"{mine / peer:.2f}", share])
    return markdown_table(["Entries", "qapx, s", "FAQ, s", "Ratio", "No worse"], rows)


def batch(options: argparse.Namespace) -> str:
    """Uses all cores or the GPU. The long run has another seed, and twice the searches."""
    rows = []
    for kind in options.kinds:
        solve = partial(qapx.solve_batch, *problems(kind, options.count, options.n))
        turns = [timed(partial(solve, seed=seed)) for seed in (1, 2, 3)]
        seconds = median(seconds for seconds, _ in turns)
        result = turns[0][1]
        long_run = solve(seed=0, searches=2 * result.searches, iterations=45 * options.n**2).costs
        rows.append([kind, result.searches, figure(seconds), share_within(result.costs, long_run)])
    return markdown_table(["Entries", "Searches each", "Seconds", "At the long run's cost"], rows)


def memory(options: argparse.Namespace) -> str:
    flow, distance = problems("symmetric", 1, 20)[:, 0]
    work: list[Callable[[], object]] = [
        partial(qapx.solve, flow, distance, iterations=10, callback=lambda _: False),
        partial(qapx.quadratic_assignment, flow, distance, options={"iterations": 10}),
        partial(qapx.solve_batch, flow, [distance] * 2, iterations=10),
        partial(qapx.graph.bfs, flow, 0),
        partial(qapx.sst, flow[:2].ravel(), 8),
    ]
    rows = []
    for done in range(1, 100_001):
        work[done % len(work)]()
        if done in (1000, 10_000, 100_000):
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            rows.append([figure(done), f"{pages * os.sysconf('SC_PAGESIZE') / 1e6:.1f}"])
    return markdown_table(["Calls", "Resident MB"], rows)


def threads(options: argparse.Namespace) -> str:
    """Swap evaluations a second of the program: one process, and a rank for each core."""
    cores = len(os.sched_getaffinity(0))
    mpirun = ["mpirun", "--use-hwthread-cpus", "-n", str(cores)]
    rows = []
    for name, algorithm in ("tai20a", "tabu"), ("tai50a", "tabu"), ("tai100a", "memetic"):
        arguments = name, "--algorithm", algorithm, "--no-target", "--time-limit", 1
        rates: list[list[float]] = [[], []]
        for _ in range(5):
            for launcher, found in zip(([], mpirun), rates, strict=True):
                run = run_qapx(options.qapx, *arguments, launcher=launcher)["runs"][0]
                found.append(run["evaluations"] / run["seconds"])
        alone, ranks = map(median, rates)
        rows.append(
            [f"{name}, {algorithm}", f"{alone:.2e}", f"{ranks:.2e}", f"{alone / ranks:.0%}"]
        )
    return markdown_table(["Search", f"{cores} threads", f"{cores} ranks", "Share"], rows)


def main() -> int:
    sections = {run.__name__: run for run in (calls, faq, batch, memory, threads)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="+", choices=sections)
    parser.add_argument("--count", type=int, default=10_000, help="problems in a batch")
    parser.add_argument("--n", type=int, default=20, help="their size")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--qapx", default="qapx", help="the program, for threads")
    return print_sections(sections, parser.parse_args())


if __name__ == "__main__":
    sys.exit(main())
