#!/usr/bin/env bash
# matrix.sh [TESTS]: the suite on each driver, and the checks that need other compilers. A test may skip on some drivers,
# but must run on at least one. tests/run.sh --drivers calls this. TESTS is a name or a tag, and narrows the suite.
# shellcheck disable=SC2317  # Functions that run through `logged` look unreachable.
set -euo pipefail
# shellcheck source=tests/drivers/setup.sh
source "$(dirname "$0")/setup.sh"

require_tools
require_other_drivers intel-opencl-icd
scripts=$clwrap_root/tests/drivers
suite=$programs/tests/suite
chosen=("$@")
system_pocl=(OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd)

with_current_headers() {
    local target
    for target in -UCL_TARGET_OPENCL_VERSION -DCL_TARGET_OPENCL_VERSION={120,300}; do
        clang++ "${strict[@]}" -fsyntax-only "$target" -isystem "$drivers/headers/include" \
            "$clwrap_root/tests/compile/everything.cpp" || return
    done
}

# The first tier has run the whole suite on the system's PoCL. Here it gets the tests that all others have skipped.
skipped_elsewhere_run_on_pocl() {
    local name left output
    left=$(for name in "${names[@]}"; do sed -n 's/^SKIPPED \[\([^]]*\)\].*/\1/p' "$logs/$name.log" | sort -u; done |
        sort | uniq -c | sed -n "s/^ *${#names[@]} //p" | sed 's/[,\\["~]/\\&/g' | paste -sd ,)
    [[ -n $left ]] || return 0
    output=$(bounded env "${system_pocl[@]}" POCL_DEVICES="pthread pthread" "$suite" --warn NoTests "$left") || { echo "$output" && return 1; }
    # Clang 14 has no _Float16, but the second tier is built with GCC.
    ! grep -a '^SKIPPED' <<<"$output" | grep -v 'the compiler has no _Float16' | sed 's/^SKIPPED/This test ran on no driver:/' | grep .
}

names=(pocl-7 intel oclgrind rusticl)
for name in "${names[@]}"; do
    # The checker's tests take half of the time, and the first tier has run them on PoCL.
    [[ $name == pocl-7 ]] && spared=('~checker:*' '~[.]') || spared=()
    start_job "$name" on_driver "$name" "$suite" "${chosen[@]}" "${spared[@]}"
done
((${#chosen[@]} > 0)) ||
    start_job worst-case env POCL_DEVICES="pthread pthread" ctest --test-dir "$programs" --label-regex drivers --output-on-failure --no-tests=error
start_job toolchains env CLWRAP_JOBS=1 "$scripts/toolchains.sh"
start_job machines "$scripts/machines.sh"
start_job intel-gpu-simulator "$scripts/simulator.sh"
start_job applications-clang "$scripts/applications.sh" clang
start_job current-headers with_current_headers
wait

grep -a '^SKIPPED' "$logs/toolchains.log" || true
for name in "${names[@]}"; do
    grep -a -e '^SKIPPED' -e '^All tests passed' "$logs/$name.log" | sed "s/^/$name: /" || true
done
start_job no-test-is-skipped-everywhere skipped_elsewhere_run_on_pocl
finish_jobs
