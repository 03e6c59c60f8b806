"""Checks of the values that users pass. Other packages are recognised, but never imported."""

import numbers
import os
import sys
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def _is(value: object, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def is_frame(value: object) -> bool:
    return _is(value, "pandas", "DataFrame")


def is_series(value: object) -> bool:
    return _is(value, "pandas", "Series")


def is_networkx(value: object) -> bool:
    return _is(value, "networkx", "Graph")


def is_sparse(value: object) -> bool:
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(value))


def as_numbers(value: Any, name: str) -> Array:
    """A contiguous array of 64-bit integers, or else of doubles. Missing values become NaN."""
    if isinstance(value, str | os.PathLike):
        raise ValueError(f"{name} must hold numbers, not the name {value!r}; read the file first")
    if is_sparse(value):
        value = value.toarray()
    elif is_frame(value) or is_series(value):
        table, value = value, value.to_numpy()
        if value.dtype == object:
            value = np.where(table.isna().to_numpy(), np.nan, value)
    elif type(value) is not np.ndarray and np.ma.is_masked(value):
        value = value.astype(float).filled(np.nan)
    try:
        array = np.asarray(value)
        if array.dtype == object:
            array = np.array(array.tolist())
        if array.dtype == object:
            array = array.astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be an array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        kind = "text" if array.dtype.kind in "US" else array.dtype.name
        raise ValueError(f"{name} must hold real numbers, not {kind}")
    if array.dtype == np.uint64 and array.size and array.max() >= 2**63:
        raise ValueError(f"{name} holds {array.max()}, which is beyond a signed 64-bit integer")
    return np.asarray(array, np.float64 if array.dtype.kind == "f" else np.int64, order="C")


def as_finite(value: Any, name: str) -> Array:
    array = as_numbers(value, name)
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        place = [int(index) for index in np.argwhere(~np.isfinite(array))[0]]
        raise ValueError(f"{name}{place} is {array[tuple(place)]}; give a finite value")
    return array


def as_count(value: Any, name: str, least: int = 1) -> int | None:
    """A whole number, which may be written as 1e6."""
    if value is None:
        return None
    if not isinstance(value, int | float | np.integer | np.floating) or not (
        least <= value < 2**64 and value % 1 == 0
    ):
        raise ValueError(f"{name} must be a whole number from {least} to 2**64 - 1, not {value!r}")
    return int(value)


def as_path(value: Any, name: str) -> str:
    if not isinstance(value, str | bytes | os.PathLike):
        raise ValueError(f"{name} must be a path, not {value!r}")
    return os.fsdecode(value)


def one_of(value: str, name: str, choices: Sequence[str]) -> str:
    if value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")
    return value


def resources(threads: int | None, devices: int | Sequence[int] | None) -> dict[str, Any]:
    listed = None if devices is None else np.atleast_1d(devices).tolist()
    return {"threads": as_count(threads, "threads", 0), "devices": listed}


class Names:
    """The members of one axis: labels, or else the numbers from 0."""

    def __init__(self, kind: str, count: int, labels: Sequence[Hashable] | None = None) -> None:
        self.kind = kind
        self.count = count
        self.labels = labels
        self._positions = {label: k for k, label in enumerate(labels or ())}
        if labels is not None and len(self._positions) < count:
            twice = next(label for k, label in enumerate(labels) if self._positions[label] != k)
            raise ValueError(f"the {kind} {twice!r} is there twice")

    def __getitem__(self, position: int) -> Hashable:
        return position if self.labels is None else self.labels[position]

    def __contains__(self, member: object) -> bool:
        if self.labels is None:
            return isinstance(member, numbers.Integral) and 0 <= int(member) < self.count
        return isinstance(member, Hashable) and member in self._positions

    def position(self, member: Any, use: str) -> int:
        if member not in self:
            known = f"; they are 0 to {self.count - 1}" if self.labels is None else ""
            raise ValueError(f"{use}: there is no {self.kind} {member!r}{known}")
        return int(member) if self.labels is None else self._positions[member]

    def order_in(self, axis: Any, use: str) -> list[int]:
        """Each member's position on a DataFrame's axis, matched as text, as read_csv gives it."""
        if len(axis) != self.count:
            raise ValueError(f"{use} are {len(axis)}, not one for each {self.kind}: {self.count}")
        places = {str(label): k for k, label in enumerate(axis)}
        missing = [self[k] for k in range(self.count) if str(self[k]) not in places]
        if not missing:
            return [places[str(self[k])] for k in range(self.count)]
        if self.labels is None or is_unlabelled(axis):
            return list(range(self.count))
        raise ValueError(f"{use} lack the {self.kind} {missing[0]!r}")


def is_unlabelled(axis: Any) -> bool:
    return list(axis) == list(range(len(axis)))
