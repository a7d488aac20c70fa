#!/bin/sh
# `npm start -- ARGS` runs `deputy ARGS` from this checkout, in the folder where it was typed.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
sh "$root/scripts/with-node.sh" sh "$root/scripts/build.sh"
typed_in=${INIT_CWD:-$PWD}
cd "$root"
. scripts/programs.sh
if [ "${1:-}" = demo ] && [ "$(uname)" = Linux ] && ! { command -v bwrap && command -v socat; } >/dev/null; then
  echo "Installing the sandbox: bubblewrap and socat" >&2
  # The demo also runs without them, and says so.
  from_conda programs bubblewrap socat || from_debian bubblewrap socat || true
fi
cd "$typed_in"
exec sh "$root/scripts/with-node.sh" node "$root/bin/deputy.js" "$@"
