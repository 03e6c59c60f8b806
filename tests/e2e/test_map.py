"""qapx map against brute force and known optima, and its files in the launchers' hands."""

import itertools
import json
import os
import signal
import subprocess
import sys

import h5py
import numpy as np
import pytest
from cluster import read_jobs
from harness import MPIRUN, command, error_of, output_of, run, run_json
from private_slurm import NODES, private_slurm

BRIEF = ["--iterations", 300, "--seed", 1]
CROSSED = "from,to,bytes\n0,2,100\n1,3,100\n0,1,1\n"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, content):
    """Writes text as it is, or a matrix as CSV, and returns the name."""
    if not isinstance(content, str):
        content = "".join(",".join(map(str, row)) + "\n" for row in content)
    with open(name, "w", encoding="utf-8", newline="") as file:
        file.write(content)
    return name


def lines(name):
    with open(name, encoding="utf-8") as file:
        return file.read().splitlines()


def cost(traffic, distance, slots):
    return (traffic * distance[np.ix_(slots, slots)]).sum()


def slots_of(result):
    slots = [slot - 1 for slot in result["permutation"]]
    assert len(set(slots)) == len(slots)
    return slots


def least_cost(traffic, distance):
    every = np.array(list(itertools.permutations(range(len(distance)), len(traffic))))
    return (traffic * distance[every[:, :, None], every[:, None, :]]).sum(axis=(1, 2)).min()


def tree_distances(paths, costs=(20, 10, 2, 1)):
    """Between slots, each given as (switch, host, socket)."""

    def between(a, b):
        return costs[next((level for level in range(3) if a[level] != b[level]), 3)]

    return np.array([[between(a, b) for b in paths] for a in paths]) * (1 - np.eye(len(paths)))


def shuffled_grid(side):
    path = np.eye(side, k=1, dtype=int)
    grid = np.kron(path, np.eye(side, dtype=int)) + np.kron(np.eye(side, dtype=int), path)
    order = np.random.default_rng(side).permutation(side * side)
    return grid[np.ix_(order, order)]


@pytest.mark.parametrize("ranks", [5, 8])
def test_an_uneven_tree_gets_the_optimum_and_true_baselines(ranks):
    traffic = np.random.default_rng(ranks).integers(0, 1000, (ranks, ranks))
    hosts = "Switch;Host;GPUs;Sockets\r\ns1;a;4;2\r\ns2;b;1;1\r\ns1;c;3;1\r\n"
    paths = [(1, "a", 0)] * 2 + [(1, "a", 1)] * 2 + [(2, "b", 0)] + [(1, "c", 0)] * 3
    distance = tree_distances(paths, (20, 7.5, 2, 1))
    flags = ["--hosts", save("hosts.csv", hosts), "--cost-switch", 7.5]
    result = run_json("map", save("t.csv", traffic), *flags, "--seed", 1)
    slots = slots_of(result)
    assert result["cost"] == cost(traffic, distance, slots) == least_cost(traffic, distance)
    assert result["stop_reason"] == "optimal"
    assert result["block_cost"] == cost(traffic, distance, range(ranks))
    assert result["round_robin_cost"] == cost(traffic, distance, [0, 4, 5, 1, 6, 2, 7, 3][:ranks])
    assert [(at["host"], at["socket"]) for at in result["placement"]] == [
        paths[slot][1:] for slot in slots
    ]


@pytest.mark.parametrize(("ranks", "slots"), [(1, 1), (7, 7), (5, 11)])
def test_any_distance_matrix_gets_the_optimum(ranks, slots):
    random = np.random.default_rng(slots)
    traffic = random.integers(0, 10**12, (ranks, ranks))
    distance = random.integers(0, 50, (slots, slots)) * (1 - np.eye(slots, dtype=int))
    result = run_json("map", save("t.csv", traffic), "--distance", save("d.csv", distance), *BRIEF)
    assert result["cost"] == cost(traffic, distance, slots_of(result))
    assert result["cost"] == least_cost(traffic, distance)


def test_bisection_alone_tiles_a_shuffled_stencil():
    # Tiles of 2 x 2, 4 x 4 and 8 x 8 cut the fewest edges on each level: 224, 96 and 32 of 480.
    machine = ["--nodes", 16, "--sockets", 4, "--nodes-per-switch", 4]
    result = run_json("map", save("t.csv", shuffled_grid(16)), *machine, *BRIEF)
    assert result["bisection_cost"] == result["cost"] == 256 + 2 * 128 + 10 * 64 + 20 * 32


def test_the_hierarchy_is_found_in_noisy_distances_in_any_order():
    random = np.random.default_rng(1)
    host, team = random.permutation(48) // 8, random.permutation(48) // 8
    distance = np.where(host[:, None] == host, 100, 1000) + random.integers(0, 10, (48, 48))
    traffic = save("t.csv", (team[:, None] == team).astype(int))
    result = run_json("map", traffic, "--distance", save("d.csv", distance), "--iterations", 1)
    assert len(set(zip(team, host[slots_of(result)], strict=True))) == 6


