#!/usr/bin/env bash
# Usage: silent_suite.sh SUITE
# Runs the suite's correct programs under CLWRAP_CHECK=all. They must pass, and draw no finding. Tests that are wrong on
# purpose, or that need the checker to be off, are tagged [unchecked].
set -euo pipefail

output=$(mktemp)
trap 'rm -f "$output"' EXIT
status=0
CLWRAP_CHECK=all "$@" '~[unchecked]' '~checker:*' '~[.]' >"$output" 2>&1 || status=$?
if ((status != 0)); then
    cat "$output"
    echo "FAILED: under the checker the suite ended with $status" >&2
    exit 1
fi
if grep -a 'clwrap warning' "$output" | grep -Eav 'cannot be rehearsed|not simulated to its end|install Oclgrind'; then
    echo "FAILED: correct programs drew the warnings above" >&2
    exit 1
fi
grep -a '^All tests passed' "$output"
