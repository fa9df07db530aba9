"""Machines, each a home with its passphrase, and the world that holds those of one test."""

import os
import shutil
import socket
import subprocess
from contextlib import ExitStack

from . import sanitizer
from .files import digests
from .run import PATIENCE, Run, Status
from .terminal import Terminal


class Machine:
    def __init__(self, world, label, host, program):
        self.world = world
        # Setting another is an upgrade: the home stays as it is.
        self.program = program
        self.label = label
        self._launcher = world.lan.launcher(host) if world.lan else []
        self.folder = world.folder / label
        self.home = self.folder / "home"
        self.passphrase_file = self.folder / "passphrase"
        # Whatever the program writes by default lands below this folder, where tests can search for it.
        self.user_folder = self.folder / "user"
        self.environment = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": str(self.user_folder),
            "TMPDIR": str(self.user_folder),
            "PAIRSAFE_HOME": str(self.home),
            **sanitizer.environment(world.program, world.folder),
        }

    @property
    def passphrase(self):
        return self.passphrase_file.read_text().strip()

    def start_under(self, launcher):
        """Puts these words before each later command."""
        self._launcher = [*self._launcher, *launcher]

    def obey_permissions(self):
        """Takes away root's right to read and write any file."""
        if os.geteuid() == 0:
            self._launcher += ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"]

    def _command(self, arguments):
        print(f"{self.label} $ pairsafe", *arguments)
        return [*self._launcher, self.program, *map(str, arguments)]

    def start(self, *arguments):
        command = self._command([*arguments, "--json", "--passphrase-file", self.passphrase_file])
        run = Run(self.label, command, self.environment)
        self.world.cleanup.callback(run.kill)
        return run

    def run(self, *arguments):
        """Runs a command that needs no partner and must succeed."""
        run = self.start(*arguments)
        assert run.finish() == Status.DONE
        return run

    def text(self, *arguments, typed="", **options):
        """Runs a command with just these arguments, for its plain output."""
        result = subprocess.run(
            self._command(arguments),
            env=self.environment,
            cwd=self.user_folder,
            input=typed,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            start_new_session=True,
            **options,
        )
        print(result.stdout, result.stderr, sep="")
        return result

    def terminal(self, *arguments):
        terminal = Terminal(self.label, self._command(arguments), self.environment)
        self.world.cleanup.callback(terminal.close)
        return terminal

    def safes(self):
        """Each safe's state, by name."""
        return {safe["name"]: safe["state"] for safe in self.run("list").seen("safe")}

    def stored(self):
        """A digest of each file in the home, but for the lock and the attempts, which every command rewrites."""
        return {name: value for name, value in digests(self.home).items() if name not in ("lock", "attempts")}

    def halves(self):
        return sorted(self.home.glob("*/safes/*/half-*"))

    def item_files(self):
        return {path.name: path for path in self.home.glob("*/safes/*/items/*")}


class World:
    """Its machines meet by mDNS if it has test hosts, and else directly on loopback."""

    def __init__(self, program, folder, lan=None):
        self.program = program
        self.folder = folder
        self.lan = lan
        self.cleanup = ExitStack()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cleanup.close()
        assert not (reports := sanitizer.reports(self.folder)), reports

    def machine(self, label, host=None, program=None):
        """A machine that has never run the program, which is the world's unless another is given."""
        machine = Machine(self, label, host, program or self.program)
        machine.user_folder.mkdir(parents=True)
        machine.passphrase_file.write_text(f"what only {label} remembers\n")
        return machine

    def person(self, name, host=None):
        machine = self.machine(name, host)
        machine.run("init", "--name", name)
        return machine

    def copy(self, original, label=None, host=None):
        machine = Machine(self, label or original.label, host, original.program)
        shutil.copytree(original.folder, machine.folder)
        return machine

    def free_port(self):
        # Bound but not listening: nobody else is given the port, yet the program can listen on it.
        holder = self.cleanup.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]

    def routes(self):
        """The options with which two commands find each other."""
        if self.lan:
            return [], []
        address = f"127.0.0.1:{self.free_port()}"
        return ["--listen", address], ["--connect", address]
