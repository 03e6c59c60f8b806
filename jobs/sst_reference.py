"""The SST score straight from its definition, by LAPACK: the yardstick of tests and benchmarks."""

from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Reals = NDArray[np.float64]

NULL = 1e-12  # A singular value below this share of the largest counts as 0.
TIE = 1e-6


def lapack_score(samples: Reals, window: int, lag: int, rank: int, scale: str) -> float:
    """The score of the newest of `samples`, which are its whole span.

    It is NaN where the definition leaves a choice: where singular values tie at the edge of the
    vectors that count. Directions in which the past is null do not count.
    """
    if scale != "none":
        old = samples[:-lag]
        extent = max(np.ptp(old), np.ptp(np.concatenate([old, samples[lag:]])) / 4)
        if extent == 0:
            return 0.0
        if scale == "range":
            samples = 1.5 + (samples - (old.min() + old.max()) / 2) / extent
        else:
            lift = max(0.7 * np.mean(abs(np.diff(old))) / extent, 0.02)
            samples = lift + (samples - old.mean()) / extent
    past, values, _ = np.linalg.svd(sliding_window_view(samples[:-lag], window).T, False)
    present, tops, _ = np.linalg.svd(sliding_window_view(samples[lag:], window).T, False)
    if tops[0] == 0:
        return 0.0
    kept = min(rank, int(np.sum(values > NULL * values[0])))
    for spectrum, count in ((tops, 1), (values, kept)):
        if 0 < count < len(spectrum) and spectrum[count] > (1 - TIE) * spectrum[count - 1]:
            return float("nan")
    rest = present[:, 0] - past[:, :kept] @ (past[:, :kept].T @ present[:, 0])
    return float(rest @ rest)


def lapack_scores(
    series: Reals,
    window: int,
    columns: int = 0,
    lag: int = 0,
    rank: int = 5,
    scale: str = "range",
    step: int = 1,
) -> Reals:
    """A score for every `step`-th row from the first that has one, and NaN for the others."""
    lag = lag or window // 3
    span = window + (columns or window) - 1 + lag
    scores = np.full(len(series), np.nan)
    for end in range(span, len(series) + 1, step):
        scores[end - 1] = lapack_score(series[end - span : end], window, lag, rank, scale)
    return scores


def read_scores(path: Path) -> Reals:
    """The columns of a CSV file after its first, with NaN for an empty cell."""
    rows = [line.split(",")[1:] for line in path.read_text().splitlines()[1:]]
    return np.array([[float(cell or "nan") for cell in row] for row in rows])
