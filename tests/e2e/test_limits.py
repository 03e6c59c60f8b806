"""What all commands do at their limits, and when an output cannot be written."""

import gzip
import json
import os
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import command, error_of, run, run_json

FILES = {
    "big.dat": "5000\n",
    "big.gr": "p sp 100000000 1\na 1 2 3\n",
    "big.tntp": "<NUMBER OF NODES> 19000000\n1 2 1 1 1\n",
    "runs.csv": "seconds\n1\n2\n4\n",
    "replay.csv": "x,time_ms\n1,2\n2,1\n",
    "series.csv": "".join(f"{i % 7}\n" for i in range(200)),
    "bytes.csv": "from,to,bytes\n0,1,5\n1,2,5\n2,3,1\n",
    "roads.csv": "from,to,seconds\na,b,1\nb,c,2\nc,a,4\n",
    "small.dat": "3\n0 1 2 1 0 3 2 3 0\n0 5 6 5 0 7 6 7 0\n",
    "hosts.csv": "host,slots\na,2\nb,2\n",
}
WRITERS = [
    "solve tai12a",
    "bound small.dat",
    "generate qap 9",
    "generate roads 4",
    "stats runs.csv",
    "report runs.csv",
    "graph pagerank grid:5",
    "tune --replay replay.csv",
    "map bytes.csv --hosts hosts.csv",
    "traffic simulate --network grid:4 --agents 20",
    "sst series.csv --window 10",
    "info",
]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


@pytest.fixture(scope="module")
def on_cpu():
    if run_json("info")["devices"][0]["device"] >= 0:
        pytest.skip("a GPU's driver does not start under a memory cap")


@pytest.mark.parametrize(
    "line",
    [
        "big.dat",
        "--flow huge.csv --distance huge.csv",
        "tai100a --searches 10000",
        "stats huge.csv",
        "graph pagerank rmat:24",
        "graph components big.gr",
        "tune --replay huge.csv",
        "traffic route --network big.tntp",
        "traffic simulate --agents 1e8",
        "traffic route --scale-to 2e7",
    ],
)
def test_what_cannot_fit_a_gigabyte_is_refused_before_it_is_allocated(line, on_cpu):
    with open("huge.csv", "w") as file:
        file.truncate(2 << 30)
    cap = resource.RLIMIT_AS, (1 << 30, 1 << 30)
    message = error_of(*line.split(), preexec_fn=lambda: resource.setrlimit(*cap))
    assert any(cause in message for cause in ("limit", "too large", "do not fit"))


@pytest.mark.parametrize("line", WRITERS)
def test_a_failed_write_is_named_and_spoils_nothing(line):
    words = line.split()
    assert "missing/out.txt" in error_of(*words, "-o", "missing/out.txt")
    assert "No space left" in run(*words, "-o", "/dev/full", expect=1).stderr

    def allow_tiny_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (8, 8))

    Path("out.txt").write_text("old")
    done = run(*words, "-o", "out.txt", expect=1, preexec_fn=allow_tiny_files)
    assert "write out." in done.stderr
    assert Path("out.txt").read_text() == "old"
    assert {path.name for path in Path().iterdir()} == {*FILES, "out.txt"}


def timeless(text):
    """Enough of an output to tell it from a summary, and from run to run."""
    return re.sub(r"[\d.e+-]+", "0", text)[:20]


@pytest.mark.parametrize("line", WRITERS)
def test_an_output_may_be_packed_or_follow_what_the_shell_has_written(line):
    words = *line.split(), "--seed", 1
    run(*words, "-o", "out.gz")
    content = gzip.decompress(Path("out.gz").read_bytes()).decode()
    Path("all.txt").write_text("old\n")
    with open("all.txt", "a") as appended:
        subprocess.run(command(*words, "-o", "-"), stdout=appended, timeout=120, check=True)
    old, new = Path("all.txt").read_text().split("\n", 1)
    assert old == "old" and timeless(new) == timeless(content)
    assert new.count("\n") == content.count("\n") > 0
    assert "only one of --json and" in error_of(*words, "-o", "-", "--json")


