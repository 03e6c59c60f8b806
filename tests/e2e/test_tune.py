"""qapx tune on tables and on small shell scripts, whose costs are known."""

import csv
import json
import os
import re
import shutil
import signal
import statistics
import subprocess
import time
from pathlib import Path

import pytest
from harness import (
    DATA,
    MPIRUN,
    QAPX,
    ROOT,
    command,
    error_of,
    needs_data,
    output_of,
    run,
    run_json,
    signal_one_rank,
)

BOWL = "echo cost $(( 100 + 4 * ($1 - 5) * ($1 - 5) + 9 * ($2 - 3) * ($2 - 3) ))\n"
PROFILE_V1 = ROOT / "tests" / "fixtures" / "profile-v1.csv"
PLANE = "parameter x = 1 to 9\nparameter y = 1 to 6\nrun = sh job.sh {x} {y}\ncost = last\n"


def space(folder, text, script=BOWL):
    (folder / "job.sh").write_text(script)
    (folder / "test.space").write_text(text)
    return ["tune", "--space", folder / "test.space", "--seed", 1]


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_simulation():
    result = run_json("tune", "--simulate", "--rule", "one-step", "--uses", "1e3", "--seed", 1)
    assert 8.1 <= result["trials"] <= 8.6
    assert result["z"] == pytest.approx(result["trial_cost"] + 1e3 * result["loss"])


def test_replay_reads_a_spreadsheet_and_draws_its_noise(tmp_path):
    table = tmp_path / "space.csv"
    table.write_text("way;Size;Time ms;sd_ms\r\nrows;1;9,5;0\r\nrows;2;\r\ncolumns;2;2,5;0,25\r\n")
    trials = tmp_path / "trials.csv"
    result = run_json("tune", "--replay", table, "--confirm", 400, "--seed", 1, "-o", trials)
    assert (result["best"], result["failed"]) == ({"way": "columns", "Size": 2}, 1)
    costs = [float(row["cost"]) for row in rows_of(trials) if row["phase"] == "confirm"]
    assert result["cost"] == pytest.approx(statistics.mean(costs)) == pytest.approx(2.5, abs=0.04)
    assert statistics.stdev(costs) == pytest.approx(0.25, abs=0.03)
    reach = 1.9659 * statistics.stdev(costs) / 20  # Student's t for 399 degrees of freedom.
    assert result["cost_high"] - result["cost"] == pytest.approx(reach, rel=1e-3)

    table.write_text("x,time_ms\n1,2\n2,3\n1,4\n")
    assert "space.csv:4: the setting repeats line 2" in error_of("tune", "--replay", table)


@needs_data
def test_replay_of_measured_kernels():
    table = DATA / "tuning" / "dedispersion_mi250x.csv"
    whole = run_json("tune", "--replay", table, "--rule", "exhaustive")
    assert (whole["trials"], whole["optimum"]) == (11130, 49.5725)
    result = run_json("tune", "--replay", table, "--max-trials", 25, "--seed", 1)
    assert (result["trials"], result["stop_reason"]) == (25, "max_trials")
    assert result["true_cost"] <= 1.05 * 49.5725


def test_formulations(tmp_path):
    words = space(tmp_path, PLANE)
    result = run_json(*words, "--uses", 1000)
    assert (result["best"], result["cost"]) == ({"x": 5, "y": 3}, 100)
    assert result["stop_reason"] == "converged" and result["trials"] < 54
    assert run_json(*words, "--target", 110)["stop_reason"] == "target"
    assert not run_json(*words, "--target", 99, "--max-trials", 6, expect=3)["reached_target"]


def test_costs_are_compared_whole_on_any_rank(tmp_path):
    text = 'parameter x = 1 to 4\nrun = sh job.sh {x}\ncost = after "took"\n'
    script = 'set -- $1 "1.3 s" "640 ms" "2,300,000,000 ns" 1m2.5s; shift $1; echo took $1'
    words = [*space(tmp_path, text, script), "--rule", "exhaustive"]
    result = run_json(*words, "--target", "1ms", ranks=2, expect=3)
    assert (result["best"], result["cost"], result["unit"]) == ({"x": 2}, 640, "ms")
    space(tmp_path, text + "unit = s\n", script.replace("1m2.5s", '"3 MB"'))
    assert "x=4: the cost '3 MB' cannot be compared with values in 's'" in error_of(*words)