def test_without_time_the_better_baseline_stands():
    traffic = np.eye(64, k=8, dtype=int)
    done = run("map", save("t.csv", traffic), "--nodes", 8, "--time-limit", 1e-9, "--json")
    result = json.loads(done.stdout)
    assert "raise --time-limit" in done.stderr
    assert (result["cost"], result["round_robin_cost"], result["block_cost"]) == (56, 56, 560)


def test_the_answer_is_the_same_on_any_number_of_ranks():
    traffic = save("t.csv", np.random.default_rng(1).integers(0, 9, (40, 40)))
    words = ["map", traffic, "--nodes", 6, "--searches", 4, "--iterations", 30, "--seed", 3]
    assert run_json(*words)["placement"] == run_json(*words, ranks=3)["placement"]


def test_a_graph_run_s_log_gives_the_traffic():
    run("graph", "pagerank", "rmat:8", "--iterations", 2, "--log", "log.h5", ranks=3)
    traffic = np.zeros((3, 3), dtype=int)
    with h5py.File("log.h5") as log:
        names = []
        log.visit(names.append)
        table = log[next(name for name in names if name.endswith("traffic"))]
        traffic[table["from"][:], table["to"][:]] = table["bytes"][:]
    distance = np.array([[0, 1, 30], [2, 0, 500], [70, 900, 0]])
    words = ["map", "log.h5", "--distance", save("d.csv", distance), "--log"]
    result = run_json(*words, "map.h5")
    assert result["block_cost"] == cost(traffic, distance, range(3)) > 0
    assert result["cost"] == least_cost(traffic, distance)
    assert len(read_jobs("map.h5")) == 1
    assert "no run has traffic" in error_of("map", "map.h5", "--nodes", 2)


def test_the_three_files_tell_one_placement():
    hosts = save("hosts", "# Two of ours\nn-1.lab slots=2\nn_2\nn_2\n")
    outputs = ["--rankfile", "ranks", "--hostfile", "slurm", "-o", "table.csv"]
    machine = ["--hosts", hosts, "--sockets", 2, "--cores-per-slot", 3]
    run("map", save("t.csv", CROSSED), *machine, *outputs)
    assert lines("slurm") == ["n-1.lab", "n_2", "n-1.lab", "n_2"]
    assert lines("ranks")[1:3] == ["rank 1=n_2 slot=0:0-2", "rank 2=n-1.lab slot=1:0-2"]
    assert lines("table.csv")[::4] == ["rank,host,socket,slot", "3,n_2,1,1"]


def test_labels_match_rows_to_ranks_and_hosts():
    traffic = save("t.csv", ",2,0,1\n2,0,0,5\n0,0,0,0\n1,0,0,0\n")
    distance = save("d.csv", ",c,a,b\nc,0,30,50\na,40,0,90\nb,60,90,0\n")
    result = run_json("map", traffic, "--hosts", save("hosts", "a\nb\nc\n"), "--distance", distance)
    assert [at["host"] for at in result["placement"]] == ["b", "a", "c"]
    assert (result["cost"], result["block_cost"]) == (150, 250)


def test_edges_count_ranks_from_zero_even_if_it_is_silent():
    done = run("map", save("t.csv", "from,to,bytes\n1,2,5\n"), "--nodes", 2, "--ranks", 4)
    hosts = [line.split()[1].split("=")[1] for line in done.stdout.splitlines()[-4:]]
    assert hosts[1] == hosts[2] != hosts[0] == hosts[3]
    assert "rank 0 has no edge" in done.stderr


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
@pytest.mark.parametrize("machine", [["--hosts", "hosts"], ["--nodes", 1]])
def test_mpirun_binds_the_ranks_as_the_rankfile_says(machine):
    save("hosts", "localhost\n")
    flags = ["--distance", save("d.csv", "0,9\n1,0\n"), "--rankfile", "ranks"]
    assert run_json("map", save("t.csv", "0,5\n0,0\n"), *machine, *flags)["permutation"] == [2, 1]
    tell = (
        "import os; rank = os.environ['OMPI_COMM_WORLD_RANK'];"
        "os.write(1, f'{min(os.sched_getaffinity(0))} {rank} '.encode())"
    )
    launcher = [*MPIRUN, "--mca", "plm", "isolated", "-n", "2", "--rankfile", "ranks"]
    # Hosts without names refer to a scheduler's allocation, here one of this host alone.
    allocation = {"SLURM_JOBID": "1", "SLURM_NODELIST": "localhost", "SLURM_TASKS_PER_NODE": "2"}
    env = os.environ | (allocation if "--nodes" in machine else {})
    told = output_of(*launcher, sys.executable, "-c", tell, env=env).split()
    core = dict(zip(told[1::2], map(int, told[::2]), strict=True))
    assert core["1"] < core["0"]


def test_srun_follows_the_host_file():
    hosts = save("hosts", "\n".join(NODES))
    run("map", save("t.csv", CROSSED), "--hosts", hosts, "--hostfile", "slurm")
    with private_slurm() as slurm:
        slurm.env["SLURM_HOSTFILE"] = "slurm"
        launcher = ["srun", "-p", "test", "-n", "4", "--distribution=arbitrary", "--label"]
        told = slurm(*launcher, "printenv", "SLURMD_NODENAME")
    assert sorted(told.splitlines()) == [f"{rank}: {NODES[rank % 2]}" for rank in range(4)]


