#!/usr/bin/env python3
"""Measures the tuner beside its peers, and prints a Markdown table for each section.

The tables are measured spaces, as `qapx tune --replay` reads them. The section search compares with
Optuna's TPE if --optuna names a Python that has Optuna installed.
"""

import argparse
import csv
import itertools
import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from harness import QapxError, Result, figure, markdown_table, run_qapx

NEAR = 1.05
PEER = "--as-optuna"


def optuna_trials(table: Path, seed: int, most: int) -> float:
    """TPE's trials until it first runs a setting within 5% of the optimum.

    A combination that is not in the table breaks a constraint. TPE is told so, and is not charged
    a trial for it, nor for a setting that it has run before. It sees each parameter's values in
    order, and the same noise as qapx.
    """
    import optuna  # type: ignore[import-not-found, unused-ignore]

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with table.open(newline="") as file:
        header, *lines = csv.reader(file)
    rows = {tuple(map(float, line[:-2])): line[-2:] for line in lines}
    values = [sorted(set(column)) for column in zip(*rows, strict=True)]
    times = [float(time) for time, _ in rows.values() if time]
    least, worst = min(times), max(times)
    noise = random.Random(seed)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    seen = set()
    for _ in range(10 * most):
        trial = study.ask()
        setting = tuple(
            column[trial.suggest_int(name, 0, len(column) - 1)]
            for name, column in zip(header, values, strict=False)
        )
        time, deviation = rows.get(setting, ("", ""))
        if setting in rows:
            seen.add(setting)
        if len(seen) > most:
            break
        if time and float(time) <= NEAR * least:
            return len(seen)
        study.tell(trial, noise.gauss(float(time), float(deviation)) if time else 2 * worst)
    return -min(len(seen), most)


def replay(options: argparse.Namespace, table: Path, *words: object) -> list[Result]:
    return [
        run_qapx(options.qapx, "tune", "--replay", table, "--seed", seed, *words)
        for seed in range(1, options.seeds + 1)
    ]


def median_trials(counts: Sequence[float]) -> str:
    """A negative count is that of a search that was cut off, and makes the median a bound."""
    bound = statistics.median(map(abs, counts))
    exact = bound == statistics.median(count if count > 0 else math.inf for count in counts)
    return f"{bound:g}" if exact else f"over {bound:g}"


def simulation(options: argparse.Namespace) -> str:
    rows = []
    for uses, rule in itertools.product(("1e3", "1e6"), ("one-step", "look-ahead")):
        mean = run_qapx(
            options.qapx, "tune", "--simulate", "--rule", rule, "--uses", uses, "--seed", 1
        )
        total = f"{figure(mean['z'])} ± {mean['z_error']:.1f}"
        rows.append([rule, uses, figure(mean["trials"]), total])
    return markdown_table(["Rule", "Uses", "Trials", "Z"], rows)


def search(options: argparse.Namespace) -> str:
    rows = []
    for table in options.tables:
        row: list[object] = [table.stem]
        for rule, most in (("look-ahead", options.most), ("random", 1_000_000)):
            results = replay(options, table, "--rule", rule, "--max-trials", most, "--confirm", 0)
            row.append(median_trials([r["trials_to_5_percent"] or -r["trials"] for r in results]))
        if options.optuna:
            words = [options.optuna, __file__, PEER, table, options.seeds, options.most]
            row.append(median_trials(json.loads(subprocess.check_output(list(map(str, words))))))
        rows.append(row)
    return markdown_table(["Space", "qapx", "Random", "TPE"][: len(rows[0])], rows)


def stopping(options: argparse.Namespace) -> str:
    rows = []
    for table, (uses, setup) in itertools.product(options.tables, ((1e3, 0), (1e6, 2))):
        results = replay(options, table, "--uses", uses, "--setup", setup)
        losses = [100 * (r["true_cost"] / r["optimum"] - 1) for r in results]
        spent = statistics.mean(r["trial_seconds"] for r in results)
        lost = statistics.mean(uses * (r["true_cost"] - r["optimum"]) / 1e3 for r in results)
        trials = statistics.median(r["trials"] for r in results)
        shares = [f"{statistics.median(losses):.1f}%", f"{statistics.mean(losses):.1f}%"]
        rows.append(
            [table.stem, f"{uses:,.0f}", setup, trials, figure(spent), figure(lost), *shares]
        )
    header = ["Space", "Uses", "Set-up, s", "Trials", "Spent, s", "Lost, s"]
    return markdown_table([*header, "Median loss", "Mean loss"], rows)


def choosing(options: argparse.Namespace) -> str:
    noise = random.Random(1)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "space.csv"
        lines = [",".join("abcdefgh") + ",time_ms,sd_ms"]
        for setting in itertools.product(
            *[range(1, size + 1) for size in (5, 5, 5, 5, 4, 2, 2, 2)]
        ):
            cost = noise.uniform(1, 1.5) + sum((value - 2) ** 2 for value in setting) / 10
            lines.append(",".join(map(str, (*setting, cost, cost / 100))))
        table.write_text("\n".join(lines))
        for trials in (50, 100, 400):
            result = run_qapx(
                options.qapx, "tune", "--replay", table, "--max-trials", trials, "--seed", 1
            )
            times = (result["seconds"] / result["trials"], result["slowest_choice_seconds"])
            rows.append([result["trials"], *(figure(1e3 * time) for time in times)])
    return markdown_table(["Trials among 20,000 settings", "Mean, ms", "Slowest, ms"], rows)


SECTIONS: dict[str, Callable[[argparse.Namespace], str]] = {
    section.__name__: section for section in (simulation, search, stopping, choosing)
}


def main() -> int:
    if sys.argv[1:2] == [PEER]:
        table, seeds, most = Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4])
        print(json.dumps([optuna_trials(table, seed, most) for seed in range(1, seeds + 1)]))
        return 0
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qapx", type=Path)
    parser.add_argument("tables", type=Path, nargs="+")
    parser.add_argument("--sections", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--seeds", type=int, default=20, help="searches for each figure (20)")
    parser.add_argument("--most", type=int, default=80, help="search: trials until a cut-off (80)")
    parser.add_argument("--optuna", type=Path, help="a Python that has Optuna")
    options = parser.parse_args()
    try:
        for section in options.sections:
            print(f"## {section}\n\n{SECTIONS[section](options)}", flush=True)
    except QapxError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
