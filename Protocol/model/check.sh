#!/bin/bash
# Searches every state of each story in the model, and of deliberately broken variants of each protocol.
# Needs spin and gcc. README.md beside this file says what a pass proves.
#
#   check.sh [--long]     --long adds the larger stories
set -euo pipefail

die() { echo "check.sh: $*" >&2; exit 1; }

[[ $* == "" || $* == --long ]] || die "usage: check.sh [--long]"
for program in spin gcc; do command -v $program >/dev/null || die "install the package $program"; done

model=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

search() { # NAME MODEL COMPRESSION [SPIN OPTION]...: leaves the verifier's report in $work/NAME/report
    mkdir "$work/$1"
    cp "$model"/*.pml "$work/$1"
    # The verifier exits with 0 whatever it finds. Optimising it would take longer than most of the searches.
    (cd "$work/$1" && spin "${@:4}" -a "$2.pml" &&
        gcc -w -DSAFETY -DNOFAIR "$3" -DMEMLIM=2048 -o pan pan.c &&
        ./pan -n -m500000 -w22) &>"$work/$1/report" || fail "$1" "could not be searched"
}

couple() { # NAME HAS_SAFE REKEYS MOVERS CANCELS [SPIN OPTION]
    search "$1" couple -DCOLLAPSE -DHAS_SAFE="$2" -DREKEYS="$3" -DMOVERS="$4" -DCANCELS="$5" "${@:6}"
}

systems() { # NAME NEW_MACHINES HAS_RULE [SPIN OPTION]
    search "$1" downgrade -DNOCOMP -DNEW_MACHINES="$2" -DHAS_RULE="$3" "${@:4}"
}

says() { grep --quiet --extended-regexp "$2" "$work/$1/report"; }

fail() { cat "$work/$1/report" >&2; die "$1 $2"; }

holds() { # couple or systems, and its arguments
    "$@"
    says "$2" 'errors: 0$' || fail "$2" "breaks a promise"
    ! says "$2" 'Search not completed|depth too small|out of memory|MEMLIM' || fail "$2" "was cut short"
    printf '%-22s holds in all %s states\n' "$2" "$(awk '/states, stored/ { print $1 }' "$work/$2/report")"
}

breaks() { # FINDING, then as for holds
    "${@:2}"
    says "$3" "$1" || fail "$3" "was not caught as it should be"
    printf '%-22s is caught\n' "$3"
}

half_lost='assertion violated \(\(written'
stranded='assertion violated \(opened==2\)'
downgraded='assertion violated \(\(disk\[me\]\.record'
refused_in_calm='assertion violated +!\(is_calm\)'
opened_from_afar='assertion violated \(\(is_near'

# Two lanes of about equal length.
first_lane() {
    holds couple create 0 0 0 0
    holds couple rekey 1 3 0 0
    holds couple move 1 0 1 3
    holds couple move-and-rekey 1 1 1 0
    holds systems downgrade 1 0
    breaks "$opened_from_afar" systems broken-nearby 0 1 -DBROKEN_NEARBY
}

second_lane() {
    holds couple relink 1 0 2 0
    holds systems nearby 0 1
    breaks "$half_lost" couple broken-create 0 0 0 0 -DBROKEN_CREATE
    breaks "$half_lost" couple broken-rekey 1 1 0 0 -DBROKEN_REKEY
    breaks "$half_lost" couple broken-move 1 0 1 0 -DBROKEN_MOVE
    breaks "$stranded" couple broken-relink 1 0 1 0 -DBROKEN_RELINK
    breaks "$downgraded" systems broken-downgrade 0 0 -DBROKEN_DOWNGRADE
    breaks "$refused_in_calm" systems broken-reattach 0 1 -DBROKEN_REATTACH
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
    holds couple cancel-and-rekey 1 1 1 1
    holds couple cancel-and-two-movers 1 0 2 1
    holds systems downgrade-and-nearby 1 1
    holds systems two-new-machines 2 0
    breaks "$downgraded" systems broken-merge 1 0 -DBROKEN_MERGE
    breaks "$refused_in_calm" systems broken-former-partner 2 0 -DBROKEN_FORMER_PARTNER
fi
