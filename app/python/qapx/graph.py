"""The algorithms of `qapx graph`.

A graph is one of these, and a value for each vertex comes back in the matching form:

================================================================  ===========================
A NetworkX graph, or tuples (u, v) or (u, v, weight)              A dict
A DataFrame: an edge list, or a square matrix with labels         A Series
A square array or SciPy sparse matrix, from row to column         An array
Any other array with rows of source, target and perhaps weight    An array, indexed by vertex
================================================================  ===========================

A list of sources adds an outer level: a dict of dicts, or a row for each source. Every function
also takes the keywords of `Options`.
"""

import sys
import warnings
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

import numpy as np

from . import _calls, _core
from ._arrays import Array, Names, as_count, one_of, resources
from ._edges import USUAL_WEIGHT, as_edges

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "Communities",
    "Diameter",
    "IterationOptions",
    "Options",
    "Progress",
    "apsp",
    "betweenness",
    "bfs",
    "cdlp",
    "components",
    "diameter",
    "hits",
    "kcore",
    "lcc",
    "louvain",
    "pagerank",
    "rwr",
    "scc",
    "sssp",
    "triangles",
]


class Progress(NamedTuple):
    iterations: int
    residual: float


class Options(TypedDict, total=False):
    """Keywords of all algorithms."""

    undirected: bool
    """Each edge stands for both directions. An undirected NetworkX graph says so itself."""
    callback: Callable[[Progress], object] | None
    """Called after each iteration. A true answer ends the run with values that are not final."""
    devices: int | Sequence[int] | None
    comm: Any


class IterationOptions(Options, total=False):
    """Keywords of the algorithms that converge."""

    tolerance: float | None
    """Stop at this L1 change: 1e-9, or 1e-6 in single precision."""
    iterations: int | None
    """Make exactly so many, or with a tolerance at most so many (10,000)."""
    precision: Literal["single", "double"]


class Diameter(NamedTuple):
    effective: float
    """The hops within which 90% of the connected pairs lie."""
    at_least: int
    """The diameter is this or more."""
    radii: Any
    """The effective radius of each vertex."""


class Communities(NamedTuple):
    labels: Any
    """For each vertex, the first vertex of its community."""
    modularity: float


class _Outcome(NamedTuple):
    found: dict[str, Any]
    names: Names
    form: str
    sources: list[Hashable] | None
    """If there is a list of them."""

    def shaped(self, values: Array, labelled: bool = False) -> Any:
        """A value for each vertex, in the graph's form. `labelled` values are vertices."""
        if self.form == "array":
            return values
        listed = [self.names[k] for k in values.tolist()] if labelled else values.tolist()
        if self.form == "dict":
            return dict(zip(self.names.labels or (), listed, strict=True))
        return sys.modules["pandas"].Series(listed, self.names.labels)

    def groups(self) -> Any:
        return self.shaped(self.found["groups"].astype(np.int64), labelled=True)

    def counts(self) -> Any:
        return self.shaped(self.found["values"].astype(np.int64))

    def columns(self) -> Array:
        values: Array = self.found["values"].reshape(self.names.count, -1).T
        return values

    def by_source(self) -> Any:
        rows = self.columns()
        if self.sources is None:
            return self.shaped(rows[0])
        if self.form == "array":
            return rows
        sources = self.sources[: len(rows)]  # A callback may have stopped before the later ones.
        if self.form == "dict":
            return dict(zip(sources, map(self.shaped, rows), strict=True))
        return sys.modules["pandas"].DataFrame(rows, sources, self.names.labels)


_NO_SOURCE, _ALL_SOURCES = object(), object()


def _listed_sources(source: Any, names: Names) -> tuple[list[Any], bool]:
    """The sources, and whether they came as a list."""
    if source is _NO_SOURCE:
        return [], False
    if source is _ALL_SOURCES:
        return [names[k] for k in range(names.count)], True
    if source in names or isinstance(source, str) or not isinstance(source, Iterable):
        return [source], False
    if not (sources := list(source)):
        raise ValueError("source: give at least one vertex")
    return sources, True


def _compute(
    algorithm: str,
    graph: Any,
    weight: Hashable | None,
    options: Any,
    source: Any = _NO_SOURCE,
    **settings: Any,
) -> _Outcome:
    converges = algorithm in ("pagerank", "rwr", "hits")
    known = (IterationOptions if converges else Options).__annotations__
    if unknown := options.keys() - known.keys():
        raise TypeError(f"{algorithm}() takes no keyword {min(unknown)!r}")

    def prepare() -> tuple[dict[str, Any], tuple[Names, str, list[Hashable] | None]]:
        edges = as_edges(graph, "the graph", "vertex", weight)
        if edges.unused:
            warnings.warn(
                f"{list(edges.unused)} may be weights; name one as weight, or give weight=None",
                stacklevel=5,
            )
        sources, listed = _listed_sources(source, edges.names)
        precision = one_of(options.get("precision", "double"), "precision", ["single", "double"])
        arguments = {
            "algorithm": algorithm,
            "edge_sources": np.ascontiguousarray(edges.sources, np.uint64),
            "edge_targets": np.ascontiguousarray(edges.targets, np.uint64),
            "weights": None
            if edges.weights is None
            else np.ascontiguousarray(edges.weights, float),
            "vertices": edges.names.count,
            "undirected": edges.undirected or bool(options.get("undirected")),
            "sources": [edges.names.position(one, "source") for one in sources],
            "tolerance": options.get("tolerance"),
            "iterations": as_count(options.get("iterations"), "iterations"),
            "single_precision": precision == "single",
            **settings,
            **resources(None, options.get("devices")),
        }
        return arguments, (edges.names, edges.form, sources if listed else None)

    progress = _calls.watcher(options.get("callback"), Progress)
    found, rest = _calls.run(partial(_core.graph, progress), prepare, options.get("comm"))
    fixed_length = options.get("iterations") is not None and options.get("tolerance") is None
    if converges and not (found["converged"] or found["stopped"] or fixed_length):
        warnings.warn(
            f"{algorithm} has not converged after {found['iterations']} iterations: the residual "
            f"is {found['residual']:.3g}",
            RuntimeWarning,
            stacklevel=3,
        )
    if found["doubled"]:
        warnings.warn(
            "every edge has its reverse, which doubles all values; undirected=True counts it once",
            stacklevel=3,
        )
    return _Outcome(found, *rest)


