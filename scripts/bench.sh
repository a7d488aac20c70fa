#!/bin/sh
# `npm run bench` runs every benchmark, and `npm run bench -- NAME [ARGS]` one of bench/NAME.ts.
set -eu
cd "$(dirname "$0")/.."
exec sh scripts/with-node.sh sh scripts/test-programs.sh sh -c '
  sh scripts/dependencies.sh bench --ignore-scripts
  if [ -f "bench/${1:-}.ts" ]; then name=$1; shift; exec node "bench/$name.ts" "$@"; fi
  failed=0
  for file in bench/*.ts; do echo "== $file"; node "$file" "$@" || failed=1; done
  exit $failed' bench "$@"
