"""From `qapx solve` through its log to predictions, scaling and the paper's tables."""

import csv
import os
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy
import pytest
from harness import QAPLIB, QAPX, job_script, needs_data, run, run_json

SIDE_BY_SIDE = Path(QAPX).parent / "jobs" / "side_by_side" / "side-by-side"


def rows_of(markdown, first_cell):
    rows = (line.strip("| ").split(" | ") for line in markdown.splitlines())
    return [row for row in rows if row[0] == first_cell]


def is_svg(path):
    return ElementTree.parse(path).getroot().tag.endswith("svg")


def test_single_searches_predict_a_race(tmp_path):
    log = tmp_path / "runs.h5"
    solve = ["solve", "tai10a", "--algorithm", "tabu", "--iterations", 10**6, "--log", log]
    run(*solve, "--sample", "--searches", 10000, "--seed", 1)
    run(*solve, "--searches", 8, "--runs", 1500, "--seed", 2)
    result = run_json("stats", log, "--predict", 8)
    sample, race = result["groups"]
    assert (sample["count"], sample["configuration"]["p"]) == (10000, 1)
    prediction = result["predictions"][0]
    # The two estimates differ with a standard error of about 3.5%.
    assert prediction["iterations"] == pytest.approx(race["mean_iterations"], rel=0.12)
    assert prediction["measured"]["mean"] == race["mean"]
    assert "tai10a-tabu-cost.svg" in run_json("report", log, cwd=tmp_path)["figures"]


def test_a_repeated_seed_is_reported(tmp_path):
    for name in "a.h5", "b.h5":
        run("solve", "tai10a", "--searches", 1, "--seed", 1, "--log", tmp_path / name)
    warning = run("stats", "a.h5", "b.h5", cwd=tmp_path).stderr
    assert "1 of the 2 runs of group #1 repeat a seed" in warning


def test_a_sweep_of_ranks_ends_in_scaling_charts(tmp_path):
    log = tmp_path / "sweep.h5"
    solve = ["solve", "tai20a", "--no-target", "--iterations", 500, "--log", log]
    for ranks, searches in (1, 4), (2, 4), (2, 8):
        run(*solve, "--searches", searches, ranks=ranks)
    found = {
        series["kind"]: [(point["ranks"], point["searches"]) for point in series["points"]]
        for series in run_json("stats", log)["scaling"]
    }
    assert found == {"strong": [(1, 4), (2, 4)], "weak": [(1, 4), (2, 8)]}
    figures = run_json("report", log, cwd=tmp_path)["figures"]
    assert {"strong-scaling.svg", "weak-scaling.svg", "hardware.csv"} <= set(figures)


def cpu_build():
    """The flags that give paper.py a CPU build, which a GPU build needs beside it."""
    if run_json("info")["backend"] in ("Serial", "OpenMP"):
        return []
    if "QAPX_CPU" not in os.environ:
        pytest.skip("the paper's CPU models need a CPU build, in QAPX_CPU")
    return ["--cpu", os.environ["QAPX_CPU"]]


@pytest.fixture
def easy_qaplib(tmp_path):
    """A folder in which tai25b is a small instance with every cost below the real one's target."""
    (tmp_path / "tai25b.dat").write_text("3\n0 1 2\n1 0 3\n2 3 0\n0 4 5\n4 0 6\n5 6 0\n")
    return tmp_path


def test_paper_script_fills_every_table(easy_qaplib, tmp_path):
    output = tmp_path / "out"
    arguments = [easy_qaplib, "-o", output, "--quick", "--instances", "tai25b", "--budget", 200]
    if run_json("tai10a")["devices"][0]["device"] >= 0:
        assert "give --cpu a CPU build" in job_script("paper.py", *arguments, expect=2).stderr
    arguments += cpu_build()
    text = job_script("paper.py", *arguments).stdout
    assert (output / "paper.md").read_text() == text
    restarts, one, thirty, sixty, models = rows_of(text, "tai25b")
    assert (restarts[1], restarts[5]) == ("10/10 [6/30]", "10/10 [30/30]")
    assert [row[1:3] for row in (one, thirty, sixty)] == [
        ["1", "30/30"],
        ["30", "10/10"],
        ["60", "10/10"],
    ]
    mean = run_json("stats", output / "logs" / "tai25b-p30.h5")["mean"]
    assert thirty[3] == models[1] == f"{mean:.3g} [0.21]"
    assert re.fullmatch(r"(128|512) \[128\]", models[5])
    assert all(cell[0].isdigit() for cell in models[1:])
    assert is_svg(output / "figure5.svg")
    assert job_script("paper.py", *arguments, "--analyse").stdout == text
    assert "earlier study" in job_script("paper.py", *arguments, expect=2).stderr


