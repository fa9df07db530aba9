"""Looking into a program that a test started. It is not dumpable, so this takes the right to trace any process."""

import ctypes
import os
import signal
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from .run import PATIENCE

CONTINUE, DETACH, SEIZE = 7, 17, 0x4206
TRACE_EXIT, EXIT_EVENT = 0x40, 6
CAP_SYS_PTRACE = 19


def status_field(pid, name):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(line.split()[1] for line in lines if line.startswith(f"{name}:"))


def can_trace():
    return bool(int(status_field("self", "CapEff"), 16) >> CAP_SYS_PTRACE & 1)


needs_tracing = pytest.mark.skipif(not can_trace(), reason="looking into the program needs root")


def ptrace(request, pid, data):
    call = ctypes.CDLL(None, use_errno=True).ptrace
    if call(*map(ctypes.c_long, (request, pid, 0, data))) == -1:
        raise OSError(ctypes.get_errno(), "ptrace")


@contextmanager
def held_at_exit(run, cause):
    """Calls `cause`, and holds the program's first thread once it exits, while the memory is still there."""
    pid = run.process.pid
    ptrace(SEIZE, pid, TRACE_EXIT)
    cause()
    deadline = time.monotonic() + PATIENCE
    while True:
        found, status = os.waitpid(pid, os.WNOHANG)
        if not found:
            assert time.monotonic() < deadline, "the program does not exit"
            time.sleep(0.005)
        elif status >> 8 == signal.SIGTRAP | EXIT_EVENT << 8:
            break
        else:
            ptrace(CONTINUE, pid, os.WSTOPSIG(status))
    try:
        yield
    finally:
        ptrace(DETACH, pid, 0)


def writable_memory(pid):
    """Every mapping that the program can have written to, locked pages and the stacks of ended threads included."""

    def mappings():
        return [line for line in Path(f"/proc/{pid}/maps").read_text().splitlines() if "w" in line.split()[1]]

    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        unread, seen = mappings(), set()
        while unread:
            line = unread.pop()
            start, end = (int(address, 16) for address in line.split()[0].split("-"))
            try:
                content = os.pread(memory.fileno(), end - start, start)
            except OSError:
                # A running program may have given it back meanwhile. Whatever took its place is read instead.
                unread = [other for other in mappings() if other not in seen]
                if line in unread:
                    raise
                continue
            seen.add(line)
            yield line, content


def find_in_memory(run, secrets):
    """Where each of the named secrets lies, if anywhere. Either end counts, since freeing overwrites a start."""
    places = {}
    for mapping, content in writable_memory(run.process.pid):
        for name, secret in secrets.items():
            if any(piece in content for piece in (secret[:16], secret[-16:])):
                places.setdefault(name, []).append(mapping)
    return places
