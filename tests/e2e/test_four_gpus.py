"""Every workload on four GPUs, which the preloaded shim of tests/shim makes out of one.

QAPX_CUDA_SHIM names the shim's library, and cuda-misuse lies beside it.
"""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import QAPX, command, finish, run

SHIM = os.environ.get("QAPX_CUDA_SHIM")
pytestmark = pytest.mark.skipif(not SHIM, reason="QAPX_CUDA_SHIM names no shim; it needs CUDA")

CAUGHT = 86
FOUR = ["--devices", "0,1,2,3"]
LAYOUTS = {
    "one": {},
    "peers": {"flags": FOUR},
    "no-peers": {"flags": FOUR, "peers": False},
    "ranks": {"ranks": 4},
}

SEARCH = "tai30a --no-target --seed 3 --searches 8 --bound-time 0.01 --iterations"
ROADS = "--network grid:16 --agents 2000"
WORKLOADS = {
    "ga": f"solve {SEARCH} 60 --algorithm ga",
    "memetic": f"solve {SEARCH} 200 --algorithm memetic --population 4 --phase 30",
    "tempering": f"solve {SEARCH} 60 --algorithm tempering --population 4 --phase 10",
    "map": "map {inputs}/bytes.csv --nodes 4 --sockets 2 --seed 1 --searches 8 --iterations 50",
    "pagerank": "graph pagerank {inputs}/sparse.txt --iterations 20",
    "rwr": "graph rwr rmat:10 --random-sources 3 --iterations 10",
    "hits": "graph hits rmat:10 --iterations 10",
    "components": "graph components {inputs}/edges.txt",
    "bfs": "graph bfs rmat:12 --random-sources 2",
    "sssp": "graph sssp {inputs}/edges.txt --random-sources 2",
    "apsp": "graph apsp rmat:6",
    "diameter": "graph diameter rmat:8 --sketches 8",
    "cdlp": "graph cdlp rmat:10",
    "lcc": "graph lcc rmat:10",
    "kcore": "graph kcore rmat:10",
    "scc": "graph scc {inputs}/edges.txt --directed",
    "betweenness": "graph betweenness rmat:8",
    "louvain": "graph louvain rmat:10",
    "updates": "graph sssp {inputs}/edges.txt --random-sources 1 --batch 50"
    " --updates {inputs}/updates.txt",
    "route": f"traffic route {ROADS} --planner astar:3,lrta:1",
    "simulate": f"traffic simulate {ROADS} --departures 0:00-0:05 --replan 0.1",
    "sst": "sst {inputs}/series.csv --window 20",
}


def under_shim(words, peers=True, **kwargs):
    variables = {"LD_PRELOAD": str(Path(SHIM).resolve()), "QAPX_SHIM_PEERS": str(int(peers))}
    return finish(words, env=os.environ | variables, **kwargs)


def run_in(layout, *args):
    how = LAYOUTS[layout]
    words = command(*args, *how.get("flags", []), "--json", ranks=how.get("ranks"))
    return json.loads(under_shim(words, how.get("peers", True)).stdout.splitlines()[-1])


def at_once(function, cases):
    """Starting a process on a GPU takes longer than these jobs."""
    with ThreadPoolExecutor(len(cases)) as pool:
        return dict(zip(cases, pool.map(function, cases), strict=True))


def cells_of(path):
    def cell(text):
        try:
            return float(text)
        except ValueError:
            return text

    return [cell(text) for text in re.split(r"[\s,]", path.read_text())]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    run("generate", "rmat", 10, "--weighted", "-o", folder / "edges.txt")
    run("generate", "series", 400, "--streams", 8, "-o", folder / "series.csv")
    lines = (folder / "edges.txt").read_text().splitlines()
    edges = [line.split() for line in lines if line[0].isdigit()]
    files = {
        # Ids this far apart are sorted, and not marked in a table.
        "sparse.txt": [f"{int(u) * 1000003} {int(v) * 1000003}" for u, v, _ in edges],
        "updates.txt": [f"- {u} {v}\n+ {v} {1000 + k} 2" for k, (u, v, _) in enumerate(edges[:75])],
        "bytes.csv": [",".join(str(i * j * 7919 % 97) for j in range(16)) for i in range(16)],
    }
    for name, rows in files.items():
        (folder / name).write_text("\n".join(rows) + "\n")
    return folder


