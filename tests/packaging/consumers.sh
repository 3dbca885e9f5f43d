#!/usr/bin/env bash
# Each way into a user's project builds and runs a program of several translation units, outside the source tree.
# Units that disagree on the mode or the settings do not link.
# shellcheck source=tests/packaging/compiled.sh
source "$(dirname "$0")/compiled.sh"

cp -r "$root"/tests/packaging/{consumer,c_only} .
cp "$root/examples/saxpy.cpp" consumer
silently "$CXX" -c consumer/main.cpp

# by_hand FOLDER FLAG...: compiles the two units that use clwrap into the folder.
by_hand() {
    local folder=$1 unit
    shift
    mkdir -p "$folder"
    for unit in first second; do
        silently "$CXX" -std=c++17 "$@" -c consumer/$unit.cpp -o "$folder/$unit.o"
    done
}

links_and_runs() {
    silently "$CXX" main.o "$@" -o program
    expect 0 ./program
}

by_hand included -I "$root/include"
links_and_runs included/{first,second}.o -lOpenCL

# The single header needs no other file, and defines nothing twice. Whole programs are built from it in tests/released,
# shipping.sh and weight.sh.
vendor_single_header vendored
silently "$CXX" -std=c++17 -I vendored -c consumer/second.cpp -o vendored/second.o
links_and_runs included/first.o vendored/second.o -lOpenCL

# with_cmake WAY IMPLEMENTATIONS OPTION...: besides its own objects, the project compiles that many implementations.
with_cmake() {
    local way=$1 implementations=$2 others
    shift 2
    expect 0 cmake -S consumer -B "$way" "-Dway=$way" -DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON "$@"
    expect 0 cmake --build "$way"
    expect 0 "$way/consumer"
    others=$(find "$way" -name '*.o' | grep -vE '/(consumer|work|second|saxpy)\.dir/' || true)
    [[ $(grep -c . <<<"$others") == "$implementations" && $(grep -c implementation <<<"$others") == "$implementations" ]] ||
        fail "besides the consumer, $way built: $others"
}

# The project of with_cmake runs saxpy as it is, and then with the option that leaves out the tools.
runs_saxpy() {
    expect 0 env CLWRAP_PROFILE=1 "$1/saxpy"
    names "y[0] = 5" "kernel saxpy"
    expect 0 cmake "$1" -DCLWRAP_NO_TOOLS=ON
    expect 0 cmake --build "$1" --target saxpy asks_for_tools
    expect 0 "$1/saxpy"
    names "y[0] = 5"
    silently "$1/asks_for_tools"
}

with_cmake subdirectory 0 "-Dlocation=$root"

mkdir repository
cp -r "$root"/{CMakeLists.txt,LICENSE,cmake,include,tests,examples} repository
git -C repository init -q
git -C repository add .
git -C repository -c user.name=test -c user.email=test@example.invalid commit -qm snapshot
with_cmake fetch 1 "-Dlocation=file://$scratch/repository" "-Dtag=$(git -C repository rev-parse HEAD)"
runs_saxpy fetch

expect 0 cmake -S repository -B packaged
expect 0 cmake --install packaged --prefix installed
expect 0 cpack --config packaged/CPackConfig.cmake -B archive
[[ -z $(find installed packaged -name '*.[ao]' -o -name '*.so') ]] || fail "installing compiled something"

# leaves_out_tools COUNT LINES OPTION...: in a project with those CMake lines, that many of the two units get the macro.
leaves_out_tools() {
    rm -rf asking && mkdir asking
    printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(asking CXX)' 'add_executable(saxpy ../consumer/saxpy.cpp)' \
        'target_link_libraries(saxpy PRIVATE clwrap::compiled)' "$2" >asking/CMakeLists.txt
    expect 0 cmake -S asking -B asking/build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:3}"
    [[ $(grep -c DCLWRAP_NO_TOOLS asking/build/compile_commands.json) == "$1" ]] || fail "not $1 units without tools: ${*:2}"
}
expect 0 cmake -S repository -B packaged_without_tools -DCLWRAP_NO_TOOLS=ON
expect 0 cmake --install packaged_without_tools --prefix without_tools
output=$(cat without_tools/share/pkgconfig/clwrap.pc)
names -DCLWRAP_NO_TOOLS
leaves_out_tools 0 'find_package(clwrap)' "-DCMAKE_PREFIX_PATH=$scratch/installed"
leaves_out_tools 2 'find_package(clwrap)' "-DCMAKE_PREFIX_PATH=$scratch/without_tools"
leaves_out_tools 0 'find_package(clwrap)' "-DCMAKE_PREFIX_PATH=$scratch/without_tools" -DCLWRAP_NO_TOOLS=OFF
leaves_out_tools 2 $'add_subdirectory(../repository clwrap)\nset(CLWRAP_NO_TOOLS ON)'

