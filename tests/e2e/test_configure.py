"""What CMake refuses, and what setup.sh points out, before anything is compiled."""

import os
import re
import shutil

import pytest
from harness import ROOT, finish, output_of

pytestmark = pytest.mark.skipif(not shutil.which("cmake"), reason="not installed: cmake")

# The variables that an installed Kokkos's package sets, without their prefix.
SERIAL = {"DEVICES": "SERIAL", "VERSION": "3.4.01"}
OPENMP = {"DEVICES": "OPENMP;SERIAL", "VERSION": "4.6.1", "CXX_STANDARD": 20}
HIP = OPENMP | {"DEVICES": "HIP;SERIAL"}
CUDA = OPENMP | {"DEVICES": "SERIAL;CUDA", "OPTIONS": "CUDA_LAMBDA;CUDA_CONSTEXPR"}

# Without the settings of whoever runs the tests.
ENVIRONMENT = {
    name: text for name, text in os.environ.items() if name not in ("Kokkos_ROOT", "CMAKE_ARGS")
}


@pytest.mark.parametrize(
    ("version", "refused"),
    [("1.10.6", True), ("1.10.7", False), ("1.12.0", True), ("1.12.1", False), ("1.14.0", False)],
)
def test_hdf5_must_be_able_to_turn_off_locking(tmp_path, version, refused):
    (tmp_path / "FindHDF5.cmake").write_text(f"set(HDF5_VERSION {version})\n")
    words = ["cmake", f"-DCMAKE_MODULE_PATH={tmp_path}", "-P", ROOT / "cmake" / "Hdf5.cmake"]
    done = finish(words, expect=int(refused))
    assert (f"HDF5 {version} is too old" in done.stderr) == refused


def fake_kokkos(folder, variables, more=""):
    folder.mkdir()
    lines = [f'set(Kokkos_{name} "{value}")\n' for name, value in variables.items()]
    (folder / "KokkosConfig.cmake").write_text("".join(lines) + more)
    return folder


@pytest.fixture
def project(tmp_path):
    """A project that only checks its Kokkos."""
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\n"
        "project(check LANGUAGES NONE)\n"
        "find_package(Kokkos REQUIRED)\n"
        f'include("{ROOT}/cmake/BackEnds.cmake")\n'
        "add_custom_target(qapx)\n"
    )
    return tmp_path


def configure(source, kokkos, *options, expect=0):
    """CMake's complaints, without its line breaks."""
    words = ["cmake", "-S", source, "-B", kokkos.parent / "build", f"-DKokkos_ROOT={kokkos}"]
    return " ".join(finish([*words, *options], expect, env=ENVIRONMENT).stderr.split())


@pytest.mark.parametrize(
    ("variables", "backend"),
    [
        (SERIAL, "SERIAL"),
        (OPENMP, "OpenMP"),
        (OPENMP | {"VERSION": "3.7", "CXX_STANDARD": 17}, ""),
        (HIP, ""),
        (CUDA, "CUDA"),
        (CUDA | {"VERSION": "4.3.0", "DEVICES": "OPENMP;CUDA"}, ""),
    ],
)
def test_a_suitable_kokkos_passes(project, variables, backend):
    configure(project, fake_kokkos(project / "kokkos", variables), f"-DQAPX_BACKEND={backend}")


@pytest.mark.parametrize(
    ("variables", "lack"),
    [
        (CUDA | {"OPTIONS": "CUDA_LAMBDA"}, "Kokkos_ENABLE_CUDA_CONSTEXPR=ON"),
        (CUDA | {"CXX_STANDARD": 17}, "CMAKE_CXX_STANDARD=20"),
        (HIP | {"VERSION": "4.2.1"}, "version 4.3 (it is 4.2.1)"),
        (
            CUDA | {"CXX_STANDARD": 17, "OPTIONS": ""},
            "CMAKE_CXX_STANDARD=20, Kokkos_ENABLE_CUDA_CONSTEXPR=ON",
        ),
    ],
)
def test_each_setting_that_a_gpu_kokkos_lacks_is_named(project, variables, lack):
    said = configure(project, fake_kokkos(project / "kokkos", variables), expect=1)
    assert f"This Kokkos lacks {lack}. Set Kokkos_ROOT" in said


