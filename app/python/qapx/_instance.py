"""A QAP's matrices and constraints, from the forms that Python holds them."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from . import _core
from ._arrays import (
    Array,
    Names,
    as_finite,
    is_frame,
    is_networkx,
    is_series,
    is_sparse,
    is_unlabelled,
    one_of,
)
from ._edges import USUAL_WEIGHT, Edges, as_edges, end_columns, square_frame

Pairs = Mapping[Any, Any] | Iterable[tuple[Any, Any]]


def require_size(size: int, name: str) -> None:
    if size > _core.most_locations:
        raise ValueError(f"{name} has the size {size}, beyond the limit of {_core.most_locations}")


def require_all_pairs(edges: Edges, name: str) -> None:
    require_size(edges.names.count, name)
    known = np.eye(edges.names.count, dtype=bool)
    known[edges.sources, edges.targets] = True
    if edges.undirected:
        known |= known.T
    if not known.all():
        first, second = (edges.names[k] for k in np.argwhere(~known)[0])
        raise ValueError(
            f"{name} has no edge from {first!r} to {second!r}, which would count as 0; give all "
            "pairs in both directions, or a matrix such as the shortest paths of qapx.graph.apsp"
        )


def weighted_edges(graph: Any, name: str, kind: str) -> Edges:
    edges = as_edges(graph, name, kind, USUAL_WEIGHT)
    if len(edges.unused) > 1:
        raise ValueError(f"name one of {list(edges.unused)} of {name} 'weight'")
    return as_edges(graph, name, kind, edges.unused[0]) if edges.unused else edges


def _from_graph(graph: Any, name: str, kind: str, complete: bool) -> tuple[Array, Names]:
    edges = weighted_edges(graph, name, kind)
    require_size(edges.names.count, name)
    if complete:
        require_all_pairs(edges, name)
    weights = np.ones(len(edges.sources), np.int64) if edges.weights is None else edges.weights
    matrix = np.zeros((edges.names.count,) * 2, weights.dtype)
    np.add.at(matrix, (edges.sources, edges.targets), weights)
    if edges.undirected:
        matrix = matrix + matrix.T - np.diag(matrix.diagonal())
    return matrix, edges.names


def as_square(value: Any, name: str, kind: str, complete: bool = False) -> tuple[Array, Names]:
    """If it must be `complete`, a graph needs an edge for each pair."""
    if is_networkx(value) or (is_frame(value) and end_columns(value)):
        return _from_graph(value, name, kind, complete)
    if is_sparse(value) or isinstance(value, np.ndarray):
        require_size(max(value.shape, default=0), name)
    if is_frame(value):
        return square_frame(value, name, kind)
    matrix = as_finite(value, name)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{name} must be a square matrix, but has the shape {matrix.shape}")
    return matrix, Names(kind, len(matrix))


def _axes_of(table: Any) -> Any:
    """The columns x, y and z if there are such, with the first other column as the labels."""
    headings = {column: str(column).strip().lower() for column in table.columns}
    axes = [column for column, heading in headings.items() if heading in ("x", "y", "z")]
    if len(axes) < 2:
        axes = [column for column, text in headings.items() if text not in ("id", "label", "name")]
    others = [column for column in table.columns if column not in axes]
    if others and is_unlabelled(table.index):
        table = table.set_index(others.pop(0))
    if others:
        warnings.warn(f"the columns {others} of coordinates are not used", stacklevel=7)
    return table[axes]


def as_points(points: Any, metric: str) -> tuple[Array, Names]:
    one_of(metric, "metric", ["euclidean", "manhattan"])
    if is_frame(points):
        points = _axes_of(points)
    places = as_finite(points, "coordinates")
    if places.ndim != 2:
        raise ValueError(f"coordinates must have a row for each location, not shape {places.shape}")
    return places, Names("location", len(places), list(points.index) if is_frame(points) else None)


def distances_between(points: Any, metric: str) -> tuple[Array, Names]:
    places, names = as_points(points, metric)
    require_size(len(places), "coordinates")
    steps = (np.abs(axis[:, None] - axis) for axis in places.T)
    zeros = np.zeros((len(places),) * 2, places.dtype)
    if metric == "manhattan":
        return sum(steps, zeros), names
    return np.sqrt(sum((step.astype(float) ** 2 for step in steps), zeros)), names


def as_linear(value: Any, facilities: Names, locations: Names, name: str = "linear") -> Array:
    shape = facilities.count, locations.count
    if is_sparse(value):
        require_size(max(value.shape), name)
    matrix = as_finite(value, name)
    if matrix.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, not {matrix.shape}")
    if not is_frame(value):
        return matrix
    rows = facilities.order_in(value.index, f"the rows of {name}")
    return matrix[np.ix_(rows, locations.order_in(value.columns, f"the columns of {name}"))]


def as_pairs(pairs: Any, use: str, facilities: Names, locations: Names) -> list[tuple[int, int]]:
    if pairs is None:
        return []
    items = pairs.items() if isinstance(pairs, Mapping) or is_series(pairs) else pairs
    try:
        listed = [(facility, location) for facility, location in items]
    except (TypeError, ValueError):
        raise ValueError(f"{use} must be a dict, or pairs of a facility and a location") from None
    return [(facilities.position(a, use), locations.position(b, use)) for a, b in listed]


def as_start(start: Any, facilities: Names, locations: Names) -> list[int]:
    if isinstance(start, Mapping) or is_series(start):
        placed = dict(as_pairs(start, "start", facilities, locations))
    else:
        numbers = Names("location", locations.count)
        placed = dict(enumerate(numbers.position(k, "start") for k in np.ravel(start).tolist()))
    if len(placed) != facilities.count:
        raise ValueError(f"start places {len(placed)} facilities, but there are {facilities.count}")
    return [placed[k] for k in range(facilities.count)]


def dense_arguments(
    flow: Any, distance: Any, coordinates: Any, metric: str, linear: Any, maximize: bool
) -> tuple[dict[str, Any], Names, Names]:
    flows, facilities = as_square(flow, "flow", "facility")
    if coordinates is None:
        distances, locations = as_square(distance, "distance", "location", not maximize)
    else:
        distances, locations = distances_between(coordinates, metric)
    costs = None if linear is None else as_linear(linear, facilities, locations)[None]
    return (
        {"flow": flows[None], "distance": distances[None], "linear": costs},
        facilities,
        locations,
    )


def constraint_arguments(
    fix: Pairs | None, forbid: Pairs | None, start: Any, facilities: Names, locations: Names
) -> dict[str, Any]:
    arguments: dict[str, Any] = {
        "fix": as_pairs(fix, "fix", facilities, locations),
        "forbid": as_pairs(forbid, "forbid", facilities, locations),
        "start": None if start is None else as_start(start, facilities, locations),
    }
    if any(arguments.values()):  # For messages.
        for key, names in ("facility_names", facilities), ("location_names", locations):
            arguments[key] = [repr(names[k]) for k in range(names.count)]
    return arguments