# As on macOS, where OpenCL is a framework.
echo 'set(APPLE ON)' >apple.cmake
expect 0 cmake packaged "-DCMAKE_PROJECT_INCLUDE=$scratch/apple.cmake"
output=$(grep '^Libs:' packaged/package/clwrap.pc)
[[ $output == *"-framework OpenCL"* && $output != *-lOpenCL* ]] || fail "on macOS, clwrap.pc has $output"
rm -rf repository packaged
mv installed "moved install"
with_cmake package 1 "-DCMAKE_PREFIX_PATH=$scratch/moved install"
runs_saxpy package

expect 0 cmake -S c_only -B early "-DCMAKE_PREFIX_PATH=$scratch/moved install"
expect 0 cmake --build early
grep -q CMAKE_CXX_COMPILER: early/CMakeCache.txt && fail "finding clwrap enabled C++"
expect 0 cmake early -Dlate=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
grep -q -- '-fno-exceptions.*clwrap_implementation' early/compile_commands.json ||
    fail "the implementation lacks the flags of its directory"

tar -xzf archive/clwrap-*.tar.gz
diff -r "moved install" clwrap-*/ || fail "the archive differs from an install"
if command -v pkg-config >/dev/null; then
    export PKG_CONFIG_PATH
    PKG_CONFIG_PATH=$(echo "$scratch"/clwrap-*/share/pkgconfig)
    read -ra compile_flags < <(pkg-config --cflags clwrap)
    read -ra link_flags < <(pkg-config --libs clwrap)
else
    echo "SKIPPED [pkg-config] it is not installed"
    compile_flags=(-I "$root/include")
    link_flags=(-lOpenCL)
fi
by_hand compiled -DCLWRAP_COMPILED "${compile_flags[@]}"
links_and_runs compiled/{first,second}.o "$implementation" "${link_flags[@]}"
expect 1 "$CXX" main.o compiled/{first,second}.o -lOpenCL
names clwrap::

# Both functions of the second unit must be missing: the one that takes an object, and the one that only returns one.
do_not_link() {
    local function
    expect 1 env LC_ALL=C "$CXX" main.o "$@" "$implementation" -lOpenCL
    for function in has_no_parameters empty_device; do
        grep -q "undefined.*$function" <<<"$output" || fail "$function links between $*: $output"
    done
}
do_not_link included/first.o compiled/second.o
do_not_link compiled/first.o included/second.o
do_not_link included/first.o "$(find subdirectory -name second.cpp.o)"
for setting in -DCLWRAP_DYNAMIC_LOAD -DCLWRAP_NO_TOOLS -fno-exceptions; do
    silently "$CXX" -std=c++17 "${strict[@]}" -DCLWRAP_COMPILED $setting -c consumer/second.cpp
    do_not_link compiled/first.o second.o
done

forward=$root/tests/packaging/forward.cpp
silently "$CXX" -std=c++17 "${strict[@]}" -DDECLARATIONS_ONLY -fsyntax-only -MD -MF forward.d "$forward"
grep -E '/(string|vector|memory|functional|filesystem|cl\.h)( |$)' forward.d && fail "clwrap/fwd.hpp includes a heavy header"
silently "$CXX" -std=c++17 "${strict[@]}" -DCLWRAP_COMPILED "$forward" "$implementation" -lOpenCL -o forward
expect 0 ./forward
