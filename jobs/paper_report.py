"""Turns the logs of paper.py into its Markdown page and its figures."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from budget import Session
from harness import Instance, Result
from paper_device import side_by_side_processor
from paper_tables import (
    FEWEST_SUCCESSES,
    LEGEND,
    PACED,
    Measured,
    successes,
    table_1,
    table_2,
    table_3,
)
from prediction import comparison, outcome


@dataclass(frozen=True)
class Report:
    session: Session
    program: Path  # The qapx that reads the logs.
    searches: list[int]  # Each p above 1.
    populations: list[int]

    def groups(self, logs: list[str], *arguments: object) -> list[Result]:
        result = self.session.analyse(self.program, "stats", logs, *arguments)
        return list(result["groups"]) if result else []

    def summarise(self, instance: Instance) -> Measured:
        name = instance.name
        measured = Measured(name)
        logs = (
            [name]
            if self.session.table(name).exists()
            else [f"{name}-p{p}" for p in (1, *self.searches)]
        )
        for group in self.groups(logs, "--predict", ",".join(map(str, self.searches))):
            measured.device[group["configuration"]["p"]] = group
        measured.no_restart = next(iter(self.groups([f"{name}-no-restart"])), None)
        for n in self.populations:
            for group in self.groups([f"{name}-cpu{n}"]):
                measured.cpu[n] = group
        return measured

    def draw_figures(self, instances: list[Instance]) -> list[str]:
        """Draws Figures 5 and 6 from the single searches, and returns the files' names."""
        output = self.session.output
        charts = output / "charts"
        logs = [f"{instance.name}-p1" for instance in instances]
        page = ("-o", output / "figures.html", "--title", "Single searches", "--export", charts)
        result = self.session.analyse(self.program, "report", logs, *page)
        names = []
        for chart in result["figures"] if result else []:
            if chart == "spread.svg":
                names.append("figure5.svg")
            elif chart.endswith("-distribution.svg"):
                names.append(f"figure6-{chart.split('-')[0]}.svg")
            else:
                continue
            shutil.copyfile(charts / chart, output / names[-1])
        return names

    def write(self, instances: list[Instance], mutation: float) -> str:
        with ThreadPoolExecutor() as analysts:
            figures = analysts.submit(self.draw_figures, instances)
            results = list(analysts.map(self.summarise, instances))
        side_by_side = side_by_side_processor(self.session)
        device = side_by_side or processors(
            [group for each in results for group in each.device.values()]
        )
        cpu = processors([each.no_restart for each in results if each.no_restart])
        return "\n".join(
            [
                "## Our figures beside the paper's\n",
                f"Measured with mutation {mutation}:"
                f" p = 1, 30 and 60 on {device}; the CPU models on {cpu}.\n",
                LEGEND + (PACED if side_by_side else ""),
                "### Table 1: one population on one core, without and with restarts\n",
                table_1(results),
                "### Table 2: independent searches, measured and predicted\n",
                table_2(results),
                "### Table 3: against one core\n",
                table_3(results),
                "### Predicted against measured\n",
                predictions(results),
                "### Figures 5 and 6\n",
                "".join(f"![{name}]({name})\n" for name in figures.result())
                or "No single search succeeded in time.\n",
            ]
        )


def predictions(results: list[Measured]) -> str:
    outcomes = [
        outcome(f"{each.name} ga", prediction, each.device[prediction["p"]])
        for each in results
        for prediction in each.device.get(1, {}).get("predictions", [])
        if prediction["measured"] and successes(each.device[prediction["p"]]) >= FEWEST_SUCCESSES
    ]
    return comparison(outcomes) if outcomes else "Too few runs succeeded in time.\n"


def processors(groups: list[Result]) -> str:
    return " and ".join(sorted({g["configuration"]["processor"] for g in groups})) or "nothing"
