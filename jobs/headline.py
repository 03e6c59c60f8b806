#!/usr/bin/env python3
"""Measures the README's headline figures again, and prints the tables under each headline.

Every measurement is a section of another script in this folder. One that lacks a program, the data
or a Python package is skipped, with a line that says what it lacks. The exit code is 1 if a
measurement fails.
"""

import argparse
import importlib.util
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

JOBS = Path(__file__).resolve().parent

# The options of this script that name a path, and their help.
PATHS = {
    "cpu": "a Serial build of qapx",
    "gpu": "a GPU build of qapx",
    "data": "the folder that holds qaplib/, qap-more/, matching/, roads/ and series/",
    "bma": "Benlic and Hao's BMA",
    "bls": "Benlic and Hao's BLS",
    "boost": "the program boost-dijkstra",
    "tap-b": "a serial build of TAP-B",
    "changepoynt": "a Python that has changepoynt",
}


@dataclass(frozen=True)
class Measurement:
    """A benchmark script and its arguments, in which {NAME} stands for the path of --NAME."""

    command: str
    packages: tuple[str, ...] = ()
    without_peer: "Measurement | None" = None  # Measures qapx alone if this one is skipped.

    def lacks(self, paths: Mapping[str, Path]) -> list[str]:
        named = re.findall(r"{(.+?)}", self.command)
        absent = [name for name in self.packages if importlib.util.find_spec(name) is None]
        return [
            *(f"--{name}" for name in named if name not in paths),
            *(f"the Python package {name}" for name in absent),
        ]

    def words(self, paths: Mapping[str, Path]) -> list[str]:
        return [word.format_map(paths) for word in self.command.split()]


class Headline:
    """A row of the README's table, and the measurements behind it."""

    def __init__(self, title: str, *measurements: Measurement) -> None:
        self.title = title
        self.measurements = measurements


SCIPY = ("numpy", "scipy")
HEADLINES = {
    "nine": Headline(
        "Nine QAPLIB instances to their targets, one GPU",
        Measurement("benchmark.py {gpu} {data}/qaplib nine"),
    ),
    "nine-cpu": Headline(
        "The same nine to their best-known costs, one core",
        Measurement("benchmark.py {cpu} {data}/qaplib peers --peer-runs 8 --bma {bma} --bls {bls}"),
    ),
    "proof": Headline(
        "A proof for nug30, one GPU",
        Measurement("benchmark_proofs.py {gpu} {data} exact nug30"),
    ),
    "bound": Headline(
        "A lower bound on sko100a in 75 s, one GPU",
        Measurement("benchmark_proofs.py {gpu} {data} bound sko100a --time-limit 75"),
    ),
    "swaps": Headline(
        "Swap evaluations a second of tabu search, one GPU",
        Measurement("benchmark.py {gpu} {data}/qaplib rates"),
    ),
    "yeast": Headline(
        "Edges matched in a yeast network with 25% noise, one core",
        Measurement(
            "benchmark_sparse.py {cpu} {data} yeast-25 --peers",
            (*SCIPY, "graspologic"),
            Measurement("benchmark_sparse.py {cpu} {data} yeast-25", SCIPY),
        ),
    ),
    "mesh": Headline(
        "A shuffled mesh of a million cells laid on its grid, one core",
        Measurement("benchmark_sparse.py {cpu} . grid-1000", SCIPY),  # It reads no data.
    ),
    "hard": Headline(
        "The mean gap on 17 hard instances after 10 s, one GPU",
        Measurement("benchmark.py {gpu} {data}/qaplib library --hard-runs 1", SCIPY),
    ),
    "batch": Headline(
        "10,000 symmetric problems of n = 20 from Python, one core",
        Measurement("benchmark_python.py faq --kinds symmetric", (*SCIPY, "qapx")),
    ),
    "pagerank": Headline(
        "A PageRank iteration on 521 M arcs, one GPU",
        Measurement("benchmark_graph.py {gpu} spmv --scale 24", ("cupy",)),
    ),
    "parts": Headline(
        "That iteration cut into 2 and 8 parts, all on one GPU",
        Measurement("benchmark_parts.py {gpu} parts --jobs pagerank"),
    ),
    "louvain": Headline(
        "Louvain communities of 128 M arcs, one GPU",
        Measurement(
            "benchmark_analytics.py {gpu} libraries --only louvain --scale 22 --runs 5",
            ("h5py", "igraph", "networkit"),
        ),
    ),
    "scores": Headline(
        "Change scores a second at window 50, one GPU and one core",
        Measurement("benchmark_sst.py {gpu} {data}/series rates", ("numpy",)),
        Measurement(
            "benchmark_sst.py {cpu} {data}/series core --changepoynt {changepoynt}", ("numpy",)
        ),
    ),
    "routes": Headline(
        "Routes a second on 100,000 links, one GPU",
        Measurement("benchmark_traffic.py {gpu} boost --agents 100000 --boost {boost}"),
    ),
    "day": Headline(
        "A congested day of 3 million agents, one GPU",
        Measurement("benchmark_traffic.py {gpu} day"),
    ),
    "chicago": Headline(
        "Chicago-Sketch's equilibrium to a gap of 1e-10, one core",
        Measurement(
            "benchmark_equilibrium.py {cpu} chicago --roads {data}/roads --tap-b {tap-b} --runs 5",
            without_peer=Measurement(
                "benchmark_equilibrium.py {cpu} published --roads {data}/roads"
            ),
        ),
    ),
    "city": Headline(
        "An equilibrium of 100,000 links and 2,000 zones to 1e-6, one GPU",
        Measurement("benchmark_equilibrium.py {gpu} city --runs 1"),
    ),
}


def measure(measurement: Measurement, paths: Mapping[str, Path], dry_run: bool) -> bool:
    """Prints the command and its tables, or what it lacks. Returns False if it ran and failed."""
    if lacking := measurement.lacks(paths):
        print(f"Skipped `{measurement.command}`: it needs {', '.join(lacking)}.\n", flush=True)
        return measurement.without_peer is None or measure(measurement.without_peer, paths, dry_run)
    script, *arguments = measurement.words(paths)
    # Every headline that is not about a GPU is about one core, for qapx and its peers alike.
    threads = {} if "{gpu}" in measurement.command else {"OMP_NUM_THREADS": "1"}
    settings = [f"{name}={value}" for name, value in threads.items()]
    print(f"    {shlex.join([*settings, f'jobs/{script}', *arguments])}\n", flush=True)
    if dry_run:
        return True
    words = [sys.executable, str(JOBS / script), *arguments]
    code = subprocess.run(words, env={**os.environ, **threads}, check=False).returncode
    print(f"**Failed** with exit code {code}.\n" if code else "", flush=True)
    return code == 0


def existing_path(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).absolute()  # Following a link would take a Python out of its environment.


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, meaning in PATHS.items():
        parser.add_argument(
            f"--{name}", dest=name, type=existing_path, metavar="PATH", help=meaning
        )
    parser.add_argument(
        "--only",
        nargs="+",
        choices=HEADLINES,
        default=HEADLINES,
        metavar="NAME",
        help="%(choices)s",
    )
    parser.add_argument("--dry-run", action="store_true", help="print the commands, and run none")
    options = parser.parse_args()
    paths = {name: path for name in PATHS if (path := getattr(options, name))}

    failed = []
    for name in options.only:
        print(f"# {HEADLINES[name].title} (`{name}`)\n", flush=True)
        for measurement in HEADLINES[name].measurements:
            if not measure(measurement, paths, options.dry_run):
                failed.append(name)
    if failed:
        print(f"headline.py: these failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
