#!/usr/bin/env bash
# cmake/clwrap_gdb.py in gdb, on a header-only program and on one with clwrap compiled once.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

skip() {
    echo "SKIPPED: $1"
    exit 77
}
command -v gdb >/dev/null || skip "gdb is not installed"
gdb -nx -batch -ex 'python pass' &>/dev/null || skip "this gdb has no Python"

flags=(-std=c++17 -g "-I$root/include" -ffunction-sections "-Wl,--gc-sections")
libraries=(-lOpenCL -ldl -pthread)
objects=$root/tests/debugger/objects.cpp

# debug PROGRAM EXPRESSION...: prints each expression in main(), and lets the program end. Leaves it all in $output.
debug() {
    local expression commands=()
    for expression in "${@:2}"; do commands+=(-ex "print $expression"); done
    expect 0 gdb -nx -batch -ex "source $root/cmake/clwrap_gdb.py" -ex 'break stop_here' -ex run -ex up "${commands[@]}" \
        -ex continue "$1"
    names "exited normally"
    [[ $output != *"Python Exception"* ]] || fail "a printer threw: $output"
}

# shellcheck disable=SC2016  # $elements is gdb's.
check() {
    debug "$1" context device queue unnamed program kernel x y part reference empty image user_event event \
        '$elements(y)' '$elements(part)' '$elements(reference, 3)' '$elements(large, 99998, 2)' '$elements(large)' \
        '$elements(x, 4, 2)' '$elements(kernel)'
    local device
    device=\'$(sed -n 's/^the device is //p' <<<"$output")\'
    names "= Context on $device" "= Device $device (" "= Queue 'upload' on $device" "= Queue 1 on $device" \
        "= Program with scale on $device" "= Kernel scale(global float* y, global const float* x, float a) on $device" \
        "= Buffer<float> of 5 elements on $device" "= Buffer<float> 'result' of 5 elements on $device" \
        "= Buffer<float> of 3 elements from element 1 on $device" ": Buffer<float> 'result'" \
        "= Buffer<float> (empty)" "= Image<float> 'picture' of 4 x 3 pixels (image2d) on $device" \
        "= UserEvent that the host ends" "= Event of queue 'upload' on $device" \
        "= {10, 20, 30, 40, 50}" "= {2, 3, 4}" "= {40, 50}" "= {7, 7}" "400000 bytes exceed max-value-size" \
        "cannot show 2 elements from 4 on: the buffer has 5" "takes a clwrap::Buffer"
}

# Clang takes a third of GCC's time for this, and writes its debug information differently.
silently "$(command -v clang++ || echo "$CXX")" "${flags[@]}" "$objects" -o header_only "${libraries[@]}"
check ./header_only

silently "$CXX" "${flags[@]}" -DCLWRAP_COMPILED -c "$objects"
silently "$CXX" "${flags[@]}" objects.o "$CLWRAP_COMPILED_LIBRARY" -o compiled "${libraries[@]}"
check ./compiled

silently strip --strip-debug "$CLWRAP_COMPILED_LIBRARY" -o stripped.a
silently "$CXX" "${flags[@]}" objects.o stripped.a -o stripped "${libraries[@]}"
debug ./stripped x
names "= Buffer<float> (cannot be read: clwrap's implementation was compiled without -g)"