def test_a_maximised_search_keeps_its_values_and_its_direction(tmp_path):
    text = "parameter x = 1 to 3\nrun = sh job.sh {x}\ncost = last\n"
    script = 'set -- $1 "900 MB/s" "1.5 GB/s" "1.2 GB/s"; shift $1; echo $1'
    words = [*space(tmp_path, text, script), "--rule", "exhaustive", "--confirm", 0]
    log, trials = tmp_path / "log.h5", tmp_path / "trials.csv"
    run(*words, "--maximize", "--max-trials", 1, "--log", log)
    said = run(*words, "--resume", log, "-o", trials).stdout
    assert said.startswith("best: x=2\n  maximum 1500 MB/s")
    assert [float(row["cost"]) for row in rows_of(trials)] == [900, 1500, 1200]
    run("report", log, "-o", tmp_path / "page.html")
    assert "Metric (MB/s)" in (tmp_path / "page.html").read_text()
    space(tmp_path, text + "goal = maximize\nunit = GB/s\n", script)
    assert run_json(*words)["cost"] == 1.5


def test_values_are_arguments_and_never_code(tmp_path):
    text = """parameter word = "a b", "$(touch x); 'q'", "", "{dir}", =1  # A comment.
              parameter rate = 0.1 to 0.3 step 0.1
              require rate == 0.3 or word == "a b"
              run = sh job.sh {word} "r={rate} {{rate}}"
           """
    script = 'for word; do printf "[%s]" "$word"; done >> seen; echo >> seen'
    words = space(tmp_path, text, script)
    run(*words, "--rule", "exhaustive", "--confirm", 0, "-o", tmp_path / "trials.csv")
    values = ["[a b]", "[$(touch x); 'q']", "", "[{dir}]", "[=1]"]
    wanted = [value + "[r=0.3 {rate}]" for value in values]
    wanted += ["[a b][r=0.1 {rate}]", "[a b][r=0.2 {rate}]"]
    assert sorted((tmp_path / "seen").read_text().splitlines()) == sorted(wanted)
    assert "'=1" in [row["word"] for row in rows_of(tmp_path / "trials.csv")]


def test_failures_are_recorded_and_leave_nothing_running(tmp_path):
    text = """parameter way = exact, close, wrong, crash, hang, mute, unbuilt
              build = test {way} != unbuilt
              run = sh job.sh {way}
              cost = after "ms:"
              check = after "sum"
              tolerance = 1e-4
              timeout = 1.5
           """
    script = """sleep 600 & echo $! >> children
                case $1 in
                  exact) echo "sum 1.0 2"; echo "ms: 30";;
                  close) echo "sum 1.00001 2"; echo "ms: 20";;
                  wrong) echo "sum 1.01 2"; echo "ms: 1";;
                  crash) echo "ms: 1"; kill -SEGV $$;;
                  hang) wait;;
                esac"""
    trials = tmp_path / "trials.csv"
    result = run_json(*space(tmp_path, text, script), "--rule", "exhaustive", "-o", trials)
    assert (result["best"], result["cost"], result["default_cost"]) == ({"way": "close"}, 20, 30)
    assert {row["way"]: row["status"] for row in rows_of(trials) if row["message"]} == {
        "wrong": "wrong_output",
        "crash": "crashed",
        "hang": "timed_out",
        "mute": "no_cost",
        "unbuilt": "build_failed",
    }
    wait_until(lambda: all(map(has_ended, (tmp_path / "children").read_text().split())))


