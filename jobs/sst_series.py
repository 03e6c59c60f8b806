"""Seeded series with one known change or none, for tests and benchmarks."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from sst_reference import Reals

ONSET = 1000
IN_TIME = 100


def wave(phases: Reals, draw: Generator) -> Reals:
    return np.sin(2 * np.pi * (phases + draw.random()))


def autoregressive(draw: Generator, rows: int, correlation: float) -> Reals:
    kernel = correlation ** np.arange(400)
    return np.convolve(draw.normal(size=rows + 399), kernel, "valid")


def seasonal(period: float, amplitude: float) -> Callable[[Generator, int], Reals]:
    return lambda draw, n: amplitude * wave(np.arange(n) / period, draw) + draw.normal(size=n)


NOISES: dict[str, Callable[[Generator, int], Reals]] = {
    "White": lambda draw, n: draw.normal(size=n),
    "Student's t, 3 degrees": lambda draw, n: draw.standard_t(3, n),
    "Student's t, 2 degrees": lambda draw, n: draw.standard_t(2, n),
    "Lognormal": lambda draw, n: draw.lognormal(size=n),
    "Poisson, mean 0.2": lambda draw, n: draw.poisson(0.2, n).astype(float),
    "AR(1), 0.7": lambda draw, n: autoregressive(draw, n, 0.7),
    "AR(1), 0.95": lambda draw, n: autoregressive(draw, n, 0.95),
    "Random walk": lambda draw, n: draw.normal(size=n).cumsum(),
    "Period 37.3": seasonal(37.3, 10),
    "Period 288": seasonal(288, 4),
}


def changed_series(draw: Generator, onset: int = ONSET) -> dict[str, Reals]:
    """A series for each kind of change. Each has unit white noise, and changes at `onset`."""
    rows = np.arange(onset + 2 * IN_TIME)
    since = np.maximum(0, rows - onset)
    after = rows >= onset
    noise = draw.normal(size=(5, len(rows)))
    return {
        "Level up by 2": noise[0] + 2 * after,
        "Noise tripled": noise[1] * (1 + 2 * after),
        "Spike of 10": noise[2] + 10 * (rows == onset),
        "Ramp of 0.02 a row": noise[3] + 0.02 * since,
        "Period halved from 50": noise[4] + 4 * wave((rows + since) / 50, draw),
    }
