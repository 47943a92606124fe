# shellcheck shell=bash
# What the scripts and CI share. Paths from the environment become absolute, since CMake and CTest
# run in other folders.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

fail() {
  echo "$0: $*" >&2
  exit 1
}

for variable in Kokkos_ROOT PLESIO_DATA_DIR; do
  if [[ -n ${!variable:-} ]]; then
    [[ -d ${!variable} ]] || fail "$variable is '${!variable}', which is not a folder"
    export "$variable=$(cd "${!variable}" && pwd)"
  fi
done

# Installs those of the named Debian packages that are missing. Other systems must bring their own.
install_missing() {
  command -v apt-get >/dev/null || return 0
  local package missing=() sudo=()
  for package; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
    sudo=(sudo)
  fi
  echo "Installing ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# What the library needs, and any further packages.
install_build_tools() {
  local packages=(g++ cmake ninja-build libhwy-dev zlib1g-dev "$@")
  [[ -n ${Kokkos_ROOT:-} ]] || packages+=(libtrilinos-kokkos-dev libtrilinos-kokkos-kernels-dev
    libblas-dev liblapack-dev libopenblas-dev)
  install_missing "${packages[@]}"
}

venv=$root/build/venv

# install_python_packages PIP_ARGUMENT...: into $venv.
install_python_packages() {
  install_missing python3-dev python3-venv
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile "$@"
}

# build PRESET [CMAKE_OPTION...]
# The cache starts fresh, or it would keep an earlier run's Kokkos. Unchanged files are not rebuilt.
build() {
  local preset=$1
  shift
  cmake -S "$root" --preset "$preset" --fresh --log-level=WARNING "$@"
  cmake --build "$root/build/$preset"
}
