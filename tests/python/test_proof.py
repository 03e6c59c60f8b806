"""qapx.bound, and qapx.solve with exact."""

import math
import runpy
from pathlib import Path

import numpy as np
import pytest
import qapx
from problems import all_costs, random_problem

check = runpy.run_path(Path(__file__).parents[2] / "docs" / "examples" / "check_bound.py")["check"]


@pytest.mark.parametrize("seed", range(8))
def test_bounds_and_proofs_match_brute_force(seed, tmp_path):
    flow, distance = random_problem(6, seed, locations=7, reals=seed % 2)
    linear = np.random.default_rng(seed).integers(0, 99, (6, 7))
    rules = {"linear": linear, "fix": {2: 5}, "forbid": [(0, 0)], "maximize": seed >= 4}
    costs = [c for p, c in all_costs(flow, distance, linear).items() if p[2] == 5 and p[0] > 0]
    best, sign = (max(costs), -1) if seed >= 4 else (min(costs), 1)
    result = qapx.solve(flow, distance, exact=True, **rules)
    assert result.cost == pytest.approx(best) and result.proven_optimal
    assert result.proof["open_nodes"] == 0
    found = qapx.bound(flow, distance, certificate=tmp_path / "c.npy", **rules)
    bound = found.upper_bound if seed >= 4 else found.lower_bound
    assert -1e-12 <= sign * (best - bound) < 0.05 * np.ptp(costs)
    assert float(check(tmp_path / "c.npy").split()[2]) == pytest.approx(bound)


def test_a_stopped_proof_resumes(tmp_path):
    saved = tmp_path / "proof.ckpt"
    first = qapx.solve("tai15a", exact=True, checkpoint=saved, callback=lambda _: True)
    assert first.stop_reason == "callback" and not first.proven_optimal
    second = qapx.solve("tai15a", resume=saved, proof_memory=100)
    assert second.lower_bound == second.cost == 388214 and second.nodes > first.nodes


def test_a_callback_stops_a_bound():
    found = qapx.bound("tai20a", time_limit=math.inf, callback=lambda news: news.iterations >= 30)
    assert (found.stop_reason, found.iterations) == ("callback", 30)
    assert found.lower_bound < 703482


def test_a_weaker_bound_warns_and_bad_input_raises():
    with pytest.warns(UserWarning, match="at most 256"):
        assert qapx.bound(*random_problem(257, 0)).method != "dnn"
    with pytest.raises(ValueError, match="time_limit"):
        qapx.bound("tai12a", time_limit=0)
    with pytest.raises(ValueError, match="exact"):
        qapx.solve("tai12a", exact=True, target=1)
