#!/bin/bash
# Searches every state of each story in the model, and of one deliberately broken variant of each protocol.
# Needs spin and gcc. README.md beside this file says what a pass proves.
#
#   check.sh [--long]     --long adds the stories in which a cancelled move meets a rekey or a second mover
set -euo pipefail

die() { echo "check.sh: $*" >&2; exit 1; }

[[ $* == "" || $* == --long ]] || die "usage: check.sh [--long]"
for program in spin gcc; do command -v $program >/dev/null || die "install the package $program"; done

model=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

search() { # NAME HAS_SAFE REKEYS MOVERS CANCELS [SPIN OPTION]: leaves the verifier's report in $work/NAME/report
    mkdir "$work/$1"
    cp "$model"/*.pml "$work/$1"
    # The verifier exits with 0 whatever it finds. Optimising it would take longer than most of the searches.
    (cd "$work/$1" && spin -DHAS_SAFE="$2" -DREKEYS="$3" -DMOVERS="$4" -DCANCELS="$5" "${@:6}" -a couple.pml &&
        gcc -w -DSAFETY -DNOFAIR -DCOLLAPSE -DMEMLIM=1024 -o pan pan.c &&
        ./pan -n -m100000 -w22) &>"$work/$1/report" || fail "$1" "could not be searched"
}

says() { grep --quiet --extended-regexp "$2" "$work/$1/report"; }

fail() { cat "$work/$1/report" >&2; die "$1 $2"; }

holds() {
    search "$@"
    says "$1" 'errors: 0$' || fail "$1" "breaks a promise"
    ! says "$1" 'Search not completed|depth too small|out of memory|MEMLIM' || fail "$1" "was cut short"
    printf '%-22s holds in all %s states\n' "$1" "$(awk '/states, stored/ { print $1 }' "$work/$1/report")"
}

breaks() { # FINDING, then as for search
    search "${@:2}"
    says "$2" "$1" || fail "$2" "was not caught as it should be"
    printf '%-22s is caught\n' "$2"
}

half_lost='assertion violated \(\(written'
stranded='assertion violated \(opened==2\)'

# Two lanes of about equal length.
first_lane() {
    holds create 0 0 0 0
    holds rekey 1 3 0 0
    holds move 1 0 1 3
    holds move-and-rekey 1 1 1 0
}

second_lane() {
    holds relink 1 0 2 0
    breaks "$half_lost" broken-create 0 0 0 0 -DBROKEN_CREATE
    breaks "$half_lost" broken-rekey 1 1 0 0 -DBROKEN_REKEY
    breaks "$half_lost" broken-move 1 0 1 0 -DBROKEN_MOVE
    breaks "$stranded" broken-relink 1 0 1 0 -DBROKEN_RELINK
}

first_lane &
first=$!
second_lane &
second=$!
status=0
wait $first || status=1
wait $second || status=1
((status == 0)) || exit 1

if [[ $* == --long ]]; then
    holds cancel-and-rekey 1 1 1 1
    holds cancel-and-two-movers 1 0 2 1
fi
