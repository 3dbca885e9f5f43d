#!/usr/bin/env bash
# Mistakes that must not compile, each with the message that the manual shows.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

compile() {
    cat >use.cpp <<END
#include <clwrap/clwrap.hpp>
using namespace clwrap;
void use(Kernel kernel, std::vector<float>& x, const std::vector<float>& constant) { $1; }
END
    "$CXX" -std=c++17 "-I$root/include" -fsyntax-only use.cpp
}

refused() {
    expect 1 compile "$2"
    local row
    row=$(grep -F "| $1 |" "$root/docs/errors.md") || fail "the manual has no row for $1"
    row=${row#*"| $1 | \`"}
    names "${row%\` |}"
}

expect 0 compile 'kernel(1, in(constant), out(x), in(std::vector<int>(1))); kernel.bind(in(span(x.data(), 1)))'
expect 1 "$CXX" -std=c++14 -Wfatal-errors "-I$root/include" -fsyntax-only use.cpp
names "clwrap needs C++17"
refused 'a host pointer' 'kernel(1, x.data())'
refused 'a container' 'kernel.bind(x)'
refused "a \`bool\`" 'kernel(1, true)'
refused "\`out(constant)\`" 'kernel(1, out(constant))'
refused "\`bind(in(temporary))\`" 'kernel.bind(in(std::vector<int>(1)))'
refused "memory of \`long double\`" 'kernel(1, in(std::vector<long double>(1)))'
refused "\`after(native_event)\`" 'after(cl_event{})'

printf '#include <clwrap/clhpp.hpp>\nvoid use(clwrap::Kernel kernel, cl::Image2D image) { kernel(1, image); }\n' >use.cpp
expect 1 "$CXX" -std=c++17 "-I$root/include" -fsyntax-only use.cpp
names "pass an image or a sampler of CLHPP's through from_clhpp"
