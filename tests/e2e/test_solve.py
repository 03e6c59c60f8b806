"""qapx solve as users run it: on several rank counts, with limits, signals and checkpoints."""

import gzip
import json
import os
import shutil
import signal
import subprocess

import h5py
import numpy as np
import pytest
from harness import QAPLIB, ROOT, command, error_of, needs_data, run, run_json, signal_one_rank

ALGORITHMS = ["ga", "tabu", "memetic", "tempering"]
TAI12A, TAI20A = 224416, 703482


def answer(result):
    first = result["runs"][0]
    return result["cost"], result["permutation"], first["iterations"], first["search"]


def small(algorithm):
    population = [] if algorithm == "tabu" else ["--population", 6]
    return ["--algorithm", algorithm, *population, "--searches", 7, "--seed", 5]


def write_random(path, n):
    """Writes a .dat file, and returns its cost function."""
    flow, distance = np.random.default_rng(n).integers(0, 50, (2, n, n))
    path.write_text(f"{n}\n" + "\n".join(" ".join(map(str, row)) for row in [*flow, *distance]))

    def cost(permutation):
        p = np.array(permutation) - 1
        return int((flow * distance[np.ix_(p, p)]).sum())

    return cost


def test_bare_command_solves_an_example_and_points_to_help():
    done = run(ranks=8)
    assert f"cost {TAI20A}" in done.stdout
    assert done.stderr.count("--help") == 1


@pytest.mark.parametrize("ranks", [None, 1, 2, 3, 8])
def test_json_has_the_promised_keys(ranks, tmp_path):
    result = run_json("tai12a", "--runs", 3, "-o", tmp_path / "out.sln", ranks=ranks)
    assert (result["n"], result["cost"], result["reached_target"]) == (12, TAI12A, True)
    assert result["ranks"] == (ranks or 1)
    assert [device["rank"] for device in result["devices"]] == list(range(ranks or 1))
    assert 0 < sum(r["seconds"] for r in result["runs"]) <= result["seconds"]
    assert result["seconds"] <= result["total_seconds"]
    assert result["evaluations"] == sum(r["evaluations"] for r in result["runs"]) > 0
    assert len({r["seed"] for r in result["runs"]}) == 3
    assert result["lower_bound"] < TAI12A
    assert run_json("eval", "tai12a", tmp_path / "out.sln")["cost"] == TAI12A


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("goal", [["--no-target"], ["--gap", 9]], ids=["limit", "hit"])
def test_answer_is_the_same_on_any_rank_count(algorithm, goal):
    args = ["tai25a", *small(algorithm), "--iterations", 700, *goal]
    if goal[0] == "--gap" and algorithm == "ga":
        args += ["--mutation", 1]
    alone = run_json(*args)
    assert alone["reached_target"] == (goal[0] == "--gap")
    for ranks in (2, 3, 8):
        assert answer(run_json(*args, ranks=ranks)) == answer(alone)
    twice = run_json(*args, "--devices", "0,0")
    assert len(twice["devices"]) == 2
    assert answer(twice) == answer(alone)


def test_a_run_repeats_from_its_own_seed():
    args = ["tai30a", "--searches", 3, "--iterations", 200]
    last = run_json(*args, "--runs", 3)["runs"][-1]
    assert run_json(*args, "--seed", last["seed"])["cost"] == last["cost"]


def test_every_instruction_set_gives_the_same_answer(monkeypatch):
    args = ["tai35a", *small("memetic"), "--iterations", 3000]
    widest = answer(run_json(*args))
    monkeypatch.setenv("QAPX_SIMD", "baseline")
    assert answer(run_json(*args)) == widest


@pytest.mark.parametrize("ranks", [None, 3])
def test_a_missed_explicit_target_exits_3_with_the_best_written(ranks, tmp_path):
    out = tmp_path / "best.sln"
    args = ["tai40a", "--time-limit", 0.2, "-o", out]
    result = run_json(*args, "--target", 3000000, ranks=ranks, expect=3)
    assert (result["reached_target"], result["runs"][0]["stop_reason"]) == (False, "time_limit")
    assert result["runs"][0]["seconds"] >= 0.2
    assert run_json("eval", "tai40a", out)["cost"] == result["cost"]
    assert not run_json("tai100a", "--iterations", 5, ranks=ranks)["reached_target"]


def test_reaching_the_lower_bound_proves_the_optimum_and_stops(tmp_path):
    # A ring of flows on a ring of places: each facility can have both its neighbours next to it.
    n = 14
    apart = np.abs(np.subtract.outer(range(n), range(n)))
    distance = np.minimum(apart, n - apart)
    order = np.random.default_rng(1).permutation(n)
    flow = (distance == 1).astype(int)[np.ix_(order, order)]
    path = tmp_path / "ring.dat"
    path.write_text(f"{n}\n" + " ".join(map(str, [*flow.flat, *distance.flat])))
    result = run_json(path, "--time-limit", 100, ranks=2)
    assert (result["cost"], result["lower_bound"], result["proven_optimal"]) == (2 * n, 2 * n, True)
    assert result["runs"][0]["stop_reason"] == "optimal"


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("n", [1, 2, 3, 300])
def test_extreme_sizes_report_true_costs(algorithm, n, tmp_path):
    cost = write_random(tmp_path / "own.dat", n)
    result = run_json(tmp_path / "own.dat", *small(algorithm), "--iterations", 20)
    assert sorted(result["permutation"]) == list(range(1, n + 1))
    assert cost(result["permutation"]) == result["cost"]


