#!/bin/bash
# On Debian or Ubuntu, installs the packages that are missing for some purposes, and says so first.
# When none is missing it does nothing, and needs no root.
#
#   install-packages.sh bench|build|deb|demo|desktop|lint|portable|reach|systems|test...
set -euo pipefail

die() { echo "install-packages.sh: $*" >&2; exit 1; }

installed() { [[ $(dpkg-query --show --showformat '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]; }

# shellcheck source=/dev/null
release=$(. /etc/os-release && echo "$ID ${VERSION_ID:-}") || true

wanted=()
for purpose; do
    case $purpose in
    bench)
        wanted+=(python3 iproute2 openssl rsync openssh-client openssh-server syncthing age gocryptfs fuse3 e2fsprogs)
        wanted+=(restic python3-pil mate-backgrounds mpv ffmpeg libvips-tools xvfb openbox xdotool)
        ;;
    build)
        wanted+=(libsodium-dev libssl-dev libavahi-client-dev libavahi-core-dev libutf8proc-dev libxxhash-dev
            libedit-dev libqrencode-dev libgfshare-dev libseccomp-dev libtss2-dev libicu-dev libzxcvbn-dev libxcb1-dev pkgconf)
        wanted+=(libchafa-dev libglib2.0-dev libjpeg-dev libspng-dev libwebp-dev libgif-dev libexif-dev libheif-dev)
        wanted+=(liblcms2-dev libraw-dev libarchive-dev libjansson-dev libcsv-dev)
        ;;
    deb) wanted+=(dpkg-dev) ;;
    demo) wanted+=(mate-backgrounds) ;;
    desktop) wanted+=(libgtk-4-dev libadwaita-1-dev adwaita-icon-theme librsvg2-common gettext) ;;
    lint) wanted+=(shellcheck python3-venv python3-pytest ca-certificates) ;;
    portable) wanted+=(binutils patchelf) ;;
    reach) wanted+=(python3 iproute2 vde-switch vde-wirefilter) ;;
    systems) wanted+=(debootstrap debian-archive-keyring) ;;
    test)
        wanted+=(python3-pytest python3-pytest-xdist python3-pyte mate-backgrounds zbar-tools)
        wanted+=(python3-pil libheif-examples poppler-utils strace fuse3 mpv ffmpeg xvfb xclip)
        wanted+=(tesseract-ocr fonts-dejavu-core tmux python3-seccomp)
        wanted+=(libvips-tools libmpv2 libimage-exiftool-perl qpdf)
        wanted+=(at-spi2-core dbus-daemon python3-gi openbox xdotool desktop-file-utils)
        wanted+=(exfat-fuse exfatprogs ntfs-3g fusefat dosfstools)
        # Debian 13 and Ubuntu keep each codec of libheif in a package of its own.
        [[ $release == "debian 12" ]] || wanted+=(libheif-plugin-{libde265,x265,dav1d,aomenc})
        wanted+=(python3-nacl python3-cryptography libfaketime swtpm)
        wanted+=(dpkg-dev patchelf man-db zsh fish)
        wanted+=(python3-xxhash libgfshare2 spin gcc)
        # Debian starts avahi-daemon as a service, so only those who can run test hosts get it.
        if "$(dirname "$0")/lan.sh" possible; then
            wanted+=(iproute2 dbus avahi-daemon avahi-utils python3-zeroconf tcpdump nftables)
        fi
        ;;
    *) die "'$purpose' is not one of bench, build, deb, demo, desktop, lint, portable, reach, systems and test" ;;
    esac
done

if ! command -v dpkg-query >/dev/null; then
    echo "This is neither Debian nor Ubuntu; README.md has the packages for Fedora and Arch." \
        "Going on as if your system's equivalents of these were installed: ${wanted[*]}" >&2
    exit 0
fi

missing=()
for package in "${wanted[@]}"; do
    installed "$package" || missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
if ((EUID != 0)); then
    command -v sudo >/dev/null || die "packages are missing. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo "${as_root[@]}")
fi

echo "Installing missing packages: ${missing[*]}" >&2
# Debian starts sshd at once and at every boot, unless this file exists. The benchmark starts its own, in a test host.
if [[ " ${missing[*]} " == *" openssh-server "* ]]; then
    echo "The SSH service stays off until you delete /etc/ssh/sshd_not_to_be_run." >&2
    "${as_root[@]}" install -D --mode 644 /dev/null /etc/ssh/sshd_not_to_be_run
fi
# One unreachable source fails the update, yet the packages may well come from another.
"${as_root[@]}" apt-get update --quiet || echo "Could not refresh every package list; trying with those at hand." >&2
"${as_root[@]}" apt-get install --quiet --yes --no-install-recommends "${missing[@]}"
