# shellcheck shell=bash
# Sourced by the packaging tests. A header-only unit takes several times as long to compile as one under
# CLWRAP_COMPILED, so checks that are not about the mode link an implementation that is built already.
# shellcheck source=tests/support/checks.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/checks.sh"

printf '#define CLWRAP_IMPLEMENTATION\n#include <clwrap/clwrap.hpp>\n' >implementation.cpp

# The build passes its own archive. A script that is run by itself compiles one.
implementation=${CLWRAP_COMPILED_LIBRARY:-$scratch/implementation.o}
if [[ -z ${CLWRAP_COMPILED_LIBRARY:-} ]]; then
    silently "$CXX" -std=c++17 "${strict[@]}" -fPIC -c implementation.cpp
fi
[[ -f $implementation ]] || fail "CLWRAP_COMPILED_LIBRARY names no file: $implementation"

# Makes the folder a place for the single header, under the name that programs include.
vendor_single_header() {
    mkdir -p "$1/clwrap"
    cp "$root/include/single/clwrap.hpp" "$1/clwrap/"
}
