#!/usr/bin/env bash
# all.sh: plants every fault in every kernel, under each version of OpenCL C, on PoCL and Intel's CPU runtime.
# It also gives Intel's runtime the checker's tests that ctest runs on one driver only. Run `tests/run.sh --slow` first.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/drivers/setup.sh
source "$here/../drivers/setup.sh"

require_packages oclgrind
require_conda_drivers
planted=$programs/tests/planted
status=0
OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd bounded "$planted" "$here/kernels" || status=1
on_driver intel "$planted" "$here/kernels" || status=1
on_driver intel "$programs/tests/suite" "[once]" || status=1
exit $status
