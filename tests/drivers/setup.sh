# shellcheck shell=bash
# Sourced by the scripts that run on more drivers than the default one.
# shellcheck source=tests/support/jobs.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/jobs.sh"

# Large and slow to fetch, so they are shared by all checkouts.
drivers=${CLWRAP_DRIVERS:-${XDG_CACHE_HOME:-$HOME/.cache}/clwrap-drivers}
# shellcheck disable=SC2034
programs=$clwrap_root/build/tests
unset OCL_ICD_FILENAMES CLWRAP_DEVICE POCL_DEVICES

# shellcheck disable=SC2034
{
    strict=(-std=c++17 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror -DCLWRAP_ASSERTIONS
        "-I$clwrap_root/include" "-I$clwrap_root/tests")
    # Named here, so that matrix.sh can install them all before its jobs start: only one apt-get can run at a time.
    wine_packages=(g++-mingw-w64-x86-64-posix wine wine64)
    simulator_packages=(clang-14 llvm-spirv-14)
    toolchain_packages=(pkg-config qtbase5-dev libx11-dev clang libc++-dev libc++abi-dev g++-i686-linux-gnu
        g++-aarch64-linux-gnu g++-mingw-w64-x86-64-posix)
}

# Prints a folder with OpenCL's headers alone, since the rest of this system's must not be visible to a cross compiler.
portable_headers() {
    local folder=$clwrap_root/build/portable-headers
    mkdir -p "$folder"
    [[ -e $folder/CL ]] || ln -sfn /usr/include/CL "$folder/CL"
    echo "$folder"
}

wine_opencl() { dpkg -L libwine | grep 'x86_64-windows/opencl.dll$'; }

use_wine() {
    mkdir -p "$clwrap_root/build/mingw"
    export WINEPREFIX=$clwrap_root/build/mingw/wine WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=" LC_ALL=C.UTF-8
}

# Installs conda-forge's packages into $drivers/NAME, unless that is done.
require_from_conda_forge() {
    local folder=$drivers/$1
    shift
    [[ $(cat "$folder/installed" 2>/dev/null) != "$*" ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "This needs micromamba on the PATH, to install from conda-forge: $*" >&2
        return 1
    fi
    echo "Installing with micromamba into $folder: $*"
    rm -rf "$folder"
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@"
    echo "$*" >"$folder/installed"
}

# A driver that hangs must not hold up the others. The limit leaves room for a slow machine with both cores busy.
bounded() { timeout --kill-after=10 900 "$@"; }

# Installs all but Debian's drivers, which other programs would see at once. So tests may run meanwhile.
require_tools() {
    require_packages iproute2 g++-mingw-w64-x86-64-posix "${simulator_packages[@]}" "${toolchain_packages[@]}"
    require_conda_drivers
    require_conda_headers
    # The client of 7.1 hangs while it connects.
    require_from_conda_forge remote pocl-remote=6.0 pocl-cpu=6.0
}

require_conda_headers() { require_from_conda_forge headers opencl-headers catch2=2.13.8; }

require_newest_compilers() {
    require_from_conda_forge gcc gxx_impl_linux-64=16
    require_from_conda_forge clang clangxx=23 lld libcxx-devel
}

# The built-in header of AMD's compiler does not survive being installed, so it gets that of the Clang it is made from.
require_amd_compiler() { require_from_conda_forge amd rocm-comgr=6.3.3 clang-19; }

require_conda_drivers() {
    require_from_conda_forge pocl7 pocl-cpu=7.1
    require_from_conda_forge intel intel-opencl-rt=2026.2
}

# Installs the drivers that on_driver knows.
require_other_drivers() {
    require_packages oclgrind mesa-opencl-icd "$@"
    require_conda_drivers
}

# on_driver NAME COMMAND...: runs the command where that driver is the only one.
on_driver() {
    case $1 in
    # Freed memory is overwritten, or its use by this driver goes unnoticed.
    pocl-7) bounded env MALLOC_PERTURB_=165 OCL_ICD_VENDORS="$drivers/pocl7/etc/OpenCL/vendors/" "${@:2}" ;;
    intel) bounded env OCL_ICD_VENDORS="$drivers/intel/etc/OpenCL/vendors/" LD_LIBRARY_PATH="$drivers/intel/lib" "${@:2}" ;;
    oclgrind) bounded oclgrind "${@:2}" ;;
    rusticl) bounded env OCL_ICD_VENDORS=/etc/OpenCL/vendors/rusticl.icd RUSTICL_ENABLE=llvmpipe "${@:2}" ;;
    *) echo "There is no driver '$1'." >&2 && return 2 ;;
    esac
}
