#!/usr/bin/env bash
# The environment variables, the exit of a process, and the cache under several processes. Takes the scenarios program.
scenarios=$1
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

silently "$scenarios" add
silently env CLWRAP_TRACE=0 "$scenarios" add
[[ -z $(ls -A) ]] || fail "a plain run left files"

expect 3 without_drivers "$scenarios" list
expect 2 without_drivers "$scenarios" add
[[ $output == "$(grep -A3 '^### No driver' "$root/tests/mistakes/messages.md" | tail -1)" ]] || fail "messages.md differs from: $output"

expect 0 env CLWRAP_LOG=info "$scenarios" add
names "clwrap info: using " "clwrap info: built odd"
expect 0 env CLWRAP_PROFILE=1 "$scenarios" add
names "clwrap profile of " "mean us" "  kernel add" "  read" "  build odd"
expect 0 env CLWRAP_PROFILE=1 "$scenarios" exit
names "  kernel add"
silently env CLWRAP_CHECK=1 "$scenarios" add

expect 2 env CLWRAP_TRACE="a trace.json" "$scenarios" exception
names "a slice of 17"
cmake -Dfile="a trace.json" -P "$root/tests/process/check_trace.cmake"

for run in 1 2 3; do silently "$scenarios" statics "$RANDOM$run"; done

# The sanitizers map terabytes, and report the other thread of a forked child as leaked.
if grep -qaE '__(a|t)san_init' "$scenarios"; then
    echo "SKIPPED [a limit on address space; a fork beside a busy thread] not under a sanitizer"
else
    silently "$scenarios" address-limit
    silently "$scenarios" fork
fi

export CLWRAP_CACHE=$scratch/cache
writers=()
for _ in 1 2 3 4 5 6 7 8; do
    "$scenarios" add &
    writers+=($!)
done
for writer in "${writers[@]}"; do wait "$writer" || fail "one of eight processes at once failed"; done
entries=("$CLWRAP_CACHE"/*/*)
((${#entries[@]} == 1)) || fail "eight processes left: ${entries[*]}"
expect 0 env CLWRAP_LOG=debug "$scenarios" add
names "cache hit"

# A limit on the size of files stops the writer midway: by a signal, or with that ignored, as a full disk does.
export CLWRAP_CACHE=$scratch/limited
expect 0 env CLWRAP_LOG=warning "$scenarios" full-disk
names "could not be cached"
[[ -z $(find "$CLWRAP_CACHE" -type f) ]] || fail "a full disk left a file"
ulimit -c 0
expect 153 "$scenarios" killed
[[ -n $(find "$CLWRAP_CACHE" -name '*.binary.*') && -z $(find "$CLWRAP_CACHE" -name '*.binary') ]] || fail "the writer was not killed midway"
expect 0 env CLWRAP_LOG=debug "$scenarios" add
names "cache miss" "cached as"
