"""Runs the built program the way a user's script would."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
QAPX = os.environ.get("QAPX", str(ROOT / "build" / "qapx"))
EXAMPLE = os.environ.get("QAPX_EXAMPLE", ROOT / "build" / "docs" / "examples" / "qapx-example")
DATA = Path(os.environ.get("QAPX_DATA", ROOT.parent / "shared" / "data"))
QAPLIB = DATA / "qaplib"
MPIRUN = ["mpirun", "--oversubscribe", "--allow-run-as-root"]

# The developer's own tuning must not reach the tests.
os.environ["QAPX_PROFILE"] = str(ROOT / "build" / "no-profile.csv")

# Open MPI sleeps for 0.2 s at each start to look for these fabrics.
os.environ.setdefault("OMPI_MCA_mtl", "^ofi,psm,psm2")

needs_data = pytest.mark.skipif(not DATA.exists(), reason=f"no public data at {DATA}")


def command(*args, ranks=None):
    """The command line, under mpirun if a rank count is given."""
    launcher = [*MPIRUN, "-n", str(ranks)] if ranks else []
    return [*launcher, QAPX, *map(str, args)]


def finish(words, expect=0, timeout=120, **kwargs):
    """Runs a program to its end and checks the exit code."""
    words = list(map(str, words))
    done = subprocess.run(
        words, capture_output=True, text=True, timeout=timeout, check=False, **kwargs
    )
    assert done.returncode == expect, f"{words}: {done.stdout}{done.stderr}"
    return done


def output_of(*words, **kwargs):
    return finish(words, **kwargs).stdout


def run(*args, ranks=None, **kwargs):
    return finish(command(*args, ranks=ranks), **kwargs)


def job_script(name, *args, qapx=QAPX, expect=0):
    return finish([sys.executable, ROOT / "jobs" / name, qapx, *args], expect, timeout=300)


def signal_one_rank(job, number):
    """qapx must spread it to the others. Not every mpirun would pass it on."""
    if job.args[0] != MPIRUN[0]:
        return job.send_signal(number)
    newest = subprocess.check_output(["pgrep", "--newest", "--parent", str(job.pid)])
    return os.kill(int(newest), number)


def run_json(*args, **kwargs):
    return json.loads(run(*args, "--json", **kwargs).stdout)


def error_of(*args, **kwargs):
    """The one message of a run that must end as bad input."""
    done = run(*args, expect=2, **kwargs)
    messages = [line for line in done.stderr.splitlines() if line.startswith("qapx: error:")]
    assert len(messages) == 1, done.stderr
    return messages[0]
