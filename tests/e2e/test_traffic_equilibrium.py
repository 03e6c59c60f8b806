"""qapx traffic assign and simulate --iterations, and the report on their runs."""

import json
import math
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import h5py
import networkx as nx
import numpy as np
import pytest
from harness import ROOT, command, error_of, job_script, needs_data, run, run_json, signal_one_rank
from roads import EQUIL, ROADS, rows_of, tntp

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

FIXTURES = ROOT / "tests" / "fixtures"
MARKUP = "<img/src=x>"
# Braess's network, with a minute's delay that all routes share: 10 x, 50 + x, and 10 + x.
BRAESS = f"""id,from,to,minutes,capacity,b,power,toll
sa,s,{MARKUP},1,1,10,1,0
sb,s,b,51,51,1,1,0
at,{MARKUP},t,51,51,1,1,0
bt,b,t,1,1,10,1,0
new,{MARKUP},b,10,10,1,1,13
"""
TOWN = "traffic", "simulate", "--network=grid:6", "--agents=900", "--departures=0-60"


def braess(*flags):
    Path("net.csv").write_text(BRAESS)
    Path("trips.csv").write_text("from,to,trips,lorries\ns,t,6,1.5\n")
    return "traffic", "assign", "--network=net.csv", "--trips=trips.csv", "--gap=1e-12", *flags


def column(path, name):
    return [float(row[name]) for row in rows_of(path)]


@needs_data
@pytest.mark.parametrize(
    "name, objective, ranks, flags",
    [
        ("SiouxFalls", 4231335.287107440, 3, []),
        ("Anaheim", 1286032.1710960, 2, []),
        (
            "Chicago-Sketch",
            17313018.7387477,
            None,
            ["--toll-factor=0.02", "--distance-factor=0.04"],
        ),
        ("Winnipeg", 827911.494629963, None, []),
    ],
)
def test_objectives_and_flows_are_the_published_ones(name, objective, ranks, flags):
    result = run_json(
        "traffic", "assign", *tntp(name), *flags, "--gap=1e-12", "--links=links.csv", ranks=ranks
    )
    assert result["relative_gap"] <= 1e-12
    assert result["objective"] == pytest.approx(objective, rel=1e-10)
    stem = ROADS / name / name.replace("-", "")
    published = np.loadtxt(f"{stem}_flow.tntp", skiprows=1)
    links = np.loadtxt(f"{stem}_net.tntp", comments=["<", "~"], usecols=range(7))
    fixed = 0.04 * links[:, 3] if flags else 0
    assert column("links.csv", "time") == pytest.approx(published[:, 3] - fixed, abs=1e-6)
    # Among links whose time hardly depends on it, the volume is not unique.
    steep = published[:, 3] - fixed > 1.001 * links[:, 4]
    assert steep.mean() > 0.2
    volumes = np.array(column("links.csv", "volume"))
    assert volumes[steep] == pytest.approx(published[steep, 2], abs=0.01)


@needs_data
def test_skims_are_shortest_routes_on_the_final_times():
    outputs = "--links=links.csv", "--skims=skims.csv", "-o", "pairs.csv"
    result = run_json("traffic", "assign", *tntp("SiouxFalls"), "--gap=1e-3", *outputs, ranks=2)
    roads = nx.DiGraph()
    roads.add_weighted_edges_from(
        (r["from"], r["to"], float(r["time"])) for r in rows_of("links.csv")
    )
    times = dict(nx.all_pairs_dijkstra_path_length(roads))
    skims, pairs = rows_of("skims.csv"), rows_of("pairs.csv")
    assert len(skims) == 24 * 24
    for row in skims + pairs:
        assert float(row["time"]) == pytest.approx(times[row["origin"]][row["destination"]])
    least = sum(float(row["trips"]) * float(row["cost"]) for row in pairs)
    total = np.dot(column("links.csv", "volume"), column("links.csv", "time"))
    assert result["relative_gap"] == pytest.approx(total / least - 1)


