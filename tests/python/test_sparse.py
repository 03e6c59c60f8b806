"""qapx.match, and qapx.solve on sparse problems."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import qapx
import scipy.sparse


def relabelled(graph, seed=1):
    names = dict(
        zip(
            graph,
            (f"v{k}" for k in np.random.default_rng(seed).permutation(len(graph))),
            strict=True,
        )
    )
    copy = type(graph)()
    copy.add_nodes_from(sorted(names.values()))
    copy.add_edges_from((names[u], names[v], data) for u, v, data in graph.edges(data=True))
    return copy, names


def test_an_isomorphism_is_found_in_every_form():
    graph = nx.gnm_random_graph(300, 1500, seed=1)
    copy, names = relabelled(graph)
    found = qapx.match(graph, copy)
    assert (found.mapping, found.overlap, found.proven_optimal) == (names, 1500, True)
    assert found.support["matched"].tolist() == [degree for _, degree in graph.degree]
    a, b = (scipy.sparse.csr_matrix(nx.to_numpy_array(g)) for g in (graph, copy))
    assert qapx.match(a, b).overlap == 3000
    assert (qapx.match(a, b.toarray(), undirected=True).partners == found.partners).all()
    frames = [nx.to_pandas_edgelist(g) for g in (graph, copy)]
    assert qapx.match(*frames, undirected=True).mapping == names


@pytest.mark.parametrize("sizes", [(5, 7), (7, 5)])
def test_options_agree_with_brute_force(sizes):
    random = np.random.default_rng(sizes[0])
    a, b = (random.integers(0, 4, (n, n)) for n in sizes)
    alike = random.integers(0, 9, sizes)
    groups = [k % 2 for k in range(sizes[0])], [k % 2 for k in range(sizes[1])]

    def score(p):
        real = [v for v in range(sizes[0]) if 0 <= p[v] < sizes[1]]
        if p[1] != 3 or any(v % 2 != p[v] % 2 for v in real):
            return -1
        return sum(a[u, v] * b[p[u], p[v]] for u in real for v in real) + sum(
            alike[v, p[v]] for v in real
        )

    found = qapx.match(a, b, seeds={1: 3}, similarity=alike, groups=groups)
    assert found.score == score(found.partners) == max(map(score, itertools.permutations(range(7))))
    assert len(found.mapping) == 5


def test_a_match_is_logged_saved_and_started_from(tmp_path):
    a, b = (nx.gnm_random_graph(200, 800, seed=seed) for seed in (1, 2))
    files = {"checkpoint": tmp_path / "c", "log": tmp_path / "runs.h5"}
    first = qapx.match(a, b, iterations=500, seed=1, **files)
    assert first.overlap == sum(b.has_edge(*map(first.mapping.get, edge)) for edge in a.edges)
    assert len(qapx.read_log(files["log"])) == 1
    assert qapx.match(a, b, iterations=500, resume=files["checkpoint"]).overlap == first.overlap
    assert qapx.match(a, b, iterations=1, start=first.mapping).overlap >= first.overlap
    assert qapx.match(a, b, time_limit=100, callback=lambda _: True).stop_reason == "callback"


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"seeds": {0: 9}}, "no vertex of b 9"),
        ({"seeds": [(0, 1), (1, 1)]}, "contradictory pins"),
        ({"groups": {0: "x"}}, "has none"),
        ({"groups": [1, 2]}, "a group for each vertex"),
        ({"similarity": np.ones((2, 2))}, "similarity must have the shape"),
        ({"members": ["luck"]}, "give some of"),
    ],
)
def test_bad_input_is_a_value_error(keywords, message):
    with pytest.raises(ValueError, match=message):
        qapx.match(nx.path_graph(4), nx.path_graph(4), **keywords)


def test_a_large_mesh_stays_sparse():
    mesh, _ = relabelled(nx.grid_2d_graph(100, 60))
    points = pd.DataFrame(np.indices((60, 100)).reshape(2, -1).T, columns=["x", "y"])
    result = qapx.solve(mesh, coordinates=points, metric="manhattan")
    assert (result.cost, result.proven_optimal) == (2 * mesh.number_of_edges(), True)
    assert result.members[0]["name"] == "embedding"


def test_a_hierarchy_keeps_cliques_together():
    flow = nx.to_numpy_array(relabelled(nx.caveman_graph(80, 4))[0], dtype=int)
    parts = np.column_stack([np.arange(400) // 8, np.arange(400) // 4])
    result = qapx.solve(scipy.sparse.csr_matrix(flow), hierarchy=(parts, [9, 3, 1]), seed=1)
    assert result.cost == flow.sum()
    sockets = result.permutation // 4
    assert (flow[sockets[:, None] != sockets] == 0).all()


def test_dense_arrays_of_graphs_are_matched_however_they_are_posed():
    graph = nx.gnm_random_graph(200, 1000, seed=2)
    a, b = (nx.to_numpy_array(g, dtype=int) for g in (graph, relabelled(graph)[0]))
    assert qapx.quadratic_assignment(a, b, options={"maximize": True}).fun == 2000
    assert qapx.solve(a, 1 - b - np.eye(200, dtype=int)).cost == 0


def test_hubs_spoil_neither_a_match_nor_a_mesh():
    graph = nx.complete_bipartite_graph(3, 5000)
    assert (
        qapx.match(graph, relabelled(graph)[0], members=["embedding"], iterations=100).overlap
        == 15000
    )
    mesh = nx.grid_2d_graph(40, 40)
    mesh.add_weighted_edges_from(
        ((20, 20), v, 1e-6) for v in list(mesh) if not mesh.has_edge(v, (20, 20))
    )
    points = np.indices((40, 40)).reshape(2, -1).T / 10
    result = qapx.solve(relabelled(mesh)[0], coordinates=points, members=["spectral"], seed=1)
    assert result.cost < 1.03 * 2 * 3120 / 10
