#!/bin/sh
# `npm test`, and with it each `slowTest`.
set -eu
cd "$(dirname "$0")/.."
SLOW=1 exec sh scripts/test.sh "$@"
