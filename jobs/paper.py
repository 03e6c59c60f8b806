#!/usr/bin/env python3
"""Repeats Tables 1 to 3 and Figures 5 and 6 of Tsutsui and Fujimoto, ours beside theirs.

    jobs/paper.py build-cuda/qapx QAPLIB --cpu build/qapx -o paper --budget 3600
    jobs/paper.py build/qapx QAPLIB -o paper --quick

The first program runs p = 1, 30 and 60, one job at a time, or --side-by-side runs them all at once.
Meanwhile the CPU program runs Table 1 and Models I and II, one run on each spare core. Runs that
outlast the budget, or their cell's limit, are stopped and count as censored. With --count-models
the GPU also counts the generations of Models I and II, and the cores only measure their pace.
"""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from budget import (
    LEAST_WORK_SECONDS,
    Session,
    count,
    counts,
    instances,
    positive,
    run_study,
    study_parser,
)
from harness import ONE_THREAD, Instance, QapxError, run_qapx
from paper_cpu import Cell, Scheduler
from paper_device import Setting, run_side_by_side
from paper_report import Report
from paper_tables import PAPER_POPULATION, PAPER_SEARCHES, TABLE_2

POPULATIONS = [64, 128, 256, 512, 1024, 2048]
QUICK = {
    "budget": 60.0,
    "instances": instances("tai25b,kra30a"),
    "populations": [512],
    "runs": 10,
    "samples": 30,
}
# The paper gives no limit. Without restarts, a population has converged long before this one.
GENERATIONS_WITHOUT_RESTART = 2000
# Model I's best population is usually near this one.
LIKELY_POPULATION = 512
ANALYSIS_SECONDS = 10.0
PACE_SECONDS = 15.0
GA = ("--algorithm", "ga")
CPU_BACKENDS = {"Serial", "OpenMP", "Threads"}


def flags(parameters: dict[str, object]) -> list[str]:
    return [f"--{name}={value}" for name, value in parameters.items()]


