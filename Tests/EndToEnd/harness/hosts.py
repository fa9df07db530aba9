"""Test hosts on a sealed network, made by Scripts/lan.sh."""

import os
import subprocess
from pathlib import Path

SCRIPT = Path(__file__).parents[3] / "Scripts" / "lan.sh"


def hosts_are_possible():
    return subprocess.run([SCRIPT, "possible"]).returncode == 0


class Lan:
    """Hosts a, b and c."""

    def __init__(self, folder, daemons):
        self._settings = {"LAN_NAME": f"pairsafe-{os.getpid()}-{folder.name}", "TMPDIR": str(folder)}
        self._daemons = daemons

    def __enter__(self):
        self._control("up", "3", "--no-daemon")
        try:
            for name in self._daemons:
                self._control("daemon", name)
        except BaseException:
            self._control("down")
            raise
        return self

    def __exit__(self, *_):
        self._control("down")

    def _command(self, *arguments):
        settings = [f"{key}={value}" for key, value in self._settings.items()]
        return ["env", f"PATH={os.environ['PATH']}:/usr/sbin", *settings, SCRIPT, *arguments]

    def _control(self, *arguments):
        subprocess.run(self._command(*arguments), check=True)

    def launcher(self, host):
        """What goes before a command to run it on this host."""
        return self._command("exec", host)

    def cut(self, host):
        self._control("cut", host)

    def heal(self, host):
        self._control("heal", host)
