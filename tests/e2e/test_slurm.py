"""The scripts of jobs/slurm on a real Slurm, and the scaling study with and without it."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
from cluster import ENDLESS, read_jobs, wait_for
from harness import MPIRUN, QAPX, ROOT, finish, output_of, run_json
from private_slurm import GPUS_PER_NODE, private_slurm

SUBMIT = ROOT / "jobs" / "slurm" / "submit"
BRIEF = ["tai20a", "--no-target", "--searches", 8, "--iterations", 200]
SITE = {"QAPX": QAPX, "QAPX_PARTITION": "test", "QAPX_GPUS_PER_NODE": GPUS_PER_NODE}
ONE_CPU_A_NODE = {"QAPX_GPUS_PER_NODE": 0, "QAPX_RANKS_PER_NODE": 1}


@pytest.fixture(scope="module")
def slurm():
    with private_slurm() as cluster:
        yield cluster


@pytest.fixture
def submit(slurm, tmp_path):
    """Submits a job in tmp_path and returns its id. Keywords are site settings."""

    def submit_job(job, *words, **site):
        env = slurm.env | {name: str(value) for name, value in (SITE | site).items()}
        return output_of(SUBMIT, job, "--parsable", *words, env=env, cwd=tmp_path).strip()

    yield submit_job
    slurm.drain()
    for output in tmp_path.glob("*.out"):
        print(output.read_text())  # Shown if the test failed.


def stated_cost(solution):
    return int(solution.read_text().split()[1])


def test_a_solve_spans_nodes_and_gives_the_answer_of_one_process(slurm, submit, tmp_path):
    job_id = submit("solve", "--", *BRIEF, "--seed", 5)
    job = slurm.wait(job_id)
    assert (job["JobState"], job["NumNodes"]) == ("COMPLETED", "2")
    assert job["TresPerNode"].endswith(f"gpu:{GPUS_PER_NODE}")
    [logged] = read_jobs(tmp_path / f"qapx-solve-{job_id}.h5")
    alone = run_json(*BRIEF, "--seed", 5)
    assert logged["ranks"] == 2 * GPUS_PER_NODE
    assert logged["runs"]["permutation"] == [alone["permutation"]]
    assert stated_cost(tmp_path / f"qapx-solve-{job_id}.sln") == alone["cost"]


def test_an_array_of_seeds_fills_one_log(slurm, submit, tmp_path):
    job_id = submit("seeds", "--array=1-4", "--", *BRIEF, "--runs", 3, **ONE_CPU_A_NODE)
    wait_for(lambda: not slurm("squeue", "--noheader"))
    log = tmp_path / f"qapx-seeds-{job_id}.h5"
    jobs = read_jobs(log)
    assert sorted(job["seed"] for job in jobs) == [1, 2, 3, 4]
    assert len({seed for job in jobs for seed in job["runs"]["seed"]}) == 12
    assert run_json("stats", log)["count"] == 12
    assert len(list(tmp_path.glob("*.sln"))) == 4


def test_a_sweep_ends_in_a_report(slurm, submit, tmp_path):
    job_id = submit(
        "sweep", "--nodes=2", "--", "tai20a", "--seconds=0.05", QAPX_SEARCHES_PER_RANK=2
    )
    assert slurm.wait(job_id)["JobState"] == "COMPLETED"
    jobs = read_jobs(tmp_path / f"qapx-sweep-{job_id}.h5")
    weak, strong = [(1, 2), (2, 4), (4, 8)], [(1, 8), (2, 8), (4, 8)]
    assert [(job["ranks"], job["searches"]) for job in jobs] == weak + strong
    page = (tmp_path / f"qapx-sweep-{job_id}.html").read_text().lower()
    assert "strong scaling" in page and "weak scaling" in page


def test_a_graph_sweep_ends_in_a_report(slurm, submit, tmp_path):
    job_id = submit("graphs", "--nodes=2", "--", "components", "rmat:8")
    assert slurm.wait(job_id)["JobState"] == "COMPLETED"
    assert [job["ranks"] for job in read_jobs(tmp_path / f"qapx-graphs-{job_id}.h5")] == [1, 2, 4]
    assert "Strong scaling" in (tmp_path / f"qapx-graphs-{job_id}.html").read_text()


def test_a_long_job_resumes_after_its_time_limit(slurm, submit, tmp_path):
    # The job can only end by itself once the test has changed this limit.
    config = tmp_path / "limit.conf"
    config.write_text("time-limit = 600\nsearches = 2\n")
    words = ["--nodes=2", "--time=60", "--", "tai50a", "--no-target", "--config", config]
    job_id = submit("long", *words, QAPX_CHECKPOINT_SECONDS=1, **ONE_CPU_A_NODE)
    wait_for((tmp_path / f"qapx-long-{job_id}.ckpt").exists)
    config.write_text("iterations = 5000\nsearches = 3\n")  # Work is left for a new search.
    slurm("scontrol", "update", f"JobId={job_id}", "TimeLimit=2")  # Inside the warning period.
    wait_for(lambda: slurm.job(job_id)["Restarts"] == "1")
    slurm("scontrol", "update", f"JobId={job_id}", "TimeLimit=60")

    job = slurm.wait(job_id)
    assert (job["JobState"], job["Restarts"]) == ("COMPLETED", "1")
    output = (tmp_path / f"qapx-long-{job_id}.out").read_text()
    assert output.index("requeueing") < output.index("resuming from")
    first, second = (job["runs"] for job in read_jobs(tmp_path / f"qapx-long-{job_id}.h5"))
    assert first["stop_reason"] + second["stop_reason"] == ["signal", "iterations"]
    assert second["evaluations"] > first["evaluations"]
    assert stated_cost(tmp_path / f"qapx-long-{job_id}.sln") <= first["cost"][0]


def requeue_and_stop(slurm, job_id, saved):
    """Each of the two starts has saved a checkpoint by then."""
    wait_for(saved.exists)
    slurm("scancel", "--batch", "--signal=USR1", job_id)
    wait_for(lambda: slurm.job(job_id)["Restarts"] == "1")
    before = saved.read_bytes()
    wait_for(lambda: saved.read_bytes() != before)
    slurm("scancel", "--signal=TERM", job_id)
    assert slurm.wait(job_id)["ExitCode"] == "4:0"


def test_a_long_proof_requeues_and_goes_on(slurm, submit, tmp_path):
    words = ["--nodes=2", "--", "tai30a", "--exact"]
    job_id = submit("long", *words, QAPX_CHECKPOINT_SECONDS=0.2, **ONE_CPU_A_NODE)
    requeue_and_stop(slurm, job_id, tmp_path / f"qapx-long-{job_id}.ckpt")
    first, second = (job["runs"] for job in read_jobs(tmp_path / f"qapx-long-{job_id}.h5"))
    assert second["seconds"] > first["seconds"] and second["cost"] <= first["cost"]


def test_a_long_graph_job_requeues_on_the_warning(slurm, submit, tmp_path):
    endless = ["graph", "pagerank", "grid:300", "--iterations", 10**9]
    job_id = submit("long", "--", *endless, QAPX_CHECKPOINT_SECONDS=0.2, **ONE_CPU_A_NODE)
    wait_for((tmp_path / f"qapx-long-{job_id}.ckpt").exists)
    slurm("scancel", "--batch", "--signal=USR1", job_id)
    wait_for(lambda: slurm.job(job_id)["Restarts"] == "1")
    slurm("scancel", job_id)
    assert len((tmp_path / f"qapx-long-{job_id}.tsv").read_text().splitlines()) == 1 + 300 * 300


def test_a_long_learning_job_requeues_and_goes_on(slurm, submit, tmp_path):
    endless = ["traffic", "simulate", "--network=grid:8", "--agents=5000", "--iterations", 10**5]
    job_id = submit("long", "--", *endless, QAPX_CHECKPOINT_SECONDS=0.2, **ONE_CPU_A_NODE)
    requeue_and_stop(slurm, job_id, tmp_path / f"qapx-long-{job_id}.ckpt")
    before, after = (tmp_path / f"qapx-long-{job_id}.out").read_text().split("resuming from")
    first, second = (re.findall(r"^day (\d+):", text, re.MULTILINE) for text in (before, after))
    assert int(second[0]) == int(first[-1]) + 1
    assert len((tmp_path / f"qapx-long-{job_id}.csv").read_text().splitlines()) == 1 + 4 * 8 * 7


@pytest.mark.parametrize(
    ("scancel", "requeues"), [(["--signal=TERM"], 100), (["--batch", "--signal=USR1"], 0)]
)
def test_a_long_job_stays_stopped(slurm, submit, tmp_path, scancel, requeues):
    """When someone else stopped it, and when it has used up its requeues."""
    site = {"QAPX_CHECKPOINT_SECONDS": 0.2, "QAPX_MAX_REQUEUES": requeues, **ONE_CPU_A_NODE}
    job_id = submit("long", "--", *ENDLESS, **site)
    wait_for((tmp_path / f"qapx-long-{job_id}.ckpt").exists)
    slurm("scancel", *scancel, job_id)
    job = slurm.wait(job_id)
    assert (job["ExitCode"], job["Restarts"]) == ("4:0", "0")
    assert (tmp_path / f"qapx-long-{job_id}.sln").exists()


def test_a_long_solve_outlasts_the_default_time_limit(slurm, submit, tmp_path):
    words = ["--", "tai50a", "--no-target", "--searches", 1]
    job_id = submit("long", *words, QAPX_CHECKPOINT_SECONDS=11, **ONE_CPU_A_NODE)
    wait_for((tmp_path / f"qapx-long-{job_id}.ckpt").exists)
    slurm("scancel", "--signal=TERM", job_id)
    slurm.wait(job_id)
    [job] = read_jobs(tmp_path / f"qapx-long-{job_id}.h5")
    assert (job["time_limit"], job["runs"]["stop_reason"]) == (0, ["signal"])
    assert job["runs"]["seconds"][0] > 10


def test_a_job_counts_its_ranks_where_slurm_does_not(slurm, tmp_path):
    scripts = shutil.copytree(SUBMIT.parent, tmp_path / "slurm")
    with open(scripts / "site.sh", "a") as site:
        site.write("unset SLURM_NTASKS SLURM_NPROCS\n")
    env = slurm.env | {name: str(value) for name, value in SITE.items()}
    words = ["solve", "--parsable", "--ntasks-per-node=3", "--", *BRIEF]
    job_id = output_of(scripts / "submit", *words, env=env, cwd=tmp_path).strip()
    assert slurm.wait(job_id)["JobState"] == "COMPLETED"
    assert [job["ranks"] for job in read_jobs(tmp_path / f"qapx-solve-{job_id}.h5")] == [2 * 3]


def launch_two_ranks(slurm, *words, expect, mpi="pmix"):
    env = slurm.env | {"QAPX_GPUS_PER_NODE": "0", "QAPX_MPI": mpi}
    allocation = ["salloc", "--partition=test", "--nodes=2", "--ntasks-per-node=1"]
    try:
        finish([*allocation, SUBMIT.parent / "launch", 2, *words], expect, timeout=60, env=env)
    finally:
        slurm.drain()


def test_a_failed_rank_ends_the_step(slurm):
    script = '[ "$SLURM_PROCID" = 0 ] || exit 7; exec sleep 600'
    launch_two_ranks(slurm, "sh", "-c", script, expect=128 + signal.SIGTERM, mpi="none")


def test_a_rank_that_is_slow_to_exit_does_not_change_the_exit_code(slurm, tmp_path):
    (tmp_path / "slow.c").write_text(
        "#include <stdlib.h>\n#include <unistd.h>\n"
        '__attribute__((destructor)) void slow(void) { sleep(2 * atoi(getenv("SLURM_PROCID"))); }'
    )
    output_of("cc", "-shared", "-fPIC", "slow.c", "-o", "slow.so", cwd=tmp_path)
    missed = [QAPX, "tai20a", "--target", 1, "--iterations", 10]
    launch_two_ranks(slurm, "env", f"LD_PRELOAD={tmp_path}/slow.so", *missed, expect=3)


def tune_in_step(slurm, folder, trial, *wrapper):
    """Tunes a shell command, which prints its cost, with two ranks on each of two nodes."""
    (folder / "trial.sh").write_text(trial)
    space = "parameter x = 1 to 4\nrun = sh trial.sh\ncost = last\ntimeout = 60\n"
    (folder / "test.space").write_text(space)
    step = ["srun", "--partition=test", "--mpi=pmix", "--nodes=2", "--ntasks-per-node=2", *wrapper]
    words = ["tune", "--space", "test.space", "--rule", "exhaustive", "--confirm", 0, "--json"]
    return json.loads(output_of(*step, QAPX, *words, env=slurm.env, cwd=folder))


@pytest.mark.parametrize(
    ("launcher", "ranks"),
    [([], 1), ([*MPIRUN, "-n 2"], 2), (["srun --overlap --mpi=pmix -N 1 -n 2"], 2)],
)
def test_trials_in_a_step_may_use_mpi(slurm, tmp_path, launcher, ranks):
    solve = f'{" ".join(launcher)} "{QAPX}" tai12a --iterations 1 --json'
    result = tune_in_step(slurm, tmp_path, solve + """ | grep -o '"ranks":[0-9]*'""")
    assert (result["failed"], result["cost"]) == (0, ranks)


def test_trials_in_a_step_share_out_the_gpus_of_each_node(slurm, tmp_path):
    if run_json("info")["backend"] not in ("Serial", "OpenMP"):
        pytest.skip("a GPU build would open the made-up GPUs")
    trial = 'echo "$SLURMD_NODENAME $CUDA_VISIBLE_DEVICES" >> seen; echo 1'
    tune_in_step(slurm, tmp_path, trial, "env", "CUDA_VISIBLE_DEVICES=4,6")
    seen = set((tmp_path / "seen").read_text().splitlines())
    assert seen == {"node1 4", "node1 6", "node2 4", "node2 6"}


@pytest.fixture
def submit_to_stand_in(tmp_path):
    """Runs `submit` with an sbatch that only prints "submitted"."""
    (tmp_path / "sbatch").write_text("#!/bin/sh\necho submitted\n")
    (tmp_path / "sbatch").chmod(0o755)

    def submit_job(line, expect=0, **site):
        job, *words = line.split()
        env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "QAPX": QAPX} | site
        done = finish([SUBMIT, job, "--", *words], expect, env=env, cwd=tmp_path)
        assert done.stdout == ("submitted\n" if expect == 0 else "")
        assert [path.name for path in tmp_path.iterdir()] == ["sbatch"]
        return done.stderr

    return submit_job


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("solve tai20a --time-limt 5", "unrecognised option '--time-limt'"),
        ("solve tai20a --time-limit soon", "give a number"),
        ("solve tai20a --algorithm ga --crossover best", "give pmx"),
        ("solve tai20a -o mine.sln", "'--output' cannot be specified more than once"),
        ("solve tai20a --log=mine.h5", "'--log' cannot be specified more than once"),
        ("solve --help", "Usage: qapx solve"),
        ("seeds tai20a --seed 1", "'--seed' cannot be specified more than once"),
        ("graphs pagernk rmat:8", "unknown algorithm"),
        ("long tai20a --resume old.ckpt", "'--resume' cannot be specified more than once"),
        ("long tai20a --runs 2", "do not go together"),
        ("long graph bfs rmat:8", "needs --source"),
        ("long traffic simulate", "for simulate --iterations"),
        ("sweep tai20a --sekonds 1", "unrecognized arguments: --sekonds"),
        ("sweep tai20a --algorithm taboo", "--algorithm taboo"),
        ("sweep tai20a --log mine.h5", "more than once"),
    ],
)
def test_submit_refuses_what_the_job_would(submit_to_stand_in, line, reason):
    assert reason in submit_to_stand_in(line, expect=2)


def test_the_check_needs_no_input_and_can_be_left_out(submit_to_stand_in):
    for line in ("solve later.dat --json", "graphs pagerank later.txt -o ranks.tsv"):
        assert submit_to_stand_in(line) == ""
    assert submit_to_stand_in("solve --config later.conf", QAPX_CHECK="0") == ""
    assert "unchecked" in submit_to_stand_in("solve tai20a", QAPX="false")


def test_submit_says_when_a_long_solve_has_no_limit(submit_to_stand_in):
    assert "no time limit" in submit_to_stand_in("long tai20a")
    for limit in ("--time-limit 5", "--iterations 5"):
        assert submit_to_stand_in(f"long tai20a {limit}") == ""


@pytest.mark.parametrize("words", [[], ["solve", "tai20a"], ["unknown", "--", "tai20a"]])
def test_submit_explains_its_usage(words):
    done = subprocess.run([SUBMIT, *words], capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "Usage:" in done.stderr


def test_the_scaling_study_runs_under_plain_mpirun(tmp_path):
    script, log = ROOT / "jobs" / "scaling.py", tmp_path / "scaling.h5"
    options = ["--qapx", QAPX, "--max-ranks", 3, "--seconds", 0.05, "--log", log]
    tables = output_of(sys.executable, script, "tai20a", *options)
    rows = [line.strip("| ").split(" | ") for line in re.findall(r"^\| \d.*", tables, re.MULTILINE)]
    assert [row[0] for row in rows] == ["1", "2", "3"] * 3
    assert [job["ranks"] for job in read_jobs(log)] == [1, 2, 3] * 2
    for series in (rows[:3], rows[3:6], rows[6:]):
        for _, cores, _, _, rate, _, efficiency in series:
            expected = 100 * float(rate) / int(cores) / float(series[0][4])
            assert float(efficiency.rstrip("%")) == pytest.approx(expected, rel=0.01, abs=0.1)
    apart = re.search(r"(\d+) separate processes: (\S+) evaluations/s, (\S+) per core", tables)
    assert apart[1] == rows[2][1]
    assert float(apart[2]) == pytest.approx(int(apart[1]) * float(apart[3]), rel=0.01)
