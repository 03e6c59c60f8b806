"""qapx.sst against the definition."""

import numpy as np
import pandas as pd
import pytest
import qapx


def series(rows=700):
    t = np.arange(rows)
    return np.sin(t * np.where(t < 500, 0.3, 1.1)) + np.random.default_rng(1).random(rows) / 20


@pytest.mark.parametrize(("method", "error"), [("exact", 1e-9), ("ika", 1e-3)])
def test_the_scores_follow_the_definition(method, error):
    x, window, lag, rank = series(), 12, 4, 2

    def patterns(row):
        first = row - 2 * window + 2
        return np.linalg.svd(x[first + np.add.outer(range(window), range(window))])[0]

    scores = np.asarray(qapx.sst(x, window, rank=rank, method=method, scale="none"))
    filled = 2 * window - 2 + lag
    assert np.isnan(scores[:filled]).all()
    for row in [*range(filled, 480, 7), 690]:
        expected = 1 - np.sum((patterns(row - lag)[:, :rank].T @ patterns(row)[:, 0]) ** 2)
        assert scores[row] == pytest.approx(expected, abs=error)


def test_a_table_keeps_its_labels_and_gaps_are_held():
    times = pd.date_range("2026-01-01", periods=700, freq="min")
    table = pd.DataFrame({"calm": np.random.default_rng(2).random(700), "pump": series()}, times)
    table.iloc[5, 1] = np.nan
    with pytest.warns(UserWarning, match="'site'"):
        result = qapx.sst(table.assign(site="a"))
    assert result.scores.index.equals(times) and list(result.scores) == ["calm", "pump"]
    assert result.missing_values == 1
    first = result.alarms[0]
    assert first.stream == "pump" and 500 <= first.row < 540 and first.time == times[first.row]
    held = qapx.sst(table["pump"].ffill(), result.window, scale=result.scale).scores
    pd.testing.assert_series_equal(held, result.scores["pump"], atol=1e-6)


def test_alarms_have_kinds_and_streams_have_periods_and_segments():
    times = pd.date_range("2026-01-01", periods=1500, freq="h")
    noise = np.random.default_rng(3).normal(size=(2, 1500))
    after = np.arange(1500) >= 1000
    daily = 5 * np.sin(2 * np.pi * times.hour / 24) + noise[0]
    table = pd.DataFrame({"load": daily + 4 * after, "hum": noise[1] * (1 + 2 * after)}, times)
    result = qapx.sst(table, segment=True, detect=["level", "variance"], false_alarms=1e-5)
    assert result.periods == {"load": 24, "hum": 0}
    assert result.segments == {name: pytest.approx([1000], abs=3) for name in table}
    assert {(a.stream, a.kind): a.size for a in result.alarms} == {
        ("load", "level"): pytest.approx(4, abs=1),
        ("hum", "variance"): pytest.approx(3, abs=1),
    }
    assert qapx.sst(noise[0], segment=True).segments == [] and qapx.sst(noise[0]).segments is None
    assert {alarm.kind for alarm in qapx.sst(series(), threshold=5).alarms} == {"sst"}


def test_faults_are_named():
    for arguments, cause in [
        ({"x": []}, "must have rows"),
        ({"x": np.ones((2, 2, 2))}, "must have rows"),
        ({"window": 10**6}, "windows from 2 to 8192"),
        ({"window": 5, "rank": 9}, "^rank 9"),
        ({"method": "fast"}, "method must be 'ika' or 'exact'"),
        ({"detect": "level,mean"}, "^detect 'mean'"),
        ({"detect": []}, "at least one kind"),
        ({"false_alarms": 0}, "^false_alarms 0"),
        ({"threshold": -1}, "^threshold -1"),
    ]:
        with pytest.raises(ValueError, match=cause):
            qapx.sst(**{"x": series(), **arguments})
    with pytest.warns(UserWarning, match="too few"):
        qapx.sst(series(20), 50)
