"""What a transfer costs: time on the clock, and each machine's processor time."""

from collections.abc import Sequence
from dataclasses import dataclass

from hosts import Process
from usage import family_cpu_seconds, kernel_threads_cpu_seconds


@dataclass(frozen=True)
class Cost:
    seconds: float
    sender_cpu: float
    receiver_cpu: float


class Meter:
    """Counts from its making, for one lasting process on each host, with its descendants."""

    def __init__(self, sender: Process, receiver: Process) -> None:
        self._processes = (sender, receiver)
        self._before = self._read()
        self._kernel_before = kernel_threads_cpu_seconds()

    def _read(self) -> Sequence[float]:
        return [family_cpu_seconds(process.pid) for process in self._processes]

    def cost(self, seconds: float, senders_share_of_writes: float) -> Cost:
        """Kernel threads do the work of sync(2), but less of fsync's. They know no host, so the writers share them."""
        kernel = sum(used - self._kernel_before.get(pid, 0) for pid, used in kernel_threads_cpu_seconds().items())
        sender, receiver = (after - before for after, before in zip(self._read(), self._before, strict=True))
        senders_part = kernel * senders_share_of_writes
        return Cost(seconds, sender + senders_part, receiver + kernel - senders_part)
