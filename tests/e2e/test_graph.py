"""qapx graph as users run it: published results, labels, the log, and bad input."""

import csv
import json
import os
import signal
import subprocess

import h5py
import numpy as np
import pytest
from harness import DATA, EXAMPLE, MPIRUN, command, error_of, finish, needs_data, run, run_json

GRAPHS = DATA / "graphs"
# CI gives each case one of the rank counts, in turn. QAPX_ALL_RANKS=1 gives it all four.
RANKS = [1, 2, 3, 8]


def on_ranks(cases):
    if os.environ.get("QAPX_ALL_RANKS"):
        return [(*case, ranks) for case in cases for ranks in RANKS]
    return [(*case, RANKS[i % len(RANKS)]) for i, case in enumerate(cases)]


def read_rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file, delimiter="\t"))


def values_of(tmp_path, *args, ranks=None):
    """The result's JSON, and its first column by vertex."""
    out = tmp_path / "values.tsv"
    result = run_json("graph", *args, "-o", out, ranks=ranks)
    return result, {row[0]: row[1] for row in read_rows(out)[1:]}


def graphalytics_cases():
    for kind, flags in (("dir", []), ("undir", ["--undirected"])):
        example = f"example/example-{kind}ected"
        source = ["--source", 1 if kind == "dir" else 2]
        for name, folder, own, examples in (
            ("bfs", "bfs", ["--source", 1], source),
            ("pagerank", "pr", ["--iterations", 14 if kind == "dir" else 26], ["--iterations", 2]),
            ("components", "wcc", [], []),
            ("cdlp", "cdlp", ["--iterations", 5], ["--iterations", 2]),
            ("lcc", "lcc", [], []),
            ("sssp", "sssp", ["--source", 1], source),
        ):
            graph = f"{folder}/{kind}-input" + (".e" if name == "sssp" else "")
            yield name, graph, [*own, *flags], f"{folder}/{kind}-output"
            yield name, f"{example}.e", [*examples, *flags], f"{example}-{folder.upper()}"


@needs_data
@pytest.mark.parametrize(
    ("name", "graph", "flags", "answer", "ranks"), on_ranks(sorted(graphalytics_cases(), key=str))
)
def test_graphalytics_cases(name, graph, flags, answer, ranks, tmp_path):
    folder = GRAPHS / "graphalytics"
    _, found = values_of(tmp_path, name, folder / graph, *flags, ranks=ranks)
    text = (folder / answer).read_text().replace("9223372036854775807", "inf")
    expected = {line.split()[0]: float(line.split()[1]) for line in text.splitlines()}
    tolerance = 1e-4 if name in ("pagerank", "sssp", "lcc") else 0
    assert {v: float(x) for v, x in found.items()} == pytest.approx(expected, rel=tolerance, abs=0)


# Vertices, components, the largest, diameter, effective diameter, top vertex and its PageRank.
REAL = [
    ("snap/wiki-Vote.txt", 7115, 24, 7066, 7, 3.776, "4037", 0.00460717),
    ("snap/p2p-Gnutella08.txt.gz", 6301, 2, 6299, 9, 5.486, "367", 0.00238791),
    ("temporal/CollegeMsg.txt.gz", 1899, 4, 1893, 8, 3.652, "32", 0.00599564),
    ("mtx/chesapeake.mtx", 39, 1, 39, 3, 1.946, "39", 0.0897200),
    ("dimacs/rome99.gr", 3353, 1, 3353, 54, 35.156, "1378", 0.000671308),
    ("metis/power.graph", 4941, 1, 4941, 46, 26.873, "4459", 0.00121472),
    ("metis/hep-th.graph", 8361, 1332, 5835, 19, 8.986, "87", 0.00106852),
    ("csv/flights-airport.csv", 305, 1, 305, 5, 2.772, "ATL", 0.0359502),
    ("metis/lesmis.graph", 77, 1, 77, 5, 3.325, "12", 0.0754301),
    ("mtx/netscience.mtx", 1589, 396, 379, 17, 8.542, "79", 0.00412899),
    ("mtx/GD01_b.mtx", 18, 1, 18, 6, 4.800, "3", 0.0735684),
    ("mtx/Ragusa16.mtx", 24, 1, 24, 4, 2.683, "11", 0.119896),
    ("mtx/west0067.mtx", 67, 1, 67, 4, 2.766, "20", 0.0394517),
]


@needs_data
@pytest.mark.parametrize(("facts", "ranks"), on_ranks([(facts,) for facts in REAL]), ids=str)
def test_real_graphs_have_their_known_figures(facts, ranks):
    name, vertices, components, largest, diameter, effective, top, rank = facts
    parts, ranked, hadi = (
        run_json("graph", algorithm, GRAPHS / name, ranks=ranks)
        for algorithm in ("components", "pagerank", "diameter")
    )
    assert (parts["vertices"], parts["components"]) == (vertices, components)
    assert parts["largest_component"] == largest
    assert parts["edges"] == ranked["edges"]
    assert ranked["top"][0] == {"vertex": top, "value": pytest.approx(rank, rel=1e-5)}
    assert hadi["effective_diameter"] == pytest.approx(effective, rel=0.05)
    assert 0.9 * diameter - 1 <= hadi["diameter"] <= diameter


