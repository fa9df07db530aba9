#!/bin/bash
# Puts the program, its manual page, completions and documentation below a prefix, or takes them away again.
# Nobody's safes are touched.
#
#   install.sh add PROGRAM PREFIX
#   install.sh remove PREFIX
set -euo pipefail

die() { echo "install.sh: $*" >&2; exit 1; }

# Each file, and the arguments with which the program prints it.
declare -A printed=(
    [share/man/man1/pairsafe.1]="manual"
    [share/bash-completion/completions/pairsafe]="completions bash"
    [share/zsh/site-functions/_pairsafe]="completions zsh"
    [share/fish/vendor_completions.d/pairsafe.fish]="completions fish"
)
documents=share/doc/pairsafe

add() { # PROGRAM PREFIX
    local program prefix file arguments
    local -A text
    [[ -f $1 && -x $1 ]] || die "$1 is not a program. Run make first."
    program=$(realpath -- "$1")
    prefix=$(realpath --canonicalize-missing -- "$2/")
    # Everything is printed first, so that a program that does not run replaces nothing.
    for file in "${!printed[@]}"; do
        read -ra arguments <<<"${printed[$file]}"
        text[$file]=$("$program" "${arguments[@]}" </dev/null) || die "$1 does not run. Nothing was installed."
    done

    install -D --mode 755 "$program" "$prefix/bin/pairsafe"
    for file in "${!text[@]}"; do
        printf '%s\n' "${text[$file]}" | install -D --mode 644 /dev/stdin "$prefix/$file"
    done
    rm -rf "${prefix:?}/$documents"
    cd "$(dirname "$0")/.."
    find CHANGELOG.md LICENSE README.md Wordlist/README.md docs Protocol -name __pycache__ -prune -o -type f -print0 |
        while IFS= read -rd '' file; do install -D --mode 644 "$file" "$prefix/$documents/$file"; done
}

remove() { # PREFIX
    local file
    for file in bin/pairsafe "${!printed[@]}"; do rm -f -- "$1/$file"; done
    rm -rf -- "$1/${documents:?}"
}

case ${1:-}:$# in
add:3) add "$2" "$3" ;;
remove:2) remove "$2" ;;
*) die "usage: install.sh add PROGRAM PREFIX, or install.sh remove PREFIX" ;;
esac
