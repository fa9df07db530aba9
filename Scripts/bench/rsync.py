"""rsync over ssh, which leaves one copy, and that in the clear."""

import os
import time
from pathlib import Path

from cost import Cost, Meter
from ssh import Ssh


def rsync_command(ssh: Ssh, source: Path, destination: Path) -> list[str]:
    return ["rsync", "--archive", "--rsh", ssh.command, f"{source}/", f"partner:{destination}/"]


def rsync_cost(ssh: Ssh, source: Path, destination: Path) -> Cost:
    """With a final flush, which is the receiver's."""
    meter = Meter(ssh.master, ssh.daemon)
    with ssh.client.running(*rsync_command(ssh, source, destination)) as rsync:
        rsync.finish("rsync")
    before = time.thread_time()
    os.sync()
    flush = time.thread_time() - before
    lasting = meter.cost(time.monotonic() - rsync.started, senders_share_of_writes=0)
    return Cost(lasting.seconds, lasting.sender_cpu + rsync.cpu_used, lasting.receiver_cpu + flush)
