"""Comparisons of algorithms, against SciPy's tests, and many solves in one job."""

import json
import signal
import subprocess

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from harness import command, error_of, run, run_json, signal_one_rank


def stats_of(folder, costs, *flags):
    """`costs` maps an instance and an algorithm to the costs of their runs."""
    rows = [(*key, cost, 1.0, 0) for key, own in costs.items() for cost in own]
    columns = ["instance", "algorithm", "cost", "seconds", "reached_target"]
    pd.DataFrame(rows, columns=columns).to_csv(folder / "runs.csv", index=False)
    return run_json("stats", folder / "runs.csv", *flags)


@pytest.mark.parametrize(("runs", "values"), [(6, 1000), (5, 4), (40, 12)])
def test_the_rank_test_is_scipys(tmp_path, runs, values):
    one, other = np.random.default_rng(runs).integers(values, size=(2, runs)) + [[100], [101]]
    result = stats_of(tmp_path, {("x", "a"): one, ("x", "b"): other})
    expected = scipy.stats.mannwhitneyu(one, other)
    assert result["comparison"]["cost"]["statistic"] == expected.statistic
    if runs == 5:  # SciPy's exact test knows no ties.
        expected = scipy.stats.permutation_test(
            (one, other), lambda a, b: scipy.stats.mannwhitneyu(a, b).statistic
        )
    assert result["comparison"]["p_value"] == pytest.approx(expected.pvalue)
    gaps = 100 * (one / min(*one, *other) - 1)
    spread = {"mean": gaps.mean(), "best": gaps.min(), "worst": gaps.max(), "sd": gaps.std(ddof=1)}
    assert result["gap_percent"] == pytest.approx(spread)


@pytest.mark.parametrize("algorithms", [["a_1", "b%"], ["a_1", "b%", "c", "d"]])
def test_the_test_across_instances_is_scipys(tmp_path, algorithms):
    means = np.random.default_rng(2).integers(
        1000, 1900 if len(algorithms) == 2 else 1004, (12, len(algorithms))
    )
    costs = {(f"i{i}", algorithms[a]): [mean] for (i, a), mean in np.ndenumerate(means)}
    league = stats_of(tmp_path, {**costs, ("partial", "b%"): [5]}, "-o", tmp_path / "t.tex")[
        "league"
    ]
    gaps = means / means.min(axis=1, keepdims=True)
    test = scipy.stats.wilcoxon if len(algorithms) == 2 else scipy.stats.friedmanchisquare
    assert league["p_value"] == pytest.approx(test(*gaps.T).pvalue)
    assert league["mean_ranks"] == pytest.approx(scipy.stats.rankdata(means, axis=1).mean(axis=0))
    lines = (tmp_path / "t.tex").read_text().splitlines()
    assert r"a\_1 cost & a\_1 gap (\%) & b\% cost" in lines[5]
    assert [line.count("&") for line in lines if line.endswith(r"\\")] == [
        2 * len(algorithms) + 1
    ] * 16


def test_few_instances_with_ties_are_no_proof_of_a_difference(tmp_path):
    costs = {(f"i{i}", name): [100 + (name == "z")] for i in range(3) for name in "xyz"}
    # One algorithm is last on all three instances in 3 of 27 equally likely ways.
    assert stats_of(tmp_path, costs)["league"]["p_value"] == pytest.approx(1 / 9, abs=0.01)


def test_runs_that_miss_their_target_are_compared_by_cost(tmp_path):
    log = tmp_path / "runs.h5"
    words = ["tai50a", "--iterations", 60, "--searches", 1, "--runs", 6, "--seed", 1, "--log", log]
    results = [run_json(*words, "--algorithm", name) for name in ("tabu", "ga")]
    text = run("stats", log, "-o", tmp_path / "summary.csv").stdout
    assert "#1 is better (Mann-Whitney rank test: U = 0, p-value 0.0022" in text
    table = pd.read_csv(tmp_path / "summary.csv")
    gaps = [100 * (result["mean_cost"] / result["best_known"] - 1) for result in results]
    assert list(table["Mean gap (%)"]) == pytest.approx(gaps)
    assert list(table["Worst cost"]) == [result["worst_cost"] for result in results]
    figures = run_json("report", log, "-o", tmp_path / "report.html")["figures"]
    assert {"performance-profile.svg", "tai50a-convergence.svg"} <= set(figures)


def test_one_run_gives_no_interval_and_no_verdict(tmp_path):
    (tmp_path / "two.csv").write_text("algorithm,seconds\na,1\nb,9\n")
    result = run_json("stats", tmp_path / "two.csv")
    for part in result, result["comparison"]:
        assert {value for key, value in part.items() if key.endswith(("_low", "_high"))} == {None}
    assert result["comparison"]["better"] == "cannot tell"
    assert "cannot tell" in run("stats", tmp_path / "two.csv").stdout


