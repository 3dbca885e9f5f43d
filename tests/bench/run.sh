#!/usr/bin/env bash
# Measures what docs/performance.md shows, on the default device:  tests/bench/run.sh [--benchmark_filter=REGEX]
# Without arguments it also counts the instructions of a launch, and times the compiler.
set -euo pipefail
# shellcheck source=cmake/dependencies.sh
source "$(dirname "$0")/../../cmake/dependencies.sh"

require_packages "${clwrap_base_packages[@]}" libbenchmark-dev libboost-dev valgrind
configure bench -DCLWRAP_BUILD_BENCHMARKS=ON -DCMAKE_CXX_FLAGS=-O2
build bench >/dev/null
cd "$clwrap_root/build/bench/tests/bench"
./bench "$@"
(($# == 0)) || exit 0

compile_milliseconds() {
    local start
    for _ in 1 2 3; do
        start=$(date +%s%N)
        "${CXX:-c++}" -std=c++17 "$1" -I "$clwrap_root/include" -c "$2" -o timed.o
        echo $((($(date +%s%N) - start) / 1000000))
    done | sort -n | sed -n 2p
}
for level in -fsyntax-only -O0 -O2; do
    ours=$(compile_milliseconds $level "$clwrap_root/examples/saxpy.cpp")
    theirs=$(compile_milliseconds $level "$clwrap_root/tests/bench/saxpy_clhpp.cpp")
    awk "BEGIN { printf \"compiling saxpy, $level: CLHPP $theirs ms; clwrap $ours ms (%.2f)\n\", $ours / $theirs }"
done

if ! command -v valgrind >/dev/null; then
    echo "instructions of a launch: not counted, since valgrind is not installed"
    exit 0
fi
# The driver's own instructions vary from run to run, so those inside its two calls are left out.
for way in through_c through_clwrap; do
    valgrind -q --tool=callgrind --callgrind-out-file=$way.out --toggle-collect=$way --toggle-collect=clSetKernelArg \
        --toggle-collect=clEnqueueNDRangeKernel --collect-atstart=no ./launch_cost
    callgrind_annotate --inclusive=yes $way.out | awk -v way=$way \
        '$0 ~ ":" way " " { gsub(",", "", $1); printf "instructions of a launch outside the driver, %s: %d\n", way, $1 / 1000 }'
done
