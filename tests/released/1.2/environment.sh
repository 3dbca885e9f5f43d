#!/usr/bin/env bash
# environment.sh PROGRAM: the variables and words that release 1.2 added have their effect on order_and_checks.cpp.
# shellcheck source=tests/released/1.0/check.sh
source "$(dirname "$0")/../1.0/check.sh"
unset CLWRAP_SAVE CLWRAP_STAGING CLWRAP_OCLGRIND
program=$1

expect 0 env CLWRAP_CHECK=' "Strict,NaN" ' CLWRAP_OCLGRIND=off CLWRAP_SAVE=1 "$program" findings
[[ -f clwrap-launches/root-1/replay.sh ]] || fail "CLWRAP_SAVE=1 has not saved the launch"

expect 0 env CLWRAP_STAGING=force CLWRAP_TRACE=yes "$program" transfers
[[ -s trace.json ]] || fail "CLWRAP_TRACE=yes has not written trace.json"
expect 0 env CLWRAP_STAGING=0 CLWRAP_TRACE=./on CLWRAP_CHECK= "$program" transfers
[[ -s on ]] || fail "CLWRAP_TRACE=./on has not written that file"
