"""Graph matching."""

import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from . import _calls, _core
from ._arrays import Array, Names, as_count, as_finite, is_series, is_sparse, resources
from ._edges import USUAL_WEIGHT, Edges, as_edges
from ._instance import Pairs, as_linear, as_pairs
from ._solve import File, Progress, conclude, files_of
from ._sparse import as_entries, both_ways, sparse_entries


@dataclass(frozen=True, eq=False)
class Matching:
    """The best matching that was found."""

    overlap: float
    """The sum over the edges of `a` of their weights times those of their images in `b`."""
    partners: Array = field(repr=False)
    """For each vertex of `a`, the position of its partner in `b`, or -1."""
    mapping: dict[Hashable, Hashable] = field(repr=False)
    """The pairs, by their labels where they have any."""
    support: dict[str, Array] = field(repr=False)
    """For each vertex of `a`: its `edges`, those that are `matched`, and their `overlap`."""
    edges: int
    matched_edges: int
    score: float = field(repr=False)
    """The overlap plus the similarities of the pairs."""
    proven_optimal: bool
    stop_reason: str
    seconds: float
    seed: int = field(repr=False)
    members: list[dict[str, Any]] = field(repr=False)


def _entries(edges: Edges, undirected: bool) -> Array:
    """Lists each edge once. Two opposite arcs of equal weight are one undirected edge."""
    rows = as_entries(edges)
    if not undirected:
        rows = both_ways(rows) if edges.undirected else rows
    ends = np.sort(rows[:, :2], axis=1) if undirected else rows[:, :2]
    pairs, index = np.unique(ends, axis=0, return_inverse=True)
    if edges.weights is None:
        return np.column_stack([pairs, np.ones(len(pairs))])
    sums = np.zeros((len(pairs), 2))
    np.add.at(sums, (index.ravel(), (rows[:, 0] != ends[:, 0]).astype(int)), rows[:, 2])
    alike = (sums[:, 0] == sums[:, 1]) & (not edges.undirected)
    return np.column_stack([pairs, np.where(alike, sums[:, 0], sums.sum(axis=1))])


def _groups(groups: Any, sides: Sequence[Names]) -> list[list[int]]:
    if groups is None:
        return [[], []]
    if not isinstance(groups, tuple) or len(groups) != 2:
        groups = groups, groups
    numbers: dict[Hashable, int] = {}
    numbered = []
    for given, names in zip(groups, sides, strict=True):
        if isinstance(given, Mapping) or is_series(given):
            if missing := [names[k] for k in range(names.count) if names[k] not in given]:
                raise ValueError(f"groups: the {names.kind} {missing[0]!r} has none")
            given = [given[names[k]] for k in range(names.count)]
        numbered.append([numbers.setdefault(group, len(numbers)) for group in given])
    return numbered


def _similarities(similarity: Any, a: Names, b: Names) -> Array | None:
    if similarity is None:
        return None
    if isinstance(similarity, Mapping):
        pairs = np.reshape(as_pairs(list(similarity), "similarity", a, b), (-1, 2))
        return np.column_stack([pairs, as_finite(list(similarity.values()), "similarity")]).astype(
            float
        )
    if not is_sparse(similarity):
        similarity = as_linear(similarity, a, b, "similarity")
    return sparse_entries(similarity, "similarity", (a.count, b.count))


def match(
    a: Any,
    b: Any,
    *,
    undirected: bool = False,
    weight: Hashable | None = USUAL_WEIGHT,
    seeds: Pairs | None = None,
    similarity: Any = None,
    groups: Any = None,
    start: Pairs | None = None,
    time_limit: float | None = None,
    iterations: float | None = None,
    effort: float = 1,
    target: float | None = None,
    members: Sequence[str] | None = None,
    seed: int | None = None,
    searches: int | None = None,
    log: File | None = None,
    checkpoint: File | None = None,
    checkpoint_interval: float | None = None,
    resume: File | None = None,
    overwrite: bool = False,
    callback: Callable[[Progress], object] | None = None,
    threads: int | None = None,
    devices: int | Sequence[int] | None = None,
    comm: Any = None,
) -> Matching:
    """Pairs the vertices of two graphs so that their edges agree as well as they can.

    Parameters
    ----------
    a, b
        Graphs of any sizes, as `qapx.graph` takes them: NetworkX graphs, sparse or dense matrices,
        or edge lists. Vertices stay single only where one side has more.
    undirected
        Each edge stands for both directions, and counts once. Two undirected NetworkX graphs need
        no telling. Without it, a symmetric matrix's edges count twice, as in SciPy.
    weight
        The attribute or column of the weights; None for none.
    seeds, start
        A dict, or pairs of a vertex of `a` and one of `b`. Seeds stay; a start may be improved.
    similarity
        A reward for each pair: a matrix, which may be sparse, or a dict whose keys are pairs.
    groups
        Only vertices of one group are matched. A dict or a sequence gives each vertex's group, and
        a tuple of two gives those of `a` and of `b` apart.

    The other keywords are those of `qapx.solve`.
    """

    def prepare() -> tuple[dict[str, Any], tuple[Names, Names]]:
        graphs = as_edges(a, "a", "vertex of a", weight), as_edges(b, "b", "vertex of b", weight)
        for name, graph in zip("ab", graphs, strict=True):
            if graph.unused:
                text = f"{list(graph.unused)} of {name} are not used; `weight` names the weights"
                warnings.warn(text, stacklevel=4)
        both = bool(undirected) or all(graph.undirected for graph in graphs)
        sides = graphs[0].names, graphs[1].names
        arguments = {
            "a": _entries(graphs[0], both),
            "b": _entries(graphs[1], both),
            "sizes": (sides[0].count, sides[1].count),
            "undirected": both,
            "seeds": as_pairs(seeds, "seeds", *sides),
            "similarity": _similarities(similarity, *sides),
            "groups": _groups(groups, sides),
            "start_pairs": as_pairs(start, "start", *sides),
            "time_limit": time_limit,
            "iterations": as_count(iterations, "iterations"),
            "effort": effort,
            "target": None if target is None else as_finite([target], "target").item(),
            "members": members,
            "seed": as_count(seed, "seed", 0),
            "searches": as_count(searches, "searches"),
            **files_of(log, checkpoint, checkpoint_interval, resume, overwrite),
            **resources(threads, devices),
        }
        if arguments["seeds"]:  # For messages.
            arguments["names"] = [[repr(side[k]) for k in range(side.count)] for side in sides]
        return arguments, sides

    progress = _calls.watcher(callback, Progress)
    found, (of_a, of_b) = _calls.run(partial(_core.match, progress), prepare, comm)
    conclude(found)
    partners = found["partners"]
    return Matching(
        mapping={of_a[v]: of_b[k] for v, k in enumerate(partners.tolist()) if k >= 0},
        score=found["cost"],
        stop_reason=found["stop_reason"],
        **{key: found[key] for key in ("overlap", "partners", "support", "edges", "matched_edges")},
        **{key: found[key] for key in ("proven_optimal", "seconds", "seed", "members")},
    )
