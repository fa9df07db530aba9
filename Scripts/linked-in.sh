#!/bin/bash
# Prints the static archives that a release build links in, of those that this system has. The shared forms of these
# libraries have other names from one release of Debian or Ubuntu to the next, so no one package could depend on them.
set -euo pipefail

for library in libutf8proc:libutf8proc libjpeg:libjpeg icu-i18n:libicui18n icu-uc:libicuuc; do
    archive=$(pkg-config --variable libdir "${library%:*}")/${library#*:}.a
    if [[ -f $archive ]]; then echo "$archive"; fi
done
