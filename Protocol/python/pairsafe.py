#!/usr/bin/python3
"""Starts the second implementation; see README.md beside this file."""

import sys

try:
    from reference.cli import main
except ModuleNotFoundError as error:
    sys.exit(f"{error}. On Debian: apt-get install python3-nacl python3-cryptography python3-xxhash")

sys.exit(main())
