#!/usr/bin/env bash
# Runs a program under the checker, which must neither throw nor warn:  checked.sh PROGRAM [ARGUMENT...]
set -uo pipefail

output=$(env -u CLWRAP_LOG CLWRAP_CHECK=all "$@" 2>&1)
status=$?
echo "$output"
if [[ $output == *"clwrap warning"* ]]; then
    echo "FAILED: '$*' drew a warning" >&2
    exit 1
fi
exit $status
