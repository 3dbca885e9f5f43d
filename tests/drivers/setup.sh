# shellcheck shell=bash
# Sourced by the scripts that run on more drivers than the default one.
# shellcheck source=cmake/dependencies.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../cmake/dependencies.sh"

# Large and slow to fetch, so they are shared by all checkouts.
drivers=${CLWRAP_DRIVERS:-${XDG_CACHE_HOME:-$HOME/.cache}/clwrap-drivers}
# shellcheck disable=SC2034
programs=$clwrap_root/build/tests
logs=$clwrap_root/build/driver-logs
mkdir -p "$logs"
unset OCL_ICD_FILENAMES CLWRAP_DEVICE POCL_DEVICES

# Installs conda-forge's packages into $drivers/NAME, unless that is done.
require_from_conda_forge() {
    local folder=$drivers/$1
    shift
    [[ $(cat "$folder/installed" 2>/dev/null) != "$*" ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "This needs micromamba on the PATH, to install from conda-forge: $*" >&2
        return 1
    fi
    echo "Installing with micromamba into $folder: $*"
    rm -rf "$folder"
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@"
    echo "$*" >"$folder/installed"
}

# A driver that hangs must not hold up the others.
bounded() { timeout --kill-after=10 400 "$@"; }

# Runs a command with its output in $logs/NAME.log, and says how it went.
logged() {
    local name=$1 status=0 start=$SECONDS
    shift
    "$@" >"$logs/$name.log" 2>&1 || status=$?
    if ((status == 0)); then
        echo "passed: $name, in $((SECONDS - start)) s"
    else
        grep -v ' generated\.$' "$logs/$name.log" | tail -n 80
        echo "FAILED: $name, with status $status"
    fi
    return $status
}
