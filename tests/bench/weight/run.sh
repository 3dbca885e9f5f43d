#!/usr/bin/env bash
# What clwrap weighs. tests/bench/run.sh calls this, in a folder where it may leave files.
#   run.sh compile    the time to compile against CLHPP's, and sizes, with each of g++ and clang++ or with $CXX
#   run.sh commands   clwrap's own instructions for ordinary commands: in each mode, and with all of it optimised
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../../..
saxpy=$root/examples/saxpy.cpp
# What CMake compiles for clwrap::compiled in a Release build.
printf '#define CLWRAP_IMPLEMENTATION\n#include <clwrap/clwrap.hpp>\n' >implementation.cpp
release=(-O3 -DNDEBUG -fPIC -O1 implementation.cpp)

compile() { "$compiler" -std=c++17 -I "$root/include" "$@"; }

# timed OPTION...: compiles on one core, and prints the seconds of processor time in user and system mode. It is a
# subshell, since `time` counts every child of its shell that ends meanwhile.
timed() (
    TIMEFORMAT="%U %S"
    { time taskset -c "$core" "$compiler" -std=c++17 -I "$root/include" -c "$@" 2>&3; } 3>&2 2>&1
)

# compare NAME OBJECT OPTION...: prints the time to compile, against that of saxpy on CLHPP at $level. The speed of a
# shared machine changes by half within seconds, so that one is compiled again and again meanwhile, on the same core.
compare() {
    local ours
    timed "${@:3}" -o "$2" >our_time &
    ours=$!
    while timed "$level" "$here/saxpy_clhpp.cpp" -o clhpp.o || exit; kill -0 $ours 2>/dev/null; do :; done >their_times
    wait $ours
    awk -v name="$level, $1" '
        NR == 1 { ours = $1 + $2; next }
        { theirs += $1 + $2 }
        END { theirs /= NR - 1; printf "  %s: %.1f s, against %.2f s (%.1f)\n", name, ours, theirs, ours / theirs }' our_time their_times
}

kilobytes() { echo "$((($(wc -c <"$1") + 500) / 1000)) KB"; }

measure_compile() {
    local compiler level program core
    core=$(taskset -pc $$ | grep -oE '[0-9]+$')
    for compiler in ${CXX:-g++ clang++}; do
        command -v "$compiler" >/dev/null || { echo "$compiler: not measured, since it is not installed" && continue; }
        "$compiler" --version | sed -n 1p
        for level in ${CLWRAP_LEVELS:--O0 -O2}; do
            compare "saxpy, compiled once" other.o "$level" -DCLWRAP_COMPILED "$saxpy"
            compare "a file that launches and reads, header-only" other.o "$level" "$here/launch_and_read.cpp"
            compare "saxpy, header-only" tools.o "$level" "$saxpy"
            compare "saxpy, header-only with CLWRAP_NO_TOOLS" no_tools.o "$level" -DCLWRAP_NO_TOOLS "$saxpy"
            [[ $level == -O0 ]] || compare "the Release build of clwrap::compiled" other.o "${release[@]}"
        done
        for program in clhpp tools no_tools; do "$compiler" -s $program.o -lOpenCL -o $program; done
        echo "  $level, stripped: CLHPP $(kilobytes clhpp); header-only $(kilobytes tools); with CLWRAP_NO_TOOLS $(kilobytes no_tools)"
    done
    echo "the single header: $(kilobytes "$root/include/single/clwrap.hpp")"
}

# Prints "name|instructions" for each command of the program. Only its own count, and not those of any library.
count_commands() {
    local dump
    rm -f dump.*
    HWLOC_COMPONENTS=-x86 valgrind -q --tool=callgrind --instr-atstart=no --compress-strings=no --compress-pos=no \
        --callgrind-out-file=dump.out "./$1"
    for ((dump = 1; ; ++dump)); do
        [[ -f dump.out.$dump ]] || break
        awk -v program="/$1$" '
            sub(/^desc: Trigger: Client Request: /, "") { name = $0 }
            /^ob=/ { ours = $0 ~ program }
            /^calls=/ { getline; next }
            ours && /^[0-9]/ { sum += $2 }
            END { printf "%s|%d\n", name, sum / 100 }' dump.out.$dump
    done
}

measure_commands() {
    local compiler=${CXX:-c++} program
    compile -O2 -DCLWRAP_COMPILED -c "$here/commands.cpp"
    compile -DCLWRAP_OPTIMIZE_ALL "${release[@]}" -O3 commands.o -lOpenCL -o optimized
    compile "${release[@]}" commands.o -lOpenCL -o compiled
    compile -O2 "$here/commands.cpp" -lOpenCL -o header_only
    for program in optimized compiled header_only; do count_commands $program >$program.counts; done
    paste -d '|' {optimized,compiled,header_only}.counts |
        awk -F '|' '{ printf "instructions of %s: all optimised %d; compiled once %d; header-only %d\n", $1, $2, $4, $6 }'
}

"measure_$1"
