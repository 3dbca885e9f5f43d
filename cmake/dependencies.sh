# shellcheck shell=bash
# Sourced by the scripts that build clwrap's own programs.

clwrap_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
clwrap_jobs=${CLWRAP_JOBS:-$(getconf _NPROCESSORS_ONLN)}
# shellcheck disable=SC2034
clwrap_base_packages=(g++ make ninja-build cmake opencl-c-headers opencl-clhpp-headers ocl-icd-opencl-dev pocl-opencl-icd)

# Installs the Debian packages that are missing, and says so. Elsewhere, and with CLWRAP_NO_INSTALL=1, it names them.
require_packages() {
    if [[ ${CLWRAP_NO_INSTALL:-0} == 1 ]] || ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "Installing nothing. If a step fails, look for these Debian packages or their equivalents: $*"
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | sort -u) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Installing with apt-get: ${missing[*]}"
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "That needs root, and there is no sudo. Have them installed, or set CLWRAP_NO_INSTALL=1." >&2
            return 1
        fi
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends \
        "${missing[@]}" >/dev/null
}

# Configures build/NAME with the CMake options that follow.
configure() {
    local folder=$clwrap_root/build/$1
    shift
    # Make would finish a library before it starts on the programs that link it.
    if command -v ninja >/dev/null; then local -x CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
    cmake -S "$clwrap_root" -B "$folder" --log-level=NOTICE "$@" >/dev/null
}

# Builds in build/NAME: the targets that follow, or all.
build() {
    local folder=$clwrap_root/build/$1
    shift
    cmake --build "$folder" --parallel "$clwrap_jobs" --target "${@:-all}"
}
