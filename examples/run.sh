#!/usr/bin/env bash
# Builds and runs an example:  examples/run.sh [NAME [ARGUMENT...]]
set -euo pipefail
# shellcheck source=cmake/dependencies.sh
source "$(dirname "$0")/../cmake/dependencies.sh"

name=${1:-saxpy}
if [[ ! -f $clwrap_root/examples/$name.cpp ]]; then
    echo "usage: examples/run.sh [NAME [ARGUMENT...]], where NAME is one of:" >&2
    basename -s .cpp "$clwrap_root"/examples/*.cpp | sed 's/^/  /' >&2
    [[ $name == --help || $name == -h ]] && exit 0
    exit 2
fi

case $name in
image_filter) extra=(libstb-dev) ;;
matmul | conjugate_gradients) extra=(libclblast-dev) ;;
heat_mpi) extra=(libopenmpi-dev openmpi-bin) ;;
*) extra=() ;;
esac
require_packages "${clwrap_base_packages[@]}" "${extra[@]}"
configure examples -DCLWRAP_BUILD_EXAMPLES=ON -DCMAKE_BUILD_TYPE=Release
echo "Building $name" >&2
build examples "$name" >/dev/null
exec "$clwrap_root/build/examples/examples/$name" "${@:2}"
