#!/bin/bash
# All of "make test". Everything is compiled first, since tests that keep time must not share the cores with a compiler.
set -euo pipefail

cd "$(dirname "$0")/.."
log=.build/other-stages.log

stages() {
    local stage started
    for stage; do
        started=$SECONDS
        make --no-print-directory "$stage" FUZZ_SECONDS=1 TARGETS= ONLY= || return
        echo "== $stage passed in $((SECONDS - started)) s"
    done
}

Scripts/install-packages.sh build desktop lint test
mkdir -p .build
# Fetched before the stages that run side by side. A skip is repeated at the end, where it is seen.
skipped=$(Scripts/ml-kem.sh --fetch 2>&1 >/dev/null) && skipped=

# An optimised build leaves a core idle for much of its time, so the rest of the work without a clock runs beside it.
stages lint layers model example fuzz released &>"$log" &
others=$!
trap 'kill "$others" 2>/dev/null || true' EXIT
status=0
stages build desktop build-tests || status=1
echo "Waiting for the other stages; $log shows how far they are."
wait "$others" || status=1
cat "$log"
((status)) || for stage in unit-test end-to-end-test compatibility; do stages "$stage" || status=1; done
[[ -z $skipped ]] || echo "$skipped"
if ((status == 0)); then echo "== Everything passed, in $SECONDS s"; else echo "== FAILED; see above" >&2; fi
exit "$status"
