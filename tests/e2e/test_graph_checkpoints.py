"""Graph jobs that are killed, or whose disk fills, and that resume on other ranks."""

import os
import random
import subprocess
import time
import zlib

import numpy as np
import pytest
from harness import MPIRUN, QAPX, ROOT, command, error_of, finish, run, run_json

JOBS = {
    "pagerank": ["grid:40", "--iterations", 700, "--damping", 0.999],
    "hits": ["grid:40", "--iterations", 400],
    "rwr": ["grid:20", "--iterations", 300, "--damping", 0.999, "--random-sources", 10],
    "sssp": ["grid:20", "--random-sources", 200],
}


def table(path):
    return np.loadtxt(path, skiprows=1)


@pytest.mark.parametrize("name", JOBS)
def test_killing_a_rank_at_a_random_moment_loses_no_result(name, tmp_path):
    saved, out, straight = tmp_path / "job.ckpt", tmp_path / "out.tsv", tmp_path / "straight.tsv"
    words = ["graph", name, *JOBS[name]]
    whole = run_json(*words, "-o", straight)
    line = command(*words, "--checkpoint", saved, "--checkpoint-interval", 0, "-q", ranks=2)
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        while not saved.exists() and job.poll() is None:
            time.sleep(0.001)
        time.sleep(random.random() / 50)
        which = random.choice(["--oldest", "--newest"])
        subprocess.run(["pkill", "-KILL", which, "--parent", str(job.pid)], check=False)
    rest = run_json(*words, "--resume", saved, "-o", out, ranks=3)
    assert rest["iterations"] < whole["iterations"] or name == "sssp"
    np.testing.assert_allclose(table(out), table(straight), rtol=1e-10)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_failed_checkpoint_leaves_the_last_one_and_the_result(tmp_path, ranks):
    saved = tmp_path / "job.ckpt"
    words = ["graph", "bfs", "grid:400", "--random-sources", 8, "--checkpoint", saved]
    saved.write_bytes(b"the last one")
    small_disk = ["bash", "-c", 'trap "" XFSZ; ulimit -f 6000; exec "$@"', "bash"]
    done = finish([*MPIRUN, "-n", ranks, *small_disk, QAPX, *words], expect=1)
    assert done.stderr.count(f"qapx: error: cannot write {saved}: File too large") == 1
    assert "1280000 pairs reached" in done.stdout
    assert saved.read_bytes() == b"the last one"
    assert [path.name for path in tmp_path.iterdir()] == ["job.ckpt"]


def test_a_missed_tolerance_stays_missed(tmp_path):
    words = ["graph", "pagerank", "grid:9", "--tolerance", 0, "--iterations", 3]
    first = run_json(*words, "--checkpoint", tmp_path / "job.ckpt", expect=3)
    again = run_json(*words, "--resume", tmp_path / "job.ckpt", expect=3)
    assert (again["residual"], again["top"]) == (first["residual"], first["top"])


def test_a_checkpoint_of_layout_1_resumes_only_its_own_job(tmp_path):
    saved = ROOT / "tests" / "fixtures" / "graph-v1.ckpt"
    words = ["graph", "apsp", "grid:3", "--resume", saved]
    result = run_json(*words, ranks=2)
    assert (result["distance_sum"], result["iterations"]) == (144, 0)
    assert "another graph" in error_of("graph", "apsp", "grid:4", "--resume", saved, ranks=2)
    damaged = tmp_path / "damaged.ckpt"
    damaged.write_bytes(saved.read_bytes()[:-9])
    assert "damaged.ckpt" in error_of(*words[:-1], damaged)


# Release 0.1 wrote both on 2 ranks, the first after 51 iterations of the ninth source.
FIXTURES = ROOT / "tests" / "fixtures"
UNFINISHED = [
    "graph",
    "rwr",
    "grid:6",
    "--random-sources=10",
    "--iterations=300",
    "--damping=0.9999",
]
FINISHED = ["graph", "bfs", "grid:6", "--random-sources", 3]


@pytest.mark.parametrize(("ranks", "devices"), [(1, "0"), (2, "0,0"), (3, "0")])
def test_an_unfinished_checkpoint_of_release_0_1_resumes(tmp_path, ranks, devices):
    words = [*UNFINISHED, "--resume", FIXTURES / "graph-rwr-v1.ckpt", "--devices", devices]
    result = run_json(*words, "-o", tmp_path / "out.tsv", ranks=ranks)
    assert result["iterations"] == (300 - 51) + 300
    run(*UNFINISHED, "-o", tmp_path / "straight.tsv")
    np.testing.assert_allclose(table(tmp_path / "out.tsv"), table(tmp_path / "straight.tsv"), 1e-10)


@pytest.mark.parametrize("ranks", [1, 5])
def test_a_checkpoint_has_the_bytes_that_release_0_1_wrote(tmp_path, ranks):
    run(*FINISHED, "--checkpoint", tmp_path / "job.ckpt", ranks=ranks)
    new, old = (tmp_path / "job.ckpt").read_bytes(), (FIXTURES / "graph-bfs-v1.ckpt").read_bytes()
    # The last search's count of iterations depends on how the graph was cut.
    count = old.rindex(b"iterations\x01") + len(b"iterations\x01")
    assert new[:count] == old[:count] and new[count + 1 : -4] == old[count + 1 : -4]
    assert int.from_bytes(new[-4:], "little") == zlib.crc32(new[12:-4])


def test_a_checkpoint_may_come_through_a_pipe(tmp_path):
    line = command(*FINISHED, "--resume", "/dev/stdin", "-o", "-")
    saved = (FIXTURES / "graph-bfs-v1.ckpt").read_bytes()
    env = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run(line, input=saved, env=env, capture_output=True, check=True)
    assert b"bfs: 0 iterations" in done.stderr
    assert done.stdout.decode() == run(*FINISHED, "-o", "-").stdout
    assert not list(tmp_path.glob("qapx-*"))


def test_values_that_end_early_under_a_sound_checksum_stop_all_ranks(tmp_path):
    saved = (FIXTURES / "graph-bfs-v1.ckpt").read_bytes()
    payload = saved[20:-4][:-500]
    frame = len(payload).to_bytes(8, "little") + payload
    short = tmp_path / "short.ckpt"
    short.write_bytes(saved[:12] + frame + zlib.crc32(frame).to_bytes(4, "little"))
    assert "truncated or damaged" in error_of(*FINISHED, "--resume", short, ranks=3)


@pytest.mark.parametrize(("side", "sources"), [(520, 32), (44, 1900)], ids=["long", "short"])
def test_no_rank_holds_a_whole_checkpoint(tmp_path, side, sources):
    """A rank's share is a quarter. Long columns take several pieces, and MPI buffers short ones."""
    words = ["graph", "bfs", f"grid:{side}", "--random-sources", sources]
    saved = tmp_path / "job.ckpt"
    plain = run_json(*words, ranks=4)
    for flag in ("--checkpoint", "--resume"):
        result = run_json(*words, flag, saved, ranks=4)
        assert result["distance_sum"] == plain["distance_sum"]
        assert result["peak_host_bytes"] - plain["peak_host_bytes"] < 0.6 * 8 * side**2 * sources
    assert result["iterations"] == 0
