#!/usr/bin/env bash
# Each header compiles alone, and all give no warning or note, with GCC and Clang, in C++17 and C++20, at each target.
# .ci/lint calls this.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

jobs=${CLWRAP_JOBS:-$(getconf _NPROCESSORS_ONLN)}

# Each line of standard input is the arguments of one compile, which must print nothing.
compile_all() {
    expect 0 xargs -L 1 -P "$jobs" "$1" "${strict[@]}"
    [[ -z $output ]] || fail "$1 printed: $output"
}

# The standard headers are compiled beforehand for the implementation's files, which are many.
grep -rhE '^#include <[a-z_]+>' "$root/include/clwrap" | sort -u >standard.hpp
silently "$CXX" -std=c++17 "${strict[@]}" -x c++-header standard.hpp
compile_all "$CXX" < <(
    cd "$root/include"
    find clwrap single -name '*.hpp' -not -path '*/impl/*' -printf '-std=c++17 -fsyntax-only -DCLWRAP_COMPILED -include %p -xc++ /dev/null\n'
    )
# A file of the implementation may hold a Ref to a state that a later file defines. Any other error is a missing include.
missing=$(find "$root/include/clwrap/impl" -name '*.hpp' -print0 |
    xargs -0 -I '{}' -P "$jobs" "$CXX" -std=c++17 "${strict[@]}" -fsyntax-only -w -include standard.hpp -include '{}' -xc++ /dev/null 2>&1 |
    grep ' error: ' | grep -v 'counted.hpp:.*incomplete type' | sort -u || true)
[[ -z $missing ]] || fail "files of the implementation lack includes: $missing"


cp "$root/tests/compile/everything.cpp" .
configurations() {
    echo "-std=c++17 -fsyntax-only -DCLWRAP_IMPLEMENTATION everything.cpp"
    echo "-std=c++20 -fsyntax-only -fno-exceptions -fno-rtti -DCLWRAP_DYNAMIC_LOAD everything.cpp"
}
compile_all clang++ < <(configurations)
compile_all "$CXX" < <(
    # Some of GCC's warnings come only from its optimiser.
    echo "-std=c++20 -O2 -c -DCLWRAP_IMPLEMENTATION everything.cpp"
    configurations
    printf -- '-std=c++17 -fsyntax-only -DCL_TARGET_OPENCL_VERSION=%s everything.cpp\n' 120 200 210 220 300
)

mkdir -p apple/OpenCL
printf '#define CAME_FROM_FRAMEWORK\n#undef __APPLE__\n#include <CL/cl.h>\n' >apple/OpenCL/cl.h
printf '#include <clwrap/detail/config.hpp>\n#ifndef CAME_FROM_FRAMEWORK\n#error\n#endif\n' >apple.cpp
silently "$CXX" -std=c++17 "${strict[@]}" -fsyntax-only -D__APPLE__ -Iapple apple.cpp

# Every macro that the headers define has the prefix, apart from the targets of OpenCL and CLHPP.
defined() { "$CXX" -std=c++17 "-I$root/include" -dM -E -xc++ /dev/null "$@" | awk '{ sub(/\(.*/, "", $2); print $2 }' | sort; }
unprefixed=$(comm -13 <(defined -include standard.hpp -include CL/cl.h -include dlfcn.h -include sys/file.h -include unistd.h -include sys/stat.h -include sys/syscall.h 2>/dev/null) \
    <(defined -include clwrap/tune.hpp) | grep -v '^CLWRAP_' || true)
[[ -z $unprefixed ]] || fail "macros without the prefix: $unprefixed"
