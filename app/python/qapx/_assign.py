"""Static traffic assignment."""

import csv
import functools
import io
import os
import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from . import _calls, _core
from ._arrays import Array, as_count, as_finite, as_path, is_frame, resources

_LINK_COLUMNS = "link", "from", "to", "volume", "time"


@dataclass(frozen=True)
class UserClass:
    """Travellers who weigh a link alike. A factor that is None is that of `assign`."""

    trips: Any
    toll_factor: float | None = None
    distance_factor: float | None = None
    pce: float = 1
    """Passenger car equivalents: what one vehicle adds to a link's volume."""
    scale: float = 1
    column: str | None = None
    """The table's column with this class's trips."""


class Convergence(NamedTuple):
    iteration: int
    relative_gap: float
    objective: float
    seconds: float


class Skims(NamedTuple):
    """Matrices over Equilibrium.zones for the cheapest routes; inf where there is no route."""

    cost: Array
    time: Array
    length: Array
    toll: Array


@dataclass(frozen=True, eq=False)
class Equilibrium:
    relative_gap: float
    objective: float
    iterations: int
    seconds: float
    stop_reason: str
    total_cost: float
    total_time: float
    total_length: float
    unroutable: float
    links: dict[str, Any] = field(repr=False)
    """The columns of the command's --links, in the input's order, for pandas.DataFrame."""
    zones: list[str] = field(repr=False)
    """The ids of the nodes at which trips start or end."""
    skims: Skims | dict[str, Skims] | None = field(repr=False)
    """If there are classes, a dict from each class's name to its skims."""
    history: list[Convergence] = field(repr=False)
    bushes: dict[str, Array] | None = field(repr=False)

    @property
    def volume(self) -> Array:
        return np.asarray(self.links["volume"])

    @property
    def time(self) -> Array:
        return np.asarray(self.links["time"])


def _is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def _id_of(label: object) -> str:
    """A label as an id, or "" if it is missing. pandas often turns whole numbers into floats."""
    if not isinstance(label, float | np.floating):
        return "" if label is None else str(label)
    return "" if np.isnan(label) else str(int(label) if float(label).is_integer() else label)


def _is_demand(value: Any) -> bool:
    """Whether a dict's value is a class's trips, and not a table's column."""
    return isinstance(value, UserClass | Mapping) or _is_path(value) or np.ndim(value) == 2


def _table(value: Any, name: str) -> dict[str, str]:
    """A table in memory goes to the files' reader, so that both follow the same rules."""
    if _is_path(value):
        return {f"{name}_path": as_path(value, name)}
    if is_frame(value):
        value = value.astype(object).where(value.notna(), "").to_dict("list")
    if not isinstance(value, Mapping):
        raise ValueError(f"{name} must be a path, a DataFrame or a dict of columns")
    if len({len(column) for column in value.values()}) > 1:
        raise ValueError(f"the columns of {name} differ in length")
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerow(value)
    writer.writerows(zip(*(map(_id_of, column) for column in value.values()), strict=True))
    return {f"{name}_text": text.getvalue()}


def _trips(trips: Any, zones: Sequence[Hashable] | None) -> dict[str, Any]:
    if is_frame(trips) and set(map(_id_of, trips.index)) & set(map(_id_of, trips.columns)):
        labelled = trips.rename(index=_id_of, columns=_id_of)
        labels = list(dict.fromkeys([*labelled.index, *labelled.columns]))
        trips = labelled.reindex(index=labels, columns=labels).astype(float).fillna(0)
        zones = labels if zones is None else zones
    elif _is_path(trips) or is_frame(trips) or isinstance(trips, Mapping):
        return _table(trips, "trips")
    matrix = as_finite(trips, "trips").astype(float, copy=False)
    size = len(matrix) if zones is None and matrix.ndim else len(zones or ())
    if matrix.shape != (size, size) or (matrix < 0).any():
        raise ValueError(
            f"trips must have a row and a column for each of the {size} zones and no value below "
            f"0; its shape is {matrix.shape}"
        )
    return {"matrix": matrix, "zones": None if zones is None else list(map(_id_of, zones))}


def _start(start: Any) -> dict[str, Any]:
    if not isinstance(start, Equilibrium):
        return {} if start is None else {"start_path": as_path(start, "start")}
    if start.bushes is None:
        raise ValueError("start must come from a call with keep_bushes=True")
    return {"start": start.bushes}


