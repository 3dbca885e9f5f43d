#!/usr/bin/env bash
# check.sh HOST PLUGIN...: the scenarios of host.cpp, each in a process of its own. Paths must be absolute.
host=$1
shift
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

# Each goes on after a failure, so that one run shows all.
status=0
quiet() { (silently timeout 100 "$@"); }

fails_event_with_a_warning() {
    expect 0 timeout 100 "$host" borrow-fails-event "$1"
    names "clwrap warning" borrowed
}

# Only the parent reports its two contexts.
forks_with_a_profile() {
    expect 0 timeout 100 env CLWRAP_PROFILE=1 "$host" fork "$1"
    [[ $(grep -c '^clwrap profile of ' <<<"$output") == 2 ]] || fail "a child printed its parent's profile: $output"
}

# These two sleep for seconds, beside the rest.
quiet "$host" borrow-waits "$1" &
sleepers=($!)
fails_event_with_a_warning "$1" &
sleepers+=($!)

for plugin in "$@"; do
    for scenario in arguments both-ways unload-maker unload-user close-with-{context,callback,transfer} wrapped; do
        quiet "$host" "$scenario" "$plugin" || status=1
    done
done
# A thread_local object with a destructor keeps a library loaded, so the main thread alone might hide a fault.
quiet "$host" close-with-context "$1" on-thread || status=1
for scenario in unload-maker unload-user; do
    quiet "$host" $scenario "$1" on-thread || status=1
    quiet env CLWRAP_TRACE=$scenario.json "$host" $scenario "$1" on-thread || status=1
    grep -q '"name":"add"' $scenario.json || { echo "FAILED: the timeline of $scenario has no launch" && status=1; }
    quiet env CLWRAP_CHECK=1 "$host" $scenario "$1" on-thread || status=1
done
quiet "$host" fork "$1" || status=1
(forks_with_a_profile "$1") || status=1

for sleeper in "${sleepers[@]}"; do wait "$sleeper" || status=1; done
exit $status
