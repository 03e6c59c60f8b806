"""How the default detectors fare on series with one known change or none."""

from argparse import Namespace
from collections import Counter
from pathlib import Path
from statistics import median

import numpy as np
from harness import Result, markdown_table, run_qapx
from sst_reference import Reals
from sst_series import IN_TIME, NOISES, ONSET, changed_series


def detect(options: Namespace, streams: list[Reals], *flags: object) -> Result:
    path: Path = options.scratch / "trial.csv"
    np.savetxt(path, np.transpose(streams), "%.6g", ",")
    return run_qapx(options.qapx, "sst", path, *flags)


def changes(options: Namespace) -> str:
    """Tries 30 series for each change. A series' last alarm within IN_TIME rows names the kind."""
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
