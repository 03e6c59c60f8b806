#!/usr/bin/env python3
"""Measures qapx on large and sparse problems, and prints a Markdown table.

A case is a name from sparse_cases.py, or of a file in DATA/qaplib or DATA/qap-more. This script
computes the overlaps and the meshes' costs itself. With --peers, SciPy's FAQ and graspologic's
graph_match restart on each pair until they have had qapx's time limit.
"""

import argparse
import itertools
import json
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from harness import QapxError, Result, figure, markdown_table
from sparse_cases import CASES, Array, Mesh, Pair

# A child's peak memory counts what it held before it became qapx, so a small process starts it.
PEAK = """
import pathlib, resource, subprocess, sys
code = subprocess.call(sys.argv[2:])
pathlib.Path(sys.argv[1]).write_text(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
sys.exit(code)
"""


def save(path: Path, header: str, rows: Array) -> Path:
    lines = (",".join(map(str, row)) for row in rows.tolist())
    path.write_text("\n".join(itertools.chain([header], lines)))
    return path


def measure(options: argparse.Namespace, *arguments: object) -> Result:
    """qapx's result, with its peak memory."""
    limits = ["--time-limit", options.time_limit, "--seed", options.seed, "--json", "--quiet"]
    with tempfile.NamedTemporaryFile("r") as peak:
        words = [*shlex.split(options.launcher), options.qapx, *arguments, *limits]
        words = [sys.executable, "-c", PEAK, peak.name, *words, *shlex.split(options.flags)]
        done = subprocess.run(list(map(str, words)), stdout=subprocess.PIPE, check=False)
        if done.returncode != 0:
            raise QapxError(f"{' '.join(map(str, words[4:]))}: exit {done.returncode}")
        result: Result = json.loads(done.stdout)
        return {**result, "peak": int(peak.read()) / 1024}


def faq(a: Array, b: Array, seed: int) -> Any:
    from scipy.optimize import quadratic_assignment

    start = "randomized" if seed > 0 else "barycenter"
    settings = {"maximize": True, "P0": start, "rng": np.random.default_rng(seed)}
    return quadratic_assignment(a, b, options=settings).col_ind


def graspologic(a: Array, b: Array, seed: int) -> Any:
    from graspologic.match import graph_match

    return graph_match(a, b, init_perturbation=0.5 if seed > 0 else 0, rng=seed).indices_B


def restart(peer: Callable[[Array, Array, int], Any], pair: Pair, seconds: float) -> str:
    """The best overlap, and the time taken. The last start is let run to its end."""
    a, b = (matrix.toarray().astype(float) for matrix in pair.matrices())
    peer(a[:3, :3], b[:3, :3], 0)  # Imports and compiles.
    began = time.perf_counter()
    best = 0
    for seed in itertools.count():
        best = max(best, pair.overlap(peer(a, b, seed)))
        if time.perf_counter() - began > seconds or best == pair.a[:, 2] @ pair.a[:, 2]:
            break
    return f"{best:,} in {figure(time.perf_counter() - began)} s"


def run_case(options: argparse.Namespace, name: str, folder: Path) -> list[str]:
    case = CASES[name](options.data, np.random.default_rng(options.seed)) if name in CASES else None
    accuracy, peers = "", ["", ""]
    if isinstance(case, Pair):
        files = [
            save(folder / f"{k}.csv", "source,target,weight", edges)
            for k, edges in enumerate([case.a, case.b])
        ]
        result = measure(options, "match", *files, *["--undirected"] * case.undirected)
        partners = np.full(len(case.truth), -1)
        for row in result["pairs"]:
            partners[int(row["a"])] = int(row["b"])
        value, reference = case.overlap(partners), case.overlap(case.truth)
        accuracy = f"{(partners == case.truth).mean():.1%}"
        if options.peers:
            peers = [restart(peer, case, options.time_limit) for peer in (faq, graspologic)]
    elif isinstance(case, Mesh):
        edges = save(folder / "edges.csv", "from,to", case.edges + 1)
        points = save(folder / "points.csv", ",".join("xyz"[: case.points.shape[1]]), case.points)
        result = measure(options, "--edges", edges, "--coordinates", points, "--metric=manhattan")
        value, reference = case.cost(np.array(result["permutation"]) - 1), case.cost(case.truth)
    else:
        result = measure(options, next(options.data.glob(f"qap*/{name}.dat*")))
        value, reference = result["cost"], result["best_known"]
    if value != result["cost"]:
        raise QapxError(f"{name}: qapx states {result['cost']} for an answer worth {value}")

    sign = -1 if isinstance(case, Pair) else 1
    scored = [member for member in result.get("members", []) if member["cost"] is not None]
    scored.sort(key=lambda member: (member["name"] == "reannealing", sign * member["cost"]))
    return [
        name,
        f"{value:,}",
        f"{reference:,}",
        f"{value / reference:.4f}",
        accuracy,
        scored[0]["name"] if scored else result["algorithm"],
        figure(result["seconds"]),
        figure(result["peak"]),
        *(peers if options.peers else []),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qapx", type=Path)
    parser.add_argument("data", type=Path, help="holds matching/, qaplib/ and qap-more/")
    parser.add_argument("cases", nargs="+", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--time-limit", type=float, default=10)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--launcher", default="", help="such as 'mpirun -n 8'")
    parser.add_argument("--flags", default="", help="for qapx, such as --flags='--threads 1'")
    options = parser.parse_args()
    header = ["Case", "qapx", "Reference", "Ratio", "Vertices right", "Best start", "s", "Peak MB"]
    print(markdown_table(header + ["FAQ", "graspologic"] * options.peers, []), end="")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.cases:
            print(f"| {' | '.join(run_case(options, name, Path(folder)))} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (QapxError, OSError) as error:
        sys.exit(f"benchmark_sparse.py: {error}")