def test_log_holds_each_run_with_its_trace(tmp_path):
    log = tmp_path / "runs.h5"
    result = run_json("tai20a", "--runs", 4, "--log", log, "--time-limit", 60, ranks=2)
    sampled = run_json("tai12a", "--sample", "--searches", 9, "--log", log, ranks=2)
    assert [r["search"] for r in sampled["runs"]] == list(range(9))
    assert {r["cost"] for r in sampled["runs"]} == {TAI12A}
    with h5py.File(log) as file:
        first, second = (file["jobs"][name] for name in sorted(file["jobs"]))
        assert list(first["runs/seconds"]) == [r["seconds"] for r in result["runs"]]
        assert list(first["runs/cost"]) == [TAI20A] * 4
        assert list(second["runs/iterations"]) == [r["iterations"] for r in sampled["runs"]]


def interrupt(args, number, ranks=None):
    """Signals a run once it has said what it will do, and returns its JSON."""
    line = command(*args, "--time-limit", 100, "--json", ranks=ranks)
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as job:
        assert any(", seed " in note for note in job.stderr)
        signal_one_rank(job, number)
        out, err = job.communicate(timeout=60)
    assert job.returncode == 4, err
    return json.loads(out)


@pytest.mark.parametrize(
    ("number", "ranks"),
    [(signal.SIGINT, None), (signal.SIGTERM, None), (signal.SIGUSR1, None), (signal.SIGUSR1, 3)],
)
def test_a_signal_ends_with_the_best_written(number, ranks, tmp_path):
    out, saved = tmp_path / "best.sln", tmp_path / "run.ckpt"
    args = ["tai100a", "--algorithm", "tabu", "--searches", ranks or 1]
    result = interrupt([*args, "-o", out, "--checkpoint", saved], number, ranks)
    assert result["runs"][0]["stop_reason"] == "signal"
    assert run_json("eval", "tai100a", out)["cost"] == result["cost"]
    assert run_json("tai100a", "--resume", saved, "--iterations", 1)["cost"] == result["cost"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_resuming_on_other_ranks_gives_the_uninterrupted_answer(algorithm, tmp_path):
    saved = tmp_path / "run.ckpt"
    args = ["tai60a", *small(algorithm), "--iterations", 2500]
    straight = run_json(*args)
    # The time limit leaves the searches at different iterations.
    pauses = ["--checkpoint", saved, "--checkpoint-interval", 0.002]
    run_json(*args, *pauses, "--time-limit", 0.01, ranks=3)
    resumed = run_json("tai60a", "--iterations", 2500, "--resume", saved, ranks=2)
    assert answer(resumed) == answer(straight)
    assert resumed["evaluations"] == straight["evaluations"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_checkpoints_of_layout_1_resume(algorithm):
    saved = ROOT / "tests" / "fixtures" / f"qap-{algorithm}-v1.ckpt"
    resumed = run_json("tai15a", "--resume", saved, "--iterations", 90, "--no-target")
    flags = [word for name, value in resumed["parameters"].items() for word in (f"--{name}", value)]
    fresh = ["tai15a", "--algorithm", algorithm, "--searches", 2, "--seed", 1, "--no-target"]
    assert answer(resumed) == answer(run_json(*fresh, *flags, "--iterations", 90))


def test_a_checkpoint_is_refused_for_another_instance_or_course(tmp_path):
    saved = tmp_path / "run.ckpt"
    run("tai20a", *small("ga"), "--iterations", 5, "--checkpoint", saved)
    assert "another instance" in error_of("tai25a", "--resume", saved, ranks=2)
    assert "another instance" in error_of("tai20a", "--resume", saved, "--fix", "1=2")
    assert "--algorithm ga" in error_of("tai20a", "--resume", saved, "--algorithm", "tabu")
    assert "--mutation 0.1" in error_of("tai20a", "--resume", saved, "--mutation", 0.3)
    assert "--seed 5" in error_of("tai20a", "--resume", saved, "--seed", 6)
    more = run_json("tai20a", "--resume", saved, "--searches", 9, "--iterations", 8, ranks=2)
    assert more["evaluations"] == 9 * 8 * 6


def test_migration_runs_on_several_ranks():
    args = ["tai50a", "--migration-interval", 0.01, "--time-limit", 0.3, "--no-target"]
    result = run_json(*args, *small("memetic"), ranks=3)
    assert result["gap_percent"] < 5
    assert "memetic" in error_of(*args, *small("tabu"), ranks=3)


@pytest.mark.parametrize("ranks", [None, 3])
@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--algorithm", "magic"], "--algorithm magic"),
        (["--time-limit", "-1"], "--time-limit -1"),
        (["--iterations", "1.5"], "whole number"),
        (["--searches", "1e11"], "do not fit"),
        (["--algorithm", "ga", "--mutation", "2"], "from 0 to 1"),
        (["--algorithm", "tabu", "--mutation", "0.5"], "no setting of tabu"),
        (["--devices", "0,x"], "--devices 0,x"),
        (["--target", "5", "--gap", "1"], "do not go together"),
        (["-o", "missing/folder/out.sln"], "cannot write"),
        (["--log", "same", "-o", "same"], "name two files"),
    ],
)
def test_bad_options_get_one_message(args, cause, ranks, tmp_path):
    assert cause in error_of("tai12a", *args, ranks=ranks, cwd=tmp_path)


