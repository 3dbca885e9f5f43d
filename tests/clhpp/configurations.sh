#!/usr/bin/env bash
# CLHPP's exceptions on and off, at targets 120 and 300, in both include orders; and through the single header.
# shellcheck source=tests/packaging/compiled.sh
source "$(dirname "$0")/../packaging/compiled.sh"

check() {
    silently "$CXX" -std=c++17 "$@" "${strict[@]}" -DCLWRAP_COMPILED "$root/tests/clhpp/round_trip.cpp" "$implementation" -lOpenCL -o round_trip
    expect 0 ./round_trip
}

for exceptions in -DCL_HPP_ENABLE_EXCEPTIONS -UCL_HPP_ENABLE_EXCEPTIONS; do
    for order in -DCLHPP_FIRST -UCLHPP_FIRST; do
        check "$exceptions" "$order" -DCL_HPP_TARGET_OPENCL_VERSION=120 -DCL_HPP_MINIMUM_OPENCL_VERSION=120
        check "$exceptions" "$order" -DCL_HPP_TARGET_OPENCL_VERSION=300
    done
done

mkdir -p single/clwrap
echo '#include <single/clwrap.hpp>' | tee single/clwrap/clwrap.hpp >single/clwrap/clhpp.hpp
check -Isingle -DCLWRAP_WITH_CLHPP
