#!/bin/bash
# The window's texts, for gettext.
#
#   translations.sh template FILE      gathers them for a translator
#   translations.sh compile FOLDER     makes FOLDER/LANGUAGE/LC_MESSAGES from each Desktop/LANGUAGE.po
set -euo pipefail
shopt -s nullglob globstar

(($# == 2)) || set -- usage .
target=$(realpath --canonicalize-missing -- "$2")
cd "$(dirname "$0")/.."

case $1 in
template)
    options=(--from-code UTF-8 --package-name pairsafe-desktop --output "$target")
    xgettext "${options[@]}" Sources/PairSafeDesktop/Layouts/*.ui
    # This gettext knows no Swift, whose calls and plain strings look like C's.
    xgettext "${options[@]}" --join-existing --language C --keyword=tr --keyword=trCount:1,2 \
        Sources/PairSafe{Desktop,Engine}/**/*.swift
    ;;
compile)
    for file in Desktop/*.po; do
        folder=$target/$(basename "$file" .po)/LC_MESSAGES
        mkdir --parents "$folder"
        msgfmt --check --output-file "$folder/pairsafe-desktop.mo" "$file"
    done
    ;;
*)
    echo "usage: translations.sh template FILE, or translations.sh compile FOLDER" >&2
    exit 1
    ;;
esac
