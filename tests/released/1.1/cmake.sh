#!/usr/bin/env bash
# cmake.sh CHECKOUT: clwrap::compiled and fwd.hpp, from an install and from a subdirectory. It only configures.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/released/1.0/check.sh
source "$here/../1.0/check.sh"

expect 0 cmake -S "$1" -B top
expect 0 cmake --install top --prefix installed
[[ -f installed/include/clwrap/fwd.hpp ]] || fail "fwd.hpp is not installed"
for way in "-DCMAKE_PREFIX_PATH=$scratch/installed" "-Dlocation=$1"; do
    expect 0 cmake -S "$here/project" -B user -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$way"
    grep -q 'DCLWRAP_COMPILED.*readme.cpp' user/compile_commands.json || fail "clwrap::compiled does not define its macro"
done
