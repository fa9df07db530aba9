#!/bin/bash
# Runs the end-to-end tests on a fresh Debian 13, with its programs and libraries, against the package. Needs root.
#
#   test-on-debian13.sh PACKAGE WINDOW-PACKAGE [PYTEST-ARGUMENT...]
set -euo pipefail

(($# >= 2)) || { echo "usage: test-on-debian13.sh PACKAGE WINDOW-PACKAGE [PYTEST-ARGUMENT...]" >&2; exit 1; }
package=$(realpath -- "$1")
window=$(realpath -- "$2")
shift 2
cd "$(dirname "$0")/.."

# Not in /tmp, which often forbids devices and programs.
work=$(mktemp --directory --tmpdir=/var/tmp pairsafe-debian13.XXXXXX)
trap 'rm -rf --one-file-system "$work"' EXIT
system=$work/13
inside() { Scripts/test-system.sh run "$system" env --chdir /checkout PYTHONDONTWRITEBYTECODE=1 "$@"; }

Scripts/test-system.sh make 13 "$system"
mkdir "$system/checkout"
cp --archive CHANGELOG.md LICENSE Makefile README.md Desktop Protocol Scripts Sources Tests Wordlist docs "$system/checkout"
install --mode 644 "$package" "$system/tmp/pairsafe.deb"
install --mode 644 "$window" "$system/tmp/window.deb"
inside Scripts/install-packages.sh build test >/dev/null
inside apt-get install --quiet=2 --no-install-recommends /tmp/pairsafe.deb /tmp/window.deb >/dev/null
inside python3 -m pytest Tests/EndToEnd --program=/usr/bin/pairsafe --numprocesses 3 "$@"
