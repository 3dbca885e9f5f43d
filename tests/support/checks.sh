# shellcheck shell=bash
# Sourced by the tests that are scripts. They run in a folder of their own, outside the source tree.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CXX=${CXX:-c++}
# shellcheck disable=SC2034
strict=(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror -DCLWRAP_ASSERTIONS "-I$root/include")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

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

# Checks that $output holds each of the arguments.
names() {
    local fact
    for fact in "$@"; do
        [[ $output == *"$fact"* ]] || fail "'$fact' is missing from: $output"
    done
}

# Runs a command that must succeed and print nothing, not even a note.
silently() {
    expect 0 "$@"
    [[ -z $output ]] || fail "'$*' printed: $output"
}

without_drivers() {
    mkdir -p "$scratch/no vendors"
    env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS="$scratch/no vendors/" "$@"
}
