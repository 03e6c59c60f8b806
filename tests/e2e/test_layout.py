"""A planner's constraints through the flags, against brute force, and what the answer shows."""

import itertools
import json
import math
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from harness import error_of, output_of, run, run_json
from viewing import CHROMIUM, needs_chromium

FACILITIES = ["Saw", "Lathe, old", "<Paint>", "Oven", "Pack", "Dock"]
SIZES = [3, 1, 2, 2, 1, 1]
ROOMS = pd.DataFrame(
    {
        "name": list("ABCDEF"),
        "x": [0, 4, 9, 0, 5, 8],
        "y": [0, 0, 1, 3, 4, 3],
        "zone": ["south"] * 3 + ["north"] * 3,
    }
)
CAPACITIES = [3, 4, 0, 2, 3, 1]
FAR = sum(abs(ROOMS[axis].to_numpy()[:, None] - ROOMS[axis].to_numpy()) for axis in "xy")
FLOW, WALKS, STEPS = np.random.default_rng(1).integers(0, 9, (3, 6, 6)) * (1 - np.eye(6, dtype=int))
START = (5, 1, 0, 3, 2, 4)


@pytest.fixture
def plant(tmp_path, monkeypatch):
    """Writes the files, and gives the flags of the plain problem."""
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(FLOW, FACILITIES, FACILITIES).to_csv("flow.csv")
    pd.DataFrame(WALKS, FACILITIES, FACILITIES).iloc[::-1, ::-1].to_csv("walks.csv")
    pd.DataFrame(STEPS).to_csv("steps.csv", header=False, index=False)
    ROOMS.to_csv("rooms.csv", index=False)
    pd.DataFrame({"name": ROOMS.name, "capacity": CAPACITIES})[::-1].to_csv("room.csv", index=False)
    pd.DataFrame({"facility": FACILITIES, "size": SIZES}).to_csv("sizes.csv", index=False)
    pd.DataFrame({"facility": FACILITIES, "location": ROOMS.name[list(START)]}).to_csv(
        "now.csv", index=False
    )
    return ["--flow", "flow.csv", "--distance", "rooms.csv", "--metric", "manhattan"]


def paid(flow, far, p):
    return (flow * far[np.ix_(p, p)]).sum()


def moves(p, q=START):
    return sum(a != b for a, b in zip(p, q, strict=True))


def unless(holds):
    return 0 if holds else math.inf


def fits(p, sizes):
    return unless((np.bincount(p, sizes, 6) <= CAPACITIES).all())


# The flags, and what they add to the cost of a layout.
RULES = {
    "capacity": (["--locations", "room.csv"], lambda p: fits(p, None)),
    "sizes": (["--facilities", "sizes.csv"], lambda p: fits(p, SIZES)),
    "allow": (
        ["--allow", "Saw=B,E", "--allow", "Pack=south"],
        lambda p: unless(p[0] in (1, 4) and p[4] < 3),
    ),
    "within": (["--within", "Lathe, old,Dock=4"], lambda p: unless(FAR[p[1], p[5]] <= 4)),
    "beyond": (["--beyond", "<Paint>,Oven=7"], lambda p: unless(FAR[p[2], p[3]] >= 7)),
    "start": (["--start", "now.csv"], lambda p: 0),
    "max-moves": (["--max-moves", 4], lambda p: unless(moves(p) <= 4)),
    "move-cost": (["--move-cost", 12.5], lambda p: 12.5 * moves(p)),
    "flows": (["--also-flow", "walks.csv"], lambda p: paid(WALKS, FAR, p)),
    "pairs": (
        ["--also-flow", "walks.csv", "--also-distance", "steps.csv", "--weights", "1,0.5"],
        lambda p: paid(WALKS, STEPS, p) / 2,
    ),
}


def brute_force(names):
    """The cost of each layout that keeps the rules."""
    layouts = itertools.permutations(range(6))
    if "capacity" in names:
        layouts = itertools.product(np.flatnonzero(CAPACITIES), repeat=6)
    costs = {p: sum(RULES[name][1](p) for name in names) for p in layouts}
    return {p: cost + paid(FLOW, FAR, p) for p, cost in costs.items() if cost < math.inf}


def flags_of(names):
    return [flag for name in names for flag in RULES[name][0]]


def layout_of(result):
    return tuple(location - 1 for location in result["permutation"])


@pytest.mark.parametrize(
    ("names", "ranks"),
    [
        ("capacity", None),
        ("capacity sizes allow within start max-moves move-cost pairs", 3),
        ("allow start move-cost flows", None),
        ("within beyond", None),
        ("allow start max-moves", 2),
    ],
)
def test_the_best_layouts_are_those_of_brute_force(plant, names, ranks):
    costs = brute_force(names.split())
    words = [*plant, *flags_of(names.split())]
    result = run_json(*words, "--exact", "--top", 6, "-o", "best.json", ranks=ranks)
    assert result["proven_optimal"]
    found = {layout_of(one): one["cost"] for one in result["alternatives"]}
    assert list(found.values()) == [costs[p] for p in found] == sorted(costs.values())[:6]
    assert run_json("eval", *words, "best.json")["cost"] == result["cost"] == min(costs.values())


def test_alternatives_keep_their_distance(plant):
    result = run_json(*plant, "--top", 1000, "--apart", 5, "-o", "best.csv")
    layouts = [layout_of(one) for one in result["alternatives"]]
    assert min(moves(p, q) for p, q in itertools.combinations(layouts, 2)) == 5
    assert all(any(moves(p, q) < 5 for q in layouts) for p in itertools.permutations(range(6)))
    assert list(pd.read_csv("best.csv").alternative_2) == list(ROOMS.name[list(layouts[1])])


