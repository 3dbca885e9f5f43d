#!/usr/bin/env bash
# systems.sh [PART...]: other systems, libraries and processors, and checks that take long. tests/run.sh --systems calls
# this, and docs/platforms.md says what each part shows. CLWRAP_TESTS narrows each part to one name or tag, for Catch2.
# shellcheck disable=SC2317  # Functions that run as jobs look unreachable.
set -euo pipefail
# shellcheck source=tests/drivers/setup.sh
source "$(dirname "$0")/setup.sh"

all_parts=(wine checked amd libc++ arm big-endian)
(($# > 0)) || set -- "${all_parts[@]}"
export OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd

# run_tests DEFAULT COMMAND...: runs a suite on the tests that DEFAULT names, where [#NAME] is those of one file.
run_tests() { bounded "${@:2}" '-#' --warn NoTests "${CLWRAP_TESTS:-$1}"; }

# build_apart NAME TARGET OPTION...: builds in build/NAME, with none of this system's libraries or headers but OpenCL's
# headers and Catch2's.
build_apart() {
    local folder=$clwrap_root/build/$1 clwrap_jobs=1
    mkdir -p "$folder/include"
    ln -sfn /usr/include/CL "$drivers/headers/include/catch2" "$folder/include/"
    configure "$1" -DCLWRAP_BUILD_TESTS=ON -DCMAKE_COMPILE_WARNING_AS_ERROR=ON -DCMAKE_SYSTEM_NAME=Linux \
        "-DOpenCL_INCLUDE_DIR=$folder/include" "-DCMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES=$folder/include" \
        -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON "${@:3}" && build "$1" "$2"
}

# Unpacks Debian's packages for another processor, with all that they need, into $drivers/ARCHITECTURE/root. apt gets a
# state of its own, so this needs no root and changes nothing in the system.
require_foreign_packages() {
    local architecture=$1 folder=$drivers/$1 archive
    shift
    [[ $(cat "$folder/installed" 2>/dev/null) != "$*" ]] || return 0
    echo "Unpacking Debian's packages for $architecture into $folder: $*"
    rm -rf "$folder"
    mkdir -p "$folder"/{lists/partial,cache/archives/partial,root}
    touch "$folder/status"
    local apt=(apt-get -qq -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture" -o "Dir::State::Lists=$folder/lists"
        -o "Dir::State::Status=$folder/status" -o "Dir::Cache=$folder/cache" -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=1)
    "${apt[@]}" update
    "${apt[@]}" install --yes --download-only --no-install-recommends "$@"
    for archive in "$folder"/cache/archives/*.deb; do dpkg-deb --extract "$archive" "$folder/root"; done
    rm -rf "$folder"/{lists,cache}
    echo "$*" >"$folder/installed"
}

# cross_build ARCHITECTURE TRIPLE TARGET OPTION...: with Clang, which takes half of GCC's time.
cross_build() {
    build_apart "$1" "$3" -DCMAKE_CXX_COMPILER=clang++ "-DCMAKE_CXX_COMPILER_TARGET=$2" \
        "-DOpenCL_LIBRARY=$drivers/$1/root/usr/lib/$2/libOpenCL.so.1" "${@:4}"
}

# Prints the variables under which qemu finds a foreign program's libraries:  qemu_variables ARCHITECTURE TRIPLE
qemu_variables() {
    local root=$drivers/$1/root
    printf '%s\n' "QEMU_LD_PREFIX=$root" "QEMU_SET_ENV=LD_LIBRARY_PATH=$root/usr/lib/$2:$root/lib/$2"
}

install_amd() {
    require_amd_compiler
    build tests suite
}

# The files whose tests build programs or ask about them. One test has a private array that is above AMD's limit, and one
# is about PoCL's linker.
check_amd() {
    local amd=$drivers/amd layer=$clwrap_root/build/libamd_compiler.so header tests
    header=$(echo "$amd"/lib/clang/*/include/opencl-c.h)
    clang++ "${strict[@]}" -fPIC -shared -isystem "$amd/include" "-DAMD_OPENCL_HEADER=\"$header\"" "$clwrap_root/tests/drivers/amd_compiler.cpp" \
        "$amd/lib/libamd_comgr.so" "-Wl,-rpath,$amd/lib" -lOpenCL -ldl -o "$layer" || return
    tests=$(basename -s .cpp "$clwrap_root"/tests/{{checker,everyday,kernel,mistakes,program}/,memory/image}*_test.cpp |
        sed 's/.*/[#&]~[.]~"checker: large private arrays*"~"*linker lacks a function*"/' | paste -sd ,)
    run_tests "$tests" env "LD_PRELOAD=$layer" "$programs/tests/suite" | tee "$layer.log" && grep -aq "^AMD's compiler got" "$layer.log"
}

install_libc++() { require_newest_compilers; }

check_libc++() {
    local clang=$drivers/clang
    build_apart libc++ suite "-DCMAKE_CXX_COMPILER=$clang/bin/clang++" "-DOpenCL_LIBRARY=$(c++ -print-file-name=libOpenCL.so)" \
        "-DCMAKE_CXX_FLAGS=-stdlib=libc++ -D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_DEBUG" -DCMAKE_CXX_SCAN_FOR_MODULES=OFF \
        "-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld -Wl,--allow-shlib-undefined" &&
        run_tests '~[.]' env POCL_DEVICES="pthread pthread" "$clwrap_root/build/libc++/tests/suite"
}

install_arm() {
    require_packages qemu-user-static g++-aarch64-linux-gnu lld
    require_foreign_packages arm64 pocl-opencl-icd ocl-icd-libopencl1
}

# A kernel takes seconds to build under qemu. So these are the files where the host's types and layout matter most.
check_arm() {
    local folder=$clwrap_root/build/arm64 variables
    cross_build arm64 aarch64-linux-gnu suite -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld \
        '-DCLWRAP_SUITE_FILES=/(arguments|element_types|launch|own_types|single_values|buffer)_test.cpp' || return
    # PoCL starts its linker outside qemu.
    mkdir -p "$folder/bin"
    printf '#!/bin/sh\nexec env -u LD_LIBRARY_PATH ld.lld "$@" -L/usr/aarch64-linux-gnu/lib -L%s\n' \
        "$(dirname "$(aarch64-linux-gnu-g++ -print-libgcc-file-name)")" >"$folder/bin/aarch64-unknown-linux-gnu-ld"
    chmod +x "$folder"/bin/*
    mapfile -t variables < <(qemu_variables arm64 aarch64-linux-gnu)
    run_tests '~[.]' env "${variables[@]}" "PATH=$folder/bin:$PATH" "OCL_ICD_VENDORS=$drivers/arm64/root/etc/OpenCL/vendors/" \
        "POCL_CACHE_DIR=$folder/pocl" qemu-aarch64-static "$folder/tests/suite"
}

install_big-endian() {
    require_packages qemu-user-static libstdc++-12-dev-s390x-cross binutils-s390x-linux-gnu
    require_foreign_packages s390x ocl-icd-libopencl1 libstdc++6
}

# The released files are left out. They are of a little-endian host, and the text in some of their keys depends on that.
check_big-endian() {
    local folder=$clwrap_root/build/s390x/tests variables
    # One test walks the stack, and here Clang gives functions that cannot throw no tables for that by default.
    cross_build s390x s390x-linux-gnu driver_suite -DCMAKE_CXX_FLAGS=-funwind-tables || return
    mapfile -t variables < <(qemu_variables s390x s390x-linux-gnu)
    run_tests '~[.]~[#released_files_test]' env "${variables[@]}" "OCL_ICD_VENDORS=$folder/vendors/" OCL_ICD_PLATFORM_SORT=none \
        qemu-s390x-static "$folder/driver_suite"
}

install_wine() { require_packages "${wine_packages[@]}"; }

# Only the portable headers of this system may be visible to MinGW.
check_wine() {
    local folder=$clwrap_root/build/mingw library status=0
    library=$(wine_opencl)
    mkdir -p "$folder/include"
    ln -sfn /usr/include/CL "$drivers/headers/include/catch2" "$folder/include/"
    configure mingw -DCLWRAP_BUILD_TESTS=ON -DCMAKE_COMPILE_WARNING_AS_ERROR=ON -DCMAKE_SYSTEM_NAME=Windows \
        -DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix "-DOpenCL_INCLUDE_DIR=$folder/include" "-DOpenCL_LIBRARY=$library" \
        "-DCMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES=$folder/include" \
        -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON && build mingw || return
    use_wine
    bounded wine "$folder/tests/header_only_suite.exe" ${CLWRAP_TESTS:+"$CLWRAP_TESTS"} || status=$?
    bounded wine "$folder/tests/shipped.exe" || status=$?
    wineserver --wait
    "$clwrap_root/tests/drivers/applications.sh" wine || status=$?
    return "$status"
}

install_checked() { require_packages oclgrind; }

# The suite's correct programs draw no finding from the checker, with Oclgrind and without.
check_checked() {
    local silent=("$clwrap_root/tests/checker/silent_suite.sh" "$programs/tests/suite" ${CLWRAP_TESTS:+"$CLWRAP_TESTS"})
    build tests suite && bounded "${silent[@]}" && bounded "$clwrap_root/tests/support/without_oclgrind.sh" "${silent[@]}"
}

for part in "$@"; do
    [[ " ${all_parts[*]} " == *" $part "* ]] || { echo "There is no part '$part'. The parts are: ${all_parts[*]}" >&2 && exit 2; }
done
require_conda_headers
for part in "$@"; do "install_$part"; done
for part in "$@"; do start_job "$part" "check_$part"; done
wait
for part in "$@"; do grep -a -e '^SKIPPED' -e '^All tests passed' -e "^AMD's" "$logs/$part.log" | sed "s/^/$part: /" || true; done
finish_jobs
