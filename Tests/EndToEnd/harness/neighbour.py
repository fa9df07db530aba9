"""A stranger on the network who misbehaves towards a program that a test started.

As a program: "neighbour.py MISCHIEF PORT" on loopback, or "neighbour.py announce" on test host c. It prints a line once
it has made a good start, and goes on until its input ends, for a minute at most.
"""

import hashlib
import os
import select
import socket
import struct
import sys
import time
from collections import deque
from contextlib import suppress

from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from nacl.bindings import crypto_scalarmult, crypto_scalarmult_base

MEET = b"pairsafe\0\1\2"
HELLO_SIZE = 27
HEARTBEAT, ECHO, CREDIT, TRUST, LEAVE, DATA = (bytes([kind]) for kind in range(1, 7))
# A neighbour is another host, and may take several addresses. These are all loopback.
OWN_ADDRESSES = [f"127.0.0.{last}" for last in range(2, 10)]
MOST_OPEN = 500
GOOD_START = 600
LONGEST = 60


class Channel:
    """A finished handshake, which anyone may have. It proves nothing about who we are."""

    def __init__(self, connection):
        self.connection = connection
        secret, hello = os.urandom(32), MEET + os.urandom(16)
        public = crypto_scalarmult_base(secret)
        commit = hashlib.sha256(public).digest()
        connection.sendall(hello + commit)
        with connection.makefile("rb") as incoming:
            reply = incoming.read(HELLO_SIZE + 32)
        if len(reply) < HELLO_SIZE + 32:
            raise ConnectionResetError
        connection.sendall(public)
        their_hello, theirs = reply[:HELLO_SIZE], reply[HELLO_SIZE:]
        transcript = hashlib.sha256(b"".join([*sorted([public, theirs]), commit, hello, their_hello])).digest()
        keys = HKDF(SHA256(), 64, transcript, b"pairsafe.session.v1").derive(crypto_scalarmult(secret, theirs))
        self._sending, self._receiving = ChaCha20Poly1305(keys[:32]), ChaCha20Poly1305(keys[32:])
        self._sent = 0

    def send(self, *frames):
        for frame in frames:
            header = struct.pack(">I", len(frame))
            self.connection.sendall(header + self._sending.encrypt(struct.pack(">4xQ", self._sent), frame, header))
            self._sent += 1

    def say(self, message):
        self.send(DATA + struct.pack(">I", len(message)) + message)

    def frames(self):
        """What the program sends, until it hangs up."""
        with self.connection.makefile("rb") as incoming, suppress(ConnectionError):
            number = 0
            while header := incoming.read(4):
                sealed = incoming.read(int.from_bytes(header) + 16)
                yield self._receiving.decrypt(struct.pack(">4xQ", number), sealed, header)
                number += 1


# What a stranger may try once the channel is up. Each must end the connection.
OFFENCES = {
    "a forged frame": lambda channel: channel.connection.sendall(struct.pack(">I", 9) + os.urandom(25)),
    "a frame of 4 GiB": lambda channel: channel.connection.sendall(b"\xff" * 4),
    "a frame too large for a stranger": lambda channel: channel.send(TRUST, DATA + bytes(4096)),
    "a message of 4 GiB": lambda channel: channel.send(DATA + b"\xff" * 4),
    "an unknown frame": lambda channel: channel.send(b"\x7f"),
    "an echo of nothing": lambda channel: channel.send(ECHO + b"\xff" * 8),
    "credit for nothing": lambda channel: channel.send(CREDIT + b"\xff" * 8),
    "an unknown message": lambda channel: channel.say(b"\x7f"),
    "a greeting before the proofs": lambda channel: channel.say(b"\x11\0"),
    "a half out of turn": lambda channel: channel.say(b"\x24" + os.urandom(60)),
    "a wish for an item": lambda channel: channel.say(b"\x33\0\1" + os.urandom(16) + struct.pack(">QQ", 0, 100)),
    "made-up proofs": lambda channel: channel.say(b"\x10\0\x08" + os.urandom(8 * 64)),
}

# What is done with each connection of a flood, given its number.
MISCHIEFS = {
    "silence": lambda connection, number: None,
    "garbage": lambda connection, number: connection.sendall(os.urandom(1 + number * 37 % 5000)),
    "another-version": lambda connection, number: connection.sendall(b"pairsafe\0\2"),
    "hello-then-silence": lambda connection, number: connection.sendall(MEET + os.urandom(16 + 32)),
    "handshake-then-silence": lambda connection, number: Channel(connection),
    "offences": lambda connection, number: [*OFFENCES.values()][number % len(OFFENCES)](Channel(connection)),
}


def flooding(mischief, address):
    connections = deque()

    def once(number):
        with suppress(OSError):
            connections.append(
                socket.create_connection(address, timeout=1, source_address=(OWN_ADDRESSES[number % 8], 0))
            )
            mischief(connections[-1], number)
        if len(connections) > MOST_OPEN:
            connections.popleft().close()

    return once


def encoded(*strings):
    return b"".join(bytes([len(string)]) + string for string in strings)


def announcing():
    """Each announcement is a new machine that says it wants to meet, on this host."""
    group = ("224.0.0.251", 5353)
    sender = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    # Naming the test hosts' own address makes this fail anywhere else.
    own = socket.inet_aton("10.77.0.3")
    sender.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, own)
    sender.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_TTL, 255)
    sender.bind(("", group[1]))
    kind = encoded(b"_pairsafe", b"_tcp", b"local", b"")

    def once(_):
        instance = encoded(os.urandom(16).hex().encode())
        service, host = instance + kind, instance + encoded(b"local", b"")
        text = encoded(b"v=1", b"i=meet", b"t0=" + os.urandom(64).hex().encode())
        records = [
            (kind, 12, service),
            (service, 33, struct.pack(">4xH", 9) + host),
            (service, 16, text),
            (host, 1, own),
        ]
        answers = [name + struct.pack(">HHIH", code, 1, 4500, len(data)) + data for name, code, data in records]
        sender.sendto(struct.pack(">6H", 0, 0x8400, 0, len(answers), 0, 0) + b"".join(answers), group)

    return once


def main(name, port=None):
    once = announcing() if name == "announce" else flooding(MISCHIEFS[name], ("127.0.0.1", int(port)))
    end = time.monotonic() + LONGEST
    number = 0
    while time.monotonic() < end and not select.select([sys.stdin], [], [], 0.001)[0]:
        once(number)
        number += 1
        if number == GOOD_START:
            print("started", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
