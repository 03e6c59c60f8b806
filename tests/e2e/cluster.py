"""What the tests of logs, hosts and Slurm share: waiting, and reading a log as a user would."""

import os
import shutil
import time

import h5py
import pytest

PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"
ENDLESS = ["tai50a", "--no-target", "--time-limit", 600]


def unavailable(reason):
    """Skips the test, unless the machine is one that must be able to run it."""
    if os.environ.get("QAPX_REQUIRE_CLUSTER"):
        pytest.fail(reason)
    pytest.skip(reason)


def require_programs(*names):
    if missing := [name for name in names if not shutil.which(name, path=PATH)]:
        unavailable(f"not installed: {', '.join(missing)}")


def wait_for(condition, timeout=120):
    """Returns the first true result of `condition`."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s"
        time.sleep(0.05)
    return result


def read_jobs(log):
    """Each job as a dict of its attributes, with its tables "runs" and "hardware" as lists."""

    def columns(table):
        datasets = {name: item for name, item in table.items() if isinstance(item, h5py.Dataset)}
        return {
            name: (data.asstr() if data.dtype.kind == "S" else data)[:].tolist()
            for name, data in datasets.items()
        }

    with h5py.File(log) as file:
        return [
            {**job.attrs, "runs": columns(job["runs"]), "hardware": columns(job["hardware"])}
            for job in file["jobs"].values()
        ]
