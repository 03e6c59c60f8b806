"""qapx solve --exact, and the proof that a run without flags attempts."""

import math
import re
import signal
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from cluster import wait_for
from harness import (
    DATA,
    QAPLIB,
    QAPX,
    ROOT,
    command,
    error_of,
    job_script,
    needs_data,
    output_of,
    run,
    run_json,
)
from test_real_problems import Plant, write_table

pytestmark = pytest.mark.usefixtures("in_scratch_folder")
BAD_START = ["--iterations", 1, "--searches", 1, "--algorithm", "ga", "--population", 2]


def unrecognised(name):
    """The instance with a constant added to its cost, so that no table of optima applies."""
    n = int(re.search(r"\d+", name)[0])
    return [name, "--linear", write_table(Path("ones.csv"), [[1] * n] * n)]


@pytest.mark.parametrize("seed", range(16))
def test_every_feature_is_proved(tmp_path, seed):
    plant = Plant(f"exact {seed}", tmp_path)
    result = run_json("solve", *plant.options, "--exact", ranks=None if seed else 3)
    plant.check(result, plant.optimum())
    assert result["proven_optimal"] and result["runs"][0]["stop_reason"] == "optimal"


@needs_data
@pytest.mark.parametrize(
    ("name", "optimum", "ranks"),
    [
        ("nug15", 1150, 8),
        ("had16", 3720, 2),
        ("chr15a", 9896, None),
        ("esc16d", 16, 3),
        ("els19", 17212548, None),
        ("lipa20a", 3683, None),
        ("tai15b", 51765268, None),
    ],
)
def test_published_optima_from_a_bad_start(name, optimum, ranks):
    result = run_json(QAPLIB / f"{name}.dat", "--exact", *BAD_START, "--seed", 1, ranks=ranks)
    assert result["cost"] == result["lower_bound"] == optimum
    assert result["proven_optimal"] and result["nodes"] > 0 and result["proof"]["open_nodes"] == 0


def test_an_unfinished_proof_claims_nothing_though_the_optimum_is_published():
    result = run_json("tai25a", "--exact", "--time-limit", 0.5, expect=3)
    assert not result["proven_optimal"] and result["target"] is None
    assert result["lower_bound"] < 1167256 <= result["cost"]


def test_without_flags_a_small_problem_is_proved_and_ends():
    result = run_json(*unrecognised("tai12a"), "--time-limit", 1e4)
    assert (result["cost"], result["runs"][0]["stop_reason"]) == (224416 + 12, "optimal")
    assert result["proven_optimal"] and result["nodes"] > 0


@needs_data
def test_without_flags_a_larger_one_gets_a_better_bound():
    instance = [QAPLIB / "sko42.dat", *unrecognised("sko42")[1:]]
    counted = run_json(*instance, "--iterations", 10)
    timed = run_json(*instance, "--time-limit", 1)
    # The Gilmore-Lawler and projection bounds are Hadley, Rendl and Wolkowicz's values.
    assert counted["lower_bound"] == 11311 + 42
    assert 13830 + 42 <= timed["lower_bound"] <= 15812 + 42


@pytest.mark.parametrize("limit", ["--iterations 50", "--target 224428", "--algorithm tabu"])
def test_other_runs_attempt_no_proof(limit):
    assert run_json(*unrecognised("tai12a"), *limit.split(), "--time-limit", 0.5)["nodes"] == 0


def checkpoint_arrays(path):
    """As docs/formats.md describes the file."""
    data = Path(path).read_bytes()

    def array(name):
        stream = iter(data[data.index(name.encode()) + len(name) :])

        def unsigned():
            byte = next(stream)
            return byte if byte < 128 else byte - 128 + 128 * unsigned()

        return [word >> 1 ^ -(word & 1) for word in [unsigned() for _ in range(unsigned())]]

    return array("proof_open"), array("proof_covered")[0]


def test_a_killed_proof_resumes_on_other_ranks_and_misses_no_subtree():
    saving = ["tai15a", "--checkpoint", "proof.ckpt", "--checkpoint-interval", 0.02]
    covered = 0
    for ranks in 3, None, 2:
        how = ["--resume", "proof.ckpt"] if covered else ["--exact", *BAD_START]
        with subprocess.Popen(command(*saving, *how, "--quiet", ranks=ranks)) as job:
            wait_for(Path("proof.ckpt").exists)
            wait_for(
                lambda least=covered: job.poll() == 0 or checkpoint_arrays("proof.ckpt")[1] > least
            )
            subprocess.run(["pkill", "-KILL", "--parent", str(job.pid)], check=False)
            job.send_signal(signal.SIGTERM if ranks else signal.SIGKILL)
        words, covered = checkpoint_arrays("proof.ckpt")
        remaining = 0
        while words:
            depth, bound, copies = words[:3]
            remaining += copies * math.factorial(15 - depth)
            words = words[3 + 2 * depth :]
        assert covered + remaining == math.factorial(15)
    result = run_json(*saving, "--resume", "proof.ckpt", "--log", "log.h5", ranks=2)
    assert result["cost"] == result["lower_bound"] == 388214 and result["proven_optimal"]
    assert checkpoint_arrays("proof.ckpt") == ([], math.factorial(15))
    assert run_json("tai15a", "--resume", "proof.ckpt")["nodes"] == result["nodes"]
    assert "another instance" in error_of("tai12a", "--resume", "proof.ckpt", ranks=2)


