"""A QAP in memory proportional to its flows. Sparse matrices are passed as (row, column, value)."""

from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, Names, as_finite, as_path, is_frame, is_networkx, is_sparse
from ._edges import Edges, as_edges, end_columns
from ._instance import as_linear, as_points, as_square, require_all_pairs, weighted_edges

LARGEST_DENSE = 256
"""Sparse flows are made dense only for up to this many locations."""
_MOST_AXES = 3


def is_listed(value: Any) -> bool:
    return is_sparse(value) or is_networkx(value) or (is_frame(value) and bool(end_columns(value)))


def stays_sparse(flow: Any, places: Any, dense_wanted: bool, resume: Any) -> bool:
    """`places` are the distances or the coordinates. A resumed job keeps its checkpoint's form."""
    shape = places.shape if hasattr(places, "shape") else ()
    if is_networkx(places):
        shape = (len(places),)
    elif is_frame(places) and (ends := end_columns(places)):
        shape = (len({*places[ends[0]], *places[ends[1]]}),)
    elif isinstance(places, list | tuple) and places:
        shape = len(places), np.size(places[0])
    if not shape or shape[0] <= LARGEST_DENSE:
        return False
    if shape[0] > _core.most_locations:
        return True
    if not is_listed(flow) or not (is_listed(places) or shape[-1] <= _MOST_AXES):
        return False
    return (
        not dense_wanted
        if resume is None
        else _core.is_portfolio_checkpoint(as_path(resume, "resume"))
    )


def as_entries(edges: Edges) -> Array:
    weights = np.ones(len(edges.sources)) if edges.weights is None else edges.weights
    return np.column_stack([edges.sources, edges.targets, weights]).astype(float)


def both_ways(entries: Array) -> Array:
    return np.concatenate([entries, entries[entries[:, 0] != entries[:, 1]][:, [1, 0, 2]]])


def sparse_entries(matrix: Any, name: str, shape: tuple[int, int]) -> Array:
    if matrix.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, not {matrix.shape}")
    if not is_sparse(matrix):
        return np.column_stack([*np.nonzero(matrix), matrix[np.nonzero(matrix)]]).astype(float)
    listed = matrix.tocoo()
    values = as_finite(listed.data, f"the entries of {name}")
    return np.column_stack([listed.row, listed.col, values]).astype(float)


def _arcs(value: Any, name: str, kind: str, complete: bool = False) -> tuple[Array, Names]:
    if not is_listed(value):
        matrix, names = as_square(value, name, kind)
        return sparse_entries(matrix, name, matrix.shape), names
    edges = (
        as_edges(value, name, kind, "weight")
        if is_sparse(value)
        else weighted_edges(value, name, kind)
    )
    if complete and not is_sparse(value):
        require_all_pairs(edges, name)
    entries = as_entries(edges)
    return both_ways(entries) if edges.undirected else entries, edges.names


def _hierarchy(hierarchy: Any) -> tuple[dict[str, Any], Names]:
    if not isinstance(hierarchy, tuple | list) or len(hierarchy) != 2:
        raise ValueError("hierarchy must be a pair: the parts of each location, and the costs")
    parts = as_finite(hierarchy[0], "the parts of hierarchy")
    if parts.ndim != 2 or parts.dtype.kind != "i" or (np.abs(parts) >= 2**31).any():
        raise ValueError("the parts of hierarchy must be whole numbers, a row for each location")
    costs = as_finite(hierarchy[1], "the costs of hierarchy").astype(float).ravel().tolist()
    return {"parts": parts[None], "costs": costs}, Names("location", len(parts))


def sparse_arguments(
    flow: Any,
    distance: Any,
    coordinates: Any,
    hierarchy: Any,
    metric: str,
    linear: Any,
    maximize: bool,
) -> tuple[dict[str, Any], Names, Names]:
    """One of `distance`, `coordinates` and `hierarchy` is given."""
    flows, facilities = _arcs(flow, "flow", "facility")
    arguments: dict[str, Any]
    if hierarchy is not None:
        arguments, locations = _hierarchy(hierarchy)
    elif coordinates is not None:
        points, locations = as_points(coordinates, metric)
        arguments = {"points": points[None].astype(float), "manhattan": metric == "manhattan"}
    elif is_listed(distance):
        links, locations = _arcs(distance, "distance", "location", not maximize)
        arguments = {"links": links}
    else:
        table, locations = as_square(distance, "distance", "location")
        arguments = {"distance": table[None].astype(float)}
    if linear is not None:
        linear = linear if is_sparse(linear) else as_linear(linear, facilities, locations)
        arguments["linear_entries"] = sparse_entries(
            linear, "linear", (facilities.count, locations.count)
        )
    sizes = facilities.count, locations.count
    if max(sizes) > _core.most_sparse_locations:
        raise ValueError(
            f"the size {max(sizes)} is beyond the limit of {_core.most_sparse_locations}"
        )
    return {**arguments, "flows": flows, "sizes": sizes}, facilities, locations
