#!/usr/bin/env python3
"""Solves QAPLIB's instances under random constraints, and prints a Markdown table.

separations  n pairs must be within or beyond a distance. The published solution keeps them all, so
             its cost is the reference.
moves        At most n/4 facilities may leave a random start.
capacities   Facilities of sizes 1 to 5 share the first n/4 locations, which have 10% to spare.

For the last two, the reference is the best of all runs.
"""

import argparse
import math
import random
import shlex
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import QapxError, figure, markdown_table, read_dat, run_qapx

Matrix = list[list[int]]


def write_table(path: Path, rows: Matrix, header: str = "") -> Path:
    path.write_text(header + "".join(",".join(map(str, row)) + "\n" for row in rows))
    return path


def separations(dat: Path, _: Matrix, distance: Matrix, folder: Path, qapx: Path) -> list[object]:
    published = run_qapx(qapx, "eval", dat, dat.with_suffix(".sln"))
    at = [location - 1 for location in published["permutation"]]
    lines = []
    for k in range(len(at)):
        i, j = random.sample(range(len(at)), 2)
        ways = distance[at[i]][at[j]], distance[at[j]][at[i]]
        rule, far = ("within", max(ways)) if k % 2 else ("beyond", min(ways))
        lines.append(f"{rule} = {i + 1},{j + 1}={far}\n")
    (folder / "rules.cfg").write_text("".join(lines))
    return [dat, "--config", folder / "rules.cfg", "--target", published["cost"]]


def moves(dat: Path, flow: Matrix, _: Matrix, folder: Path, __: Path) -> list[object]:
    n = len(flow)
    (folder / "start.sln").write_text(" ".join(map(str, random.sample(range(1, n + 1), n))))
    return [dat, "--start", folder / "start.sln", "--max-moves", n // 4]


def capacities(_: Path, flow: Matrix, distance: Matrix, folder: Path, __: Path) -> list[object]:
    sizes = [random.randint(1, 5) for _ in flow]
    rooms = len(flow) // 4
    capacity = math.ceil(1.1 * sum(sizes) / rooms)
    return [
        *["--flow", write_table(folder / "flow.csv", flow)],
        *["--distance", write_table(folder / "far.csv", [row[:rooms] for row in distance[:rooms]])],
        *["--facilities", write_table(folder / "sizes.csv", [[s] for s in sizes], "size\n")],
        *["--locations", write_table(folder / "rooms.csv", [[capacity]] * rooms, "capacity\n")],
    ]


KINDS: dict[str, Callable[[Path, Matrix, Matrix, Path, Path], list[object]]] = {
    "separations": separations,
    "moves": moves,
    "capacities": capacities,
}


def measure(options: argparse.Namespace, name: str, kind: str) -> list[str]:
    dat = options.qaplib / f"{name}.dat"
    n, entries = read_dat(dat)
    rows = [entries[k : k + n] for k in range(0, 2 * n * n, n)]
    random.seed(name)
    with tempfile.TemporaryDirectory() as folder:
        problem = KINDS[kind](dat, rows[:n], rows[n:], Path(folder), options.qapx)
        flags = ["--runs", options.runs, "--seed", 1, *shlex.split(options.flags)]
        result = run_qapx(options.qapx, *problem, *flags, launcher=shlex.split(options.launcher))
    reference = result["target"] or result["cost"]
    runs = result["runs"]
    return [
        *[name, kind, f"{reference:,}"],
        f"{sum(run['cost'] <= reference for run in runs)} of {len(runs)}",
        figure(100 * (result["mean_cost"] / reference - 1)),
        figure(statistics.mean(run["seconds"] for run in runs)),
        f"{result['evaluations'] / sum(run['seconds'] for run in runs):.2g}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("qapx", type=Path)
    parser.add_argument("qaplib", type=Path)
    parser.add_argument("names", nargs="*", default=["nug30", "tai50b", "sko100a"])
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--launcher", default="", help="such as 'mpirun -n 8'")
    parser.add_argument("--flags", default="--time-limit 2", help="for qapx")
    options = parser.parse_args()
    header = ["Instance", "Constraints", "Reference", "Runs at it", "Mean gap (%)", "s a run"]
    print(markdown_table([*header, "Moves rated a second"], []), end="")
    for name in options.names:
        for kind in options.kinds:
            print(f"| {' | '.join(measure(options, name, kind))} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (QapxError, OSError) as error:
        sys.exit(f"benchmark_layout.py: {error}")
