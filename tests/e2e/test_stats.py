"""`qapx stats` on tables of times, against NumPy and SciPy."""

import csv
import json
import math

import numpy as np
import pytest
from harness import error_of, run, run_json
from scipy import integrate, optimize, stats


def write_times(path, seconds, reached=None):
    reached = [True] * len(seconds) if reached is None else reached
    rows = (f"{float(time)!r},{int(hit)}\n" for time, hit in zip(seconds, reached, strict=True))
    path.write_text("seconds,reached_target\n" + "".join(rows))
    return path


@pytest.fixture(scope="module")
def times():
    return 0.3 + np.random.default_rng(1).gamma(2.0, 1.5, size=400)


@pytest.fixture(scope="module")
def result(times, tmp_path_factory):
    path = write_times(tmp_path_factory.mktemp("stats") / "times.csv", times)
    return run_json("stats", path, "--predict", "60,20,1000")


def fit_named(result, name):
    return next(fit for fit in result["fits"] if fit["law"] == name)


def test_summary_is_numpys(times, result):
    assert result["count"] == len(times)
    assert result["mean"] == pytest.approx(times.mean())
    assert result["sd"] == pytest.approx(times.std(ddof=1))
    assert result["median"] == pytest.approx(np.median(times))
    for quantile in result["quantiles"]:
        expected = np.quantile(times, quantile["level"], method="averaged_inverted_cdf")
        assert quantile["seconds"] == pytest.approx(expected)
    width = result["mean_high"] - result["mean_low"]
    assert width == pytest.approx(2 * 1.96 * stats.sem(times), rel=0.12)


def test_predictions_are_the_order_statistic_estimator(times, result):
    sixty, twenty, thousand = result["predictions"]
    n = len(times)
    for each in sixty, twenty:
        p = each["p"]
        weights = [math.comb(n - i, p - 1) / math.comb(n, p) for i in range(1, n + 1)]
        assert each["mean"] == pytest.approx(np.sort(times) @ weights)
        assert each["gain"] == pytest.approx(times.mean() / each["mean"])
        assert each["low"] < each["mean"] < each["high"]
    assert [each["extrapolated"] for each in result["predictions"]] == [True, False, True]
    assert 0 < thousand["mean"] < times.min()


@pytest.mark.parametrize(
    ("name", "law"),
    [
        ("shifted exponential", stats.expon),
        ("shifted gamma", stats.gamma),
        ("shifted Weibull", stats.weibull_min),
        ("shifted lognormal", stats.lognorm),
    ],
)
def test_likelihood_fits_are_as_good_as_scipys(times, result, name, law):
    fit = fit_named(result, name)
    shape = [] if fit["shape"] is None else [fit["shape"]]
    ours = law(*shape, loc=fit["shift"], scale=fit["scale"])
    assert fit["log_likelihood"] == pytest.approx(ours.logpdf(times).sum())
    assert fit["ks"] == pytest.approx(stats.kstest(times, ours.cdf).statistic)
    theirs = law.fit(times)
    if theirs[-2] < 0:
        theirs = law.fit(times, floc=0)
    assert fit["log_likelihood"] == pytest.approx(law.logpdf(times, *theirs).sum(), abs=0.3)


def test_the_papers_fits_and_prediction_are_scipys(times, result):
    x, y = np.sort(times), (np.arange(len(times)) + 0.5) / len(times)
    (shape, scale), _ = optimize.curve_fit(lambda t, a, s: stats.gamma.cdf(t, a, 0, s), x, y)
    gamma = fit_named(result, "gamma")
    assert (gamma["shape"], gamma["scale"]) == pytest.approx((shape, scale), rel=0.01)
    centre_and_spread, _ = optimize.curve_fit(stats.norm.cdf, x, y, p0=(3, 2))
    normal = fit_named(result, "normal")
    assert (normal["shift"], normal["scale"]) == pytest.approx(centre_and_spread, rel=0.01)

    law = stats.gamma(gamma["shape"], scale=gamma["scale"])
    expected, _ = integrate.quad(lambda t: law.sf(t) ** 60, 0, 10)
    assert result["predictions"][0]["gamma_mean"] == pytest.approx(expected)