def test_braess_paradox_its_cures_and_its_report():
    done = run(*braess("--links=links.csv", "--log=after.h5"))
    assert "tolls of 1 links count for nothing" in done.stderr
    assert "iteration 0: relative gap" in done.stderr
    after = column("links.csv", "volume")
    assert after == pytest.approx([4, 2, 2, 4, 2], abs=1e-6)
    for cure in "--close=new", "--system-optimum", "--toll-factor=1":
        result = run_json(*braess(cure, "--links=links.csv", f"--log={cure[2:7]}.h5"))
        assert column("links.csv", "volume") == pytest.approx([3, 3, 3, 3, 0], abs=1e-6)
        assert result["total_time"] == pytest.approx(6 * 85)

    Path("counts.csv").write_text(f"From;To;Count\ns;{MARKUP};104\ns;b;2\nb;t;\nb;s;7\n")
    done = run("report", "close.h5", "after.h5", "--counts=counts.csv", "--export=out", "--json")
    assert "counts.csv:5: #1 net.csv assign has no link 'b to s'" in done.stderr
    result = json.loads(done.stdout)
    (change,) = result["changes"]
    hours = [change[side]["vehicle_hours"] for side in ("before", "after")]
    assert hours == pytest.approx([8.5, 9.4])
    assert result["counts"][1]["mean_geh"] == pytest.approx(math.sqrt(2 * 100**2 / 108) / 2)
    assert result["counts"][1]["geh_below_5"] == 0.5
    gains, losses = (rows_of(next(Path("out").glob(f"*{n}.csv"))) for n in ("gains", "losses"))
    assert (gains[0]["Link"], float(gains[0]["Change"])) == ("new", pytest.approx(2))
    assert {row["Link"] for row in losses} == {"sb", "at"}
    picture = ElementTree.parse(next(Path("out").glob("*map*.svg")))
    bands = [title.text for title in picture.findall(".//{*}path/{*}title")]
    assert (len(bands), bands[-1]) == (5, f"{MARKUP} to b: from 0 to 2 vehicles")
    assert MARKUP not in Path("report.html").read_text()


def test_a_report_finds_links_again_after_one_is_added():
    header = "<NUMBER OF NODES> 3\n<END OF METADATA>\n"
    old = "1 2 100 1 5 0.15 4 ;\n2 3 100 1 5 0.15 4 ;\n"
    Path("trips.csv").write_text("from,to,trips\n1,3,10\n")
    for name, links in ("old", old), ("new", "1 3 100 1 5 0.15 4 ;\n" + old):
        Path(f"{name}.tntp").write_text(header + links)
        run("traffic", "assign", f"--network={name}.tntp", "--trips=trips.csv", "--log=both.h5")
    run("report", "both.h5", "--export=out")
    gains, losses = (rows_of(next(Path("out").glob(f"*{n}.csv"))) for n in ("gains", "losses"))
    assert [row["Link"] for row in gains + losses] == ["1 (new)", "2", "3"]


def test_ids_tell_parallel_links_apart():
    Path("trips.csv").write_text("from,to,trips\na,b,30\n")
    for name, links in ("two", "old,a,b,1,10\nnew,a,b,1,20\n"), ("one", "new,a,b,1,20\n"):
        Path(f"{name}.csv").write_text("id,from,to,time,capacity\n" + links)
        run("traffic", "assign", f"--network={name}.csv", "--trips=trips.csv", "--log=both.h5")
    Path("counts.csv").write_text("link,from,to,count\nnew,a,b,20\nstation,a,b,30\n")
    result = run_json("report", "both.h5", "--counts=counts.csv", "--export=out")
    assert [fit["mean_geh"] for fit in result["counts"]] == pytest.approx([0, 1], abs=1e-3)
    gains, losses = (rows_of(next(Path("out").glob(f"*{n}.csv"))) for n in ("gains", "losses"))
    changes = {row["Link"]: float(row["Change"]) for row in gains + losses}
    assert changes == pytest.approx({"new": 10, "old (removed)": -10}, abs=1e-3)


def test_classes_weigh_tolls_and_room_in_their_own_ways():
    classes = "--class=cars,scale=0.5", "--class=lorries,column=lorries,pce=2,toll-factor=0.5"
    run(*braess(*classes, "--toll-factor=1", "--links=links.csv", "--skims=skims.csv"), ranks=3)
    new = rows_of("links.csv")[4]
    found = [float(new[name]) for name in ("volume", "vehicles_cars", "vehicles_lorries")]
    assert found == pytest.approx([1, 0, 0.5], abs=1e-6)
    skims = {(r["class"], r["origin"], r["destination"]): r["cost"] for r in rows_of("skims.csv")}
    assert float(skims["cars", "s", "t"]) == pytest.approx(89.5)
    assert skims["lorries", "t", "s"] == "inf"
    done = run(*braess(*classes, "--agents=9", "-o", "pairs.csv"))
    assert column("pairs.csv", "trips") == [6, 3]
    assert "not read: 'lorries'" not in done.stderr


