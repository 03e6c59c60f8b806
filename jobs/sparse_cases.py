"""Large and sparse problems with shuffled ids, and what a good answer to each is worth."""

import csv
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
import scipy.spatial
from numpy.typing import NDArray

Array = NDArray[Any]
Random = np.random.Generator


@dataclass
class Pair:
    """Two graphs, as rows of source, target and weight. Vertex v of `a` is `truth[v]` of `b`."""

    a: Array
    b: Array
    truth: Array
    undirected: bool = True

    def matrices(self) -> list[Any]:
        """The two adjacency matrices, which are symmetric if the graphs are undirected."""
        n = len(self.truth)
        both = [
            scipy.sparse.csr_matrix((e[:, 2], (e[:, 0], e[:, 1])), (n, n)) for e in (self.a, self.b)
        ]
        return (
            [m + scipy.sparse.triu(m, 1).T + scipy.sparse.tril(m, -1).T for m in both]
            if self.undirected
            else both
        )

    def overlap(self, partners: Array) -> int:
        """The overlap if vertex v of `a` is paired with `partners[v]`, where -1 means none."""
        edges = self.a[(partners[self.a[:, :2]] >= 0).all(axis=1)]
        images = self.matrices()[1][partners[edges[:, 0]], partners[edges[:, 1]]]
        return int(edges[:, 2] @ np.ravel(images))


@dataclass
class Mesh:
    """Edges to lay on points, by Manhattan distance. Vertex v belongs near `points[truth[v]]`."""

    edges: Array
    points: Array
    truth: Array

    def cost(self, locations: Array) -> int:
        ends = self.points[locations[self.edges]]
        return int(np.abs(ends[:, 0] - ends[:, 1]).sum())


def simple(ends: Array, undirected: bool = True) -> Array:
    """The edges without self loops and repeats, each with a weight of 1."""
    ends = ends[ends[:, 0] != ends[:, 1]]
    ends = np.unique(np.sort(ends, axis=1) if undirected else ends, axis=0)
    return np.column_stack([ends, np.ones(len(ends), int)])


def shuffled(a: Array, b: Array, random: Random, undirected: bool = True) -> Pair:
    truth = random.permutation(max(a[:, :2].max(), b[:, :2].max()) + 1)
    b = np.column_stack([truth[b[:, :2]], b[:, 2]])
    return Pair(a, random.permutation(b), truth, undirected)


def with_noise(edges: Array, share: float, random: Random, undirected: bool = True) -> Array:
    """That share of the edges is moved to random places."""
    moved = random.random(len(edges)) < share
    noisy = edges.copy()
    noisy[moved, :2] = random.integers(edges[:, :2].max() + 1, size=(moved.sum(), 2))
    if undirected:
        noisy[:, :2].sort(axis=1)
    noisy = noisy[np.unique(noisy[:, :2], axis=0, return_index=True)[1]]
    kept: Array = noisy[noisy[:, 0] != noisy[:, 1]]
    return kept


def public_pair(first: str, second: str, noise: float, data: Path, random: Random) -> Pair:
    a, b = (simple(np.loadtxt(data / "matching" / name, int)) for name in (first, second))
    return shuffled(a, with_noise(b, noise, random), random)


def hemispheres(data: Path, random: Random) -> Pair:
    with (data / "matching" / "herm_chem_nodes.csv").open() as file:
        cells = {next(iter(row.values())): row for row in csv.DictReader(file)}
    pairs = {pair: k for k, pair in enumerate(sorted({cell["pair"] for cell in cells.values()}))}
    sides: dict[str, list[list[int]]] = {"L": [], "R": []}
    with (data / "matching" / "herm_chem_edgelist.csv").open() as file:
        for source, target, count in csv.reader(file):
            one, other = cells[source], cells[target]
            if one["hemisphere"] == other["hemisphere"]:
                edge = [pairs[one["pair"]], pairs[other["pair"]], int(float(count))]
                sides[one["hemisphere"]].append(edge)
    return shuffled(np.array(sides["L"]), np.array(sides["R"]), random, False)


