"""A gocryptfs vault on the first host. With rsync of its ciphertext, it leaves two encrypted copies, as we do."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hosts import Argument, Host, at_once, wait_until
from rsync import rsync_command
from samples import Sample, warm
from ssh import Ssh
from workbench import Bench


class Vault:
    def __init__(self, host: Host, folder: Path) -> None:
        self._host = host
        self._mount_point, self.ciphertext = folder / "plain", folder / "vault"
        self._program: list[Argument] = ["gocryptfs", "-q", "-passfile", folder / "password"]
        self._mount_point.mkdir()
        self.ciphertext.mkdir()
        (folder / "password").write_text("only ever guards random bytes\n")
        # The cheapest password hash only shortens the mounting, which is off the clock.
        host.run(*self._program, "-init", "-scryptn", "10", self.ciphertext)

    @contextmanager
    def mounted(self, *options: str) -> Iterator[Path]:
        with self._host.running(*self._program, *options, "-fg", "-nosyslog", self.ciphertext, self._mount_point):
            wait_until(lambda: str(self._mount_point) in self._host.run("cat", "/proc/self/mounts"), "gocryptfs")
            yield self._mount_point
            self._host.run("umount", self._mount_point)


@contextmanager
def new_vault(bench: Bench) -> Iterator[Vault]:
    with bench.scratch() as folder:
        yield Vault(bench.hosts[0], folder)


def time_gocryptfs(bench: Bench, ssh: Ssh, sample: Sample, check: bool) -> float:
    """From the copying into the mount until both copies are flushed."""
    # By default it reserves room before every write, which only slows it here.
    with new_vault(bench) as vault, vault.mounted("-noprealloc") as plain, bench.scratch() as remote:
        copy = shlex.join(["cp", "--recursive", str(sample.folder), str(plain)])
        # The first copy is flushed while the second travels, as ours is.
        flush = shlex.join(["sync", "--file-system", str(vault.ciphertext)])
        send = shlex.join(rsync_command(ssh, vault.ciphertext, remote))
        warm(sample.folder)
        seconds = ssh.client.time("sh", "-c", f"{copy} && {at_once(flush, send)}", flush=True)
        if check:
            ssh.client.run("diff", "--recursive", "--brief", sample.folder, plain / sample.folder.name)
            ssh.client.run("diff", "--recursive", "--brief", vault.ciphertext, remote)
        return seconds
