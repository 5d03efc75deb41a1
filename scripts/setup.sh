# Sourced by the other scripts: finds or installs what a build needs. It never touches a driver.
#
#   GPUWORK_TOOLS=conda       take everything from conda-forge, even where the system would do
#   GPUWORK_CUDA=OFF          build only the commands that read files
#   GPUWORK_CONDA_PINS='...'  choose versions from conda-forge, such as 'cuda-version=12.9 benchmark=1.9'
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-~/.cache}/gpuwork

apt_packages=(g++ ccache cmake ninja-build libbenchmark-dev libboost-dev libcli11-dev libdw-dev libfmt-dev libgmock-dev
  libgtest-dev libsqlite3-dev nlohmann-json3-dev node-d3 rapidjson-dev zlib1g-dev)
# conda-forge's d3 lacks the built file, which mpld3 has.
conda_packages=(gxx=14 ccache cmake ninja benchmark libboost-headers cli11 elfutils fmt gmock gtest jq jsonschema libsqlite
  mpld3 nlohmann_json rapidjson zlib)
conda_cuda_packages=(cuda-nvcc cuda-cccl cuda-cudart-dev cuda-cudart-static cuda-cupti-dev cuda-driver-dev
  cuda-nvtx-dev cuda-profiler-api)

say() { echo "gpuwork: $*" >&2; }
has() { command -v "$1" >/dev/null; }

has_driver() { PATH=$PATH:/sbin ldconfig -p | grep 'libcuda\.so\.1' >/dev/null || has nvidia-smi; }

# Sets CUDACXX if there is an nvcc of CUDA 12.9 or later.
find_toolkit() {
  local nvcc release
  for nvcc in "${CUDACXX:-}" "$(command -v nvcc)" "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc"; do
    [[ -x $nvcc ]] || continue
    release=$("$nvcc" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p')
    if printf '%s\n' 12.9 "$release" | sort --version-sort --check=quiet; then
      export CUDACXX=$nvcc
      return 0
    fi
  done
  return 1
}

# Fails if a package is missing and cannot be installed.
apt_install() {
  has apt-get || return 1
  local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  say "installing ${missing[*]}"
  if ((EUID != 0)); then
    has sudo && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; } || return 1
    as_root=(sudo "${as_root[@]}")
  fi
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# Sets `venv` to a Python environment with these packages.
pip_environment() {
  venv=$cache/python-$(echo "$*" | cksum | cut -d' ' -f1)
  [[ -e $venv/.complete ]] && return 0
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv ca-certificates || return 1
  python3 -m venv --clear "$venv" && "$venv/bin/pip" install --quiet "$@" >&2 && touch "$venv/.complete"
}

# Sets `prefix` to a conda-forge environment with these packages.
conda_environment() {
  local client
  prefix=$cache/conda-$(echo "$*" | cksum | cut -d' ' -f1)
  [[ -e $prefix/.complete ]] && return 0
  say "installing from conda-forge into $prefix: $*"
  rm -rf "$prefix"
  if client=$(command -v micromamba || command -v mamba || command -v conda); then
    "$client" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
  else
    pip_environment 'py-rattler>=0.20,<1' && "$venv/bin/python" "$root/scripts/conda_create.py" "$prefix" "$@"
  fi && touch "$prefix/.complete"
}

# A CUPTI that is newer than the driver may refuse to work.
newest_usable_cuda() {
  local of_driver
  of_driver=$(nvidia-smi 2>/dev/null | sed -n 's/.*CUDA Version: \([0-9.]*\).*/\1/p') || true
  printf '%s\n' 12.9 "${of_driver:-13.0}" | sort --version-sort | tail -n 1
}

use_conda() {
  local pins packages=("${conda_packages[@]}")
  read -ra pins <<<"${GPUWORK_CONDA_PINS:-}"
  if [[ $cuda == ON ]]; then
    packages+=("${conda_cuda_packages[@]}")
    [[ ${pins[*]} == *cuda-version* ]] || packages+=("cuda-version>=12.9,<=$(newest_usable_cuda)")
  fi
  conda_environment "${packages[@]}" "${pins[@]}" || return 1
  export PATH=$prefix/bin:$PATH CXX=$prefix/bin/g++ CUDAHOSTCXX=$prefix/bin/g++ CUDACXX=$prefix/bin/nvcc
  export CMAKE_PREFIX_PATH=$prefix
  build=$root/build-${prefix##*/}
}

# Sets `cuda` (ON or OFF) and `build`, the build folder.
find_tools() {
  cuda=${GPUWORK_CUDA:-ON}
  build=$root/build
  [[ $cuda == ON ]] || build=$root/build-no-cuda
  if [[ ${GPUWORK_TOOLS:-} != conda ]] && { [[ $cuda == OFF ]] || find_toolkit; }; then
    apt_install "${apt_packages[@]}" && return 0
  fi
  use_conda && return 0
  if [[ ${GPUWORK_TOOLS:-} != conda && $cuda == ON ]] && apt_install "${apt_packages[@]}"; then
    say "no CUDA toolkit could be installed, so only the commands that read files are built"
    cuda=OFF build=$root/build-no-cuda
    return 0
  fi
  say "cannot install the build's tools: that takes a network, and root or one of micromamba, mamba and conda"
  exit 2
}

# Sets `venv` to a Python environment that can drive a headless Chromium: Debian's, or else Playwright's own.
find_browser() {
  pip_environment 'playwright>=1.49,<2' 'pytest>=8,<10' 'markdown-it-py>=3,<5' || return 1
  has chromium-headless-shell || apt_install chromium-headless-shell fonts-liberation 2>/dev/null && return 0
  "$venv/bin/playwright" install chromium-headless-shell >&2 || return 1
  ((EUID != 0)) || "$venv/bin/playwright" install-deps chromium-headless-shell >&2
}

# Sets GPUWORK_PYTHONS to one CPython of each version whose stacks can be read, unless it is set.
find_pythons() {
  local minor prefix
  [[ -z ${GPUWORK_PYTHONS:-} ]] || return 0
  for minor in 10 11 12 13 14; do
    conda_environment "python=3.$minor" || {
      say "cannot install Python 3.$minor from conda-forge; GPUWORK_PYTHONS=python3 tests only that one"
      exit 2
    }
    export GPUWORK_PYTHONS=${GPUWORK_PYTHONS:+$GPUWORK_PYTHONS:}$prefix/bin/python
  done
}

find_test_tools() {
  apt_packages+=(git jq python3-jsonschema python3-pandas zsh)
  conda_packages+=(pandas zsh)
  find_tools
}

# Takes more options for CMake. A new folder gets a unity build, which is over twice as fast from cold.
configure() {
  local if_new=(-G Ninja -DCMAKE_UNITY_BUILD=ON)
  [[ -e $build/CMakeCache.txt ]] && if_new=()
  # With paths relative to the checkout, a fresh clone finds what another has compiled.
  export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
  cmake -S "$root" -B "$build" "${if_new[@]}" --log-level=WARNING -DGPUWORK_CUDA="$cuda" \
    -DCMAKE_{CXX,CUDA}_COMPILER_LAUNCHER=ccache "$@" >&2
}