@pytest.mark.parametrize("workload", WORKLOADS)
def test_four_cards_give_the_result_of_one(workload, inputs, tmp_path):
    args = [word.format(inputs=inputs) for word in WORKLOADS[workload].split()]

    def result_in(layout):
        run_in(layout, *args, "-o", tmp_path / f"{layout}.txt")
        return cells_of(tmp_path / f"{layout}.txt")

    exchanges = args[0] in ("graph", "traffic")
    results = at_once(result_in, [name for name in LAYOUTS if exchanges or name != "no-peers"])
    expected = results.pop("one")
    assert len(expected) > 16
    for layout, cells in results.items():  # Parts add in another order.
        assert cells == pytest.approx(expected, rel=1e-7, nan_ok=True), layout


@pytest.mark.parametrize("words", ["pagerank rmat:23", "hits rmat:23 --precision single"])
def test_one_or_two_cards_with_tiles_score_as_four_without(words):
    def top_on(cards):
        return run_in("one", "graph", *words.split(), "--iterations", 5, "--devices", cards)["top"]

    one, two, four = at_once(top_on, ["0", "0,1", "0,1,2,3"]).values()
    expected = [{**best, "value": pytest.approx(best["value"], rel=1e-5)} for best in four]
    assert one == expected and two == expected


def test_a_proof_runs_on_four_cards():
    for result in at_once(
        lambda layout: run_in(layout, "tai17a", "--exact"), ["peers", "ranks"]
    ).values():
        assert result["lower_bound"] == 491812 and result["proof"]["dnn_nodes"] > 4


def test_tuning_runs_on_four_cards(tmp_path):
    """Tuning a graph takes one device for each rank."""

    def tune(case):
        layout, *subject = case
        profile = tmp_path / f"{layout}{subject[0]}.csv"
        limits = ["--max-trials", 3, "--confirm", 2, "--profile", profile]
        result = run_in(layout, "tune", *subject, *limits)
        assert result["trials"] >= 1 and result["default_cost"] > 0

    at_once(tune, [("peers", "--qap", "tai12a"), ("ranks", "--qap", "tai12a")])
    tune(("ranks", "--graph", "rmat:10"))


def test_slots_and_ranks_take_a_card_each():
    for info in at_once(lambda layout: run_in(layout, "info"), ["peers", "ranks"]).values():
        assert [row["device"] for row in info["devices"]] == [0, 1, 2, 3]
        assert not [warning for warning in info["warnings"] if "share GPU" in warning]


def test_each_slot_has_the_identity_of_its_own_card():
    """A second rank on one card is the rival of just the slot that has the same identity."""

    def first_shared(card):
        second = [":", "-n", 1, QAPX, "info", "--devices", card]
        done = under_shim([*command("info", *FOUR, ranks=1), *second])
        return re.findall(r"share GPU (\d)", done.stdout)

    assert [first_shared(card) for card in (1, 2, 3)] == [["1"], ["2"], ["3"]]


def misuse(case, **kwargs):
    return under_shim([Path(SHIM).resolve().with_name("cuda-misuse"), case], **kwargs)


def test_the_shim_catches_planted_misuse():
    complaints = {
        "stream": r"copy_word.*stream is card 2's, but card 1 is current",
        "event": r"cudaEventRecord.*event is card 2's",
        "memset": r"cudaMemsetAsync.*fills memory of card 2",
        "copy": r"cudaMemcpyAsync.*from card 2 to the host",
        "argument": r"copy_word.*\n  argument 0, offset 8, points into card 2",
        "constant": r"copy_word_by_constant.*\n  constant memory, offset 8, points into card 2",
    }
    for case, done in at_once(lambda case: misuse(case, expect=CAUGHT), complaints).items():
        assert re.search(complaints[case], done.stderr), done.stderr


def test_the_shim_allows_unused_pointers_and_enabled_peers():
    assert [done.stdout for done in at_once(misuse, ["none", "peer"]).values()] == ["102\n"] * 2
    assert "PeerAccessUnsupported" in misuse("peer", peers=False, expect=1).stderr
