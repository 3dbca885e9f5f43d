#!/usr/bin/env bash
# What a binary needs from the machine that it is shipped to, and how it behaves without that.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
shipped=$root/tests/packaging/shipped.cpp

silently "$CXX" -std=c++17 "${strict[@]}" -fno-exceptions "$shipped" -lOpenCL -o aborting
expect 0 ./aborting
expect 3 without_drivers ./aborting
names "0 devices" "no OpenCL driver is installed"
ulimit -c 0
expect 134 ./aborting with a mistake
names "clwrap: f(global int* x): takes 1 argument, but got 0"

# The 1.2 headers declare exactly the functions that may be imported.
silently "$CXX" -std=c++17 "${strict[@]}" -c "$root/tests/compile/everything.cpp"
imports=$(nm -u everything.o | grep -oE '\bcl[A-Z]\w*')
declared=$("$CXX" -E -xc++ -DCL_TARGET_OPENCL_VERSION=120 -include CL/cl.h /dev/null)
[[ $imports == *clEnqueueNDRangeKernel* && $declared != *clSVMAlloc* ]] || fail "the lists of symbols are wrong: $imports"
for symbol in $imports; do
    grep -qw "$symbol" <<<"$declared" || fail "$symbol is imported, and is not in OpenCL 1.2"
done
echo '#include <clwrap/tune.hpp>' | "$CXX" -std=c++17 "${strict[@]}" -xc++ -c - -o empty.o
(($(nm empty.o | grep -c GLOBAL__sub_I) == 0)) || fail "the headers have a global object with a constructor"

silently "$CXX" -std=c++17 "${strict[@]}" -DCLWRAP_DYNAMIC_LOAD "$shipped" -ldl -o dynamic
(($(nm -u dynamic | grep -cE '\bcl[A-Z]') == 0)) || fail "a dynamic build imports OpenCL"
expect 0 ./dynamic
expect 0 env CLWRAP_LIBRARY=libOpenCL.so.1 ./dynamic
expect 3 env CLWRAP_LIBRARY=/nowhere/libOpenCL.so ./dynamic
names "0 devices" "tried /nowhere/libOpenCL.so ("
expect 3 env CLWRAP_LIBRARY=libm.so.6 ./dynamic
names "libm.so.6 (it lacks clGetPlatformIDs)"

# Translation units that are configured differently do not link.
silently "$CXX" -std=c++17 "${strict[@]}" -DCLWRAP_DYNAMIC_LOAD -c "$root/tests/packaging/consumer/second.cpp"
expect 1 "$CXX" -std=c++17 "${strict[@]}" "$root/tests/packaging/consumer/main.cpp" second.o -lOpenCL
names has_no_parameters
