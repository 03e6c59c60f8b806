"""qapx traffic: published figures, results on any rank count, outputs, planners and the view."""

import gzip
import html
import json
import os
import signal
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from xml.etree import ElementTree

import h5py
import pytest
from harness import (
    EXAMPLE,
    QAPX,
    ROOT,
    command,
    error_of,
    job_script,
    needs_data,
    run,
    run_json,
    signal_one_rank,
)
from roads import EQUIL, rows_of, tntp
from viewing import Browser, needs_chromium, refusal, serving

MARKUP = "<img/src=x></script>"

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


@needs_data
@pytest.mark.parametrize(
    "name, total, ranks",
    [
        ("SiouxFalls", 3176000, 2),
        ("Anaheim", 1248129.4349, 3),
        ("Chicago-Sketch", 16049642.6987, None),
    ],
)
def test_total_costs_are_the_published_ones(name, total, ranks):
    first = run_json("traffic", "route", *tntp(name), "--planner=dijkstra", ranks=ranks)
    guided = run_json("traffic", "route", *tntp(name), "--separate", "--links=links.csv")
    assert first["total_cost"] == pytest.approx(total, abs=1e-4)
    assert (guided["digest"], guided["total_cost"]) == (first["digest"], first["total_cost"])
    by_link = sum(float(r["volume"]) * float(r["free_flow_time"]) for r in rows_of("links.csv"))
    assert by_link == pytest.approx(total, rel=1e-8)


@needs_data
def test_learning_converges_on_a_real_network():
    def cost(*flags):
        return run_json("traffic", "route", *tntp("Anaheim"), *flags)["total_cost"]

    assert cost("--planner=lrta", "--trials=1e5") == pytest.approx(1248129.4349, abs=1e-4)
    assert cost("--planner=rta") > 1248130


@needs_data
def test_equil_arrives_as_in_matsim():
    theirs = defaultdict(list)
    with gzip.open(EQUIL / "output_events.xml.gz") as file:
        for event in ElementTree.parse(file).getroot():
            if event.get("type") == "arrival":
                theirs[event.get("person")].append(float(event.get("time")))
    files = "--network", EQUIL / "network.xml", "--trips", EQUIL / "output_plans.xml.gz"
    assert run_json("traffic", "simulate", *files, "-o", "trips.csv", ranks=2)["arrived"] == 100
    ours = defaultdict(list)
    for row in rows_of("trips.csv"):
        ours[row["agent"]].append(float(row["arrival"]))
    assert ours.keys() == theirs.keys()
    # Who is first in a queue is a matter of convention, so first arrivals are compared by rank.
    firsts = [sorted(times[0] for times in side.values()) for side in (ours, theirs)]
    assert firsts[0] == pytest.approx(firsts[1], abs=1)
    for agent, times in ours.items():
        gaps = [a - b for a, b in zip(times, theirs[agent], strict=True)]
        assert gaps == [gaps[0]] * len(gaps)


def test_a_day_is_the_same_on_any_rank_count():
    flags = ["simulate", "--network=grid:9", "--agents=4000", "--departures=7:00-7:05"]
    flags += ["--planner=astar:2,dijkstra,rta,lrta", "--replan=0.3", "--interval=30"]
    flags += ["--close=140@7:02-7:04", "--close=141@7:01"]
    files = set()
    for ranks in (None, 3, 8):
        result = run_json("traffic", *flags, "-o", "t.csv", "--links=l.csv", ranks=ranks)
        files.add((Path("t.csv").read_text(), Path("l.csv").read_text()))
    assert len(files) == 1
    assert (result["arrived"], result["en_route"]) == (4000, 0)
    trips, links = rows_of("t.csv"), rows_of("l.csv")
    assert Counter(trip["planner"] for trip in trips)["astar"] == pytest.approx(1600, abs=120)
    assert sum(int(trip["replans"]) for trip in trips) > 1000
    driven = sum(float(link["volume"]) * float(link["length"]) for link in links)
    assert driven == sum(float(trip["length"]) for trip in trips)
    assert run_json("traffic", *flags, "--seed=2")["digest"] != result["digest"]


