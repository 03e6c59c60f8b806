"""qapx.solve and qapx.solve_batch, on each form of input."""

import io
import json
import os

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qapx
import scipy.sparse
from problems import all_costs, cost_of, output_of, random_problem


@pytest.mark.parametrize("seed", range(8))
def test_constraints_in_any_combination_match_brute_force(seed):
    flow, distance = random_problem(4, seed, locations=6, reals=seed % 2)
    linear = np.random.default_rng(seed).integers(0, 99, (4, 6))
    maximize = seed >= 4
    costs = [c for p, c in all_costs(flow, distance, linear).items() if p[2] == 5 and p[0] > 1]
    result = qapx.solve(
        flow, distance, linear=linear, fix={2: 5}, forbid=[(0, 0), (0, 1)], maximize=maximize
    )
    assert result.cost == pytest.approx(max(costs) if maximize else min(costs))
    assert result.cost == pytest.approx(cost_of(flow, distance, result.permutation, linear))
    assert result.stop_reason == "optimal" and isinstance(result.cost, float if seed % 2 else int)


def test_every_form_of_a_matrix_is_the_same_problem():
    flow, distance = (np.abs(matrix) for matrix in random_problem(6, 1))
    best = min(all_costs(flow, distance).values())
    graph = nx.from_numpy_array(flow, create_using=nx.DiGraph)
    table = nx.to_pandas_edgelist(graph).rename(columns={"weight": "tons"})
    for form in (
        flow.tolist(), np.asfortranarray(flow), flow.astype(">u2"), flow.astype(np.float32),
        flow.astype(object), scipy.sparse.csr_matrix(flow), scipy.sparse.coo_array(flow),
        pd.DataFrame(flow), pd.DataFrame(flow).astype("Int64"), graph, table,
    ):  # fmt: skip
        assert qapx.solve(form, distance).cost == best


def test_labels_are_kept_and_columns_follow_them():
    flow = pd.read_csv(
        io.StringIO(",saw,oven,desk\ndesk,0,1,0\nsaw,0,9,0\noven,0,0,0\n"), index_col=0
    )
    distance = pd.read_csv(io.StringIO(",7,8,9\n9,5,1,0\n8,2,0,1\n7,0,2,5\n"), index_col=0)
    result = qapx.solve(flow, distance)
    assert result.assignment == {"desk": 7, "saw": 9, "oven": 8} and result.cost == 11
    assert qapx.solve(flow, distance, fix={"saw": 7}).cost == 19
    rent = pd.DataFrame(0, ["oven", "saw", "desk"], [7, 8, 9])
    rent.loc["saw", 9] = 50
    assert qapx.solve(flow, distance, linear=rent).assignment["saw"] == 8
    assert qapx.solve(flow, distance, start=result.assignment, iterations=1).cost == 11
    batch = qapx.solve_batch([flow, 2 * flow], distance)
    assert batch.assignments == [result.assignment] * 2 and list(batch.costs) == [11, 22]


def test_a_ring_goes_round_the_points_of_a_grid():
    points = [(x, y) for x in range(4) for y in range(4)]
    for metric in "manhattan", "euclidean":
        assert qapx.solve(nx.cycle_graph(16), coordinates=points, metric=metric).cost == 32
    table = pd.DataFrame(points, columns=["X", "Y"]).assign(id=range(100, 1700, 100))
    result = qapx.solve(nx.cycle_graph(16), coordinates=table)
    assert result.cost == 32 and set(result.assignment.values()) == set(table.id)


@pytest.mark.skipif("QAPX" not in os.environ, reason="QAPX does not name the program")
def test_the_result_is_the_commands():
    flags = ["--seed=3", "--searches=3", "--iterations=50", "--tenure-min=3", "--no-profile"]
    printed = json.loads(output_of([os.environ["QAPX"], "tai20a", "--json", *flags]))
    result = qapx.solve("tai20a", seed=3, searches=3, iterations=50, tenure_min=3)
    assert list(result.permutation + 1) == printed.pop("permutation")
    assert result.runs[0].keys() == printed.pop("runs")[0].keys()
    for key, value in printed.items():
        assert getattr(result, key) == value or key.endswith("seconds") or key == "devices"


