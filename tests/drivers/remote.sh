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

output=$(POCL_DEVICES="remote remote" POCL_REMOTE0_PARAMETERS=127.0.0.1:12000/0 POCL_REMOTE1_PARAMETERS=127.0.0.1:12010/0 timeout 200 "$program")
echo "$output"
[[ $output == *"0 counts on 2 devices differ"* ]]