def test_a_large_censored_sample_gives_the_true_law(tmp_path):
    lengths = 0.2 + np.random.default_rng(2).exponential(size=100_000)
    path = write_times(tmp_path / "t.csv", np.minimum(lengths, 0.5), lengths < 0.5)
    result = run_json("stats", path, "--predict", 30)
    assert result["success_rate"] == pytest.approx(np.mean(lengths < 0.5))
    assert result["median"] is None
    assert result["mean_extrapolated"]
    assert result["mean"] == pytest.approx(1.2, rel=0.03)
    assert result["predictions"][0]["mean"] == pytest.approx(0.2 + 1 / 30, rel=0.005)
    assert not result["predictions"][0]["extrapolated"]


def test_no_success_gives_a_bound_and_a_warning(tmp_path):
    path = write_times(tmp_path / "t.csv", [5, 5], [False, False])
    done = run("stats", path, "--predict", 2, "--json")
    result = json.loads(done.stdout)
    assert (result["mean"], result["restricted_mean"], result["predictions"]) == (None, 5, [])
    assert "no run reached a target" in done.stderr


def test_files_are_compared_and_never_pooled(tmp_path, times):
    fast, slow = write_times(tmp_path / "a.csv", times), write_times(tmp_path / "b.csv", 2 * times)
    result = run_json("stats", fast, slow, fast, ranks=2)
    assert [group["count"] for group in result["groups"]] == [len(times)] * 2
    assert result["comparison"]["p_value"] < 1e-9
    assert result["comparison"]["mean_ratio"] == pytest.approx(0.5)
    assert "#2 finishes later than #1" in run("stats", fast, slow, "--compare", "2,1").stdout


def test_a_spreadsheet_is_divided_by_instance_and_searches(tmp_path):
    path = tmp_path / "t.csv"
    rows = ["Instance;Searches;Seconds", "a;1;4,0", "b;1;9", "a;2;1,5", "a;1;2,0", "a;2;2,0"]
    path.write_bytes("\r\n".join(rows).encode("utf-8-sig"))
    result = run_json("stats", path, "--predict", 2, "-o", tmp_path / "out.csv")
    measured = result["predictions"][0]["measured"]
    assert (measured["mean"], measured["delta"]) == pytest.approx((1.75, -0.25))
    assert measured["gain"] == pytest.approx(3 / 1.75)
    with open(tmp_path / "out.csv") as file:
        assert [row["Mean (s)"] for row in csv.DictReader(file)] == ["3", "1.75", "9"]


def test_the_seed_moves_only_the_intervals(tmp_path, times, result):
    path = write_times(tmp_path / "t.csv", times)
    assert run_json("stats", path)["mean_low"] == result["mean_low"]
    other = run_json("stats", path, "--seed", 5)
    assert other["mean"] == result["mean"]
    assert other["mean_low"] != result["mean_low"]


def test_options_without_effect_are_named(tmp_path):
    path = write_times(tmp_path / "t.csv", [1])
    warnings = run("stats", path, "--log", tmp_path / "x.h5", "--devices", 0).stderr
    assert "--log has no effect" in warnings
    assert "--devices has no effect" in warnings


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("time\n1\n", "no column is named 'seconds'"),
        ("seconds\n", "no runs"),
        ("seconds\n1\nslow\n", "t.csv:3"),
        ("seconds\n1\n-2\n", "t.csv:3: column 1: -2 is not a time"),
        ("seconds,reached_target\n1,maybe\n", "t.csv:2: column 2"),
        ("seconds,searches\n1,0\n", "t.csv:2: column 2: 0 is not a whole number"),
    ],
)
def test_a_bad_table_is_explained(tmp_path, content, cause):
    (tmp_path / "t.csv").write_text(content)
    assert cause in error_of("stats", tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--predict=30,x", "not a whole number"),
        ("--predict=0", "not a whole number"),
        ("--probability=95", "between 0 and 1"),
        ("--compare=1,2", "from 1 to 1"),
        ("--compare=1", "two different groups"),
        ("--output=t.csv", "both an input and -o"),
    ],
)
def test_a_bad_option_is_explained(tmp_path, option, cause):
    write_times(tmp_path / "t.csv", [1, 2])
    assert cause in error_of("stats", "t.csv", option, cwd=tmp_path)
