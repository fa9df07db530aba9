#!/bin/bash
# Takes two people through the life of a safe, as real processes that find each other on loopback.
# Everything lives in a temporary folder; FOLDER is only read.
#
#   demo.sh PROGRAM [FOLDER]
set -euo pipefail

die() { echo "demo: $*" >&2; exit 1; }

(($# == 1 || $# == 2)) || die "usage: demo.sh PROGRAM [FOLDER]"
program=$(realpath -- "$1")
files=${2:-/usr/share/backgrounds/mate/nature}
# make leaves the ~ of FILES=~/Pictures alone.
files=${files/#\~\//$HOME/}
[[ -d $files ]] || die "$files is not a folder"
files=$(realpath -- "$files")
[[ -n $(find "$files" -type f -print -quit) ]] || die "$files holds no files"

declare -A pid relay keyboard colour=([ana]=36 [ben]=33 [laptop]=35)
work=$(mktemp --directory -t pairsafe-demo.XXXXXX)

clean_up() {
    local who
    for who in "${!pid[@]}"; do
        disown "${pid[$who]}" 2>/dev/null || true
        kill -KILL "${pid[$who]}" 2>/dev/null || true
    done
    wait
    rm -rf "$work"
}
trap clean_up EXIT
trap 'exit 1' INT TERM HUP PIPE

paint() { # STYLE TEXT
    if [[ -t 1 && -z ${NO_COLOR:-} ]]; then printf '\e[%sm%s\e[0m\n' "$1" "$2"; else printf '%s\n' "$2"; fi
}
step() { echo; paint 1 "$*"; }
show() { paint "${colour[$1]}" "$(printf '%8s | %s' "$1" "$2")"; }

start() { # WHO ARGUMENT...
    local who=$1 descriptor
    shift
    show "$who" "\$ pairsafe $*"
    [[ -e $work/$who.passphrase ]] || head --bytes 18 /dev/urandom | base64 >"$work/$who.passphrase"
    rm -f "$work/$who".{in,out}
    mkfifo "$work/$who".{in,out}
    : >"$work/$who.log"
    "$program" "$@" --home "$work/$who" --passphrase-file "$work/$who.passphrase" --interface lo \
        <"$work/$who.in" &>"$work/$who.out" &
    pid[$who]=$!
    while IFS= read -r line; do
        show "$who" "$line"
        printf '%s\n' "$line" >>"$work/$who.log"
    done <"$work/$who.out" &
    relay[$who]=$!
    exec {descriptor}>"$work/$who.in"
    keyboard[$who]=$descriptor
}

# Waits for a line of output, and leaves the pattern's groups in BASH_REMATCH.
await() { # WHO PATTERN
    local is_running=yes line
    while [[ $is_running ]]; do
        kill -0 "${relay[$1]}" 2>/dev/null || is_running=
        line=$(grep --extended-regexp --max-count 1 -- "$2" "$work/$1.log") && [[ $line =~ $2 ]] && return
        sleep 0.05
    done
    die "$1's command ended without saying: $2"
}

enter() { # WHO LINE
    show "$1" "> $2"
    printf '%s\n' "$2" >&"${keyboard[$1]}"
}

say_yes() { # WHO QUESTION
    await "$1" "$2"'.*\[(yes [0-9]+) / no'
    enter "$1" "${BASH_REMATCH[1]}"
}

ends() { # WHO STATUS...: waits for the command, which must end with one of these
    local who=$1 status=0 descriptor=${keyboard[$1]}
    shift
    wait "${pid[$who]}" || status=$?
    unset "pid[$who]"
    wait "${relay[$who]}"
    exec {descriptor}>&-
    [[ " $* " == *" $status "* ]] || die "$who's command ended with status $status, not $1"
}

compare_words() { # WHO WHO
    local pattern='^ +([a-z]+ +[a-z]+ +[a-z]+)$' words
    await "$1" "$pattern"
    words=${BASH_REMATCH[1]}
    await "$2" "$pattern"
    [[ $words == "${BASH_REMATCH[1]}" ]] || die "the words differ"
    await "$2" 'Do they match'
    say_yes "$1" 'Do they match'
    say_yes "$2" 'Do they match'
}

both_open() { await "$1" ' is open with '; await "$2" ' is open with '; }

quoted() { printf "'%s'" "${1//\'/\'\\\'\'}"; }

checksums() { (cd "$1" && find . -type f -print0 | sort --zero-terminated | xargs --null sha256sum); }

export_and_compare() { # WHO PARTNER
    enter "$1" "export * $(quoted "$work/export")"
    say_yes "$2" 'wants to export'
    await "$1" '^Exported '
    [[ $(checksums "$files") == "$(checksums "$work/export/${files##*/}")" ]] || die "the export differs from $files"
    paint 32 "         The exported files equal the originals, bit for bit."
    rm -rf "$work/export"
}

step "1. Ana and Ben pair: their machines find each other by mDNS, and they compare three words."
start ana pair --name ana
start ben pair --name ben
compare_words ana ben
ends ana 0
ends ben 0

step "2. They create a safe. Ana fills it, and Ben's machine gets the ciphertext too."
start ana create holiday
start ben create holiday
both_open ana ben
enter ana "add $(quoted "$files")"
await ana '^Added '
enter ana sync
await ana 'same items'
enter ben status
await ben '^Words:'
enter ben lock
ends ben 0
# Status 1 says that add skipped something, such as a link. The export below shows whether a file is missing.
ends ana 0 1

step "3. Alone, Ben cannot open it."
start ben open holiday --timeout 2
ends ben 4

step "4. Together they can, without words. Ben exports the files, which takes Ana's yes."
start ana open holiday
start ben open holiday
both_open ana ben
export_and_compare ben ana

step "5. Ana's machine freezes. Ben's side locks by itself, two seconds after the last heartbeat."
kill -STOP "${pid[ana]}"
ends ben 6
step "   Ana's machine wakes up, and is locked too."
kill -CONT "${pid[ana]}"
ends ana 6

step "6. Ana moves her half to a new laptop, by typing the code that it shows."
start laptop move receive --name ana
start ana move send
await laptop '^ +([0-9]{3} ?[0-9]{3})$'
code=${BASH_REMATCH[1]}
await ana '[Cc]ode.*:$'
enter ana "$code"
ends ana 0
ends laptop 0

step "7. Ben compares words with the laptop once, and the safe opens there with everything in it."
start laptop open holiday
start ben open holiday
compare_words laptop ben
both_open laptop ben
export_and_compare laptop ben
enter laptop lock
ends laptop 0
ends ben 0

step "Every step worked. To use it yourself: make install, then pairsafe pair on two machines."
