#!/usr/bin/env bash
# Each way into a user's project builds and runs a program of two translation units, outside the source tree.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

cp -r "$root/tests/packaging/consumer" .
sources=(consumer/main.cpp consumer/second.cpp)

silently "$CXX" -std=c++17 -I "$root/include" "${sources[@]}" -lOpenCL -o included
expect 0 ./included

mkdir -p vendored/clwrap
cp "$root/include/single/clwrap.hpp" vendored/clwrap/
silently "$CXX" -std=c++17 -I vendored "${sources[@]}" -lOpenCL -o vendored/program
expect 0 vendored/program

with_cmake() {
    local way=$1
    shift
    expect 0 cmake -S consumer -B "$way" "-Dway=$way" -DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON "$@"
    expect 0 cmake --build "$way"
    expect 0 "$way/consumer"
    [[ -z $(find "$way" -name '*.o' -not -path '*/consumer.dir/*') ]] || fail "$way built more than the consumer"
}

with_cmake subdirectory "-Dlocation=$root"

mkdir repository
cp -r "$root"/{CMakeLists.txt,LICENSE,cmake,include,tests,examples} repository
git -C repository init -q
git -C repository add .
git -C repository -c user.name=test -c user.email=test@example.invalid commit -qm snapshot
with_cmake fetch "-Dlocation=file://$scratch/repository" "-Dtag=$(git -C repository rev-parse HEAD)"

expect 0 cmake -S repository -B packaged
expect 0 cmake --install packaged --prefix installed
expect 0 cpack --config packaged/CPackConfig.cmake -B archive
rm -rf repository packaged
mv installed "moved install"
with_cmake package "-DCMAKE_PREFIX_PATH=$scratch/moved install"

tar -xzf archive/clwrap-*.tar.gz
diff -r "moved install" clwrap-*/ || fail "the archive differs from an install"
if command -v pkg-config >/dev/null; then
    read -ra flags < <(PKG_CONFIG_PATH=$(echo "$scratch"/clwrap-*/share/pkgconfig) pkg-config --cflags --libs clwrap)
    silently "$CXX" -std=c++17 "${sources[@]}" "${flags[@]}" -o configured
    expect 0 ./configured
else
    echo "SKIPPED [pkg-config] it is not installed"
fi
