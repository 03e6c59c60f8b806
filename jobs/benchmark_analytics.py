#!/usr/bin/env python3
"""Measures the analysts' graph algorithms beside their peers, and prints Markdown tables.

The peers use all cores beside a GPU build, and else one. The section gap needs the GAP suite
(sbeamer/gapbs), and the section libraries needs NetworKit, igraph and h5py.
"""

import argparse
import multiprocessing
import os
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmark_graph import gap_milliseconds
from harness import Result, figure, markdown_table, print_sections, run_qapx, timed

SOURCES = 16
ALGORITHMS: dict[str, tuple[object, ...]] = {
    "triangles": (),
    "betweenness": ("--random-sources", SOURCES),
    "louvain": (),
    "cdlp": (),
    "kcore": (),
    "scc": ("--directed",),
}
PATIENCE = 1.2  # igraph is stopped when it has taken so many times as long as NetworKit.


def own_run(options: Namespace, name: str, *flags: object) -> tuple[float, Result]:
    """The seconds of the median run, and qapx's whole result."""
    words = ("graph", name, options.graph, "--runs", options.runs, *ALGORITHMS[name], *flags)
    result = run_qapx(options.qapx, *words)
    return median(run["seconds"] for run in result["runs"]), result


def peer_threads(result: Result) -> int:
    return 1 if result["devices"][0]["device"] < 0 else len(os.sched_getaffinity(0))


def gap(options: Namespace) -> str:
    """GAP draws its own graph and sources from the same law."""
    rows = []
    for name, peer in (("triangles", ("tc",)), ("betweenness", ("bc", "-i", str(SOURCES)))):
        seconds, result = own_run(options, name)
        theirs = gap_milliseconds(options, peer_threads(result), *peer, "-n", 1) / 1e3
        rows.append([name, *map(figure, (seconds, theirs, theirs / seconds))])
    return markdown_table(["", "qapx, s", "GAP, s", "Speed-up"], rows)


def distinct_edges(path: Path, directed: bool) -> tuple[int, Any, Any]:
    """The vertex count and the edges' ends, without self loops: NetworKit's k-core refuses them."""
    import h5py
    import numpy as np

    with h5py.File(path) as file:
        n, a, b = int(file.attrs["declared"]), file["sources"][:], file["targets"][:]
    if not directed:
        a, b = np.minimum(a, b), np.maximum(a, b)
    keys = np.sort((a * np.uint64(n) + b)[a != b])
    keys = keys[np.append(True, keys[1:] != keys[:-1])]
    return n, keys // np.uint64(n), keys % np.uint64(n)


def seconds_within(limit: float, work: Callable[[], Any]) -> float | None:
    """Runs `work` in a copy of this process, which is stopped after `limit` seconds."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(timed(work)[0]))
    child.start()
    seconds = float(receiver.recv()) if receiver.poll(limit + 1) else None
    child.kill()
    child.join()
    return seconds


def libraries(options: Namespace) -> str:
    """qapx, NetworKit and igraph get the same graph. No time includes building it."""
    import igraph
    import networkit as nk
    import numpy as np

    cases: dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
        "louvain": (nk.community.PLM, igraph.Graph.community_multilevel),
        "cdlp": (
            lambda graph: nk.community.PLP(graph, maxIterations=10),
            igraph.Graph.community_label_propagation,
        ),
        "kcore": (nk.centrality.CoreDecomposition, igraph.Graph.coreness),
        "scc": (nk.components.StronglyConnectedComponents, igraph.Graph.connected_components),
    }
    rows, notes = [], []
    for directed, kind in ((False, ("louvain", "cdlp", "kcore")), (True, ("scc",))):
        if not (names := [name for name in kind if name in options.only]):
            continue
        n, a, b = distinct_edges(options.graph, directed)
        nk_graph = nk.GraphFromCoo((a, b), n, directed=directed)
        ig_graph = igraph.Graph(n, np.column_stack([a, b]).astype(np.int64), directed=directed)
        for name in names:
            seconds, result = own_run(options, name)
            nk.setNumberOfThreads(peer_threads(result))
            nk_seconds, done = timed(cases[name][0](nk_graph).run)
            ig_seconds = seconds_within(PATIENCE * nk_seconds, partial(cases[name][1], ig_graph))
            best = min(nk_seconds, ig_seconds or nk_seconds)
            theirs = [figure(nk_seconds), figure(ig_seconds) if ig_seconds else "slower"]
            rows.append([name, figure(seconds), *theirs, figure(best / seconds)])
            if name == "louvain":
                found = nk.community.Modularity().getQuality(done.getPartition(), nk_graph)
                notes.append(f"Modularity: qapx {result['modularity']:.5f}, NetworKit {found:.5f}")
            elif name == "kcore":
                notes.append(f"Degeneracy: {result['degeneracy']} and {done.maxCoreNumber()}")
            elif name == "scc":
                notes.append(f"Components: {result['components']} and {done.numberOfComponents()}")
        del nk_graph, ig_graph, done  # Two of each need over 16 GB at scale 22.
    header = ["", "qapx, s", "NetworKit, s", "igraph, s", "Speed-up over the faster"]
    return markdown_table(header, rows) + "\n" + ". ".join(notes) + ".\n"


def parts(options: Namespace) -> str:
    """Two parts share one device, so the ratio is the cost of cutting the job."""
    rows = []
    for name in options.only:
        one, two = (own_run(options, name, "--devices", devices) for devices in ("0", "0,0"))
        sent = two[1]["runs"][-1]["bytes"] / 1e6
        rows.append([name, *map(figure, (one[0], two[0], two[0] / one[0], sent))])
    return markdown_table(["", "One part, s", "Two parts, s", "Ratio", "MB sent"], rows)


SECTIONS: dict[str, Callable[[Namespace], str]] = {
    section.__name__: section for section in (gap, libraries, parts)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qapx", type=Path)
    parser.add_argument("sections", nargs="+", choices=SECTIONS)
    parser.add_argument("--scale", type=int, default=20, help="R-MAT of 2^SCALE vertices (20)")
    parser.add_argument("--runs", type=int, default=3, help="of qapx; the median counts (3)")
    parser.add_argument("--gap", type=Path, help="the folder of GAP's programs")
    parser.add_argument(
        "--only", nargs="+", choices=ALGORITHMS, default=ALGORITHMS, help="of libraries and parts"
    )
    options = parser.parse_args()
    if "gap" in options.sections and options.gap is None:
        parser.error("the section gap needs --gap")
    with tempfile.TemporaryDirectory() as folder:
        options.graph = Path(folder, "rmat.h5")
        run_qapx(options.qapx, "generate", "rmat", options.scale, "-o", options.graph)
        return print_sections(SECTIONS, options)


if __name__ == "__main__":
    sys.exit(main())
