"""qapx.graph against NetworkX and SciPy."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from qapx import graph
from scipy.sparse import csgraph


def random_graph(kind, seed):
    """With mixed labels, loops, repeated edges and a vertex without any."""
    rng = np.random.default_rng(seed)
    labels = [*range(10), *"abcdefghij", (1, 2)]
    g = kind()
    g.add_node("alone")
    for u, v in rng.integers(len(labels), size=(60, 2)):
        g.add_edge(labels[u], labels[v], weight=int(rng.integers(1, 9)))
    return g


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("weight", ["weight", None])
def test_the_answers_are_networkxs(kind, weight):
    g = random_graph(kind, 1)
    close = {"weight": weight, "tol": 1e-13, "max_iter": 1000}
    assert graph.pagerank(g, weight=weight) == pytest.approx(nx.pagerank(g, **close), abs=1e-8)
    walked = nx.pagerank(g, 0.7, {(1, 2): 1}, **close)
    assert graph.rwr(g, (1, 2), damping=0.7, weight=weight) == pytest.approx(walked, abs=1e-8)
    lengths = dict(nx.all_pairs_dijkstra_path_length(g, weight=weight))
    expected = {u: {v: lengths[u].get(v, np.inf) for v in g} for u in g}
    assert graph.apsp(g, weight=weight) == expected
    assert graph.sssp(g, ["b", 3], weight=weight) == {"b": expected["b"], 3: expected[3]}
    assert weight or graph.bfs(g, "a") == expected["a"]
    groups = graph.components(g)
    for members in nx.connected_components(g.to_undirected()):
        assert {v for v in g if groups[v] in members} == members
        assert len({groups[v] for v in members}) == 1


def parts_of(labels):
    return {frozenset(v for v in labels if labels[v] == name) for name in labels.values()}


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiDiGraph])
def test_the_analysts_algorithms_are_networkxs(kind):
    g = random_graph(kind, 4)
    simple = nx.DiGraph(g) if g.is_directed() else nx.Graph(g)
    simple.remove_edges_from(list(nx.selfloop_edges(simple)))
    assert graph.kcore(g) == nx.core_number(simple)
    assert graph.triangles(g) == nx.triangles(simple.to_undirected())
    assert graph.lcc(g, undirected=True) == pytest.approx(nx.clustering(simple.to_undirected()))
    strong = nx.strongly_connected_components(simple.to_directed())
    assert parts_of(graph.scc(g)) == set(map(frozenset, strong))
    assert graph.betweenness(g) == pytest.approx(nx.betweenness_centrality(simple))


def test_the_doubled_cores_of_a_symmetric_matrix_are_warned_of():
    triangle = np.ones((3, 3))
    with pytest.warns(UserWarning, match="undirected=True"):
        assert list(graph.kcore(triangle)) == [4, 4, 4]
    assert list(graph.kcore(triangle, undirected=True)) == [2, 2, 2]


def test_sampled_betweenness_is_unbiased():
    g = nx.karate_club_graph()
    halves = [graph.betweenness(g, source=range(k, 34, 2)) for k in (0, 1)]
    mean = {v: (halves[0][v] + halves[1][v]) / 2 for v in g}
    assert halves[0] != halves[1] and mean == pytest.approx(nx.betweenness_centrality(g))
    drawn = [graph.betweenness(g, random_sources=5, seed=seed) for seed in (1, 1, 2)]
    assert drawn[0] == pytest.approx(drawn[1]) and drawn[0] != pytest.approx(drawn[2])


@pytest.mark.parametrize(("weight", "resolution"), [("weight", 1), (None, 1), (None, 2.5)])
def test_communities(weight, resolution):
    g = nx.les_miserables_graph()
    labels, modularity = graph.louvain(g, weight=weight, resolution=resolution)
    settings = {"weight": weight, "resolution": resolution}
    assert modularity == pytest.approx(nx.community.modularity(g, parts_of(labels), **settings))
    theirs = nx.community.louvain_communities(g, seed=1, **settings)
    assert modularity > 0.98 * nx.community.modularity(g, theirs, **settings)
    assert all(nx.is_connected(g.subgraph(members)) for members in parts_of(labels))


def test_label_propagation_finds_cliques_and_makes_the_rounds_asked_for():
    assert graph.cdlp(nx.caveman_graph(3, 4)) == {v: v // 4 * 4 for v in range(12)}
    assert graph.cdlp([("a", "b")], iterations=3) == {"a": "b", "b": "a"}


def test_hits_and_the_diameter():
    g = random_graph(nx.DiGraph, 2)
    for ours, theirs in zip(graph.hits(g), nx.hits(g, tol=1e-12), strict=True):
        assert ours == pytest.approx(theirs, abs=1e-6)
    found = graph.diameter(nx.path_graph(20), sketches=256)
    assert 17 <= found.at_least <= 19 and found.radii[0] > found.radii[10]


def test_each_form_of_a_graph_gets_its_own_kind_of_answer():
    matrix = scipy.sparse.random(30, 30, 0.1, random_state=1, format="coo")
    expected = csgraph.dijkstra(matrix, indices=[4, 7])
    rows = np.column_stack([matrix.row, matrix.col, matrix.data])
    for form in matrix, matrix.tocsc(), matrix.toarray(), rows:
        assert graph.sssp(form, [4, 7]) == pytest.approx(expected)
    assert graph.sssp(matrix, 4, undirected=True) == pytest.approx(
        csgraph.dijkstra(matrix, False, 4)
    )

    names = np.array([f"v{k}" for k in range(30)])
    table = pd.DataFrame({"km": matrix.data, "To": names[matrix.col], "From": names[matrix.row]})
    square = pd.DataFrame(matrix.toarray(), names, names)[names[::-1]]
    for found in graph.sssp(table, "v4", weight="km"), graph.sssp(square, "v4"):
        assert found[names].to_numpy() == pytest.approx(expected[0])
    assert graph.sssp(square, ["v4", "v7"]).loc["v7", names].to_numpy() == pytest.approx(
        expected[1]
    )
    with pytest.warns(UserWarning, match="'km'"):
        graph.sssp(table, "v4")
    assert graph.bfs([("a", "b"), ("b", "c")], "b") == {"a": np.inf, "b": 0, "c": 1}
    assert graph.bfs(nx.Graph([(5, 7), (7, 9)]).edges, 5) == {5: 0, 7: 1, 9: 2}
    with pytest.warns(UserWarning, match="'length'"):
        graph.sssp(nx.Graph([(0, 1, {"length": 7})]), 0)
    free = scipy.sparse.csr_array(([0.0, 1.0], ([0, 1], [1, 2])), shape=(3, 3))
    assert list(graph.sssp(free, 0)) == list(csgraph.dijkstra(free, indices=0)) == [0, 0, 1]
    assert graph.pagerank(nx.empty_graph(4)) == pytest.approx(dict.fromkeys(range(4), 0.25))


def test_a_callback_stops_and_a_miss_is_warned_of():
    g = random_graph(nx.DiGraph, 3)
    seen = []
    graph.pagerank(g, callback=lambda news: seen.append(news.iterations) or len(seen) == 3)
    assert seen[:3] == [1, 2, 3] and len(seen) <= 4
    with pytest.warns(RuntimeWarning, match="not converged after 2 iterations"):
        graph.pagerank(g, iterations=2, tolerance=1e-12)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: graph.bfs(nx.path_graph(3), "x"), "source: there is no vertex 'x'"),
        (lambda: graph.bfs(np.eye(4), 4), "they are 0 to 3"),
        (lambda: graph.sssp([(0, 1, -2)], 0), "has the weight -2"),
        (lambda: graph.sssp([(0, 1, np.nan)], 0), "is nan"),
        (lambda: graph.sssp(nx.path_graph(3), 0, weight="km"), "attribute 'km'"),
        (lambda: graph.pagerank(pd.DataFrame(np.eye(3), columns=list("abc"))), "may be a matrix"),
        (lambda: graph.pagerank("edges.txt"), "read the file first"),
        (lambda: graph.pagerank(nx.Graph()), "no vertex"),
        (lambda: graph.pagerank(np.ones((4, 5))), "has the shape"),
        (lambda: graph.pagerank(np.array([[0, -1]])), "whole numbers from 0"),
        (lambda: graph.pagerank(np.array([[0, 10**14]])), "too large|limit"),
        (lambda: graph.pagerank(np.eye(4), damping=2), "^damping 2: give"),
        (lambda: graph.betweenness([(0, 1)], source=1), "no source has an outgoing edge"),
        (lambda: graph.louvain(np.eye(4), resolution=-1), "^resolution -1: give"),
        (lambda: graph.betweenness(nx.path_graph(3), source=[0, "x"]), "there is no vertex 'x'"),
        (lambda: graph.pagerank(pd.DataFrame({"from": [1, None], "to": [2, 3]})), "row 1"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
