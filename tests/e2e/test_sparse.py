"""qapx solve and eval on large and sparse problems."""

import random
import subprocess
from pathlib import Path

import pytest
from harness import DATA, QAPLIB, ROOT, error_of, job_script, needs_data, run, run_json

FIXTURES = ROOT / "tests" / "fixtures"

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def mesh(width, height):
    """The flags of a shuffled mesh and its grid, and its edges."""
    n = width * height
    names = random.Random(1).sample(range(1, n + 1), n)
    edges = [(names[k], names[k + 1]) for k in range(n) if (k + 1) % width]
    edges += [(names[k], names[k + width]) for k in range(n - width)]
    Path("edges.csv").write_text("from,to\n" + "".join(f"{u},{v}\n" for u, v in edges))
    points = "".join(f"p{k},{k % width},{k // width}\n" for k in range(n))
    Path("points.csv").write_text("label,x,y\n" + points)
    return ["--flow", "edges.csv", "--distance", "points.csv", "--metric", "manhattan"], edges


def length(edges, permutation, width):
    places = [(0, 0), *(divmod(location - 1, width) for location in permutation)]
    return sum(abs(a - b) for u, v in edges for a, b in zip(places[u], places[v], strict=True))


@pytest.mark.parametrize("ranks", [None, 3])
def test_a_mesh_beyond_the_dense_limit_is_laid_flat_and_evaluated(ranks):
    flags, edges = mesh(120, 50)
    result = run_json(*flags, "-o", "layout.csv", "--time-limit", 100, ranks=ranks)
    assert result["cost"] == length(edges, result["permutation"], 120) == len(edges)
    assert (result["algorithm"], result["proven_optimal"]) == ("portfolio", True)
    assert result["assignment"]["1"] == f"p{result['permutation'][0] - 1}"
    assert run_json("eval", *flags, "layout.csv")["cost"] == len(edges)
    assert "beyond the limit of 4096" in error_of(*flags, "--algorithm", "tabu", ranks=ranks)


def test_pins_bans_linear_costs_and_starts_hold():
    flags, edges = mesh(20, 20)
    Path("linear.csv").write_text("facility,location,cost\n7,p210,-1000\n")
    flags += ["--fix", "1=p0", "--fix", "2=p1", "--forbid", "3=p2", "--linear", "linear.csv"]
    result = run_json(*flags, "--iterations", 5000, "--seed", 1, "-o", "first.sln")
    p = result["permutation"]
    assert (p[0], p[1], p[6]) == (1, 2, 211)
    assert p[2] != 3
    assert result["cost"] == length(edges, p, 20) - 1000 < 1.5 * len(edges) - 1000
    assert run_json(*flags, "--iterations", 1, "--start", "first.sln")["cost"] <= result["cost"]


def test_the_dense_searches_and_their_checkpoints_still_take_such_files():
    flags, _ = mesh(20, 15)
    first = run_json(*flags, "--algorithm", "tabu", "--iterations", 20, "--checkpoint", "c")
    again = run_json(*flags, "--resume", "c", "--iterations", 20)
    assert (again["algorithm"], again["cost"]) == ("tabu", first["cost"])


@pytest.mark.parametrize("algorithm", ["tabu", "portfolio"])
def test_a_checkpoint_may_come_through_a_pipe(algorithm):
    words = [*mesh(20, 15)[0], "--iterations", 20]
    first = run_json(*words, "--algorithm", algorithm, "--checkpoint", "c")
    with subprocess.Popen(["cat", "c"], stdout=subprocess.PIPE) as source:
        again = run_json(*words, "--resume", "/dev/stdin", stdin=source.stdout)
    assert (again["algorithm"], again["cost"]) == (algorithm, first["cost"])


