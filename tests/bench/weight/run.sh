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

# timed NAME OBJECT OPTION...: prints the name, and the seconds of processor time in user and system mode.
timed() {
    local TIMEFORMAT="$1|%U|%S"
    { time compile -c "${@:3}" -o "$2" 2>&3; } 3>&2 2>&1
}

one_turn() {
    timed "saxpy on CLHPP" clhpp.o "$1" "$here/saxpy_clhpp.cpp"
    timed "saxpy, compiled once" other.o "$1" -DCLWRAP_COMPILED "$saxpy"
    timed "a file that launches and reads, header-only" other.o "$1" "$here/launch_and_read.cpp"
    timed "saxpy, header-only" tools.o "$1" "$saxpy"
    timed "saxpy, header-only with CLWRAP_NO_TOOLS" no_tools.o "$1" -DCLWRAP_NO_TOOLS "$saxpy"
    [[ $1 == -O0 ]] || timed "the Release build of clwrap::compiled" other.o "${release[@]}"
}

kilobytes() { echo "$((($(wc -c <"$1") + 500) / 1000)) KB"; }

# The files take turns, and the least time of each counts, since other work on the machine only ever adds to it.
measure_compile() {
    local compiler level turn program
    for compiler in ${CXX:-g++ clang++}; do
        command -v "$compiler" >/dev/null || { echo "$compiler: not measured, since it is not installed" && continue; }
        "$compiler" --version | sed -n 1p
        for level in ${CLWRAP_LEVELS:--O0 -O2}; do
            for ((turn = 0; turn < ${CLWRAP_TURNS:-3}; ++turn)); do one_turn "$level"; done | awk -F '|' -v level="$level" '
                !($1 in least) { names[++count] = $1; least[$1] = $2 + $3 }
                $2 + $3 < least[$1] { least[$1] = $2 + $3 }
                END {
                    for (i = 1; i <= count; ++i)
                        printf "  %s, %s: %.2f s (%.1f)\n", level, names[i], least[names[i]], least[names[i]] / least[names[1]]
                }'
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
