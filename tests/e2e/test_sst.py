"""`qapx sst`: its scores against LAPACK's, its alarms, and its log."""

import html
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from harness import DATA, QAPX, ROOT, error_of, needs_data, run
from series import lapack_scores, noisy_wave, read_scores, score, table

FIXTURES = ROOT / "tests" / "fixtures"
AS_IN_0_1 = ("--scale", "range", "--detect", "sst")


@pytest.mark.parametrize("seed", range(4))
def test_both_methods_give_lapacks_scores_for_any_shape(tmp_path, seed):
    draw = np.random.default_rng(seed)
    window, columns, lag, rank = draw.integers((6, 5, 1, 1), (24, 30, 40, 5))
    scale = ("range", "none", "center")[seed % 3]
    step = 30 * (np.arange(130) > 100)
    streams = [noisy_wave(130, seed) + step, draw.normal(size=130).cumsum(), draw.normal(size=130)]
    truth = np.transpose([lapack_scores(x, window, columns, lag, rank, scale) for x in streams])
    flags = ("--window", window, "--columns", columns, "--lag", lag, "--rank", rank)
    for method, tolerance in (("exact", 1e-9), ("ika", 2e-3)):
        _, found = score(tmp_path, table(streams), *flags, "--scale", scale, "--method", method)
        peaks = np.nanmax(truth, axis=0)
        np.testing.assert_allclose(found / peaks, truth / peaks, rtol=0, atol=tolerance)


@needs_data
@pytest.mark.parametrize("name", ["ec2_disk_write_bytes_1ef3de", "rds_cpu_utilization_cc0c53"])
def test_ika_follows_lapack_on_the_hardest_real_series(tmp_path, name):
    path = DATA / "series" / "nab" / "realAWSCloudwatch" / f"{name}.csv"
    run("sst", path, "--window", 50, "-o", tmp_path / "z.csv")
    found = read_scores(tmp_path / "z.csv")[:, 0]
    truth = lapack_scores(np.loadtxt(path, delimiter=",", skiprows=1, usecols=1), 50, step=5)
    known = np.isfinite(truth)
    assert np.corrcoef(found[known], truth[known])[0, 1] > 0.999
    assert np.all((found[114:] >= 0) & (found[114:] <= 1))


@pytest.mark.parametrize("method", ["ika", "exact"])
@pytest.mark.parametrize("scale", ["center", "range", "none"])
def test_degenerate_series_have_finite_scores(tmp_path, method, scale):
    rows, wave = np.arange(90), noisy_wave(90)
    unchanging = [0 * rows, 0 * rows + 7.1, rows, (-1) ** rows, np.sin(rows)]
    spikes = [1 * (rows == 50), 1 * (rows > 50), np.where(rows == 50, -1.7e308, 1e-300 * wave)]
    streams = [*unchanging, *spikes, 5e-324 * rows, wave, 1e308 * wave, 1e-290 * wave]
    flags = ("--window", 12, "--method", method, "--scale", scale)
    found = score(tmp_path, table(streams), *flags)[1][26:]
    assert np.all((found >= 0) & (found <= 1))
    assert found[:, :5].max() < 1e-9
    assert np.all(found[:, 5:8].max(axis=0) > 1e-3)
    np.testing.assert_allclose(found[:, -2:], found[:, [-3, -3]], rtol=1e-3)


