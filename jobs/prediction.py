#!/usr/bin/env python3
"""Checks the run times that `qapx stats` predicts from single searches against measured ones.

    jobs/prediction.py build/qapx QAPLIB -o prediction --budget 120

Each pair of instance and algorithm is first sampled at p = 1. The pairs are then measured, cheapest
first, until the standard error of each mean is within --precision. Pairs that do not fit the budget
are left out and named.
"""

import argparse
import math
import statistics
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from budget import Session, count, counts, positive, run_study, study_parser
from harness import Instance, Result, figure, markdown_table

# Fewer subpopulations than tabu searches, so that each lives through several restarts.
SAMPLES = {"tabu": 16384, "ga": 2048}
SAMPLING_SHARE = 0.35
FEWEST_RUNS = 100
FEWEST_SUCCESSES = 30
SPARE_RUNS = 1.3
ANALYSIS_SECONDS = 4.0
# With any limit on iterations, searches that take turns on a core all run up to the earliest hit.
FAIR_RACE = ("--iterations", 10**12)


@dataclass
class Pair:
    instance: Instance
    algorithm: str
    stats: Future[Result | None] | None = None
    left_out: str = ""

    @property
    def name(self) -> str:
        return f"{self.instance.name}-{self.algorithm}"

    def analysis(self) -> Result:
        return (self.stats.result() if self.stats else None) or {}

    def predictions(self) -> list[Result]:
        return list(self.analysis().get("predictions", []))


def runs_needed(variation: float, precision: float) -> int:
    """For a standard error of `precision`, if a run's deviation is `variation` times its mean."""
    return max(FEWEST_RUNS, math.ceil(SPARE_RUNS * (variation / precision) ** 2))


def expected_variation(prediction: Result) -> float:
    """A shifted exponential law has its 95% point two deviations above its mean."""
    return float(prediction["job_seconds"] / prediction["mean"] - 1) / 2


class Study:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.session = Session(options, ANALYSIS_SECONDS)
        self.analysts = ThreadPoolExecutor()
        self.pairs = [Pair(i, a) for a in options.algorithms for i in options.instances]
        # Measured seconds over those that the sample alone predicts, which ran on a full device.
        self.speed = dict.fromkeys(options.algorithms, 0.0)

    def solve(self, pair: Pair, arguments: list[object], seconds: float) -> list[Result]:
        words = ["--algorithm", pair.algorithm, "--seed", self.session.next_seed(), *arguments]
        result = self.session.solve(self.options.qapx, pair.instance, pair.name, words, seconds)
        return list(result["runs"]) if result else []

    def analyse(self, pair: Pair) -> None:
        """Starts `qapx stats` on a spare core, while the device goes on with the next pair."""
        searches = ",".join(map(str, self.options.searches))
        pair.stats = self.analysts.submit(
            self.session.analyse, self.options.qapx, "stats", [pair.name], "--predict", searches
        )

    def sample_all(self) -> None:
        kept = (1 - SAMPLING_SHARE) * self.session.left()
        for done, pair in enumerate(self.pairs):
            share = (self.session.left() - kept) / (len(self.pairs) - done)
            searches = self.options.samples or SAMPLES[pair.algorithm]
            runs = self.solve(pair, ["--sample", "--searches", searches], share)
            successes = sum(run["reached_target"] for run in runs)
            if successes < FEWEST_SUCCESSES:
                pair.left_out = f"{successes} of {len(runs)} single searches succeeded in time"
            else:
                self.analyse(pair)

    def sampled_cost(self, pair: Pair) -> float:
        """Seconds that measuring would take at the pace of the sample."""
        precision = self.options.precision
        return sum(
            float(each["mean"]) * runs_needed(expected_variation(each), precision)
            for each in pair.predictions()
        )

    def measure_at(self, pair: Pair, prediction: Result) -> list[float]:
        """The seconds of enough runs at one p; none if the budget ran out first."""
        precision = self.options.precision
        seconds: list[float] = []
        wanted = runs_needed(expected_variation(prediction), precision)
        while True:
            arguments = ["--searches", prediction["p"], "--runs", wanted - len(seconds)]
            runs = self.solve(pair, [*arguments, *FAIR_RACE], self.session.left())
            seconds += [run["seconds"] for run in runs if run["reached_target"]]
            if len(seconds) < wanted:
                return []
            variation = statistics.stdev(seconds) / statistics.mean(seconds)
            if variation / math.sqrt(len(seconds)) <= precision:
                return seconds
            wanted = runs_needed(variation, precision)

    def measure(self, pair: Pair) -> None:
        spent = 0.0
        for prediction in pair.predictions():
            seconds = self.measure_at(pair, prediction)
            if not seconds:
                pair.left_out = f"the budget ran out at p = {prediction['p']}"
                return
            spent += sum(seconds)
        self.speed[pair.algorithm] = spent / self.sampled_cost(pair)
        self.analyse(pair)

    def measure_all(self) -> None:
        def work(pair: Pair) -> float:
            return self.speed[pair.algorithm] * self.sampled_cost(pair)

        waiting = [pair for pair in self.pairs if pair.predictions()]
        while waiting:
            pair = min(waiting, key=lambda each: (work(each), self.sampled_cost(each)))
            waiting.remove(pair)
            needed = (
                work(pair) + len(self.options.searches) * self.session.startup[self.options.qapx]
            )
            if needed > self.session.left():
                pair.left_out = f"it needs about {figure(needed)} s more"
            else:
                self.measure(pair)

    def run(self) -> str:
        with self.analysts:
            self.sample_all()
            self.measure_all()
        for pair in self.pairs:
            checked = [each["measured"] for each in pair.predictions()]
            if not pair.left_out and not (checked and all(checked)):
                pair.left_out = "its analysis did not finish"
        return write_up(self.pairs, self.session.elapsed())