def assign(
    network: Any,
    trips: Any,
    *,
    gap: float | None = None,
    iterations: int | None = None,
    time_limit: float | None = None,
    toll_factor: float | None = None,
    distance_factor: float | None = None,
    system_optimum: bool = False,
    bpr: tuple[float, float] | None = None,
    close: Iterable[Hashable] = (),
    zones: Iterable[Hashable] | None = None,
    nodes: Any = None,
    link_columns: Mapping[str, str] | None = None,
    skims: bool = False,
    start: Any = None,
    keep_bushes: bool = False,
    callback: Callable[[Convergence], object] | None = None,
    devices: int | Sequence[int] | None = None,
    comm: Any = None,
) -> Equilibrium:
    """Finds the link volumes at which no traveller has a cheaper route, as `qapx traffic assign`.

    Parameters
    ----------
    network
        A road file, or a DataFrame or dict with the columns of a table of links: `from`, `to`,
        `time` and `capacity`, and perhaps `b`, `power`, `toll`, `length` and `id`.
    trips
        A file; a table with `from`, `to` and `trips`; a square matrix; or a dict from the names of
        classes to one of these, or to a UserClass.
    gap, iterations, time_limit
        It ends at this relative gap (1e-6), or else at a limit, with a warning.
    toll_factor, distance_factor
        The time that a unit of toll or of length is worth: what a TNTP file says, or else 0.
    bpr
        The b and the power of links that have none.
    close
        The ids of links to close. Without a column `id`, links are numbered from 1.
    zones
        The nodes of a matrix's rows. By default a DataFrame's labels; else the nodes 0, 1, ... if
        the network has a node 0, and 1, 2, ... if not.
    nodes, link_columns
        As the command's --nodes and --link-column.
    start, keep_bushes
        An earlier result that kept its bushes, or the command's --checkpoint, speeds up a
        similar scenario.
    callback
        Is given a Convergence after each iteration. A true answer stops the work.
    """

    def prepare() -> tuple[dict[str, Any], list[str]]:
        members = list(trips.values()) if isinstance(trips, Mapping) else []
        has_classes = any(map(_is_demand, members))
        listed = None if zones is None else list(zones)
        classes = []
        for name, given in trips.items() if has_classes else [("", trips)]:
            users = given if isinstance(given, UserClass) else UserClass(given)
            own_toll, own_distance = users.toll_factor, users.distance_factor
            classes.append(
                {
                    "name": str(name),
                    "toll_factor": toll_factor if own_toll is None else own_toll,
                    "distance_factor": distance_factor if own_distance is None else own_distance,
                    "pce": users.pce,
                    "scale": users.scale,
                    "column": users.column,
                    **_trips(users.trips, listed),
                }
            )
        arguments = {
            **_table(network, "network"),
            "classes": classes,
            "gap": gap,
            "iterations": as_count(iterations, "iterations", 0),
            "time_limit": time_limit,
            "system_optimum": bool(system_optimum),
            "bpr": bpr,
            "close": [close] if isinstance(close, str) else list(map(_id_of, close)),
            "nodes": None if nodes is None else as_path(nodes, "nodes"),
            "link_columns": link_columns,
            "skims": bool(skims),
            "keep_bushes": bool(keep_bushes),
            **_start(start),
            **resources(None, devices),
        }
        return arguments, [own["name"] for own in classes]

    native = functools.partial(_core.assign, _calls.watcher(callback, Convergence))
    found, names = _calls.run(native, prepare, comm)
    for doubt in found.pop("warnings"):
        warnings.warn(doubt, stacklevel=2)
    if "history" not in found:
        raise InterruptedError("assign was stopped before the network was loaded")
    return _result(found, names, skims)


def _result(found: dict[str, Any], names: list[str], has_skims: bool) -> Equilibrium:
    columns = (found["history"][name].tolist() for name in Convergence._fields)
    history = [Convergence(*row) for row in zip(*columns, strict=True)]
    if found["unroutable"] > 0:
        warnings.warn(f"{found['unroutable']:.12g} trips have no route", stacklevel=3)
    if found["stop_reason"] not in ("converged", "signal"):
        reached = f"{history[-1].relative_gap:.3g}"
        warnings.warn(f"the relative gap is still {reached}: {found['stop_reason']}", stacklevel=3)
    size = len(found["zones"]) if has_skims else 0
    skims = {
        name: Skims(**{key: values.reshape(size, size) for key, values in own.items()})
        for name, own in zip(names, found["skims"], strict=True)
    }
    last = history[-1]
    return Equilibrium(
        last.relative_gap,
        last.objective,
        last.iteration,
        last.seconds,
        found["stop_reason"],
        found["total_cost"],
        found["total_time"],
        found["total_length"],
        found["unroutable"],
        {**dict.fromkeys(_LINK_COLUMNS), **found["links"]},  # Those come first.
        found["zones"],
        skims.get("", skims) if has_skims else None,
        history,
        found.get("bushes"),
    )
