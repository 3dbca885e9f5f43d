# shellcheck shell=bash
# Sourced by the scripts that run many checks side by side. A check that fails stops no other, so one run shows all.
# shellcheck source=cmake/dependencies.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../cmake/dependencies.sh"

logs=$clwrap_root/build/logs
mkdir -p "$logs"
failed_jobs=$logs/failed.$$
rm -f "$failed_jobs"

# logged NAME COMMAND...: runs the command with its output in $logs/NAME.log, and says how it went.
logged() {
    local name=$1 status=0 TIMEFORMAT="%0R s (processor: %0U s user, %0S s system)" took
    shift
    took=$({ time "$@" >"$logs/$name.log" 2>&1; } 2>&1) || status=$?
    if ((status == 0)); then
        echo "passed: $name, in $took"
    else
        grep -av ' generated\.$' "$logs/$name.log" | tail -n 150 || true
        echo "FAILED: $name, with status $status, in $took; all of its output is in $logs/$name.log"
        echo "$name" >>"$failed_jobs"
    fi
    return $status
}

# start_job NAME COMMAND...: the same in the background, once a processor is free. Start the longest first.
start_job() {
    while (($(jobs -rp | wc -l) >= clwrap_jobs)); do wait -n || true; done
    logged "$@" &
}

# Waits for all jobs, and fails if one of them did. It repeats their last lines, for those who see only the end.
finish_jobs() {
    wait
    [[ -e $failed_jobs ]] || return 0
    local name
    while read -r name; do tail -n 10 "$logs/$name.log" | sed "s|^|$name: |"; done <"$failed_jobs"
    echo "FAILED: $(paste -sd ' ' "$failed_jobs")"
    rm "$failed_jobs"
    return 1
}
