#!/usr/bin/env python3
"""Measures route planning and simulation, and prints a Markdown table for each section.

placement and teams have the form of Sano and Fukuta's Tables 2 and 3, and tell something only on a
GPU. boost needs the program that the CMake target boost-dijkstra builds.
"""

import argparse
import csv
import math
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

from harness import OutOfTime, QapxError, Result, figure, markdown_table, print_sections, run_qapx

PLANNERS = ("dijkstra", "astar", "rta", "lrta")
PAPER_NODES = (384, 768, 1536)
CITY = "grid:160"  # 101,760 links.
DAY = "--departures=0:00-24:00", "--replan=0.1"
BUSY_DAY = "--departures=6:00-15:00", "--replan=0.1"  # It congests CITY with 3 million agents.
PEER_PAIRS = 2000


def traffic(options: Namespace, *arguments: object) -> Result:
    return run_qapx(options.qapx, "traffic", *arguments, timeout=options.limit, grace=30)


def plan(options: Namespace, *arguments: object) -> tuple[float, Result]:
    """Plans with a separate search for each agent. Gives the median seconds and the last result."""
    results = [traffic(options, "route", "--separate", *arguments) for _ in range(options.runs)]
    if any(result["stop_reason"] != "finished" for result in results):
        raise OutOfTime(f"{arguments}: no result within {options.limit} s")
    return median(result["planning_seconds"] for result in results), results[-1]


def milliseconds(options: Namespace, planner: str, nodes: int, shapes: Sequence[str]) -> list[str]:
    """The planning time under each flag in `shapes`. All must give the same routes."""
    size = "--network=grid:40", "--scale-to", nodes, "--agents", options.agents
    runs = [plan(options, "--planner", planner, *size, shape) for shape in shapes]
    if len({result["digest"] for _, result in runs}) > 1:
        raise QapxError(f"{planner} on {nodes} nodes: {shapes} give different routes")
    return [figure(1e3 * seconds) for seconds, _ in runs]


def placement(options: Namespace) -> str:
    shapes = "--placement=scratch", "--placement=device"
    rows = [[p, *milliseconds(options, p, PAPER_NODES[0], shapes)] for p in PLANNERS[:2]]
    return markdown_table([f"{PAPER_NODES[0]} nodes, ms", "Scratch memory", "Device memory"], rows)


def teams(options: Namespace) -> str:
    sizes = (32, 64, 128, 256)
    rows = []
    for planner in PLANNERS:
        shapes = [f"--team-size={size}" for size in sizes]
        columns = [milliseconds(options, planner, nodes, shapes) for nodes in PAPER_NODES]
        rows += [
            [f"{planner}, teams of {n}", *row] for n, *row in zip(sizes, *columns, strict=True)
        ]
    return markdown_table(["ms", *(f"{nodes} nodes" for nodes in PAPER_NODES)], rows)


