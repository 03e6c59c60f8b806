"""Tables 1 to 3 of Tsutsui and Fujimoto, and ours laid out beside them. Times are in seconds."""

from dataclasses import dataclass, field
from typing import NamedTuple

from harness import Result, figure, markdown_table

PAPER_POPULATION = 128
PAPER_SEARCHES = (30, 60)
FEWEST_SUCCESSES = 3


class Restarts(NamedTuple):
    hits_without: int  # Of 30. With restarts, all 30 succeed.
    mean_without: float | None
    mean_with: float


class Searches(NamedTuple):
    mean: tuple[float, float, float]  # At p = 1, 30 and 60.
    gain: tuple[float, float]  # At p = 30 and 60, as is the next.
    gamma_mean: tuple[float, float]


class Models(NamedTuple):
    model_1: float
    population: int  # Of Model I.
    model_2: float


TABLE_1 = {
    "tai25b": Restarts(6, 0.07, 0.07),
    "kra30a": Restarts(1, 0.27, 10.03),
    "kra30b": Restarts(0, None, 25.20),
    "tai30b": Restarts(0, None, 3.96),
    "kra32": Restarts(0, None, 10.70),
    "tai35b": Restarts(0, None, 29.69),
    "ste36b": Restarts(0, None, 17.00),
    "tai40b": Restarts(1, 0.30, 6.96),
    "tai50b": Restarts(0, None, 48.07),
}
TABLE_2 = {
    "tai25b": Searches((2.02, 0.21, 0.19), (9.56, 10.85), (0.03, 0.00)),
    "kra30a": Searches((34.25, 1.35, 0.70), (25.43, 49.10), (0.79, 0.34)),
    "kra30b": Searches((113.69, 3.17, 1.63), (35.85, 69.59), (2.92, 1.21)),
    "tai30b": Searches((14.31, 0.71, 0.46), (20.24, 30.88), (0.45, 0.16)),
    "kra32": Searches((56.18, 2.13, 1.12), (26.35, 50.11), (1.78, 0.83)),
    "tai35b": Searches((92.08, 3.67, 1.65), (25.12, 55.68), (3.25, 1.66)),
    "ste36b": Searches((70.82, 2.57, 1.35), (27.54, 52.40), (1.63, 0.66)),
    "tai40b": Searches((19.07, 1.15, 0.90), (16.56, 21.27), (0.46, 0.12)),
    "tai50b": Searches((212.55, 8.75, 4.28), (24.29, 49.62), (6.19, 2.72)),
}
TABLE_3 = {
    "tai25b": Models(0.82, 128, 0.82),
    "kra30a": Models(6.64, 1024, 21.45),
    "kra30b": Models(25.20, 128, 25.20),
    "tai30b": Models(2.05, 512, 3.96),
    "kra32": Models(10.70, 128, 10.70),
    "tai35b": Models(12.16, 512, 29.64),
    "ste36b": Models(15.07, 256, 16.99),
    "tai40b": Models(4.44, 512, 6.98),
    "tai50b": Models(18.76, 512, 48.07),
}

LEGEND = """\
Times are in seconds, and the paper's figures are in brackets. "Hits" counts the runs that reached
the target among those that were started. An asterisk marks a mean that is extrapolated, because
runs were cut off or were too few; `>` marks the longest run where none succeeded. The paper's
deltas and Table 3's ratios are recomputed from its rounded times.
"""
PACED = """\
Runs that were made side by side are counted in generations. Their times are those generations at
the pace that the setting has alone, on the GPU or on one core.
"""


@dataclass
class Measured:
    """The groups that `qapx stats` found for one instance."""

    name: str
    no_restart: Result | None = None
    cpu: dict[int, Result] = field(default_factory=dict)  # By population.
    device: dict[int, Result] = field(default_factory=dict)  # By p.


def value(group: Result | None, key: str = "mean") -> float | None:
    return group[key] if group else None


def successes(group: Result) -> int:
    return int(group["count"] - group["censored"])


def hits(group: Result | None) -> str:
    return f"{successes(group)}/{group['count']}" if group else "-"


