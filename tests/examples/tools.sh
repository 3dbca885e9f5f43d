#!/usr/bin/env bash
# The examples that take arguments, and the length of those that promise to be short. Takes the folder of the programs.
programs=$1
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

checked() { bash "$root/tests/examples/checked.sh" "$@"; }

expect 0 checked "$programs/device_info"
names "compute units" "is picked, as the best match"
expect 1 "$programs/device_info" "custom:acme"
names "no OpenCL device matches" "does not have type custom"
expect 2 "$programs/device_info" a:b:c:d
expect 2 "$programs/device_info" --verbose
expect 0 "$programs/device_info" --help

mkdir "my headers"
echo 'typedef TYPE real;' >"my headers/real.h"
printf '#include <real.h>\nkernel void scale(global real* x, real a) { *x *= FACTOR; }\n' >scale.cl
expect 0 checked "$programs/check_kernel" scale.cl -I "my headers" -DTYPE=float -D "FACTOR=a + 1"
names "scale(global real* x, real a)"
expect 1 "$programs/check_kernel" scale.cl "-Imy headers" -DTYPE=float
names $'\nscale.cl:2:51: error: '
expect 1 "$programs/check_kernel" absent.cl
expect 2 "$programs/check_kernel"
expect 2 "$programs/check_kernel" scale.cl -D
expect 3 without_drivers "$programs/check_kernel" scale.cl
expect 0 "$programs/check_kernel" --help

expect 0 env POCL_DEVICES="pthread pthread" CLWRAP_DEVICE=cpu:portable "$programs/several_devices"
names "0 counts on 2 devices differ"

expect 0 "$programs/bfs" 1
names "1 of 1 vertices"
for wrong in 0 -5 12x 99999999999; do
    expect 1 "$programs/bfs" "$wrong"
    names "'$wrong' is not a number from 1 to"
done
expect 1 "$programs/path_tracer" absent/picture.ppm 96 1
names "cannot write absent/picture.ppm"

if [[ -x $programs/image_filter ]]; then
    expect 0 "$programs/heat" plate.ppm 20
    expect 0 "$programs/image_filter" plate.ppm once.png
    expect 0 checked "$programs/image_filter" once.png twice.png
    names "wrote twice.png, 257 x 193"
    expect 1 "$programs/image_filter" scale.cl out.png
    names "cannot read scale.cl"
else
    echo "SKIPPED [image_filter] its package is not installed"
fi

# Host lines: all but blank lines, comments, includes and kernel text.
for limit in saxpy:10 heat:25 bfs:25 nbody:28 stream:25; do
    lines=$(sed '/R"($/,/)");$/{/R"($/!d}' "$root/examples/${limit%:*}.cpp" | grep -cvE '^\s*($|//|#include)')
    ((lines <= ${limit#*:})) || fail "${limit%:*} has $lines host lines"
    echo "${limit%:*}: $lines host lines"
done
