"""The sections of benchmark.py that measure one device."""

import re
import tempfile
from argparse import Namespace
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean

from harness import NINE, Instance, Result, figure, markdown_table, read_dat, run_qapx

HARD = (
    *("tai40a", "tai50a", "tai60a", "tai80a", "tai100a", "tai50b", "tai60b", "tai100b", "tai150b"),
    *("sko72", "sko90", "sko100a", "sko100b", "sko100d", "sko100f", "wil100", "tho150"),
)
# Their published costs are not thought to be optimal, so runs go on past them.
OPEN_ENDED = ("tai125e01", "tai175e01", "tai343e01")
RATE_INSTANCES = (
    *("tai50a", "tai50b", "tai64c", "tai80a", "tai100a", "tai100b", "tho150"),
    *("tai256c", "tai343e01"),
)
RATE_SIZES = (256, 500, 1000)
FAMILIES = ("tai80a", "tai100b", "sko100a", "tho150", "dre90", "tai125e01")
SCIPY_STARTS = 10


def solve(options: Namespace, name: str, *arguments: object) -> Result:
    return run_qapx(options.qapx, options.qaplib / f"{name}.dat", "--seed", 1, *arguments)


def to_target(options: Namespace, instance: Instance, *arguments: object) -> Result:
    return solve(options, instance.name, "--target", instance.target, *arguments)


def mean_seconds(result: Result) -> float:
    return fmean(run["seconds"] for run in result["runs"])


def hits(result: Result) -> str:
    count = sum(run["cost"] <= (result["target"] or result["best_known"]) for run in result["runs"])
    return f"{count}/{len(result['runs'])}"


def rate(result: Result) -> float:
    return float(result["evaluations"] / sum(run["seconds"] for run in result["runs"]))


def gap(cost: float, best_known: int) -> float:
    return 100 * (cost - best_known) / max(1, best_known)


def mean_gap(result: Result) -> float:
    return fmean(gap(run["cost"], result["best_known"]) for run in result["runs"])


def times_table(options: Namespace, instances: Sequence[Instance], *arguments: object) -> str:
    limits = ["--runs", options.runs, "--time-limit", options.time_limit]
    results = [to_target(options, instance, *limits, *arguments) for instance in instances]
    rows: list[list[object]] = [
        [r["instance"], r["searches"], hits(r), figure(1e3 * mean_seconds(r)), f"{rate(r):.2e}"]
        for r in results
    ]
    rows.append(["Sum", "", "", figure(1e3 * sum(map(mean_seconds, results))), ""])
    return markdown_table(["Instance", "Searches", "Hits", "Mean, ms", "Evaluations/s"], rows)


def nine(options: Namespace) -> str:
    return times_table(options, NINE)


def rates(options: Namespace) -> str:
    """Swap evaluations a second, within one phase and with the defaults."""
    rows = []
    for name in (*RATE_INSTANCES, *RATE_SIZES):
        timed = ["--no-target", "--time-limit", options.time_limit / 20, "--seed", 1]
        with tempfile.TemporaryDirectory() as folder:
            path = options.qaplib / f"{name}.dat"
            if isinstance(name, int):
                path = Path(folder) / "generated.dat"
                run_qapx(options.qapx, "generate", "qap", name, "-o", path)
            default = run_qapx(options.qapx, path, *timed)
            steady = run_qapx(options.qapx, path, *timed, "--algorithm=tabu", "--phase", 1_000_000)
        memory = figure(steady["bytes_per_search"] / 1e3)
        rows.append(
            [name, steady["searches"], memory, f"{rate(steady):.2e}", f"{rate(default):.2e}"]
        )
    return markdown_table(
        ["Instance", "Searches", "kB a search", "One long phase", "Defaults"], rows
    )


def ga(options: Namespace) -> str:
    tables = [
        f"`--crossover {crossover}`\n\n"
        + times_table(options, NINE[:7], "--algorithm", "ga", "--crossover", crossover)
        for crossover in ("pmx", "shared-pmx")
    ]
    rows = []
    for instance in NINE[7:]:
        limits = ["--runs", 5, "--time-limit", options.time_limit / 5]
        result = to_target(options, instance, "--algorithm", "ga", *limits)
        restarts = sum(run["restarts"] for run in result["runs"])
        rows.append([instance.name, hits(result), figure(mean_seconds(result)), figure(restarts)])
    header = ["Instance", "Hits", "Mean, s", "Restarts in all"]
    return "\n".join([*tables, markdown_table(header, rows)])


def algorithms(options: Namespace) -> str:
    """The time to the best-known cost or, if a run misses it, the mean gap."""
    names = ("tabu", "memetic", "tempering")
    limits = ["--runs", 2, "--time-limit", options.time_limit / 10]
    rows = []
    for instance in FAMILIES:
        results = [solve(options, instance, "--algorithm", name, *limits) for name in names]
        cells = [
            f"{figure(mean_seconds(r))} s" if hits(r) == "2/2" else f"{mean_gap(r):.3f}%"
            for r in results
        ]
        rows.append([instance, *cells])
    return markdown_table(["Instance", *names], rows)


def scipy_cost(path: Path) -> float:
    """The best of several random starts of SciPy's default method, FAQ."""
    import numpy as np
    from scipy.optimize import quadratic_assignment  # type: ignore[import-untyped,unused-ignore]

    n, entries = read_dat(path)
    flow, distance = np.array(entries, dtype=float).reshape(2, n, n)
    settings = {"P0": "randomized", "rng": np.random.default_rng(1)}
    return min(
        float(quadratic_assignment(flow, distance, options=settings).fun)
        for _ in range(SCIPY_STARTS)
    )


def natural_order(path: Path) -> list[str]:
    return [part.zfill(4) if part.isdigit() else part for part in re.split(r"(\d+)", path.stem)]


def library(options: Namespace) -> str:
    paths = sorted(options.qaplib.glob("*.dat"), key=natural_order)
    rows = []
    hard_gaps = []
    with ProcessPoolExecutor(max_workers=1) as beside:
        for path, peer in zip(paths, beside.map(scipy_cost, paths), strict=True):
            runs = options.hard_runs if path.stem in HARD else 1
            goal = ["--no-target"] if path.stem in OPEN_ENDED else []
            r = solve(options, path.stem, "--runs", runs, "--time-limit", options.time_limit, *goal)
            if r["best_known"] is None:
                continue
            if path.stem in HARD:
                hard_gaps.append(mean_gap(r))
            ours = [hits(r), f"{mean_gap(r):.3f}", figure(1e3 * mean_seconds(r))]
            theirs = f"{gap(peer, r['best_known']):.2f}"
            rows.append([path.stem, r["best_known"], r["algorithm"], *ours, theirs])
    header = ["Instance", "Best known", "Algorithm", "Hits", "Gap, %", "Mean, ms", "SciPy gap, %"]
    summary = f"\nMean gap of {len(hard_gaps)} hard instances: {fmean(hard_gaps or [0]):.3f}%\n"
    return markdown_table(header, rows) + summary