def mean(group: Result | None) -> str:
    if not group:
        return "-"
    if group["mean"] is None:
        return f">{figure(group['restricted_mean'])}"
    doubtful = group["mean_extrapolated"] or successes(group) < FEWEST_SUCCESSES
    return figure(group["mean"]) + ("*" if doubtful else "")


def ratio(slow: Result | None, fast: Result | None) -> str:
    above, below = value(slow), value(fast)
    if above is None or not below:
        return "-"
    return figure(above / below) + ("*" if "*" in mean(slow) + mean(fast) else "")


def beside(ours: str, theirs: float | None, digits: int = 2) -> str:
    return f"{ours} [{'-' if theirs is None else f'{theirs:.{digits}f}'}]"


def table_1(results: list[Measured]) -> str:
    def half(group: Result | None, paper_hits: int, paper_mean: float | None) -> list[str]:
        return [
            f"{hits(group)} [{paper_hits}/30]",
            beside(figure(value(group, "finished_mean")), paper_mean),
            figure(value(group, "finished_min")),
            figure(value(group, "finished_max")),
        ]

    rows = [
        [
            each.name,
            *half(
                each.no_restart, TABLE_1[each.name].hits_without, TABLE_1[each.name].mean_without
            ),
            *half(each.cpu.get(PAPER_POPULATION), 30, TABLE_1[each.name].mean_with),
        ]
        for each in results
    ]
    times = ["Mean of hits", "Min", "Max"]
    return markdown_table(["Instance", "No restart: hits", *times, "Restart: hits", *times], rows)


def table_2(results: list[Measured]) -> str:
    rows = []
    for each in results:
        paper = TABLE_2[each.name]
        single = each.device.get(1)
        predictions = {one["p"]: one for one in single["predictions"]} if single else {}
        for i, p in enumerate((1, *PAPER_SEARCHES)):
            group = each.device.get(p)
            row = [each.name, str(p), hits(group), beside(mean(group), paper.mean[i])]
            row.append(figure(value(group, "sd")))
            if p > 1:
                prediction = predictions.get(p)
                measured = prediction["measured"] if prediction else None
                gamma_mean = paper.gamma_mean[i - 1]
                flag = "*" if prediction and prediction["extrapolated"] else ""
                row += [
                    beside(ratio(single, group), paper.gain[i - 1]),
                    beside(figure(value(prediction, "gamma_mean")), gamma_mean),
                    beside(figure(value(measured, "gamma_delta")), paper.mean[i] - gamma_mean),
                    figure(value(prediction)) + flag,
                    figure(value(measured, "delta")),
                ]
            rows.append(row + [""] * (10 - len(row)))
    header = ["Instance", "p", "Hits", "Mean", "SD", "Gain", "Gamma M(p)", "Gamma delta"]
    return markdown_table([*header, "qapx M(p)", "qapx delta"], rows)


def tuned_population(cpu: dict[int, Result]) -> int | None:
    """Model I: the population of lowest mean, among those with the most successes."""
    most = max(map(successes, cpu.values()), default=0)
    ranked = [
        (successes(group) < most, group["mean"], population)
        for population, group in cpu.items()
        if group["mean"] is not None
    ]
    return min(ranked)[2] if ranked else None


def table_3(results: list[Measured]) -> str:
    rows = []
    for each in results:
        paper = TABLE_3[each.name]
        population = tuned_population(each.cpu)
        models = [
            (each.cpu.get(population or 0), paper.model_1),
            (each.cpu.get(PAPER_POPULATION), paper.model_2),
        ]
        devices = list(
            zip(map(each.device.get, PAPER_SEARCHES), TABLE_2[each.name].mean[1:], strict=True)
        )
        rows.append(
            [
                each.name,
                *(beside(mean(ours), theirs) for ours, theirs in devices + models),
                f"{population or '-'} [{paper.population}]",
                *(
                    beside(ratio(cpu, device), paper_cpu / paper_device, 1)
                    for cpu, paper_cpu in models
                    for device, paper_device in devices
                ),
            ]
        )
    header = ["Instance", "p = 30", "p = 60", "Model I", "Model II", "Population of I"]
    header += [f"{model} over p = {p}" for model in ("I", "II") for p in PAPER_SEARCHES]
    return markdown_table(header, rows)
