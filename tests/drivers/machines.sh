#!/usr/bin/env bash
# The examples on several processes and machines: under MPI, and on two PoCL-Remote servers. matrix.sh calls this.
# shellcheck disable=SC2317  # Functions that run through `logged` look unreachable.
set -euo pipefail
# shellcheck source=tests/drivers/setup.sh
source "$(dirname "$0")/setup.sh"

require_tools

# Open MPI listens on every interface, and so does pocld's peer port, so both get a network of their own.
isolated() {
    local as_root=()
    ((EUID == 0)) || as_root=(--map-root-user)
    unshare "${as_root[@]}" --net bash -c 'ip link set lo up && exec "$@"' isolated "$@"
}

same_under_mpi() {
    local ranks results=()
    for ranks in 1 2 4; do
        results+=("$(OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd POCL_DEVICES="pthread pthread" isolated timeout 300 \
            mpirun --allow-run-as-root --oversubscribe --mca mpi_yield_when_idle 1 -n "$ranks" "$programs/examples/heat_mpi")") || return
    done
    printf '%s\n' "${results[@]}"
    [[ ${results[0]} == *"; 0 cells differ"* && ${results[1]} == "${results[0]}" && ${results[2]} == "${results[0]}" ]]
}

status=0
logged mpi same_under_mpi || status=1
logged pocl-remote isolated "$clwrap_root/tests/drivers/remote.sh" "$drivers/remote" "$programs/examples/several_devices" || status=1
exit $status