def test_a_road_closure_is_compared_by_travel_time(tmp_path):
    (tmp_path / "net.csv").write_text("id,from,to,time\nshort,1,2,100\nfar,1,3,90\nback,3,2,60\n")
    (tmp_path / "trips.csv").write_text("origin,destination,trips\n1,2,4\n")
    words = ["traffic", "simulate", "--network", "net.csv", "--trips", "trips.csv", "--log", "t.h5"]
    days = [run_json(*words, *flags, cwd=tmp_path) for flags in ([], ["--close", "short@0"])]
    comparison = run_json("stats", "t.h5", cwd=tmp_path)["comparison"]
    assert comparison["measure"] == "cost"
    assert comparison["cost"]["means"] == [4 * day["mean_travel_time"] for day in days]
    assert days[1]["mean_travel_time"] > days[0]["mean_travel_time"]
    assert "total travel time" in run("stats", "t.h5", cwd=tmp_path).stdout


def test_days_with_the_same_seeds_are_paired(tmp_path):
    log = tmp_path / "t.h5"
    words = ["traffic", "simulate", "--network", "grid:4", "--agents", 99, "--log", log]
    days = [
        [run_json(*words, "--seed", seed, *flags)["mean_travel_time"] for seed in range(4)]
        for flags in ([], ["--close", 20])
    ]
    test = run_json("stats", log)["comparison"]
    assert (test["test"], test["p_value"]) == ("wilcoxon", scipy.stats.wilcoxon(*days).pvalue)


def test_a_samples_mean_is_also_its_prediction_for_one_search(tmp_path):
    log = tmp_path / "runs.h5"
    run("tai12a", "--sample", "--searches", 200, "--log", log)
    result = run_json("stats", log, "--predict", 1)
    assert result["censored"] == 0
    assert result["predictions"][0]["mean"] == pytest.approx(result["mean"])
    assert (
        "only 0 of 9 searches"
        in run("tai50a", "--sample", "--searches", 9, "--iterations", 9).stderr
    )


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "set").mkdir()
    for size in 9, 14, 16:
        run("generate", "qap", size, "--seed", size, "-o", tmp_path / "set" / f"q{size}.dat")
    return tmp_path / "set"


def workers(ranks):
    """Of the ranks that share a GPU, one works."""
    devices = run_json("info", ranks=ranks)["devices"]
    return len({one["rank"] if one["device"] < 0 else one["device"] for one in devices})


def answers(result):
    return [(one["cost"], one["seed"]) for one in result["runs"]], result["permutation"]


@pytest.mark.parametrize(("ranks", "algorithms"), [(None, "tabu,ga"), (3, "tabu,ga"), (7, "ga")])
def test_one_job_gives_the_answers_of_separate_ones(folder, ranks, algorithms):
    flags = ["--mutation", 0.3, "--iterations", 9, "--searches", 4, "--runs", 3, "--seed", 5]
    files = ["--log", folder / "runs.h5", "-o", folder / "table.csv"]
    job = run_json(folder, "--algorithm", algorithms, *flags, *files, ranks=ranks)
    pairs = [(f"q{size}", name) for size in (9, 14, 16) for name in algorithms.split(",")]
    assert [(one["instance"], one["algorithm"]) for one in job["results"]] == pairs
    alone = run_json(folder / "q16.dat", "--algorithm", "ga", *flags)
    assert answers(job["results"][-1]) == answers(alone)
    assert job["results"][-1].keys() == alone.keys()
    assert job["results"][-1]["ranks"] == max(1, workers(ranks) // len(pairs))
    assert pd.read_csv(folder / "table.csv")["ga cost"][2] == pytest.approx(alone["mean_cost"])
    assert run_json("stats", folder / "runs.h5")["league"]["ranked_instances"] == 3


def test_a_bad_file_stops_the_job_before_it_begins(folder):
    (folder / "r.dat").write_text("3\n1 2 x")
    assert "r.dat:2: column 5" in error_of(folder, "--open-ended", ranks=2)


@pytest.mark.parametrize("ranks", [2, 6])
def test_a_signal_ends_all_tasks_and_keeps_their_results(ranks):
    flags = ["--no-target", "--time-limit", 600, "--json"]
    words = command("tai60a", "tai80a", "tai100a", *flags, ranks=ranks)
    pipe = subprocess.PIPE
    with subprocess.Popen(words, stdout=pipe, stderr=pipe, text=True) as job:
        next(line for line in job.stderr if "0 of 3 done" in line)
        signal_one_rank(job, signal.SIGUSR1)
        output, _ = job.communicate(timeout=60)
    assert job.returncode == 4
    reasons = [one["runs"][0]["stop_reason"] for one in json.loads(output)["results"]]
    assert reasons == ["signal"] * min(3, workers(ranks))
