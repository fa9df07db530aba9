#!/bin/bash
# A minimal Debian in a folder, to try things on. Needs root and debootstrap.
#
#   test-system.sh make RELEASE FOLDER     RELEASE is 12 or 13, and comes from this machine's own Debian mirror
#   test-system.sh run FOLDER COMMAND...   as root there; its mounts and processes end with it
#
# SYSTEMS names a folder in which each release is kept as it was fetched, so that it is fetched only once.
set -euo pipefail

die() { echo "test-system.sh: $*" >&2; exit 1; }

declare -A codenames=([12]=bookworm [13]=trixie)

fetch() { # RELEASE FOLDER
    local mirror
    # shellcheck disable=SC2016 # $(REPO_URI) is apt's own syntax.
    read -r mirror < <(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian') ||
        die "apt knows no mirror of Debian. Run apt-get update first."
    echo "Fetching a minimal Debian $1." >&2
    debootstrap --variant=minbase "${codenames[$1]}" "$2.partial" "$mirror" >/dev/null
    # It shares this machine's network, so no package may start a service.
    printf '#!/bin/sh\nexit 101\n' | install --mode 755 /dev/stdin "$2.partial/usr/sbin/policy-rc.d"
    chmod 755 "$2.partial"
    mv --no-target-directory "$2.partial" "$2"
}

make_system() { # RELEASE FOLDER
    [[ ${codenames[$1]:-} ]] || die "the release is 12 or 13, not '$1'"
    if [[ -z ${SYSTEMS:-} ]]; then
        fetch "$1" "$2"
        return
    fi
    [[ -d $SYSTEMS/$1 ]] || fetch "$1" "$SYSTEMS/$1"
    cp --archive --no-target-directory -- "$SYSTEMS/$1" "$2"
}

# Not chroot, inside which no test host can be made. The shell stays as the first process, to reap orphans.
run() { # FOLDER COMMAND...
    # shellcheck disable=SC2016 # expanded by the inner shell
    exec unshare --mount --pid --kill-child env --ignore-environment PATH=/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8 \
        HOME=/nonexistent DEBIAN_FRONTEND=noninteractive ${http_proxy:+"http_proxy=$http_proxy"} bash -ec '
        mount --bind "$1" "$1"
        cd "$1"
        shift
        mount -t proc proc proc
        mount --rbind /dev dev
        mount --rbind /sys sys
        pivot_root . .
        umount --lazy .
        cd /
        "$@"
        exit' bash "$@"
}

((EUID == 0)) || die "this needs root"
case ${1:-}:$# in
make:3) make_system "$2" "$3" ;;
run:*) run "${@:2}" ;;
*) die "usage: test-system.sh make RELEASE FOLDER, or test-system.sh run FOLDER COMMAND..." ;;
esac
