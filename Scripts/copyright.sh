#!/bin/bash
# Prints the notices that must travel with a built program: ours, Swift's, and those of the Debian packages from which
# a library was linked in or copied.
#
#   copyright.sh [COPIED-LIBRARY...]
set -euo pipefail

scripts=$(dirname "$0")

# dpkg knows some of what lies in /usr/lib under /lib.
owner() { { dpkg-query --search "$1" 2>/dev/null || dpkg-query --search "${1#/usr}"; } | sed -n '1s/: .*//p'; }

notice() { # HOW FILE
    local package
    package=$(owner "$(realpath -- "$2")")
    # shellcheck disable=SC2016 # dpkg-query's own syntax
    dpkg-query --show --showformat '\n== '"${2##*/}, $1"', from the source package ${source:Package} ${source:Version}\n\n' \
        "$package"
    cat "/usr/share/doc/${package%:*}/copyright"
}

cat "$scripts/../LICENSE" - <<'END'

The program holds parts of the Swift runtime, its standard library and
libdispatch: Copyright (c) Apple Inc. and the Swift project authors, under the
Apache License, Version 2.0, with the Runtime Library Exception. That exception
lets a compiled program embed them without attribution. The licence is in
/usr/share/common-licenses/Apache-2.0.

The pictures in docs show photographs from mate-backgrounds, whose authors
docs/viewing.md names. They are under the GNU General Public License, version 2 or
later, which is in /usr/share/common-licenses/GPL-2.

This software is based in part on the work of the Independent JPEG Group.
END
archives=$("$scripts/linked-in.sh")
for archive in $archives; do notice "linked in" "$archive"; done
for library; do notice copied "$library"; done