def sweep(options: Namespace) -> str:
    rows = []
    for side in (20, 40, 160):
        for agents in sorted({max(1, options.agents // share) for share in (100, 10, 1)}):
            size = f"--network=grid:{side}", "--agents", agents
            runs = [plan(options, *size, "--planner", planner) for planner in PLANNERS]
            least = runs[0][1]["total_cost"]
            rates = [figure(agents / seconds) for seconds, _ in runs]
            detours = [figure(100 * (result["total_cost"] / least - 1)) for _, result in runs[2:]]
            rows.append([side * side, agents, *rates, *detours])
    detours = [f"{planner} detour, %" for planner in PLANNERS[2:]]
    return markdown_table(["Nodes", "Agents", *(f"{p}, 1/s" for p in PLANNERS), *detours], rows)


def columns_of(path: Path, *names: str) -> list[str]:
    with path.open() as file:
        return [" ".join(row[name] for name in names) for row in csv.DictReader(file)]


def boost(options: Namespace) -> str:
    """Boost.Graph routes the first PEER_PAIRS agents, and must find the same costs as qapx."""
    city = f"--network={options.network}"
    with tempfile.TemporaryDirectory() as folder:
        links, routes = Path(folder, "links.csv"), Path(folder, "routes.csv")
        ours = traffic(
            options, "route", city, "--agents", PEER_PAIRS, "--links", links, "-o", routes
        )
        lines = [f"{ours['nodes']} {ours['links']} {PEER_PAIRS}"]
        lines += columns_of(links, "from", "to", "free_flow_time")
        lines += columns_of(routes, "origin", "destination")

    def ask_peer() -> float:
        output = subprocess.check_output([options.boost], input="\n".join(lines), text=True)
        seconds, total = map(float, output.split())
        if not math.isclose(total, ours["total_cost"], rel_tol=1e-7):
            raise QapxError(f"the peer's costs sum to {total}, and qapx's to {ours['total_cost']}")
        return seconds

    peer = PEER_PAIRS / median(ask_peer() for _ in range(options.runs))
    rows = [["Boost.Graph, one core", figure(peer), "1"]]
    for planner in PLANNERS[:2]:
        seconds, _ = plan(options, city, "--agents", options.agents, "--planner", planner)
        rate = options.agents / seconds
        rows.append([planner, figure(rate), figure(rate / peer)])
    return markdown_table([f"{ours['links']:,} links", "Routes a second", "Speed-up"], rows)


SIMULATION_HEADER = ["Agents", "Links", "Arrived", "Mean trip, s", "Mean delay, s", "Wall, s"]
SIMULATION_HEADER += ["Of that planning, s", "Device MB", "Host MB"]


def simulation_cells(result: Result) -> list[str]:
    keys = "agents", "links", "arrived", "mean_travel_time", "mean_delay", "total_seconds"
    memory = [result[key] / 1e6 for key in ("device_bytes", "peak_host_bytes")]
    return [*map(figure, [*(result[key] for key in keys), result["planning_seconds"], *memory])]


def simulate(options: Namespace, network: str, agents: int, hours: Sequence[str]) -> Result:
    return traffic(options, "simulate", "--network", network, "--agents", agents, *hours)


def day(options: Namespace) -> str:
    rows = [
        [hours[0], *simulation_cells(simulate(options, options.network, options.day_agents, hours))]
        for hours in (BUSY_DAY, DAY)
    ]
    return markdown_table(["", *SIMULATION_HEADER], rows)


def chicago(options: Namespace) -> str:
    stem = options.roads / "Chicago-Sketch" / "ChicagoSketch"
    files = f"--network={stem}_net.tntp", f"--trips={stem}_trips.tntp"
    rows = [
        [
            " ".join(flags) or "Defaults",
            *simulation_cells(traffic(options, "simulate", *files, *flags)),
        ]
        for flags in ([], ["--replan=0.1"], ["--departures=6:00-10:00", "--replan=0.1"])
    ]
    return markdown_table(["Chicago-Sketch", *SIMULATION_HEADER], rows)


def largest(options: Namespace) -> str:
    """Doubles a day's agents, with 30 for each link, until it exceeds the memory or the limit."""
    rows: list[list[str]] = []
    agents = options.agents
    while True:
        side = max(2, round(math.sqrt(agents / 30 / 4)))
        try:
            result = simulate(options, f"grid:{side}", agents, DAY)
            if result["stop_reason"] == "signal":
                raise OutOfTime(f"no result within {options.limit} s")
        except QapxError as error:
            verdict = f"The last row is the largest that fits. With {agents:,} agents: {error}\n"
            return markdown_table(SIMULATION_HEADER, rows) + "\n" + verdict
        rows.append(simulation_cells(result))
        agents *= 2


SECTIONS: dict[str, Callable[[Namespace], str]] = {
    section.__name__: section for section in (placement, teams, sweep, boost, day, chicago, largest)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qapx", type=Path)
    parser.add_argument("sections", nargs="+", choices=SECTIONS)
    parser.add_argument("--agents", type=int, default=10000, help="to plan for (10000)")
    parser.add_argument("--day-agents", type=int, default=3_000_000, help="for day (3000000)")
    parser.add_argument("--network", default=CITY, help=f"for boost and day ({CITY})")
    parser.add_argument("--runs", type=int, default=3, help="of each planning (3)")
    parser.add_argument("--limit", type=float, default=600, help="seconds for one run (600)")
    parser.add_argument("--boost", type=Path, help="the program boost-dijkstra")
    parser.add_argument("--roads", type=Path, help="the folder that holds Chicago-Sketch")
    options = parser.parse_args()
    for section, option in (("boost", "boost"), ("chicago", "roads")):
        if section in options.sections and getattr(options, option) is None:
            parser.error(f"the section {section} needs --{option}")
    return print_sections(SECTIONS, options)


if __name__ == "__main__":
    sys.exit(main())
