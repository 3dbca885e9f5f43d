#!/usr/bin/env bash
# What a binary needs from the machine that it is shipped to, and how it behaves without that.
# shellcheck source=tests/packaging/compiled.sh
source "$(dirname "$0")/compiled.sh"
shipped=$root/tests/packaging/shipped.cpp

silently "$CXX" -std=c++17 "${strict[@]}" -DCLWRAP_COMPILED -fno-exceptions "$shipped" implementation.cpp -lOpenCL -o aborting
expect 0 ./aborting
expect 3 without_drivers ./aborting
names "0 devices" "no OpenCL driver is installed"
ulimit -c 0
expect 134 ./aborting with a mistake
names "clwrap: f(global int* x): takes 1 argument, but got 0"

# The 1.2 headers declare exactly the functions that may be imported.
silently "$CXX" -std=c++17 "${strict[@]}" -DCLWRAP_COMPILED -c "$root/tests/compile/everything.cpp"
imports=$(nm -u everything.o "$implementation" | grep -oE '\bcl[A-Z]\w*')
declared=$("$CXX" -E -xc++ -DCL_TARGET_OPENCL_VERSION=120 -include CL/cl.h /dev/null)
[[ $imports == *clEnqueueNDRangeKernel* && $declared != *clSVMAlloc* ]] || fail "the lists of symbols are wrong: $imports"
for symbol in $imports; do
    grep -qw "$symbol" <<<"$declared" || fail "$symbol is imported, and is not in OpenCL 1.2"
done
echo '#include <clwrap/tune.hpp>' | "$CXX" -std=c++17 "${strict[@]}" -xc++ -c - -o empty.o
(($(nm empty.o "$implementation" | grep -c GLOBAL__sub_I) == 0)) || fail "the headers have a global object with a constructor"

# With run-time loading, from the single header, and with the implementation in a shared library of its own.
vendor_single_header vendored
dynamic=(-std=c++17 -I vendored "${strict[@]}" -DCLWRAP_COMPILED -DCLWRAP_DYNAMIC_LOAD)
silently "$CXX" "${dynamic[@]}" -fPIC -shared implementation.cpp -ldl -o libimplementation.so
silently "$CXX" "${dynamic[@]}" "$shipped" "$scratch/libimplementation.so" -o dynamic
(($(nm -u dynamic libimplementation.so | grep -cE '\bcl[A-Z]') == 0)) || fail "a dynamic build imports OpenCL"
expect 0 ./dynamic
expect 0 env CLWRAP_LIBRARY=libOpenCL.so.1 ./dynamic
expect 3 env CLWRAP_LIBRARY=/nowhere/libOpenCL.so ./dynamic
names "0 devices" "tried /nowhere/libOpenCL.so ("
expect 3 env CLWRAP_LIBRARY=libm.so.6 ./dynamic
names "libm.so.6 (it lacks clGetPlatformIDs)"
