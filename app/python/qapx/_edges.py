"""Graphs and square tables, in the forms that Python holds them."""

import numbers
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ._arrays import (
    Array,
    Names,
    as_finite,
    is_frame,
    is_networkx,
    is_sparse,
    is_unlabelled,
)

USUAL_WEIGHT = "weight"
_ENDS = [("source", "target"), ("from", "to"), ("src", "dst")]


@dataclass
class Edges:
    names: Names
    sources: Array
    targets: Array
    weights: Array | None
    undirected: bool = False
    form: Literal["array", "dict", "pandas"] = "array"
    """What a result should look like."""
    unused: tuple[Hashable, ...] = ()
    """Columns or attributes that might have been meant as weights."""


def square_frame(frame: Any, name: str, kind: str) -> tuple[Array, Names]:
    """The matrix, with its columns in the order of its rows."""
    if frame.shape[0] != frame.shape[1]:
        raise ValueError(
            f"{name} has {frame.shape[0]} rows and {frame.shape[1]} columns. If the first column "
            "holds labels, make it the index; name an edge list's columns source and target"
        )
    axis = frame.columns if is_unlabelled(frame.index) else frame.index
    names = Names(kind, len(axis), list(axis))
    rows = names.order_in(frame.index, f"the rows of {name}")
    columns = names.order_in(frame.columns, f"the columns of {name}")
    return as_finite(frame, name)[np.ix_(rows, columns)], names


def end_columns(frame: Any) -> tuple[Hashable, Hashable] | None:
    """The columns that an edge list's usual headings mark."""
    headings = {str(column).strip().lower(): column for column in frame.columns}
    return next(((headings[a], headings[b]) for a, b in _ENDS if {a, b} <= headings.keys()), None)


def _labelled(
    kind: str, sources: Iterable[Any], targets: Iterable[Any], known: Iterable[Hashable] = ()
) -> tuple[Names, Array, Array]:
    positions = {label: k for k, label in enumerate(known)}
    ends = [
        positions.setdefault(end, len(positions))
        for pair in zip(sources, targets, strict=True)
        for end in pair
    ]
    numbered = np.array(ends, np.int64).reshape(-1, 2)
    return Names(kind, len(positions), list(positions)), numbered[:, 0], numbered[:, 1]


def _from_networkx(graph: Any, name: str, kind: str, weight: Hashable | None) -> Edges:
    rows = list(graph.edges(data=True))
    weighted = weight is not None and any(weight in data for _, _, data in rows)
    if rows and not weighted and weight not in (None, USUAL_WEIGHT):
        raise ValueError(f"no edge of {name} has the attribute {weight!r}")
    weights = None
    if weighted or graph.is_multigraph():
        weights = as_finite([data.get(weight, 1) for _, _, data in rows], f"the weights of {name}")
    ends = _labelled(kind, (row[0] for row in rows), (row[1] for row in rows), graph)
    edges = Edges(*ends, weights, not graph.is_directed(), "dict")
    if weight is not None and not weighted:
        amounts = (key for *_, data in rows for key in data if isinstance(data[key], numbers.Real))
        edges.unused = tuple(dict.fromkeys(amounts))
    return edges


def _from_matrix(matrix: Any, names: Names, name: str, weight: Hashable | None) -> Edges:
    if is_sparse(matrix):
        entries = matrix.tocoo(copy=True)
        entries.sum_duplicates()
        sources, targets = entries.row, entries.col
        weights = as_finite(entries.data, f"the entries of {name}")
    else:
        sources, targets = np.nonzero(matrix)
        weights = matrix[sources, targets]
    return Edges(names, sources, targets, None if weight is None else weights)


def _from_frame(frame: Any, name: str, kind: str, weight: Hashable | None) -> Edges:
    ends = end_columns(frame)
    square = frame.shape[0] == frame.shape[1]
    labelled = not is_unlabelled(frame.index) and set(map(str, frame.index)) == set(
        map(str, frame.columns)
    )
    if ends is None and square and frame.shape[1] in (2, 3) and not labelled:
        raise ValueError(
            f"{name} may be a matrix or an edge list; give its rows the labels of its columns, or "
            "name two columns source and target"
        )
    if ends is None and (square or frame.shape[1] not in (2, 3)):
        edges = _from_matrix(*square_frame(frame, name, kind), name, weight)
        edges.form = "pandas"
        return edges
    ends = ends or (frame.columns[0], frame.columns[1])
    blank = frame[list(ends)].isna().any(axis=1)
    if blank.any():
        raise ValueError(f"the edge in row {blank.idxmax()!r} of {name} lacks an end")
    others = tuple(column for column in frame.columns if column not in ends)
    if weight == USUAL_WEIGHT:
        weight = next((column for column in others if str(column).lower() == weight), None)
    elif weight is None:
        others = ()
    elif weight not in others:
        raise ValueError(f"{name} has no column {weight!r}; beside the ends it has {list(others)}")
    numbered = _labelled(kind, frame[ends[0]].tolist(), frame[ends[1]].tolist())
    if weight is None:
        return Edges(*numbered, None, form="pandas", unused=others)
    return Edges(*numbered, as_finite(frame[weight], f"{name}[{weight!r}]"), form="pandas")


def _from_tuples(rows: list[tuple[Any, ...]], name: str, kind: str, weighted: bool) -> Edges:
    if {len(row) for row in rows} not in ({2}, {3}):
        raise ValueError(f"the edges of {name} must all be (u, v), or all (u, v, weight)")
    columns = list(zip(*rows, strict=True))
    weighted = weighted and len(columns) == 3
    weights = as_finite(columns[2], f"the weights of {name}") if weighted else None
    return Edges(*_labelled(kind, columns[0], columns[1]), weights, form="dict")


def as_edges(graph: Any, name: str, kind: str, weight: Hashable | None) -> Edges:
    if is_networkx(graph):
        return _from_networkx(graph, name, kind, weight)
    if is_frame(graph):
        return _from_frame(graph, name, kind, weight)
    if isinstance(graph, Iterable) and not (hasattr(graph, "shape") or isinstance(graph, str)):
        graph = list(graph)
    if isinstance(graph, list) and graph and all(isinstance(row, tuple) for row in graph):
        return _from_tuples(graph, name, kind, weight is not None)
    matrix = graph if is_sparse(graph) else as_finite(graph, name)
    if matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1]:
        return _from_matrix(matrix, Names(kind, matrix.shape[0]), name, weight)
    if is_sparse(matrix) or matrix.ndim != 2 or matrix.shape[1] not in (2, 3):
        raise ValueError(
            f"{name} has the shape {matrix.shape}; give a square matrix, or rows of source, target "
            "and perhaps weight"
        )
    ends = matrix[:, :2]
    if (ends < 0).any() or (ends % 1 != 0).any() or (ends >= 2**53).any():
        raise ValueError(f"the vertices in the rows of {name} must be whole numbers from 0")
    ends = ends.astype(np.int64)
    weights = matrix[:, 2] if matrix.shape[1] == 3 and weight is not None else None
    return Edges(Names(kind, int(ends.max(initial=-1)) + 1), ends[:, 0], ends[:, 1], weights)
