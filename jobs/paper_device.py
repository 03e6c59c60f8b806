"""Makes the runs of paper.py side by side on a GPU, through the program of side_by_side/."""

import csv
import json
import os
import subprocess
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from budget import Session
from harness import Instance, QapxError, Result, read_dat

COLUMNS = ["instance", "algorithm", "searches", "seconds", "iterations", "cost", "reached_target"]
# CUDA otherwise feeds all streams through 8 queues, in which one stream waits for another.
MOST_QUEUES = {"CUDA_DEVICE_MAX_CONNECTIONS": "32"}


@dataclass(frozen=True)
class Setting:
    """The runs of one cell. They are added to each of the `tables`, which `Session.table` finds."""

    instance: Instance
    searches: int
    runs: int
    parameters: Mapping[str, object]
    tables: tuple[str, ...]
    # The seconds of a generation on another processor, whose times are wanted instead. If there
    # was no time to measure them, the runs are left out.
    pace: Future[float | None] | None = None

    def described(self, session: Session) -> Result:
        n, entries = read_dat(self.instance.path(session.qaplib))
        return {
            "flow": entries[: n * n],
            "distance": entries[n * n :],
            "target": self.instance.target,
            "searches": self.searches,
            "runs": self.runs,
            "seed": session.next_seed(),
            "parameters": {name: str(value) for name, value in self.parameters.items()},
            "timed": self.pace is None,
        }

    def record(self, session: Session, run: Result) -> None:
        row = {**run, "instance": self.instance.name, "algorithm": "ga", "searches": self.searches}
        if self.pace:
            pace = self.pace.result()
            if pace is None:
                return
            row["seconds"] = run["iterations"] * pace
        for name in self.tables:
            with session.table(name).open("a", newline="", encoding="utf-8") as file:
                writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
                if file.tell() == 0:
                    writer.writeheader()
                writer.writerow(row)


def run_side_by_side(session: Session, program: Path, settings: list[Setting]) -> None:
    study = {"seconds": session.left(), "cells": [each.described(session) for each in settings]}
    pipe = subprocess.PIPE
    env = {**MOST_QUEUES, **os.environ}
    made = [0] * len(settings)
    postponed = []  # Waiting for a pace here would fill the pipe, and so stall the device.
    with subprocess.Popen([program], stdin=pipe, stdout=pipe, text=True, env=env) as process:
        assert process.stdin and process.stdout
        json.dump(study, process.stdin)
        process.stdin.close()
        for run in map(json.loads, process.stdout):
            if "processor" in run:
                name_file(session).write_text(run["processor"], encoding="utf-8")
                continue
            setting = settings[run["cell"]]
            if setting.pace and not setting.pace.done():
                postponed.append(run)
            else:
                setting.record(session, run)
            made[run["cell"]] += 1
            if made[run["cell"]] == setting.runs:
                session.say(f"{setting.tables[0]}: {setting.runs} runs")
    if process.returncode != 0:
        raise QapxError(f"{program}: exit {process.returncode}")
    for run in postponed:
        settings[run["cell"]].record(session, run)


def name_file(session: Session) -> Path:
    return session.log("side-by-side").with_suffix(".txt")


def side_by_side_processor(session: Session) -> str:
    """The device on which the study's runs were made side by side; empty if they were not."""
    return name_file(session).read_text(encoding="utf-8") if name_file(session).exists() else ""
