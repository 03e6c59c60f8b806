#!/usr/bin/env bash
# Takes a fresh Debian or Ubuntu machine to a working qapx. Its own messages go to standard error.
set -euo pipefail

usage() {
  cat <<'END'
Usage: ./setup.sh run [QAPX ARGUMENTS]   build build/qapx and run it under mpirun
       ./setup.sh test [CTEST ARGUMENTS] build everything and run the tests
       ./setup.sh install [PACKAGE...]   only install what those two need, and these packages

Missing packages are installed with apt-get, through sudo unless you are root. The
tests also need nanobind, which pip puts into build/.

Environment:
  Kokkos_ROOT     a Kokkos to use instead of Debian's serial one, such as a CUDA build
  QAPX_RANKS      ranks for 'run' (default: one a core, at most 8)
  QAPX_INSTALL=0  install nothing, as on a cluster whose libraries come from modules
  CMAKE_ARGS      more arguments for CMake
END
}

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
build=$root/build

build_packages=(g++ cmake ninja-build openmpi-bin libopenmpi-dev libhdf5-dev libfmt-dev
  libboost-program-options-dev libboost-math-dev nlohmann-json3-dev zlib1g-dev libeigen3-dev
  libcpp-httplib-dev pkgconf libexpat1-dev libosmium2-dev libbz2-dev libopenblas0-pthread
  libicu-dev 'libgdal[0-9]*')
[[ -n ${Kokkos_ROOT:-} ]] || build_packages+=(libtrilinos-kokkos-dev)
test_packages=(make procps libgtest-dev libgmock-dev python3-pytest python3-h5py python3-numpy
  python3-scipy python3-pandas python3-networkx python3-mpi4py python3-dev python3-pip python3-openpyxl)

say() { echo "setup.sh: $*" >&2; }

uses_apt() { [[ ${QAPX_INSTALL:-1} != 0 ]] && command -v apt-get >/dev/null; }

install_missing() {
  if ! uses_apt; then
    say "installing nothing; on Debian the packages would be: $*"
    return
  fi
  local package missing=() apt_get=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  say "installing missing packages: ${missing[*]}"
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null || ! sudo true; then
      say "that needs root. Have an administrator run: apt-get install ${missing[*]}"
      say "or set QAPX_INSTALL=0 if they are installed some other way"
      exit 1
    fi
    apt_get=(sudo "${apt_get[@]}")
  fi
  "${apt_get[@]}" update >&2 || say "some package lists could not be updated; going on"
  "${apt_get[@]}" install -y --no-install-recommends "${missing[@]}" >&2
}

# Says so if a vendor's tool lists a GPU for which the configured build has no back end.
mention_unused_gpus() {
  local backend nvidia amd
  backend=$(sed -n 's/^QAPX_FOUND_BACKEND:INTERNAL=//p' "$build/CMakeCache.txt")
  nvidia=$(timeout 10 nvidia-smi -L 2>/dev/null | sed -n 's/^GPU 0: \(.*\) (UUID.*/\1/p') || true
  amd=$(timeout 10 rocm_agent_enumerator 2>/dev/null | grep -m 1 '^gfx[1-9]') || true
  [[ -z $nvidia || $backend == CUDA ]] || mention_gpu "$nvidia" CUDA
  [[ -z $amd || $backend == HIP ]] || mention_gpu "AMD $amd" HIP
}

# mention_gpu NAME BACKEND
mention_gpu() {
  say "this machine has a GPU ($1), which this build will not use"
  say "to use it, set Kokkos_ROOT to a Kokkos for $2; see \"GPUs and threads\" in docs/building.md"
}

# compile TARGET [CMAKE ARGUMENT...]
compile() {
  local target=$1 arguments
  shift
  read -ra arguments <<<"${CMAKE_ARGS:-}"
  if [[ ! -e $build/CMakeCache.txt ]]; then
    arguments=(-DCMAKE_UNITY_BUILD=ON "${arguments[@]}") # It takes less than half the time.
    if command -v ninja >/dev/null; then arguments+=(-G Ninja); fi
  fi
  # CMake would otherwise keep the Kokkos that it found last time.
  [[ -z ${Kokkos_ROOT:-} ]] || arguments+=(-U Kokkos_DIR "-DKokkos_ROOT=$Kokkos_ROOT")
  say "building in $build"
  cmake -S "$root" -B "$build" "$@" "${arguments[@]}" >&2
  mention_unused_gpus
  cmake --build "$build" --target "$target" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}" >&2
}

run_qapx() {
  install_missing "${build_packages[@]}"
  compile qapx -DQAPX_BUILD_TESTS=OFF
  local launcher=(mpirun --oversubscribe -n "${QAPX_RANKS:-$((cores < 8 ? cores : 8))}")
  ((EUID != 0)) || launcher+=(--allow-run-as-root)
  say "${launcher[*]} $build/qapx $*"
  exec "${launcher[@]}" "$build/qapx" "$@"
}

run_tests() {
  install_missing "${build_packages[@]}" "${test_packages[@]}"
  local options=(-DQAPX_BUILD_TESTS=ON)
  # Another Python on the PATH would not see the modules that apt installs.
  if uses_apt; then
    # Debian 12 has no package of nanobind.
    [[ -d $build/pip/nanobind ]] ||
      /usr/bin/python3 -m pip install --quiet --target "$build/pip" 'nanobind>=3.1,<4' >&2
    options+=(-DPython{,3}_EXECUTABLE=/usr/bin/python3 -DQAPX_PYTHON=ON
      "-Dnanobind_DIR=$build/pip/nanobind/cmake")
  fi
  compile all "${options[@]}"
  ctest --test-dir "$build" --output-on-failure --no-tests=error "$@"
  # CTest hides the output of a program that passes, and with it the cases that were skipped.
  local skipped='^(SKIPPED|\[  SKIPPED \] .* ms\)$)'
  if grep -saE "$skipped" "$build/Testing/Temporary/LastTest.log"; then
    say "the tests above were skipped; all others passed"
  fi
}

cores=$(env -u OMP_NUM_THREADS nproc) # nproc would report that variable instead.
action=${1:-}
shift || true
case $action in
  run) run_qapx "$@" ;;
  test) run_tests "$@" ;;
  install) install_missing "${build_packages[@]}" "${test_packages[@]}" "$@" ;;
  -h | --help) usage ;;
  *)
    usage >&2
    exit 2
    ;;
esac
