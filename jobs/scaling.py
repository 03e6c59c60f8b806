#!/usr/bin/env python3
"""Measures scaling on 1, 2, 4, ... ranks, and prints a Markdown table for each series.

The weak and the strong series do a fixed amount of work, so they wait for their slowest rank. The
timed series, like a search for a target, has all ranks work until it stops.

Efficiency is evaluations a second per physical core, relative to one rank. Ranks beyond the number
of physical cores share them, and add no core to the count. Under --launcher it is per rank.

Without --launcher a last line gives the machine's own limit: the rate of as many separate
processes, which exchange nothing.

With --exact the one series is the instance's proof, and the speed-up is that of its whole time.
"""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness import QapxError, Result, figure, markdown_table, run_qapx

CALIBRATION_SECONDS = 0.4
STRONG_STRETCH = 3  # One rank works this much longer in the strong series, whose runs shrink.


@cache
def physical_cores() -> list[int]:
    """A hardware thread of each core that this process may run on."""

    def siblings(cpu: int) -> str:
        path = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        return path.read_text() if path.exists() else str(cpu)

    return list({siblings(cpu): cpu for cpu in sorted(os.sched_getaffinity(0))}.values())


def doubling_up_to(limit: int) -> list[int]:
    return sorted({min(2**power, limit) for power in range(limit.bit_length() + 1)})