def test_a_capacity_column_lets_numbered_facilities_share(plant, tmp_path):
    ROOMS[:3].assign(capacity=2, area=50).to_csv("rooms.csv", index=False)
    edges = [f"{i + 1},{j + 1},{FLOW[i, j]}\n" for i, j in np.argwhere(FLOW)[::-1]]
    (tmp_path / "flow.csv").write_text("from,to,flow\n" + "".join(edges))
    done = run(*plant, "--json")
    least = min(paid(FLOW, FAR, p) for p in itertools.permutations([0, 0, 1, 1, 2, 2]))
    assert paid(FLOW, FAR, layout_of(json.loads(done.stdout))) == least
    assert "the column 'area' is not used" in done.stderr


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--allow Saw=A --allow Oven=A,B --allow Dock=B", "Saw, Oven, Dock need room for 3"),
        ("--locations room.csv --facilities sizes.csv --allow Saw=D", "Saw has the size 3"),
        (
            "--locations room.csv --facilities sizes.csv --allow Saw=B --allow Oven=B",
            "Saw, Oven need a capacity of 5, but the locations that they may have, B, have 4",
        ),
        (
            "--within Saw,Oven=4 --within Pack,Dock=9 --within Oven,Dock=4 --beyond Saw,Dock=9",
            ": Saw within 4 of Oven; Oven within 4 of Dock; Saw at least 9 from Dock",
        ),
        (
            "--start now.csv --max-moves 1 --allow Saw=A --forbid Dock=A",
            ": Saw only at A; at most 1 move",
        ),
        ("--within Saw,Ofen=3", "--within Saw,Ofen=3: there is no facility 'Ofen'"),
        ("--max-moves 2", "--max-moves needs --start"),
        ("--within Saw,Oven=4 --checkpoint c", "--checkpoint does not go with separations"),
    ],
)
def test_what_cannot_be_had_is_named(plant, flags, named):
    assert named in error_of(*plant, *flags.split(), ranks=2 if "--start" in flags else None)


def test_eval_names_the_broken_constraints(plant):
    message = error_of("eval", *plant, *flags_of(["allow", "beyond"]), "now.csv")
    assert message.endswith("Saw not allowed at F; <Paint> at least 7 from Oven")


def test_the_summary_tells_of_the_searches_and_the_runs():
    words = ["tai20a", "--no-target", "--iterations", 40, "--searches", 3, "--runs", 5, "--seed", 1]
    result = run_json(*words)
    costs = [one["cost"] for one in result["runs"]]
    assert (result["mean_cost"], result["worst_cost"]) == (
        pytest.approx(np.mean(costs)),
        max(costs),
    )
    assert f"mean {np.mean(costs):.10g}, worst {max(costs)}" in run(*words).stdout
    all_there = run("tai10a", "--no-target", "--iterations", 3000, "--searches", 5, ranks=2).stdout
    assert " s; 5 of 5 searches reached it" in all_there


def texts_of(path):
    """Each text of a picture, with its place."""
    texts = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return [(text.text, complex(float(text.get("x")), float(text.get("y")))) for text in texts]


def test_the_picture_shows_shares_and_moves(plant):
    result = run_json(*plant, "--start", "now.csv", "--max-moves", 2, "-o", "plan.svg")
    words = [text for text, _ in texts_of("plan.svg")]
    p = layout_of(result)
    terms = FLOW * FAR[np.ix_(p, p)]
    for name, share in zip(
        FACILITIES, 50 * (terms.sum(0) + terms.sum(1)) / terms.sum(), strict=True
    ):
        assert (name, f"{share:.1f}%") in itertools.pairwise(words)
    saved = paid(FLOW, FAR, START) - result["cost"]
    assert any(text.startswith(f"2 moves save {saved} (") for text in words)
    assert sum("→" in text for text in words) == result["moves"] == 2


def test_locations_are_placed_from_their_distances(plant):
    spots = np.array([complex(k % 4, k // 4 * 1.5) for k in range(12)])
    far = abs(spots[:, None] - spots)
    names = [f"L{k}" for k in range(12)]
    pd.DataFrame(far, names, names).to_csv("far.csv")
    run(*plant[:2], "--distance", "far.csv", "--iterations", 50, "-o", "plan.svg")
    drawn = np.array([dict(texts_of("plan.svg"))[name] for name in names])
    assert np.corrcoef(abs(drawn[:, None] - drawn).ravel(), far.ravel())[0, 1] > 0.999


@needs_chromium
def test_the_page_opens_and_labels_stay_text(plant, tmp_path):
    run(*plant, "--top", 3, "-o", "plan.html")
    profile = f"--user-data-dir={tmp_path / 'browser'}"
    page = output_of(*CHROMIUM, profile, "--dump-dom", (tmp_path / "plan.html").as_uri())
    assert page.count("<svg") == 3
    assert "&lt;Paint&gt;" in page
    assert "<paint" not in page.lower()


def test_a_huge_cost_among_reals_spoils_no_claim(plant):
    pd.DataFrame(np.diag([1e17, 0, 0, 0, 0, 0.5])).to_csv("own.csv", header=False, index=False)
    done = run(*plant, "--linear", "own.csv", *flags_of(["within"]), "--exact", "--json", expect=3)
    result = json.loads(done.stdout)
    assert not result["proven_optimal"] and "orders of magnitude" in done.stderr
    assert result["lower_bound"] <= min(brute_force(["within"]).values())


def test_mirror_reaches_every_pair(plant):
    pd.DataFrame(np.triu(FAR)).to_csv("half.csv", header=False, index=False)
    words = [*plant, "--also-distance", "half.csv"]
    assert "--mirror" in run(*words, "--quiet").stderr
    assert run_json(*words, "--mirror")["cost"] == 2 * min(brute_force([]).values())
