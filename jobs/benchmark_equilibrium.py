#!/usr/bin/env python3
"""Measures static assignment beside its peers, and learning. Prints a table for each section.

published needs --roads. chicago needs that and a serial build of TAP-B, and city its default build.
aequilibrae needs --roads and version 2 of that package. Times leave out reading and writing
files.
"""

import argparse
import csv
import math
import random
import re
import subprocess
import sys
import tempfile
import time
import warnings
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from statistics import median

from harness import QapxError, Result, figure, markdown_table, print_sections, run_qapx

# The published objectives at equilibrium. Anaheim's is recomputed from its published flows.
PUBLISHED = {
    "SiouxFalls/SiouxFalls": 4231335.28710744,
    "Anaheim/Anaheim": 1286032.1710960,
    "Chicago-Sketch/ChicagoSketch": 17313018.7387477,
    "Winnipeg/Winnipeg": 827911.494629963,
}
CHICAGO = "Chicago-Sketch/ChicagoSketch"
CHICAGO_FACTORS = "<TOLL FACTOR> 0.02\n<DISTANCE FACTOR> 0.04\n"
TRIPS_OF_CROSSING = 80
DECAY_METRES = 5000
TIMED_OUT = 124  # The exit status of timeout(1).


def staged(options: Namespace, name: str, folder: Path) -> Path:
    """A copy of a published network. Chicago's gets its factors, which its file lacks."""
    for kind in ("net", "trips"):
        text = (options.roads / f"{name}_{kind}.tntp").read_text()
        factors = CHICAGO_FACTORS if (name, kind) == (CHICAGO, "net") else ""
        (folder / f"{kind}.tntp").write_text(factors + text)
    return folder


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file))


def write_city(options: Namespace, folder: Path) -> Path:
    """A grid whose zones each have a connector to one crossing, with a gravity model's trips."""
    run_qapx(options.qapx, "generate", "roads", options.side, "-o", folder / "grid.csv")
    places = [(float(row["x"]), float(row["y"])) for row in rows_of(folder / "grid-nodes.csv")]
    zones: int = options.zones
    draw = random.Random(1)
    homes = draw.sample(range(len(places)), zones)
    links = [
        (int(row["from"]) + zones, int(row["to"]) + zones, row["capacity"], row["free_flow_time"])
        for row in rows_of(folder / "grid.csv")
    ]
    for zone, home in enumerate(homes, 1):
        links += [(zone, home + 1 + zones, "99999", "30"), (home + 1 + zones, zone, "99999", "30")]
    with (folder / "net.tntp").open("w") as file:
        file.write(f"<NUMBER OF ZONES> {zones}\n<NUMBER OF NODES> {len(places) + zones}\n")
        file.write(f"<FIRST THRU NODE> {zones + 1}\n<NUMBER OF LINKS> {len(links)}\n")
        file.write("<END OF METADATA>\n")
        for tail, head, capacity, seconds in sorted(links):
            file.write(f"{tail} {head} {capacity} 1 {float(seconds) / 60:.6f} 0.15 4 0 0 1 ;\n")

    sizes = [draw.uniform(0.2, 1.8) for _ in homes]
    total = options.load * TRIPS_OF_CROSSING * len(places)
    with (folder / "trips.tntp").open("w") as file:
        file.write(f"<NUMBER OF ZONES> {zones}\n<END OF METADATA>\n")
        for zone, home in enumerate(homes):
            pulls = [
                size * math.exp(-math.dist(places[home], places[other]) / DECAY_METRES)
                for size, other in zip(sizes, homes, strict=True)
            ]
            pulls[zone] = 0
            scale = total * sizes[zone] / sum(sizes) / sum(pulls)
            file.write(f"Origin {zone + 1}\n")
            file.writelines(f"{k} : {scale * pull:.4f};\n" for k, pull in enumerate(pulls, 1))
    return folder


def assign(options: Namespace, folder: Path, gap: float, *more: object) -> Result:
    files = "--network", folder / "net.tntp", "--trips", folder / "trips.tntp"
    limits = "--gap", gap, "--time-limit", options.limit
    return run_qapx(options.qapx, "traffic", "assign", *files, *limits, *more)


