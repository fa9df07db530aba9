"""The second implementation, in Protocol/python, run as a person would run it."""

import subprocess
import sys
from pathlib import Path

from .run import PATIENCE, Status

PROTOCOL = Path(__file__).parents[3] / "Protocol"
COMMAND = [sys.executable, "-B", str(PROTOCOL / "python" / "pairsafe.py")]
# With another mark it neither sends nor sees the real one, and so shakes hands as release 1 does.
UNMARKED = """
import sys
sys.path.insert(0, sys.argv.pop(1))
from reference import cli, handshake
handshake.MARK = b"random"
sys.exit(cli.main())
"""
CLASSICAL_COMMAND = [sys.executable, "-B", "-c", UNMARKED, str(PROTOCOL / "python")]


class SecondRun:
    """Has the machine's environment, and so has ML-KEM if the program there has."""

    def __init__(self, machine, *arguments, typed="", launcher=COMMAND):
        print("python $", *arguments)
        world, pipes = machine.world, dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.process = subprocess.Popen(
            [*launcher, *map(str, arguments)], env=machine.environment, text=True, start_new_session=True, **pipes
        )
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


def start_second(machine, *arguments, **options):
    """Runs a command that meets a partner, on this machine's home."""
    secrets = ["--home", machine.home, "--passphrase-file", machine.passphrase_file]
    return SecondRun(machine, *arguments, *secrets, **options)


def meet_second(ana, arguments, pia, python_arguments, python_listens=False, **options):
    """Ana runs the program, and Pia the second implementation."""
    routes = ana.world.routes()
    anas_route, pias_route = reversed(routes) if python_listens else routes
    return ana.start(*arguments, *anas_route), start_second(pia, *python_arguments, *pias_route, **options)


def rescue(command, first, second, *arguments, status=Status.DONE):
    """The second may be a machine, or a backup and the file that holds its secret."""
    source, secret = second if isinstance(second, tuple) else (second.home, second.passphrase_file)
    secrets = ["--first-secret", first.passphrase_file, "--second-secret", secret]
    return SecondRun(first, command, first.home, source, *arguments, *secrets).finish(status)
