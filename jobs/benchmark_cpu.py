"""The sections of benchmark.py that measure CPU ranks, beside their peers."""

import os
import re
import subprocess
import tempfile
import threading
import time
from argparse import Namespace
from pathlib import Path
from statistics import fmean, median

from benchmark_gpu import hits, mean_seconds, rate, solve
from harness import NINE, Instance, QapxError, Result, figure, markdown_table, read_dat, run_qapx

VOTE_RANKS = 8


def rots_rate(program: Path, instance: Path, iterations: int) -> float:
    words = [str(program), str(instance), "-m", str(iterations), "-T", "1", "-s", "1"]
    output = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    seconds = re.search(r"^Time: *([\d.]+)", output, re.MULTILINE)
    if seconds is None:
        raise QapxError(f"{program} printed no time")
    return iterations / float(seconds[1])


def rots(options: Namespace) -> str:
    """Tabu iterations a second on one core: the median of three turns each."""
    rows = []
    for name, iterations in (("tai50b", 100_000), ("tai100a", 25_000)):
        theirs: list[float] = []
        ours: list[float] = []
        steady: list[float] = []
        for _ in range(3):
            theirs.append(rots_rate(options.rots, options.qaplib / f"{name}.dat", iterations))
            timed = ["--algorithm", "tabu", "--searches", 1, "--no-target", "--time-limit", 1]
            for rates, phase in ((ours, []), (steady, ["--phase", 1_000_000])):
                run = solve(options, name, *timed, *phase)["runs"][0]
                rates.append(run["iterations"] / run["seconds"])
        peer = median(theirs)
        cells = [f"{figure(median(r))} ({median(r) / peer:.1f}x)" for r in (steady, ours)]
        rows.append([name, figure(peer), *cells])
    return markdown_table(["Instance", "rots-qap", "One long phase", "Defaults"], rows)


def ga_core(options: Namespace) -> str:
    """Evaluations a second of one population, beside another build's: the median of three turns."""
    words = ["--algorithm", "ga", "--searches", 1, "--restart-interval", 1, "--no-target"]
    words += ["--iterations", 4000, "--seed", 1, "--bound-time", 0]
    rows = []
    for instance in NINE:
        ours: list[Result] = []
        theirs: list[Result] = []
        for _ in range(3):
            for runs, program in (ours, options.qapx), (theirs, options.baseline):
                runs += run_qapx(program, "solve", instance.path(options.qaplib), *words)["runs"]
        new, old = (
            median(r["evaluations"] / r["seconds"] for r in runs) for runs in (ours, theirs)
        )
        same = all(ours[0][key] == theirs[0][key] for key in ("cost", "restarts"))
        rates = [figure(new / 1e6), figure(old / 1e6), f"{new / old:.1f}"]
        rows.append([instance.name, *rates, "yes" if same else "no"])
    return markdown_table(["Instance", "Millions", "Baseline", "Speed-up", "Same result"], rows)


def peer_seconds(program: Path, preamble: str, instance: Instance, options: Namespace) -> float:
    """Wall time until BMA or BLS prints the best-known cost, or else the time limit."""
    n, entries = read_dat(instance.path(options.qaplib))
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "input"), "w+") as given:
        given.write(f"{preamble}{instance.best_known} {n}\n{' '.join(map(str, entries))}\n")
        given.seek(0)
        start = time.perf_counter()
        with subprocess.Popen(
            [program.resolve()], stdin=given, stdout=subprocess.PIPE, text=True, cwd=folder
        ) as peer:
            alarm = threading.Timer(options.time_limit, peer.kill)
            alarm.start()
            found = any(f"cost {instance.best_known} " in line for line in peer.stdout or [])
            seconds = time.perf_counter() - start
            alarm.cancel()
            peer.kill()
    if not found and seconds < options.time_limit:
        raise QapxError(f"{program} ended without an answer for {instance.name}")
    return seconds


def peers(options: Namespace) -> str:
    """The nine on one core. The peers stop only at the best-known cost, so all three aim at it."""
    times: dict[str, list[list[float]]] = {instance.name: [[], []] for instance in NINE}
    for _ in range(options.peer_runs):
        for instance in NINE:
            times[instance.name][0].append(peer_seconds(options.bma, "run\n", instance, options))
            times[instance.name][1].append(peer_seconds(options.bls, "", instance, options))
        time.sleep(1)  # The peers take their seed from the clock's second.
    limits = ["--searches", 1, "--runs", options.runs, "--time-limit", options.time_limit]
    ours = [solve(options, instance.name, *limits) for instance in NINE]
    means = [[mean_seconds(r), *map(fmean, times[r["instance"]])] for r in ours]
    rows = [[r["instance"], hits(r), *map(figure, m)] for r, m in zip(ours, means, strict=True)]
    rows.append(["Sum", "", *(figure(sum(column)) for column in zip(*means, strict=True))])
    cut = sum(t >= options.time_limit for pair in times.values() for runs in pair for t in runs)
    table = markdown_table(["Instance", "qapx hits", "qapx, s", "BMA, s", "BLS, s"], rows)
    return f"{table}\n{cut} of the peers' runs were cut off, and count as the time limit.\n"


def vote(options: Namespace) -> str:
    """How soon all ranks stop after a find, and the share of their time that the vote takes."""
    launcher = ["mpirun", "-n", str(VOTE_RANKS)]
    rows = []
    for name, arguments in (("tai50b", ["--runs", 100]), ("sko72", ["--runs", 10])):
        path = options.qaplib / f"{name}.dat"
        r = run_qapx(options.qapx, path, "--seed", 1, *arguments, launcher=launcher)
        share = r["vote_seconds"] / sum(run["seconds"] for run in r["runs"])
        latency = [1e3 * run["stop_latency"] for run in r["runs"]]
        cells = [
            figure(fmean(latency)),
            figure(max(latency)),
            figure(100 * share),
            f"{rate(r):.2e}",
        ]
        rows.append([name, hits(r), *cells])
    header = ["Instance", "Hits", "Mean stop, ms", "Longest, ms", "Voting, %", "Evaluations/s"]
    return markdown_table(header, rows)


def memory(options: Namespace) -> str:
    rows = []
    for algorithm in ("tabu", "memetic", "ga"):
        words = [
            str(options.qapx),
            "tai100a",
            "--algorithm",
            algorithm,
            "--time-limit",
            "0.5",
            "-q",
        ]
        child = subprocess.Popen(["mpirun", "-n", "2", *words], stdout=subprocess.DEVNULL)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode != 0:
            raise QapxError(f"{' '.join(words)} failed")
        rows.append([algorithm, figure(usage.ru_maxrss * 1024 / 1e6)])
    return markdown_table(["Algorithm", "Peak resident MB of any process, n = 100"], rows)
