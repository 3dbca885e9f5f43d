#!/usr/bin/env bash
# Checks clwrap's verdict on each of darktable's kernels against Clang's call graph. It fails if a kernel is said not to
# reach something that it does. Needs clang, and apt-get to fetch Debian's package, which it unpacks under build/.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$here/../../build/call-graph
kernels=$work/package/usr/share/darktable/kernels
mkdir -p "$work"
cd "$work"

if [[ ! -d $kernels ]]; then
    apt-get download darktable
    dpkg-deb --extract darktable_*.deb package
fi
"${CXX:-c++}" -std=c++17 "-I$here/../../include" "$here/judge_kernels.cpp" -o judge_kernels -lOpenCL -pthread

for file in "$kernels"/*.cl; do
    "${CLANG:-clang}" -x cl -cl-std=CL1.2 -target spir64 -Xclang -finclude-default-header -w -O0 -fgnu89-inline \
        -S -emit-llvm "$file" -o program.ll
    awk -f "$here/call_graph.awk" program.ll >truth
    mapfile -t names < <(cut -d ' ' -f 1 truth)
    ./judge_kernels "$file" "" "${names[@]}" | paste -d ' ' truth -
done >verdicts

awk '
    { free += !$2; judged_free += !$7 }
    $1 != $6 || $2 > $7 || $3 > $8 || $4 > $9 || $5 > $10 { print "UNSOUND: " $0; ++unsound }
    END {
        printf "%d kernels; %d cannot tell their groups, and clwrap finds %d; %d unsound\n", NR, free, judged_free, unsound
        exit unsound != 0 || NR == 0
    }' verdicts
