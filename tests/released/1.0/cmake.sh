#!/usr/bin/env bash
# cmake.sh CHECKOUT: the options, the targets and the files of an install. It only configures, and so is quick.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/released/1.0/check.sh
source "$here/check.sh"
checkout=$1

expect 0 cmake -S "$checkout" -B top -G "Unix Makefiles"
for entry in CLWRAP_BUILD_{TESTS,EXAMPLES,BENCHMARKS}:BOOL=OFF CLWRAP_INSTALL:BOOL=ON CLWRAP_SANITIZE:STRING=; do
    grep -qx "$entry" top/CMakeCache.txt || fail "the cache lacks $entry"
done
expect 0 cmake --build top --target help
[[ $output == *single_header* && $output == *package* ]] || fail "a target is missing: $output"
expect 0 cmake --install top --prefix installed
for file in include/clwrap/{clwrap,tune,clhpp}.hpp share/pkgconfig/clwrap.pc share/doc/clwrap/LICENSE; do
    [[ -f installed/$file ]] || fail "$file is not installed"
done

expect 0 cmake -S "$here/project" -B user "-DCMAKE_PREFIX_PATH=$scratch/installed"
expect 0 cmake user "-Dlocation=$checkout"
expect 0 cmake --install user --prefix unasked
[[ ! -e unasked ]] || fail "clwrap installs itself from a subdirectory"
expect 0 cmake user -DCLWRAP_INSTALL=ON
expect 0 cmake --install user --prefix asked
diff -r installed asked || fail "CLWRAP_INSTALL=ON installs something else"
