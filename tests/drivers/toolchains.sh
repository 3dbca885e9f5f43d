#!/usr/bin/env bash
# The headers beside other libraries' macros, on libc++, and for other processors. matrix.sh calls this.
# shellcheck disable=SC2317  # Functions that run through `logged` look unreachable.
set -euo pipefail
# shellcheck source=tests/drivers/setup.sh
source "$(dirname "$0")/setup.sh"

require_packages "${toolchain_packages[@]}"
folder=$clwrap_root/build/toolchains
mkdir -p "$folder"
cd "$folder"
headers=$(portable_headers)

# The file's own stand-ins for the macros of <windows.h> are left out, since here the real ones come first.
sed '/^\/\/ NOLINTBEGIN/,/^\/\/ NOLINTEND/d' "$clwrap_root/tests/compile/everything.cpp" >everything.cpp
compiles() { "$@" "${strict[@]}" -fsyntax-only everything.cpp; }

# Qt first, as it demands of its users.
after_qt_and_x11() {
    local qt
    qt=$(pkg-config --variable=includedir Qt5Core)
    compiles clang++ -fPIC -isystem "$qt" -include QtCore/QtCore -include X11/Xlib.h -include X11/Xutil.h
}

# A whole program, on the test driver, which needs no 32-bit OpenCL to be installed.
runs_with_32_bits() {
    local tests=$clwrap_root/tests
    echo 'int main() {}' | i686-linux-gnu-g++ -static -x c++ - -o empty || return
    if ! ./empty; then
        echo "SKIPPED [running with 32 bits] this kernel runs no 32-bit programs"
        return
    fi
    i686-linux-gnu-g++ "${strict[@]}" -fno-exceptions -isystem "$headers" -static -pthread -o embedded \
        "$tests"/applications/{embedded,static_loader}.cpp "$tests"/test_driver/*_calls.cpp &&
        "$tests/applications/embedded.sh" "$folder/embedded"
}

# Shows which names are tried. No compiler for Android has seen the code.
tries_android_names() {
    local message
    clang++ "${strict[@]}" -D__ANDROID__ -DCLWRAP_DYNAMIC_LOAD "$clwrap_root/tests/drivers/android_names.cpp" -pthread -ldl -o android_names &&
        message=$(env -u CLWRAP_LIBRARY ./android_names) || return
    echo "$message"
    [[ $message == *libOpenCL.so* && $message == *libGLES_mali.so* ]]
}

start_job x86-32-run runs_with_32_bits
start_job after-qt-and-x11 after_qt_and_x11
start_job after-windows compiles x86_64-w64-mingw32-g++-posix -isystem "$headers" -include windows.h
start_job libc++ compiles clang++ -stdlib=libc++
start_job x86-32 compiles i686-linux-gnu-g++ -isystem "$headers"
start_job arm-64 compiles aarch64-linux-gnu-g++ -isystem "$headers"
start_job android-names tries_android_names
finish_jobs
grep -a '^SKIPPED' "$logs/x86-32-run.log" || true
