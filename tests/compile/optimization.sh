#!/usr/bin/env bash
# Which parts of clwrap GCC and Clang leave unoptimised, in each mode, and that the user's code stays as it was.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

# An optimiser removes each call of these.
cat >probe.cpp <<'END'
#ifdef USER_TURNS_OFF
#ifdef __clang__
#pragma clang optimize off
#else
#pragma GCC optimize("O0")
#endif
#endif
#include <clwrap/detail/namespace.hpp>
extern "C" void unoptimized_impl(), unoptimized_command(), unoptimized_marked(), unoptimized_user();
CLWRAP_COMMAND_BEGIN
void command() { int never = 0; if (never) unoptimized_command(); }
CLWRAP_COMMAND_END
CLWRAP_IMPL_BEGIN
void implementation() { int never = 0; if (never) unoptimized_impl(); }
CLWRAP_IMPL_END
CLWRAP_DETAIL_COMMAND void marked() { int never = 0; if (never) unoptimized_marked(); }
void user() { int never = 0; if (never) unoptimized_user(); }
END

# leaves WHICH FLAG...: checks which of the calls are left.
leaves() {
    local left
    "$compiler" -std=c++17 "${strict[@]}" -O2 "${@:2}" -S probe.cpp
    left=$(sed -n 's/.*unoptimized_\([a-z]*\).*/\1/p' probe.s | sort -u | paste -sd ' ')
    [[ $left == "$1" ]] || fail "$compiler ${*:2} does not optimise '$left', where '$1' is expected"
}

compilers=("$CXX")
if command -v clang++ >/dev/null; then compilers+=(clang++); else echo "SKIPPED [Clang's optnone] it is not installed"; fi
for compiler in "${compilers[@]}"; do
    leaves "command impl marked"
    leaves "impl" -DCLWRAP_IMPLEMENTATION
    leaves "" -DCLWRAP_OPTIMIZE_ALL
    leaves "command impl marked user" -DUSER_TURNS_OFF
done
