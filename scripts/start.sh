#!/bin/sh
# `npm start -- ARGS` runs `deputy ARGS` from this checkout, in the folder where it was typed.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
sh "$root/scripts/with-node.sh" sh "$root/scripts/build.sh"
cd "${INIT_CWD:-.}"
exec sh "$root/scripts/with-node.sh" node "$root/bin/deputy.js" "$@"