def test_a_beaten_trial_is_aborted(tmp_path):
    text = "parameter t = 0, 500\ndefault t = 0\nrun = sleep {t}\n"
    result = run_json(*space(tmp_path, text))
    assert (result["best"], result["aborted"]) == ({"t": 0}, 1)


def test_the_example_builds_and_runs():
    example = ROOT / "docs" / "examples" / "tuning" / "matmul.space"
    result = run_json("tune", "--space", example, "--max-trials", 2, "--confirm", 0)
    assert (result["trials"], result["failed"], result["unit"]) == (2, 0, "ms")


@pytest.mark.parametrize(("stop", "ranks"), [(signal.SIGKILL, None), (signal.SIGUSR1, 2)])
def test_resuming_repeats_no_trial(tmp_path, stop, ranks):
    script = """if [ -e hold ] && [ $(wc -l < seen) -ge 7 ]; then
                  echo $$ >> held; while [ -e hold ]; do sleep 0.05; done; exit
                fi
                echo $1 $2 >> seen\n"""
    for name in ("hold", "held", "seen"):
        (tmp_path / name).touch()
    words = [*space(tmp_path, PLANE, script + BOWL)[:3], "--rule", "random", "--confirm", 0]
    log = tmp_path / "log.h5"
    environment = {**os.environ, "TMPDIR": str(tmp_path)} if ranks is None else None
    with subprocess.Popen(command(*words, "--log", log, ranks=ranks), env=environment) as job:
        try:
            wait_until(lambda: len((tmp_path / "held").read_text().split()) == (ranks or 1))
            signal_one_rank(job, stop)
            assert job.wait(60) == (4 if ranks else -signal.SIGKILL)
            if ranks:
                assert all(map(has_ended, (tmp_path / "held").read_text().split()))
        finally:
            (tmp_path / "hold").unlink()

    for _ in range(2):
        assert run_json(*words, "--resume", log)["trials"] == 54
        seen = (tmp_path / "seen").read_text().splitlines()
        assert len(seen) == len(set(seen)) == 54
    other = space(tmp_path, PLANE.replace("1 to 9", "1 to 8"))
    assert "holds no search" in error_of(*other, "--resume", log)


def test_version_1_files_resume(tmp_path):
    fixtures = ROOT / "tests" / "fixtures"
    log = shutil.copy(fixtures / "tune-v1.h5", tmp_path)
    words = ["--space", fixtures / "tune-v1.space", "--machine", "old", "--max-trials", 6]
    result = run_json("tune", *words, "--resume", log, "-o", tmp_path / "trials.csv")
    assert (result["trials"], result["seed"], result["choices"][0]["features"]) == (6, 7, {"n": 8})
    assert len(rows_of(tmp_path / "trials.csv")) == 6 + result["confirmations"]
    assert (
        "4 earlier runs"
        in run("tune", *words, "--resume", shutil.copy(fixtures / "tune-v1.h5", tmp_path)).stderr
    )


def test_unlike_machines_are_tuned_apart_and_share_a_report(tmp_path):
    text = "parameter x = 1 to 9\nrun = sh job.sh {x} {rank}\ncost = last\n"
    script = "best=$(( $2 == 2 ? 7 : 3 )); echo $(( 10 + ($1 - best) * ($1 - best) ))"
    log, trials = tmp_path / "log.h5", tmp_path / "trials.csv"
    words = [
        QAPX,
        *map(str, space(tmp_path, text, script)),
        "--log",
        log,
        "-o",
        trials,
        "--machine",
    ]
    launch = [*MPIRUN, "-n", "2", *words, "<old>", ":", "-n", "1", *words, "new"]
    text = subprocess.run(launch, capture_output=True, text=True, timeout=120, check=True).stdout
    assert "== <old>\nbest: x=3\n" in text and "== new\nbest: x=7\n" in text
    used = {(row["machine"], row["rank"]) for row in rows_of(trials)}
    assert used == {("<old>", "0"), ("<old>", "1"), ("new", "2")}

    figures = run_json("report", log, "-o", tmp_path / "page.html")["figures"]
    assert [sum(part in name for name in figures) for part in ("trials", "effect")] == [2, 2]
    page = (tmp_path / "page.html").read_text()
    assert "x=7" in page and "&#60;old&#62;" in page and "<old>" not in page
    assert "qapx report" in error_of("stats", log)


