"""The keywords of a planner's constraints, against brute force."""

import itertools

import numpy as np
import pandas as pd
import pytest
import qapx
from problems import cost_of, random_problem


def test_all_constraints_together():
    (flow, distance), (walks, steps) = (random_problem(6, seed, 4) for seed in (1, 2))
    sizes, capacities, start = [1, 2, 1, 1, 3, 1], [3, 4, 2, 3], np.array([0, 1, 2, 3, 0, 1])
    costs = {
        p: 2 * cost_of(flow, distance, p) + cost_of(walks, steps, p) / 2 + 7 * (p[2] != start[2])
        for p in itertools.product(range(4), repeat=6)
        if (np.bincount(p, sizes, 4) <= capacities).all()
        and p[0] in (1, 3)
        and max(distance[p[1], p[2]], distance[p[2], p[1]]) <= 30
        and min(distance[p[3], p[4]], distance[p[4], p[3]]) >= 5
        and (p != start).sum() <= 4
    }
    names = list("abcdef")
    result = qapx.solve(
        pd.DataFrame(flow, names, names),
        distance,
        also=[(pd.DataFrame(walks, names, names).iloc[::-1], steps)],
        weights=[2, 0.5],
        capacity=capacities,
        size=dict(zip(names, sizes, strict=True)),
        allow={"a": [1, 3]},
        within=[("b", "c", 30)],
        beyond=[("d", "e", 5)],
        start=start,
        max_moves=4,
        move_cost={"c": 7},
        top=5,
    )
    assert result.proven_optimal
    assert result.assignment == result.alternatives[0].assignment
    found = [costs[tuple(one.permutation)] for one in result.alternatives]
    assert found == [one.cost for one in result.alternatives] == sorted(costs.values())[:5]


def test_a_conflict_is_named():
    flow, distance = random_problem(4, 1)
    with pytest.raises(ValueError, match="0, 2 need room for 2"):
        qapx.solve(flow, distance, allow={0: 3, 2: [3]})
    with pytest.raises(ValueError, match="size lacks the facility 1"):
        qapx.solve(flow, distance, capacity=2, size={0: 1})