def test_every_agent_is_counted_when_the_run_ends_early():
    Path("net.csv").write_text("from,to,time\na,b,100\nb,c,100\nd,a,1\n")
    Path("od.csv").write_text("from,to,trips,departure\na,b,2,0\na,c,3,0\na,d,4,0\na,b,5,1:00\n")
    flags = "--network=net.csv", "--trips=od.csv", "--until=150", "-o", "t.csv"
    result = run_json("traffic", "simulate", *flags, ranks=2)
    counts = [
        result[key] for key in ("agents", "arrived", "en_route", "unroutable", "not_departed")
    ]
    assert counts == [14, 2, 8, 4, 5]
    assert Counter(row["status"] for row in rows_of("t.csv")) == {
        "arrived": 2,
        "driving": 3,
        "unroutable": 4,
        "not_departed": 5,
    }


def test_outputs_agree_and_labels_stay_text():
    Path("net.csv").write_text(f"id,from,to,time,two_way\n{MARKUP},=1+1,b,30,yes\nq,b,c,12,no\n")
    Path("xy.csv").write_text("node,x,y\n=1+1,0,0\nb,1,2\nc,3,4\n")
    Path("od.csv").write_text("from,to,departure\n=1+1,c,6:00\nb,=1+1,6:30\n")
    files = "--network=net.csv", "--nodes=xy.csv", "--trips=od.csv"
    run("traffic", "simulate", *files, "-o", "t.csv", "--links=l.geojson", "--log=day.h5")
    assert [(r["origin"], r["arrival"]) for r in rows_of("t.csv")] == [
        ("'=1+1", "21642"),
        ("b", "23430"),
    ]
    first = json.loads(Path("l.geojson").read_text())["features"][0]
    assert first["geometry"]["coordinates"] == [[0, 0], [1, 2]]
    assert [first["properties"][key] for key in ("link", "volume", "mean_seconds")] == [
        MARKUP,
        1,
        30,
    ]
    with h5py.File("day.h5") as log:
        names = []
        log.visit(names.append)
        (name,) = (name for name in names if name.endswith("trips/arrival"))
        assert list(log[name]) == [21642, 23430]
    run("report", "day.h5", "-o", "day.html")
    page = Path("day.html").read_text()
    assert "Vehicles on the road" in page and MARKUP in html.unescape(page) and MARKUP not in page
    run("traffic", "route", *files, "--paths", "-o", "r.geojson")
    route = json.loads(Path("r.geojson").read_text())["features"][0]
    assert route["geometry"]["coordinates"] == [[0, 0], [1, 2], [3, 4]]
    assert route["properties"]["cost"] == 42


def test_a_generated_network_reads_back_as_it_was():
    run("generate", "roads", 7, "-o", "city.csv")
    Path("od.csv").write_text("from,to,trips\n1,49,300\n45,3,300\n")
    results = [
        run_json("traffic", "simulate", "--trips=od.csv", "--departures=0-60", *flags)
        for flags in (["--network=grid:7"], ["--network=city.csv", "--nodes=city-nodes.csv"])
    ]
    assert results[0]["links"] == results[1]["links"] == 168
    assert results[0]["mean_travel_time"] == pytest.approx(results[1]["mean_travel_time"], rel=0.01)


def test_a_users_planner_takes_part():
    Path("net.csv").write_text("from,to,time\na,b,1\nb,c,1\na,c,9\n")
    Path("od.csv").write_text(
        "from,to,departure,planner\na,c,0,fewest\na,c,0,astar\nc,a,0,fewest\n"
    )
    for action, column, expected in [
        ("route", "cost", ["9", "2", "inf"]),
        ("simulate", "arrival", ["9", "2", ""]),
    ]:
        line = [EXAMPLE, "traffic", action, "--network=net.csv", "--trips=od.csv", "-o", "o.csv"]
        subprocess.run(line, check=True, capture_output=True, timeout=120)
        assert [row[column] for row in rows_of("o.csv")] == expected
    message = error_of("traffic", "route", "--network=net.csv", "--trips=od.csv", ranks=3)
    assert "od.csv:2: there is no planner 'fewest'" in message


def test_the_tuner_finds_the_same_routes_in_every_shape():
    space = (ROOT / "docs/examples/tuning/traffic.space").read_text()
    Path("t.space").write_text(space.replace("10000", "200"))
    env = {**os.environ, "PATH": f"{Path(QAPX).parent}:{os.environ['PATH']}"}
    result = run_json("tune", "--space=t.space", "--max-trials=4", "--confirm=2", env=env)
    assert (result["trials"], result["failed"]) == (4, 0)