def test_a_tntp_file_gives_its_factors_and_laws_only_to_assign():
    net = "<NUMBER OF NODES> 2\n<TOLL FACTOR> 2\n<DISTANCE FACTOR> 3\n<END OF METADATA>\n"
    Path("trips.csv").write_text("from,to,trips\n1,2,20\n")
    files = "--network=net.tntp", "--trips=trips.csv"
    Path("net.tntp").write_text(net + "1 2 10 7 5 0.5 2 0 11 1 ;\n")
    assert run_json("traffic", "assign", *files)["total_cost"] == 20 * (15 + 22 + 21)
    assert run_json("traffic", "assign", *files, "--toll-factor=0")["total_cost"] == 20 * (15 + 21)
    Path("net.tntp").write_text(net + "1 2 10 7 5 ;\n")
    assert "taken to be 0.15 and 4" in run("traffic", "assign", *files).stderr
    assert run_json("traffic", "assign", *files, "--bpr=1,1")["total_time"] == 20 * 15
    Path("net.tntp").write_text(net + "1 2 10 7 5 -1 2 ;\n")
    assert "net.tntp:5: B is -1" in error_of("traffic", "assign", *files, ranks=2)
    assert run_json("traffic", "route", *files)["total_cost"] == 100


def test_a_limit_keeps_the_result_and_a_start_goes_on_from_it():
    city = "traffic", "assign", "--network=grid:8", "--agents=30000", "--bpr=2,4", "--gap=1e-9"
    cut = run_json(*city, "--iterations=2", "--checkpoint=a.ckpt", "--log=cut.h5", expect=3)
    assert (cut["stop_reason"], cut["iterations"]) == ("iterations", 2)
    warm = run_json(*city, "--start=a.ckpt", "--checkpoint=a.ckpt", "--log=warm.h5", ranks=2)
    for name, reached in (("cut.h5", 0), ("warm.h5", 1)):
        with h5py.File(name) as log:
            (job,) = log["jobs"].values()
            assert job["runs/reached_target"][0] == reached
    assert len(run_json("report", "cut.h5", "warm.h5")["changes"]) == 1
    assert warm["history"][0]["relative_gap"] == pytest.approx(cut["relative_gap"], rel=1e-6)
    closed, cold = (run_json(*city, "--close=9", *more) for more in (["--start=a.ckpt"], []))
    assert closed["objective"] == pytest.approx(cold["objective"], rel=1e-8)
    assert "not of traffic simulate" in error_of(*TOWN, "--iterations=2", "--resume=a.ckpt")


def test_the_checkpoints_of_layout_1_open():
    assert run_json(*braess("--start", FIXTURES / "traffic-assign-v1.ckpt"))["iterations"] == 0
    town = "traffic", "simulate", "--network=grid:3", "--agents=300", "--departures=0-9"
    resume = "--time-bin=3600", "--resume", FIXTURES / "traffic-learn-v1.ckpt"
    result = run_json(*town, "--iterations=3", "--learn=0", *resume)
    first, second, third = result["days"]
    assert second["switched"] > 0
    assert first["mean_travel_time"] != second["mean_travel_time"] == third["mean_travel_time"]


def test_learning_is_the_same_on_any_rank_count_and_after_a_resumption():
    whole = run_json(*TOWN, "--iterations=6", "--log=days.h5")
    assert whole["relative_gap"] < whole["days"][0]["relative_gap"] / 2
    assert "day 3: relative gap" in run(*TOWN, "--iterations=3", "--checkpoint=c", ranks=2).stderr
    resumed = run_json(*TOWN, "--iterations=6", "--resume=c", ranks=3)
    assert (resumed["digest"], resumed["days"]) == (whole["digest"], whole["days"])
    assert "more than the 3 days" in error_of(*TOWN, "--iterations=3", "--resume=c", ranks=2)
    assert "another network" in error_of(*TOWN, "--iterations=6", "--resume=c", "--seed=2")
    gaps = [day["relative_gap"] for day in whole["days"]]
    assert run_json(*TOWN, "--iterations=6", "--gap", gaps[0] * 1.01)["iterations"] == 1
    run(*TOWN, "--iterations=1", "--gap", gaps[0] * 0.99, expect=3)
    with h5py.File("days.h5") as log:
        (job,) = log["jobs"].values()
        assert list(job["runs/tables/days/relative_gap"]) == gaps
    assert any("learning" in name.lower() for name in run_json("report", "days.h5")["figures"])


