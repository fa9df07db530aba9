"""The second implementation, in Protocol/python, run as a person would run it."""

import subprocess
import sys
from pathlib import Path

from .run import PATIENCE, Status

PROTOCOL = Path(__file__).parents[3] / "Protocol"
COMMAND = [sys.executable, "-B", str(PROTOCOL / "python" / "pairsafe.py")]


class SecondRun:
    def __init__(self, world, *arguments, typed=""):
        print("python $", *arguments)
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.process = subprocess.Popen([*COMMAND, *map(str, arguments)], text=True, start_new_session=True, **pipes)
        world.cleanup.enter_context(self.process)
        world.cleanup.callback(self.process.kill)
        self.process.stdin.write(typed)
        self.process.stdin.flush()

    def finish(self, status=Status.DONE):
        """Checks the exit status, and returns all that was printed."""
        printed = "".join(self.process.communicate(timeout=PATIENCE))
        print(printed)
        assert "Traceback" not in printed
        assert self.process.returncode == status
        return printed


def start_second(machine, *arguments, typed=""):
    """Runs a command that meets a partner, on this machine's home."""
    secrets = ["--home", machine.home, "--passphrase-file", machine.passphrase_file]
    return SecondRun(machine.world, *arguments, *secrets, typed=typed)


def rescue(command, first, second, *arguments, status=Status.DONE):
    """The second may be a machine, or a backup and the file that holds its secret."""
    source, secret = second if isinstance(second, tuple) else (second.home, second.passphrase_file)
    secrets = ["--first-secret", first.passphrase_file, "--second-secret", secret]
    return SecondRun(first.world, command, first.home, source, *arguments, *secrets).finish(status)
