"""qapx match, against brute force, planted matches and the public pairs."""

import csv
import itertools
import random
import signal
import subprocess
import time
from pathlib import Path

import h5py
import pytest
from harness import DATA, command, error_of, needs_data, run, run_json, signal_one_rank

MATCHING = DATA / "matching"

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def save(name, rows, head="", separator=" "):
    Path(name).write_text(head + "".join(separator.join(map(str, row)) + "\n" for row in rows))
    return name


def pairs_in(name):
    with Path(name).open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["a", "b"]
    return dict(rows)


def random_arcs(n, count, seed):
    draw = random.Random(seed)
    return {(k % n, draw.randrange(n)): draw.randint(1, 9) for k in range(count)}


def rows_of(arcs, name=lambda v: v):
    return [(name(u), name(v), weight) for (u, v), weight in arcs.items()]


def noisy_copy(n=300):
    """Two files, and the true match."""
    arcs = random_arcs(n, 8 * n, 1)
    names = random.Random(2).sample(range(n), n)
    save("a.txt", rows_of(arcs))
    save("b.txt", [row for k, row in enumerate(rows_of(arcs, names.__getitem__)) if k % 10])
    return {str(v): str(names[v]) for v in range(n)}


@pytest.mark.parametrize(("m", "n", "ranks"), [(6, 6, None), (5, 7, 2), (7, 5, 3)])
def test_small_pairs_get_the_overlap_of_brute_force(m, n, ranks):
    a, b = random_arcs(m, 16, m), random_arcs(n, 20, 10 + n)
    best = max(
        sum(weight * b.get((p[u], p[v]), 0) for (u, v), weight in a.items())
        for p in itertools.permutations(range(max(m, n)), m)
    )
    first = save("a.csv", rows_of(a, "=v{}".format), "source,target,synapses\n", ",")
    result = run_json(
        "match",
        first,
        save("b.txt", rows_of(b)),
        "--weight",
        "synapses",
        "-o",
        "m.csv",
        ranks=ranks,
    )
    p = {int(left.removeprefix("'=v")): int(right) for left, right in pairs_in("m.csv").items()}
    assert len(p) == len(set(p.values())) == min(m, n)
    found = sum(weight * b.get((p.get(u), p.get(v)), 0) for (u, v), weight in a.items())
    assert result["overlap"] == found == best
    assert result["proven_optimal"]


def test_an_undirected_edge_counts_once_in_any_format():
    edges = [(1, 2), (2, 3), (3, 4), (2, 4), (4, 5)]
    files = [
        save("both.txt", [*edges, *((v, u) for u, v in edges), edges[0]], "# a comment\n"),
        save(
            "a.mtx",
            [(v, u) for u, v in edges],
            "%%MatrixMarket matrix coordinate pattern symmetric\n5 5 5\n",
        ),
        save("a.graph", [[2], [1, 3, 4], [2, 4], [3, 2, 5], [4]], "5 5\n"),
    ]
    for a, b in itertools.combinations(files, 2):
        assert run_json("match", a, b, "--undirected")["overlap"] == 5
    assert run_json("match", *files[1:])["overlap"] == 5
    one_way = save("one.txt", edges)
    assert "add --undirected" in run("match", one_way, one_way).stderr


def test_seeds_groups_and_similarities_count_and_the_support_is_written():
    ring = save("ring.txt", [(f"v{k}", f"v{(k + 1) % 12}") for k in range(12)])
    words = ["match", ring, ring, "-o", "m.csv", "--iterations", 3000, "--seed", 1]
    run(*words, "--seeds", save("seeds.csv", [("v5", "v0")], "b,a\n", ","), "--support", "s.csv")
    assert pairs_in("m.csv") == {f"v{k}": f"v{(k + 5) % 12}" for k in range(12)}
    assert Path("s.csv").read_text().splitlines()[:2] == [
        "a,b,edges,matched,overlap",
        "v0,v5,2,2,2",
    ]

    result = run_json(*words, "--similarity", save("alike.txt", [("v1", "v4", 0.5)]))
    assert (result["overlap"], result["cost"], pairs_in("m.csv")["v0"]) == (12, 12.5, "v3")

    kinds = [(f"v{k}", "big", "odd" if k % 2 else "even") for k in range(13)]
    groups = ["--groups", save("kinds.csv", kinds, "id,size,kind\n", ","), "--group-column", "kind"]
    assert run_json(*words, *groups, "--similarity", "alike.txt")["cost"] == 12
    assert int(pairs_in("m.csv")["v0"][1:]) % 2 == 0