@pytest.mark.parametrize(
    ("line", "name", "key"),
    [
        ("stats {}", "runs.csv", "groups"),
        ("tune --seed 1 --replay {}", "replay.csv", "best"),
        ("map {} --hosts hosts.csv", "bytes.csv", "cost"),
        ("traffic route --agents 9 --network {}", "roads.csv", "total_cost"),
        ("solve {} --iterations 50 --seed 1", "small.dat", "cost"),
    ],
)
def test_an_input_may_be_packed_or_come_from_standard_input(line, name, key):
    text = Path(name).read_text()
    Path(name + ".gz").write_bytes(gzip.compress(text.encode()))
    results = [
        json.dumps(run_json(*line.format(source).split(), input=text, ranks=ranks)[key])
        for source, ranks in ((name, None), (name + ".gz", None), ("-", 2))
    ]
    assert len({re.sub(r'"[^"]*"', "", result) for result in results}) == 1


def test_no_output_takes_the_place_of_an_input():
    Path("small.sln").write_text("1 2 3\n")
    Path("info.cfg").write_text("quiet = true\n")
    Path("g.v").write_text("1\n2\n")
    Path("g.e").write_text("1 2\n")
    os.link("series.csv", "twin.csv")
    for line in (
        "graph components g.v -o g.e",
        "graph components g.e -o g.v",
        "tune --graph g.v --profile new.csv -o g.e",
        "graph pagerank g.e --profile runs.csv -o runs.csv",
        "small.dat --profile runs.csv -o runs.csv",
        "small.dat --start small.sln --checkpoint small.sln",
        "sst series.csv --events twin.csv",
        "eval small.dat small.sln -o small.dat",
        "info --config info.cfg -o info.cfg",
        "stats runs.csv -o runs.csv",
    ):
        assert "name two files" in error_of(*line.split())
    for line in ("tai12a --log -", "tai12a --checkpoint -", "graph bfs grid:3 --source 0 --log -"):
        assert "needs a regular file" in error_of(*line.split())


def test_a_redirection_or_a_fifo_has_one_role_too():
    route = "traffic", "route", "--network", "roads.csv", "--agents", 2
    with open("roads.csv", "a") as appended:
        done = subprocess.run(command(*route, "-o", "-"), stdout=appended, timeout=120)
    assert done.returncode == 2 and Path("roads.csv").read_text() == FILES["roads.csv"]
    os.mkfifo("pipe")
    assert "name two files" in error_of(*route, "-o", "pipe", "--links", "pipe")


def test_no_alarm_is_still_a_packed_file():
    Path("series.gz").write_bytes(gzip.compress(FILES["series.csv"].encode()))
    with open("series.gz") as packed:
        assert run_json("sst", "-", "--events", "alarms.gz", stdin=packed)["rows"] == 200
    assert subprocess.check_output(["zcat", "alarms.gz"]) == b""


def test_processes_without_a_launcher_share_no_folder():
    """Open MPI's own would be made and removed by each, so two at once could fail."""
    Path("tmp").mkdir()
    words = command("sst", "-", "--window", 4, "-o", "-")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        words, env={**os.environ, "TMPDIR": str(Path("tmp").resolve())}, **pipes
    ) as job:
        print("1\n2", file=job.stdin, flush=True)
        assert job.stdout.readline() == "row,value\n"
        assert not list(Path("tmp").glob("ompi.*/jf.0"))
        job.communicate()


def test_closed_standard_input_is_an_error():
    assert "-: cannot read it" in error_of("sst", "-", preexec_fn=lambda: os.close(0))


def test_a_signal_ends_a_job_whose_output_is_not_read():
    Path("long.csv").write_text(FILES["series.csv"] * 2000)
    words = command("sst", "long.csv", "--window", 4, "-o", "-")
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
        job.stdout.read(100_000)
        time.sleep(0.5)
        job.terminate()
        assert job.wait(60) in (1, 4)


def test_a_closed_pipe_is_an_error_with_a_message():
    reading, writing = os.pipe()
    os.close(reading)
    for line in ("tai12a", "generate roads 40", "sst series.csv --window 10 -o /dev/stdout"):
        words = command(*line.split())
        done = subprocess.run(words, stdout=writing, stderr=subprocess.PIPE, text=True, timeout=120)
        assert done.returncode == 1 and "Broken pipe" in done.stderr, done.stderr
    os.close(writing)