@needs_data
@pytest.mark.parametrize("ranks", RANKS)
def test_distances_in_rome(ranks, tmp_path):
    path = GRAPHS / "dimacs" / "rome99.gr"
    result, found = values_of(tmp_path, "sssp", path, "--source", 1, ranks=ranks)
    assert (result["edges"], result["repeated_edges"]) == (8859, 11)
    assert (found["3353"], result["max_distance"]) == ("30305", 69102)
    assert sum(map(int, found.values())) == result["distance_sum"] == 116_006_476


@pytest.mark.parametrize("ranks", [None, 8])
def test_labels_come_back_in_order_on_more_ranks_than_vertices(ranks, tmp_path):
    path, out = tmp_path / "trips.csv", tmp_path / "out.tsv"
    path.write_text('from,to,km\n"Köln, Hbf",b,2\nb,7,0.5\n10,7,4\n7,10,1\nx,y,1\nb,7,3\n', "utf-8")
    run("graph", "apsp", path, "--weight", "km", "-o", out, ranks=ranks)
    rows = read_rows(out)
    assert rows[0] == ["vertex", "10", "7", "Köln, Hbf", "b", "x", "y"]
    assert rows[1] == ["10", "0", "1", "3.5", "1.5", "inf", "inf"]
    run("graph", "components", path, "-o", out, ranks=ranks)
    assert [row[1] for row in read_rows(out)] == ["value", "10", "10", "10", "10", "x", "x"]


@pytest.mark.parametrize("suffix", ["h5", "txt.gz"])
def test_a_generated_file_equals_the_generated_graph(suffix, tmp_path):
    path = tmp_path / f"rmat.{suffix}"
    run("generate", "rmat", 9, "--weighted", "--seed", 4, "-o", path)
    flags = ["--random-sources", 1, "--seed", 4]
    direct, expected = values_of(tmp_path, "sssp", "rmat:9", *flags)
    read, found = values_of(tmp_path, "sssp", path, *flags, "--devices", "0,0", ranks=3)
    assert found == expected
    assert (read["vertices"], read["edges"] + read["repeated_edges"]) == (512, 512 * 16)
    assert read["sources"] == direct["sources"]


def test_rmat_has_its_quadrants_chances():
    lines = run("generate", "rmat", 1, "--edge-factor", 1024).stdout.splitlines()
    edges = np.array([line.split() for line in lines if line[0].isdigit()], dtype=int)
    shares = np.sort(np.bincount(2 * edges[:, 0] + edges[:, 1])) / len(edges)
    assert shares == pytest.approx([0.05, 0.19, 0.19, 0.57], abs=0.03)


def test_a_generated_size_is_whole_in_any_spelling():
    assert run_json("graph", "components", "grid:1e1")["vertices"] == 100
    assert "whole number" in error_of("graph", "components", "grid:2.5")