@pytest.mark.parametrize(
    ("flag", "text", "message"),
    [
        ("--seeds", "x,y\ny,nobody\n", "bad:2: column 2: there is no vertex of B"),
        ("--seeds", "x,y\nz,y\n", "bad:2: column 2: 'y' has another partner"),
        ("--similarity", "x,y,much\n", "bad:1: column 3"),
        ("--groups", "x,1\ny,1\n", "vertex 'z' has no row"),
        ("--groups", "x,1\ny,1\nz,1\nx,2\n", "bad:4: 'x' has another group"),
        ("--start", "a,b\nw,x\n", "bad:2: column 1"),
    ],
)
def test_a_bad_table_names_its_line(flag, text, message):
    graph = save("g.txt", ["xy", "yz"])
    Path("bad").write_text(text)
    assert message in error_of("match", graph, graph, flag, "bad", "-o", "m.csv", ranks=2)
    assert not Path("m.csv").exists()


def test_bad_usage_is_refused():
    graph = save("g.txt", ["xy", "yz"])
    assert "two graphs" in error_of("match", graph)
    assert "give some of embedding" in error_of("match", graph, graph, "--members", "luck")
    assert "none of these suits" in error_of("match", graph, graph, "--members", "bisection")
    assert "graph A" in error_of("match", graph, graph, "--support", graph)


def test_ranks_find_a_planted_match_and_log_it():
    truth = noisy_copy()
    words = ["match", "a.txt", "b.txt", "--iterations", 20000, "--searches", 2, "--seed", 1]
    result = run_json(*words, "-o", "m.csv", "--log", "runs.h5", ranks=3)
    assert pairs_in("m.csv") == truth
    assert result["matched_edges"] == result["edges"][1]
    assert {"growth", "softassign"} & {member["name"] for member in result["members"]}
    with h5py.File("runs.h5") as log:
        assert len(log["jobs"]) == 1
    assert run_json("stats", "runs.h5")["count"] == 1
    kept = run_json("match", "a.txt", "b.txt", "--start", "m.csv", "--iterations", 1)
    assert kept["overlap"] == result["overlap"]


def test_a_signal_leaves_a_checkpoint_that_resumes_on_other_ranks():
    save("a.txt", rows_of(random_arcs(500, 2000, 1)))
    save("b.txt", rows_of(random_arcs(500, 2000, 2)))
    words = ["match", "a.txt", "b.txt", "--checkpoint", "c", "--checkpoint-interval", 0.2]
    with subprocess.Popen(command(*words, "--time-limit", 100, "-o", "m.csv", ranks=2)) as job:
        while not Path("c").exists() and job.poll() is None:
            time.sleep(0.05)
        signal_one_rank(job, signal.SIGUSR1)
        assert job.wait(timeout=60) == 4
    stopped = run_json("match", "a.txt", "b.txt", "--start", "m.csv", "--target", 0)
    resumed = run_json("match", "a.txt", "b.txt", "--resume", "c", "--target", 0, ranks=3)
    assert resumed["overlap"] == stopped["overlap"]
    assert "another instance" in error_of("match", "b.txt", "a.txt", "--resume", "c")


@needs_data
def test_the_noisy_yeast_network_is_matched():
    names = random.Random(1).sample(range(1004), 1004)
    noisy = (line.split() for line in (MATCHING / "yeast25_Y2H1.txt").read_text().splitlines())
    shuffled = save("b.txt", sorted(sorted([names[int(u)], names[int(v)]]) for u, v in noisy))
    words = ["--undirected", "--target", 8240, "--iterations", 100_000, "--seed", 1]
    result = run_json("match", MATCHING / "yeast0_Y2H1.txt", shuffled, *words)
    assert 8240 <= result["overlap"] <= result["upper_bound"] == 8323


def test_a_square_table_is_an_adjacency_matrix():
    rows = [("x", 0, 3, 0, 1), ("y", 0, 0, 2, 0), ("z", 0, 0, 0, 8), ("w", 0, 0, 0, 0)]
    labelled = save("labelled.csv", rows, ",x,y,z,w\n", ",")
    done = run("match", labelled, save("plain.txt", [row[1:] for row in rows]), "-o", "m.csv")
    assert "overlap 78," in done.stdout
    assert "plain.txt is square" in done.stderr
    assert pairs_in("m.csv") == {"x": "1", "y": "2", "z": "3", "w": "4"}


def test_only_the_files_own_ids_name_vertices():
    a, b = save("a.txt", [(101, 102), (102, 103)]), save("b.txt", [(1, 2), (2, 3)])
    assert "no vertex of A '2'" in error_of("match", a, b, "--seeds", save("s", [(2, 2)]))
    groups = save("g", zip([101, 102, 103, 1, 2, 3], "xyzzyx", strict=True))
    run("match", a, b, "--groups", groups, "-o", "m.csv")
    assert pairs_in("m.csv") == {"101": "3", "102": "2", "103": "1"}
    path = save("p.txt", ["ab", "bc"])
    assert (
        "read as the header" in run("match", path, path, "--seeds", save("s", ["ab", "cc"])).stderr
    )
