#!/bin/sh
# `npm test`, and with it the tests that are too slow for CI: most need another start of the real gateway.
set -eu
cd "$(dirname "$0")/.."
sh scripts/with-node.sh sh scripts/dependencies.sh e2e/channels --ignore-scripts
SLOW=1 exec sh scripts/test.sh "$@"
