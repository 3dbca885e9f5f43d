#!/usr/bin/env bash
# Runs a program under the checker, which must neither throw nor warn:  checked.sh PROGRAM [ARGUMENT...]
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

expect 0 env -u CLWRAP_LOG CLWRAP_CHECK=all "$@"
[[ $output != *"clwrap warning"* ]] || fail "'$*' drew a warning: $output"
echo "$output"
