#!/usr/bin/env python3
"""Measures the QAP solvers beside their peers, and prints a Markdown table for each section.

Give a GPU build for the sections nine, rates, ga, algorithms and library, and a Serial build for
ga-core, rots, peers, vote and memory. You build the peers from their authors' sources.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import benchmark_cpu as cpu
import benchmark_gpu as gpu
from harness import print_sections

SECTIONS: dict[str, Callable[[argparse.Namespace], str]] = {
    "nine": gpu.nine,
    "rates": gpu.rates,
    "ga": gpu.ga,
    "algorithms": gpu.algorithms,
    "library": gpu.library,
    "ga-core": cpu.ga_core,
    "rots": cpu.rots,
    "peers": cpu.peers,
    "vote": cpu.vote,
    "memory": cpu.memory,
}
PEERS = {"ga-core": ["baseline"], "rots": ["rots"], "peers": ["bma", "bls"]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qapx", type=Path)
    parser.add_argument("qaplib", type=Path, help="the folder of .dat files")
    parser.add_argument("sections", nargs="+", choices=SECTIONS)
    parser.add_argument("--runs", type=int, default=30, help="for times to a target (30)")
    parser.add_argument("--hard-runs", type=int, default=3, help="library: for the hard 17 (3)")
    parser.add_argument("--peer-runs", type=int, default=10, help="peers: for BMA and BLS (10)")
    parser.add_argument("--time-limit", type=float, default=10, help="seconds a run (10)")
    parser.add_argument("--baseline", type=Path, help="ga-core: another build of qapx")
    parser.add_argument("--rots", type=Path, help="rots-qap of didoudiaz/QAP-codes")
    parser.add_argument("--bma", type=Path, help="Benlic and Hao's original BMA")
    parser.add_argument("--bls", type=Path, help="Benlic and Hao's original BLS")
    options = parser.parse_args()
    for section in options.sections:
        for peer in PEERS.get(section, []):
            if getattr(options, peer) is None:
                parser.error(f"the section {section} needs --{peer}")
    return print_sections(SECTIONS, options)


if __name__ == "__main__":
    sys.exit(main())
