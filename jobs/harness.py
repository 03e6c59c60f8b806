"""What the benchmark scripts share: the paper's nine instances, running qapx, and Markdown."""

import json
import os
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

Result = dict[str, Any]

TARGET_MISSED = 3
SIGNALLED = 4
RESULT_CODES = (0, TARGET_MISSED, SIGNALLED)
GRACE_SECONDS = 1.0
ONE_THREAD = {**os.environ, "OMP_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Instance:
    """A QAPLIB instance, and how far above its best-known cost an acceptable answer may be."""

    name: str
    best_known: int
    gap_percent: float = 0.0

    @property
    def target(self) -> int:
        return self.best_known + int(self.best_known * self.gap_percent / 100)

    def path(self, qaplib: Path) -> Path:
        return qaplib / f"{self.name}.dat"

    def arguments(self, qaplib: Path) -> list[str]:
        """The words after `qapx solve` that name this instance and its target."""
        return [str(self.path(qaplib)), "--target", str(self.target)]


# Tsutsui and Fujimoto, section 5.1.
NINE = (
    Instance("tai25b", 344_355_646),
    Instance("kra30a", 88_900),
    Instance("kra30b", 91_420),
    Instance("tai30b", 637_117_113),
    Instance("kra32", 88_700),
    Instance("tai35b", 283_315_445),
    Instance("ste36b", 15_852),
    Instance("tai40b", 637_250_948),
    Instance("tai50b", 458_821_517, gap_percent=0.06),
)


def read_dat(path: Path) -> tuple[int, list[int]]:
    """A QAPLIB file's size, and the entries of its two matrices."""
    numbers = [int(word) for word in path.read_text().split()]
    n = numbers[0]
    return n, numbers[-2 * n * n :]


class QapxError(RuntimeError):
    """qapx gave no result. The message holds the command and the reason."""


class OutOfTime(QapxError):
    """qapx gave no result in the time allowed. Its log holds the runs that it finished."""


def start_qapx(
    program: Path | str,
    *arguments: object,
    launcher: Sequence[str] = (),
    env: dict[str, str] | None = None,
) -> "subprocess.Popen[str]":
    """Starts `launcher program arguments --json --quiet`, with its output going to pipes."""
    words = [*launcher, str(program), *map(str, arguments), "--json", "--quiet"]
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(words, stdout=pipe, stderr=pipe, text=True, env=env)
    except OSError as error:
        raise QapxError(f"{' '.join(words)}: {error.strerror}") from error


def command_of(process: "subprocess.Popen[str]") -> str:
    return " ".join(cast(list[str], process.args))


def result_of(process: "subprocess.Popen[str]", output: str, errors: str) -> Result:
    """The object that an ended qapx printed. A missed target is a result like any other."""
    command = command_of(process)
    if process.returncode not in RESULT_CODES or not output:
        raise QapxError(f"{command}: exit {process.returncode}: {errors.strip()}")
    try:
        result: Result = json.loads(output)
    except json.JSONDecodeError as error:
        raise QapxError(f"{command}: printed more than its result:\n{output}") from error
    return result


def run_qapx(
    program: Path | str,
    *arguments: object,
    launcher: Sequence[str] = (),
    timeout: float | None = None,
    grace: float = GRACE_SECONDS,
    env: dict[str, str] | None = None,
) -> Result:
    """Runs qapx as `start_qapx` does, and returns the object that it prints.

    After `timeout` seconds qapx is asked to stop, and returns what it has; if it takes `grace`
    seconds more, it is killed.
    """
    with start_qapx(program, *arguments, launcher=launcher, env=env) as process:
        try:
            output, errors = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            process.terminate()
            try:
                output, errors = process.communicate(timeout=grace)
            except subprocess.TimeoutExpired:
                process.kill()
                output = errors = ""
            if not output or process.returncode not in RESULT_CODES:
                message = f"{command_of(process)}: no result within {timeout:.3g} s"
                raise OutOfTime(message) from None
    return result_of(process, output, errors)


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def figure(value: float | None) -> str:
    """Three significant digits, without an exponent for large values; a dash for no value."""
    if value is None:
        return "-"
    return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The first column is set left, and the others right."""
    rule = ["---", *["---:"] * (len(header) - 1)]
    lines: list[Sequence[object]] = [header, rule, *rows]
    return "".join("| " + " | ".join(map(str, line)) + " |\n" for line in lines)


def print_sections(sections: Mapping[str, Callable[[Namespace], str]], options: Namespace) -> int:
    """Prints those that `options.sections` names, and returns the exit code."""
    try:
        for name in options.sections:
            print(f"## {name}\n\n{sections[name](options)}", flush=True)
    except QapxError as error:
        print(error, file=sys.stderr)
        return 1
    return 0
