#!/usr/bin/env python3
"""Measures the stream detector beside its peers, and prints a Markdown table for each section.

Give a Serial build for the section core, and either for the others. SERIES is a folder with tcpd/
and nab/. Beside a GPU build, the section svd needs PyTorch. The section tcpd needs ruptures.
"""

import argparse
import functools
import os
import resource
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness import Result, figure, markdown_table, print_sections, run_qapx
from sst_quality import nab, tcpd
from sst_reference import Reals, lapack_scores, read_scores
from sst_trials import changes, noise

PEER = "--as-changepoynt"
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


def sst(options: Namespace, path: Path, *flags: object) -> Result:
    return run_qapx(options.qapx, "sst", path, *flags)


def generated(options: Namespace, rows: int, streams: int, suffix: str = "h5") -> Path:
    path: Path = options.scratch / f"series.{suffix}"
    run_qapx(options.qapx, "generate", "series", rows, "--streams", streams, "-o", path)
    return path


def on_gpu(options: Namespace) -> bool:
    return bool(sst(options, generated(options, 9, 1))["backend"] not in ("Serial", "OpenMP"))


def real_series(options: Namespace) -> dict[str, Reals]:
    series = {
        path.stem: np.loadtxt(path, delimiter=",", skiprows=1, usecols=1)
        for path in sorted(options.series.glob("nab/*/*.csv"))
    }
    return {**series, "well_log": np.loadtxt(options.series / "tcpd" / "well_log.txt")}


def scores_of(options: Namespace, series: Reals, *flags: object) -> Reals:
    np.savetxt(options.scratch / "x.txt", series)
    sst(options, options.scratch / "x.txt", *flags, "-o", options.scratch / "z.csv")
    return read_scores(options.scratch / "z.csv")[:, 0]