def test_a_tuned_program_may_use_mpi_itself(tmp_path):
    text = f'parameter n = 1, 2\nrun = "{QAPX}" tai12a --iterations {{n}} --json\n'
    words = space(tmp_path, text + "cost = after '\"ranks\":'\n")
    result = run_json(*words, "--max-trials", 2, "--confirm", 0, ranks=2)
    assert (result["cost"], result["failed"]) == (1, 0)


def test_a_tuned_program_is_no_task_of_the_step(tmp_path):
    step = ["SLURM_NODELIST=a", "SLURM_JOBID=1", "SLURM_STEP_ID=0", "SLURM_STEP_NUM_TASKS=1"]
    text = f'parameter n = 1, 2\nrun = "{QAPX}" tai12a --iterations {{n}}\n'
    words = [*space(tmp_path, text), "--max-trials", 2, "--confirm", 0, "--json"]
    assert json.loads(output_of(*MPIRUN, "-n", 1, "env", *step, QAPX, *words))["failed"] == 0


@pytest.mark.parametrize(
    ("ranks", "flags", "word", "seen"),
    [
        (3, [], "", {"4", "6"}),
        (2, ["--devices", 1], "", {"6"}),
        (2, [], "{local_rank}", {"0 4,6", "1 4,6"}),
        (2, [], "{rank}", {"0 4,6", "1 4,6"}),
        (None, [], "", {"4,6"}),
    ],
)
def test_each_rank_shows_its_trials_its_own_gpu(tmp_path, ranks, flags, word, seen):
    if run_json("info")["backend"] not in ("Serial", "OpenMP"):
        pytest.skip("a GPU build would open the made-up GPUs")
    text = f"parameter x = 1 to 9\nrun = sh job.sh {word}\ncost = last\n"
    words = space(tmp_path, text, "echo $1 $CUDA_VISIBLE_DEVICES >> seen; echo 1\n")
    env = os.environ | {"CUDA_VISIBLE_DEVICES": "4,6"}
    run(*words, "--rule", "exhaustive", *flags, ranks=ranks, env=env)
    assert set((tmp_path / "seen").read_text().splitlines()) == seen
    if flags:
        assert "no GPU 2" in error_of(*words, "--devices", 2, ranks=ranks, env=env)


FEATURED = """parameter block = 1 to 16
              feature n = 8, 16, 32
              run = sh job.sh {block} {n}
              cost = last
           """
FAMILY = "coefficient k = 1, 2, 4, 8\nrule block = n / k\n"
MODEL = "model = abs(block - n / 2)\n"  # Wrong on purpose, to show which is believed.
QUARTER = "d=$(( 4 * $1 - $2 )); echo $(( $2 * (100 + d * d) ))"


