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
discovery=(libavahi-client3 libavahi-core7)
optional=(ffmpeg fuse3 libheif1 libtss2-esys-3.0.2-0 libtss2-tcti-device0 libtss2-tctildr0 mpv
    poppler-utils tesseract-ocr tesseract-ocr-eng zbar-tools libxcb1)
# LibRaw's own package has another name in each release, and its small programs bring the right one.
optional+=(libarchive13 libimage-exiftool-perl libmpv2 libpoppler-glib8 libraw-bin libvips42)
# Later versions of libheif keep each decoder in a package of its own, and Ubuntu leaves out the one for HEIC.
optional+=("libheif-plugin-libde265 | libheif1 (<< 1.16)" "libheif-plugin-dav1d | libheif-plugin-aomdec | libheif1 (<< 1.16)")

# After Debian 12, these packages have "t64" after their names. On a 64-bit machine they are the same libraries.
with_later_names() { # RELATION...
    local relation name list=
    for relation; do
        name=${relation%% *}
        if [[ $name =~ ^(libarchive13|libchafa0|libglib2\.0-0|libpoppler-glib8|libssl3|libvips42|libtss2-.*)$ && $(getconf LONG_BIT) == 64 ]]; then
            relation+=" | ${name}t64${relation#"$name"}"
        fi
        list+=", $relation"
    done
    echo "${list#, }"
}

(($# == 2)) || die "usage: package.sh PROGRAM FOLDER"
scripts=$(dirname "$0")
work=$(mktemp --directory -t pairsafe-package.XXXXXX)
trap 'rm -rf "$work"' EXIT
root=$work/debian/pairsafe
share=$root/usr/share

"$scripts/install.sh" add "$1" "$root/usr"
if [[ $(readelf --dynamic "$1") =~ lib(swiftCore|utf8proc|jpeg|icu) ]]; then
    die "$1 needs ${BASH_REMATCH[0]}, so it would not run elsewhere. Package the program that make builds."
fi
read -r _ version < <("$root/usr/bin/pairsafe" --version </dev/null)
architecture=$(dpkg --print-architecture)
maintainer="${DEBFULLNAME:-The pairsafe authors}${DEBEMAIL:+ <$DEBEMAIL>}"

# Where Debian's places and forms differ from those of a plain install.
mv "$share/zsh/site-functions" "$share/zsh/vendor-completions"
gzip -9 --no-name "$share/man/man1/pairsafe.1"
"$scripts/copyright.sh" >"$share/doc/pairsafe/copyright"
ln --symbolic --force copyright "$share/doc/pairsafe/LICENSE"
install -D --mode 644 /dev/stdin "$share/lintian/overrides/pairsafe" <<'END'
# The history is in the git repository.
pairsafe: no-changelog *
END

mkdir "$root/DEBIAN"
echo "Source: pairsafe" >"$work/debian/control"
found=$(cd "$work" && dpkg-shlibdeps --warnings=0 -O "$root/usr/bin/pairsafe")
found=${found#shlibs:Depends=}
mapfile -t linked <<<"${found//, /$'\n'}"
cat >"$root/DEBIAN/control" <<END
Package: pairsafe
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du --summarize --apparent-size --block-size 1K "$root/usr" | cut --fields 1)
Depends: $(with_later_names "${linked[@]}" "${discovery[@]}")
Recommends: $(with_later_names "${optional[@]}")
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