def test_agents_learn_to_avoid_a_link_that_closes_ahead_of_them():
    Path("net.csv").write_text("id,from,to,time\na,o,m,360\nb,m,d,60\nc,o,d,900\n")
    Path("trips.csv").write_text("from,to,trips,departure\no,d,5,0:00\n")
    files = "--network=net.csv", "--trips=trips.csv", "--close=b@0:05"
    result = run_json("traffic", "simulate", *files, "--iterations=9", "--learn=1", "--gap=0.01")
    assert [day["relative_gap"] for day in result["days"]] == [1, 0]
    assert result["arrived"] == 5


@needs_data
def test_matsims_agents_learn_to_use_the_parallel_roads():
    files = "--network", EQUIL / "network.xml", "--trips", EQUIL / "plans100.xml"
    result = run_json("traffic", "simulate", *files, "--iterations=30", "--links=links.csv")
    assert result["arrived"] == 100
    assert result["mean_travel_time"] < result["days"][0]["mean_travel_time"] - 10
    assert sum(float(r["volume"]) > 0 for r in rows_of("links.csv") if r["from"] == "2") >= 3


@pytest.mark.parametrize(
    "words, ready",
    [
        ((*TOWN, "--iterations=1e6"), "day 2"),
        (("traffic", "assign", "--network=grid:24", "--agents=1e5", "--gap=0"), "iteration 0"),
    ],
)
def test_a_signal_to_one_rank_leaves_a_result_and_a_checkpoint(words, ready):
    line = command(*words, "--checkpoint=c", "--links=links.csv", "--json", ranks=2)
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as job:
        assert any(ready in news for news in job.stderr)
        signal_one_rank(job, signal.SIGUSR1)
        result = json.loads(job.communicate(timeout=60)[0])
    assert (job.returncode, result["stop_reason"]) == (4, "signal")
    assert sum(column("links.csv", "volume")) > 0
    assert Path("c").exists()


def test_a_report_takes_the_run_that_no_signal_stopped():
    for seed in 1, 2:
        last = run_json(*TOWN, f"--seed={seed}", "--log=days.h5")
        if seed == 1:
            with h5py.File("days.h5", "r+") as log:
                (job,) = log["jobs"].values()
                job["runs/stop_reason"][0] = b"signal"
    run(*TOWN, "--close=1", "--log=days.h5")
    (change,) = run_json("report", "days.h5")["changes"]
    assert 3600 * change["before"]["vehicle_hours"] == pytest.approx(900 * last["mean_travel_time"])


@needs_data
def test_a_network_that_is_no_queue_is_sent_to_assign():
    def warnings(name, *flags):
        return run("traffic", "simulate", *tntp(name), "--until=1", *flags).stderr

    assert "qapx traffic assign" in warnings("Winnipeg")
    assert "qapx traffic assign" in warnings("Anaheim", "--agents=3e6")
    assert "assign" not in warnings("Anaheim") + warnings("SiouxFalls")


@pytest.mark.parametrize(
    "words, cause",
    [
        ("assign --class a,pcu=2", "is not trips=FILE"),
        ("assign --class a --class a", "comes twice"),
        ("assign --class trips=x.csv", "begin with a name"),
        ("assign --close 1@5", "no time of day"),
        ("assign --bpr 4", "B,POWER"),
        ("assign --learn 0.1", "simulate --iterations"),
        ("assign --start net.csv", "--checkpoint wrote"),
        ("assign --skims x --links x", "--skims"),
        ("route --gap 1", "for assign"),
        ("simulate --skims x", "for assign"),
        ("simulate --iterations 2 --learn 2", "from 0 to 1"),
        ("simulate --iterations 2 --departures 0-1e9 --time-bin 1", "longer --time-bin"),
    ],
)
def test_bad_options_get_one_message(words, cause):
    braess()
    assert cause in error_of("traffic", *words.split())


def test_the_benchmark_builds_its_cities():
    sizes = "--side=8", "--zones=9", "--agents=900", "--days=2", "--runs=1"
    tables = job_script("benchmark_equilibrium.py", "city", "learning", *sizes).stdout
    assert float(tables.split("| qapx |")[1].split("|")[2]) <= 1e-6
    assert "mean delay" in tables
