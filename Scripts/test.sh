#!/bin/bash
# All of "make test". The end-to-end tests spend much of their time waiting, so the other stages run beside them.
set -euo pipefail

cd "$(dirname "$0")/.."
log=.build/other-stages.log

stages() {
    local stage started
    for stage; do
        started=$SECONDS
        make --no-print-directory "$stage" FUZZ_SECONDS=2 TARGETS= ONLY= || return
        echo "== $stage passed in $((SECONDS - started)) s"
    done
}

Scripts/install-packages.sh build lint test
mkdir -p .build

stages lint model fuzz example unit-test &>"$log" &
others=$!
trap 'kill "$others" 2>/dev/null || true' EXIT
status=0
# The released programs are built first: tests that keep time can bear one build beside them, but not two.
stages released || status=1
stages build end-to-end-test compatibility || status=1
echo "Waiting for the other stages; $log shows how far they are."
wait "$others" || status=1
cat "$log"
if ((status == 0)); then echo "== Everything passed, in $SECONDS s"; else echo "== FAILED; see above" >&2; fi
exit "$status"
