"""One quadratic assignment problem."""

import os
import statistics
import time
import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from . import _calls, _core
from ._arrays import Array, Names, as_count, as_finite, as_path, resources
from ._constraints import Constraints, Ranges
from ._files import instance_at
from ._instance import Pairs, constraint_arguments, dense_arguments
from ._sparse import sparse_arguments, stays_sparse

File = str | os.PathLike[str]


class Progress(NamedTuple):
    """What a callback is told: the best cost of the run so far, and the run's time and number."""

    cost: float
    seconds: float
    run: int
    gap_percent: float | None


class Alternative(NamedTuple):
    """One of the `top` layouts. `proven` says that it and all before it are the best."""

    cost: float
    permutation: Array
    assignment: dict[Hashable, Hashable]
    proven: bool


@dataclass(frozen=True, eq=False)
class Result:
    """The best answer of all runs. The attributes are the JSON keys of `qapx solve`."""

    cost: float
    """An int if all entries were integers."""
    permutation: Array
    """The position of each facility's location."""
    assignment: dict[Hashable, Hashable] = field(repr=False)
    """Each facility's location, by their labels where they have any."""
    proven_optimal: bool
    stop_reason: str
    """target, optimal, stalled, iterations, time_limit or callback."""
    seconds: float
    n: int = field(repr=False)
    instance: str = field(repr=False)
    reached_target: bool = field(repr=False)
    target: float | None = field(repr=False)
    best_known: int | None = field(repr=False)
    gap_percent: float | None = field(repr=False)
    lower_bound: float | None = field(repr=False)
    upper_bound: float | None = field(repr=False)
    algorithm: str = field(repr=False)
    parameters: dict[str, str] = field(repr=False)
    seed: int = field(repr=False)
    searches: int = field(repr=False)
    bytes_per_search: int = field(repr=False)
    iterations: int = field(repr=False)
    evaluations: int = field(repr=False)
    runs: list[dict[str, Any]] = field(repr=False)
    members: list[dict[str, Any]] = field(repr=False, default_factory=list, kw_only=True)
    nodes: int = field(repr=False, default=0, kw_only=True)
    proof: dict[str, Any] | None = field(repr=False, default=None, kw_only=True)
    """How far branch and bound has come, and the estimate of the rest, if it was tried."""
    alternatives: list[Alternative] = field(repr=False, default_factory=list, kw_only=True)
    found_seconds: float = field(repr=False, default=0, kw_only=True)
    searches_at_best: int = field(repr=False, default=0, kw_only=True)
    backend: str = field(repr=False)
    ranks: int = field(repr=False)
    devices: list[dict[str, Any]] = field(repr=False)
    vote_seconds: float = field(repr=False)
    total_seconds: float = field(repr=False)

    @property
    def mean_cost(self) -> float:
        return statistics.fmean(run["cost"] for run in self.runs)

    @property
    def worst_cost(self) -> float:
        costs: list[float] = [run["cost"] for run in self.runs]
        return max(costs, key=lambda cost: abs(cost - self.cost))


def files_of(
    log: File | None,
    checkpoint: File | None,
    interval: float | None,
    resume: File | None,
    overwrite: bool,
) -> dict[str, Any]:
    if checkpoint is None and interval is not None:
        raise ValueError("checkpoint_interval needs a checkpoint")
    paths = {"log": log, "checkpoint": checkpoint, "resume": resume}
    files: dict[str, Any] = {
        key: as_path(path, key) for key, path in paths.items() if path is not None
    }
    if log and checkpoint and Path(files["log"]).resolve() == Path(files["checkpoint"]).resolve():
        raise ValueError("log and checkpoint are the same file")
    if checkpoint is not None:
        files["checkpoint_interval"] = 300 if interval is None else interval
        files["overwrite"] = bool(overwrite)
    return files


def conclude(found: dict[str, Any]) -> None:
    """Issues a search's warnings, and renames the library's stop reason "signal" to "callback"."""
    for text in found.pop("warnings"):
        warnings.warn(text, stacklevel=3)
    for record in found, *found["runs"]:
        if record["stop_reason"] == "signal":
            record["stop_reason"] = "callback"


