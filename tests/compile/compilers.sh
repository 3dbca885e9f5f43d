#!/usr/bin/env bash
# The newest GCC and Clang, and a cross-build for macOS:  tests/compile/compilers.sh [CHECK...]
# With --install it only installs them.
# shellcheck disable=SC2317  # Functions that run as jobs look unreachable.
set -euo pipefail
# shellcheck source=tests/drivers/setup.sh
source "$(dirname "$0")/../drivers/setup.sh"

require_packages opencl-c-headers
require_newest_compilers
require_from_conda_forge zig zig=0.15
[[ ${1:-} != --install ]] || exit 0

folder=$clwrap_root/build/compilers
mkdir -p "$folder/single/clwrap"
cd "$folder"
echo '#include <single/clwrap.hpp>' | tee single/clwrap/clwrap.hpp >single/clwrap/tune.hpp
headers=$(portable_headers)
everything=$clwrap_root/tests/compile/everything.cpp

# The headers and the single header, in the oldest and the newest standard. Only -O2 shows the compiler the pragmas.
# One of the four is compiled to the end, since some warnings come from the optimiser.
compiles_all_ways() {
    local flags=("${strict[@]}" -O2 -isystem "$headers" "$everything")
    "$@" "${flags[@]}" -fsyntax-only &&
        "$@" -Isingle "${flags[@]}" -DCLWRAP_NO_TOOLS -UCLWRAP_ASSERTIONS -c -o /dev/null &&
        "$@" -Isingle "${flags[@]}" -std=c++26 -fsyntax-only &&
        "$@" "${flags[@]}" -std=c++26 -O3 -DCLWRAP_IMPLEMENTATION -UCLWRAP_ASSERTIONS -fsyntax-only
}

check_gcc() { compiles_all_ways "$drivers/gcc/bin/x86_64-conda-linux-gnu-g++"; }
check_clang() { compiles_all_ways "$drivers/clang/bin/clang++" -stdlib=libc++; }

# Apple's OpenCL is in no package. Its stand-in has what sets it apart: version 1.2 alone, every function deprecated, no
# vectors of halves, and no library to link but a list of symbols.
make_framework() {
    local framework=frameworks/OpenCL.framework symbols
    mkdir -p $framework/Headers
    cat >$framework/Headers/cl.h <<END
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#define CL_API_ENTRY __attribute__((deprecated("first deprecated in macOS 10.14")))
$(for width in 2 3 4 8 16; do echo "#define cl_half$width no_half$width"; done)
#include <CL/cl.h>
$(for width in 2 3 4 8 16; do echo "#undef cl_half$width"; done)
END
    symbols=$(zig c++ -E -isystem "$headers" -xc++ $framework/Headers/cl.h | grep -oE '^cl[A-Z]\w*' | sed 's/^/_/' | sort -u | paste -sd ,)
    cat >$framework/OpenCL.tbd <<END
--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos ]
install-name: /System/Library/Frameworks/OpenCL.framework/Versions/A/OpenCL
exports:
  - targets: [ arm64-macos ]
    symbols: [ $symbols ]
...
END
}

zig() { ZIG_GLOBAL_CACHE_DIR=$drivers/zig-cache "$drivers/zig/bin/zig" "$@"; }

# Zig brings Apple's system headers and a linker. It keeps its results, so the object gets a cache of its own.
check_macos() {
    local -x ZIG_LOCAL_CACHE_DIR=$folder/zig-cache
    local compile=(zig c++ -target aarch64-macos "${strict[@]}" -g0 -isystem "$headers" -F frameworks)
    make_framework &&
        "${compile[@]}" -O2 -c "$everything" -o everything.o &&
        "${compile[@]}" -O0 -fno-sanitize=undefined -Isingle "$clwrap_root/examples/saxpy.cpp" -framework OpenCL -o saxpy
}

(($# > 0)) || set -- macos gcc clang
for check in "$@"; do start_job "$check" "check_$check"; done
finish_jobs
