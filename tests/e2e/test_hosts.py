"""One job on three hosts: network namespaces, joined by a bridge, that only TCP can cross."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest
from cluster import ENDLESS, PATH, read_jobs, require_programs, unavailable, wait_for
from harness import MPIRUN, QAPX, output_of, run, run_json

RANKS = 3
SUBNET = "10.0.0"  # Exists only among the namespaces: they have no link to anything else.

# Stands in for ssh. Open MPI tells hosts apart by name, so each gets a name of its own.
REMOTE_SHELL = """#!/bin/sh
number=${{1##*.}}
shift
exec ip netns exec {prefix}-$number unshare --uts sh -c "hostname host$number; $*"
"""


def ip(*words):
    return output_of("ip", *words, env={"PATH": PATH})


class Hosts:
    """Rank r runs in namespaces[r]; mpirun runs in `switch`, which also holds the bridge."""

    def __init__(self, folder):
        prefix = f"qapx-{os.getpid()}"
        self.switch = f"{prefix}-switch"
        self.namespaces = [f"{prefix}-{rank + 1}" for rank in range(RANKS)]
        self.shell = folder / "remote-shell"
        self.shell.write_text(REMOTE_SHELL.format(prefix=prefix))
        self.shell.chmod(0o755)

    def connect(self):
        def bring_up(namespace, link, number):
            ip("-n", namespace, "address", "add", f"{SUBNET}.{number}/24", "dev", link)
            ip("-n", namespace, "link", "set", link, "up")
            ip("-n", namespace, "link", "set", "lo", "up")

        ip("-n", self.switch, "link", "add", "name", "hub", "type", "bridge")
        bring_up(self.switch, "hub", 100)
        for number, namespace in enumerate(self.namespaces, start=1):
            port, peer = f"port{number}", ["peer", "name", "eth0", "netns", namespace]
            ip("-n", self.switch, "link", "add", port, "type", "veth", *peer)
            ip("-n", self.switch, "link", "set", port, "master", "hub", "up")
            bring_up(namespace, "eth0", number)

    @contextlib.contextmanager
    def job(self, *arguments):
        addresses = ",".join(f"{SUBNET}.{rank + 1}" for rank in range(RANKS))
        words = ["ip", "netns", "exec", self.switch, *MPIRUN, "--host", addresses, "-n", RANKS]
        words += ["--mca", "plm", "rsh", "--mca", "plm_rsh_agent", self.shell]
        words += ["--mca", "plm_rsh_no_tree_spawn", 1]
        words += ["--mca", "pml", "ob1", "--mca", "btl", "self,tcp", "--bind-to", "none"]
        words = list(map(str, [*words, QAPX, *arguments]))
        env = os.environ | {"PATH": PATH}
        with subprocess.Popen(words, env=env, stdin=subprocess.DEVNULL) as launcher:
            try:
                yield launcher
            finally:
                launcher.kill()
                for namespace in self.namespaces:
                    for pid in ip("netns", "pids", namespace).split():
                        with contextlib.suppress(ProcessLookupError):
                            os.kill(int(pid), signal.SIGKILL)

    def pid_of(self, rank):
        for pid in ip("netns", "pids", self.namespaces[rank]).split():
            with contextlib.suppress(OSError):
                if Path(f"/proc/{pid}/exe").samefile(QAPX):
                    return int(pid)
        return None


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    require_programs("ip", "unshare", "hostname")
    network = Hosts(tmp_path_factory.mktemp("hosts"))
    with contextlib.ExitStack() as stack:
        try:
            for namespace in (network.switch, *network.namespaces):
                ip("netns", "add", namespace)
                stack.callback(ip, "netns", "delete", namespace)
            network.connect()
        except AssertionError as refusal:
            unavailable(f"cannot make network namespaces: {refusal}")
        yield network


def test_a_find_on_one_host_stops_the_others(hosts, tmp_path):
    # Without restarts each population settles in a local optimum for good. The target is the best
    # of the three, so the other two hosts stop only if they are told to.
    settling = ["tai40a", "--algorithm", "ga", "--no-restart", "--searches", RANKS]
    for seed in range(30):
        trial = tmp_path / f"trial{seed}.h5"
        run(*settling, "--seed", seed, "--no-target", "--iterations", 3000, "--log", trial)
        [best] = read_jobs(trial)
        if best["runs"]["search"] != [0]:
            break
    [target] = best["runs"]["cost"]

    log = tmp_path / "runs.h5"
    goal = ["--seed", seed, "--target", target, "--time-limit", 600]
    with hosts.job(*settling, *goal, "--log", log) as launcher:
        assert launcher.wait(timeout=120) == 0
    [job] = read_jobs(log)
    assert job["hardware"]["host"] == ["host1", "host2", "host3"]
    assert job["runs"]["stop_reason"] == ["target"]
    assert job["runs"]["cost"][0] <= target
    assert job["runs"]["rank"] != [0]


def test_a_signal_on_one_host_stops_the_others(hosts, tmp_path):
    log, state = tmp_path / "runs.h5", tmp_path / "state.ckpt"
    options = ["--log", log, "--checkpoint", state, "--checkpoint-interval", 0.2]
    with hosts.job(*ENDLESS, *options) as launcher:
        wait_for(state.exists)
        os.kill(hosts.pid_of(RANKS - 1), signal.SIGUSR1)
        assert launcher.wait(timeout=120) == 4
    assert read_jobs(log)[0]["runs"]["stop_reason"] == ["signal"]


@pytest.mark.parametrize("rank", [0, RANKS - 1])
def test_a_dying_rank_ends_the_job_and_leaves_the_log_intact(hosts, tmp_path, rank):
    log = tmp_path / "runs.h5"
    brief = ["tai20a", "--no-target", "--searches", RANKS, "--time-limit", 0.02, "--log", log]
    with hosts.job(*brief, "--runs", 1_000_000) as launcher:
        [before] = wait_for(lambda: log.exists() and read_jobs(log))
        os.kill(hosts.pid_of(rank), signal.SIGKILL)
        assert launcher.wait(timeout=60) != 0
        wait_for(lambda: not any(hosts.pid_of(other) for other in range(RANKS)), timeout=60)

    finished = run_json("stats", log)["count"]
    run(*brief)
    killed, _ = read_jobs(log)
    seeds = killed["runs"]["seed"]
    assert len(set(seeds)) == len(seeds) == finished
    assert seeds[: len(before["runs"]["seed"])] == before["runs"]["seed"]