def test_a_signal_leaves_the_best_placement_so_far():
    words = ["map", save("t.csv", shuffled_grid(16)), "--nodes", 8, "--time-limit", 100]
    with subprocess.Popen(command(*words, "--rankfile", "ranks"), stderr=subprocess.PIPE) as job:
        job.stderr.readline()  # The devices are announced once signals are trapped.
        job.send_signal(signal.SIGINT)
        assert job.wait(timeout=60) == 4
    assert len(lines("ranks")) == 256


@pytest.mark.parametrize(
    ("flag", "text", "message"),
    [
        ("--hosts", 'host,slots\na,2\n"b\nrank 9=c",2\n', "bad:3: column 1"),
        ("--hosts", 'a\n"b\nc"\n', "bad:2: column 1"),
        ("--hosts", "a\n-b\n", "is no host name"),
        ("--hosts", "a*4\n", "is no host name"),
        ("--hosts", "a slot=0\n", "follows the host"),
        ("--hosts", "host,slots\na,2\nA,2\n", "bad:3: a has a row already"),
        ("--hosts", "host,slots\na,2.5\n", "bad:2: column 2"),
        ("--hosts", "a slots=3\n", "4 ranks do not fit"),
        pytest.param(
            "--hosts",
            "".join(f"h{k} slots=4096\n" for k in range(4097)),
            "limit of 16777216",
            id="slots",
        ),
        ("--distance", ',a,"b\nc"\na,0,9\n"b\nc",9,0\n', "is no host name"),
        ("--distance", "0,9\n-9,0\n", "bad:2: column 1: a distance cannot be negative"),
        ("--distance", "0,9\n9,0\n", "needs the hosts' names"),
    ],
)
def test_a_bad_machine_is_refused_and_nothing_written(flag, text, message):
    words = ["map", save("t.csv", CROSSED), flag, save("bad", text)]
    assert message in error_of(*words, "--rankfile", "ranks", "--hostfile", "slurm")
    assert sorted(os.listdir()) == ["bad", "t.csv"]


@pytest.mark.parametrize(
    ("row", "message", "ranks"),
    [
        ("1,2,-4", "bad:5: column 3: bytes cannot be negative", 2),
        ("1,x,4", "bad:5: column 2", None),
        ("16777216,1,4", "no rank from 0 to 16777215", None),
    ],
)
def test_bad_traffic_names_its_line(row, message, ranks):
    assert message in error_of("map", save("bad", CROSSED + row), "--nodes", 2, ranks=ranks)


def test_a_job_beyond_the_dense_limit_gets_its_groups_back():
    # Rings of eight ranks, 750 apart, which each fit a host.
    rows = "".join(f"{rank},{(rank + 750) % 6000},100\n" for rank in range(6000))
    words = ["--nodes", 760, "--slots", 8, "--nodes-per-switch", 10, "--iterations", 300]
    result = run_json("map", save("t.csv", "from,to,bytes\n" + rows), *words, ranks=2)
    hosts = [place["host"] for place in result["placement"]]
    assert all(hosts[rank] == hosts[rank % 750] for rank in range(6000))
    assert (result["cost"], result["stop_reason"]) == (600_000, "optimal")


def test_traffic_comes_in_any_graph_format():
    banner = "%%MatrixMarket matrix coordinate integer general\n4 4 2\n"
    for name, text in (
        ("t.mtx", banner + "1 3 7\n4 2 5\n"),
        ("t.txt", "0 2 7\n3 1 5\n" + "0 0 1\n" * 3),
    ):
        result = run_json("map", save(name, text), "--nodes", 2)
        assert (result["n"], result["cost"], result["block_cost"]) == (4, 12, 120)


def test_open_mpis_monitoring_is_read():
    os.mkdir("seen")
    monitoring = {"enable": "2", "enable_output": "3", "filename": "seen/job"}
    settings = {f"OMPI_MCA_pml_monitoring_{key}": value for key, value in monitoring.items()}
    run("tai12a", ranks=3, env={**os.environ, **settings})
    files = sorted(f"seen/{name}" for name in os.listdir("seen"))
    if not files:
        pytest.skip("this MPI has no monitoring")
    sent = [line.split() for name in files for line in lines(name) if line[:2] in ("E\t", "I\t")]
    total = sum(int(row[3]) for row in sent if row[1] != row[2])
    for traffic in ["seen"], ["seen/job"], files:
        assert run_json("map", *traffic, "--nodes", 3)["cost"] == 10 * total > 0
    assert "1 files are given for 3 ranks" in run("map", files[0], "--nodes", 3).stderr
    cut = save("cut.0.prof", "# POINT TO POINT\nE\t0\t1\t12")
    assert "cut.0.prof:2:" in error_of("map", cut, "--nodes", 3, ranks=2)
