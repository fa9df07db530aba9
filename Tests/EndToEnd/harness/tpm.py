"""A software TPM on a Unix socket of its own."""

import socket
import subprocess
import tempfile
from pathlib import Path

from .files import wait_until


def start_tpm(world):
    """Returns the environment with which a machine uses it."""
    # The path of a Unix socket must be short, which a test's folder is not.
    folder = Path(world.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="tpm")))
    path = folder / "socket"
    process = subprocess.Popen(
        [
            *("swtpm", "socket", "--tpm2", "--tpmstate", f"dir={folder}"),
            *("--server", f"type=unixio,path={path}", "--ctrl", f"type=unixio,path={path}.ctrl"),
            *("--flags", "not-need-init,startup-clear"),
        ]
    )
    world.cleanup.callback(process.wait)
    world.cleanup.callback(process.kill)

    def is_listening():
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(path)) == 0 and Path(f"{path}.ctrl").exists()

    wait_until(is_listening)
    return {"TPM2TOOLS_TCTI": f"swtpm:path={path}"}
