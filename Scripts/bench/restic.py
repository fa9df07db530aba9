"""restic, backing up at once to a repository on each host, which leaves two encrypted copies, as we do."""

import os
import shutil
import signal
import time
from contextlib import ExitStack
from pathlib import Path

from hosts import Process, require
from samples import Sample, warm
from ssh import Ssh
from workbench import Bench

RESTIC = ("env", "RESTIC_PASSWORD=only ever guards random bytes", "restic", "--no-cache")
# Random bytes do not shrink.
BACKUP = ("backup", "--verbose", "--compression", "off")
# What it says once it has derived its key and locked the repository, before it reads any file.
READY = b"load index files"


def empty_repository(bench: Bench) -> Path:
    """Made once and copied, since it takes seconds."""
    folder = bench.folder / "restic"
    if not folder.exists():
        bench.hosts[0].run(*RESTIC, "--repo", folder, "init")
    return folder


def hold_when_ready(process: Process) -> None:
    """Keeps its start off the clock, like our opening. Whatever it does before the signal lands is a gift."""
    require(any(READY in line for line in process.output), "restic did not open its repository")
    os.kill(process.pid, signal.SIGSTOP)


def time_restic(bench: Bench, ssh: Ssh, sample: Sample) -> float:
    with bench.scratch() as folder, ExitStack() as stack:
        local, remote = folder / "local", folder / "remote"
        for repository in (local, remote):
            shutil.copytree(empty_repository(bench), repository)
        warm(sample.folder)
        sftp = ["--repo", f"sftp:partner:{remote}", "--option", f"sftp.command={ssh.command} partner -s sftp"]
        backups = []
        for target in (["--repo", str(local)], sftp):
            backups.append(stack.enter_context(ssh.client.running(*RESTIC, *target, *BACKUP, sample.folder)))
            hold_when_ready(backups[-1])

        start = time.monotonic()
        for backup in backups:
            os.kill(backup.pid, signal.SIGCONT)
        for backup in backups:
            backup.finish("restic")
        os.sync()
        seconds = time.monotonic() - start

        for repository in (local, remote):
            stored = sum(pack.stat().st_size for pack in repository.glob("data/*/*"))
            require(stored >= sample.count * sample.file_size, f"restic did not store {sample}")
        return seconds
