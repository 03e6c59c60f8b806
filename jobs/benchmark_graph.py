#!/usr/bin/env python3
"""Measures the graph engine beside its peers, and prints a Markdown table for each section.

Give a GPU build for the sections spmv and whole, a Serial build for ranks and parsing, and either
for the others. The GAP suite (sbeamer/gapbs) uses all cores beside a GPU build, and else one.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from statistics import fmean, median

from harness import ONE_THREAD, Result, figure, markdown_table, print_sections, run_qapx

ITERATIONS = 10
PAGERANK = ("pagerank", "--iterations", ITERATIONS)
SOURCES = 16
GAP_DELTA = 2  # The suite's own setting for its Kronecker graph.


def graph(options: Namespace, name: str, *arguments: object, ranks: int = 0) -> Result:
    launcher = ["mpirun", "--allow-run-as-root", "-n", str(ranks)] if ranks else []
    algorithm, *flags = arguments
    return run_qapx(options.qapx, "graph", algorithm, name, "--runs", 3, *flags, launcher=launcher)


def rmat(options: Namespace, *arguments: object, ranks: int = 0) -> Result:
    return graph(options, f"rmat:{options.scale}", *arguments, ranks=ranks)


def milliseconds(result: Result) -> float:
    """The median run's time for one iteration of PageRank, or else for one search."""
    share = ITERATIONS if result["algorithm"] == "pagerank" else max(1, len(result["sources"]))
    return 1e3 * float(median(run["seconds"] for run in result["runs"])) / share


def own_cells(result: Result) -> list[str]:
    return [
        figure(result["build_seconds"]),
        figure(result["ordering_seconds"]),
        figure(result["graph_bytes"] / result["arcs"]),
        figure(milliseconds(result)),
        figure(result["arcs"] / milliseconds(result) / 1e6),
    ]


OWN_HEADER = ["Build, s", "Of that ordering, s", "Bytes an arc", "ms", "G arcs/s"]


def gap_milliseconds(options: Namespace, threads: int, program: str, *flags: object) -> float:
    words = [str(options.gap / program), "-g", str(options.scale), *map(str, flags)]
    env = {**os.environ, "OMP_NUM_THREADS": str(threads)}
    output = subprocess.run(words, capture_output=True, text=True, check=True, env=env).stdout
    return 1e3 * fmean(map(float, re.findall(r"^Trial Time: *([\d.]+)", output, re.MULTILINE)))


def gap(options: Namespace) -> str:
    """qapx and GAP each draw their own graph and sources, from the same distribution."""
    searches = ("--random-sources", SOURCES)
    cases: list[tuple[str, tuple[object, ...], tuple[object, ...], int]] = [
        (
            "PageRank iteration, single",
            (*PAGERANK, "--precision", "single"),
            ("pr_spmv", "-n", 3, "-i", ITERATIONS, "-t", 0),
            ITERATIONS,
        ),
        ("BFS", ("bfs", *searches), ("bfs", "-n", SOURCES), 1),
        ("Components", ("components",), ("cc", "-n", 3), 1),
        ("SSSP", ("sssp", *searches), ("sssp", "-n", SOURCES, "-d", GAP_DELTA), 1),
    ]
    rows = []
    for name, ours, (program, *flags), share in cases:
        result = rmat(options, *ours)
        threads = 1 if result["devices"][0]["device"] < 0 else len(os.sched_getaffinity(0))
        theirs = gap_milliseconds(options, threads, str(program), *flags) / share
        rows.append(
            [name, *own_cells(result), figure(theirs), figure(theirs / milliseconds(result))]
        )
    return markdown_table(["", *OWN_HEADER, "GAP, ms", "Speed-up"], rows)


def cusparse_rates(scale: int) -> list[float]:
    """Arcs a second of one SpMV in single and in double, on a graph of the same law."""
    import cupy  # type: ignore[import-not-found]
    from cupyx import cusparse  # type: ignore[import-not-found]
    from cupyx.scipy.sparse import csr_matrix  # type: ignore[import-not-found]

    n = 1 << scale
    rows, columns = cupy.zeros((2, 16 * n), dtype=cupy.int64)
    for _ in range(scale):
        draw = cupy.random.random(16 * n, dtype=cupy.float32)
        rows = 2 * rows + (draw >= 0.76)
        columns = 2 * columns + ((draw >= 0.57) ^ (draw >= 0.76) ^ (draw >= 0.95))
    scramble = cupy.random.permutation(n)
    rows, columns = scramble[rows], scramble[columns]
    keys = cupy.unique(cupy.concatenate([rows * n + columns, columns * n + rows]))
    offsets = cupy.searchsorted(keys, cupy.arange(n + 1) * n).astype(cupy.int32)
    indices = (keys % n).astype(cupy.int32)
    rates = []
    for real in (cupy.float32, cupy.float64):
        matrix = csr_matrix((cupy.ones(len(keys), real), indices, offsets), shape=(n, n))
        x, y = cupy.ones((2, n), real)
        seconds = []
        for _ in range(ITERATIONS):
            cupy.cuda.Device().synchronize()
            start = time.perf_counter()
            cusparse.spmv(matrix, x, y)
            cupy.cuda.Device().synchronize()
            seconds.append(time.perf_counter() - start)
        rates.append(len(keys) / median(seconds))
    return rates


def spmv(options: Namespace) -> str:
    results = {name: rmat(options, *PAGERANK, "--precision", name) for name in ("single", "double")}
    rows = [
        [name, *own_cells(r), figure(peer / 1e9), figure(1e3 * r["arcs"] / milliseconds(r) / peer)]
        for (name, r), peer in zip(results.items(), cusparse_rates(options.scale), strict=True)
    ]
    return markdown_table(["PageRank", *OWN_HEADER, "cuSPARSE, G arcs/s", "Speed-up"], rows)


