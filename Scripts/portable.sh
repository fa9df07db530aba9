#!/bin/bash
# Builds an archive that runs from any folder on an x86-64 Linux with glibc 2.36 or later, and prints its path.
# Needs Debian 12, and no root. SOURCE_DATE_EPOCH fixes the dates.
#
#   portable.sh PROGRAM FOLDER
set -euo pipefail
umask 022

die() { echo "portable.sh: $*" >&2; exit 1; }

oldest_glibc=2.36
# The system's own libraries come first, so that its security updates reach the program. Ours fill the gaps.
system=/usr/lib/x86_64-linux-gnu:/usr/lib64:/usr/lib
# Loaded at run time, so ldd does not list it. With it, discovery needs neither Avahi's daemon nor its client.
responder=/usr/lib/x86_64-linux-gnu/libavahi-core.so.7

(($# == 2)) || die "usage: portable.sh PROGRAM FOLDER"
[[ $(uname --machine) == x86_64 ]] || die "the archive is for x86-64, and this is $(uname --machine)"
scripts=$(dirname "$0")
work=$(mktemp --directory -t pairsafe-portable.XXXXXX)
trap 'rm -rf "$work"' EXIT

"$scripts/install.sh" add "$1" "$work/root"
read -r _ version < <("$work/root/bin/pairsafe" --version </dev/null)
name=pairsafe-$version-x86_64
root=$work/$name
mv "$work/root" "$root"
libraries=$root/lib/pairsafe
documents=$root/share/doc/pairsafe

needed=$(ldd "$1" "$responder" | awk '$2 == "=>" && $1 !~ /^lib(c|m)\.so/ { print $3 }' | sort --unique)
[[ $needed != *libswift* ]] || die "$1 needs Swift's libraries. Pack the program that make builds."
mapfile -t copied <<<"$needed"$'\n'"$responder"
install -D --mode 644 --target-directory "$libraries" "${copied[@]}"
# shellcheck disable=SC2016 # $ORIGIN is the loader's own word for a file's folder.
{
    patchelf --set-rpath "$system"':$ORIGIN/../lib/pairsafe' "$root/bin/pairsafe"
    patchelf --set-rpath "$system"':$ORIGIN' "$libraries"/*
    # Other systems' libtinfo has no symbol versions, and the loader would complain of that at every start.
    patchelf --set-rpath '$ORIGIN' "$libraries"/libedit.so.*
}

newest=$(readelf --version-info "$root/bin/pairsafe" "$libraries"/* | grep --only-matching 'GLIBC_2[0-9.]*' |
    sort --version-sort | tail --lines 1)
printf '%s\n' "$newest" "GLIBC_$oldest_glibc" | sort --version-sort --check=quiet ||
    die "what was built here needs glibc ${newest#GLIBC_}, not $oldest_glibc. Build the archive on Debian 12."

{
    echo "Where a notice below names /usr/share/common-licenses, read the folder common-licenses beside this file."
    echo "On Debian, \"apt-get source PACKAGE=VERSION\" fetches a library's source, and Debian's snapshot archive keeps"
    echo "every version. The copies in lib/pairsafe differ from Debian's only in their search path, and you may replace"
    echo "them. Some are under the LGPL: whoever publishes this archive must offer their sources beside it."
    echo
    "$scripts/copyright.sh" "${copied[@]}"
} >"$documents/copyright"
cp --recursive --dereference /usr/share/common-licenses "$documents"

mkdir -p -- "$2"
archive=$(realpath -- "$2")/$name.tar.gz
tar --create --gzip --file "$work/archive" --directory "$work" --sort name --owner 0 --group 0 --numeric-owner \
    ${SOURCE_DATE_EPOCH:+--mtime "@$SOURCE_DATE_EPOCH"} "$name"
mv "$work/archive" "$archive"
echo "$archive"
