#!/usr/bin/env bash
# Builds and runs the tests. It first installs what is missing, on Debian and Ubuntu.
set -euo pipefail
# shellcheck source=cmake/dependencies.sh
source "$(dirname "$0")/../cmake/dependencies.sh"

usage() {
    cat <<END
usage: tests/run.sh [MODE] [-- OPTION...]
  (none)            the first tier, on the default device: the suite, the test driver, the released programs
  --slow            the second tier: the suite at -O2 in each mode, examples, the manual, shared libraries, packaging
  --drivers         the suite on four more drivers and under the worst-case layer; other toolchains; MPI and PoCL-Remote
  --systems         the suite under Wine, under the checker, on hardened libc++ and through AMD's compiler; qemu
  --planted         the checker on every planted fault, on PoCL and Intel's CPU runtime
  --sanitize LIST   the suite under sanitizers: address,undefined or thread
  --coverage        the lines of the implementation that no test reaches, on any of five drivers
  --fuzz [SECONDS]  libFuzzer on each of the parsers
  --install         only installs what the first tier needs; --install all: what the other modes of .ci/run need too
The options go to ctest, as in -- -R suite/memory. After --drivers they are one test name or tag, for Catch2.
END
}

# Installed so that every test can run. Without one, its tests say that they were skipped.
install_packages() {
    require_packages "${clwrap_base_packages[@]}" catch2
    require_packages clang lld oclgrind locales libeigen3-dev "$@" || echo "Going on without these optional packages."
}
slow_tier_packages=(git pkg-config libstb-dev libclblast-dev libclfft-dev libboost-dev gdb)
mpi_packages=(libopenmpi-dev openmpi-bin)

# A locale with a decimal comma, made here so that the system's own stay as they are.
provide_german_locale() {
    local folder=$clwrap_root/build/locales
    mkdir -p "$folder"
    if [[ -d $folder/de_DE.UTF-8 ]] || localedef -i de_DE -f UTF-8 "$folder/de_DE.UTF-8" 2>/dev/null; then
        export LOCPATH=$folder:/usr/lib/locale
    fi
}

# configure_tests NAME OPTION...
configure_tests() {
    if command -v ld.lld >/dev/null; then local -x LDFLAGS="-fuse-ld=lld ${LDFLAGS:-}"; fi
    configure "$@" -DCLWRAP_BUILD_TESTS=ON -DCMAKE_COMPILE_WARNING_AS_ERROR=ON
}

# Clang takes little more than half of GCC's time. The second tier is built with the system's own compiler.
configure_with_clang() {
    if command -v clang++ >/dev/null; then local -x CXX=${CXX:-clang++}; fi
    configure_tests "$@"
}

# Tests spend about a quarter of their time waiting, so one more runs than there are processors.
run_ctest() {
    local folder=$clwrap_root/build/$1 status=0 at_once=$((clwrap_jobs > 1 ? clwrap_jobs + 1 : 1))
    shift
    POCL_DEVICES=${POCL_DEVICES:-pthread pthread} \
        ctest --test-dir "$folder" --parallel $at_once --output-on-failure --no-tests=error --timeout 900 "$@" "${options[@]}" || status=$?
    grep -h '^SKIPPED' "$folder/Testing/Temporary/LastTest.log" | sort -u || true
    return $status
}

fuzz() {
    require_packages "${clwrap_base_packages[@]}" clang libclang-rt-dev
    local parser folder=$clwrap_root/build/fuzz
    for parser in selector decoding scanner log analysis; do
        mkdir -p "$folder/$parser.corpus"
        clang++ -std=c++17 -DCLWRAP_ASSERTIONS -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -I "$clwrap_root/include" \
            -I "$clwrap_root/tests" -DCLWRAP_DYNAMIC_LOAD -DCLWRAP_FUZZ_PROPERTY=of_$parser "$clwrap_root/tests/program/fuzz.cpp" -o "$folder/$parser"
        "$folder/$parser" -max_total_time="$1" -max_len=512 -verbosity=0 -print_final_stats=1 -artifact_prefix="$folder/" "$folder/$parser.corpus"
    done
}

mode=()
while (($# > 0)) && [[ $1 != -- ]]; do
    mode+=("$1")
    shift
done
options=("${@:2}")
set -- "${mode[@]}"

case ${1:-} in
"")
    install_packages
    provide_german_locale
    configure_with_clang tests
    build tests quick_tests
    run_ctest tests --label-regex quick
    ;;
--slow)
    install_packages "${slow_tier_packages[@]}"
    provide_german_locale
    configure_tests slow -DCLWRAP_BUILD_EXAMPLES=ON
    build slow slow_tests
    run_ctest slow --label-regex slow
    ;;
--drivers)
    install_packages "${mpi_packages[@]}"
    provide_german_locale
    configure_with_clang tests -DCLWRAP_BUILD_EXAMPLES=ON
    build tests suite worst_case_suite simulator_suite several_devices heat_mpi
    "$clwrap_root/tests/drivers/matrix.sh" "${options[@]}"
    ;;
--systems)
    install_packages
    provide_german_locale
    configure_with_clang tests
    "$clwrap_root/tests/drivers/systems.sh" "${@:2}"
    ;;
--planted)
    install_packages
    configure_with_clang tests
    build tests planted suite
    "$clwrap_root/tests/planted/all.sh"
    ;;
--sanitize)
    [[ -n ${2:-} ]] || { usage >&2 && exit 2; }
    install_packages libclang-rt-dev
    provide_german_locale
    configure_with_clang "${2//,/-}" "-DCLWRAP_SANITIZE=$2"
    build "${2//,/-}"
    # PoCL alone: Mesa leaks in a module that it then unloads, which no suppression can name.
    [[ ! -f /etc/OpenCL/vendors/pocl.icd ]] || export OCL_ICD_VENDORS=${OCL_ICD_VENDORS:-/etc/OpenCL/vendors/pocl.icd}
    # Up to LLVM 16 the sanitizer can misread a library's thread-local block, and its search for leaks then crashes.
    # And it would try to free the signal stack that PoCL's LLVM gives the first thread to use it.
    export ASAN_OPTIONS=use_sigaltstack=0:intercept_tls_get_addr=0${ASAN_OPTIONS:+:$ASAN_OPTIONS}
    export LSAN_OPTIONS="suppressions='$clwrap_root/tests/support/driver_leaks.txt':print_suppressions=0"
    export TSAN_OPTIONS=ignore_noninstrumented_modules=1:suppressions="'$clwrap_root/tests/support/driver_races.txt'"
    run_ctest "${2//,/-}"
    ;;
--coverage)
    install_packages "${slow_tier_packages[@]}"
    provide_german_locale
    configure_tests coverage -DCLWRAP_BUILD_EXAMPLES=ON "-DCMAKE_CXX_FLAGS=--coverage -fprofile-update=atomic"
    build coverage
    find "$clwrap_root/build/coverage" -name '*.gcda' -delete
    # Left out: tests of ways to compile and link, which have flags of their own, and one that forbids writing files.
    CXXFLAGS=--coverage run_ctest coverage --exclude-regex '^(packaging/(consumers|shipping|weight)|clhpp/|compile/|applications/embedded)'
    "$clwrap_root/tests/drivers/coverage.sh"
    ;;
--install)
    [[ ${2:-} == all ]] && more=("${slow_tier_packages[@]}" "${mpi_packages[@]}" libclang-rt-dev) || more=()
    install_packages "${more[@]}"
    ;;
--fuzz) fuzz "${2:-30}" ;;
--help | -h) usage ;;
*)
    usage >&2
    exit 2
    ;;
esac
