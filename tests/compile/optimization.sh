#!/usr/bin/env bash
# GCC leaves a header-only implementation unoptimised, unless CLWRAP_OPTIMIZE_ALL is defined. It optimises the user's
# code that follows, and an implementation that is compiled once.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

if [[ $("$CXX" -dM -E -xc++ /dev/null) == *__clang__* ]]; then
    echo "SKIPPED [CLWRAP_OPTIMIZE_ALL] the pragma is for GCC"
    exit 0
fi

# An optimiser removes each call of these two.
cat >probe.cpp <<'END'
#include <clwrap/detail/namespace.hpp>
extern "C" void unoptimized_implementation(), unoptimized_user();
CLWRAP_IMPL_BEGIN
void implementation() { int never = 0; if (never) unoptimized_implementation(); }
CLWRAP_IMPL_END
void user() { int never = 0; if (never) unoptimized_user(); }
END
# calls_left FLAG...
calls_left() { "$CXX" -std=c++17 "${strict[@]}" -O2 "$@" -S probe.cpp -o - | grep -o 'unoptimized_[a-z]*' | sort -u; }
pragmas() { "$CXX" -std=c++17 "${strict[@]}" -O2 "$@" -E -xc++ - <<<'#include <clwrap/clwrap.hpp>' | grep -c '^#pragma GCC optimize'; }

[[ $(calls_left) == unoptimized_implementation ]] || fail "by default these calls are left: $(calls_left)"
(($(pragmas) > 0)) || fail "the implementation has no pragma"
for macro in CLWRAP_OPTIMIZE_ALL CLWRAP_IMPLEMENTATION; do
    [[ -z $(calls_left -D$macro) && $(pragmas -D$macro) == 0 ]] || fail "$macro leaves the pragma on"
done
