"""A stranger who misbehaves cannot learn anything, use up the machine, or keep a couple apart."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from harness import neighbour
from harness.couple import SAFE, part
from harness.files import MIB, STOCK
from harness.memory import status_field
from harness.neighbour import DATA, HEARTBEAT, MISCHIEFS, OFFENCES, TRUST, Channel
from harness.run import PATIENCE
from harness.sanitizer import is_sanitized

# Seconds for a handshake, and again for the proofs, by Protocol/handshake.md.
HANDSHAKE_LIMIT = 5
MOST_MEMORY = 64 * MIB
MOST_THREADS = 250


@contextmanager
def misbehaving(*arguments, launcher=()):
    command = [*launcher, sys.executable, neighbour.__file__, *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"started\n"
        yield
        assert process.poll() is None, "the neighbour gave up too soon to show anything"


def waiting(machine):
    """Starts `open` on loopback, and returns it with its address."""
    run = machine.start("open", SAFE, *machine.world.routes()[0])
    return run, ("127.0.0.1", run.expect("waiting")["port"])


def check_bounds(run):
    """Of the present, not the peak: that is Argon2id's."""
    memory, threads = (int(status_field(run.process.pid, name)) for name in ("VmRSS", "Threads"))
    print(f"{run.label} holds {memory} KiB and has {threads} threads")
    assert memory * 1024 < MOST_MEMORY or is_sanitized(f"/proc/{run.process.pid}/exe")
    assert threads < MOST_THREADS


def check_visit(runs):
    for run in runs:
        run.expect("opened")
    assert runs[0].items().keys() == STOCK.keys()
    runs[0].do("sync")
    check_bounds(runs[0])
    part(runs)


def join(partner, address):
    return partner.start("open", SAFE, "--connect", f"{address[0]}:{address[1]}", "--timeout", 30)


@pytest.mark.parametrize("mischief", MISCHIEFS)
def test_the_couple_opens_during_a_flood_of_connections(couple, mischief):
    ana, ben = couple
    anas, address = waiting(ana)
    with misbehaving(mischief, address[1]):
        check_bounds(anas)
        check_visit([anas, join(ben, address)])


def test_each_offence_ends_its_connection_and_gets_nothing_but_proofs(couple):
    ana, ben = couple
    anas, address = waiting(ana)
    before = ana.stored()
    for name, offend in OFFENCES.items():
        with socket.create_connection(address, PATIENCE) as connection:
            start = time.monotonic()
            channel = Channel(connection)
            offend(channel)
            frames = list(channel.frames())
            assert time.monotonic() - start < HANDSHAKE_LIMIT, f"{name} was only ended by the clock"
        assert TRUST not in frames, name
        said = b"".join(frame[1:] for frame in frames if frame.startswith(DATA))
        assert not said or (said[4] == 0x10 and len(said) == 4 + int.from_bytes(said[:4])), name
    assert ana.stored() == before
    assert [event["event"] for event in anas.events] == ["waiting"]
    check_visit([anas, join(ben, address)])


def test_a_stranger_who_says_nothing_is_dropped(couple):
    _, address = waiting(couple[0])
    limit = 2 * HANDSHAKE_LIMIT
    with socket.create_connection(address, limit) as mute, socket.create_connection(address, limit) as greeter:
        start = time.monotonic()
        assert any(frame.startswith(HEARTBEAT) for frame in list(Channel(greeter).frames()))
        assert mute.recv(1) == b""
        assert time.monotonic() - start < limit


def test_the_couple_find_each_other_among_endless_announcements(bare_hosts, prepared_couple):
    ana, ben = (bare_hosts.copy(machine, host=host) for machine, host in zip(prepared_couple, "ab", strict=True))
    anas = ana.start("open", SAFE)
    anas.expect("waiting")
    with misbehaving("announce", launcher=bare_hosts.lan.launcher("c")):
        check_bounds(anas)
        check_visit([anas, ben.start("open", SAFE, "--timeout", 40)])
