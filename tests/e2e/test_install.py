"""The installed tree, moved to another place: the program, the package, its help and scripts."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import MPIRUN, QAPX, ROOT, error_of, output_of, run, run_json

BUILD = Path(QAPX).parent


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    if not (BUILD / "cmake_install.cmake").exists() or not shutil.which("cmake"):
        pytest.skip("qapx is not in its build folder")
    folder = tmp_path_factory.mktemp("install")
    output_of("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def commands():
    listed = run("--help").stdout.partition("\nCommands")[2].partition("\n\n")[0]
    return re.findall(r"^  (\w+) ", listed, re.MULTILINE)


@pytest.mark.parametrize("release", ["this", "0.1"])
def test_the_examples_build_against_the_package_and_run(prefix, tmp_path, release):
    for path in prefix.rglob("*.cmake"):
        assert str(ROOT) not in path.read_text() and "/first" not in path.read_text()
    source = prefix / "share/doc/qapx/docs/examples"
    if release != "this":
        source = ROOT / "tests/compat" / release
    output_of("cmake", "-S", source, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", tmp_path, timeout=800)
    if release == "this":
        assert output_of(tmp_path / "kokkos-views") == "0 1 2 3 4 3 2 1\n"
    else:
        tmp_path /= "examples"

    lines = output_of(*MPIRUN, "-n", "3", tmp_path / "solve-qap").splitlines()
    for line, ranks, side in zip(sorted(lines), (1, 2), (6, 4), strict=True):
        head, _, places = line.partition(", places")
        ring = [divmod(int(place), side) for place in places.split()]
        assert head == f"{ranks} ranks: cost {side * side}" and len(set(ring)) == side * side
        for (a, b), (c, d) in zip(ring, ring[1:] + ring[:1], strict=True):
            assert abs(a - c) + abs(b - d) == 1

    (tmp_path / "n.csv").write_text("from,to,cost\na,b,3\nb,c,2\na,c,1\n")
    (tmp_path / "t.csv").write_text("from,to\na,b\n")
    program = tmp_path / "qapx-example"
    line = "graph", "widest", "n.csv", "--source=a", "-o", "/dev/stdout"
    assert "c\t2\n" in output_of(program, *line, cwd=tmp_path)
    line = "traffic", "route", "--network=n.csv", "--trips=t.csv", "--planner=fewest"
    assert "total cost 3\n" in output_of(program, *line, cwd=tmp_path)


def test_the_slurm_scripts_find_the_installed_program(prefix):
    env = {"QAPX_SLURM_DIR": prefix / "share/qapx/jobs/slurm", "PATH": os.environ["PATH"]}
    found = output_of("bash", "-c", '. "$QAPX_SLURM_DIR/site.sh"; realpath "$QAPX"', env=env)
    assert found == f"{prefix}/bin/qapx\n"
    assert os.access(env["QAPX_SLURM_DIR"] / "submit", os.X_OK)
    assert "224416" in output_of(*MPIRUN, "-n", "2", found.strip("\n"), "tai12a")


def test_the_man_page_has_every_command_and_common_option(prefix):
    page = (prefix / "share/man/man1/qapx.1").read_text().replace("\\-", "-")
    listed = page.partition(".SH COMMANDS")[2].partition(".SH")[0]
    assert re.findall(r"^\.B (\w+)$", listed, re.MULTILINE) == commands()
    options = re.findall(r"--[a-z]+", run("info", "--help").stdout)
    assert len(options) > 5 and all(option in page for option in options)


def test_bash_completes_commands_and_their_options(prefix):
    def complete(*words):
        script = (
            '. "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _qapx; echo ${COMPREPLY[*]}'
        )
        source = prefix / "share/bash-completion/completions/qapx"
        return output_of("bash", "-c", script, "bash", source, prefix / "bin/qapx", *words).split()

    assert complete("") == commands()
    assert complete("graph", "bfs", "--damp") == ["--damping"]
    assert complete("mine.dat", "--ou") == ["--output"]
    assert complete("eval", "t") == []


def test_info_shows_the_binding_and_names_mistakes(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    core = min(os.sched_getaffinity(0))
    env = {**os.environ, "QAPX_SIMD": "baseline"}
    alone = run_json("info", env=env, preexec_fn=lambda: os.sched_setaffinity(0, {core}))
    assert alone["vector_kernels"] == "baseline"
    assert [row["binding"] for row in alone["devices"]] == [str(core)]
    assert not any("compete" in warning or "alone" in warning for warning in alone["warnings"])
    line = "taskset", "-c", str(core), QAPX, "info"
    crowded = output_of(*MPIRUN, "--bind-to", "none", "-n", "3", *line)
    assert "rank 2 on" in crowded and "warning: 3 threads compete" in crowded
    foreign = {**os.environ, "PMI_SIZE": "4"}
    assert "started 4 processes, but each runs alone" in run("info", env=foreign).stdout
    assert "each runs alone" in run("tai12a", env=foreign).stderr
    assert "no arguments" in error_of("info", "more")
