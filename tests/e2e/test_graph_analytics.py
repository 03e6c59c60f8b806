"""The analysts' algorithms on real graphs, against NetworkX and SciPy."""

import gzip

import h5py
import networkx as nx
import pytest
from harness import DATA, error_of, needs_data, run, run_json
from test_graph import on_ranks, values_of

GRAPHS = DATA / "graphs"


def edge_list(name):
    with gzip.open(GRAPHS / name, "rt") as lines:
        return nx.DiGraph(line.split()[:2] for line in lines if line[0].isdigit())


def metis(name):
    rows = (GRAPHS / name).read_text().split("\n")
    count = int(rows[0].split()[0])
    return nx.Graph({str(v): rows[v].split() for v in range(1, count + 1)})


@pytest.fixture(scope="module")
def graphs():
    return {
        "temporal/CollegeMsg.txt.gz": edge_list("temporal/CollegeMsg.txt.gz"),
        "snap/p2p-Gnutella08.txt.gz": edge_list("snap/p2p-Gnutella08.txt.gz"),
        "metis/power.graph": metis("metis/power.graph"),
        "metis/hep-th.graph": metis("metis/hep-th.graph"),
    }


def groups_of(found):
    groups = {}
    for vertex, name in found.items():
        groups.setdefault(name, set()).add(vertex)
    return groups


def numbers(found):
    return {vertex: float(value) for vertex, value in found.items()}


@needs_data
@pytest.mark.parametrize(
    ("name", "ranks"), on_ranks([("temporal/CollegeMsg.txt.gz",), ("metis/hep-th.graph",)])
)
def test_cores_and_triangles(name, ranks, graphs, tmp_path):
    graph = graphs[name]
    result, found = values_of(tmp_path, "kcore", GRAPHS / name, ranks=ranks)
    assert numbers(found) == nx.core_number(graph)
    assert result["degeneracy"] == max(numbers(found).values())
    plain = graph.to_undirected()
    result, found = values_of(tmp_path, "lcc", GRAPHS / name, "--undirected", ranks=ranks)
    assert numbers(found) == pytest.approx(nx.clustering(plain))
    assert result["triangles"] == sum(nx.triangles(plain).values()) // 3
    assert result["transitivity"] == pytest.approx(nx.transitivity(plain))


@needs_data
def test_wiki_vote_has_snaps_figures():
    path = GRAPHS / "snap" / "wiki-Vote.txt"
    result = run_json("graph", "lcc", path, "--undirected", ranks=3)
    assert (result["triangles"], round(result["average_clustering"], 4)) == (608_389, 0.1409)
    assert run_json("graph", "scc", path, ranks=2)["largest_component"] == 1300


@needs_data
def test_strong_components_are_named_by_their_least_vertex(graphs, tmp_path):
    name = "snap/p2p-Gnutella08.txt.gz"
    _, found = values_of(tmp_path, "scc", GRAPHS / name, ranks=8)
    expected = nx.strongly_connected_components(graphs[name])
    assert groups_of(found) == {min(members, key=int): members for members in expected}


@needs_data
def test_betweenness_from_all_and_from_named_sources(graphs, tmp_path):
    path = GRAPHS / "csv" / "flights-airport.csv"
    flights = nx.DiGraph(line.split(",")[:2] for line in path.read_text().splitlines()[1:])
    _, found = values_of(tmp_path, "betweenness", path, ranks=3)
    assert numbers(found) == pytest.approx(nx.betweenness_centrality(flights))

    name, sources = "metis/power.graph", ["7", "4000"]
    flags = [word for source in sources for word in ("--source", source)]
    _, found = values_of(tmp_path, "betweenness", GRAPHS / name, *flags, ranks=2)
    grid = graphs[name]
    sampled = nx.betweenness_centrality_subset(grid, sources, grid, normalized=True)
    assert numbers(found) == pytest.approx({v: x * len(grid) / 2 for v, x in sampled.items()})


@needs_data
@pytest.mark.parametrize(("name", "ranks"), [("metis/power.graph", 3), ("metis/hep-th.graph", 2)])
def test_communities_are_as_good_as_networkxs_on_any_ranks(name, ranks, graphs, tmp_path):
    graph = graphs[name]
    result, found = values_of(tmp_path, "louvain", GRAPHS / name, ranks=ranks)
    groups = list(groups_of(found).values())
    assert result["communities"] == len(groups)
    assert result["modularity"] == pytest.approx(nx.community.modularity(graph, groups))
    theirs = nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=1))
    assert result["modularity"] > 0.99 * theirs
    assert all(nx.is_connected(graph.subgraph(members)) for members in groups)
    assert values_of(tmp_path, "louvain", GRAPHS / name)[1] == found


def test_figures_are_printed_and_logged(tmp_path):
    path, log = tmp_path / "g.txt", tmp_path / "runs.h5"
    path.write_text("a b\nb c\nc a\nc d\n")
    assert "Triangles" in run("graph", "lcc", path, "--log", log, ranks=2).stdout.title()
    with h5py.File(log) as file:
        (job,) = file["jobs"].values()
        figures = job["runs/tables/figures"]
        assert (figures["triangles"][0], figures["transitivity"][0]) == (1, 0.6)
    assert "at least 0" in error_of("graph", "louvain", path, "--resolution", -1, ranks=2)


def test_doubled_cores_are_warned_of(tmp_path):
    path = tmp_path / "g.txt"
    for text, flags, warned in (
        ("1 2\n2 1\n3 3\n", [], True),
        ("1 2\n2 1\n3 3\n", ["--undirected"], False),
        ("1 2\n2 1\n2 3\n", [], False),
    ):
        path.write_text(text)
        assert ("doubles all values" in run("graph", "kcore", path, *flags).stderr) == warned


def test_labels_that_swap_for_ever_do_not_converge_with_a_checkpoint(tmp_path):
    limits = ["--tolerance", 0, "--iterations", 9, "--checkpoint", tmp_path / "job.ckpt"]
    result = run_json("graph", "cdlp", "grid:2", *limits, expect=3)
    assert (result["converged"], result["residual"]) == (False, 4)


def test_the_log_counts_what_phases_send_between_their_programs(tmp_path):
    path, log = tmp_path / "g.txt", tmp_path / "runs.h5"
    path.write_text("".join(f"{v} {v * 7 % 90}\n{v} {v // 2}\n" for v in range(90)))
    run("graph", "scc", path, "--log", log, ranks=2)
    with h5py.File(log) as file:
        (job,) = file["jobs"].values()
        tables = job["runs/tables"]
        assert sum(tables["iterations/bytes"]) > 0.9 * sum(tables["traffic/bytes"])