def tap_b(options: Namespace, folder: Path, gap: float, threads: int) -> Result:
    """Runs TAP-B, and gives the figures that it printed for its last iteration within the limit."""
    (folder / "parameters.txt").write_text(
        "<NETWORK FILE> net.tntp\n<TRIPS FILE> trips.tntp\n<FILE PATH> ./\n<DATA PATH> ./\n"
        f"<CONVERGENCE GAP> {gap}\n<MAX ITERATIONS> 10000\n"
        + (f"<NUMBER OF THREADS> {threads}\n" if threads > 1 else "")
    )
    # It looks at its own time limit only between iterations, and one can take many minutes.
    program = options.tap_b.resolve()
    command = ["timeout", str(options.limit), "stdbuf", "-oL", program, "parameters.txt"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    lines = re.findall(r"Iteration (\d+): gap (\S+), obj (\S+), time ([\d.]+)", done.stdout)
    if not lines and done.returncode != TIMED_OUT:
        raise QapxError(f"TAP-B gave no result:\n{done.stdout}")
    keys = "iterations", "relative_gap", "objective", "seconds"
    last = lines[-1] if lines else (0, math.inf, math.inf, options.limit)
    return dict(zip(keys, map(float, last), strict=True))


def comparison(options: Namespace, runners: dict[str, Callable[[], Result]]) -> str:
    """Runs the programs in turn, and gives a row with the median time of each."""
    rounds = [[run() for run in runners.values()] for _ in range(options.runs)]
    rows = []
    for name, *results in zip(runners, *rounds, strict=True):
        last = results[-1]
        rows.append(
            [
                name,
                figure(median(result["seconds"] for result in results)),
                int(last["iterations"]),
                f"{last['relative_gap']:.1e}",
                f"{last['objective']:.10g}",
            ]
        )
    return markdown_table(["", "Seconds", "Iterations", "Gap", "Objective"], rows)


def published(options: Namespace, folder: Path) -> str:
    rows = []
    for name, objective in PUBLISHED.items():
        result = assign(options, staged(options, name, folder), 1e-10)
        error = f"{result['objective'] / objective - 1:.1e}"
        rows.append([Path(name).name, result["iterations"], figure(result["seconds"]), error])
    return markdown_table(["To 1e-10", "Iterations", "Seconds", "Objective's error"], rows)


def chicago(options: Namespace, folder: Path) -> str:
    staged(options, CHICAGO, folder)
    runners: dict[str, Callable[[], Result]] = {
        "qapx": lambda: assign(options, folder, 1e-10),
        "TAP-B": lambda: tap_b(options, folder, 1e-10, 1),
    }
    return comparison(options, runners)


def city(options: Namespace, folder: Path) -> str:
    write_city(options, folder)
    runners: dict[str, Callable[[], Result]] = {"qapx": lambda: assign(options, folder, 1e-6)}
    if options.tap_b:
        runners["TAP-B"] = lambda: tap_b(options, folder, 1e-6, options.threads)
    return comparison(options, runners)


def biconjugate_frank_wolfe(folder: Path, gap: float) -> Result:
    """AequilibraE's quickest method on one core, for the Chicago-Sketch in the folder."""
    import numpy as np
    import pandas as pd
    from aequilibrae.matrix import AequilibraeMatrix
    from aequilibrae.routing import Network
    from aequilibrae.traffic import TrafficAssignment, TrafficClass
    from aequilibrae.traffic.vdf import bpr

    warnings.simplefilter("ignore")
    lines = (folder / "net.tntp").read_text().splitlines()
    names = ["a_node", "b_node", "capacity", "length", "time", "b", "power"]
    cells = [line.split()[: len(names)] for line in lines if line.rstrip().endswith(";")]
    links = pd.DataFrame([row for row in cells if row[0] != "~"], columns=names).astype(float)
    links = links.astype({"a_node": int, "b_node": int})
    links["time"] = links["time"].clip(lower=1e-9)  # AequilibraE refuses a time of 0.
    links["fixed"] = 0.04 * links["length"]
    blocks = (folder / "trips.tntp").read_text().split("Origin")[1:]
    zones = np.arange(1, len(blocks) + 1)
    table = np.zeros((len(zones), len(zones)))
    for block in blocks:
        for destination, trips in re.findall(r"(\d+)\s*:\s*([\d.]+)", block):
            table[int(block.split()[0]) - 1, int(destination) - 1] = float(trips)
    demand = AequilibraeMatrix(index=zones)
    demand["trips"] = table
    cars = TrafficClass(
        mode="c",
        cost="time",
        demand=demand,
        fixed_cost_field="fixed",
        graph_options={"block_centroid_flows": False},
    )
    job = TrafficAssignment(
        network=Network(
            links.assign(link_id=links.index + 1, direction=1, modes="c"), centroids=zones
        ),
        classes=[cars],
        time_field="time",
        capacity_field="capacity",
        vdf=bpr,
        name_mapping={"alpha": "b", "beta": "power"},
        algorithm="bfw",
    )
    start = time.perf_counter()
    job.execute(max_iterations=10000, rgap=gap, cores=1)
    seconds = time.perf_counter() - start
    volumes = job.results()["PCE_tot"].sort_index().to_numpy()
    delays = links["b"] / (links["power"] + 1) * (volumes / links["capacity"]) ** links["power"]
    return {
        "seconds": seconds,
        "iterations": job.assignment.iter,
        "relative_gap": job.assignment.rgap,
        "objective": (volumes * (links["time"] * (1 + delays) + links["fixed"])).sum(),
    }


def aequilibrae(options: Namespace, folder: Path) -> str:
    staged(options, CHICAGO, folder)
    runners: dict[str, Callable[[], Result]] = {
        "qapx": lambda: assign(options, folder, 1e-5),
        "AequilibraE": lambda: biconjugate_frank_wolfe(folder, 1e-5),
    }
    return comparison(options, runners)


def learning(options: Namespace, _folder: Path) -> str:
    city = f"--network=grid:{options.side}", "--agents", options.agents
    days = "--departures", options.departures, "--iterations", options.days, "--gap", 0.02
    result = run_qapx(
        options.qapx, "traffic", "simulate", *city, *days, timeout=options.limit, grace=30
    )
    rows = [
        [number, figure(100 * day["relative_gap"]), figure(day["mean_travel_time"])]
        for number, day in enumerate(result.get("days", []), 1)
        if number in (1, result["iterations"]) or number % 5 == 0
    ]
    ending = (
        f"{figure(result['seconds'])} s; the last mean delay is {figure(result['mean_delay'])} s"
    )
    return markdown_table(["Day", "Gap, %", "Mean trip, s"], rows) + f"\n{ending}.\n"


def in_new_folder(section: Callable[[Namespace, Path], str]) -> Callable[[Namespace], str]:
    def run(options: Namespace) -> str:
        with tempfile.TemporaryDirectory() as folder:
            return section(options, Path(folder))

    return run


SECTIONS = {
    section.__name__: in_new_folder(section)
    for section in (published, chicago, aequilibrae, city, learning)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("qapx", type=Path)
    add("sections", nargs="+", choices=SECTIONS)
    add("--roads", type=Path, help="the folder that holds the published networks")
    add("--tap-b", type=Path, help="TAP-B's program")
    add("--threads", type=int, default=16, help="of TAP-B in city; 1 for its serial build (16)")
    add("--side", type=int, default=156, help="of the grid in city and learning (156)")
    add("--zones", type=int, default=2000, help="for city (2000)")
    add("--load", type=float, default=1, help="multiplies the city's trips (1)")
    add("--agents", type=int, default=1_000_000, help="for learning (1000000)")
    add("--departures", default="6:30-9:00", help="for learning (6:30-9:00)")
    add("--days", type=int, default=100, help="at most, for learning (100)")
    add("--runs", type=int, default=3, help="of each comparison (3)")
    add("--limit", type=float, default=600, help="seconds for one run (600)")
    options = parser.parse_args()
    if not options.roads and {"published", "chicago", "aequilibrae"} & set(options.sections):
        parser.error("these sections need --roads")
    if not options.tap_b and "chicago" in options.sections:
        parser.error("the section chicago needs --tap-b")
    return print_sections(SECTIONS, options)


if __name__ == "__main__":
    sys.exit(main())
