#!/bin/bash
# Builds a commit from this checkout's history, with that commit's own Makefile, and keeps only the program and a
# description of its library.
#
#   build-released.sh COMMIT FOLDER
set -euo pipefail

die() { echo "build-released.sh: $*" >&2; exit 1; }

(($# == 2)) || die "usage: build-released.sh COMMIT FOLDER"
commit=$1
folder=$(realpath --canonicalize-missing "$2")
cd "$(dirname "$0")/.."

git rev-parse --quiet --verify "$commit^{commit}" >/dev/null ||
    die "the git history here lacks the released commit $commit." \
        "Use a full clone, or run \"git fetch --unshallow\" in a shallow one."

mkdir --parents "$folder"
work=$(mktemp --directory "$folder/source.XXXXXX")
trap 'rm -rf "$work"' EXIT
git archive "$commit" | tar --extract --directory "$work"
# Variables and options that were given to the calling make are not meant for this one.
MAKEFLAGS='' make --no-print-directory --directory "$work" build
Scripts/dump-api.sh "$work" "$work/api.json"
mv "$work/.build/bin/pairsafe" "$work/api.json" "$folder"
