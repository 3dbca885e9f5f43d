#!/usr/bin/env bash
# The headers give no warning or note, with GCC and Clang, in C++17 and C++20, at each target. .ci/lint calls this.
# The builds of the tests add C++17 in each mode, and the warnings that come only from GCC's optimiser.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

compiles() { silently "$1" "${strict[@]}" "${@:2}" -fsyntax-only "$root/tests/compile/everything.cpp"; }

for compiler in "$CXX" clang++; do
    compiles "$compiler" -std=c++20 -fno-exceptions -fno-rtti -DCLWRAP_DYNAMIC_LOAD -UCLWRAP_ASSERTIONS
    compiles "$compiler" -std=c++20 -DCLWRAP_IMPLEMENTATION
done
for target in 120 200 210 220; do
    compiles clang++ -std=c++17 -DCL_TARGET_OPENCL_VERSION=$target
done

mkdir -p apple/OpenCL
printf '#define CAME_FROM_FRAMEWORK\n#undef __APPLE__\n#include <CL/cl.h>\n' >apple/OpenCL/cl.h
printf '#include <clwrap/detail/config.hpp>\n#ifndef CAME_FROM_FRAMEWORK\n#error\n#endif\n' >apple.cpp
silently "$CXX" -std=c++17 "${strict[@]}" -fsyntax-only -D__APPLE__ -Iapple apple.cpp

# Every macro that the headers define has the prefix, apart from OpenCL's target and those in kernels' text.
defined=$("$CXX" -std=c++17 "-I$root/include" -dD -E -xc++ - <<<'#include <clwrap/clwrap.hpp>' |
    awk '/^# [0-9]+ "/ { ours = /include\/clwrap\// }
        /R"\(/ { in_text = 1 }
        /\)"[;,)}]/ { in_text = 0 }
        ours && !in_text && $1 == "#define" { sub(/\(.*/, "", $2); print $2 }')
[[ $defined == *CLWRAP_VERSION* ]] || fail "the list of macros is wrong: $defined"
unprefixed=$(grep -vE '^(CLWRAP_|CL_TARGET_OPENCL_VERSION$|CL_VERSION_3_1$)' <<<"$defined" || true)
[[ -z $unprefixed ]] || fail "macros without the prefix: $unprefixed"