def test_a_checkpoint_of_the_portfolio_keeps_its_format():
    flags, edges = mesh(20, 15)
    result = run_json(*flags, "--resume", FIXTURES / "qap-portfolio-v1.ckpt", "--iterations", 500)
    assert (result["seed"], result["runs"][0]["iterations"]) == (5, 500)
    assert result["cost"] == length(edges, result["permutation"], 20) == 1272


def test_flows_and_distances_come_in_any_graph_format():
    # A weighted path of three goes best where the links are heaviest: 2 x 3 + 5 x 4, both ways.
    banner = "%%MatrixMarket matrix coordinate integer symmetric\n"
    Path("flow.mtx").write_text(banner + "3 3 2\n2 1 2\n3 2 5\n")
    Path("flow.graph").write_text("3 2 1\n2 2\n1 2 3 5\n2 5\n")
    Path("links.gr").write_text(
        "p sp 4 6\n"
        + "".join(
            f"a {u} {v} {w}\na {v} {u} {w}\n" for u, v, w in [(1, 2, 1), (2, 3, 3), (3, 4, 4)]
        )
    )
    Path("links.csv").write_text("from,to,weight\nw,x,1\nx,y,3\ny,z,4\n")
    for flow in "flow.mtx", "flow.graph":
        assert run_json("--flow", flow, "--distance", "links.gr", "--maximize")["cost"] == 52
    words = ["--flow", "flow.mtx", "--distance", "links.csv", "--undirected"]
    assert run_json(*words, "--maximize")["assignment"] == {"1": "x", "2": "y", "3": "z"}
    assert "the others are at a distance of 0" in run(*words).stderr
    Path("cut.mtx").write_text(banner + "3 3 2\n2 1 2\n")
    assert "cut.mtx:2: the header promises" in error_of(
        "--flow", "cut.mtx", "--distance", "links.gr", ranks=2
    )


@needs_data
@pytest.mark.parametrize(("name", "optimum"), [("dre90", 1838), ("dre110", 2264), ("dre132", 2744)])
def test_drezners_instances_are_solved(name, optimum):
    result = run_json(QAPLIB / f"{name}.dat", "--no-target", "--time-limit", 100)
    assert (result["cost"], result["runs"][0]["stop_reason"]) == (optimum, "optimal")


@needs_data
def test_a_sparse_distance_matrix_changes_places_with_the_flows():
    words = [DATA / "qap-more" / "bl064.dat", "--fix", "3=9", "--forbid", "4=10"]
    result = run_json(*words, "--members", "annealing", "--iterations", 20000, "-o", "p.sln")
    assert run_json("eval", *words, "p.sln")["cost"] == result["cost"] < 1.06 * 5988
    assert result["cost"] <= result["members"][0]["cost"] < 1.06 * 5988


@needs_data
def test_the_harder_instances_are_recognised():
    known = {"Palu50": 1840356, "Palu100": 15008994, "Palu200": 75405684, "bl064": 5988}
    known |= {"bl100": 9248, "ci100": 523146366, "tai729e01": 416260}
    for name, cost in known.items():
        path = next((DATA / "qap-more").glob(f"{name}.*"))
        words = ["--iterations", 1, "--searches", 1, "--bound-time", 0]
        assert run_json(path, *words)["best_known"] == cost


@needs_data
def test_the_benchmark_checks_its_answers():
    table = job_script("benchmark_sparse.py", DATA, "isomorphic-300", "grid-32", "dre90").stdout
    assert table.count("| 1.0000 |") == 3


def test_a_title_makes_no_graph_and_a_gap_no_location():
    Path("flow.csv").write_text("% of trips\n,x,y,z\nx,0,3,0\ny,0,0,1\nz,0,0,0\n")
    Path("pairs.csv").write_text("from,to,weight\n1,2,5\n1,5,7\n2,5,9\n")
    result = run_json("--flow", "flow.csv", "--distance", "pairs.csv", "--undirected")
    assert (result["cost"], result["assignment"]) == (22, {"x": "2", "y": "1", "z": "5"})