def test_hops_in_a_grid_are_manhattan_distances(tmp_path):
    _, found = values_of(tmp_path, "bfs", "grid:60", "--source", 0, ranks=3)
    assert found == {str(v): str(v // 60 + v % 60) for v in range(3600)}


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_example_program_finds_widest_paths(ranks, tmp_path):
    random = np.random.default_rng(5)
    widths = random.integers(1, 99, (40, 40)) * (random.random((40, 40)) < 0.08)
    path, out = tmp_path / "pipes.txt", tmp_path / "out.tsv"
    path.write_text("".join(f"{u} {v} {widths[u, v]}\n" for u, v in np.argwhere(widths)))
    source = np.argwhere(widths)[0, 0]
    words = [*MPIRUN, "-n", ranks, EXAMPLE, "graph", "widest", path, "--source", source, "-o", out]
    subprocess.run(list(map(str, words)), check=True, capture_output=True, timeout=120)
    best = np.where(np.arange(40) == source, np.inf, 0)
    for _ in range(40):
        best = np.maximum(best, np.minimum(best[:, None], widths).max(axis=0))
    rows = read_rows(out)[1:]
    assert len(rows) > 30
    assert [float(width) for _, width in rows] == [best[int(v)] for v, _ in rows]


def test_the_example_program_spreads_an_idea(tmp_path):
    random = np.random.default_rng(2)
    ties = random.integers(1, 9, (60, 60)) * (random.random((60, 60)) < 0.045)
    np.fill_diagonal(ties, 0)
    path, out = tmp_path / "ties.txt", tmp_path / "out.tsv"
    path.write_text("".join(f"{u} {v} {ties[u, v]}\n" for u, v in np.argwhere(ties)))
    source = ties.sum(axis=1).argmax()
    finish([*MPIRUN, "-n", 3, EXAMPLE, "graph", "cascade", path, "--source", source, "-o", out])
    adopted = np.arange(60) == source
    for _ in range(60):
        adopted |= (adopted @ ties > 0) & (3 * (adopted @ ties) >= ties.sum(axis=0))
    assert 5 < adopted.sum() < 60
    assert [int(v) for v, value in read_rows(out)[1:] if value == "1"] == [*np.flatnonzero(adopted)]


def test_iterations_are_logged_and_reported(tmp_path):
    log, page = tmp_path / "runs.h5", tmp_path / "report.html"
    words = ["graph", "pagerank", "rmat:8", "--runs", 2, "--log", log]
    results = [run_json(*words, ranks=ranks) for ranks in (1, 2)]
    with h5py.File(log) as file:
        for name, result in zip(sorted(file["jobs"]), results, strict=True):
            table = file["jobs"][name]["runs/tables/iterations"]
            assert list(table["run"]) == [0] * result["iterations"] + [1] * result["iterations"]
            assert table["residual"][-1] == result["residual"] <= 1e-9 < table["residual"][-2]
            assert set(table["bytes"]) == {8 * result["ghosts"]}
            assert sum(file["jobs"][name]["runs/tables/traffic/bytes"]) == sum(table["bytes"])
    assert results[0]["ghosts"] == 0 < results[1]["ghosts"]
    stats = run_json("stats", log)
    assert [len(series["points"]) for series in stats["scaling"]] == [2]
    assert stats["predictions"] == []
    charts = run_json("report", log, "-o", page)["figures"]
    assert {"rmat-8-pagerank-residual.svg", "strong-scaling.svg"} <= set(charts)


def test_a_missed_tolerance_is_reported_with_the_values(tmp_path):
    out = tmp_path / "out.tsv"
    limits = ["--tolerance", 1e-12, "--iterations", 2]
    done = run("graph", "pagerank", "rmat:6", *limits, "-o", out, expect=3, ranks=2)
    assert "not converged after 2 iterations: the residual is" in done.stderr
    assert len(read_rows(out)) == 65


def test_a_signal_ends_with_the_values_written(tmp_path):
    out = tmp_path / "out.tsv"
    line = command("graph", "pagerank", "rmat:12", "--iterations", 10**6, "-o", out, "--json")
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as job:
        assert any("built in" in note for note in job.stderr)
        job.send_signal(signal.SIGTERM)
        result = json.loads(job.communicate(timeout=60)[0])
    assert (job.returncode, result["stop_reason"]) == (4, "signal")
    assert sum(float(row[1]) for row in read_rows(out)[1:]) == pytest.approx(1)


def test_a_failed_write_still_prints_the_result():
    done = run("graph", "components", "grid:300", "-o", "/dev/full", expect=1, ranks=2)
    assert "1 component" in done.stdout
    assert "No space left" in done.stderr


@pytest.mark.parametrize(
    ("text", "args", "cause"),
    [
        ("1 2\n" * 50 + "3\n" + "4 5\n", ["pagerank"], "g.txt:51"),
        ("1 2 1\n" * 50 + "2 3 -1\n", ["sssp", "--source", 1], "g.txt:51"),
        ("1 2\n", ["bfs", "--source", 9], "--source 9: the graph has no such vertex"),
        ("1 2\n", ["bfs"], "needs --source"),
        ("1 2\n", ["bfs", "--random-sources", 2], "only 1 vertices"),
        ("1 2\n", ["centrality"], "unknown algorithm"),
        ("1 2\n", ["pagerank", "--damping", 2], "from 0 to 1"),
        ("1 2\n", ["pagerank", "-o", "g.txt"], "name two files"),
        ("1 2 1e308\n2 3 1e308\n", ["sssp", "--source", 1], "add up to more"),
        ("1 2 1e-60\n", ["pagerank", "--weight", 3, "--precision", "single"], "overflowed"),
        ("p sp 900000000000 1\na 1 2 3\n", ["components"], "too large"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_bad_input_gets_one_message(text, args, cause, tmp_path):
    (tmp_path / "g.txt").write_text(text)
    assert cause in error_of("graph", args[0], "g.txt", *args[1:], ranks=3, cwd=tmp_path)


def test_one_huge_weight_does_not_make_the_search_blind(tmp_path):
    path = tmp_path / "grid.txt"
    run("generate", "grid", 100, "--weighted", "-o", path)
    plain = run_json("graph", "sssp", path, "--source", 0)
    path.write_text(path.read_text() + "0\t9999\t1e15\n")
    closed = run_json("graph", "sssp", path, "--source", 0)
    assert closed["distance_sum"] == plain["distance_sum"]
    assert closed["iterations"] == pytest.approx(plain["iterations"], abs=2)


def test_a_generated_graph_beyond_the_memory_is_refused():
    assert "too large" in error_of("graph", "pagerank", "rmat:38", ranks=2)
