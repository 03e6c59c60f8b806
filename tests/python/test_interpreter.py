"""qapx as a guest: signals, threads, forks, MPI and the interpreter's end."""

import math
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import qapx
from problems import output_of, random_problem, script

MPIRUN = ["mpirun", "--oversubscribe", "--allow-run-as-root", "--bind-to", "none", "-n"]
on_cpu = pytest.mark.skipif(qapx.backend != "Serial", reason="it needs the Serial back end")


def test_a_callback_watches_stops_and_may_raise_or_solve():
    problem = random_problem(40, 0)
    costs = []
    result = qapx.solve(
        *problem,
        time_limit=math.inf,
        callback=lambda news: costs.append(news.cost) or len(costs) > 3,
    )
    assert result.stop_reason == "callback"
    assert costs == sorted(costs, reverse=True) and result.cost <= costs[-1]
    with pytest.raises(ZeroDivisionError):
        qapx.solve(*problem, time_limit=math.inf, callback=lambda news: 1 / 0)
    qapx.solve(*problem, time_limit=math.inf, callback=lambda news: qapx.solve("tai12a").cost)


# None of these calls would ever end by itself.
@pytest.mark.parametrize(
    "call",
    [
        "qapx.solve(*rng.random((2, 30, 30)), time_limit=np.inf)",
        "qapx.solve(*rng.random((2, 600, 600)), time_limit=np.inf)",
        "qapx.solve(*rng.random((2, 30, 30)), exact=True)",
        "qapx.solve([[0, 1], [2, 0]], [[0, 1], [3, 0]], runs=1e15)",
        "qapx.solve_batch(*rng.random((2, 9, 20, 20)), iterations=1e15)",
        "qapx.graph.pagerank(rng.random((300, 300)), iterations=10**15)",
    ],
)
def test_ctrl_c_raises_and_the_next_call_works(call):
    text = f"""
        rng = np.random.default_rng(0)
        try:
            print("calling", flush=True)
            {call}
        except KeyboardInterrupt:
            print(qapx.solve("tai12a").cost)
    """
    words = script("import signal; signal.signal(2, signal.default_int_handler)\nif 1:" + text)
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "calling\n"
            time.sleep(0.4)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "224416\n" and child.returncode == 0
        finally:
            child.kill()


def test_the_gil_is_released():
    # With this interval, a thread gets the GIL only from one that gives it up of its own accord.
    text = """
        import sys, threading
        sys.setswitchinterval(1000)
        seen = []
        options = {"no_target": True, "time_limit": np.inf, "callback": lambda _: seen}
        search = threading.Thread(target=qapx.solve, args=["tai20a"], kwargs=options)
        search.start()
        threading.Event().wait(0.3)
        seen.append(search.is_alive())
        print(seen)
    """
    assert output_of(script(text)) == "[True]\n"


def test_threads_get_the_answers_of_single_calls(tmp_path):
    def answers(seed):
        flow, distance = random_problem(15, seed)
        limits = {"seed": seed, "searches": 3, "iterations": 300}
        return [
            qapx.solve(flow, distance, log=tmp_path / "runs.h5", **limits).permutation,
            qapx.solve_batch(flow, [distance] * 3, **limits).permutations,
            qapx.graph.sssp(np.abs(flow), 0),
            qapx.sst(flow.ravel(), 8).scores,
        ]

    with ThreadPoolExecutor(6) as pool:
        np.testing.assert_equal(list(pool.map(answers, range(24))), list(map(answers, range(24))))
    assert len(qapx.read_log(tmp_path / "runs.h5")) == 48


def test_the_interpreter_ends_in_order_under_a_daemon_thread():
    text = """
        import threading
        begun = threading.Event()
        options = {"no_target": True, "time_limit": np.inf, "callback": lambda _: begun.set()}
        threading.Thread(target=qapx.solve, args=["tai20a"], kwargs=options, daemon=True).start()
        print(begun.wait())
    """
    assert output_of(script(text)) == "True\n"


