#!/usr/bin/env bash
# checked.sh PROGRAM [ARGUMENT...]: runs a program under the checker, which must neither throw nor warn. It does so once
# with Oclgrind on the PATH, and once without.
set -uo pipefail

run_checked() {
    local output status=0
    output=$(env -u CLWRAP_LOG CLWRAP_CHECK=all "$@" 2>&1) || status=$?
    echo "$output"
    if grep -a 'clwrap warning' <<<"$output" | grep -aqv 'install Oclgrind'; then
        echo "FAILED: '$*' drew a warning" >&2
        return 1
    fi
    return $status
}

run_checked "$@" || exit
if ! command -v oclgrind-kernel >/dev/null; then
    echo "SKIPPED [examples under the checker with Oclgrind] it is not installed"
    exit 0
fi
run_checked "$(dirname "$0")/../support/without_oclgrind.sh" "$@"