@pytest.mark.parametrize(
    ("lines", "options", "divisor"),
    [
        ("", [], 4),
        (FAMILY, [], 4),
        (FAMILY, ["--adapt", "c0p2"], 4),
        ("rule block = n / 8\n", [], 8),
        (MODEL, [], 2),
        (MODEL + FAMILY, [], 2),
    ],
    ids=["c2p0", "c2p2", "c0p2", "c0p1", "c1p0", "c1p2"],
)
def test_settings_follow_the_features(tmp_path, lines, options, divisor):
    result = run_json(*space(tmp_path, FEATURED + lines, QUARTER), *options, "--uses", 1e4)
    chosen = {one["features"]["n"]: one["best"]["block"] for one in result["choices"]}
    assert chosen == {n: n // divisor for n in (8, 16, 32)}
    assert result.get("coefficients") == ({"k": divisor} if FAMILY in lines else None)
    assert (result["trials"] == 0) == (divisor != 4)


def test_a_choice_for_features_that_were_never_tried(tmp_path):
    result = run_json(*space(tmp_path, FEATURED + FAMILY, QUARTER), "--at", "n=24")
    assert (result["best"], result["cost"]) == ({"block": 6}, 2400)


def test_real_runs_pass_their_output_on_and_go_on_learning(tmp_path):
    words = [*space(tmp_path, PLANE), "--log", tmp_path / "log.h5"]
    assert run_json(*words, "--max-trials", 3)["cost"] > 100
    lines = [run(*words, "--online", 20, "--uses", 40).stdout.splitlines() for _ in range(2)]
    assert [len(part) for part in lines] == [20, 20]
    assert lines[1][-3:] == ["cost 100"] * 3
    result = run_json(*words, "--online", 1)
    assert (result["trials"], result["real_runs"]) == (3, 41)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("version = 2", ":5: this release reads version 1"),
        ("paramter z = 1", ":5: 'paramter z = 1' does not start with"),
        ("parameter z = 1 2 4", ":5: '1 2 4' is not one value"),
        ("parameter z = 1..8", ":5: write values as"),
        ("parameter z = 9 to 1", ":5: the range runs from 9 down to 1"),
        ("feature x = 1", ":5: the name x is taken"),
        ("require x < z", ":5: 'z' is not a name"),
        ("require x > 9", "no setting meets all the constraints"),
        ("default x = 10", ":5: '10' is not a value of x"),
        ("build = cc {z}", ":5: {z} is no parameter"),
        ("build = make > out", ":5: '>' needs a shell"),
        ("build = false", "no setting works; the first failure was x="),
        ("check = output", "printed nothing to compare"),
    ],
)
def test_bad_space_files(tmp_path, line, message):
    assert message in error_of(*space(tmp_path, PLANE + line))


def test_a_fault_on_one_rank_ends_all(tmp_path):
    text = PLANE.replace("sh job.sh", "./missing")
    assert "cannot start ./missing" in error_of(*space(tmp_path, text), ranks=3)


def profile_for(tmp_path, ranks, **values):
    """A profile with the key that memetic runs on tai12a have here, and the fixture's entry."""
    solved = run_json("tai12a", "--iterations", 1, ranks=ranks)
    device = solved["devices"][0]
    devices = f"{ranks or 1} x {device['name']}"
    if device["device"] < 0 and device["threads"] > 1:
        devices += f" ({device['threads']} threads)"
    build = f"{run('--version').stdout.strip()} {solved['backend']}"
    key = [1, "qap", devices, build, "memetic n<=16 uniform symmetric 32-bit"]
    path = shutil.copy(PROFILE_V1, tmp_path)
    with open(path, "a", newline="") as file:
        csv.writer(file).writerows([*key, *pair] for pair in values.items())
    return path


def values_beside_the_fixture(profile):
    """Checks that the fixture's entry is whole, and returns the values of the other rows."""
    [entry] = rows_of(PROFILE_V1)
    rows = rows_of(profile)
    assert rows.count(entry) == 1
    return {row["name"]: float(row["value"]) for row in rows if row != entry}


def test_solve_uses_a_profile_but_keeps_deterministic_answers(tmp_path):
    profile = profile_for(tmp_path, None, launch=4, load=3, population=5)
    words = ["tai12a", "--algorithm", "memetic", "--seed", 1, "--json"]
    environment = {**os.environ, "QAPX_PROFILE": str(profile)}

    def solve(*more):
        done = run(*words, *more, env=environment)
        return json.loads(done.stdout), done.stderr

    tuned, said = solve()
    plain, unsaid = solve("--no-profile")
    assert "launch=4 load=3 population=5" in said and "tuned" not in unsaid
    assert tuned["searches"] >= 3 * plain["searches"] and tuned["parameters"]["population"] == "5"

    fixed = ["--no-target", "--iterations", 300]
    (tuned, said), (plain, _) = solve(*fixed), solve(*fixed, "--no-profile")
    assert "launch=4 (" in said
    assert all(tuned[key] == plain[key] for key in ("permutation", "evaluations", "searches"))
    assert "tuned" not in run("tai20a", *words[1:], *fixed, env=environment).stderr

    Path(profile).write_text(Path(profile).read_text().replace("\n1,", "\n2,"))
    assert "carrying on without a profile" in solve()[1]
    assert "csv:2: column 1: this release reads version 1" in error_of(*words, "--profile", profile)


