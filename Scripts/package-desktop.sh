#!/bin/bash
# Builds the window's Debian package, and prints its path. It takes the same variables as package.sh, and needs no root.
#
#   package-desktop.sh WINDOW FOLDER      the pairsafe program lies beside WINDOW
set -euo pipefail
umask 022
shopt -s nullglob

if (($# != 2)); then
    echo "usage: package-desktop.sh WINDOW FOLDER" >&2
    exit 1
fi
scripts=$(dirname "$0")
data=$scripts/../Desktop/org.pairsafe.Desktop
work=$(mktemp --directory -t pairsafe-package.XXXXXX)
trap 'rm -rf "$work"' EXIT
root=$work/debian/pairsafe-desktop
share=$root/usr/share

install -D --mode 755 "$1" "$root/usr/bin/pairsafe-desktop"
install -D --mode 644 --target-directory "$share/applications" "$data.desktop"
install -D --mode 644 --target-directory "$share/metainfo" "$data.metainfo.xml"
install -D --mode 644 --target-directory "$share/icons/hicolor/scalable/apps" "$data.svg"
"$scripts/copyright.sh" | install -D --mode 644 /dev/stdin "$share/doc/pairsafe-desktop/copyright"
"$scripts/translations.sh" compile "$share/locale"

read -r _ version < <("$(dirname "$1")/pairsafe" --version </dev/null)
architecture=$(dpkg --print-architecture)
mkdir "$root/DEBIAN"
# GTK and libadwaita bring the rest, whose names differ between releases. The window and its engine must be of one build.
cat >"$root/DEBIAN/control" <<END
Package: pairsafe-desktop
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-The pairsafe authors}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du --summarize --apparent-size --block-size 1K "$root/usr" | cut --fields 1)
Depends: pairsafe (= $version), libgtk-4-1 (>= 4.8), libadwaita-1-0 (>= 1.2), adwaita-icon-theme, librsvg2-common
Section: utils
Priority: optional
Description: window for the safe that opens only while two people are together
 Pair, open the safe, and look at its photos, videos and documents without a
 terminal. Your partner may use this window or the pairsafe command.
END
(cd "$root" && find usr -type f -print0 | sort --zero-terminated | xargs --null md5sum >DEBIAN/md5sums)

mkdir -p -- "$2"
package=$(realpath -- "$2")/pairsafe-desktop_${version}_$architecture.deb
dpkg-deb --root-owner-group -Zxz -z1 --build "$root" "$package" >/dev/null
echo "$package"
