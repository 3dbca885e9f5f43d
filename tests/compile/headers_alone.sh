#!/usr/bin/env bash
# Each header compiles alone. .ci/lint calls this.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

compile=(clang++ -std=c++17 "${strict[@]}" -Wno-undefined-inline -Wno-undefined-func-template -fsyntax-only)
status=0
while read -r header; do
    "${compile[@]}" -DCLWRAP_COMPILED -include "$header" -xc++ /dev/null || status=1
done < <(find "$root/include" -name '*.hpp' -not -path '*/impl/*')

# The implementation's files are many, so the standard headers and the interface are compiled beforehand.
grep -rhE '^#include <[a-z_]+>' "$root/include/clwrap" | sort -u >standard.hpp
silently clang++ -std=c++17 "${strict[@]}" -fpch-instantiate-templates -x c++-header standard.hpp -o standard.pch
while read -r header; do
    # A file may hold a Ref to a state that a later file defines. Any other error is a missing include.
    missing=$("${compile[@]}" -w -ferror-limit=0 -include-pch standard.pch -include "$header" -xc++ /dev/null 2>&1 |
        grep 'error: ' | grep -v 'counted.hpp:.*incomplete type' || true)
    [[ -z $missing ]] || { echo "${header#"$root/"} lacks an include: $missing" && status=1; }
done < <(find "$root/include/clwrap/impl" -name '*.hpp')
exit $status
