#!/usr/bin/env bash
# Each header compiles alone. .ci/lint calls this.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

while read -r header; do
    silently clang++ -std=c++17 "${strict[@]}" -Wno-undefined-inline -Wno-undefined-func-template -fsyntax-only \
        -DCLWRAP_COMPILED -include "$header" -xc++ /dev/null
done < <(find "$root/include" -name '*.hpp' -not -path '*/impl/*')

# check FOLDER: of the headers under FOLDER/clwrap. That way the implementation's would take minutes. So each becomes a
# submodule for Clang, which reads it once, and lets it see only those of clwrap's headers that it includes.
check() {
    local library
    library=$(dirname "$(clang++ -M -xc++ - <<<'#include <vector>' | grep -oE '/[^ ]*/vector( |$)' | head -n 1)")
    {
        echo 'module standard [system] {'
        grep -rhoP '^#include <\K[a-z_]+(?=>)' "$1/clwrap" | sort -u |
            awk -v folder="$library" '{ print "header \"" folder "/" $0 "\"" }'
        echo 'export * } module clwrap {'
        find "$1/clwrap" -name '*.hpp' -not -name clhpp.hpp | sort | awk '{ print "module h" NR " { header \"" $0 "\" export * }" }'
        echo '}'
    } >module.modulemap
    clang++ -std=c++17 "-I$1" -w -DCLWRAP_ASSERTIONS -fsyntax-only -fmodules -fno-implicit-module-maps "-fmodules-cache-path=$scratch/cache" \
        "-fmodule-map-file=$scratch/module.modulemap" -Xclang -fmodules-local-submodule-visibility -xc++ - <<<'#include <clwrap/clwrap.hpp>'
}

silently check "$root/include"

# The check can fail: here a header uses what another has included before it.
mkdir -p faulty/clwrap
printf '#include <vector>\nstruct First {};\n' >faulty/clwrap/a.hpp
echo 'inline First second;' >faulty/clwrap/b.hpp
printf '#include "a.hpp"\n#include "b.hpp"\n' >faulty/clwrap/clwrap.hpp
rm -rf cache
expect 1 check "$scratch/faulty"
names "b.hpp" First
