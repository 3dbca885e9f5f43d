#!/usr/bin/env bash
# embedded.sh PROGRAM: the scenarios of embedded.cpp. The path must be absolute.
program=$1
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

status=0
for scenario in shared-memory image tuning log; do
    (silently timeout 20 env -u CLWRAP_DEVICE "$program" $scenario) || status=1
done
exit $status
