#!/bin/bash
# Builds and runs the libFuzzer targets in Tests/Fuzz. "make fuzz" calls it.
#
#   fuzz.sh build PRODUCTS FOLDER           link FOLDER/fuzz against the sanitized debug build in PRODUCTS
#   fuzz.sh run FOLDER SECONDS [TARGET...]  run each for SECONDS; corpora, logs and findings stay in FOLDER
#
# The targets are not in Package.swift: SwiftPM cannot link one program's code into another, and this way no other
# build ever sees them.
set -euo pipefail

# Swift's backtracer trips AddressSanitizer and then hangs, which would hide a finding.
export SWIFT_BACKTRACE=enable=no

root=$(dirname "$0")/..

build() {
    local products=$1 folder=$2 package map flag flags=() objects libraries
    # SwiftPM names a package after its folder, and "package" declarations are visible only under that name.
    package=$(grep --max-count 1 --only-matching --perl-regexp '"-package-name","\K[^"]+' "$products.yaml")
    for map in "$root"/Sources/*/module.modulemap "$products"/C*.build/module.modulemap; do
        flags+=(-Xcc "-fmodule-map-file=$map")
    done
    for flag in $(pkg-config --cflags-only-I chafa); do flags+=(-Xcc "$flag"); done
    mapfile -t objects < <(xargs --max-args 1 <"$products/pairsafe.product/Objects.LinkFileList")
    mapfile -t libraries < <(objdump --private-headers "$products/pairsafe" | awk '$1 == "NEEDED" { print "-l:" $2 }')
    mkdir -p "$folder"
    swiftc -swift-version 6 -warnings-as-errors -g -whole-module-optimization -parse-as-library \
        -sanitize=address,fuzzer -module-name Fuzz -package-name "$package" -I "$products/Modules" "${flags[@]}" \
        "$root"/Tests/Fuzz/*.swift "${objects[@]}" "${libraries[@]}" -o "$folder/fuzz"
}

run() {
    local folder=$1 seconds=$2 cores status=0
    shift 2
    if (($# == 0)); then
        local listed
        listed=$("$folder/fuzz")
        # shellcheck disable=SC2086 # one word for each target
        set -- $listed
    fi
    # Each target would otherwise hold back 256 MiB of freed memory.
    export ASAN_OPTIONS=quarantine_size_mb=16:${ASAN_OPTIONS:-}
    # Background jobs of a script ignore Ctrl-C.
    trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
    # One target to a core, so that each gets its seconds in full.
    cores=$(nproc)
    while (($#)); do
        side_by_side "$folder" "$seconds" "${@:1:cores}" || status=1
        shift "$((cores < $# ? cores : $#))"
    done
    return $status
}

side_by_side() {
    local folder=$1 seconds=$2 target status=0
    local -A pids
    shift 2
    for target; do
        # No input is longer than 16 KiB, so an allocation of 32 MiB can only follow a length that one states.
        "$folder/fuzz" "--target=$target" "$folder/corpus/$target/" -max_total_time="$seconds" -max_len=16384 \
            -malloc_limit_mb=32 -timeout=60 -print_funcs=0 -print_final_stats=1 -artifact_prefix="$folder/$target-" \
            &>"$folder/$target.log" &
        pids[$target]=$!
    done
    for target; do
        if wait "${pids[$target]}"; then
            awk -v target="$target" '/number_of_executed_units/ { printf "%-12s %10d inputs, no finding\n", target, $2 }' \
                "$folder/$target.log"
        else
            status=1
            tail --lines 60 "$folder/$target.log"
            echo "$target FAILED; the whole log is $folder/$target.log"
        fi
    done
    return $status
}

case ${1:-} in
build | run) "$@" ;;
*)
    echo "usage: fuzz.sh build PRODUCTS FOLDER | run FOLDER SECONDS [TARGET...]" >&2
    exit 2
    ;;
esac