def test_a_failed_write_still_prints_the_answer():
    done = run("tai12a", "-o", "/dev/full", expect=1)
    assert f"cost {TAI12A}" in done.stdout
    assert "No space left" in done.stderr


def test_threads_beyond_the_cores_are_warned_of():
    done = subprocess.run(
        ["taskset", "-c", "0", "mpirun", "--bind-to", "none", *command("tai10a", ranks=2)[1:]],
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
        env={**os.environ, "OMP_NUM_THREADS": "1"},
    )
    assert "2 threads compete for the 1 core" in done.stderr


@needs_data
def test_a_benchmark_is_recognised_by_content(tmp_path):
    shutil.copy(QAPLIB / "nug12.dat", tmp_path / "mine.dat")
    assert run_json(tmp_path / "mine.dat")["target"] == 578
    write_random(tmp_path / "nug30.dat", 30)
    assert run_json(tmp_path / "nug30.dat", "--iterations", 10)["target"] is None


@needs_data
@pytest.mark.parametrize(
    ("name", "optimum"),
    [("bur26a", 5426670), ("els19", 17212548), ("esc16f", 0), ("esc128", 64), ("kra30a", 88900)]
    + [("lipa30b", 151426), ("tai15b", 51765268), ("tai30b", 637117113), ("tai64c", 1855928)],
)
def test_published_optima_are_reached(name, optimum):
    assert run_json(QAPLIB / f"{name}.dat", "--time-limit", 60, ranks=2)["cost"] == optimum


def test_samples_get_the_time_of_their_own_iterations():
    args = ["tai17a", "--sample", "--searches", 3, "--seed", 1, "--time-limit", 60]
    runs = run_json(*args, ranks=3)["runs"]
    assert len({r["seconds"] for r in runs}) == 3
    together = run_json(*args)
    assert [r["iterations"] for r in together["runs"]] == [r["iterations"] for r in runs]
    assert max(r["seconds"] for r in together["runs"]) <= together["seconds"]


def test_samples_keep_the_bans(tmp_path):
    bans = [word for place in range(2, 21) for word in ("--forbid", f"1={place}")]
    limits = ["--searches", 4, "--iterations", 1, "--target", 1, "--seed", 1]
    run("tai20a", *bans, "--sample", *limits, "--log", tmp_path / "runs.h5", expect=3)
    with h5py.File(tmp_path / "runs.h5") as file:
        (job,) = file["jobs"].values()
        assert list(job["runs/permutation"][:, 0]) == [1] * 4


def test_a_gap_of_0_from_the_bound_is_reached_with_real_costs(tmp_path):
    for seed in range(4):
        for name, matrix in zip(
            "fd", np.random.default_rng(seed).normal(size=(2, 6, 6)), strict=True
        ):
            np.savetxt(tmp_path / f"{name}.csv", matrix, delimiter=",")
        files = ["--flow", tmp_path / "f.csv", "--distance", tmp_path / "d.csv"]
        assert run_json(*files, "--gap", 0)["reached_target"]


def test_resuming_a_finished_run_says_so_and_logs_it_once(tmp_path):
    args = ["tai80a", "--time-limit", 0.1, "--log", tmp_path / "runs.h5"]
    run(*args, "--checkpoint", tmp_path / "run.ckpt")
    assert "raise --time-limit to go on" in run(*args, "--resume", tmp_path / "run.ckpt").stderr
    with h5py.File(tmp_path / "runs.h5") as file:
        assert len(file["jobs"]) == 1


@needs_data
@pytest.mark.parametrize("record", sorted((ROOT / "docs" / "records").glob("*.sln")))
def test_a_kept_record_costs_what_it_says(record):
    n, stated, *permutation = map(int, record.read_text().split())
    path = next(QAPLIB.parent.glob(f"qap*/{record.stem}.dat*"))
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    entries = text.decode().split()[1:]
    flow, distance = np.array(entries, dtype=np.int64).reshape(2, n, n)
    p = np.array(permutation) - 1
    assert sorted(p) == list(range(n))
    assert (flow * distance[np.ix_(p, p)]).sum() == stated
