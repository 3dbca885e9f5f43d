#!/usr/bin/env bash
# environment.sh INTERFACE SINGLE: each environment variable has its effect on those two programs.
# shellcheck source=tests/released/1.0/check.sh
source "$(dirname "$0")/check.sh"
program=$1 single=$2

entries() { find . -path "./$1/*" -name '*.binary' | wc -l; }

expect 0 "$program" device
device=$output
expect 0 env "CLWRAP_DEVICE=:${device%%:*}:0" "$program" device
[[ $output == "$device" ]] || fail "CLWRAP_DEVICE picked $output"
expect 3 env "CLWRAP_DEVICE=no such device" "$program" device

for variable in OMPI_COMM_WORLD_LOCAL_RANK MV2_COMM_WORLD_LOCAL_RANK MPI_LOCALRANKID SLURM_LOCALID; do
    expect 0 env "POCL_DEVICES=${POCL_DEVICES:-pthread pthread}" $variable=1 "$program" rank
    read -r index count <<<"$output"
    ((index == 1 % count)) || fail "$variable=1 picked device $index of $count"
done

expect 0 "$program" launch
[[ -z $output && $(entries user) == 0 ]] || fail "unasked, it cached or printed: $output"
expect 0 env CLWRAP_LOG=warning "$program" launch
[[ $output != *"$device"* ]] || fail "CLWRAP_LOG=warning tells of the device"
for level in info debug; do
    expect 0 env CLWRAP_LOG=$level "$program" launch
    [[ $output == *"$device"* ]] || fail "CLWRAP_LOG=$level does not name the device: $output"
done

expect 0 env CLWRAP_PROFILE=1 "$program" launch
[[ $output == *scale* ]] || fail "the profile lacks the kernel: $output"
expect 0 env CLWRAP_TRACE=timeline.json "$program" launch
grep -q '"scale"' timeline.json || fail "the timeline lacks the kernel"
expect 0 env CLWRAP_CHECK=1 "$program" overrun

expect 0 env CLWRAP_CACHE=0 "$program" cache
(($(entries user) == 0)) || fail "CLWRAP_CACHE=0 cached"
expect 0 env CLWRAP_CACHE=chosen "$program" launch
(($(entries chosen) == 1)) || fail "CLWRAP_CACHE=DIR did not cache there"
expect 0 env CLWRAP_CACHE=1 "$program" launch
(($(entries user) == 1)) || fail "CLWRAP_CACHE=1 did not cache in XDG_CACHE_HOME"
expect 0 env -u XDG_CACHE_HOME "HOME=$scratch/home" "$program" cache
(($(entries home/.cache) == 1)) || fail "cache() did not cache in HOME"

expect 0 env CLWRAP_LIBRARY=libOpenCL.so.1 "$single"
expect 3 env "CLWRAP_LIBRARY=$scratch/absent.so" "$single"
