"""A cost that no solution of a quadratic assignment problem can beat."""

import os
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from . import _calls, _core
from ._arrays import as_finite, as_path, resources
from ._files import instance_at
from ._instance import Pairs, constraint_arguments, dense_arguments
from ._solve import File


class BoundProgress(NamedTuple):
    """What a callback is told: the best bound so far, and what it took."""

    bound: float
    seconds: float
    iterations: int


@dataclass(frozen=True)
class Bound:
    """The attributes are the JSON keys of `qapx bound`."""

    lower_bound: float | None
    upper_bound: float | None
    """In the place of `lower_bound` when maximizing."""
    method: str
    """dnn, projection or gilmore-lawler."""
    stop_reason: str
    """converged, target, time_limit or callback."""
    seconds: float
    iterations: int = field(repr=False)
    n: int = field(repr=False)
    backend: str = field(repr=False)
    ranks: int = field(repr=False)
    total_seconds: float = field(repr=False)


def bound(
    flow: Any,
    distance: Any = None,
    *,
    coordinates: Any = None,
    metric: str = "euclidean",
    linear: Any = None,
    fix: Pairs | None = None,
    forbid: Pairs | None = None,
    maximize: bool = False,
    time_limit: float | None = None,
    target: float | None = None,
    certificate: File | None = None,
    callback: Callable[[BoundProgress], object] | None = None,
    threads: int | None = None,
    devices: int | Sequence[int] | None = None,
    comm: Any = None,
) -> Bound:
    """Bounds the cost that `solve` minimises, or maximises. It takes the problem as `solve` does.

    The bound improves until it converges or is stopped, and is valid at any moment. A warning says
    why, if the DNN bound does not fit and a weaker one takes its place.

    Parameters
    ----------
    time_limit, target
        Stop after so many seconds, by default 10, or once the bound reaches this cost.
    certificate
        A file for what `check_bound.py` needs to verify the bound.
    callback
        Gets a `BoundProgress` every few iterations. A true answer ends the call.
    """
    began = time.perf_counter()

    def prepare() -> tuple[dict[str, Any], int]:
        flows, distances, costs = flow, distance, linear
        if isinstance(flow, str | os.PathLike) and distance is None:
            flows, distances, costs = instance_at(flow, linear)
        if (distances is None) == (coordinates is None):
            raise ValueError("give either distance or coordinates")
        matrices, facilities, locations = dense_arguments(
            flows, distances, coordinates, metric, costs, bool(maximize)
        )
        return {
            **matrices,
            **constraint_arguments(fix, forbid, None, facilities, locations),
            "maximize": bool(maximize),
            "time_limit": time_limit,
            "target": None if target is None else as_finite([target], "target").item(),
            "certificate": None if certificate is None else as_path(certificate, "certificate"),
            **resources(threads, devices),
        }, facilities.count

    progress = _calls.watcher(callback, BoundProgress)
    found, n = _calls.run(lambda *call: _core.bound(progress, *call), prepare, comm)
    if obstacle := found.pop("obstacle"):
        warnings.warn(f"the DNN bound is not used: {obstacle}", stacklevel=2)
    return Bound(
        **found,
        n=n,
        backend=_core.backend,
        ranks=1 if comm is None else comm.size,
        total_seconds=time.perf_counter() - began,
    )