def test_a_call_without_limits_ends_by_itself_at_the_optimum_and_repeats():
    first, second = (qapx.solve("tai20a", no_target=True, seed=1, searches=2) for _ in range(2))
    assert (first.cost, first.stop_reason) == (703482, "stalled")
    assert first.evaluations == second.evaluations
    assert qapx.solve(*random_problem(12, 0), target=-1e9).stop_reason == "stalled"


def test_a_checkpoint_goes_on_and_the_log_has_both_jobs(tmp_path):
    problem = random_problem(30, 2)
    same = {"searches": 3, "log": tmp_path / "runs.h5"}
    whole = qapx.solve(*problem, iterations=400, seed=9, searches=3)
    qapx.solve(*problem, iterations=130, seed=9, checkpoint=tmp_path / "saved", **same)
    rest = qapx.solve(*problem, iterations=400, resume=tmp_path / "saved", **same)
    assert list(rest.permutation) == list(whole.permutation)
    for change in {"seed": 2}, {"algorithm": "ga"}, {"phase": 7}, {"searches": 2}:
        with pytest.raises(ValueError, match=f"was written with {next(iter(change))}"):
            qapx.solve(*problem, resume=tmp_path / "saved", **change)
    with pytest.raises(ValueError, match="would replace a run log"):
        qapx.solve(*problem, checkpoint=tmp_path / "runs.h5")
    other = {"iterations": 1, "checkpoint": tmp_path / "saved"}
    with pytest.raises(ValueError, match="would replace the checkpoint of another instance"):
        qapx.solve(*random_problem(30, 3), **other)
    qapx.solve(*random_problem(30, 3), **other, overwrite=True)
    jobs = qapx.read_log(tmp_path / "runs.h5")
    assert [(job["seed"], job["iteration_limit"]) for job in jobs] == [(9, 130), (9, 400)]
    (run,) = jobs[1]["runs"]
    assert cost_of(*problem, run["permutation"]) == run["cost"] == run["trace"][-1, 1] == whole.cost


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"flow": np.ones((3, 4))}, r"flow must be a square matrix, but has the shape \(3, 4\)"),
        ({"flow": [[1, 2], [3]]}, "flow must be an array of numbers"),
        ({"flow": [["a"]]}, "flow must hold real numbers"),
        ({"flow": np.eye(3) * 1j}, "flow must hold real numbers"),
        ({"flow": np.ones((4, 4))}, "4 facilities do not fit into 3 locations"),
        ({"flow": np.empty((0, 0))}, "no facilities"),
        ({"flow": np.full((3, 3), 2**62)}, "overflow"),
        ({"flow": np.full((3, 3), 2**63, np.uint64)}, "beyond a signed 64-bit"),
        ({"flow": scipy.sparse.eye(10**6)}, "beyond the limit of 4096"),
        ({"flow": pd.DataFrame(np.eye(2), ["a", "b"], ["a", "c"])}, "lack the facility 'b'"),
        ({"flow": pd.DataFrame(np.eye(2), ["a", "a"], ["a", "a"])}, "'a' is there twice"),
        ({"flow": "nowhere.dat", "distance": None}, "nowhere.dat"),
        ({"distance": [[0, 1, 1], [1, 0, np.nan], [1, 1, 0]]}, r"distance\[1, 2\] is nan"),
        ({"distance": np.ma.masked_equal(np.eye(3), 1)}, r"distance\[0, 0\] is nan"),
        ({"distance": nx.path_graph(3)}, "no edge from 0 to 2"),
        ({"iterations": 10**400}, "iterations must be a whole number"),
        ({"callback": 3}, "callback must be a function"),
        ({"log": 3}, "log must be a path"),
        ({"distance": None}, "distance or coordinates"),
        ({"linear": np.ones(3)}, "linear must have the shape"),
        ({"fix": {0: 3}}, "fix: there is no location 3; they are 0 to 2"),
        ({"fix": [(0, 1), (2, 1)]}, "facilities 0 and 2 are both fixed to location 1"),
        ({"fix": [1, 2]}, "fix must be a dict, or pairs"),
        ({"start": [0, 0, 1]}, "facilities 0 and 1 are both at location 0"),
        ({"time_limit": 0}, "^time_limit 0: give a number above 0"),
        ({"time_limit": "soon"}, "time_limit cannot be 'soon'"),
        ({"iterations": 2.5}, "iterations must be a whole number"),
        ({"searches": 10**12}, "lower searches or population"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"threads": 10**6}, "^threads 1000000"),
        ({"algorithm": "magic"}, "^algorithm magic: give auto"),
        ({"tenure_max": 0}, "^tenure_max 0: give a whole number from 1"),
        ({"timelimit": 1}, "^timelimit is no setting"),
        ({"target": 1, "gap": 1}, "give target or gap, not both"),
        ({"log": "/nowhere/runs.h5"}, "/nowhere"),
        ({"comm": 0}, "intracommunicator"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_cause(change, cause):
    flow, distance = random_problem(3, 0)
    with pytest.raises(ValueError, match=cause):
        qapx.solve(**{"flow": flow, "distance": distance, **change})


@pytest.mark.parametrize("reals", [False, True])
def test_a_batch_matches_brute_force_on_any_threads(reals):
    flows, distances = map(
        np.array, zip(*(random_problem(6, k, reals=reals) for k in range(20)), strict=True)
    )
    flows[3] = 0
    result = qapx.solve_batch(flows, distances, seed=1, searches=4, threads=3)
    for flow, distance, cost, p in zip(
        flows, distances, result.costs, result.permutations, strict=True
    ):
        assert cost == pytest.approx(min(all_costs(flow, distance).values()))
        assert cost == pytest.approx(cost_of(flow, distance, p))
    alone = qapx.solve_batch(flows, distances, seed=1, searches=4, threads=1)
    assert (alone.permutations == result.permutations).all()


def test_a_batch_shares_a_lone_matrix_and_names_a_bad_problem():
    flow, distance = random_problem(4, 0, locations=5)
    result = qapx.solve_batch([flow, -flow], distance, maximize=True, time_limit=0.1)
    costs = all_costs(flow, distance).values()
    assert list(result.costs) == [max(costs), -min(costs)]
    assert qapx.solve_batch(np.empty((0, 4, 4)), distance).permutations.shape == (0, 4)
    with pytest.raises(ValueError, match="numbers of matrices differ"):
        qapx.solve_batch([flow] * 2, [distance] * 3)
    with pytest.raises(ValueError, match="problem 1: costs may reach"):
        qapx.solve_batch([flow, flow * 2**55], distance)


def test_the_linear_costs_of_a_file_are_never_dropped(tmp_path):
    path = tmp_path / "two.dat"
    path.write_text("2\n0 1\n0 0\n\n0 2\n3 0\n\n50 0\n0 50\n")
    assert qapx.solve(path).cost == qapx.bound(path).lower_bound == 3
    with pytest.raises(ValueError, match="has linear costs too"):
        qapx.read_instance(path)


def test_a_damaged_journal_is_read_with_a_warning(tmp_path):
    qapx.solve("tai12a", iterations=1, log=tmp_path / "runs.h5")
    (tmp_path / "runs.h5.0123456789abcdef-00000001-00000000.journal").write_bytes(b"?" * 40)
    with pytest.warns(UserWarning, match="the journal is damaged"):
        assert len(qapx.read_log(tmp_path / "runs.h5")) == 1
