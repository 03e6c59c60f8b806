"""What CMake refuses before anything is compiled."""

import shutil

import pytest
from harness import ROOT, finish


@pytest.mark.parametrize(
    ("version", "refused"),
    [("1.10.6", True), ("1.10.7", False), ("1.12.0", True), ("1.12.1", False), ("1.14.0", False)],
)
def test_hdf5_must_be_able_to_turn_off_locking(tmp_path, version, refused):
    if not shutil.which("cmake"):
        pytest.skip("not installed: cmake")
    (tmp_path / "FindHDF5.cmake").write_text(f"set(HDF5_VERSION {version})\n")
    words = ["cmake", f"-DCMAKE_MODULE_PATH={tmp_path}", "-P", ROOT / "cmake" / "Hdf5.cmake"]
    done = finish(words, expect=int(refused))
    assert (f"HDF5 {version} is too old" in done.stderr) == refused