@dataclass(frozen=True)
class Outcome:
    """One prediction beside its measurement. Errors are percentages of the measured figure."""

    cells: list[object]
    p: int
    error: float
    iterations_error: float


def outcome(name: str, prediction: Result, measured: Result) -> Outcome:
    error = 100 * (prediction["mean"] / measured["mean"] - 1)
    iterations_error = 100 * (prediction["iterations"] / measured["mean_iterations"] - 1)
    hits = measured["count"] - measured["censored"]
    cells = [
        name,
        prediction["p"],
        measured["count"],
        figure(1e3 * measured["mean"]) + ("*" if measured["censored"] else ""),
        f"{100 * measured['sd'] / measured['mean'] / math.sqrt(hits):.1f}",
        figure(1e3 * prediction["mean"]) + ("*" if prediction["extrapolated"] else ""),
        f"{error:+.1f}",
        f"{iterations_error:+.1f}",
    ]
    return Outcome(cells, prediction["p"], error, iterations_error)


def comparison(outcomes: list[Outcome]) -> str:
    """The median errors at each p, and then every outcome."""
    medians = [
        [
            p,
            f"{statistics.median(abs(o.error) for o in outcomes if o.p == p):.1f}",
            f"{statistics.median(abs(o.iterations_error) for o in outcomes if o.p == p):.1f}",
        ]
        for p in sorted({each.p for each in outcomes})
    ]
    header = ["Pair", "p", "Runs", "Measured (ms)", "Standard error (%)", "Predicted (ms)"]
    header += ["Error (%)", "In iterations (%)"]
    return "\n".join(
        [
            markdown_table(["p", "Median error (%)", "In iterations (%)"], medians),
            markdown_table(header, [each.cells for each in outcomes]),
            "An asterisk marks an extrapolated prediction, or a mean with censored runs.\n",
        ]
    )


def write_up(pairs: list[Pair], seconds: float) -> str:
    kept = [pair for pair in pairs if not pair.left_out]
    outcomes = [
        outcome(
            f"{pair.instance.name} {pair.algorithm}",
            each,
            pair.analysis()["groups"][each["measured"]["group"] - 1],
        )
        for pair in kept
        for each in pair.predictions()
    ]
    parts = ["## Predicted against measured run times\n"]
    if kept:
        processor = kept[0].analysis()["configuration"]["processor"]
        parts.append(f"{len(kept)} of {len(pairs)} pairs, on {processor}, in {seconds:.0f} s.\n")
        parts.append(comparison(outcomes))
    if len(kept) < len(pairs):
        parts.append("Left out:\n")
        parts.append(
            "".join(
                f"- {pair.instance.name} {pair.algorithm}: {pair.left_out}.\n"
                for pair in pairs
                if pair.left_out
            )
        )
    return "\n".join(parts)


def main() -> int:
    parser = study_parser(__doc__)
    add = parser.add_argument
    add("--algorithms", nargs="+", choices=list(SAMPLES), default=list(SAMPLES))
    add("--searches", type=counts, default=[30, 60, 1000], help="the p (default: 30,60,1000)")
    add("--samples", type=count, help=f"single searches a pair (default: {SAMPLES})")
    add("--precision", type=positive, default=0.05, help="relative standard error (default: 0.05)")
    options = parser.parse_args()
    if options.searches[0] == 1:
        parser.error("--searches: p = 1 is what the predictions are made from; give larger ones")
    return run_study(options, Study(options).run, "prediction.md")


if __name__ == "__main__":
    sys.exit(main())
