"""The scripts of jobs/slurm on a real Slurm, and the scaling study with and without it."""

import re
import subprocess
import sys

import pytest
from cluster import ENDLESS, read_jobs, wait_for
from harness import QAPX, ROOT, output_of, run_json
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


def test_a_long_graph_job_requeues_on_the_warning(slurm, submit, tmp_path):
    endless = ["graph", "pagerank", "grid:300", "--iterations", 10**9]
    job_id = submit("long", "--", *endless, QAPX_CHECKPOINT_SECONDS=0.2, **ONE_CPU_A_NODE)
    wait_for((tmp_path / f"qapx-long-{job_id}.ckpt").exists)
    slurm("scancel", "--batch", "--signal=USR1", job_id)
    wait_for(lambda: slurm.job(job_id)["Restarts"] == "1")
    slurm("scancel", job_id)
    assert len((tmp_path / f"qapx-long-{job_id}.tsv").read_text().splitlines()) == 1 + 300 * 300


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
