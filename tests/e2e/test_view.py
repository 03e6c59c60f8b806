"""qapx graph --view: the frames, pause and step, the guards, and the page in a browser."""

import contextlib
import functools
import html
import json
import random
import re
import signal
import socket
import subprocess
import time
from collections import Counter

import pytest
from harness import error_of, run_json
from viewing import CHROMIUM, needs_chromium, refusal, serving

MARKUP = "<img/src=x><b>&amp;</script>"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    if refusal():
        pytest.skip("qapx was built without cpp-httplib")
    monkeypatch.chdir(tmp_path)


viewed = functools.partial(serving, "graph")


def write(name, lines):
    with open(name, "w") as file:
        file.writelines(f"{line}\n" for line in lines)


def random_edges(draw, count, vertices):
    return {tuple(f"v{draw.randrange(vertices)}" for _ in "uv") for _ in range(count)}


def check_excerpt(excerpt, algorithm, edges):
    """Compares it with the edges themselves, and with the values that -o wrote."""
    with open("out.tsv") as file:
        values = dict(line.split() for line in file.readlines()[1:])
    labels = [vertex["label"] for vertex in excerpt["vertices"]]
    assert len(set(labels)) == 100
    arcs = [(labels[u], labels[v]) for u, v in excerpt["arcs"]]
    if algorithm in ("components", "louvain"):
        assert [vertex["group"] for vertex in excerpt["vertices"]] == [values[v] for v in labels]
        edges = edges | {(v, u) for u, v in edges}
        arcs += [(v, u) for u, v in arcs]
        order = Counter(v for _, v in edges)
    else:
        shown = [vertex["value"] for vertex in excerpt["vertices"]]
        assert shown == pytest.approx([float(values[v]) for v in labels])
        order = {v: float(x) * (-1 if algorithm == "sssp" else 1) for v, x in values.items()}
    assert [order[v] for v in labels] == sorted(order.values(), reverse=True)[:100]
    assert sorted(arcs) == sorted((u, v) for u, v in edges if u != v and {u, v} <= {*labels})
    assert len(arcs) > 50


@pytest.mark.parametrize(
    "algorithm, ranks, changes",
    [
        ("pagerank", None, False),
        ("sssp", 3, False),
        ("components", 2, False),
        ("louvain", 2, False),
        ("betweenness", None, False),
        ("pagerank", 3, True),
        ("components", None, True),
    ],
)
def test_the_excerpt_is_the_top_of_the_result_with_its_arcs(algorithm, ranks, changes):
    draw = random.Random(5)
    edges = random_edges(draw, 1200, 300)
    write("g.txt", (f"{u} {v}" for u, v in sorted(edges)))
    flags = ["--source", min(edges)[0]] if algorithm == "sssp" else []
    if changes:
        gone, new = draw.sample(sorted(edges), 300), random_edges(draw, 900, 400)
        write("u.txt", [f"- {u} {v}" for u, v in gone] + [f"+ {u} {v}" for u, v in sorted(new)])
        edges = edges.difference(gone) | new
        flags += ["--updates", "u.txt", "--batch", 200]
    elif algorithm == "pagerank":
        flags += ["--checkpoint", "job.ckpt"]  # Such a run hands its result over by another way.
    flags += ["-o", "out.tsv", "--view-linger", 100]
    with viewed(algorithm, "g.txt", *flags, ranks=ranks) as view:
        frame = view.last_frame()
    check_excerpt(frame["excerpt"], algorithm, edges)
    assert frame["figures"]["Edges"] == str(len(edges))
    assert ("Modularity" in frame["figures"]) == (algorithm == "louvain")


def test_a_stream_steps_by_batches_and_a_signal_ends_its_pause():
    write("g.txt", ["a b"])
    write("u.txt", (f"+ a n{i}" for i in range(9)))
    with viewed("bfs", "g.txt", "--source=a", "--updates=u.txt", "--batch=2", "--view-paused") as v:
        assert len(v.after_batch(0)["excerpt"]["vertices"]) == 2
        for batch in (1, 2):
            v.order("step")
            assert len(v.after_batch(batch)["excerpt"]["arcs"]) == 1 + 2 * batch
        v.job.send_signal(signal.SIGTERM)
        assert v.job.wait(60) == 4
        assert len(v.job.stdout.readlines()) == 2


