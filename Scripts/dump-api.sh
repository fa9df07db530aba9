#!/bin/bash
# Describes the declarations of the PairSafe library, from the release build in a checkout.
# "swift package diagnose-api-breaking-changes" uses the same tool, but builds both versions again, and takes a change to
# a "package" declaration for a break.
#
#   dump-api.sh CHECKOUT FILE
set -euo pipefail

if (($# != 2)); then
    echo "usage: dump-api.sh CHECKOUT FILE" >&2
    exit 2
fi
products=$1/.build/release
flags=()
for map in "$1"/Sources/*/module.modulemap "$products"/C*.build/module.modulemap; do
    flags+=(-Xcc "-fmodule-map-file=$map")
done
swift api-digester -dump-sdk -module PairSafe -I "$products/Modules" "${flags[@]}" -o "$2" \
    -avoid-location -avoid-tool-args -abort-on-module-fail
