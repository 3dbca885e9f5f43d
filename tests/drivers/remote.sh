#!/usr/bin/env bash
# remote.sh POCL_PREFIX PROGRAM: runs the several-device example on two servers on loopback, in a network namespace.
set -euo pipefail
prefix=$1 program=$2
export OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors/

servers=()
trap 'kill -KILL "${servers[@]}" 2>/dev/null || true' EXIT
# Each server takes three ports.
for port in 12000 12010; do
    POCL_DEVICES=cpu "$prefix/bin/pocld" -a 127.0.0.1 -p $port &
    servers+=($!)
    for _ in {1..300}; do
        [[ -z $(ss -Hltn "sport = :$port") ]] || break
        sleep 0.1
    done
done

# The driver's sending thread writes to its caller's stack after it has sent, when the caller may have its reply and have
# returned. On one processor, under first-in first-out scheduling, no other thread of the client can run in between.
processor=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
without_race=(taskset --cpu-list "$processor" chrt --fifo 1)
if ! "${without_race[@]}" true; then
    echo "Real-time scheduling is not allowed here, so on a busy machine the driver may crash the client."
    without_race=()
fi

export POCL_DEVICES="remote remote" POCL_REMOTE0_PARAMETERS=127.0.0.1:12000/0 POCL_REMOTE1_PARAMETERS=127.0.0.1:12010/0
output=$(timeout 200 "${without_race[@]}" "$program") || { echo "The client ended with status $?, after: $output" && exit 1; }
echo "$output"
grep -q '^0 counts on 2 devices differ' <<<"$output"