def test_runs_side_by_side_take_the_generations_of_runs_alone(tmp_path):
    # A small instance, scaled so that only its optimum reaches the real one's target.
    rng = numpy.random.default_rng(5)
    flow, distance = rng.integers(1, 30, (2, 11, 11))
    instance = tmp_path / "tai25b.dat"

    def write(flow):
        instance.write_text("11\n" + " ".join(map(str, [*flow.flat, *distance.flat])))

    write(flow)
    target = 344_355_646
    write(flow * (target // run_json(instance, "--exact")["cost"]))
    output = tmp_path / "out"
    options = ["--instances", "tai25b", "--runs", 4, "--samples", 20, "--populations", 128]
    options += ["--side-by-side", SIDE_BY_SIDE, "--count-models", "--budget", 60, "-o", output]
    options += cpu_build()
    text = job_script("paper.py", tmp_path, *options).stdout
    assert [row[2] for row in rows_of(text, "tai25b")[1:4]] == ["20/20", "4/4", "4/4"]
    assert rows_of(text, "tai25b")[0][5] == "4/4 [30/30]"
    assert [row[1] for row in rows_of(text, "tai25b ga")] == ["30", "60"]
    # Figure 6 fits a law to the searches' times, which differ here but not on `easy_qaplib`.
    assert is_svg(output / "figure6-tai25b.svg")

    solve = [instance, "--algorithm", "ga", "--target", target, "--iterations", 10**9]
    # A cell's seed follows from its place in the study.
    for table, place, how in [
        ("p1", 1, ["--sample", "--searches", 20]),
        ("p30", 2, ["--searches", 30, "--runs", 4]),
        ("cpu128", 4, ["--sample", "--searches", 4, "--restart-interval", 1]),
    ]:
        alone = run_json(*solve, *how, "--seed", 1 + place * 1_000_003)["runs"]
        with (output / "logs" / f"tai25b-{table}.csv").open() as file:
            together = [int(row["iterations"]) for row in csv.DictReader(file)]
        assert together == [run["iterations"] for run in alone]
        assert len(set(together)) > 1


@needs_data
def test_a_cell_over_its_limit_is_censored(tmp_path):
    options = ["--instances", "tai50b", "--populations", 128, "--runs", 3, "--samples", 1]
    options += [*cpu_build(), "--cores", 1, "--cell-limit", 0.5, "--budget", 16]
    text = job_script("paper.py", QAPLIB, "-o", tmp_path, *options).stdout
    assert rows_of(text, "tai50b")[0][5] == "0/1 [30/30]"
    assert run_json("stats", tmp_path / "logs" / "tai50b-cpu128.h5")["censored"] == 1


@needs_data
def test_prediction_script_measures_to_the_precision_asked_for(tmp_path):
    options = ["--instances", "tai25b", "--algorithms", "tabu", "--searches", 4]
    options += ["--samples", 1000, "--precision", 0.1, "--budget", 250]
    text = job_script("prediction.py", QAPLIB, "-o", tmp_path, *options).stdout
    [(_, p, runs, _, standard_error, _, _, iterations_error)] = rows_of(text, "tai25b tabu")
    assert (p, int(runs) >= 100) == ("4", True)
    assert float(standard_error) <= 10
    assert abs(float(iterations_error)) < 30


def test_what_does_not_fit_the_budget_is_named(easy_qaplib, tmp_path):
    arguments = [easy_qaplib, "--instances", "tai25b", "--budget", 1]
    text = job_script("prediction.py", *arguments, "-o", tmp_path / "a").stdout
    assert "- tai25b tabu: " in text
    assert "- tai25b ga: " in text
    text = job_script("paper.py", *arguments, *cpu_build(), "-o", tmp_path / "b").stdout
    assert rows_of(text, "tai25b")[-1][1] == "- [0.21]"


def test_no_pace_is_measured_after_the_deadline(easy_qaplib, tmp_path):
    arguments = [easy_qaplib, "--instances", "tai25b", "--budget", 1, "--runs", 2, "--samples", 2]
    arguments += [*cpu_build(), "--side-by-side", SIDE_BY_SIDE, "--count-models", "-o", tmp_path]
    job_script("paper.py", *arguments)
    assert (tmp_path / "logs" / "tai25b-p1.csv").exists()
    assert not list((tmp_path / "logs").glob("tai25b-cpu*"))


def test_a_missing_instance_is_named(tmp_path):
    assert "tai25b.dat" in job_script("paper.py", tmp_path, "-o", tmp_path, expect=2).stderr
