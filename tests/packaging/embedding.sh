#!/usr/bin/env bash
# clwrap_embed_kernels takes any bytes and size, keeps names for diagnostics, and rebuilds when a header changes.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

mkdir -p "project/my kernels" project/headers
cp "$root/tests/packaging/print_embedded.cpp" project
cat >project/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.21)
project(embedding CXX)
add_subdirectory("$root" clwrap)
add_executable(program print_embedded.cpp)
target_link_libraries(program PRIVATE clwrap::clwrap)
clwrap_embed_kernels(program NAME embedded FILES "my kernels/première.cl" INCLUDE_DIRS headers HEADERS headers/hidden.h)
END
cat >"project/my kernels/première.cl" <<'END'
// ; [ ${x} )" \x ??/ stay as they are
#include "near.h"
#define S(x) #x
#include S(hidden.h)
kernel void f(global int* o) { *o = NEAR + FAR + HIDDEN + sizeof(";[\"\\"); }
END
printf '\xEF\xBB\xBF// caf\xE9 \x01\xFF\r\n#include <far.h>\r\n#define NEAR 10\r\n' >"project/my kernels/near.h"
{ echo '#define FAR 100' && head -c 300000 /dev/zero | tr '\0' '/'; } >project/headers/far.h
printf '#define HIDDEN 1000' | iconv -t UTF-16 >project/headers/hidden.h

run_without_sources() {
    expect 0 cmake --build build
    mv project away
    expect "$1" build/program
    mv away project
}

expect 0 cmake -S project -B build
run_without_sources 0
names 1115
echo '#define FAR 200' >project/headers/far.h
run_without_sources 0
names 1215
printf '#define FAR 0\nbroken' >project/headers/far.h
run_without_sources 1
names "building my kernels/première.cl" "headers/far.h:2:1: error"

# Two libraries with the same names for the function, the file, a header beside it and one in an include folder.
mkdir pair
cat >pair/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.21)
project(pair CXX)
add_subdirectory("$root" clwrap)
add_subdirectory(one)
add_subdirectory(two)
add_executable(program "$root/tests/packaging/add_embedded.cpp")
target_link_libraries(program PRIVATE one two)
END
number=0
for library in one two; do
    mkdir -p pair/$library/headers
    number=$((number + 1))
    cat >pair/$library/CMakeLists.txt <<END
add_library($library STATIC source.cpp)
target_link_libraries($library PUBLIC clwrap::clwrap)
clwrap_embed_kernels($library main.cl INCLUDE_DIRS headers)
END
    printf '#include "kernels.hpp"\nclwrap::Source %s() { return kernels(); }\n' $library >pair/$library/source.cpp
    printf 'kernel void %s(global int* o) { *o =\n#include /* near */ "near.h"\n#include \\\n<far.h>\n; }\n' $library >pair/$library/main.cl
    echo $number >pair/$library/near.h
    echo "+ ${number}0" >pair/$library/headers/far.h
done
expect 0 cmake -S pair -B pair_build
expect 0 cmake --build pair_build
expect 0 pair_build/program
names "11 22"