def test_an_untested_back_end_must_be_asked_for(project):
    kokkos = fake_kokkos(project / "kokkos", OPENMP | {"DEVICES": "SERIAL;SYCL"})
    assert "back end SYCL, which qapx has never" in configure(project, kokkos, expect=1)
    configure(project, kokkos, "-DQAPX_UNTESTED_BACKEND=ON")


def test_the_manual_lists_the_settings_of_the_advice_and_following_it_helps(project):
    said = configure(project, fake_kokkos(project / "old", SERIAL), "-DQAPX_BACKEND=CUDA", expect=1)
    settings = re.findall(r" -D([A-Za-z_]+)", said)
    assert len(settings) == 7
    for page in "README.md", "docs/building.md":
        assert all(setting in (ROOT / page).read_text() for setting in settings)
    configure(project, fake_kokkos(project / "new", CUDA))


@pytest.mark.skipif(not shutil.which("c++"), reason="not installed: c++")
@pytest.mark.parametrize("flag", ["-fPIC", "-fno-PIC"])
def test_python_needs_a_position_independent_kokkos(project, flag):
    (project / "core.cpp").write_text("int count; int* address() { return &count; }\n")
    output_of("c++", flag, "-c", "core.cpp", cwd=project)
    output_of("ar", "rcs", "libcore.a", "core.o", cwd=project)
    target = (
        "add_library(Kokkos::kokkoscore STATIC IMPORTED)\n"
        f'set_property(TARGET Kokkos::kokkoscore PROPERTY IMPORTED_LOCATION "{project}/libcore.a")'
    )
    kokkos = fake_kokkos(project / "kokkos", OPENMP, target)
    configure(project, kokkos, "-DCMAKE_CXX_COMPILER=c++")
    refused = flag != "-fPIC"
    said = configure(project, kokkos, "-DQAPX_PYTHON=ON", expect=int(refused))
    assert ("lacks CMAKE_POSITION_INDEPENDENT_CODE=ON" in said) == refused


@pytest.mark.parametrize(
    ("preset", "variables", "wanted", "found"),
    [
        ("cpu", CUDA, "SERIAL", "CUDA"),
        ("openmp", SERIAL, "OPENMP", "SERIAL"),
        ("cuda", OPENMP, "CUDA", "OPENMP"),
    ],
)
def test_a_preset_refuses_another_back_end(project, preset, variables, wanted, found):
    if not shutil.which("ninja"):
        pytest.skip("not installed: ninja")
    shutil.copy(ROOT / "CMakePresets.json", project)
    kokkos = fake_kokkos(project / "kokkos", variables)
    said = configure(project, kokkos, "--preset", preset, expect=1)
    assert f"This build is for {wanted}, but this Kokkos runs on {found}." in said
    assert f"-DKokkos_ENABLE_{wanted}=ON" in said
    for lister in ["cmake", "--build", "--list-presets"], ["ctest", "--list-presets"]:
        assert f'"{preset}"' in output_of(*lister, cwd=project)


H100 = "echo 'GPU 0: NVIDIA H100 80GB HBM3 (UUID: GPU-0)'"
NO_DRIVER = "echo 'NVIDIA-SMI has failed'; exit 9"


@pytest.mark.parametrize(
    ("variables", "nvidia", "amd", "unused"),
    [
        (SERIAL, H100, "exit 127", ["NVIDIA H100 80GB HBM3"]),
        (CUDA, H100, "exit 127", []),
        (SERIAL, NO_DRIVER, "echo gfx000", []),
        (OPENMP, "exit 127", "echo gfx000; echo gfx90a", ["AMD gfx90a"]),
        (HIP, "exit 127", "echo gfx90a", []),
    ],
)
def test_setup_names_a_gpu_that_its_build_will_not_use(project, variables, nvidia, amd, unused):
    tools = project / "tools"
    tools.mkdir()
    for name, script in ("nvidia-smi", nvidia), ("rocm_agent_enumerator", amd), ("mpirun", ":"):
        (tools / name).write_text(f"#!/bin/sh\n{script}\n")
        (tools / name).chmod(0o755)
    env = ENVIRONMENT | {
        "PATH": f"{tools}:{os.environ['PATH']}",
        "Kokkos_ROOT": str(fake_kokkos(project / "kokkos", variables)),
        "QAPX_INSTALL": "0",
    }
    said = finish([shutil.copy(ROOT / "setup.sh", project), "run"], env=env).stderr
    assert re.findall(r"has a GPU \((.*)\), which this build will not use", said) == unused
