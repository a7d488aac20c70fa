#!/bin/sh
# Runs a command with Node 24.16 or later and this checkout's dependencies, installing whichever is missing.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)

node_is_new_enough() {
  node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a > 24 || (a === 24 && b >= 16) ? 0 : 1)' 2>/dev/null
}

if ! node_is_new_enough; then
  PATH="$root/.tools/node/bin:$root/.tools/npm-node/node_modules/node/bin:$PATH"
  if ! node_is_new_enough && command -v micromamba >/dev/null; then
    echo "Installing Node 24 from conda-forge into .tools/" >&2
    micromamba create -q -y -p "$root/.tools/node" --override-channels -c conda-forge 'nodejs>=24.16,<25' >&2 || true
    hash -r
  fi
  if ! node_is_new_enough; then
    echo "Installing Node 24 from npm into .tools/" >&2
    mkdir -p "$root/.tools/npm-node"
    echo '{ "private": true, "allowScripts": { "node": true } }' >"$root/.tools/npm-node/package.json"
    npm install --prefix "$root/.tools/npm-node" --no-ignore-scripts node@24.24.0 >&2
    hash -r
  fi
  node_is_new_enough || { echo "Could not get Node 24.16 or later. Install it and run this again." >&2; exit 1; }
fi

sh "$root/scripts/dependencies.sh" "$root" --ignore-scripts
export PATH="$root/node_modules/.bin:$PATH"
exec "$@"
