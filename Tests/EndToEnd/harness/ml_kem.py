"""A libcrypto with ML-KEM, for systems whose own lacks it."""

import subprocess
from pathlib import Path

SCRIPT = Path(__file__).parents[3] / "Scripts" / "ml-kem.sh"


def ml_kem_environment():
    """What gives a process ML-KEM: nothing if the system has it, and None if it cannot be had."""
    found = subprocess.run([SCRIPT], capture_output=True, text=True)
    if found.returncode != 0:
        return None
    return {"LD_LIBRARY_PATH": found.stdout.strip()} if found.stdout else {}
