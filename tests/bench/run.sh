#!/usr/bin/env bash
# Measures what docs/performance.md shows, on the default device:  tests/bench/run.sh [PART...] [--benchmark_filter=REGEX]
# Without a part it runs all. With CLWRAP_NO_INSTALL=1 it installs nothing.
set -euo pipefail
# shellcheck source=cmake/dependencies.sh
source "$(dirname "$0")/../../cmake/dependencies.sh"

mapfile -t all_parts < <(basename -s .cpp "$clwrap_root"/tests/bench/*.cpp | grep -vxE 'main|launch_cost')
all_parts+=(instructions commands compile)
parts=() options=() targets=()
for word in "$@"; do
    if [[ $word == --* ]]; then
        options+=("$word")
    elif [[ " ${all_parts[*]} " == *" $word "* ]]; then
        parts+=("$word")
    else
        echo "There is no part '$word'. The parts are: ${all_parts[*]}" >&2
        exit 2
    fi
done
((${#parts[@]} > 0)) || parts=("${all_parts[@]}")

is_installed() {
    command -v "$1" >/dev/null && return
    echo "$2: not measured, since $1 is not installed"
    return 1
}

# Prints the microseconds of a small stencil, run under the command that is given.
small_stencil() {
    "$@" ./bench_checker --benchmark_filter=small_stencil/plain | awk '/^small_stencil/ { print $4 }'
}

measure_oclgrind() {
    is_installed oclgrind Oclgrind || return 0
    local plain simulated checks
    plain=$(small_stencil env)
    for checks in "" "--data-races --uninitialized"; do
        # shellcheck disable=SC2086
        simulated=$(small_stencil env -u CLWRAP_DEVICE oclgrind $checks)
        awk "BEGIN { printf \"small_stencil under oclgrind${checks:+ $checks}: $simulated us (%.0f)\n\", $simulated / $plain }"
    done
}

# The driver's own instructions vary from run to run, so those inside its two calls are left out.
instructions_of() {
    HWLOC_COMPONENTS=-x86 valgrind -q --tool=callgrind --callgrind-out-file=callgrind.out --collect-atstart=no \
        --toggle-collect="$2" --toggle-collect=clSetKernelArg --toggle-collect=clEnqueueNDRangeKernel "./launch_cost_$1"
    callgrind_annotate --inclusive=yes --threshold=100 callgrind.out |
        awk -v way="$2" '$0 ~ ":" way " " && !found++ { gsub(",", "", $1); printf "%d", $1 / 1000 }'
}

measure_instructions() {
    is_installed valgrind "instructions of a launch" || return 0
    local launch theirs ours mode
    for launch in plain local_size_and_queue binding; do
        theirs=$(instructions_of compiled "c_$launch")
        for mode in header_only compiled; do
            ours=$(instructions_of $mode "clwrap_$launch")
            echo "instructions outside the driver, $launch, $mode: C $theirs; clwrap $ours ($((ours - theirs)) more)"
        done
    done
}

measure_compile() { "$clwrap_root/tests/bench/weight/run.sh" compile; }

measure_commands() {
    is_installed valgrind "instructions of ordinary commands" || return 0
    "$clwrap_root/tests/bench/weight/run.sh" commands
}

for part in "${parts[@]}"; do
    case $part in
        commands | compile) ;;
        instructions) targets+=(launch_cost_header_only launch_cost_compiled) ;;
        *) targets+=("bench_$part") ;;
    esac
done
require_packages "${clwrap_base_packages[@]}" libbenchmark-dev libboost-dev valgrind clang
configure bench -DCLWRAP_BUILD_BENCHMARKS=ON -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O2
((${#targets[@]} == 0)) || build bench "${targets[@]}" >/dev/null
cd "$clwrap_root/build/bench/tests/bench"
echo "built in $SECONDS s"

# What an earlier run has learnt or built would hide the cost of learning and building.
unset CLWRAP_CACHE
for part in "${parts[@]}"; do
    SECONDS=0
    case $part in
        commands | compile | instructions) "measure_$part" ;;
        *) "./bench_$part" "${options[@]}" ;;
    esac
    [[ $part != checker ]] || measure_oclgrind
    echo "$part took $SECONDS s"
done
