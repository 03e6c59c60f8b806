"""qapx bound, and the check of its certificates."""

import csv
import json
import resource
import runpy
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from cluster import read_jobs
from harness import (
    QAPLIB,
    ROOT,
    command,
    error_of,
    finish,
    needs_data,
    run,
    run_json,
    signal_one_rank,
)
from test_real_problems import Plant

pytestmark = pytest.mark.usefixtures("in_scratch_folder")
CHECKER = ROOT / "docs" / "examples" / "check_bound.py"
check = runpy.run_path(CHECKER)["check"]


def verified(path):
    return float(check(path).split()[2])


def rewrite(path, index, change):
    with open(path, "rb") as file:
        arrays = [np.load(file) for _ in range(11)]
    arrays[index] = change(arrays[index])
    with open("forged.npy", "wb") as file:
        for array in arrays:
            np.save(file, array)
    return "forged.npy"


@pytest.mark.parametrize("seed", range(24))
def test_every_feature_gets_a_true_and_checkable_bound(tmp_path, seed):
    plant = Plant(f"bound {seed}", tmp_path)
    result = run_json("bound", *plant.options, "--certificate", "c.npy", ranks=None if seed else 3)
    bound = result["lower_bound" if plant.sign > 0 else "upper_bound"]
    optimum = plant.objective(plant.optimum())
    assert plant.sign * (optimum - bound) >= -1e-12 * abs(optimum)
    assert verified("c.npy") == pytest.approx(bound, rel=1e-13)


@needs_data
def test_the_bound_of_nug12_passes_the_published_one_without_cuts():
    result = run_json(
        "bound", QAPLIB / "nug12.dat", "--time-limit", 100, "--threads", 1, "--certificate", "c.npy"
    )
    assert result["method"] == "dnn" and 568 < result["lower_bound"] <= 578
    done = finish([sys.executable, CHECKER, "c.npy", QAPLIB / "nug12.dat"])
    assert done.stdout == f"lower bound {result['lower_bound']} verified (dnn)\n"
    assert "not about" in finish([sys.executable, CHECKER, "c.npy", QAPLIB / "had12.dat"], 1).stderr
    for index, change in [
        (0, lambda header: header + np.array([0, 0, 0, 0, 4])),
        (6, lambda prices: np.array([-1e6])),
        (6, lambda prices: prices + 1e30),
        (8, lambda multipliers: 3 * multipliers),
        (10, lambda dual: dual * np.nan),
        (10, lambda dual: 2 * dual),
    ]:
        refusal = finish([sys.executable, CHECKER, rewrite("c.npy", index, change)], 1).stderr
        assert refusal.startswith(("forged.npy is WRONG", "forged.npy cannot be checked"))


@needs_data
def test_no_bound_passes_a_known_cost():
    with open(QAPLIB / "best-known.tsv") as table:
        known = {row["name"]: row for row in csv.DictReader(table, delimiter="\t")}
    methods = set()
    for path in QAPLIB.glob("*.dat"):
        result = run_json("bound", path, "--time-limit", 0.1, "--certificate", "c.npy")
        assert result["lower_bound"] <= int(known[path.stem]["best_known"]), path
        assert float(check("c.npy", path).split()[2]) == result["lower_bound"]
        methods.add(result["method"])
    assert methods >= {"projection", "gilmore-lawler"}


def test_a_certificate_of_version_1_checks():
    assert check(ROOT / "tests" / "fixtures" / "certificate-v1.npy").endswith("verified (dnn)")


def test_a_compressed_certificate_checks():
    result = run_json("bound", "tai10a", "--time-limit", 0.2, "--certificate", "c.npy.gz")
    assert verified("c.npy.gz") == result["lower_bound"]


def test_a_signal_before_the_first_bound_ends_the_run():
    run("generate", "qap", 2000, "--seed", 1, "-o", "large.dat")
    with subprocess.Popen(command("bound", "large.dat"), stderr=subprocess.PIPE, text=True) as job:
        next(line for line in job.stderr if line.startswith("rank 0"))
        job.send_signal(signal.SIGINT)
        assert "stopped before the first bound" in job.stderr.read()
    assert job.returncode == 4


def test_a_weaker_bound_says_why():
    run("generate", "qap", 260, "--seed", 1, "-o", "large.dat")
    done = run("bound", "large.dat", "--json")
    assert "the DNN bound is not used: it takes at most 256 locations" in done.stderr
    assert json.loads(done.stdout)["method"] != "dnn"
    hurried = run("bound", "tai100a", "--time-limit", 0.01)
    assert "needs a time limit of" in hurried.stderr and "by: time_limit" in hurried.stdout


def test_a_memory_cap_gives_a_weaker_bound_and_no_hang():
    if run_json("info")["devices"][0]["device"] >= 0:
        pytest.skip("a GPU's driver does not start under a memory cap")
    cap = resource.RLIMIT_AS, (1 << 30, 1 << 30)
    done = run("bound", "tai100a", "--time-limit", 1e6, preexec_fn=lambda: resource.setrlimit(*cap))
    assert "the DNN bound is not used" in done.stderr and "lower bound" in done.stdout


def test_a_target_ends_it_or_is_missed():
    reached = run_json("bound", "tai15a", "--target", 360000, "--time-limit", 100)
    assert reached["stop_reason"] == "target" and reached["lower_bound"] >= 360000
    run("bound", "tai12a", "--target", 224417, expect=3)


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_signal_leaves_a_valid_bound_a_log_and_a_report(ranks):
    # It must not converge before its first progress line.
    name = "tai80a" if run_json("info")["backend"] == "Cuda" else "tai25a"
    words = "bound", name, "--time-limit", 600, "--certificate", "c.npy", "--log", "log.h5"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command(*words, "--json", ranks=ranks), **pipes) as job:
        next(line for line in job.stderr if "iterations" in line)
        signal_one_rank(job, signal.SIGUSR1)
        result = json.loads(job.communicate(timeout=60)[0])
    assert (job.returncode, result["stop_reason"]) == (4, "signal")
    assert verified("c.npy") == result["lower_bound"] == read_jobs("log.h5")[0]["runs"]["cost"][0]
    run("report", "log.h5")
    assert "Bound against time" in Path("report.html").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tai12a tai15a", "one instance"),
        ("tai12a --time-limit 0", "--time-limit"),
        ("tai12a --certificate missing/c.npy", "missing/c.npy"),
        ("tai12a --certificate same -o same", "same"),
        ("missing.dat", "missing.dat"),
    ],
)
def test_bad_usage(line, cause):
    assert cause in error_of("bound", *line.split(), ranks=2)
