"""`qapx sst`: what its detectors find and leave alone, and its segments."""

import functools
import json
from collections import Counter

import numpy as np
import pytest
from harness import error_of, run, run_json
from series import NOISES, ONSET, changed_series, score, table


def detect(folder, streams, *flags, **kwargs):
    np.savetxt(folder / "x.csv", np.transpose(streams), "%.17g", ",")
    return run_json("sst", folder / "x.csv", *flags, **kwargs)


def by_stream(result):
    events = [[] for _ in range(result["streams"])]
    for event in result["events"]:
        events[int(event["stream"].removeprefix("column")) - 1].append(event)
    return events


@pytest.mark.parametrize(
    ("name", "kind", "size", "error"),
    [
        ("Level up by 2", "level", 2, 0.4),
        ("Noise tripled", "variance", 3, 0.5),
        ("Spike of 10", "novel", 10, 0.7),
        ("Ramp of 0.02 a row", "trend", 0.02, 0.02),
        ("Period halved from 50", "season", 0, 1),
    ],
)
def test_each_change_is_found_with_its_kind_size_and_onset(tmp_path, name, kind, size, error):
    draw = np.random.default_rng(1)
    result = detect(tmp_path, [changed_series(draw)[name] for _ in range(30)])
    timely = [[e for e in some if 0 <= e["row"] - ONSET < 100] for some in by_stream(result)]
    assert sum(map(bool, timely)) >= 29 and result["alarms"] <= 2 * 30 + 4
    named = [e for some in timely for e in some if e["kind"] == kind]
    assert len(named) > 15
    assert np.median([e["size"] for e in named]) == pytest.approx(size, abs=error)
    assert np.median([abs(e["onset"] - ONSET) for e in named]) <= (
        20 if kind in ("trend", "season") else 2
    )
    assert all(e["onset"] <= e["row"] and e["score"] > e["threshold"] for e in result["events"])


@pytest.mark.parametrize("name", ["White", "Student's t, 3 degrees", "AR(1), 0.95", "Period 288"])
def test_noise_keeps_to_the_rate_of_false_alarms(tmp_path, name):
    draw = np.random.default_rng(2)
    streams = [NOISES[name](draw, 20_000) for _ in range(5)]
    assert detect(tmp_path, streams, "--window", 8)["alarms"] <= 5
    assert 10 < detect(tmp_path, streams, "--window", 8, "--false-alarms", 1e-3)["alarms"] <= 100


def test_one_change_after_another_is_found(tmp_path):
    starts = [700, 1000, 1850, 2200, 2600, 3500, 3750]
    levels = np.array([0, 3, 0, 30, 33, 30, -5, -2])[np.searchsorted(starts, range(4000), "right")]
    result = detect(tmp_path, [levels + np.random.default_rng(3).normal(size=4000)], "--segment")
    lasting = [e["onset"] for e in result["events"] if e["kind"] != "novel"]
    assert lasting == pytest.approx(starts, abs=10)
    assert result["segments"]["value"] == pytest.approx(starts, abs=2)


def test_a_wild_first_value_does_not_blind_the_detectors(tmp_path):
    values = changed_series(np.random.default_rng(10))["Level up by 2"]
    streams = [np.where(np.arange(len(values)) == row, -9e36, values) for row in (0, 1, 6, 15)]
    result = detect(tmp_path, streams)
    assert not any(result["periods"].values())
    for events in by_stream(result):
        assert events[0]["kind"] == "level" and abs(events[0]["onset"] - ONSET) < 5


def test_a_small_alarm_hides_no_large_one_and_a_start_from_idle_is_one_change(tmp_path):
    rows, noise = np.arange(3000), np.random.default_rng(13).normal(size=3000)
    twice = noise + 3 * (rows >= 2000) + 1000 * (rows >= 2035)
    counter = np.cumsum(np.random.default_rng(14).poisson(5 * (rows < 2000)))
    events = by_stream(detect(tmp_path, [twice, (100 + noise) * (rows >= 500), counter]))
    lasting = [[(e["kind"], e["size"]) for e in some if e["kind"] != "novel"] for some in events]
    near = functools.partial(pytest.approx, abs=1.5)
    assert lasting[0][-1] == ("level", near(1000))
    assert lasting[1:] == [[("level", near(100))], [("trend", near(-5))]]


def test_a_stuck_sensor_raises_one_alarm(tmp_path):
    noise = np.random.default_rng(11).normal(size=(5, 3000))
    for (event,) in by_stream(detect(tmp_path, noise * (np.arange(3000) < 1000))):
        assert event["kind"] == "variance" and event["size"] < 0.2 and 1000 < event["row"] < 1030


