#!/bin/bash
# Builds a Debian package of a program that holds its own Swift runtime, and prints the package's path. Needs no root.
# DEBFULLNAME and DEBEMAIL name the maintainer, and SOURCE_DATE_EPOCH fixes the dates.
#
#   package.sh PROGRAM FOLDER
set -euo pipefail
umask 022

die() { echo "package.sh: $*" >&2; exit 1; }

# dpkg-shlibdeps cannot see what is loaded at run time or started. Machines need Avahi's libraries to find each
# other; each of the rest serves a few commands.
discovery="libavahi-client3, libavahi-core7"
optional=(ffmpeg fuse3 libheif1 libtss2-esys-3.0.2-0 libtss2-tcti-device0 libtss2-tctildr0 mpv
    poppler-utils tesseract-ocr tesseract-ocr-eng zbar-tools)

(($# == 2)) || die "usage: package.sh PROGRAM FOLDER"
scripts=$(dirname "$0")
work=$(mktemp --directory -t pairsafe-package.XXXXXX)
trap 'rm -rf "$work"' EXIT
root=$work/debian/pairsafe
share=$root/usr/share

"$scripts/install.sh" add "$1" "$root/usr"
if [[ $(readelf --dynamic "$1") == *libswiftCore* ]]; then
    die "$1 needs Swift's libraries, so it would not run elsewhere. Package the program that make builds."
fi
read -r _ version < <("$root/usr/bin/pairsafe" --version </dev/null)
architecture=$(dpkg --print-architecture)
maintainer="${DEBFULLNAME:-The pairsafe authors}${DEBEMAIL:+ <$DEBEMAIL>}"

# Where Debian's places and forms differ from those of a plain install.
mv "$share/zsh/site-functions" "$share/zsh/vendor-completions"
gzip -9 --no-name "$share/man/man1/pairsafe.1"
cat "$share/doc/pairsafe/LICENSE" - >"$share/doc/pairsafe/copyright" <<'END'

/usr/bin/pairsafe holds parts of the Swift runtime, its standard library and
libdispatch: Copyright (c) Apple Inc. and the Swift project authors, under the
Apache License, Version 2.0, with the Runtime Library Exception. That exception
lets a compiled program embed them without attribution. The licence is in
/usr/share/common-licenses/Apache-2.0.

docs/two-terminals.png shows photographs from mate-backgrounds, whose authors
docs/viewing.md names. It is under the GNU General Public License, version 2 or
later, which is in /usr/share/common-licenses/GPL-2.
END
ln --symbolic --force copyright "$share/doc/pairsafe/LICENSE"
install -D --mode 644 /dev/stdin "$share/lintian/overrides/pairsafe" <<'END'
# The history is in the git repository.
pairsafe: no-changelog *
END

mkdir "$root/DEBIAN"
echo "Source: pairsafe" >"$work/debian/control"
linked=$(cd "$work" && dpkg-shlibdeps --warnings=0 -O "$root/usr/bin/pairsafe")
recommends=$(printf '%s, ' "${optional[@]}")
cat >"$root/DEBIAN/control" <<END
Package: pairsafe
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du --summarize --apparent-size --block-size 1K "$root/usr" | cut --fields 1)
Depends: ${linked#shlibs:Depends=}, $discovery
Recommends: ${recommends%, }
Section: utils
Priority: optional
Description: safe that opens only while two people's machines are together
 pairsafe keeps photos, videos and documents for two people. Each machine
 holds half of the key and an encrypted copy of every item. They find each
 other on the local network, and two seconds after they part, the safe locks.
 There is no server and no account.
END
(cd "$root" && find usr -type f -print0 | sort --zero-terminated | xargs --null md5sum >DEBIAN/md5sums)

mkdir -p -- "$2"
package=$(realpath -- "$2")/pairsafe_${version}_$architecture.deb
dpkg-deb --root-owner-group -Zxz -z1 --build "$root" "$work/package.deb" >/dev/null
mv "$work/package.deb" "$package"
echo "$package"
