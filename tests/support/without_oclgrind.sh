#!/usr/bin/env bash
# without_oclgrind.sh COMMAND...: runs the command with all programs of the PATH but oclgrind-kernel.
set -euo pipefail

# Its folder cannot simply be left out, since drivers need other programs there, such as the linker.
others=$(mktemp -d)
trap 'rm -rf "$others"' EXIT
IFS=: read -ra folders <<<"$PATH"
for folder in "${folders[@]}"; do
    # This fails for names that an earlier folder has.
    [[ $folder != /* ]] || ln -s "$folder"/* "$others" 2>/dev/null || true
done
rm -f "$others/oclgrind-kernel"
PATH=$others "$@"
