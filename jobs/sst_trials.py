"""Seeded series with one known change or none, and how the default detectors fare on them."""

from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
from harness import Result, markdown_table, run_qapx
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
    """Each has unit white noise, and changes at `onset`."""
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


def detect(options: Namespace, streams: list[Reals], *flags: object) -> Result:
    path: Path = options.scratch / "trial.csv"
    np.savetxt(path, np.transpose(streams), "%.6g", ",")
    return run_qapx(options.qapx, "sst", path, *flags)


def changes(options: Namespace) -> str:
    """Of 30 series each. The kind is that of a series' last alarm in time."""
    draw = np.random.default_rng(2027)
    trials = {onset: [changed_series(draw, onset) for _ in range(30)] for onset in (ONSET, 300)}

    def in_time(name: str, onset: int, *flags: str) -> list[list[Result]]:
        found: dict[str, list[Result]] = {}
        for event in detect(options, [one[name] for one in trials[onset]], *flags)["events"]:
            if 0 <= event["row"] - onset < IN_TIME:
                found.setdefault(event["stream"], []).append(event)
        return list(found.values())

    rows = []
    for name in trials[ONSET][0]:
        found = in_time(name, ONSET)
        delay = median(events[0]["row"] - ONSET for events in found)
        kind, times = Counter(events[-1]["kind"] for events in found).most_common(1)[0]
        others = [len(in_time(name, 300)), len(in_time(name, ONSET, "--detect", "sst"))]
        rows.append([name, len(found), f"{delay:g}", f"{kind}, {times}", *others])
    header = ["Change", "Found", "Median delay", "Usual kind", "At row 300", "By the score alone"]
    return markdown_table(header, rows)


def noise(options: Namespace) -> str:
    """False alarms in a million rows, which are cut into short series and into long ones."""
    draw = np.random.default_rng(2027)
    rows = []
    for name, make in NOISES.items():
        sets = ([make(draw, n) for _ in range(1_000_000 // n)] for n in (4000, 100_000))
        rows.append([name, *(detect(options, streams)["alarms"] for streams in sets)])
    return markdown_table(["Noise", "Series of 4,000 rows", "Of 100,000"], rows)
