#!/usr/bin/env python3
"""Measures what it costs to cut a job into parts, and prints a Markdown table for each section.

All parts run on one GPU, so the ratio to one part is that cost alone. With `--gpus`, they take
GPUs of their own in turn, and the ratio shows the gain. A cut job must give the whole one's result.
"""

import argparse
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import median

from benchmark_graph import PAGERANK, SOURCES, milliseconds
from benchmark_traffic import CITY, DAY
from harness import QapxError, Result, figure, markdown_table, print_sections, run_qapx
from projection import Costs

GRAPH_JOBS: dict[str, tuple[object, ...]] = {
    "pagerank": (*PAGERANK, "--precision", "single"),
    "bfs": ("bfs", "--random-sources", SOURCES),
    "sssp": ("sssp", "--random-sources", SOURCES),
    "components": ("components",),
}
TRAFFIC_JOBS: dict[str, tuple[object, ...]] = {
    "jam": ("--agents", 200_000),
    "day": ("--network", CITY, "--agents", 3_000_000, *DAY),
}
EXACT_KEYS = ("edges", "reached", "distance_sum", "components", "largest_component", "digest")


@dataclass(frozen=True)
class Cut:
    """One way to cut a job: a number of ranks, and the devices of each."""

    name: str = field(compare=False)
    ranks: int = 1
    devices: int = 1
    gpu_aware: str = "auto"

    def run(self, options: Namespace, *arguments: object) -> Result:
        launcher = [options.mpirun, "--bind-to", "none", "-n", str(self.ranks)]
        gpus = ",".join(str(k % options.gpus) for k in range(self.devices))
        flags = [] if self.ranks > 1 and options.gpus > 1 else ["--devices", gpus]
        return run_qapx(
            options.qapx,
            *arguments,
            *flags,
            launcher=launcher if self.ranks > 1 else (),
            env={**os.environ, "QAPX_GPU_AWARE_MPI": self.gpu_aware},
        )


RESULTS: dict[tuple[Cut, str], Result] = {}  # Sections share their runs.


def run_job(options: Namespace, cut: Cut, job: str) -> Result:
    if job in TRAFFIC_JOBS:
        arguments = ("traffic", "simulate", *TRAFFIC_JOBS[job])
    else:
        arguments = ("graph", job, options.graph, "--runs", 3, *GRAPH_JOBS[job][1:])
    if (cut, job) not in RESULTS:
        RESULTS[cut, job] = cut.run(options, *arguments)
    return RESULTS[cut, job]


def row(name: str, times: Sequence[float], notes: Sequence[str]) -> list[str]:
    cells = [
        f"{figure(time)} ({time / times[0]:.2f}x{n})" for time, n in zip(times, notes, strict=True)
    ]
    return [name, figure(times[0]), *cells[1:]]


def rounds_and_bytes(result: Result) -> tuple[float, float]:
    """The rounds of one search or iteration, and the bytes that all parts sent in them."""
    run = result["runs"][0]
    share = run["iterations"] if result["algorithm"] == "pagerank" else len(result["sources"]) or 1
    return run["iterations"] / share, run["bytes"] / share


def exchanged(result: Result) -> str:
    rounds, sent = rounds_and_bytes(result)
    return f"; {figure(rounds)} rounds, {figure(sent / 1e6)} MB"


def compare(options: Namespace, cuts: Sequence[Cut]) -> str:
    rows = []
    builds: list[list[float]] = []
    for job in options.jobs:
        results = [run_job(options, cut, job) for cut in cuts]
        for key in EXACT_KEYS:
            if len({result.get(key) for result in results}) > 1:
                raise QapxError(f"{job}: the cuts disagree on {key}")
        if job in TRAFFIC_JOBS:
            notes = [f"; {figure(result['planning_seconds'])} s plan" for result in results]
            rows.append(row(f"{job}, s", [result["seconds"] for result in results], notes))
            continue
        builds.append([result["build_seconds"] for result in results])
        notes = [exchanged(result) for result in results]
        rows.append(row(f"{job}, ms", [milliseconds(result) for result in results], notes))
    if builds:
        rows.insert(
            0, row("building, s", [median(c) for c in zip(*builds, strict=True)], [""] * len(cuts))
        )
    return markdown_table(["", *(cut.name for cut in cuts)], rows)


def parts(options: Namespace) -> str:
    several = [Cut(f"{count} parts", devices=count) for count in options.parts]
    return compare(options, [Cut("One part"), *several])


def ranks(options: Namespace) -> str:
    cuts = [Cut("2 parts", devices=2), Cut("2 ranks, staged", ranks=2, gpu_aware="no")]
    if options.gpu_aware:
        cuts.append(Cut("2 ranks, GPU-aware", ranks=2, gpu_aware="yes"))
    return compare(options, cuts)


def shared(options: Namespace) -> str:
    """Evaluations a second of QAP ranks that share a GPU."""
    rates = []
    for count in (1, 8):
        result = Cut("", ranks=count).run(options, "tai50a", "--target", 0, "--time-limit", 2)
        rates.append(result["evaluations"] / result["runs"][0]["seconds"])
    cells = [f"{rates[0]:.3g}", f"{rates[1]:.3g} ({rates[1] / rates[0]:.1%})"]
    return markdown_table(["", "One rank", "8 ranks"], [["Evaluations a second", *cells]])


def projection(options: Namespace) -> str:
    """Each cell has the time, and the arcs a second as a multiple of one GPU's."""
    kind, _, scale = options.graph.partition(":")
    if kind != "rmat" or not scale.isdigit() or options.gpus > 1:
        raise QapxError("the projection needs --graph rmat:SCALE and one GPU")
    counts = (8, 64, 256, 1024)
    rows = []
    for job in (job for job in options.jobs if job in GRAPH_JOBS):
        whole, cut = (run_job(options, Cut("", devices=devices), job) for devices in (1, 8))
        rounds, sent = rounds_and_bytes(cut)
        seconds = milliseconds(whole) / 1e3
        extra = max(0.0, milliseconds(cut) / 1e3 - seconds)
        costs = Costs(int(scale), seconds, extra / cut["ghosts"], sent / cut["ghosts"], rounds)
        for by_blocks in (False, True) if job == "pagerank" else (False,):
            times = {gpus: costs.on(gpus, by_blocks) for gpus in counts}
            cells = [f"{figure(1e3 * t)} ({figure(p * seconds / t)}x)" for p, t in times.items()]
            rows.append([f"{job}{', 2D cut' if by_blocks else ''}, ms", *cells])
    return markdown_table(["GPUs", *map(str, counts)], rows)


SECTIONS: dict[str, Callable[[Namespace], str]] = {
    "parts": parts,
    "ranks": ranks,
    "shared": shared,
    "projection": projection,
}


def main() -> int:
    jobs = [*GRAPH_JOBS, *TRAFFIC_JOBS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qapx")
    parser.add_argument("sections", nargs="+", choices=SECTIONS)
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=jobs)
    parser.add_argument("--graph", default="rmat:24", help="a file or a recipe (rmat:24)")
    parser.add_argument("--parts", nargs="*", type=int, default=[2, 8], help="parts: (2 8)")
    parser.add_argument("--gpus", type=int, default=1, help="how many to use (1)")
    parser.add_argument("--gpu-aware", action="store_true", help="ranks: MPI takes GPU pointers")
    parser.add_argument("--mpirun", default="mpirun")
    return print_sections(SECTIONS, parser.parse_args())


if __name__ == "__main__":
    sys.exit(main())