def test_a_resumed_proof_has_no_time_limit_on_any_rank():
    run("tai25a", "--exact", "--time-limit", 0.1, "--checkpoint", "proof.ckpt", expect=3)
    with subprocess.Popen(command("tai25a", "--resume", "proof.ckpt", "-q", ranks=2)) as job:
        with pytest.raises(subprocess.TimeoutExpired):
            job.wait(12)  # A search's default limit is 10 s.
        job.terminate()


def test_a_resumed_proof_keeps_the_answer_that_closed_its_nodes():
    """Its costs differ by less than doubles can tell, and the portfolio compares those."""
    rows = "0030001000 0002003030 0100000020 0000030121 1100001200 0333000300"
    rows += " 0000000000 2000023020 0000000000 0100230020"
    flow = np.array([list(map(int, row)) for row in rows.split()])
    flow[[0, 1, 2, 3], [1, 0, 3, 2]] = 2**57 + 5, -(2**57) - 31, 2**57 + 16, -(2**57) - 2
    rows = "0110000000 1001000000 1001100000 0110010000 0010011000 0001100100"
    rows += " 0000100110 0000011001 0000001001 0000000110"
    Path("huge.dat").write_text(" ".join(map(str, [10, *flow.flat, *rows.replace(" ", "")])))
    first = run_json("huge.dat", "--exact", "--algorithm", "portfolio", "--checkpoint", "c.ckpt")
    again = run_json("huge.dat", "--resume", "c.ckpt", "--algorithm", "portfolio")
    assert first["cost"] == again["cost"] == again["lower_bound"] == -24
    assert "without --target" in error_of("huge.dat", "--resume", "c.ckpt", "--target", 1, ranks=2)


def test_an_estimate_is_given_only_for_what_was_sampled():
    hurried = run("tai50a", "--exact", "--time-limit", 0.05, "--checkpoint", "c.ckpt", expect=3)
    assert "an estimate of the rest takes a longer run" in hurried.stdout
    resumed = run_json("tai50a", "--resume", "c.ckpt", "--time-limit", 0.5, expect=3)
    assert not resumed["proof"]["sampled"]


@pytest.mark.parametrize("n", [7, 11])
def test_rounded_reals_count_as_proved_only_if_the_rounding_is_small(n):
    flow, distance = np.random.default_rng(n).random((2, n, n))
    tables = ["--flow", write_table(Path("f.csv"), flow.tolist()), "--distance", "d.csv"]
    write_table(Path("d.csv"), distance.tolist())
    assert run_json(*tables)["proven_optimal"]
    distance[0, 1] = 1e12
    write_table(Path("d.csv"), distance.tolist())
    result = run_json(*tables)
    assert not result["proven_optimal"] and result["runs"][0]["stop_reason"] == "rounding"
    assert "complete for the rounded entries only" in run(*tables, "--exact", expect=3).stdout


def test_a_checkpoint_of_layout_2_resumes():
    result = run_json("tai15a", "--resume", ROOT / "tests" / "fixtures" / "qap-proof-v2.ckpt")
    assert result["cost"] == 388214 and result["proven_optimal"]


def test_a_search_goes_on_as_a_proof():
    run("tai12a", "--no-target", "--iterations", 5, "--checkpoint", "search.ckpt")
    assert run_json("tai12a", "--resume", "search.ckpt", "--exact")["lower_bound"] == 224416


def test_a_megabyte_for_open_nodes_is_enough():
    assert run_json("tai15a", "--exact", "--proof-memory", 1)["lower_bound"] == 388214


def test_the_scaling_study_and_its_report():
    options = ["--qapx", QAPX, "--max-ranks", 2, "--log", "log.h5", "--exact"]
    table = output_of(sys.executable, ROOT / "jobs" / "scaling.py", "tai12a", *options)
    assert re.findall(r"^\| (\d)", table, re.MULTILINE) == ["1", "2"]
    with h5py.File("log.h5") as log:
        for job in log["jobs"].values():
            bounds, costs = (
                job[f"runs/tables/proof/{key}"][:].tolist() for key in ("bound", "cost")
            )
            assert bounds == sorted(bounds) and bounds[0] < bounds[-1] == costs[-1] == 224416
    figures = run_json("report", "log.h5")["figures"]
    assert {"tai12a-proof-bound.svg", "tai12a-proof-gap.svg", "strong-scaling.svg"} <= set(figures)
    assert "Proofs/s" in run("stats", "log.h5").stdout


@needs_data
@pytest.mark.parametrize("what", ["exact", "bound"])
def test_the_benchmark(what):
    assert (
        "| had12 | 1,652 | 1,652 |" in job_script("benchmark_proofs.py", DATA, what, "had12").stdout
    )


@pytest.mark.parametrize("flag", ["--target 1", "--gap 1", "--sample", "--runs 2"])
def test_what_does_not_go_with_a_proof(flag):
    assert "--exact" in error_of("tai12a", "--exact", *flag.split(), ranks=2)


def test_the_size_limit():
    run("generate", "qap", 257, "-o", "large.dat")
    assert "at most 256 locations" in error_of("large.dat", "--exact", ranks=2)
