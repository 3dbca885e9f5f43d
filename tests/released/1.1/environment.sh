#!/usr/bin/env bash
# environment.sh ADDITIONS: the environment variables that release 1.1 added have their effect on that program.
# shellcheck source=tests/released/1.0/check.sh
source "$(dirname "$0")/../1.0/check.sh"
unset CLWRAP_TUNE
program=$1

expect 0 env CLWRAP_CHECK=all "$program" overrun
expect 0 env CLWRAP_CHECK=all "$program" unwritten
[[ $output == *copy* ]] || fail "without a log, the checker's warning is not on standard error: $output"

# The debug log says why a kernel is left alone.
expect 0 env CLWRAP_LOG=debug "$program" launch
tuned=$(grep -c scale <<<"$output" || true)
expect 0 env CLWRAP_LOG=debug CLWRAP_TUNE=0 "$program" launch
(($(grep -c scale <<<"$output") > tuned)) || fail "CLWRAP_TUNE=0 does not leave the kernel alone: $output"