def grid(options: Namespace) -> str:
    side = 1 << options.scale // 2
    rows = []
    for arguments in (PAGERANK, ("bfs", "--source", 0), ("sssp", "--source", 0), ("components",)):
        result = graph(options, f"grid:{side}", *arguments)
        rows.append([arguments[0], *own_cells(result), result["iterations"]])
    return markdown_table([f"{side} x {side} grid", *OWN_HEADER, "Iterations"], rows)


def ranks(options: Namespace) -> str:
    results = [rmat(options, *PAGERANK, ranks=count) for count in (1, options.ranks)]
    rows = [
        [
            r["ranks"],
            *own_cells(r),
            figure(100 * r["runs"][-1]["communication_seconds"] / r["runs"][-1]["seconds"]),
            figure(r["peak_host_bytes"] / 1e6),
            figure(milliseconds(results[0]) / milliseconds(r)),
        ]
        for r in results
    ]
    header = ["PageRank, ranks", *OWN_HEADER, "Communication, %", "Peak MB a rank", "Speed-up"]
    return markdown_table(header, rows)


def write_updates(options: Namespace, path: Path, batch: int, batches: int) -> None:
    """Half of the updates delete edges of the graph, and half insert further R-MAT edges."""

    def edges(first: int) -> list[str]:
        # A larger edge factor only adds edges at the end.
        words = [str(options.qapx), "generate", f"rmat:{options.scale}:17", "--weighted"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as job:
            lines = (line for line in job.stdout or [] if not line.startswith(b"#"))
            taken = [line.decode() for line in islice(lines, first, first + batch * batches // 2)]
            job.kill()
        return taken

    with path.open("w") as file:
        for old, new in zip(edges(0), edges(16 << options.scale), strict=True):
            file.write(f"- {' '.join(old.split()[:2])}\n+ {new}")


def updates(options: Namespace) -> str:
    """Batches of 1e-5 of the edges, against a full run on the unchanged graph."""
    batch = 2 * max(1, round((16 << options.scale) / 2e5))
    one = ("--random-sources", 1)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "updates.txt")
        write_updates(options, path, batch, options.batches)
        cases: list[tuple[object, ...]] = [
            ("pagerank",),
            ("bfs", *one),
            ("sssp", *one),
            ("components",),
        ]
        for name, *flags in cases:
            full = 1e3 * median(run["seconds"] for run in rmat(options, name, *flags)["runs"])
            lines = Path(folder, f"{name}.jsonl")
            flags += ["--updates", path, "--batch", batch, "--events", lines]
            run_qapx(options.qapx, "graph", name, f"rmat:{options.scale}", *flags)
            events = [json.loads(line) for line in lines.read_text().splitlines()]
            patch, compute, latency = (
                1e3 * fmean(event[key] for event in events)
                for key in ("patch_seconds", "compute_seconds", "latency")
            )
            mended = f"{sum(event['incremental'] for event in events)}/{len(events)}"
            times = (full, patch, compute, full / (patch + compute), latency)
            rows.append([name, mended, *map(figure, times)])
    header = ["Mended", "Full run, ms", "Patch, ms", "Compute, ms", "Speed-up", "Latency, ms"]
    return markdown_table([f"Batches of {batch}", *header], rows)


def parsing(options: Namespace) -> str:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.txt")
        for name, written, read in (
            ("Pairs", [], []),
            ("Weighted", ["--weighted"], ["--weight", 3]),
        ):
            run_qapx(options.qapx, "generate", "rmat", min(options.scale, 20), *written, "-o", path)
            words = ("graph", "pagerank", path, "--iterations", 1, *read)
            results = [run_qapx(options.qapx, *words, env=env) for env in (ONE_THREAD, None)]
            size = path.stat().st_size / 1e6
            rows.append([name, figure(size), *(figure(size / r["read_seconds"]) for r in results)])
    return markdown_table(["Edge list", "MB", "MB/s on one thread", "On all cores"], rows)


def whole(options: Namespace) -> str:
    """The process from its start to its end, with the edges in the page cache: the median of 5."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, "edges.txt"), Path(folder, "ranks.tsv")
        run_qapx(options.qapx, "generate", "rmat", min(options.scale, 21), "-o", path)
        for name, env in (("One thread", ONE_THREAD), ("All cores", None)):
            runs = []
            for _ in range(5):
                start = time.perf_counter()
                result = run_qapx(options.qapx, "graph", "pagerank", path, "-o", output, env=env)
                seconds = time.perf_counter() - start
                iterating = result["runs"][0]["seconds"]
                runs.append((seconds, result["read_seconds"], result["build_seconds"], iterating))
            rows.append([name, *map(figure, sorted(runs)[2])])
        title = f"PageRank of {figure(path.stat().st_size / 1e6)} MB of text"
    return markdown_table([title, "Whole, s", "Read, s", "Build, s", "Iterate, s"], rows)


SECTIONS: dict[str, Callable[[Namespace], str]] = {
    section.__name__: section for section in (gap, spmv, grid, updates, ranks, parsing, whole)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qapx", type=Path)
    parser.add_argument("sections", nargs="+", choices=SECTIONS)
    parser.add_argument("--scale", type=int, default=20, help="graphs have 2^SCALE vertices (20)")
    parser.add_argument("--ranks", type=int, default=8, help="for the section ranks (8)")
    parser.add_argument("--batches", type=int, default=20, help="for the section updates (20)")
    parser.add_argument("--gap", type=Path, help="the folder of GAP's programs")
    options = parser.parse_args()
    if "gap" in options.sections and options.gap is None:
        parser.error("the section gap needs --gap")
    return print_sections(SECTIONS, options)


if __name__ == "__main__":
    sys.exit(main())