def random_pair(n: int, degree: int, noise: float, _: Path, random: Random) -> Pair:
    edges = simple(random.integers(n, size=(n * degree // 2, 2)))
    return shuffled(edges, with_noise(edges, noise, random), random)


def regular_pair(n: int, _: Path, random: Random) -> Pair:
    """Two random cycles through all vertices, so that no degree tells them apart."""
    while True:
        cycles = [random.permutation(n) for _ in range(2)]
        edges = simple(np.concatenate([np.column_stack([c, np.roll(c, 1)]) for c in cycles]))
        if len(edges) == 2 * n:
            return shuffled(edges, edges, random)


def connectome(n: int, arcs: int, spread: float, _: Path, random: Random) -> Pair:
    """Log-normal degrees of that `spread`, weights of 1 or more, and 10% of the arcs moved."""
    chances = random.lognormal(0, spread, n)
    edges = simple(random.choice(n, (arcs, 2), p=chances / chances.sum()), False)
    edges[:, 2] = random.geometric(0.3, len(edges))
    return shuffled(edges, with_noise(edges, 0.1, random, False), random, False)


def lay_out(edges: Array, shape: tuple[int, ...], random: Random) -> Mesh:
    """The edges join cells of a grid of that shape, which are then renamed."""
    names = random.permutation(math.prod(shape))
    points = np.indices(shape).reshape(len(shape), -1).T
    return Mesh(random.permutation(names[edges]), points, np.argsort(names))


def stencil_edges(shape: tuple[int, ...], diagonals: bool = False) -> Array:
    cells = np.arange(math.prod(shape)).reshape(shape)
    edges = []
    for step in itertools.product((-1, 0, 1), repeat=len(shape)):
        if step <= (0,) * len(shape) or (np.abs(step).sum() > 1 and not diagonals):
            continue
        here, there = (
            cells[
                tuple(
                    slice(max(0, -way * s), size - max(0, way * s))
                    for s, size in zip(step, shape, strict=True)
                )
            ]
            for way in (1, -1)
        )
        edges.append(np.column_stack([here.ravel(), there.ravel()]))
    return np.concatenate(edges)


def stencil(shape: tuple[int, ...], diagonals: bool, _: Path, random: Random) -> Mesh:
    return lay_out(stencil_edges(shape, diagonals), shape, random)


def damaged(side: int, _: Path, random: Random) -> Mesh:
    """A grid without 5% of its edges, and with a diagonal in 5% of its cells."""
    edges = stencil_edges((side, side))
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].ravel()
    corners = corners[random.random(len(corners)) < 0.05]
    edges = edges[random.random(len(edges)) > 0.05]
    diagonals = np.column_stack([corners, corners + side + 1])
    return lay_out(np.concatenate([edges, diagonals]), (side, side), random)


def triangulation(side: int, _: Path, random: Random) -> Mesh:
    """A Delaunay mesh of random points. The truth sorts them into columns by x, and those by y."""
    points = random.random((side * side, 2))
    points = points[np.argsort(points[:, 0])].reshape(side, side, 2)
    points = np.take_along_axis(points, np.argsort(points[..., 1:], axis=1), 1).reshape(-1, 2)
    triangles = scipy.spatial.Delaunay(points).simplices
    edges = simple(np.concatenate([triangles[:, [k, k - 1]] for k in range(3)]))[:, :2]
    short = np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1) < 4 / side
    return lay_out(edges[short], (side, side), random)


def arrangement(rows: int, columns: int, _: Path, random: Random) -> Mesh:
    """A grid on a line. The truth goes row by row, which is not the optimum."""
    return lay_out(stencil_edges((rows, columns)), (rows * columns,), random)


YEAST = "yeast0_Y2H1.txt"
SCHOOL = "contacts-prox-high-school-2013_{}.txt"
CASES: dict[str, Callable[[Path, Random], Pair | Mesh]] = {
    "yeast-5": partial(public_pair, YEAST, "yeast5_Y2H1.txt", 0),
    "yeast-25": partial(public_pair, YEAST, "yeast25_Y2H1.txt", 0),
    "school": partial(public_pair, SCHOOL.format(100), SCHOOL.format(90), 0),
    "arenas": partial(public_pair, "in-arenas.txt", "in-arenas.txt", 0),
    "arenas-10": partial(public_pair, "in-arenas.txt", "in-arenas.txt", 0.1),
    "worm": hemispheres,
    **{f"isomorphic-{n}": partial(random_pair, n, 10, 0) for n in (300, 1000, 5000)},
    "regular-5000": partial(regular_pair, 5000),
    "random-2000-10": partial(random_pair, 2000, 20, 0.1),
    "connectome": partial(connectome, 20_000, 2_000_000, 0.7),
    "connectome-even": partial(connectome, 20_000, 2_000_000, 0),
    **{f"grid-{k}": partial(stencil, (k, k), False) for k in (32, 64, 100, 316, 1000)},
    "cube-46": partial(stencil, (46, 46, 46), False),
    "nine-point-100": partial(stencil, (100, 100), True),
    "27-point-22": partial(stencil, (22, 22, 22), True),
    **{f"damaged-{k}": partial(damaged, k) for k in (32, 100, 316, 1000)},
    **{f"delaunay-{k}": partial(triangulation, k) for k in (32, 100, 316)},
    "line-100": partial(arrangement, 100, 100),
}
