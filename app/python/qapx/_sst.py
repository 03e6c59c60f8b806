"""Changes and anomalies in series."""

import sys
import warnings
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from . import _calls, _core
from ._arrays import Array, as_count, as_numbers, is_frame, is_series, one_of, resources


class Alarm(NamedTuple):
    stream: Hashable
    """The label or the position of its column."""
    row: int
    onset: int
    """The row at which the change began."""
    time: Hashable
    """The row's label in a pandas index, or else the row."""
    score: float
    """The evidence that passed `threshold`. For the kind "sst" it is the score."""
    threshold: float
    kind: str
    """One of "level", "variance", "trend", "novel", "season" and "sst"."""
    size: float


@dataclass(frozen=True, eq=False)
class SstResult:
    scores: Any
    """Of the input's shape and kind, from 0 to 1. They are NaN until the window has filled."""
    alarms: list[Alarm]
    window: int
    scale: str
    """The scale that was used. Pass it and `window` to get the same scores again."""
    missing_values: int
    seconds: float
    periods: Any
    """The rows in a season, or 0. For a table or a matrix, a dict with that of each column."""
    segments: Any
    """The rows after the first at which a segment starts, likewise. None unless asked for."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.scores, dtype) if copy else np.asarray(self.scores, dtype)


def _rows_in_a_day(x: Any) -> int:
    """The rows in a day, from the median step of the first times in a pandas index, or 0."""
    if not (is_frame(x) or is_series(x)) or x.index.dtype.kind not in "Mm":
        return 0
    steps = np.diff(x.index[:32].values) / np.timedelta64(1, "D")
    steps = steps[steps > 1e-6]
    return round(1 / float(np.median(steps))) if len(steps) else 0


def _kinds(detect: str | Sequence[str] | None) -> list[str] | None:
    if detect is None:
        return None
    return [kind.strip() for kind in detect.split(",")] if isinstance(detect, str) else list(detect)


def sst(
    x: Any,
    window: int | None = None,
    *,
    detect: str | Sequence[str] | None = None,
    false_alarms: float | None = None,
    segment: bool = False,
    columns: int | None = None,
    lag: int | None = None,
    rank: int | None = None,
    method: str = "ika",
    scale: str = "auto",
    threshold: float | None = None,
    devices: int | Sequence[int] | None = None,
    comm: Any = None,
) -> SstResult:
    """Scores each row of one or many series, and raises alarms, from the rows up to it.

    Parameters
    ----------
    x
        An array, Series or DataFrame, with a row for each moment and a column for each stream. A
        missing value repeats the last one. Columns without numbers are left out, with a warning.
    window, columns
        The rows and the columns of the Hankel matrix. By default the window follows the series'
        period, and there are as many columns.
    detect, false_alarms
        The kinds of alarm (all), and the most false ones for each sample of a stream (0.00005).
    segment
        Whether to divide each whole stream into segments too.
    lag, rank
        The rows between the past and the present (a third of the window), and the patterns that
        describe the past (5).
    method, scale
        "ika" or "exact", and "center", "range" or "none". "auto" is "center" if the window comes
        from a period, and else "range".
    threshold
        The score raises an alarm at so many deviations above its usual (6). Without `detect` or
        `false_alarms`, it asks for those alarms alone.
    """

    def prepare() -> tuple[dict[str, Any], tuple[tuple[int, ...], Any, list[Hashable], Any]]:
        series = x
        if is_frame(x):
            series = x.select_dtypes(["number", "bool"], exclude="timedelta")
            if left_out := [name for name in x.columns if name not in series.columns]:
                warnings.warn(f"the columns {left_out} hold no numbers", stacklevel=4)
        samples = as_numbers(series, "x").astype(float, copy=False)
        if samples.ndim not in (1, 2) or samples.size == 0:
            raise ValueError(
                f"x must have rows, and perhaps columns, not the shape {samples.shape}"
            )
        streams = samples.size // len(samples)
        arguments = {
            "samples": samples,
            "streams": streams,
            "window": as_count(window, "window", 2),
            "columns": as_count(columns, "columns"),
            "lag": as_count(lag, "lag"),
            "rank": as_count(rank, "rank"),
            "exact": one_of(method, "method", ["ika", "exact"]) == "exact",
            "scale": one_of(scale, "scale", ["auto", "center", "range", "none"]),
            "detect": _kinds(detect),
            "false_alarms": false_alarms,
            "segment": bool(segment),
            "day": _rows_in_a_day(x),
            "threshold": threshold,
            **resources(None, devices),
        }
        if is_frame(x):
            return arguments, (samples.shape, x.index, list(series.columns), series.columns)
        if is_series(x):
            return arguments, (samples.shape, x.index, [x.name], None)
        return arguments, (samples.shape, None, list(range(streams)), None)

    found, (shape, index, streams, headings) = _calls.run(_core.sst, prepare, comm)
    scores = found["scores"].reshape(shape)
    if np.isnan(scores[-1]).all():
        warnings.warn(f"there are too few values for a window of {found['window']}", stacklevel=2)
    if headings is not None:
        scores = sys.modules["pandas"].DataFrame(scores, index, headings)
    elif index is not None:
        scores = sys.modules["pandas"].Series(scores, index, name=streams[0])
    alarms = [
        Alarm(streams[channel], row, onset, row if index is None else index[row], *rest)
        for channel, row, onset, *rest in found["alarms"]
    ]

    def by_stream(values: list[Any]) -> Any:
        return values[0] if len(shape) == 1 else dict(zip(streams, values, strict=True))

    return SstResult(
        scores,
        alarms,
        found["window"],
        found["scale"],
        found["missing_values"],
        found["seconds"],
        by_stream(found["periods"]),
        by_stream(found["segments"]) if segment else None,
    )
