"""Graph files that say what they are, in every command that reads one."""

from pathlib import Path

import pytest
from harness import error_of, run, run_json

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def save(name, text):
    Path(name).write_text(text, "utf-8")
    return name


def test_ranks_agree_on_directions_and_look_alikes_and_write_commas():
    rows = "Zo\u00eb,b,Undirected,1\n" + "b,c,Undirected,2\n" * 40 + '"Zoe\u0308",",",Directed,3\n'
    graph = save("g.csv", "Source,Target,Type,Id\n" + rows)
    done = run("graph", "bfs", graph, "--source", "c", "-o", "o.csv", "--csv", ranks=3)
    assert Path("o.csv").read_text("utf-8").splitlines() == [
        "vertex,value",
        '",",inf',
        "Zoe\u0308,inf",
        "Zo\u00eb,2",
        "b,1",
        "c,0",
    ]
    for remark in "Unicode normalisation", "41 edges are undirected and 1", "left out: 'Id'":
        assert done.stderr.count(remark) == 1
    assert "tabs" not in done.stderr


def test_flags_override_a_file_and_tabs_in_csv_are_warned_of():
    graph = save("g.txt", "# Undirected graph\n7 1 2\n7 2 3\n")
    done = run("graph", "bfs", graph, "--directed", "--ends", "3,2", "--source", 2, "-o", "o.csv")
    assert Path("o.csv").read_text() == "vertex\tvalue\n1\t1\n2\t0\n3\tinf\n"
    assert "add --csv for commas" in done.stderr


def test_a_replayed_konect_file_keeps_its_sides_and_times():
    graph = save("out.g", "% bip unweighted\n1 1 1 100\n2 1 1 200\n3 1 1 250\n")
    result = run_json("graph", "bfs", graph, "--window", 120, "--source", 2, ranks=2)
    assert (result["directed"], result["edges"], result["reached"]) == (False, 2, 3)


def test_match_reads_the_formats_and_can_override_them():
    pajek = save("a.net", "*Vertices 3\n*Edges\n1 2 2\n3 2 5\n")
    listed = save("b.txt", "x y {'weight': 3}\ny z {'weight': 4}\n")
    assert run_json("match", pajek, listed, "--undirected")["overlap"] == 2 * 3 + 5 * 4
    assert run_json("match", pajek, listed, "--directed")["overlap"] == 5 * 4


def test_flows_come_as_matrix_market_or_as_a_list_that_says_it_is_undirected():
    distance = save("d.csv", "0,1,4\n1,0,2\n4,2,0\n")
    for flow in (
        save("f.mtx", "%%MatrixMarket matrix coordinate integer symmetric\n3 3 2\n2 1 3\n3 2 8\n"),
        save("f.txt", "# Undirected graph\nfrom to flow\n1 2 3\n2 3 8\n"),
    ):
        assert run_json("--flow", flow, "--distance", distance)["cost"] == 2 * (8 * 1 + 3 * 2)
    piped = error_of("--flow", "-", "--distance", distance, input="digraph {\n1 -> 2\n}\n")
    assert "Graphviz's DOT" in piped


def test_map_reads_metis_a_joined_profile_and_a_chosen_column():
    # Ranks 0 and 2 exchange 14 bytes, 1 and 3 exchange 8, and 0 and 1 exchange 2.
    sent = [(0, 2, 14), (3, 1, 8), (0, 1, 2), (2, 2, 99)]
    profile = "".join(f"E\t{a}\t{b}\t{size} bytes\t1 msgs sent\t0,1\n" for a, b, size in sent)
    table = "".join(f"{a},{b},1,{size}\n" for a, b, size in sent)
    for words in (
        [save("t.graph", "4 3 1\n2 1 3 7\n1 1 4 4\n1 7\n2 4\n")],
        [save("all.prof", "# POINT TO POINT\n" + profile)],
        [save("t.csv", "from,to,messages,size\n" + table), "--weight", "size"],
    ):
        assert run_json("map", *words, "--nodes", 2)["cost"] == 14 + 8 + 10 * 2
