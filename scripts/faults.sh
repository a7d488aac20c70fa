#!/bin/sh
# `npm run faults -- [INJECTIONS] [SEED]` runs the whole fault harness.
set -eu
FAULTS=${1:-200} SEED=${2:-1} exec sh "$(dirname "$0")/test.sh" e2e/faults.test.ts --reporter=verbose
