#!/bin/bash
# Installs a package, without its Recommends, on a minimal Debian 12 that has no Swift, and runs the demo there:
# two homes find each other on loopback, pair, create, open, export and move. Needs root and debootstrap.
# SYSTEM is a bootstrapped system to copy; without it, one is fetched from this machine's own Debian mirror.
#
#   try-package.sh PACKAGE [SYSTEM]
set -euo pipefail

die() { echo "try-package.sh: $*" >&2; exit 1; }

(($# == 1 || $# == 2)) || die "usage: try-package.sh PACKAGE [SYSTEM]"
[[ -f $1 ]] || die "there is no file $1. Run make deb first."
((EUID == 0)) || die "this needs root, for chroot"

# Not in /tmp, which often forbids devices and programs.
system=$(mktemp --directory --tmpdir=/var/tmp pairsafe-debian.XXXXXX)
trap 'rm -rf --one-file-system "$system"' EXIT

if (($# == 2)); then
    [[ -x $2/usr/bin/apt-get ]] || die "$2 is not a Debian system"
    cp --archive -- "$2/." "$system"
else
    command -v debootstrap >/dev/null || die "debootstrap is missing. Run: apt-get install debootstrap"
    # shellcheck disable=SC2016 # $(REPO_URI) is apt's own syntax.
    read -r mirror < <(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm') ||
        die "apt knows no mirror of Debian 12. Run apt-get update first."
    nice -n 19 debootstrap --variant=minbase bookworm "$system" "$mirror"
fi
chmod 755 "$system"
install --mode 644 -- "$1" "$system/tmp/pairsafe.deb"
install --mode 755 "$(dirname "$0")/demo.sh" "$system/tmp/demo.sh"

# Its mounts and processes end with the command.
inside() {
    unshare --mount --pid --fork --root "$system" --mount-proc \
        env --ignore-environment PATH=/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8 HOME=/nonexistent \
        DEBIAN_FRONTEND=noninteractive ${http_proxy:+"http_proxy=$http_proxy"} "$@"
}

inside apt-get update --quiet
inside apt-get install --quiet --yes --no-install-recommends /tmp/pairsafe.deb
[[ -z $(find "$system" -xdev -iname '*libswift*' -print -quit) ]] || die "that system has Swift"
inside dpkg --verify pairsafe
inside setpriv --reuid nobody --regid nogroup --clear-groups /tmp/demo.sh /usr/bin/pairsafe /usr/share/doc/pairsafe/docs
inside dpkg --purge pairsafe
[[ -z $(find "$system/usr" -name '*pairsafe*' -print -quit) ]] || die "purging the package left files behind"
echo "On a system without Swift, the package installs, pairs, opens and goes away again."