class Study:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.session = Session(options, ANALYSIS_SECONDS)
        self.cpu: Path = options.cpu or options.qapx
        self.mutation = ("--mutation", options.mutation)
        self.populations: list[int] = sorted({PAPER_POPULATION, *options.populations})
        self.searches: list[int] = sorted({*PAPER_SEARCHES, *options.predict} - {1})
        # Easy instances go first, so that the time which they leave over goes to the hard ones.
        self.order = sorted(options.instances, key=lambda each: TABLE_2[each.name].mean[0])

    def runs_at_each_p(self) -> dict[int, int]:
        return {1: self.options.samples} | dict.fromkeys(self.searches, self.options.runs)

    def model_parameters(self, population: int) -> dict[str, object]:
        """On the CPU the paper checks for a restart in every generation."""
        return {"mutation": self.options.mutation, "population": population, "restart-interval": 1}

    def cpu_pace(self, instance: Instance, population: int) -> float | None:
        """The seconds of a generation on one core, over many restarts. None if no time is left."""
        left = self.session.left()
        if left < LEAST_WORK_SECONDS:
            return None
        words = [instance.path(self.session.qaplib), *GA, "--searches", 1]
        words += [*flags(self.model_parameters(population)), "--no-target", "--bound-time", 0]
        words += ["--time-limit", min(PACE_SECONDS, self.options.budget / 60, left), "--seed", 1]
        run = run_qapx(self.cpu, "solve", *words, env=ONE_THREAD)["runs"][0]
        return float(run["seconds"] / run["iterations"])

    def run_together(self, cores: ThreadPoolExecutor) -> None:
        options = self.options
        settings = [
            # `qapx stats` compares only the rows of one table, so the second table holds every p.
            Setting(i, p, runs, {"mutation": options.mutation}, (f"{i.name}-p{p}", i.name))
            for i in self.order
            for p, runs in self.runs_at_each_p().items()
        ]
        for instance in self.order if options.count_models else []:
            for n in self.populations:
                pace = cores.submit(self.cpu_pace, instance, n)
                table = (f"{instance.name}-cpu{n}",)
                parameters = self.model_parameters(n)
                settings.append(Setting(instance, 1, options.runs, parameters, table, pace))
        run_side_by_side(self.session, options.side_by_side, settings)

    def run_in_turn(self) -> None:
        options, session = self.options, self.session
        runs = self.runs_at_each_p()
        jobs = [(instance, p) for instance in self.order for p in runs]
        for done, (instance, p) in enumerate(jobs):
            # On a GPU the single searches run at once, and each has a multiprocessor to itself.
            sample = p == 1 and options.cpu
            how = ("--sample", "--searches") if sample else ("--searches", p, "--runs")
            arguments = (*GA, *self.mutation, "--seed", session.next_seed(), *how, runs[p])
            share = session.left() / (len(jobs) - done)
            session.solve(options.qapx, instance, f"{instance.name}-p{p}", arguments, share)

    def cpu_cells(self) -> list[Cell]:
        """The cells in the order in which they get cores."""

        def cell(instance: Instance, kind: str, *arguments: object) -> Cell:
            log = f"{instance.name}-{kind}"
            seed = self.session.next_seed()
            return Cell(instance, log, (*GA, *arguments), self.options.runs, seed)

        limit = (*self.mutation, "--no-restart", "--iterations", GENERATIONS_WITHOUT_RESTART)
        cells = [cell(instance, "no-restart", *limit) for instance in self.order]
        if self.options.count_models:
            return cells
        models = {
            (n, instance): cell(instance, f"cpu{n}", *flags(self.model_parameters(n)))
            for n in self.populations
            for instance in self.order
        }
        for (n, instance), model in models.items():
            if n != PAPER_POPULATION:
                model.rivals = [models[other, instance] for other in self.populations if other != n]

        # A likely winner goes first, since its time cuts its rivals short. Model II is needed in
        # full, so it comes next, and the least likely candidates last.
        def urgency(n: int) -> tuple[bool, bool, float]:
            ratio = n / LIKELY_POPULATION
            return n != LIKELY_POPULATION, n != PAPER_POPULATION, max(ratio, 1.1 / ratio)

        return cells + [models[key] for key in sorted(models, key=lambda key: urgency(key[0]))]

    def measure(self) -> None:
        info = run_qapx(self.cpu, "info")
        if info["backend"] not in CPU_BACKENDS:
            raise QapxError(f"{self.cpu} runs on {info['backend']}; give --cpu a CPU build")
        scheduler = Scheduler(self.session, self.cpu, self.options.cores, self.options.cell_limit)
        cells = self.cpu_cells()
        with ThreadPoolExecutor(self.options.cores) as cores:
            models = cores.submit(scheduler.run, cells)
            try:
                if self.options.side_by_side:
                    self.run_together(cores)
                else:
                    self.run_in_turn()
            except BaseException:
                self.session.give_up()
                cores.shutdown(cancel_futures=True)
                raise
            models.result()

    def run(self) -> str:
        if not self.options.analyse:
            self.measure()
        report = Report(self.session, self.cpu, self.searches, self.populations)
        return report.write(self.options.instances, self.options.mutation)


def main() -> int:
    spare_cores = max(1, len(os.sched_getaffinity(0)) - 2)
    parser = study_parser(__doc__)
    add = parser.add_argument
    add("--cpu", type=Path, help="a CPU build of qapx, if the first program is a GPU build")
    add("--side-by-side", type=Path, help="the build's program of that name, for the GPU's runs")
    add("--count-models", action="store_true", help="count the CPU models' generations there too")
    add("--predict", type=counts, default=[], help="further p to predict and measure, such as 1000")
    add(
        "--cell-limit", type=positive, default=3600.0, help="seconds for a CPU cell (default: 3600)"
    )
    add("--cores", type=count, default=spare_cores, help="CPU runs at once (default: all but two)")
    add("--runs", type=count, default=30, help="runs of each setting (default: 30)")
    add("--samples", type=count, default=100, help="single searches (default: 100)")
    add("--populations", type=counts, default=POPULATIONS, help="for Model I, besides 128")
    add("--mutation", type=float, default=0.1, help="the mutation rate (default: 0.1)")
    add("--analyse", action="store_true", help="run nothing; tabulate the logs in --output")
    add("--quick", action="store_true", help="by default, two instances and few runs in a minute")
    if parser.parse_args().quick:
        parser.set_defaults(**QUICK)
    options = parser.parse_args()
    if options.count_models and not options.side_by_side:
        parser.error("--count-models needs --side-by-side")
    return run_study(options, Study(options).run, "paper.md", fresh=not options.analyse)


if __name__ == "__main__":
    sys.exit(main())
