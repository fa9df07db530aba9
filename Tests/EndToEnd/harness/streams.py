"""What the tests of mounts, pipes and players share."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from .couple import SAFE

PROMPT = f"{SAFE}>"

needs_fuse = pytest.mark.skipif(not os.access("/dev/fuse", os.R_OK | os.W_OK), reason="FUSE is closed to this user")


def at_the_prompt(ana, ben, command="open", bens_options=()):
    """Ana at a terminal, and Ben as a script."""
    listen, connect = ana.world.routes()
    anas = ana.terminal(*command.split(), "--passphrase-file", ana.passphrase_file, *listen)
    bens = ben.start(*command.split(), *bens_options, *connect)
    anas.expect(PROMPT + "$")
    bens.expect("opened")
    return anas, bens


def descendants(pid, named):
    """The processes of this name below a process."""
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(FileNotFoundError, ProcessLookupError):
            for child in map(int, listing.read_text().split()):
                found += descendants(child, named)
                if Path(f"/proc/{child}/comm").read_text().strip() == named:
                    found.append(child)
    return found


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def mounts_below(folder, pid="self"):
    lines = Path(f"/proc/{pid}/mountinfo").read_text().splitlines()
    return [line for line in lines if "fuse.pairsafe" in line and str(folder) in line]


def without_programs(machine):
    """Leaves on PATH only what the harness itself starts."""
    folder = machine.folder / "bin"
    folder.mkdir()
    (folder / "setsid").symlink_to("/usr/bin/setsid")
    machine.environment["PATH"] = str(folder)


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-nostdin", "-loglevel", "error", *map(str, arguments)], check=True)


class Trace:
    """Runs a machine's next commands under strace."""

    CHANGES = re.compile(r"O_WRONLY|O_RDWR|O_CREAT|O_TRUNC|^(creat|mkdir|mknod|rename|link|symlink|truncate)")

    def __init__(self, machine):
        self._prefix = machine.world.folder / "trace"
        self._home = machine.home
        machine._launcher += ["strace", "-ff", "--seccomp-bpf", "-y", "-z", "-e", "trace=%file", "-o", self._prefix]

    def _calls(self):
        files = self._prefix.parent.glob("trace.*")
        return [line for file in files for line in file.read_text(errors="replace").splitlines()]

    def has_run(self, program):
        return any(re.match(rf'execve\("[^"]*/{program}"', call) for call in self._calls())

    def changes_outside_the_home(self):
        harmless = re.compile(rf'{re.escape(str(self._home))}[/>"]|"/dev/(null|tty|fuse)"|"/etc/mtab')
        return [call for call in self._calls() if self.CHANGES.search(call) and not harmless.search(call)]


needs_tracing = pytest.mark.skipif(os.geteuid() != 0, reason="only root can look into a process that is not dumpable")
