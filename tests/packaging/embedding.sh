#!/usr/bin/env bash
# clwrap_embed_kernels takes any bytes and size, keeps names for diagnostics, gives one file of many, and rebuilds when
# a header changes.
# shellcheck source=tests/packaging/compiled.sh
source "$(dirname "$0")/compiled.sh"

# The start of both projects. The target `prebuilt` stands for clwrap::compiled, and takes no time to build.
preamble="cmake_minimum_required(VERSION 3.21)
project(embedding CXX)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)
add_subdirectory(\"$root\" clwrap)
add_library(prebuilt INTERFACE)
target_link_libraries(prebuilt INTERFACE \"$implementation\" clwrap::clwrap)
target_compile_definitions(prebuilt INTERFACE CLWRAP_COMPILED)"

mkdir -p "project/my kernels" project/{headers,ints,floats}
cp "$root/tests/packaging/print_embedded.cpp" project
cat >project/CMakeLists.txt <<END
$preamble
add_executable(program print_embedded.cpp)
target_link_libraries(program PRIVATE prebuilt)
clwrap_embed_kernels(program NAME embedded FILES "my kernels/première.cl" INCLUDE_DIRS headers HEADERS headers/hidden.h)
clwrap_embed_kernels(program NAME several add.cl madd.cl ints/sum.cl floats/sum.cl empty.cl bytes.cl)
END
# Any two of these define the same kernel, so only one at a time can build.
number=0
for file in add.cl madd.cl ints/sum.cl floats/sum.cl; do
    number=$((number + 1))
    printf '#include "value.h"\nkernel void f(global int* o) { *o = VALUE + %d; }\n' $number >project/$file
done
echo '#define VALUE 10' >project/value.h
echo '#define VALUE 20' >project/ints/value.h
echo '#define VALUE 30' >project/floats/value.h
: >project/empty.cl
# UTF-16 has zero bytes, and these characters have every other byte too. The kernel adds up their bytes in UTF-8.
characters=$(for ((byte = 0; byte < 256; ++byte)); do printf '\\x4E\\x%02X' $byte; done)
{
    printf '\xFE\xFF'
    printf 'constant char text[] = "' | iconv -t UTF-16BE
    printf '%b' "$characters"
    printf '"; kernel void f(global int* o) { *o = 0; for (int i = 0; text[i]; ++i) *o += (uchar)text[i]; }' | iconv -t UTF-16BE
} >project/bytes.cl
byte_sum=0
for byte in $(printf '%b' "$characters" | iconv -f UTF-16BE -t UTF-8 | od -An -v -tu1); do
    byte_sum=$((byte_sum + byte))
done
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
for choice in add.cl=11 madd.cl=12 ints/sum.cl=23 floats/sum.cl=34 bytes.cl=$byte_sum; do
    expect 0 build/program "${choice%=*}"
    [[ $output == "${choice#*=}" ]] || fail "the kernel of $choice gave $output"
done
# An ambiguous name, part of a name, a header and no name. The message lists the files to choose from.
for name in sum.cl dd.cl value.h ""; do
    expect 2 build/program "$name"
    names ints/sum.cl floats/sum.cl
done
echo '#define FAR 200' >project/headers/far.h
run_without_sources 0
names 1215
printf '#define FAR 0\nbroken' >project/headers/far.h
run_without_sources 1
names "building my kernels/première.cl" "headers/far.h:2:1: error"

# Two libraries with the same names for the function, the file, a header beside it and one in an include folder.
mkdir pair
cat >pair/CMakeLists.txt <<END
$preamble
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
target_link_libraries($library PUBLIC prebuilt)
set_target_properties($library PROPERTIES UNITY_BUILD ON)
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