@dataclass(frozen=True)
class Study:
    qapx: str
    problem: list[str]
    launcher: str | None

    def units(self, ranks: int) -> int:
        """The number of cores or ranks by which a rate is divided to give the efficiency."""
        return ranks if self.launcher else min(ranks, len(physical_cores()))

    def start(self, ranks: int) -> list[str]:
        if self.launcher:
            return [self.launcher, str(ranks)]
        binding = "core:if-supported" if ranks <= len(physical_cores()) else "none"
        launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(ranks)]
        return [*launcher, "--map-by", "core", "--bind-to", binding, "-x", "OMP_NUM_THREADS=1"]

    def solve(self, launcher: list[str], searches: int, *limit: object) -> Result:
        options = ["--no-target", "--bound-time", 0, "--seed", 1, "--searches", searches, *limit]
        return run_qapx(self.qapx, "solve", *self.problem, *options, launcher=launcher)

    def rate_apart(self, cores: int, searches: int, iterations: int) -> float:
        """Evaluations a second of one process on each core, until the slowest has ended."""

        def alone(cpu: int) -> Result:
            launcher = ["env", "OMP_NUM_THREADS=1", "taskset", "-c", str(cpu)]
            return self.solve(launcher, searches, "--iterations", iterations)

        with ThreadPoolExecutor(cores) as pool:
            results = list(pool.map(alone, physical_cores()[:cores]))
        slowest = max(result["runs"][0]["seconds"] for result in results)
        return float(sum(result["evaluations"] for result in results) / slowest)

    def iterations_a_second(self, searches: int) -> float:
        """The iterations a second of each search, when one rank runs that many searches."""
        run = self.solve(self.start(1), searches, "--time-limit", CALIBRATION_SECONDS)["runs"][0]
        return float(run["iterations"] / run["seconds"])

    def series(self, searches_by_ranks: dict[int, int], *limit: object) -> str:
        rows = []
        base = None
        for ranks, searches in searches_by_ranks.items():
            result = self.solve(self.start(ranks), searches, *limit)
            seconds = result["runs"][0]["seconds"]  # Of the search, without its set-up.
            rate = result["evaluations"] / seconds
            base = base or rate
            units = self.units(ranks)
            numbers = [figure(seconds), f"{rate:.3e}", f"{rate / units:.3e}"]
            rows.append([ranks, units, searches, *numbers, f"{rate / units / base:.1%}"])
        unit = "rank" if self.launcher else "physical core"
        header = ["Ranks", f"{unit.capitalize()}s counted", "Searches", "Seconds"]
        return markdown_table([*header, "Evaluations/s", f"Per {unit}", "Efficiency"], rows)

    def proofs(self, counts: list[int], *options: object) -> str:
        rows = []
        base = None
        for ranks in counts:
            words = ["solve", *self.problem, "--seed", 1, *options]
            result = run_qapx(self.qapx, *words, launcher=self.start(ranks))
            if not result["proven_optimal"]:
                raise QapxError(f"the proof on {ranks} ranks ended by {result['stop_reason']}")
            base = base or result["seconds"]
            gain = base / result["seconds"]
            work = [f"{result['proof'][key]:,}" for key in ("dnn_nodes", "dnn_iterations")]
            times = [figure(result["seconds"]), figure(gain), f"{gain / self.units(ranks):.1%}"]
            rows.append([ranks, *work, *times])
        header = ["Ranks", "DNN nodes", "DNN iterations", "Seconds", "Speed-up", "Efficiency"]
        return markdown_table(header, rows)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("instance", nargs="?", default="tai100a", help="a file or a built-in name (%(default)s)")
    add("--algorithm", default="tabu", help="(%(default)s)")
    add("--exact", action="store_true", help="time the proof of the instance instead")
    built = Path(__file__).resolve().parents[1] / "build" / "qapx"
    add("--qapx", default=str(built) if built.exists() else "qapx", help="(%(default)s)")
    add(
        "--max-ranks",
        type=int,
        default=min(16, len(os.sched_getaffinity(0))),
        help="(one a hardware thread, at most 16)",
    )
    add("--searches-per-rank", type=int, default=8, help="at the most ranks (%(default)s)")
    add("--seconds", type=float, default=1.5, help="of a run of the weak series (%(default)s)")
    add("--launcher", help="start ranks with `LAUNCHER RANKS PROGRAM...` instead of mpirun")
    add("--log", action="append", help="append all but the timed runs, for `qapx report`")
    add("--check-options", action="store_true", help="only check the command line")
    arguments = parser.parse_args()
    if arguments.check_options and len(arguments.log or []) > 1:
        parser.error("--log is given more than once")
    if min(arguments.max_ranks, arguments.searches_per_rank, arguments.seconds) <= 0:
        parser.error("--max-ranks, --searches-per-rank and --seconds must be positive")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    problem = [arguments.instance, "--algorithm", arguments.algorithm]
    if arguments.exact:
        problem.append("--exact")
    if arguments.check_options:
        os.execvp(arguments.qapx, [arguments.qapx, "solve", *problem, "--check-options"])
    study = Study(arguments.qapx, problem, arguments.launcher)
    per_rank, most = arguments.searches_per_rank, arguments.max_ranks
    counts = doubling_up_to(most)
    log = ["--log", arguments.log[-1]] if arguments.log else []
    if arguments.exact:
        print(f"Proof: {' '.join(problem)}\n\n{study.proofs(counts, *log)}")
        return
    budget = study.iterations_a_second(per_rank) * arguments.seconds

    weak = {ranks: per_rank * ranks for ranks in counts}
    strong = dict.fromkeys(counts, per_rank * most)
    for name, searches, iterations in (
        ("Weak", weak, max(1, round(budget))),
        ("Strong", strong, max(1, round(budget * STRONG_STRETCH / most))),
    ):
        print(f"{name} scaling: {' '.join(problem)} --iterations {iterations}\n")
        print(study.series(searches, "--iterations", iterations, *log), flush=True)
    print(f"Timed: {' '.join(problem)} --time-limit {arguments.seconds}\n")
    print(study.series(weak, "--time-limit", arguments.seconds), flush=True)
    if not study.launcher:
        cores = study.units(most)
        rate = study.rate_apart(cores, per_rank, max(1, round(budget)))
        print(f"{cores} separate processes: {rate:.3e} evaluations/s, {rate / cores:.3e} per core")


if __name__ == "__main__":
    try:
        main()
    except QapxError as error:
        sys.exit(f"scaling.py: {error}")
