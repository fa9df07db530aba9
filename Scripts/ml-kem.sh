#!/bin/bash
# Prints the folder of a libcrypto that has ML-KEM, for LD_LIBRARY_PATH, or nothing if the system's own has it.
# With --fetch it takes conda-forge's, once, if micromamba is installed. Where none can be had, it says so and fails.
set -euo pipefail

folder=$(realpath --canonicalize-missing "$(dirname "$0")/../.build/ml-kem")

has_ml_kem() {
    /usr/bin/python3 -c '
import ctypes, sys
fetch = ctypes.CDLL("libcrypto.so.3").EVP_KEM_fetch
fetch.restype = ctypes.c_void_p
sys.exit(fetch(None, b"ML-KEM-768", None) is None)'
}

if LD_LIBRARY_PATH='' has_ml_kem; then exit 0; fi
if [[ ! -e $folder/lib/libcrypto.so.3 && ${1:-} == --fetch ]] && command -v micromamba >/dev/null; then
    rm -rf "$folder"
    # Only libcrypto is taken, so that the environment's other libraries replace none of the system's.
    micromamba create --yes --quiet --prefix "$folder/conda" --override-channels --channel conda-forge \
        'openssl>=3.5,<4' >&2 && install -D "$folder/conda/lib/libcrypto.so.3" "$folder/lib/libcrypto.so.3"
    rm -rf "$folder/conda"
fi
if ! LD_LIBRARY_PATH=$folder/lib has_ml_kem; then
    echo "SKIPPED: the tests of ML-KEM. They need OpenSSL 3.5 or later, or micromamba to get it from conda-forge." >&2
    exit 1
fi
echo "$folder/lib"
