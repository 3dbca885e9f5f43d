#!/usr/bin/env bash
# run.sh COMMAND...: runs the command with the worst-case layer as its only OpenCL driver. README.md has the variables.
set -euo pipefail
layer=${WORST_CASE_LAYER:-$(dirname "$0")/../../build/tests/tests/libworst_case.so}
if [[ ! -f $layer ]]; then
    echo "There is no $layer. Build the target worst_case, as tests/run.sh does, or set WORST_CASE_LAYER." >&2
    exit 2
fi

vendors=$(mktemp -d)
trap 'rm -rf "$vendors"' EXIT
realpath "$layer" >"$vendors/worst_case.icd"
unset OCL_ICD_FILENAMES CLWRAP_DEVICE
OCL_ICD_VENDORS=$vendors/ "$@"
