"""qapx.assign on Braess's network, whose equilibria are known by hand."""

import numpy as np
import pandas as pd
import pytest
import qapx

LINKS = {
    "from": [0, 0, 1, 2, 1],
    "to": [1, 2, 3, 3, 2],
    "time": [1, 51, 51, 1, 10],
    "capacity": [1, 51, 51, 1, 10],
    "b": [10, 1, 1, 10, 1],
    "power": [1] * 5,
}
TRIPS = {"from": [0], "to": [3], "trips": [6]}


def test_every_form_of_the_input_gives_the_equilibrium(tmp_path):
    matrix = np.zeros((4, 4))
    matrix[0, 3] = 6
    pd.DataFrame(LINKS).to_csv(tmp_path / "links.csv", index=False)
    pd.DataFrame(TRIPS).to_csv(tmp_path / "trips.csv", index=False)
    labelled = pd.DataFrame([[0, None], [6, 0]], [3, 0], ["3", "0"])
    for links, trips, more in [
        (LINKS, TRIPS, {}),
        (pd.DataFrame(LINKS).astype(float), pd.DataFrame(TRIPS), {}),
        (tmp_path / "links.csv", str(tmp_path / "trips.csv"), {}),
        (LINKS, matrix, {}),
        (LINKS, [[0, 6], [0, 0]], {"zones": np.array([0, 3])}),
        (LINKS, pd.DataFrame([[0, 6], [0, 0]]), {"zones": [0, 3]}),
        (LINKS, pd.DataFrame([[6, None], [None, 0]], [0, 3], [3, 1]), {}),
        (LINKS, {"cars": matrix / 2, "vans": matrix / 2}, {}),
        ({**LINKS, "to": np.float32(LINKS["to"]), "toll": [None] * 5}, TRIPS, {}),
        (LINKS, labelled, {}),
    ]:
        found = qapx.assign(links, trips, gap=1e-12, **more)
        assert found.volume == pytest.approx([4, 2, 2, 4, 2])
        assert found.time == pytest.approx([41, 53, 53, 41, 12])
        assert (found.total_time, found.stop_reason) == (pytest.approx(6 * 94), "converged")
    assert list(pd.DataFrame(found.links)["to"]) == ["1", "2", "3", "3", "2"]


def test_scenarios_classes_and_skims():
    for cure in {"close": [5]}, {"system_optimum": True}:
        assert qapx.assign(LINKS, TRIPS, gap=1e-12, **cure).total_time == pytest.approx(6 * 85)
    classes = {
        "cars": qapx.UserClass(TRIPS, scale=0.5),
        "lorries": qapx.UserClass(TRIPS, toll_factor=0.5, pce=2, scale=0.25),
    }
    tolled = {**LINKS, "toll": [0, 0, 0, 0, 13]}
    found = qapx.assign(tolled, classes, toll_factor=1, gap=1e-12, skims=True)
    assert found.links["vehicles_lorries"][4] == pytest.approx(0.5)
    assert found.zones == ["0", "3"]
    assert found.skims["cars"].cost == pytest.approx(np.array([[0, 89.5], [np.inf, 0]]))
    with pytest.warns(UserWarning, match="toll_factor"):
        qapx.assign(tolled, TRIPS)


def test_a_callback_stops_it_and_a_start_goes_on():
    cut = qapx.assign(LINKS, TRIPS, gap=0, keep_bushes=True, callback=lambda now: now.iteration)
    assert (cut.stop_reason, cut.iterations) == ("signal", 2)
    warm = qapx.assign(LINKS, TRIPS, start=cut)
    assert warm.history[0].objective == pytest.approx(cut.objective, rel=1e-10)
    with pytest.warns(UserWarning, match="gap is still"):
        assert qapx.assign(LINKS, TRIPS, iterations=0).objective > cut.objective + 1


@pytest.mark.parametrize(
    ("links", "trips", "more", "cause"),
    [
        ({**LINKS, "b": [1, 1, -1, 1, 1]}, TRIPS, {}, "network:4"),
        ({**LINKS, "to": [1, 2, np.nan, 3, 2]}, TRIPS, {}, "id is empty"),
        ({**LINKS, "b": [1]}, TRIPS, {}, "differ in length"),
        ({name: [] for name in LINKS}, TRIPS, {}, "no node"),
        (LINKS, np.ones((5, 5)), {}, "no node '4'"),
        (LINKS, np.ones((2, 3)), {}, "shape"),
        (LINKS, TRIPS, {"close": [9]}, "no link '9'"),
        (LINKS, TRIPS, {"gap": -1}, "gap -1"),
        (LINKS, {"a": qapx.UserClass(TRIPS, pce=0)}, {}, "pce"),
    ],
)
def test_bad_input_is_a_value_error(links, trips, more, cause):
    with pytest.raises(ValueError, match=cause):
        qapx.assign(links, trips, **more)
