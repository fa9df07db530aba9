"""Ways to spoil a test host's network or a machine's disk. They need root."""

import errno
import json
import os
import shutil
import signal
import subprocess

import pytest

from .hosts import hosts_are_possible

needs_root = pytest.mark.skipif(not hosts_are_possible(), reason="needs root, namespaces and mounts")

MDNS = "udp dport 5353 drop"
INBOUND_TCP = "tcp flags & (syn | ack) == syn drop"


def shell(lan, host, *commands):
    return subprocess.check_output([*lan.launcher(host), "sh", "-ec", "\n".join(commands)], text=True)


def firewall(lan, host, *rules):
    """Replaces the rules for what comes in."""
    chain = "\n".join(["type filter hook input priority 0", *rules])
    table = f"flush ruleset\ntable inet test {{\nchain input {{\n{chain}\n}}\n}}\n"
    subprocess.run([*lan.launcher(host), "nft", "-f", "-"], input=table, text=True, check=True)


def bytes_received(lan, host):
    return json.loads(shell(lan, host, "ip -json -stats link show eth0"))[0]["stats64"]["rx"]["bytes"]


def signal_daemon(lan, host, number=signal.SIGSTOP):
    os.kill(int(shell(lan, host, "cat /run/avahi-daemon/pid")), number)


def mount_memory(cleanup, folder, mebibytes):
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={mebibytes}m,nr_inodes=0", "tmpfs", folder], check=True)
    cleanup.callback(subprocess.run, ["umount", "--lazy", folder], check=True)
    return folder


def keep_in_memory(world):
    """Puts the machines yet to be made on a tmpfs, if it can. Some disks take milliseconds to delete each file."""
    if hosts_are_possible():
        world.folder = mount_memory(world.cleanup, world.folder / "memory", 8192)


class SmallDisk:
    """Moves a machine's home to a tmpfs."""

    def __init__(self, machine, mebibytes):
        disk = mount_memory(machine.world.cleanup, machine.folder / "disk", mebibytes)
        if machine.home.exists():
            shutil.move(machine.home, disk / "home")
        machine.home = disk / "home"
        machine.environment["PAIRSAFE_HOME"] = str(machine.home)
        self._filler = disk / "filler"

    def fill(self):
        """Leaves not one block, as another program may."""
        try:
            with self._filler.open("ab", buffering=0) as file:
                while True:
                    file.write(bytes(1 << 20))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise

    def clear(self):
        self._filler.unlink()
