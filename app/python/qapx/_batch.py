"""Many quadratic assignment problems of one size."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _calls, _core
from ._arrays import Array, Names, as_count, as_finite, is_frame, is_networkx, is_sparse, resources
from ._instance import as_square, require_size


@dataclass(frozen=True, eq=False)
class BatchResult:
    costs: Array
    """The best cost of each problem."""
    permutations: Array
    """A row for each problem, with the position of each facility's location."""
    seed: int
    searches: int
    """The number of searches for each problem."""
    seconds: float
    assignments: list[dict[Any, Any]] | None
    """Each facility's location in each problem, if DataFrames or graphs gave them labels."""


def _is_foreign(value: object) -> bool:
    return is_sparse(value) or is_frame(value) or is_networkx(value)


def _as_stack(
    value: Any, name: str, kind: str, complete: bool = False
) -> tuple[Array, list[Names], bool]:
    """The matrices, their labels, and whether one matrix stands for all problems."""
    shared = _is_foreign(value)
    names: list[Names] = []
    if shared or (isinstance(value, list | tuple) and any(map(_is_foreign, value))):
        squares = [as_square(one, name, kind, complete) for one in ([value] if shared else value)]
        value, names = [matrix for matrix, _ in squares], [labels for _, labels in squares]
    stack = as_finite(value, name)
    if stack.ndim not in (2, 3):
        raise ValueError(f"{name} must have the shape (k, n, n) or (n, n), not {stack.shape}")
    require_size(max(stack.shape[-2:]), name)
    return (stack[None], names, True) if stack.ndim == 2 else (stack, names, shared)


def solve_batch(
    flows: Any,
    distances: Any,
    *,
    linear: Any = None,
    maximize: bool = False,
    iterations: float | None = None,
    time_limit: float | None = None,
    searches: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    devices: int | Sequence[int] | None = None,
    comm: Any = None,
) -> BatchResult:
    """Gives each of k problems a short tabu search: on all cores, or all at once on a GPU.

    Parameters
    ----------
    flows, distances, linear
        Arrays of shape (k, n, n), or lists of k matrices as `solve` takes them. A single matrix
        serves all problems. There may be more locations than facilities. `linear` goes by position.
    iterations
        Per search. The default is 4.5 n^2 on a CPU and 10 n^2 on a GPU, but at most 4e8 / n^2,
        and at least 8 n. Without this and `time_limit`, the searches may see reals rounded to
        about 12 bits; `costs` are not rounded.
    time_limit
        Seconds for the whole batch. Without `iterations`, the problems use all of them.
    searches
        The number of searches for each problem. The default is 1 on a CPU and 32 on a GPU.
    seed
        With the same `searches` and `iterations`, and no `time_limit`, the result is the same on
        any hardware.
    """

    def prepare() -> tuple[dict[str, Any], tuple[list[Names], list[Names], int, int]]:
        stacks = {
            "flow": _as_stack(flows, "flows", "facility"),
            "distance": _as_stack(distances, "distances", "location", not maximize),
        }
        if is_frame(linear) or (isinstance(linear, list | tuple) and any(map(is_frame, linear))):
            raise ValueError("linear goes by position in a batch; give arrays, not DataFrames")
        if linear is not None:
            stacks["linear"] = _as_stack(as_finite(linear, "linear"), "linear", "facility")
        counts = {key: len(stack) for key, (stack, _, shared) in stacks.items() if not shared}
        if len(set(counts.values())) > 1:
            raise ValueError(f"the numbers of matrices differ: {counts}")
        count = max(counts.values(), default=1)
        arguments = {
            **{key: stack for key, (stack, _, _) in stacks.items()},
            "count": count,
            "maximize": bool(maximize),
            "iterations": as_count(iterations, "iterations"),
            "time_limit": time_limit,
            "searches": as_count(searches, "searches"),
            "seed": as_count(seed, "seed", 0),
            **resources(threads, devices),
        }
        return arguments, (
            stacks["flow"][1],
            stacks["distance"][1],
            count,
            stacks["flow"][0].shape[1],
        )

    found, (facilities, locations, count, size) = _calls.run(_core.solve_batch, prepare, comm)
    found["costs"] = np.array(found["costs"])
    found["permutations"] = found["permutations"].reshape(count, size)

    def label(names: list[Names], problem: int, position: int) -> Any:
        return names[problem % len(names)][position] if names else position

    assignments = None
    if any(names.labels is not None for names in facilities + locations):
        assignments = [
            {label(facilities, k, i): label(locations, k, place) for i, place in enumerate(row)}
            for k, row in enumerate(found["permutations"].tolist())
        ]
    return BatchResult(**found, assignments=assignments)
