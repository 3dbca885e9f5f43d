#!/usr/bin/env bash
# Each header compiles alone, and all give no warning or note, with GCC and Clang, in C++17 and C++20, at each target.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

while read -r header; do
    echo "#include <${header#"$root/include/"}>" >alone.cpp
    silently "$CXX" -std=c++17 "${strict[@]}" -fsyntax-only alone.cpp
done < <(find "$root/include" -name '*.hpp')

everything=$root/tests/compile/everything.cpp
for compiler in "$CXX" clang++; do
    if ! command -v "$compiler" >/dev/null; then
        echo "SKIPPED [headers with $compiler] it is not installed"
        continue
    fi
    silently "$compiler" -std=c++17 "${strict[@]}" -fsyntax-only "$everything"
    silently "$compiler" -std=c++20 "${strict[@]}" -fsyntax-only -fno-exceptions -fno-rtti -DCLWRAP_DYNAMIC_LOAD "$everything"
done
# Some of GCC's warnings come only from its optimiser.
silently "$CXX" -std=c++20 "${strict[@]}" -O2 -c "$everything"

for target in 120 200 210 220 300; do
    silently "$CXX" -std=c++17 "${strict[@]}" -fsyntax-only -DCL_TARGET_OPENCL_VERSION=$target "$everything"
done

mkdir -p apple/OpenCL
printf '#define CAME_FROM_FRAMEWORK\n#undef __APPLE__\n#include <CL/cl.h>\n' >apple/OpenCL/cl.h
printf '#include <clwrap/detail/config.hpp>\n#ifndef CAME_FROM_FRAMEWORK\n#error\n#endif\n' >apple.cpp
silently "$CXX" -std=c++17 "${strict[@]}" -fsyntax-only -D__APPLE__ -Iapple apple.cpp

# Every macro that the headers define has the prefix, apart from the targets of OpenCL and CLHPP.
unprefixed=$(grep -rhE '^#define ' "$root/include/clwrap" | grep -vE '^#define (CLWRAP_|CL_(HPP_)?(TARGET|MINIMUM)_OPENCL_VERSION)' || true)
[[ -z $unprefixed ]] || fail "macros without the prefix: $unprefixed"
