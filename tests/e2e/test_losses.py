"""No command destroys stored work, or loses its own to a failing output."""

import gzip
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import h5py
import pytest
from harness import ROOT, command, error_of, run, run_json

SHORT = ["--iterations", 5, "--searches", 2, "--no-target"]


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def limited(kind, amount):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (amount, amount))}


@pytest.mark.parametrize(
    "words",
    [
        ["tai12a", "--checkpoint"],
        ["tai12a", "-o"],
        ["graph", "pagerank", "grid:4", "--checkpoint"],
        ["generate", "grid", 4, "-o"],
    ],
)
def test_no_output_replaces_a_run_log(words):
    log = shutil.copy(ROOT / "tests/fixtures/log_v1/runs.h5", "a.h5")
    before = Path(log).read_bytes()
    assert "would replace a run log; name another file, or add --overwrite" in error_of(*words, log)
    assert Path(log).read_bytes() == before


def test_a_checkpoint_is_replaced_by_its_own_instance_or_on_request():
    saved = Path("c")
    run("tai12a", *SHORT, "--checkpoint", saved)
    assert "starts anew" in run("tai12a", *SHORT, "--checkpoint", saved).stderr
    before = saved.read_bytes()
    for other in ["tai15a"], ["graph", "pagerank", "grid:4"]:
        assert "checkpoint of another instance" in error_of(*other, "--checkpoint", saved, ranks=2)
    assert "would replace a checkpoint" in error_of("tai12a", "-o", saved)
    assert saved.read_bytes() == before
    run("tai15a", *SHORT, "--checkpoint", saved, "--overwrite")
    assert saved.read_bytes() != before


def test_a_damaged_journal_is_reported_and_outlives_the_next_job():
    shutil.copytree(ROOT / "tests/fixtures/log_v1", ".", dirs_exist_ok=True)
    (journal,) = Path().glob("*.journal")
    content = bytearray(journal.read_bytes())
    content[30] ^= 4
    journal.write_bytes(content)
    assert "the journal is damaged at byte 12" in run("stats", "runs.h5").stderr
    assert "the journal is damaged" in run("tai12a", *SHORT, "--log", "runs.h5").stderr
    assert journal.read_bytes() == content


def test_the_log_is_merged_though_standard_output_fails():
    with open("/dev/full", "wb") as full:
        words = command("tai12a", *SHORT, "--log", "a.h5")
        assert (
            subprocess.run(words, stdout=full, stderr=subprocess.PIPE, check=False).returncode == 1
        )
    assert [path.name for path in Path().iterdir()] == ["a.h5"]
    with h5py.File("a.h5") as log:
        assert len(log["jobs"]) == 1


def test_a_limit_on_files_leaves_the_answer_and_a_true_count_of_runs():
    words = ["tai12a", *SHORT, "--runs", 400, "--log", "a.h5", "--json"]
    done = run(*words, expect=1, **limited(resource.RLIMIT_FSIZE, 8192))
    assert len(json.loads(done.stdout)["runs"]) == 400
    lost, kept = map(
        int, re.search(r"(\d+) of the 400 runs are lost, and (\d+)", done.stderr).groups()
    )
    assert run_json("stats", "a.h5")["count"] == kept == 400 - lost


@pytest.mark.parametrize("words", [["solve"], ["graph", "components"]])
def test_an_oversized_gzip_is_refused_in_little_memory(words):
    Path("big.gz").write_bytes(gzip.compress(b"1" * 2**24, 6) * 65)
    message = error_of(*words, "big.gz", **limited(resource.RLIMIT_DATA, 2**29))
    assert "than the limit of 1024 MiB" in message


def test_ctrl_c_ends_a_job_that_is_stuck_in_setting_up():
    os.mkfifo("profile.csv")
    words = command("tai12a", "--profile", "profile.csv")
    # Opening the pipe waits until qapx reads it.
    with (
        subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as job,
        open("profile.csv", "w"),
    ):
        job.send_signal(signal.SIGINT)
        assert "stopped while setting up" in job.communicate(timeout=60)[1]
    assert job.returncode == -signal.SIGINT


@pytest.mark.parametrize("patient", [True, False])
def test_only_a_second_ctrl_c_gives_up_results(patient):
    os.mkfifo("unread.sln")
    words = command(
        "tai50a",
        "--time-limit",
        600,
        "--checkpoint",
        "c",
        "--checkpoint-interval",
        0.01,
        "-o",
        "unread.sln",
    )
    with subprocess.Popen(
        words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as job:
        while job.poll() is None and not Path("c").exists():
            time.sleep(0.01)
        job.send_signal(signal.SIGINT)
        next(line for line in job.stderr if "a second Ctrl-C quits" in line)
        if patient:
            assert Path("unread.sln").read_text().startswith("50 ")
        else:
            job.send_signal(signal.SIGINT)
        assert job.wait(60) == (4 if patient else -signal.SIGINT)


def test_a_quoted_value_of_a_config_file_may_hold_a_hash():
    Path("f.csv").write_text("from,to,flow\nC#,F#,5\nF#,Go,1\n")
    Path("d.csv").write_text("name,x,y\nleft,0,0\nmiddle,1,0\nright,4,0\n")
    Path("pins").write_text('fix = "C#=right"  # far from the others\n')
    assert run_json("--flow", "f.csv", "--distance", "d.csv", "--config", "pins")["cost"] == 16
