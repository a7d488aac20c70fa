#!/bin/sh
set -eu
cd "$(dirname "$0")/.."
exec sh scripts/with-node.sh sh scripts/test-programs.sh vitest run "$@"
