"""Makes the one-core runs for paper.py on several cores, with one process for each run."""

import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

from budget import Session
from harness import ONE_THREAD, SIGNALLED, Instance, QapxError, command_of, result_of, start_qapx

START_UP_SECONDS = 1.0  # More than a process takes beside its search.
POLL_SECONDS = 0.02


@dataclass(eq=False)
class Cell:
    """The runs of one setting, which go to one log."""

    instance: Instance
    log: str
    arguments: tuple[object, ...]
    runs: int
    seed: int
    # The other candidates for Model I. A cell that has taken longer than a finished one has lost.
    rivals: list["Cell"] = field(default_factory=list)
    started: int = 0
    completed: int = 0
    spent: float = 0.0  # The seconds of the runs that have ended.
    running: dict["subprocess.Popen[str]", float] = field(default_factory=dict)  # With its start.

    def seconds(self) -> float:
        """The searches' time so far, which errs on the low side."""
        now = time.monotonic() - START_UP_SECONDS
        return self.spent + sum(max(0.0, now - start) for start in self.running.values())

    def over(self, limit: float) -> bool:
        finished = [rival.spent for rival in self.rivals if rival.completed == rival.runs]
        return self.seconds() > min([limit, *finished])


class Scheduler:
    """Gives each free core the next run of the first cell that has any left.

    A cell ends once its runs add up to `limit` seconds. Those under way are then stopped by a
    signal, and so are logged as censored.
    """

    def __init__(self, session: Session, program: Path, cores: int, limit: float) -> None:
        self.session = session
        self.program = program
        self.cores = cores
        self.limit = limit
        self.stopped: set[subprocess.Popen[str]] = set()

    def run(self, cells: list[Cell]) -> None:
        try:
            while self.step(cells):
                time.sleep(POLL_SECONDS)
        finally:
            for cell in cells:
                for process in cell.running:
                    process.kill()
                    process.communicate()

    def step(self, cells: list[Cell]) -> bool:
        """Collects, stops and starts runs, and returns whether any is under way."""
        for cell in cells:
            for process in [each for each in cell.running if each.poll() is not None]:
                self.collect(cell, process)
        free = self.cores - sum(len(cell.running) for cell in cells)
        for cell in cells:
            if self.session.left() <= 0 or cell.over(self.limit):
                for process in cell.running.keys() - self.stopped:
                    process.terminate()
                    self.stopped.add(process)
                continue
            while free > 0 and cell.started < cell.runs:
                self.start(cell)
                free -= 1
        return any(cell.running for cell in cells)

    def start(self, cell: Cell) -> None:
        words = self.session.solve_arguments(cell.instance, cell.log)
        words += [*cell.arguments, "--searches", 1, "--seed", cell.seed + cell.started]
        process = start_qapx(self.program, *words, env=ONE_THREAD)
        cell.running[process] = time.monotonic()
        cell.started += 1

    def collect(self, cell: Cell, process: "subprocess.Popen[str]") -> None:
        output, errors = process.communicate()
        seconds = time.monotonic() - cell.running.pop(process)
        if process in self.stopped and (process.returncode == SIGNALLED or not output):
            cell.spent += seconds
            return
        if process.returncode == SIGNALLED:
            raise QapxError(f"{command_of(process)}: stopped by a signal from outside")
        cell.spent += result_of(process, output, errors)["runs"][0]["seconds"]
        cell.completed += 1
        if cell.completed == cell.runs:
            self.session.say(f"{cell.log}: {cell.runs} runs")
