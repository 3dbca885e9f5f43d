#!/usr/bin/env bash
# The suite on each driver, and the checks that need other compilers. A test may skip on some drivers, but must run on
# at least one. tests/run.sh --drivers calls this.
# shellcheck disable=SC2317  # Functions that run through `logged` look unreachable.
set -euo pipefail
# shellcheck source=tests/drivers/setup.sh
source "$(dirname "$0")/setup.sh"

require_other_drivers
require_packages "${wine_packages[@]}" "${simulator_packages[@]}" "${toolchain_packages[@]}"
require_from_conda_forge headers opencl-headers catch2=2.13.8
scripts=$clwrap_root/tests/drivers
suite=$programs/tests/suite
system_pocl=(OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd)

with_current_headers() {
    local target
    for target in -UCL_TARGET_OPENCL_VERSION -DCL_TARGET_OPENCL_VERSION={120,300}; do
        c++ "${strict[@]}" -fsyntax-only "$target" -isystem "$drivers/headers/include" \
            "$clwrap_root/tests/compile/everything.cpp" || return
    done
}

# Only the portable headers of this system may be visible to MinGW.
under_wine() {
    local folder=$clwrap_root/build/mingw library status=0
    library=$(wine_opencl)
    mkdir -p "$folder/include"
    ln -sfn /usr/include/CL "$drivers/headers/include/catch2" "$folder/include/"
    configure mingw -DCLWRAP_BUILD_TESTS=ON -DCMAKE_COMPILE_WARNING_AS_ERROR=ON -DCMAKE_SYSTEM_NAME=Windows \
        -DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix "-DOpenCL_INCLUDE_DIR=$folder/include" "-DOpenCL_LIBRARY=$library" \
        "-DCMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES=$folder/include" \
        -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON && build mingw || return
    use_wine
    bounded env "${system_pocl[@]}" wine "$folder/tests/suite.exe" && bounded env "${system_pocl[@]}" wine "$folder/tests/shipped.exe" || status=$?
    wineserver --wait
    return "$status"
}

# Two lanes side by side. Each goes on after a failure, so that one run shows all.
first_lane() {
    local name status=0
    logged pocl-system bounded env "${system_pocl[@]}" POCL_DEVICES="pthread pthread" "$suite" || status=1
    for name in pocl-7 oclgrind rusticl; do
        logged $name on_driver $name "$suite" || status=1
    done
    logged intel-gpu-simulator "$scripts/simulator.sh" || status=1
    logged applications-clang "$scripts/applications.sh" clang || status=1
    "$scripts/toolchains.sh" || status=1
    return "$status"
}
second_lane() {
    local status=0
    logged intel on_driver intel "$suite" || status=1
    logged checked bounded env "${system_pocl[@]}" "$clwrap_root/tests/checker/silent_suite.sh" "$programs/tests/compiled_suite" || status=1
    logged current-headers with_current_headers || status=1
    logged wine under_wine || status=1
    logged applications-wine "$scripts/applications.sh" wine || status=1
    return "$status"
}

status=0
first_lane &
lane=$!
second_lane || status=1
wait $lane || status=1

names=(pocl-system pocl-7 intel oclgrind rusticl wine)
for name in "${names[@]}"; do
    grep -a -e '^SKIPPED' -e '^All tests passed' "$logs/$name.log" | sed "s/^/$name: /" || true
done
nowhere=$(for name in "${names[@]}"; do grep -aoE '^SKIPPED \[[^]]*\]' "$logs/$name.log" | sort -u || true; done |
    sort | uniq -c | awk -v all=${#names[@]} '$1 == all')
if [[ -n $nowhere ]]; then
    echo "FAILED: these tests ran on no driver: $nowhere"
    status=1
fi
exit $status
