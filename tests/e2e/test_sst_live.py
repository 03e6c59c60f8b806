"""`qapx sst` on streams that are still being written."""

import contextlib
import json
import os
import select
import signal
import subprocess
from subprocess import PIPE

import numpy as np
import pytest
from cluster import wait_for
from harness import command, error_of, run
from series import noisy_wave, read_scores, score, table

TEXT = table([range(300), noisy_wave(300, 1), noisy_wave(300, 2)], ["t", "a", "b"])


@contextlib.contextmanager
def running(*args, ranks=None, **pipes):
    with subprocess.Popen(command("sst", *args, ranks=ranks), text=True, **pipes) as job:
        try:
            yield job
        finally:
            job.kill() if ranks is None else job.terminate()


@pytest.mark.parametrize("ranks", [None, 2])
def test_scores_come_as_rows_arrive_and_equal_those_of_a_file(tmp_path, ranks):
    score(tmp_path, TEXT, "--window", 10)
    fifo, output = tmp_path / "fifo", tmp_path / "live.csv"
    os.mkfifo(fifo)
    with running(fifo, "--window", 10, "-o", output, ranks=ranks) as job:
        with fifo.open("w") as writer:
            cuts = [0, 70, 1500, 1560, 9000, len(TEXT)]  # Within lines, too.
            for begin, end in zip(cuts, cuts[1:], strict=False):
                print(TEXT[begin:end], end="", file=writer, flush=True)
                lines = TEXT.count("\n", 0, end)
                wait_for(lambda n=lines: output.exists() and output.read_text().count("\n") == n)
        assert job.wait(60) == 0
    assert output.read_text() == (tmp_path / "z.csv").read_text()


def test_a_signal_ends_a_silent_stream_with_its_results(tmp_path):
    output = tmp_path / "z.csv"
    with running("-", "--window", 10, "-o", output, "--json", stdin=PIPE, stdout=PIPE) as job:
        print(TEXT, end="", file=job.stdin, flush=True)
        wait_for(lambda: output.exists() and output.read_text().count("\n") == 301)
        job.send_signal(signal.SIGINT)
        assert job.wait(60) == 4
        result = json.load(job.stdout)
    assert (result["rows"], result["stop_reason"]) == (300, "signal")


def test_a_slow_reader_holds_the_writer_up_and_loses_nothing():
    piece = b"1.5,2.25\n" * 400  # A pipe takes it whole, or not at all.
    with running("-", "--window", 2, "--stream", 1, "-o", "-", stdin=PIPE, stdout=PIPE) as job:
        pieces = 0
        os.write(job.stdin.fileno(), piece)
        assert job.stdout.read(1) == "r"
        while select.select([], [job.stdin], [], 1)[1]:
            os.write(job.stdin.fileno(), piece)
            pieces += 1
            assert pieces < 5000, "it reads on without bound"
        job.stdin.close()
        assert job.stdout.read().count("\n") == 1 + 400 * (pieces + 1)
        assert job.wait(60) == 0


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_full_disk_ends_the_job(tmp_path, ranks):
    (tmp_path / "x.csv").write_text(table([np.arange(300) // 200]))
    done = run("sst", tmp_path / "x.csv", "--events", "/dev/full", ranks=ranks, expect=1)
    assert done.stderr.count("No space left") == 1


def test_generous_limits_give_the_longest_window_on_both_sides(tmp_path):
    _, expected = score(tmp_path, TEXT, "--window", 20)
    flags = ("--latency", "100,1000", "--window", 20, "--long-output", tmp_path / "long.csv")
    done = run("sst", "-", *flags, "-o", tmp_path / "short.csv", "--json", input=TEXT)
    plan = json.loads(done.stdout)["plan"]
    assert (plan["feasible"], plan["window"], plan["long_window"]) == (True, 20, 20)
    for name in ("short.csv", "long.csv"):
        np.testing.assert_allclose(read_scores(tmp_path / name), expected, rtol=1e-2)


def test_an_impossible_limit_is_reported():
    done = run("sst", "-", "--latency", 1e-9, "--json", input=TEXT, expect=3)
    assert "no window can meet the limit" in done.stderr
    assert json.loads(done.stdout)["latency"]["within_limit"] == 0
    assert "without mpirun" in error_of("sst", "-", "--latency", 1, ranks=2, input="")


def test_keys_that_come_in_turn_are_scored_live(tmp_path):
    score(tmp_path, TEXT, "--window", 10)
    rows = [line.split(",") for line in TEXT.splitlines()[1:]]
    lines = [f"{t},a,{a}\n{t},b,{b}\n" for t, a, b in rows]
    output = tmp_path / "live.csv"
    with running("-", "--window", 10, "-o", output, stdin=PIPE, stderr=PIPE) as job:
        print("t,host,load\n", *lines[:100], sep="", end="", file=job.stdin, flush=True)
        wait_for(lambda: output.exists() and output.read_text().count("\n") == 101)
        said = job.communicate("".join(lines[100:]) + "300,c,1\n")[1]
    assert output.read_text() == (tmp_path / "z.csv").read_text()
    assert job.returncode == 0 and "-:602: the series 'c' starts after scoring began" in said


def test_a_signal_gives_up_the_scores_under_way(tmp_path):
    """The first 511 rows have no score and are written at once. Each later row takes seconds.

    A batch has enough rows to give each core or multiprocessor a score, and is written as a whole.
    With more streams than any device has of those, the 511th row is a batch of its own and does
    not wait for the 512th. The monitors are off, since on a GPU they could wait for that row too.
    """
    wave = noisy_wave(520).round(2)
    text = table([np.roll(wave, k) for k in range(1000)])
    (tmp_path / "x.csv").write_text(text)
    flags = "--method", "exact", "--window", 256, "--lag", 1, "--json", "-o", tmp_path / "z.csv"
    with running(tmp_path / "x.csv", *flags, "--detect", "sst", "--rate", 1e9, stdout=PIPE) as job:
        output = tmp_path / "z.csv"
        wait_for(lambda: output.exists() and output.read_text().count("\n") >= 512)
        job.send_signal(signal.SIGINT)
        assert job.wait(60) == 4
        result = json.load(job.stdout)
    assert (result["rows"], result["stop_reason"]) == (511, "signal")
