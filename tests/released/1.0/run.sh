#!/usr/bin/env bash
# run.sh PROGRAM: runs one of the programs in an empty folder.
# shellcheck source=tests/released/1.0/check.sh
source "$(dirname "$0")/check.sh"

"$1"