def test_a_run_steps_by_iterations_and_comes_to_the_same_result():
    with viewed("pagerank", "rmat:8", "--json", "--view-paused", ranks=2) as view:
        assert [chart["title"] for chart in view.at_iteration(1)["charts"]] == ["Convergence"]
        view.order("step")
        view.at_iteration(2)
        assert view.state()["paused"]
        view.order("resume")
        best = view.last_frame()["excerpt"]["vertices"][:10]
        result = json.load(view.job.stdout)
        assert view.job.wait(60) == 0
    assert result["top"] == run_json("graph", "pagerank", "rmat:8", ranks=2)["top"]
    assert [vertex["value"] for vertex in best] == [vertex["value"] for vertex in result["top"]]


def test_an_unwatched_stream_cuts_no_excerpt_and_a_stalled_browser_holds_nothing_up():
    with viewed("components", "grid:3", "--updates", "-", "--batch", 1) as view:
        stalled = socket.create_connection(("127.0.0.1", view.port))
        stalled.sendall(f"GET {view.root}state HTTP/1.1\r\n".encode())
        for vertex in (20, 21, 22):
            print("+ 1", vertex, file=view.job.stdin, flush=True)
            assert json.loads(view.job.stdout.readline())["new_vertices"] == 1
        assert "excerpt" not in view.state()["frame"]
        assert len(view.after_batch(3)["excerpt"]["vertices"]) == 12
        view.job.stdin.close()
        with stalled, contextlib.suppress(ConnectionError):
            for _ in range(600):  # The request never ends, and never falls silent.
                stalled.sendall(b"Slow: yes\r\n")
                if view.job.poll() is not None:
                    break
                time.sleep(0.1)
            else:
                pytest.fail("the job waits for its browser")
        assert view.job.wait(60) == 0


def test_strangers_and_bad_options_are_refused():
    with viewed("pagerank", "grid:3", "--view-paused", "--quiet") as view:
        wrong = view.root[:-2] + "x/"
        for path in ("/", "/state", view.root[:-2], wrong, wrong + "state"):
            assert view.ask(path)[0] == 403
        assert view.ask(wrong + "resume", "POST")[0] == 403
        for host in ("other.invalid", f"localhost.other.invalid:{view.port}", ""):
            assert view.ask(view.root + "state", Host=host)[0] == 403
            assert view.ask(view.root + "resume", "POST", Host=host)[0] == 403
        assert view.ask(view.root + "resume")[0] == 404
        assert view.ask(view.root, Host="localhost:9000")[0] == 200  # As through a tunnel.
        assert view.state()["paused"]
        assert "taken" in error_of("graph", "hits", "grid:3", "--view", "--view-port", view.port)
    assert "need --view" in error_of("graph", "hits", "grid:3", "--view-paused")


@needs_chromium
def test_a_browser_draws_the_graph_and_labels_stay_text(tmp_path):
    write("g.txt", ["a b", "b c", f"c {MARKUP}"])
    write("u.txt", [f"+ a {MARKUP}", "+ d a"])
    with viewed("pagerank", "g.txt", "--updates=u.txt", "--batch=1", "--view-linger=200") as view:
        view.last_frame()
        line = [*CHROMIUM, f"--user-data-dir={tmp_path / 'profile'}"]
        line += ["--virtual-time-budget=1000", "--dump-dom", view.url]
        page = subprocess.run(line, capture_output=True, text=True, timeout=120, check=True).stdout
        view.job.send_signal(signal.SIGINT)
        assert view.job.wait(60) == 0
    tags = Counter(re.findall(r"<(\w+)", page))
    assert [tags[tag] for tag in ("circle", "line", "img", "script", "b")] == [5, 5, 2, 2, 0]
    assert f">{html.escape(MARKUP)}</text>" in page
    assert ">Ended<" in page
    assert "NaN" not in page
    radii = [float(radius) for radius in re.findall(r'<circle r="([\d.]+)"', page)]
    assert radii == sorted(radii, reverse=True) and radii[0] > radii[-1]
    sources = re.findall(r'(?:src|href)="([^",]*)', page)
    assert set(sources) == {"data:", "data:image/svg+xml", "draw.js", "view.js"}