def test_scores_and_alarms_are_the_same_on_any_ranks(tmp_path):
    run("generate", "series", 900, "--streams", 3, "--changes", 1, "-o", tmp_path / "x.h5")
    outputs = []
    for ranks in (None, 2, 5):
        flags = ("--window", 20, "--window", "value2=12,31", "-o", tmp_path / "z.csv")
        done = run("sst", tmp_path / "x.h5", *flags, ranks=ranks)
        outputs.append((done.stdout, (tmp_path / "z.csv").read_text()))
    assert outputs[0] == outputs[1] == outputs[2]
    assert outputs[0][0] and outputs[0][1].startswith(
        "row,value1,value2:12,value2:31,value3\n0,,,,\n"
    )
    waiting = np.isnan(read_scores(tmp_path / "z.csv")).sum(axis=0)
    assert list(waiting) == [2 * w + w // 3 - 2 for w in (20, 12, 31, 20)]


def test_the_scores_alarms_find_changes_and_little_else(tmp_path):
    rows = np.arange(2000)
    noise = np.random.default_rng(1).normal(size=(20, 2000))
    faster = np.sin(np.where(rows < 1500, 0.25, 0.5) * rows) + 0.1 * noise[0]
    streams = [faster, noise[1] + 10 * (rows >= 1500), noise[2] - 10 * (rows >= 1500), *noise[3:]]
    events = score(tmp_path, table(streams), *AS_IN_0_1)[0]["events"]
    timely = [e["stream"] for e in events if 1490 <= e["onset"] <= e["row"] < 1524]
    assert sorted(timely) == ["column1", "column2", "column3"]
    assert len(events) <= 3 + 2  # White noise raises about one alarm in 100,000 rows.
    assert all(event["score"] > event["threshold"] for event in events)


def test_a_suggested_window_is_whole_periods_and_no_change_is_an_answer():
    wave = np.sin(2 * np.pi * np.arange(1500) / 17) + 0.1 * np.random.default_rng(2).normal(
        size=1500
    )
    done = run("sst", "-", input=table([wave]))
    assert "--window 34 (the period is 17 rows), with --scale center" in done.stderr
    assert "no change" in done.stderr and done.stdout == ""
    assert "too short to tell" in run("sst", "-", input=table([wave[:20]])).stderr


def test_the_report_draws_a_log_and_keeps_names_as_text(tmp_path):
    name = "=<script>alert(1)</script>"
    values = noisy_wave(2500) + 9 * (np.arange(2500) >= 2000)
    result, _ = score(tmp_path, table([values], [name]), "--log", tmp_path / "run.h5")
    assert (tmp_path / "z.csv").read_text().startswith(f"row,'{name}\n")
    event = result["events"][0]
    assert event["stream"] == name
    run("report", tmp_path / "run.h5", "-o", tmp_path / "r.html", "--export", tmp_path / "parts")
    page = (tmp_path / "r.html").read_text()
    assert "<script" not in page and name in html.unescape(page)
    assert len(list((tmp_path / "parts").glob("*.svg"))) == 2
    (alarms,) = (tmp_path / "parts").glob("*alarms*.csv")
    assert alarms.read_text().splitlines()[1].startswith(f"'{name},{event['row']},")
    assert "qapx report" in error_of("stats", tmp_path / "run.h5")


def test_version_1_of_the_log_and_the_events(tmp_path):
    """Both fixtures are of a series that is 0 for 100 rows, and then 1 for 20."""
    run("report", FIXTURES / "sst-v1.h5", "-o", tmp_path / "r.html")
    assert "120 rows and 104 scores: 1 alarm." in (tmp_path / "r.html").read_text()
    text = table([range(120), [0] * 100 + [1] * 20], ["t", "x"])
    event = json.loads(run("sst", "-", "--window", 8, *AS_IN_0_1, input=text).stdout)
    assert (event.pop("kind"), event.pop("size")) == ("sst", event["score"])
    assert event == pytest.approx(json.loads((FIXTURES / "sst-v1.jsonl").read_text()), rel=1e-3)


def test_the_measures_of_quality_give_their_published_values():
    """F1 and covering are from the examples of TCPDBench, and 0.84828 is from NAB's."""
    checks = (
        "from sst_quality import *;"
        "print(f1([[], [10], [50]], [10]), covering([[10, 20], [10], [0, 5]], [10, 20], 45),"
        "nab_score([range(100, 200)], [5, 150, 160])[2])"
    )
    output = subprocess.check_output([sys.executable, "-c", checks], cwd=ROOT / "jobs")
    expected = [0.90909, 0.79630, 1 + 0.84828 / 0.98661 - 0.11]
    assert list(map(float, output.split())) == pytest.approx(expected, abs=1e-4)


def test_the_svd_example_reproduces_its_matrices():
    example = os.path.join(os.path.dirname(QAPX), "docs", "examples", "qapx-svd-example")
    single, double = subprocess.check_output([example, "33", "3"], text=True).splitlines()
    assert 0 < float(single.split()[2]) < 1e-4 and 0 < float(double.split()[2]) < 1e-12
