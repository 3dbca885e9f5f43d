#!/usr/bin/env bash
# Intel's GPU runtime, with a Tiger Lake that it simulates by writing commands to a file. matrix.sh calls this.
#
# The compiler and the runtime are the real ones. So this shows that programs build from source, binaries, the cache
# and SPIR-V; what their logs, signatures and probed types are; and that the runtime accepts the launches that clwrap
# lets through. No kernel runs, so it shows nothing of results, the order of commands, or speed.
set -euo pipefail
# shellcheck source=tests/drivers/setup.sh
source "$(dirname "$0")/setup.sh"

require_packages intel-opencl-icd "${simulator_packages[@]}"
folder=$clwrap_root/build/simulator
mkdir -p "$folder"
cd "$folder"
trap 'rm -f ./*.aub' EXIT

clang-14 -cl-std=CL1.2 -target spir64 -O2 -emit-llvm -c "$clwrap_root/tests/drivers/unsigned.cl" -o unsigned.bc
llvm-spirv-14 unsigned.bc -o unsigned.spv

export OCL_ICD_VENDORS=/etc/OpenCL/vendors/intel.icd CLWRAP_TEST_SPIRV=unsigned.spv
export NEOReadDebugKeys=1 SetCommandStreamReceiver=1 ProductFamilyOverride=tgllp AUBDumpCaptureFileName=commands.aub
status=0
bounded "$programs/tests/simulator_suite" || status=1
bounded "$programs/tests/suite" --warn NoTests '[compiler]' || status=1
exit $status
