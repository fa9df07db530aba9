#!/bin/bash
# Builds and runs Example as a stranger would: outside the checkout, with pairsafe fetched from a git URL.
# That URL is a new repository of the working tree, so the checkout's own history and tags play no part.
#
#   check-example.sh
set -euo pipefail

die() { echo "check-example.sh: $*" >&2; exit 1; }

cd "$(dirname "$0")/.."
work=$(mktemp --directory -t pairsafe-example.XXXXXX)
trap 'rm -rf "$work"' EXIT

mkdir "$work/pairsafe" "$work/example" "$work/homes"
cp --recursive Package.swift Sources Tests Wordlist "$work/pairsafe"
cp --recursive Example/Package.swift Example/Sources "$work/example"
cd "$work"

# Nobody's own settings, such as signing or hooks, may get in the way.
unset "${!GIT_@}"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git -C pairsafe init --quiet --initial-branch main
git -C pairsafe add --all
git -C pairsafe -c user.name=snapshot -c user.email= commit --quiet --message Snapshot
# A version, unlike a branch, makes SwiftPM refuse a dependency that uses unsafe flags.
git -C pairsafe tag 0.1.0

PAIRSAFE_URL=file://$work/pairsafe swift build --package-path example --disable-index-store -debug-info-format none \
    --disable-dependency-cache --manifest-cache local --security-path security --quiet

echo "Two tickets to Rome." >tickets.txt
output=$(timeout 120 example/.build/debug/example homes tickets.txt)
echo "$output"
[[ $output == *"ben sees tickets.txt, 21 bytes" ]] || die "the file did not reach the second home"