def test_the_values_of_release_0_1_hold_until_tuned_again(tmp_path):
    profile = Path(profile_for(tmp_path, None, launch=4))
    profile.write_text(profile.read_text().replace(run("--version").stdout.strip(), "qapx 0.1.0"))
    words = ["tai12a", "--algorithm", "memetic", "--profile", profile]
    assert "launch=4, for qapx 0.1.0" in run(*words).stderr
    result = run_json("tune", "--qap", *words, "--max-trials", 3, "--confirm", 2)
    assert "qapx 0.1.0" not in run(*words).stderr
    assert values_beside_the_fixture(profile) in ({}, result["best"])


def test_tuning_the_search_replaces_its_own_entry_only(tmp_path):
    profile = profile_for(tmp_path, 2, stale=1)
    words = ["tune", "--qap", "tai12a", "--algorithm", "memetic", "--max-trials", 3, "--confirm", 2]
    result = run_json(*words, "--profile", profile, ranks=2)
    shapes = ["team", "placement"] if result["backend"] == "Cuda" else []
    assert list(result["best"]) == ["launch", "load", "population", *shapes]
    assert result["default_cost"] > 0
    assert values_beside_the_fixture(profile) in ({}, result["best"])

    notes = tmp_path / "notes.txt"
    notes.write_text("mine\n")
    assert "no profile" in error_of(*words, "--profile", notes, ranks=2)
    assert notes.read_text() == "mine\n"


@pytest.mark.parametrize("ranks", [None, 3])
def test_tuned_bins_reach_pagerank_but_no_run_of_fixed_length(tmp_path, ranks):
    edges, profile = tmp_path / "edges.txt", tmp_path / "profile.csv"
    run("generate", "rmat", 10, "-o", edges)
    words = ["--graph", edges, "--max-trials", 4, "--confirm", 2, "--profile", profile, "--json"]
    done = run("tune", *words, ranks=ranks)
    result = json.loads(done.stdout)
    assert list(result["best"]) == ["lane_arcs", "most_lane_arcs", "task_arcs"]
    assert result["trials"] == 4 and result["default_cost"] > 0

    # Whether the winner was kept is up to chance, so the test plants its own.
    features = re.search(r"profile.csv for (.*): the ", done.stderr)[1]
    key = [1, "graph", result["machines"][0]["machine"]]
    key += [f"{run('--version').stdout.strip()} {result['backend']}", features]
    with profile.open("a", newline="") as file:
        planted = {"lane_arcs": 1, "most_lane_arcs": 2, "task_arcs": 16}
        csv.writer(file).writerows([*key, *pair] for pair in planted.items())

    def ranking(*more):
        said = run(
            "graph", "pagerank", edges, *more, "-o", tmp_path / "out.tsv", ranks=ranks
        ).stderr
        lines = (tmp_path / "out.tsv").read_text().splitlines()[1:]
        return [float(line.split()[1]) for line in lines], said

    (tuned, said), (plain, unsaid) = ranking("--profile", profile), ranking("--no-profile")
    assert "lane_arcs=1 most_lane_arcs=2 task_arcs=16" in said and "tuned" not in unsaid
    assert tuned == pytest.approx(plain, rel=1e-9)
    assert "tuned" not in ranking("--profile", profile, "--iterations", 3)[1]
    assert "tuned" not in ranking("--profile", profile, "--precision", "single")[1]
    assert "no such file" in error_of("graph", "pagerank", edges, "--profile", tmp_path / "none")
    edges.write_text("1 2\n3\n")
    assert "edges.txt:2" in error_of("tune", *words, ranks=ranks)
