#!/bin/sh
# Installs the locked dependencies of the package in $1 unless they are current. Further arguments go to npm.
set -eu
cd "$1"
shift
if [ ! -f node_modules/.package-lock.json ] || [ -n "$(find package-lock.json -newer node_modules/.package-lock.json)" ]; then
  # Under `npm pack` or `npm install -g`, npm hands its own flags down through the environment.
  npm ci --include=dev --no-global --no-dry-run --no-json --loglevel=error "$@" >&2
fi
