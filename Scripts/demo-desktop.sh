#!/bin/bash
# Opens two windows, paired on loopback, whose safe holds some photographs. Everything lives in a temporary folder.
#
#   demo-desktop.sh WINDOW [FOLDER]
set -euo pipefail

die() { echo "demo-desktop: $*" >&2; exit 1; }

(($# == 1 || $# == 2)) || die "usage: demo-desktop.sh WINDOW [FOLDER]"
[[ ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]] || die "there is no graphical desktop here. Try make demo."
window=$(realpath -- "$1")
files=${2:-/usr/share/backgrounds/mate/nature}
files=$(realpath -- "${files/#\~\//$HOME/}")
[[ -d $files ]] || die "$files is not a folder"
work=$(mktemp --directory -t pairsafe-demo.XXXXXX)
# shellcheck disable=SC2046 # one word for each process
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$work"' EXIT
passphrase="just a demo"
echo "$passphrase" >"$work/passphrase"

as() { # WHO ARGUMENT...
    "${window%/*}/pairsafe" "${@:2}" --home "$work/$1" --passphrase-file "$work/passphrase" --interface lo \
        &>"$work/$1.log" || { cat "$work/$1.log" >&2 && false; }
}

echo "Pairing Ana and Ben, and filling their safe."
as ana pair --name Ana <<<yes &
as ben pair --name Ben <<<yes
wait $!
as ben create holiday <<<wait &
printf "add '%s'\nsync\n" "${files//\'/\'\\\'\'}" | as ana create holiday
wait $!

echo "In each window, type the passphrase \"$passphrase\" and choose holiday. Close both to end the demo."
for who in ana ben; do "$window" --no-cover --home "$work/$who" --interface lo & done
wait