@on_cpu
def test_a_child_can_compute_though_it_was_forked_during_a_call():
    text = """
        import multiprocessing, threading
        begun = threading.Event()
        endless = {"iterations": 10**15, "callback": lambda _: begun.set()}
        graph = np.ones((4, 4))
        rank = qapx.graph.pagerank
        threading.Thread(target=rank, args=[graph], kwargs=endless, daemon=True).start()
        begun.wait()
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.apply(qapx.solve, ["tai12a"]).cost, pool.apply(qapx.graph.bfs, [graph, 0]))
    """
    assert output_of(script(text)) == "224416 [0. 1. 1. 1.]\n"


def test_the_import_brings_no_other_package_and_no_call_starts_mpi():
    text = """
        import sys
        qapx.solve("tai12a"), qapx.graph.pagerank(np.ones((4, 4)), devices=[0, 0])
        print({"scipy", "pandas", "networkx", "mpi4py"} & sys.modules.keys())
        import mpi4py
        mpi4py.rc.initialize = False
        from mpi4py import MPI
        print(MPI.Is_initialized())
    """
    assert output_of(script(text)) == "set()\nFalse\n"


@on_cpu
def test_a_process_takes_the_cores_that_it_is_given(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    cores = os.sched_getaffinity(0)
    assert qapx.solve("tai12a").searches == len(cores)
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert qapx.solve("tai12a").searches == 1
    finally:
        os.sched_setaffinity(0, cores)
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    assert (qapx.solve("tai12a").searches, qapx.solve("tai12a", threads=3).searches) == (5, 3)
    monkeypatch.delenv("OMP_NUM_THREADS")
    monkeypatch.setenv("OMPI_COMM_WORLD_LOCAL_SIZE", str(os.cpu_count()))
    assert qapx.solve("tai12a").searches == 1


def test_ranks_share_rank_zeros_job_its_result_and_its_faults():
    text = """
        from mpi4py import MPI
        comm = MPI.COMM_WORLD
        x = np.random.default_rng(0).integers(0, 9, (5, 12, 12))
        mine = x if comm.rank == 0 else [None] * 5
        limits = {"seed": 1, "searches": 4, "iterations": 99}
        ends = np.arange(12), np.arange(1, 13) % 12
        ring = {"from": ends[0], "to": ends[1], "time": x[1, 0] + 1, "two_way": [1] * 12}
        calls = [
            lambda x, **where: qapx.solve(x[0], x[1], **limits, **where).permutation,
            lambda x, **where: qapx.solve(x[0], x[1], exact=True, **where).lower_bound,
            lambda x, **where: qapx.bound(x[0], x[1], target=1, **where).lower_bound,
            lambda x, **where: qapx.solve_batch(x, x[0], **limits, **where).permutations,
            lambda x, **where: qapx.graph.sssp(x[0], [0, 5], **where),
            lambda x, **where: qapx.sst(np.ravel(x), 9, **where).scores,
            lambda x, **where: qapx.assign(ring, x[0], bpr=(1, 1), gap=1e-13, **where).time,
        ]
        for call in calls:
            np.testing.assert_allclose(call(mine, comm=comm), call(x), atol=1e-6)
        raised = []
        for fault in {"fix": {0: 99}}, {"time_limit": -1}, {"callback": lambda _: len(0)}:
            try:
                qapx.solve(x[0], x[1], comm=comm, **fault)
            except Exception as error:
                raised.append(type(error).__name__)
        half = comm.Split(comm.rank % 2)
        everywhere = comm.gather((raised, qapx.solve("tai12a", comm=half).ranks))
        if comm.rank == 0:
            print(everywhere)
    """
    raised = ["ValueError", "ValueError", "TypeError"]
    assert output_of(script(text, *MPIRUN, "3")) == f"{[(raised, k) for k in (2, 1, 2)]}\n"
