"""What a process has used of the memory and the processor, as the kernel tells it."""

import os
import resource
import time
from contextlib import suppress
from pathlib import Path

# The parent of every kernel thread.
KTHREADD = 2


def peak_memory(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024


def reset_peak_memory(pid: int) -> None:
    Path(f"/proc/{pid}/clear_refs").write_text("5")


def cpu_seconds(pid: int) -> float:
    """User and kernel time of all its threads."""
    # What clock_getcpuclockid computes. The ticks in /proc are too coarse for an idle process.
    return time.clock_gettime(~pid << 3 | 2)


def status_fields(pid: int) -> list[str]:
    """Those after the name, which may itself hold spaces."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def parents() -> dict[int, int]:
    found = {}
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with suppress(OSError):  # It has ended meanwhile.
            found[pid] = int(status_fields(pid)[1])
    return found


def family_cpu_seconds(pid: int) -> float:
    """With all its descendants, whether they still run or were waited for."""
    family, parent_of, seconds = [pid], parents(), 0.0
    while family:
        member = family.pop()
        family += [child for child, parent in parent_of.items() if parent == member]
        with suppress(OSError):
            seconds += cpu_seconds(member) + sum(map(int, status_fields(member)[13:15])) / os.sysconf("SC_CLK_TCK")
    return seconds


def reaped_cpu_seconds() -> float:
    """Of the children that this process has waited for."""
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def kernel_threads_cpu_seconds() -> dict[int, float]:
    """By thread, since workers come and go."""
    seconds = {}
    for pid, parent in parents().items():
        if parent == KTHREADD:
            with suppress(OSError):
                seconds[pid] = cpu_seconds(pid)
    return seconds
