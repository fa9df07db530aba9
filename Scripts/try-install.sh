#!/bin/bash
# On a minimal Debian 12 and 13, which have no Swift: unpacks the archive as an ordinary user and runs the demo, and then
# installs the package without its Recommends and runs the demo again. Needs root.
#
#   try-install.sh PACKAGE ARCHIVE
set -euo pipefail

die() { echo "try-install.sh: $*" >&2; exit 1; }

(($# == 2)) || die "usage: try-install.sh PACKAGE ARCHIVE"
((EUID == 0)) || die "this needs root"
package=$1 archive=$2 scripts=$(dirname "$0")

# Not in /tmp, which often forbids devices and programs.
work=$(mktemp --directory --tmpdir=/var/tmp pairsafe-install.XXXXXX)
trap 'rm -rf --one-file-system "$work"' EXIT

as_root() { "$scripts/test-system.sh" run "$system" "$@"; }
as_user() { as_root setpriv --reuid nobody --regid nogroup --clear-groups "$@"; }

try_program() { # PREFIX
    local findings
    as_user /tmp/demo.sh "$1/bin/pairsafe" "$1/share/doc/pairsafe/docs"
    findings=$(as_user "$1/bin/pairsafe" doctor --interface lo --timeout 0.1 --home /tmp/home)
    echo "$findings"
    grep --quiet '^ok  *confinement' <<<"$findings" || die "decoders are not confined on Debian $release"
}

try_archive() {
    local folder="/tmp/any folder" wanted=$system/usr/lib/x86_64-linux-gnu/libcrypto.so.3 used
    as_user mkdir "$folder"
    as_user tar --extract --file /tmp/pairsafe.tar.gz --directory "$folder" --strip-components 1
    try_program "$folder"
    [[ -e $wanted ]] || wanted=$system$folder/lib/pairsafe/libcrypto.so.3
    used=$(as_user ldd "$folder/bin/pairsafe" | sed -n 's/.*libcrypto\.so\.3 => \(.*\) (0x.*/\1/p')
    [[ $system$used -ef $wanted ]] || die "on Debian $release the archive uses $used"
    results+=("Debian $release: the archive runs as an ordinary user, with $used.")
}

try_package() {
    as_root apt-get update --quiet=2
    # With its Recommends too, though they are not fetched.
    as_root apt-get install --simulate /tmp/pairsafe.deb >/dev/null
    as_root apt-get install --quiet=2 --no-install-recommends /tmp/pairsafe.deb >/dev/null
    [[ -z $(find "$system" -xdev -iname '*libswift*' -print -quit) ]] || die "that system has Swift"
    as_root dpkg --verify pairsafe
    try_program /usr
    as_root dpkg --purge pairsafe
    [[ -z $(find "$system/usr" -name '*pairsafe*' -print -quit) ]] || die "purging the package left files behind"
    results+=("Debian $release: the package installs, runs and goes away again.")
}

results=()
for release in 12 13; do
    system=$work/$release
    "$scripts/test-system.sh" make "$release" "$system"
    install --mode 644 -- "$package" "$system/tmp/pairsafe.deb"
    install --mode 644 -- "$archive" "$system/tmp/pairsafe.tar.gz"
    install --mode 755 "$scripts/demo.sh" "$system/tmp/demo.sh"
    # First, while the system is bare.
    try_archive
    try_package
done
printf '%s\n' "" "${results[@]}"