def test_a_day_and_a_week_are_found_late_and_then_broken(tmp_path):
    rows = np.arange(5 * 2016)
    working = (rows % 288 >= 108) & (rows % 288 < 216)
    daily = 20 + 60 * working
    weekly = 20 + 60 * (working & (rows % 2016 < 5 * 288) & (rows // 288 != 30))
    weekly = weekly + np.random.default_rng(4).normal(size=len(rows))
    times = np.datetime64("2026-01-05T00:00") + 5 * rows
    result, _ = score(tmp_path, table([times, daily, weekly], ["time", "daily", "weekly"]))
    assert result["periods"] == {"daily": 288, "weekly": 2016}
    late = [e for e in result["events"] if e["row"] > (288 if e["stream"] == "daily" else 6000)]
    assert {(e["stream"], e["row"] // 288) for e in late} == {("weekly", 30)}
    assert late[0]["row"] % 288 < 140


def test_alarms_are_causal_and_the_same_in_any_units(tmp_path):
    values = changed_series(np.random.default_rng(5))["Level up by 2"]
    scales = [1, -1e-280, 1e300]
    whole = by_stream(detect(tmp_path, [scale * (values + 1e4) for scale in scales]))
    for scale, events in zip(scales, whole, strict=True):
        assert [(e["row"], e["kind"]) for e in events] == [(e["row"], e["kind"]) for e in whole[0]]
        assert events[-1]["size"] / scale == pytest.approx(whole[0][-1]["size"])
    cut = detect(tmp_path, [values[: whole[0][-1]["row"] + 1]])["events"]
    assert [e["row"] for e in cut] == [e["row"] for e in whole[0]]


def test_series_without_noise_or_change_raise_nothing(tmp_path):
    rows = np.arange(3000.0)
    streams = [
        0 * rows,
        0 * rows + 7.1,
        rows,
        1e9 + 0.1 * rows,
        (-1) ** rows,
        np.sin(rows / 9),
        rows % 7,
    ]
    result = detect(tmp_path, streams, "--segment")
    assert result["events"] == [] and not any(result["segments"].values())


def test_extreme_values_give_finite_events(tmp_path):
    rows = np.arange(900)
    noise = np.random.default_rng(6).normal(size=900)
    streams = [
        np.where(rows < 500, tiny * noise, huge) for tiny in (0, 1e-300) for huge in (-1.7e308, 1)
    ]
    result = detect(tmp_path, [*streams, np.where(rows < 500, 1.7e308, -1.7e308)], "--segment")
    assert all(events[0]["row"] == 500 for events in by_stream(result))
    assert all(np.isfinite([e["size"], e["score"]]).all() for e in result["events"])
    assert list(result["segments"].values()) == [[500]] * 5


def test_detect_picks_the_kinds(tmp_path):
    streams = list(changed_series(np.random.default_rng(7)).values())
    streams.append(streams[0] + 20 * (np.arange(len(streams[0])) >= ONSET))

    def kinds(*flags):
        return Counter(e["kind"] for e in detect(tmp_path, streams, *flags)["events"])

    every = kinds()
    assert kinds("--detect", "variance, novel") == {k: every[k] for k in ("variance", "novel")}
    assert set(kinds("--detect", "sst")) == {"sst"} and kinds("--threshold", 1e6) == {}
    assert kinds("--threshold", 6, "--detect", "all") == every
    assert "or some of sst, level" in error_of("sst", tmp_path / "x.csv", "--detect", "level,mean")
    assert "--false-alarms 5" in error_of("sst", tmp_path / "x.csv", "--false-alarms", 5, ranks=2)


def test_the_score_alone_sees_a_halved_period(tmp_path):
    rows = np.arange(1100)
    wave = np.sin(2 * np.pi * (rows + np.maximum(0, rows - 1000)) / 20)
    streams = wave + 0.3 * np.random.default_rng(8).normal(size=(10, 1100))
    events = by_stream(detect(tmp_path, streams, "--detect", "sst"))
    assert all(len(some) == 1 and some[0]["row"] >= 1000 for some in events)


def test_segments_are_found_in_noise_and_seasons_on_any_ranks(tmp_path):
    draw = np.random.default_rng(9)
    after = np.arange(1500) >= 900
    calm = [NOISES[name](draw, 1500) for name in ("White", "AR(1), 0.7", "Period 37.3")]
    changed = [calm[0] + 2 * after, calm[0] * (1 + 2 * after), calm[2] + 3 * after]
    late = np.where(np.arange(1500) < 200, np.nan, changed[0])
    results = [
        detect(tmp_path, [*calm, *changed, late], "--segment", ranks=n) for n in (None, 3, 8)
    ]
    assert list(results[0]["segments"].values()) == [[]] * 3 + [pytest.approx([900], abs=5)] * 4
    for key in ("segments", "events", "periods"):
        assert results[0][key] == results[1][key] == results[2][key]


def test_odd_noise_has_no_segments_and_a_huge_change_hides_no_other(tmp_path):
    draw, rows = np.random.default_rng(12), np.arange(4000)
    noise = draw.normal(size=4000)
    odd = [draw.poisson(0.1, 4000), np.minimum(0, 1 + noise), np.round(0.3 * noise), np.exp(noise)]
    steps = np.where(rows == 0, -1e37, noise + 10 * (rows >= 1000) + 500 * (rows >= 2000))
    fading = noise + 10 * np.sin(2 * np.pi * rows / 50) * (rows < 900)
    found = list(detect(tmp_path, [*odd, steps, fading], "--segment")["segments"].values())
    assert found == [[], [], [], [], [1000, 2000], pytest.approx([900], abs=25)]


def test_segments_are_printed_and_reported(tmp_path):
    text = table([[f"t{k}" for k in range(300)], [0] * 200 + [5] * 100], ["time", "x"])
    lines = run("sst", "-", "--segment", "--log", tmp_path / "run.h5", input=text).stdout
    last = json.loads(lines.splitlines()[-1])
    assert last == {"event": "segment", "stream": "x", "row": 200, "time": "t200", "version": 1}
    run("report", tmp_path / "run.h5", "-o", tmp_path / "r.html", "--export", tmp_path / "parts")
    assert "Start of a segment" in (tmp_path / "r.html").read_text()
    (segments,) = (tmp_path / "parts").glob("*segments*.csv")
    (alarms,) = (tmp_path / "parts").glob("*alarms*.csv")
    assert segments.read_text().splitlines()[1] == "x,200,t200"
    kind, size, onset = alarms.read_text().splitlines()[1].split(",")[-3:]
    assert (kind, float(size), onset) == ("novel", pytest.approx(5, abs=0.1), "200")
