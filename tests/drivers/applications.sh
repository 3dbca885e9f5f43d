#!/usr/bin/env bash
# applications.sh clang|wine: tests/applications built in another way than tests/run.sh does. matrix.sh and systems.sh call this.
set -euo pipefail
# shellcheck source=tests/drivers/setup.sh
source "$(dirname "$0")/setup.sh"

sources=$clwrap_root/tests/applications
folder=$clwrap_root/build/applications-$1
mkdir -p "$folder"
cd "$folder"
export OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd

# Everything is hidden, the host too, and each library loads OpenCL at run time.
with_clang() {
    require_packages clang
    local name compile=(clang++ "${strict[@]}" -fPIC -fvisibility=hidden -DCLWRAP_DYNAMIC_LOAD -pthread)
    "${compile[@]}" -c "$sources/module.cpp"
    for name in first second plugin; do
        "${compile[@]}" -shared -DENTRY=${name}_module "$sources/entry.cpp" module.o -ldl -o "lib$name.so"
    done
    "${compile[@]}" "$sources/host.cpp" module.o "$folder"/lib{first,second}.so -lOpenCL -ldl -o host
    "$sources/check.sh" "$folder/host" "$folder/libplugin.so"
}

# The DLLs share the C++ runtime, as they must to pass objects. Wine's OpenCL has no callbacks, and Windows no fork.
under_wine() {
    require_packages "${wine_packages[@]}"
    local name scenario library status=0 compiler=x86_64-w64-mingw32-g++-posix
    library=$(wine_opencl)
    local compile=("$compiler" "${strict[@]}" "-Wa,-mbig-obj" -isystem "$(portable_headers)")
    "${compile[@]}" -c "$sources/module.cpp" -o module.o
    for name in first second plugin; do
        "${compile[@]}" -shared -DENTRY=${name}_module "$sources/entry.cpp" module.o "$library" -o "$name.dll"
    done
    "${compile[@]}" "$sources/host.cpp" module.o first.dll second.dll "$library" -o host.exe
    for name in libstdc++-6 libgcc_s_seh-1 libwinpthread-1; do ln -sf "$($compiler -print-file-name=$name.dll)" .; done
    use_wine
    for scenario in arguments both-ways unload-maker unload-user close-with-{context,transfer} wrapped; do
        bounded wine host.exe "$scenario" plugin.dll || { echo "FAILED: the scenario $scenario" && status=1; }
    done
    wineserver --wait
    return $status
}

case $1 in
clang) with_clang ;;
wine) under_wine ;;
*) exit 2 ;;
esac