def _setting(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def solve(
    flow: Any,
    distance: Any = None,
    *,
    coordinates: Any = None,
    metric: str = "euclidean",
    hierarchy: tuple[Any, Any] | None = None,
    linear: Any = None,
    fix: Pairs | None = None,
    forbid: Pairs | None = None,
    allow: Mapping[Any, Iterable[Any]] | None = None,
    capacity: Any = None,
    size: Any = None,
    sharing: bool = True,
    within: Ranges | None = None,
    beyond: Ranges | None = None,
    max_moves: int | None = None,
    move_cost: Any = None,
    also: Sequence[tuple[Any, Any]] | None = None,
    weights: Sequence[float] | None = None,
    top: int | None = None,
    apart: int = 1,
    maximize: bool = False,
    start: Mapping[Any, Any] | Sequence[int] | Array | None = None,
    time_limit: float | None = None,
    iterations: float | None = None,
    effort: float = 1,
    target: float | None = None,
    gap: float | None = None,
    no_target: bool = False,
    exact: bool = False,
    proof_memory: float | None = None,
    bound_time: float | None = None,
    seed: int | None = None,
    algorithm: str = "auto",
    members: Sequence[str] | None = None,
    searches: int | None = None,
    runs: int = 1,
    sample: bool = False,
    no_restart: bool = False,
    migration_interval: float | None = None,
    log: File | None = None,
    checkpoint: File | None = None,
    checkpoint_interval: float | None = None,
    resume: File | None = None,
    overwrite: bool = False,
    callback: Callable[[Progress], object] | None = None,
    threads: int | None = None,
    devices: int | Sequence[int] | None = None,
    comm: Any = None,
    **parameters: float | str,
) -> Result:
    """Places each facility i at a location p[i] of its own, so that this is least:

        sum(flow[i, j] * distance[p[i], p[j]]) + sum(linear[i, p[i]])

    The keywords are the flags of `qapx solve`. With neither `time_limit` nor `iterations`, the
    search ends when more of it is unlikely to help.

    Parameters
    ----------
    flow, distance
        Square matrices: arrays, SciPy sparse matrices, DataFrames with labels, DataFrames with
        the columns source, target and a weight, or NetworkX graphs. There may be more locations
        than facilities. `flow` alone may name a QAPLIB file or a built-in instance. Large
        sparse flows stay sparse, for up to 16 million locations.
    coordinates, metric
        In the place of `distance`: a row for each location, and "euclidean" or "manhattan".
    hierarchy
        In the place of `distance`: a row for each location with its part at each level, outermost
        first, and the distances of locations that first differ at each level, and at none.
    linear
        The cost of each facility (row) at each location (column).
    fix, forbid
        A dict, or pairs of a facility and a location. They are labels where the matrix has any.
    allow
        A dict from a facility to the locations that it may have.
    capacity, size, sharing
        Of each location and of each facility (1): one number, a sequence or a dict. Facilities may
        then share a location while they fit it, unless `sharing` is false.
    within, beyond
        Triples of two facilities and the greatest, or the least, distance between them.
    max_moves, move_cost
        How many facilities may leave their place in `start`, and what that costs for each.
    also, weights
        Further pairs of flows and distances, in which None stands for the first, and a weight for
        each pair, the first included.
    top, apart
        Gives so many of the best layouts as `alternatives`, any two `apart` in so many facilities.
    start
        An earlier `permutation` or `assignment`. The answer is never worse, if it keeps the
        constraints.
    time_limit, iterations
        Seconds for each run, and iterations for each search.
    effort
        A factor on the length of a search that has neither.
    target, gap, no_target
        Stop at this cost, or within so many percent of the best-known cost or else of the bound. A
        published benchmark stops at its best-known cost unless `no_target` is set.
    exact, proof_memory
        Go on until the answer is proved optimal, with so many MB for each rank's open nodes. A
        `time_limit` alone lets a small problem be proved if that fits.
    seed, searches
        With the same of both and no `time_limit`, the answer is the same on any threads and ranks.
    algorithm, **parameters
        "auto", "tabu", "memetic", "tempering", "ga" or "portfolio", and its settings, such as
        `population`.
    members
        The names of those members that the portfolio may use.
    runs, sample, log
        Repeat the run, count each search as a run, and append the runs to an HDF5 log.
    checkpoint, checkpoint_interval, resume, overwrite
        Save the searches or the proof every 300 s and at the end, and go on from such a file.
        Without `overwrite`, a checkpoint replaces no HDF5 file or other instance's checkpoint.
    callback
        Gets a `Progress` after each improvement and ten times a second. A true answer ends the
        search. For a large problem it is called on another thread.
    """
    began = time.perf_counter()

    def prepare() -> tuple[dict[str, Any], tuple[Names, Names, str]]:
        name, flows, distances, costs = "arrays", flow, distance, linear
        if isinstance(flow, str | os.PathLike) and distance is None:
            name, (flows, distances, costs) = Path(flow).stem, instance_at(flow, linear)
        places = [given for given in (distances, coordinates, hierarchy) if given is not None]
        if len(places) != 1:
            raise ValueError("give either distance or coordinates, or else a hierarchy")
        if resume is not None and start is not None:
            raise ValueError("give start or resume, not both")
        if checkpoint is not None and (sample or runs != 1):
            raise ValueError("a checkpoint holds one run, so it goes with neither runs nor sample")
        dense_wanted = algorithm not in ("auto", "portfolio") or bool(parameters) or sample
        rules = Constraints(
            capacity, size, sharing, allow, within, beyond, max_moves, move_cost, also, weights
        )
        if rules.are_given() and hierarchy is not None:
            raise ValueError("a hierarchy goes with no constraint but fix and forbid")
        if not rules.are_given() and (
            hierarchy is not None or stays_sparse(flows, places[0], dense_wanted, resume)
        ):
            matrices, facilities, locations = sparse_arguments(
                flows, distances, coordinates, hierarchy, metric, costs, bool(maximize)
            )
        else:
            matrices, facilities, locations = dense_arguments(
                flows, distances, coordinates, metric, costs, bool(maximize)
            )
        settings = {"restart_interval": 0, **parameters} if no_restart else parameters
        arguments = {
            "name": name,
            **matrices,
            **constraint_arguments(fix, forbid, start, facilities, locations),
            "maximize": bool(maximize),
            "top": as_count(top, "top"),
            "apart": as_count(apart, "apart"),
            "time_limit": time_limit,
            "iterations": as_count(iterations, "iterations"),
            "target": None if target is None else as_finite([target], "target").item(),
            "effort": effort,
            "gap": gap,
            "no_target": bool(no_target),
            "exact": bool(exact),
            "proof_memory": as_count(proof_memory, "proof_memory"),
            "bound_time": bound_time,
            "seed": as_count(seed, "seed", 0),
            "algorithm": algorithm,
            "members": members,
            "parameters": {k.replace("_", "-"): _setting(v) for k, v in settings.items()},
            "searches": as_count(searches, "searches"),
            "runs": as_count(runs, "runs"),
            "sample": bool(sample),
            "migration_interval": migration_interval,
            **files_of(log, checkpoint, checkpoint_interval, resume, overwrite),
            **resources(threads, devices),
        }
        if rules.are_given():
            arguments |= rules.arguments(matrices, facilities, locations)
            arguments["forbid"] += rules.bans(facilities, locations)
        return arguments, (facilities, locations, name)

    progress = _calls.watcher(callback, Progress)

    def native(arguments: dict[str, Any], *rest: Any) -> dict[str, Any]:
        return (_core.solve if "flow" in arguments else _core.solve_sparse)(
            progress, arguments, *rest
        )

    found, (facilities, locations, name) = _calls.run(native, prepare, comm)
    conclude(found)

    def labelled(permutation: Array) -> dict[Hashable, Hashable]:
        return {facilities[i]: locations[k] for i, k in enumerate(permutation.tolist())}

    found["alternatives"] = [
        Alternative(cost, at, labelled(at), proven) for cost, at, proven in found["alternatives"]
    ]
    return Result(
        **found,
        assignment=labelled(found["permutation"]),
        n=facilities.count,
        instance=name,
        backend=_core.backend,
        ranks=1 if comm is None else comm.size,
        total_seconds=time.perf_counter() - began,
    )
