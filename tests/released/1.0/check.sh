# shellcheck shell=bash
# Sourced by the scripts here. They run in a folder of their own, with none of clwrap's variables set but CLWRAP_DEVICE.
set -euo pipefail
unset CLWRAP_LOG CLWRAP_CACHE CLWRAP_PROFILE CLWRAP_TRACE CLWRAP_CHECK CLWRAP_LIBRARY
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# expect STATUS COMMAND...: runs the command, and leaves all that it printed in $output.
expect() {
    local wanted=$1 status=0
    shift
    output=$("$@" 2>&1) || status=$?
    ((status == wanted)) || fail "'$*' ended with $status, not $wanted: $output"
}

# The drivers' own caches stay where they are when the user's cache folder moves.
export POCL_CACHE_DIR=${POCL_CACHE_DIR:-${XDG_CACHE_HOME:-${HOME:-$scratch}/.cache}/pocl/kcache}
export XDG_CACHE_HOME=$scratch/user
