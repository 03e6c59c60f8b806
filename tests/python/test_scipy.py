"""The stand-in, beside SciPy's own function."""

import pickle

import networkx as nx
import numpy as np
import pytest
import qapx
import scipy.optimize
from problems import all_costs, cost_of, random_problem


@pytest.mark.parametrize("method", ["faq", "2opt"])
@pytest.mark.parametrize("seed", range(6))
def test_it_is_never_worse_than_scipy_on_the_same_call(method, seed):
    a, b = random_problem(14, seed, reals=seed % 3 == 0)
    options = {"maximize": seed % 2, "partial_match": [[3, 0], [9, 12]][: seed // 2] or None}
    ours = qapx.quadratic_assignment(a, b, method, options)
    theirs = scipy.optimize.quadratic_assignment(a, b, method, options)
    assert (theirs.fun - ours.fun) * (-1) ** seed >= -1e-9
    assert ours["fun"] == pytest.approx(cost_of(a, b, ours.col_ind))
    assert all(ours.col_ind[i] == j for i, j in options["partial_match"] or [])
    assert ours.keys() == theirs.keys()


def test_it_recovers_a_shuffled_graph_which_swaps_alone_do_not():
    a = nx.to_numpy_array(nx.gnp_random_graph(200, 0.1, seed=1))
    p = np.random.default_rng(1).permutation(200)
    options = {"maximize": True, "iterations": 200}
    assert qapx.quadratic_assignment(a, a[p][:, p], options=options).fun == a.sum()
    assert qapx.quadratic_assignment(a, a[p][:, p], "tabu", options).fun < a.sum() / 2


def test_the_relaxation_is_as_good_as_scipys():
    ratios = []
    for seed in range(20):
        a, b = random_problem(25, seed)
        ours = qapx.quadratic_assignment(a, b, options={"iterations": 1})
        ratios.append(ours.fun / scipy.optimize.quadratic_assignment(a, b).fun)
    assert np.median(ratios) <= 1 and max(ratios) < 1.02


def test_starts_are_honoured():
    a, b = random_problem(12, 0)
    best = qapx.solve(a, b, iterations=20000, seed=1)
    guess = np.column_stack([np.arange(12), best.permutation])
    briefly = {"iterations": 1}
    assert (
        qapx.quadratic_assignment(a, b, "2opt", {"partial_guess": guess, **briefly}).fun
        == best.cost
    )
    options = {"P0": np.eye(12)[best.permutation], "maxiter": 1, **briefly}
    assert qapx.quadratic_assignment(a, b, options=options).fun <= best.cost * 1.02
    options = {"partial_guess": guess, "partial_match": [[0, best.permutation[1]]], **briefly}
    assert qapx.quadratic_assignment(a, b, "2opt", options).col_ind[0] == best.permutation[1]


def test_randomness_follows_scipys_rules():
    a, b = random_problem(30, 0)

    def answer(**options):
        return tuple(qapx.quadratic_assignment(a, b, options={"iterations": 40, **options}).col_ind)

    assert answer() == answer()
    assert answer(rng=4, P0="randomized") == answer(rng=np.random.default_rng(4), P0="randomized")
    for rng in np.random.default_rng(1), np.random.RandomState(1):
        assert answer(rng=rng, P0="randomized") != answer(rng=rng, P0="randomized")


def test_edge_cases_and_faults():
    a, b = random_problem(5, 0)
    result = qapx.quadratic_assignment(a.tolist(), b.tolist(), "FAQ")
    assert pickle.loads(pickle.dumps(result)).fun == min(all_costs(a, b).values())
    fixed = qapx.quadratic_assignment(
        a, b, options={"partial_match": [[k, 4 - k] for k in range(5)]}
    )
    assert (list(fixed.col_ind), fixed.nit) == ([4, 3, 2, 1, 0], 0)
    assert qapx.quadratic_assignment(np.empty((0, 0)), np.empty((0, 0))).fun == 0
    with pytest.warns(scipy.optimize.OptimizeWarning, match="speed"):
        qapx.quadratic_assignment(a, b, options={"speed": 1})
    for options in ({"partial_match": [[0, 5]]}, {"partial_match": [[0, 1], [2, 1]]}, {"tol": 0},
                    {"P0": np.ones((5, 5))}, {"P0": "middle"}, {"maxiter": 0}):  # fmt: skip
        for function in qapx.quadratic_assignment, scipy.optimize.quadratic_assignment:
            with pytest.raises(ValueError, match=next(iter(options))):
                function(a, b, options=options)
