#!/bin/sh
# Discord, Feishu and a first `deputy init`, through the real gateway and its real channel plugins. Too slow for `npm test`.
set -eu
cd "$(dirname "$0")/.."
sh scripts/with-node.sh sh scripts/dependencies.sh e2e/channels --ignore-scripts
exec sh scripts/test.sh --config e2e/channels/vitest.config.ts "$@"
