"""Detection with the default settings on labelled series, beside a detector that never fires.

The measures are F1 and covering (van den Burg and Williams, arXiv:2003.06222), and the standard
profile of the Numenta Anomaly Benchmark (Lavin and Ahmad, 2015).
"""

import json
import math
from argparse import Namespace
from collections.abc import Collection, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np
from harness import markdown_table, run_qapx

MARGIN = 5
FALSE_ALARM_COST = 0.11


def matches(truths: Collection[int], found: Collection[int]) -> int:
    """Each true change takes the nearest unused detection within the margin."""
    unused = sorted(found)
    for truth in sorted(truths):
        near = [(abs(row - truth), row) for row in unused if abs(row - truth) <= MARGIN]
        if near:
            unused.remove(min(near)[1])
    return len(found) - len(unused)


def f1(labels: Collection[Sequence[int]], changes: Sequence[int]) -> float:
    """`labels` has a list for each annotator. Row 0 counts as a change for everyone."""
    found = {0, *changes}
    marked = [{0, *rows} for rows in labels]
    precision = matches(set().union(*marked), found) / len(found)
    recall = fmean(matches(rows, found) / len(rows) for rows in marked)
    return 2 * precision * recall / (precision + recall)


def covering(labels: Collection[Sequence[int]], changes: Sequence[int], rows: int) -> float:
    def segments(cuts: Sequence[int]) -> list[tuple[int, int]]:
        return list(pairwise(sorted({0, rows, *cuts})))

    def best_overlap(a: int, b: int) -> float:
        return max((min(b, d) - max(a, c)) / (max(b, d) - min(a, c)) for c, d in segments(changes))

    return fmean(
        sum((b - a) * best_overlap(a, b) for a, b in segments(cuts)) / rows for cuts in labels
    )


def nab_score(windows: Sequence[range], alarms: Sequence[int]) -> tuple[int, int, float]:
    """The windows hit, the false alarms, and the score: 2 for each window hit at its start."""

    def weight(position: float) -> float:
        return -math.tanh(2.5 * position)

    firsts = [(w, min(inside)) for w in windows if (inside := [a for a in alarms if a in w])]
    score = sum(1 + weight((row - w.stop) / len(w)) / weight(-1) for w, row in firsts)
    false = [row for row in alarms if not any(row in w for w in windows)]
    for row in false:
        past = [(row - w[-1]) / (len(w) - 1) for w in windows if w[-1] < row]
        score += FALSE_ALARM_COST * weight(past[-1] if past else math.inf)
    return len(firsts), len(false), score


def pelt(streams: Sequence[Sequence[float | None]]) -> list[int]:
    """Runs ruptures' PELT on standardised streams, with squared errors and a penalty of 3 ln n."""
    import ruptures  # type: ignore[import-not-found, import-untyped, unused-ignore]

    x = np.array(streams, float).T
    for row in range(1, len(x)):
        x[row] = np.where(np.isnan(x[row]), x[row - 1], x[row])
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    return list(ruptures.Pelt("l2").fit(x).predict(3 * math.log(len(x)))[:-1])


def tcpd(options: Namespace) -> str:
    """Scores --segment on TCPD. The change points of all streams of a series are joined."""
    folder = options.series / "tcpd"
    rows = []
    for name, annotators in sorted(json.loads((folder / "annotations.json").read_text()).items()):
        if not (folder / f"{name}.json").exists():
            continue
        streams = [s["raw"] for s in json.loads((folder / f"{name}.json").read_text())["series"]]
        table = options.scratch / "tcpd.csv"
        np.savetxt(table, np.array(streams, float).T, delimiter=",")
        result = run_qapx(options.qapx, "sst", table, "--segment")
        starts = sorted({row for rows in result["segments"].values() for row in rows})
        labels = annotators.values()
        rivals: list[list[int]] = [starts, pelt(streams), []]
        scores = [f1(labels, changes) for changes in rivals]
        rows.append([name, *scores, *(covering(labels, c, result["rows"]) for c in rivals)])
    rows.append(["Mean", *(fmean(row[k] for row in rows) for k in range(1, 7))])
    header = ["Series", "F1", "PELT", "Never fires", "Covering", "PELT", "Never fires"]
    return markdown_table(header, [[row[0], *(f"{x:.3f}" for x in row[1:])] for row in rows])


def nab(options: Namespace) -> str:
    """As in NAB, the first 15% of a series, but at most 750 rows, do not count."""
    folder = options.series / "nab"
    labels = json.loads((folder / "combined_windows.json").read_text())
    rows: list[list[Any]] = []
    for path in sorted(folder.glob("*/*.csv")):
        times = [line.partition(",")[0] for line in path.read_text().splitlines()[1:]]
        windows = [
            range(times.index(start[:19]), times.index(end[:19]) + 1)
            for start, end in labels[f"{path.parent.name}/{path.name}"]
        ]
        result = run_qapx(options.qapx, "sst", path)
        probation = min(750, int(0.15 * len(times)))
        alarms = [event["row"] for event in result["events"] if event["row"] >= probation]
        rows.append(
            [
                path.stem,
                f"{result['periods']['value']:.0f}",
                len(windows),
                *nab_score(windows, alarms),
            ]
        )
    anomalies, hit, false, score = (sum(row[k] for row in rows) for k in range(2, 6))
    lines = [[*row[:5], ""] for row in rows]
    for name, (hits, wrong, points) in (("All", (hit, false, score)), ("Never fires", (0, 0, 0))):
        lines.append([name, "", anomalies, hits, wrong, f"{50 * points / anomalies:.1f}"])
    return markdown_table(["Series", "Period", "Anomalies", "Hit", "False alarms", "Score"], lines)
