#!/usr/bin/env bash
# Adds the suite's runs on the other drivers to the counts in build/coverage, and lists the lines that nothing reached.
# tests/run.sh --coverage calls this.
set -euo pipefail
# shellcheck source=tests/drivers/setup.sh
source "$(dirname "$0")/setup.sh"

require_other_drivers gcovr
for name in pocl-7 intel oclgrind rusticl; do
    logged coverage-$name on_driver $name "$clwrap_root/build/coverage/tests/suite"
done
gcovr -j "$clwrap_jobs" --root "$clwrap_root/include/clwrap/impl" "$clwrap_root/build/coverage"