def pagerank(
    graph: Any,
    *,
    damping: float = 0.85,
    weight: Hashable | None = USUAL_WEIGHT,
    **options: "Unpack[IterationOptions]",
) -> Any:
    """The PageRank of each vertex, which sums to 1.

    `weight` names an edge attribute or a column. Weights are used if they are there, as in
    NetworkX, and None ignores them.
    """
    return _compute("pagerank", graph, weight, options, damping=damping).by_source()


def rwr(
    graph: Any,
    source: Any,
    *,
    damping: float = 0.85,
    weight: Hashable | None = USUAL_WEIGHT,
    **options: "Unpack[IterationOptions]",
) -> Any:
    """The chance of being at each vertex, in a random walk that restarts at the source."""
    return _compute("rwr", graph, weight, options, source, damping=damping).by_source()


def hits(
    graph: Any, *, weight: Hashable | None = USUAL_WEIGHT, **options: "Unpack[IterationOptions]"
) -> tuple[Any, Any]:
    """The hub scores and the authority scores, in NetworkX's order."""
    outcome = _compute("hits", graph, weight, options)
    authorities, hubs = outcome.columns()
    return outcome.shaped(hubs), outcome.shaped(authorities)


def components(graph: Any, **options: "Unpack[Options]") -> Any:
    """For each vertex, the first vertex of its weakly connected component."""
    return _compute("components", graph, None, options).groups()


def scc(graph: Any, **options: "Unpack[Options]") -> Any:
    """For each vertex, the first vertex of its strongly connected component."""
    return _compute("scc", graph, None, options).groups()


def cdlp(graph: Any, *, iterations: int = 10, **options: "Unpack[Options]") -> Any:
    """For each vertex, the vertex whose label it has after so many rounds of label propagation.

    Of equally frequent labels, that of the first vertex wins.
    """
    rounds = as_count(iterations, "iterations")
    return _compute("cdlp", graph, None, options, iterations=rounds).groups()


def louvain(
    graph: Any,
    *,
    weight: Hashable | None = USUAL_WEIGHT,
    resolution: float = 1,
    seed: int = 1,
    **options: "Unpack[Options]",
) -> Communities:
    """Connected communities of high modularity, whatever the edges' directions.

    A greater `resolution` gives smaller ones.
    """
    outcome = _compute(
        "louvain", graph, weight, options, resolution=resolution, seed=as_count(seed, "seed", 0)
    )
    return Communities(outcome.groups(), outcome.found["modularity"])


def lcc(graph: Any, **options: "Unpack[Options]") -> Any:
    """The share of the ordered pairs of each vertex's neighbours that an edge joins."""
    return _compute("lcc", graph, None, options).by_source()


def triangles(graph: Any, **options: "Unpack[Options]") -> Any:
    """The number of triangles that each vertex lies in, whatever the edges' directions."""
    return _compute("triangles", graph, None, options).counts()


def kcore(graph: Any, **options: "Unpack[Options]") -> Any:
    """The core number of each vertex. In a directed graph, a degree is in plus out."""
    return _compute("kcore", graph, None, options).counts()


def betweenness(
    graph: Any,
    *,
    source: Any = None,
    random_sources: int | None = None,
    seed: int = 1,
    **options: "Unpack[Options]",
) -> Any:
    """The betweenness of each vertex by hops, normalised as in NetworkX.

    It is exact, or estimated from the paths that start at a list of sources, or at so many random
    ones.
    """
    sources = _NO_SOURCE if source is None else source
    settings = {
        "random_sources": as_count(random_sources, "random_sources"),
        "seed": as_count(seed, "seed", 0),
    }
    outcome = _compute("betweenness", graph, None, options, sources, **settings)
    return outcome.shaped(outcome.found["values"])


def bfs(graph: Any, source: Any, **options: "Unpack[Options]") -> Any:
    """The hops from the source to each vertex, or inf where no path leads."""
    return _compute("bfs", graph, None, options, source).by_source()


def sssp(
    graph: Any, source: Any, *, weight: Hashable | None = USUAL_WEIGHT, **options: "Unpack[Options]"
) -> Any:
    """The least sum of weights from the source to each vertex, or inf where no path leads."""
    return _compute("sssp", graph, weight, options, source).by_source()


def apsp(
    graph: Any,
    source: Any = None,
    *,
    weight: Hashable | None = USUAL_WEIGHT,
    **options: "Unpack[Options]",
) -> Any:
    """As `sssp`, from all vertices or from a list of them, several at a time."""
    return _compute(
        "apsp", graph, weight, options, _ALL_SOURCES if source is None else source
    ).by_source()


def diameter(
    graph: Any, *, sketches: int | None = None, seed: int = 1, **options: "Unpack[Options]"
) -> Diameter:
    """Estimates of the diameter and of each vertex's radius, from so many sketches a vertex."""
    settings = {"sketches": as_count(sketches, "sketches"), "seed": as_count(seed, "seed", 0)}
    outcome = _compute("diameter", graph, None, options, **settings)
    found = outcome.found
    return Diameter(found["effective_diameter"], found["diameter"], outcome.by_source())
