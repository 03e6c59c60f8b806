#!/usr/bin/env python3
"""Compares qapx map with Scotch's mapper, and prints a Markdown table.

This script computes every cost itself, from the placements. Scotch gets its own description of the
machine and several strategies; its best mapping that gives each rank a slot of its own counts.
"""

import argparse
import itertools
import math
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import QapxError, figure, markdown_table, run_qapx
from scipy.spatial import KDTree

Traffic = dict[tuple[int, int], int]  # Each pair once, with the lower rank first.

STRATEGIES = (["-cq", "-b0"], ["-cq"], ["-cbq", "-b0"], ["-cbqr", "-b0"])
SOCKET_SLOTS, HOST_SLOTS, SWITCH_SLOTS = 4, 8, 32


def sides(ranks: int, dimensions: int) -> list[int]:
    """The sides of a box of this many cells, as equal as they can be."""
    if dimensions == 1:
        return [ranks]
    side = max(k for k in range(1, ranks + 1) if ranks % k == 0 and k**dimensions <= ranks)
    return [side, *sides(ranks // side, dimensions - 1)]


def stencil(ranks: int, dimensions: int) -> Traffic:
    cells = itertools.product(*map(range, sides(ranks, dimensions)))
    rank_of = {cell: rank for rank, cell in enumerate(cells)}
    traffic = {}
    for cell, rank in rank_of.items():
        for axis in range(dimensions):
            beside = (*cell[:axis], cell[axis] + 1, *cell[axis + 1 :])
            if beside in rank_of:
                traffic[rank, rank_of[beside]] = 1
    return traffic


def mesh(ranks: int) -> Traffic:
    """Parts of an unstructured mesh: random points, which exchange more the nearer they are."""
    draw = random.Random(ranks)
    points = [(draw.random(), draw.random()) for _ in range(ranks)]
    reach = math.sqrt(10 / (math.pi * ranks))
    pairs = sorted(KDTree(points).query_pairs(reach))
    gaps = ((pair, math.dist(points[pair[0]], points[pair[1]]) / reach) for pair in pairs)
    return {pair: math.ceil(100 * (1 - gap)) for pair, gap in gaps if gap < 1}


def rmat(ranks: int) -> Traffic:
    """The cut edges of an R-MAT graph whose vertices are dealt out in ranges."""
    draw = random.Random(ranks)
    traffic: Counter[tuple[int, int]] = Counter()
    scale = max(16, ranks.bit_length() + 2)
    for _ in range(32 * ranks):
        u = v = 0
        for quadrant in draw.choices(range(4), (57, 19, 19, 5), k=scale):
            u, v = 2 * u + quadrant // 2, 2 * v + quadrant % 2
        low, high = sorted(((u * ranks) >> scale, (v * ranks) >> scale))
        if low != high:
            traffic[low, high] += 1
    return traffic


PATTERNS: dict[str, Callable[[int], Traffic]] = {
    "2-D stencil": lambda ranks: stencil(ranks, 2),
    "3-D stencil": lambda ranks: stencil(ranks, 3),
    "Mesh": mesh,
    "R-MAT": rmat,
}


@dataclass(frozen=True)
class Machine:
    flags: list[object]
    scotch: str
    distance: Callable[[int, int], int]


def tree(ranks: int, _: Path) -> Machine:
    """qapx's default costs. Scotch adds up the costs of the levels below a common ancestor."""

    def distance(a: int, b: int) -> int:
        levels = ((SOCKET_SLOTS, 1), (HOST_SLOTS, 2), (SWITCH_SLOTS, 10), (ranks, 20))
        return next(cost for slots, cost in levels if a // slots == b // slots)

    sockets, hosts = HOST_SLOTS // SOCKET_SLOTS, SWITCH_SLOTS // HOST_SLOTS
    return Machine(
        ["--nodes", ranks // HOST_SLOTS, "--sockets", sockets, "--nodes-per-switch", hosts],
        f"tleaf 4 {ranks // SWITCH_SLOTS} 10 {hosts} 8 {sockets} 1 {SOCKET_SLOTS} 1",
        distance,
    )


def torus(ranks: int, folder: Path) -> Machine:
    width, height = sides(ranks, 2)

    def distance(a: int, b: int) -> int:
        across, down = abs(a % width - b % width), abs(a // width - b // width)
        return min(across, width - across) + min(down, height - down)

    rows = (",".join(str(distance(a, b)) for b in range(ranks)) for a in range(ranks))
    (folder / "torus.csv").write_text("\n".join(rows))
    return Machine(["--distance", folder / "torus.csv"], f"torus2D {width} {height}", distance)


MACHINES = {"tree": tree, "torus": torus}


def cost(traffic: Traffic, machine: Machine, slots: Sequence[int]) -> int:
    return sum(size * machine.distance(slots[a], slots[b]) for (a, b), size in traffic.items())


def run_scotch(
    options: argparse.Namespace, ranks: int, traffic: Traffic, machine: Machine, folder: Path
) -> int:
    """The least cost of a valid mapping, or 0 if there is none."""
    edges: list[list[str]] = [[] for _ in range(ranks)]
    for (a, b), size in traffic.items():
        edges[a].append(f"{size} {b}")
        edges[b].append(f"{size} {a}")
    lines = "".join(f"{len(own)} {' '.join(own)}\n" for own in edges)
    (folder / "traffic.grf").write_text(f"0\n{ranks} {2 * len(traffic)}\n0 010\n{lines}")
    (folder / "machine.tgt").write_text(machine.scotch + "\n")
    costs = []
    for strategy in STRATEGIES[: options.strategies]:
        words = [
            str(options.gmap),
            *strategy,
            "-Cd",
            f"{folder}/traffic.grf",
            f"{folder}/machine.tgt",
        ]
        output = subprocess.run(words, capture_output=True, text=True, check=True).stdout
        numbers = [int(word) for word in output.split()[1:]]
        slots = [slot for _, slot in sorted(zip(numbers[::2], numbers[1::2], strict=True))]
        if sorted(slots) == list(range(ranks)):
            costs.append(cost(traffic, machine, slots))
    return min(costs, default=0)


def compare(
    options: argparse.Namespace, ranks: int, traffic: Traffic, machine: Machine, folder: Path
) -> list[str]:
    edges = folder / "traffic.csv"
    edges.write_text("from,to,bytes\n" + "".join(f"{a},{b},{n}\n" for (a, b), n in traffic.items()))
    limits = ["--ranks", ranks, "--time-limit", options.time_limit, "--seed", options.seed]
    result = run_qapx(options.qapx, "map", edges, *machine.flags, *limits)
    slots = [slot - 1 for slot in result["permutation"]]
    own = cost(traffic, machine, slots)
    if sorted(slots) != list(range(ranks)) or own != result["cost"]:
        raise QapxError(f"qapx states the cost {result['cost']} for a placement that costs {own}")
    started = time.perf_counter()
    peer = run_scotch(options, ranks, traffic, machine, folder)
    peer_seconds = time.perf_counter() - started
    costs = [result["block_cost"], result["round_robin_cost"], peer, result["bisection_cost"], own]
    return [
        *(f"{value:,}" if value else "-" for value in costs),
        f"{own / peer:.3f}" if peer else "-",
        figure(peer_seconds),
        figure(result["seconds"]),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qapx", type=Path)
    parser.add_argument("gmap", type=Path, help="Scotch's gmap; scotch_gmap on Debian")
    parser.add_argument("--ranks", type=int, nargs="+", default=[64, 256, 576, 1024])
    parser.add_argument("--machines", nargs="+", choices=MACHINES, default=list(MACHINES))
    parser.add_argument("--patterns", nargs="+", choices=PATTERNS, default=list(PATTERNS))
    parser.add_argument("--strategies", type=int, default=4, help="how many Scotch gets (4)")
    parser.add_argument("--time-limit", type=float, default=10)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if any(ranks % SWITCH_SLOTS or ranks <= SWITCH_SLOTS for ranks in options.ranks):
        parser.error(f"--ranks takes multiples of {SWITCH_SLOTS}, from {2 * SWITCH_SLOTS}")

    rows = []
    with tempfile.TemporaryDirectory() as name:
        for kind, ranks in itertools.product(options.machines, options.ranks):
            machine = MACHINES[kind](ranks, Path(name))
            for pattern in options.patterns:
                cells = compare(options, ranks, PATTERNS[pattern](ranks), machine, Path(name))
                rows.append([f"{pattern}, {kind}", f"{ranks:,}", *cells])
    header = ["Traffic, machine", "Ranks", "Block", "Round-robin", "Scotch", "Bisection", "qapx"]
    print(markdown_table([*header, "qapx / Scotch", "Scotch, s", "qapx, s"], rows), end="")


if __name__ == "__main__":
    try:
        main()
    except (QapxError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"benchmark_map.py: {error}")