def accuracy(options: Namespace) -> str:
    """Checks ika against LAPACK on rows all over a series, and exact on those near its peak."""
    rows = []
    for name, series in real_series(options).items():
        correlations, errors = [], []
        for scale in ("center", "range", "none"):
            for window, points, near in ((50, 2500, 20), (200, 300, 1)):
                step = 1 + len(series) // points
                truth = lapack_scores(series, window, scale=scale, step=step)
                known = np.isfinite(truth)
                flags = ("--window", window, "--scale", scale)
                found = scores_of(options, series, *flags)
                correlations.append(f"{np.corrcoef(found[known], truth[known])[0, 1]:.5f}")
                end = int(np.nanargmax(truth)) + 1
                piece = series[max(0, end - 2 * window - window // 3 - near + 1) : end + near]
                found = scores_of(options, piece, *flags, "--method", "exact")
                truth = lapack_scores(piece, window, scale=scale)
                errors.append(np.max(abs(found - truth)[np.isfinite(truth)]) / np.nanmax(truth))
        rows.append([name, *correlations, f"{np.max(errors):.0e}"])
    header = [
        "Series",
        "ika, w = 50",
        "200",
        "Range, 50",
        "200",
        "Unscaled, 50",
        "200",
        "Error of exact",
    ]
    return markdown_table(header, rows)


def changepoynt_rate(path: Path, window: int, fourier: bool) -> float:
    from changepoynt.algorithms.sst import SST  # type: ignore[import-not-found, unused-ignore]

    series = np.loadtxt(path)
    detector = SST(window, method="ika", use_fast_hankel=fourier)
    detector.transform(series[: 3 * window])  # Compiles it.
    start = time.process_time()
    detector.transform(series)
    return float(len(series) - detector.covered_regions()[0]) / (time.process_time() - start)


def core(options: Namespace) -> str:
    """Scores a second of CPU time. Only qapx's time includes its start, reading and writing."""
    series = real_series(options)["machine_temperature_system_failure"]
    own, short = options.scratch / "own.txt", options.scratch / "short.txt"
    np.savetxt(own, np.tile(series, 4))
    np.savetxt(short, series[:4000])
    rows = []
    for window in (50, 200):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        result = sst(options, own, "--window", window, "-o", options.scratch / "z.csv")
        rate = result["scores"] / (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
        words = [str(options.changepoynt), __file__, PEER, str(short), str(window)]
        output = subprocess.check_output(words, env={**os.environ, **ONE_THREAD})
        peers = list(map(float, output.split()))
        rows.append([window, *map(figure, (rate, *peers, rate / max(peers)))])
    header = ["Window", "qapx, scores/s", "changepoynt", "With its FFT", "Speed-up"]
    return markdown_table(header, rows)


def rates(options: Namespace) -> str:
    """The whole command, from an HDF5 file to alarms."""
    gpu = on_gpu(options)
    rows = []
    for window, scores, streams in ((50, 5e6, 4096), (200, 5e5, 512), (1000, 3e4, 32)):
        count = 7 * window // 3 + int(2 * scores / streams)
        path = generated(options, count, streams if gpu else max(1, streams // 64))
        variants = ((), ("--detect", "sst"), ("--scale", "center"))
        results = [sst(options, path, "--window", window, *flags) for flags in variants]
        speeds = [figure(result["scores"] / result["seconds"]) for result in results]
        rows.append([window, results[0]["streams"], *speeds])
    return markdown_table(["Window", "Streams", "Scores/s", "The score alone", "Centred"], rows)


def peer_svd_rates(gpu: bool, side: int, count: int, precision: str) -> dict[str, float]:
    """Matrices a second, the best of three. gesvdj is batched up to size 32, gesvda at any."""
    matrices = (np.random.default_rng(1).random((count, side, side)) - 0.5).astype(precision)

    def rate(work: Callable[[], object], done: int) -> float:
        seconds = []
        for _ in range(3):
            start = time.perf_counter()
            work()
            seconds.append(time.perf_counter() - start)
        return done / min(seconds)

    if not gpu:
        return {"LAPACK": rate(lambda: np.linalg.svd(matrices), count)}
    import torch  # type: ignore[import-not-found, unused-ignore]

    resident = torch.from_numpy(matrices).cuda()

    def decompose(driver: str, some: int) -> None:
        torch.linalg.svd(resident[:some], full_matrices=False, driver=driver)
        torch.cuda.synchronize()

    found: dict[str, float] = {}
    for driver in ("gesvdj", "gesvda"):
        # A routine that takes the matrices one by one would need a minute for all.
        pilot = rate(functools.partial(decompose, driver, 100), 100)
        some = count if pilot > 5000 else 500
        while some > 100 and driver not in found:
            try:
                found[driver] = rate(functools.partial(decompose, driver, some), some)
            except RuntimeError:  # cuSOLVER refuses a batch whose workspace is too large.
                some = some * 3 // 4
        found[driver] = max(pilot, found.get(driver, 0))
    return found


def svd(options: Namespace) -> str:
    """Both sides compute all three factors, of matrices that are already on the device."""
    gpu = on_gpu(options)
    count = 20_000 if gpu else 300
    example = options.qapx.parent / "docs" / "examples" / "qapx-svd-example"
    rows = []
    for side in (32, 33, 50):
        output = subprocess.check_output([example, str(side), str(count)], text=True)
        for precision, rate, error in map(str.split, output.splitlines()):
            peers = peer_svd_rates(gpu, side, count, precision)
            best, name = max((value, name) for name, value in peers.items())
            cells = [figure(float(rate)), f"{float(error):.0e}", name, figure(best)]
            rows.append([side, precision, *cells, figure(float(rate) / best)])
    header = ["Size", "Precision", "Matrices/s", "Error", "Fastest peer", "Its rate", "Speed-up"]
    return markdown_table(header, rows)


def live(options: Namespace) -> str:
    """A CSV file replayed at 100 Hz, from when a row is due until its scores are written."""
    rows = []
    for streams in (10_000,) if on_gpu(options) else (100, 400):
        path = generated(options, 1100, streams, "csv")
        flags = ("--window", 50, "--rate", 100, "-o", options.scratch / "z.csv")
        latency = sst(options, path, *flags)["latency"]
        rows.append([streams, *(figure(1e3 * latency[key]) for key in ("median", "p99", "max"))])
    return markdown_table(["Streams", "Median, ms", "99%, ms", "Longest, ms"], rows)


def windows(options: Namespace) -> str:
    rows = []
    for streams, rate, limits in ((1, 1000, "0.01,5"), (20, 500, "0.01,1"), (100, 100, "0.05,0.5")):
        path = generated(options, 30 * rate, streams)
        most = min(4096, 6 * rate)  # The window must fill within half of the run.
        result = sst(options, path, "--rate", rate, "--latency", limits, "--window", most)
        plan = result["plan"]
        row = [f"{streams} at {rate} Hz", limits, plan.get("crossover") or "-"]
        for prefix in ("", "long_"):
            latency = result[f"{prefix}latency"]
            row += [plan[f"{prefix}window"], latency["window"], f"{latency['within_limit']:.2%}"]
        rows.append(row)
    each = ["At the end", "Within the limit"]
    header = ["Streams", "Limits, s", "Crossover", "Short window", *each, "Long window", *each]
    return markdown_table(header, rows)


SECTIONS: dict[str, Callable[[Namespace], str]] = {
    section.__name__: section
    for section in (accuracy, core, rates, svd, live, windows, changes, noise, tcpd, nab)
}


def main() -> int:
    if sys.argv[1:2] == [PEER]:
        print(*(changepoynt_rate(Path(sys.argv[2]), int(sys.argv[3]), f) for f in (False, True)))
        return 0
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qapx", type=Path)
    parser.add_argument("series", type=Path, metavar="SERIES")
    parser.add_argument("sections", nargs="+", choices=SECTIONS)
    parser.add_argument(
        "--changepoynt", type=Path, default=sys.executable, help="core: a Python that has it"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options.scratch = Path(folder)
        return print_sections(SECTIONS, options)


if __name__ == "__main__":
    sys.exit(main())
