#!/usr/bin/env bash
# saxpy from the single header, at -O2, with and without tools: it runs, and has the size that sizes.txt gives. So growth
# is a choice, which shows in a commit. With --update, this writes the single header and that file.
update=${1:-}
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
figures=$root/tests/packaging/sizes.txt

[[ $update != --update ]] || cmake -P "$root/cmake/single_header.cmake"
mkdir clwrap
cp "$root/include/single/clwrap.hpp" clwrap/
cp "$root/examples/saxpy.cpp" .
silently "$CXX" -std=c++17 -Wall -Wextra -O2 -s -I . saxpy.cpp -lOpenCL -o with_tools
silently "$CXX" -std=c++17 -Wall -Wextra -O2 -s -I . -DCLWRAP_NO_TOOLS saxpy.cpp -lOpenCL -o without_tools
for program in with_tools without_tools; do
    expect 0 ./$program
    names "y[0] = 5"
done

for function in posix_spawn sigaction; do
    [[ $(nm -Du with_tools) == *$function* ]] || fail "the tools no longer import $function, so its absence shows nothing"
    [[ $(nm -Du without_tools) != *$function* ]] || fail "without tools, the program imports $function"
done

ulimit -c 0
for variable in CLWRAP_CHECK={1,all,strict,nan} CLWRAP_PROFILE=1 CLWRAP_TRACE=1; do
    expect 134 env "$variable" ./without_tools
    names CLWRAP_NO_TOOLS
done
expect 0 env CLWRAP_CHECK=0 CLWRAP_PROFILE=0 CLWRAP_TRACE=0 ./without_tools

# A distribution's patches to one version of a compiler seldom change its code.
compiler="$("$CXX" --version | sed -E 's/^[^ ]* \(([A-Za-z]+)[^)]*\)/\1 GCC/; q') for $("$CXX" -dumpmachine)"
cat >measured.txt <<END
Bytes of examples/saxpy.cpp, header-only, at -O2 and stripped. Written by tests/packaging/weight.sh --update.
compiler: $compiler
with tools: $(wc -c <with_tools)
with CLWRAP_NO_TOOLS: $(wc -c <without_tools)
END
if [[ $update == --update ]]; then
    tee "$figures" <measured.txt
elif ! grep -qxF "compiler: $compiler" "$figures"; then
    echo "SKIPPED [the program's size] the figures are of $(sed -n 's/^compiler: //p' "$figures"), and this is $compiler"
else
    diff "$figures" measured.txt || fail "the program's size has changed. If that is meant, run tests/packaging/weight.sh --update"
fi
