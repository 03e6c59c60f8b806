"""Runs qapx within a wall-clock budget, for studies that must report on whatever they finished."""

import argparse
import itertools
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from harness import GRACE_SECONDS, NINE, Instance, OutOfTime, QapxError, Result, run_qapx

NO_TIME_LIMIT = 1e6
SEED_SPACING = 1_000_003
LEAST_WORK_SECONDS = 0.5


class Session:
    """The folders, the deadline and the seeds of one study. Threads may share it.

    Solving stops `reserve` seconds before the deadline, which leaves those for the analysis.
    """

    def __init__(self, options: argparse.Namespace, reserve: float) -> None:
        self.qaplib: Path = options.qaplib
        self.output: Path = options.output
        self.startup: dict[Path, float] = defaultdict(float)  # Of each program's latest job.
        self._begun = time.monotonic()
        self._deadline: float = self._begun + options.budget - GRACE_SECONDS
        self._reserve = reserve
        self._seeds = itertools.count(int(options.seed), SEED_SPACING)

    def elapsed(self) -> float:
        return time.monotonic() - self._begun

    def left(self) -> float:
        """Seconds left for solving."""
        return self._deadline - self._reserve - time.monotonic()

    def give_up(self) -> None:
        """Leaves no more time for solving."""
        self._deadline = time.monotonic()

    def log(self, name: str) -> Path:
        return self.output / "logs" / f"{name}.h5"

    def table(self, name: str) -> Path:
        """A log in CSV, for runs that qapx itself does not make."""
        return self.log(name).with_suffix(".csv")

    def say(self, news: str) -> None:
        print(f"{self.elapsed():6.1f} s  {news}", file=sys.stderr)

    def next_seed(self) -> int:
        return next(self._seeds)

    def solve_arguments(
        self, instance: Instance, log: str, time_limit: float = NO_TIME_LIMIT
    ) -> list[object]:
        """The start of a command that searches for the instance's target, and logs its runs."""
        words: list[object] = ["solve", *instance.arguments(self.qaplib), "--log", self.log(log)]
        return [*words, "--time-limit", f"{time_limit:.3f}", "--bound-time", 0]

    def solve(
        self,
        program: Path,
        instance: Instance,
        log: str,
        arguments: Sequence[object],
        seconds: float,
    ) -> Result | None:
        """Logs runs for about `seconds`, start-up included. None if there was no time for any."""
        work = max(seconds - self.startup[program], LEAST_WORK_SECONDS)
        left = self.left()
        if left <= self.startup[program]:
            return None
        # A sample is one run, which can time itself. A series of runs is ended by a signal.
        sampled = "--sample" in arguments
        timeout = left if sampled else min(left, self.startup[program] + work)
        words = self.solve_arguments(instance, log, work if sampled else NO_TIME_LIMIT)
        grace = left - timeout + GRACE_SECONDS
        began = time.monotonic()
        try:
            result = run_qapx(program, *words, *arguments, timeout=timeout, grace=grace)
        except OutOfTime:
            self.startup[program] = timeout
            return None
        self.startup[program] = time.monotonic() - began - result["seconds"]
        self.say(f"{log}: {len(result['runs'])} runs")
        return result

    def analyse(
        self, program: Path, command: str, logs: Sequence[str], *arguments: object
    ) -> Result | None:
        """Runs `stats` or `report` on the logs. None, with the reason printed, if that fails."""
        paths = [p for name in logs for p in (self.log(name), self.table(name)) if p.exists()]
        if not paths:
            return None
        try:
            seconds = max(0.0, self._deadline - time.monotonic())
            return run_qapx(program, command, *paths, *arguments, timeout=seconds)
        except QapxError as error:
            print(f"warning: {error}", file=sys.stderr)
            return None


def positive(text: str) -> float:
    value = float(text)
    if not 0 < value <= NO_TIME_LIMIT:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and {NO_TIME_LIMIT:g}")
    return value


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def counts(text: str) -> list[int]:
    return sorted({count(word) for word in text.split(",")})


def instances(text: str) -> list[Instance]:
    unknown = set(text.split(",")) - {instance.name for instance in NINE}
    if unknown:
        raise argparse.ArgumentTypeError(f"{min(unknown)} is not among the paper's nine")
    return [instance for instance in NINE if instance.name in text.split(",")]


def study_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser with the arguments that `Session` reads."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("qapx", type=Path, help="the program to measure")
    add("qaplib", type=Path, help="the folder of QAPLIB's .dat files")
    add("-o", "--output", type=Path, required=True, help="a folder for the tables and the logs")
    add("--budget", type=positive, default=3600.0, help="seconds for everything (default: 3600)")
    add("--instances", type=instances, default=list(NINE), help="some of the nine, with commas")
    add("--seed", type=count, default=1)
    return parser


def run_study(
    options: argparse.Namespace, study: Callable[[], str], name: str, fresh: bool = True
) -> int:
    """Checks the folders, then prints the study's Markdown and saves it as `name`."""
    logs = options.output / "logs"
    try:
        for instance in options.instances:
            instance.path(options.qaplib).stat()
        if fresh and any(logs.glob("*")):
            raise FileExistsError(f"{logs} holds an earlier study; name another --output")
        logs.mkdir(parents=True, exist_ok=True)
        text = study()
        (options.output / name).write_text(text, encoding="utf-8")
    except (OSError, QapxError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(text, end="")
    return 0