def test_the_benchmark_fills_the_papers_tables():
    table = job_script("benchmark_traffic.py", "placement", "--agents=20", "--runs=1").stdout
    cells = [row.split("|")[2:-1] for row in table.splitlines()[4:6]]
    assert len(cells) == 2 and all(float(cell) > 0 for row in cells for cell in row)


def test_the_benchmark_doubles_the_agents_until_a_day_is_refused(tmp_path):
    small = tmp_path / "qapx"
    refuse = 'case "$*" in *"--agents 400 "*) echo "out of memory" >&2; exit 1;; esac'
    small.write_text(f'#!/bin/sh\n{refuse}\nexec "{QAPX}" "$@"\n')
    small.chmod(0o755)
    text = job_script("benchmark_traffic.py", "largest", "--agents=100", qapx=small).stdout
    rows = [row.split("|") for row in text.splitlines()[4:] if row.startswith("|")]
    assert [(int(row[1]), int(row[3])) for row in rows] == [(100, 100), (200, 200)]
    assert "With 400 agents" in text and "out of memory" in text


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["drive"], "route, assign or simulate"),
        (["route", "--network=grid:5000"], "limit of 4000"),
        (["route", "--agents=1e9"], "--agents"),
        (["route", "--links=missing/l.csv"], "missing"),
        (["simulate", "--close=nowhere"], "no link 'nowhere'"),
        (["simulate", "--departures=8:00-7:00"], "ends before it starts"),
        (["simulate", "--replan=10"], "from 0 to 1"),
    ],
)
def test_bad_options_get_one_message(flags, cause):
    assert cause in error_of("traffic", *flags)


@needs_chromium
def test_a_browser_steers_the_simulation():
    if refusal():
        pytest.skip("qapx was built without cpp-httplib")
    Path("net.csv").write_text(
        f"id,from,to,time\nin,a,b,9\n{MARKUP},b,c,9\nup,b,d,50\ndown,d,c,50\n"
    )
    Path("xy.csv").write_text("node,x,y\na,-400,-400\nb,-400,0\nc,400,0\nd,0,400\n")
    Path("od.csv").write_text("from,to,departure\na,c,0\n")
    flags = "--network=net.csv", "--nodes=xy.csv", "--trips=od.csv", "--view-paused", "--json"
    text = "document.body.innerText"
    picture = "document.getElementById('scene').toDataURL()"
    with serving("traffic", "simulate", *flags, ranks=2) as view, Browser(view.url, "b") as page:
        page.until(f"{text}.includes('Paused')")
        for second in (1, 2):
            before = page.value(picture)
            page.click("step")
            page.until(f"{text}.includes('0:00:0{second}')")
            assert page.value(picture) != before  # The vehicle has moved.

        x, y = page.middle("scene")
        page.drag(x, y, by=(0, 40))
        page.value(f"window.before = {picture}")
        page.mouse("Wheel", x, y, deltaX=0, deltaY=-277)
        page.until(f"{picture} != window.before")
        page.drag(x, y + 80)  # The road has moved by 40 pixels, and the zoom has doubled that.
        page.until(f"{text}.includes('Link {MARKUP} is open')")
        page.click("toggle")
        page.until(f"{text}.includes('is closed')")

        page.value("speed.value = 0; speed.onchange()")
        assert view.until(lambda state: state["frame"]["speed"] == 0)
        page.click("pause")
        page.until(f"{text}.includes('Ended')")
        assert json.load(view.job.stdout)["last_arrival"] == 109


def test_ctrl_c_on_one_rank_stops_all():
    # The first line of progress comes after 3 s, and even a GPU must still be at work then.
    sizes = "--network=grid:500", "--agents=2e6", "--planner=dijkstra", "--separate"
    words = command("traffic", "route", *sizes, ranks=2)
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as job:
        next(line for line in job.stderr if line == "planning\n")
        signal_one_rank(job, signal.SIGINT)
        assert "stopped by a signal" in job.communicate(timeout=60)[1]
    assert job.returncode == 4


def test_a_benchmark_shows_what_a_library_printed_beside_the_result(tmp_path):
    noisy = tmp_path / "qapx"
    noisy.write_text(f'#!/bin/sh\necho "[1.5] WARN no such device"\nexec "{QAPX}" "$@"\n')
    noisy.chmod(0o755)
    done = job_script("benchmark_traffic.py", "placement", "--agents=20", qapx=noisy, expect=1)
    assert "WARN no such device" in done.stderr and "Traceback" not in done.stderr
