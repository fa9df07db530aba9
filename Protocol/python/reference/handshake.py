"""handshake.md."""

import os
import re
import socket
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

from .encoding import Role, label, prefix, u8
from .errors import CutOff, Refused, require
from .primitives import hkdf, sha256, x25519, x25519_public

MAGIC = b"pairsafe"
VERSION = 1
HELLO_SIZE = 27
WORD_LIST = Path(__file__).resolve().parents[3] / "Wordlist" / "Wordlist.swift"


class Intent(IntEnum):
    PAIR = 1
    MEET = 2


def words(digest: bytes) -> list[str]:
    every_word: list[str] = re.findall(r'"([a-z]+)"', WORD_LIST.read_text())
    return [every_word[index] for index in digest[:3]]


@dataclass
class Session:
    role: Role
    transcript: bytes
    shared: bytes = field(repr=False)

    @classmethod
    def agree(cls, role: Role, secret: bytes, first: bytes, second: bytes, third: bytes) -> "Session":
        """From one's own secret key and the three messages."""
        commit, responder_key, initiator_key = first[HELLO_SIZE:], second[HELLO_SIZE:], third
        require(sha256(initiator_key) == commit, "its key is not the one that it committed to")
        require(initiator_key != responder_key, "it sent our own key back")
        transcript = b"".join(sorted([initiator_key, responder_key])) + commit
        transcript += first[:HELLO_SIZE] + second[:HELLO_SIZE]
        return cls(role, transcript, x25519(secret, responder_key if role == Role.INITIATOR else initiator_key))

    @property
    def hash(self) -> bytes:
        return sha256(self.transcript)

    @property
    def words(self) -> list[str]:
        return words(sha256(self.transcript + label("sas")))

    @property
    def carry_key(self) -> bytes:
        return hkdf(self.shared, self.hash, label("carry"))

    @property
    def new_safe_id(self) -> bytes:
        return sha256(self.hash + label("safe"))[:16]

    def frame_key(self, sender: Role) -> bytes:
        keys = hkdf(self.shared, self.hash, label("session"), 64)
        return keys[:32] if sender == Role.INITIATOR else keys[32:]


def read_exactly(connection: socket.socket, count: int) -> bytes:
    data = bytearray()
    while len(data) < count:
        try:
            more = connection.recv(count - len(data))
        except OSError:
            more = b""
        if not more:
            raise CutOff("The connection was lost.")
        data += more
    return bytes(data)


def shake_hands(connection: socket.socket, role: Role, intent: Intent) -> Session:
    connection.settimeout(5)
    secret, instance = os.urandom(32), os.urandom(16)
    hello, public = prefix(MAGIC, VERSION) + u8(intent) + instance, x25519_public(secret)

    def receive_hello() -> bytes:
        start = read_exactly(connection, 10)
        require(start[:8] == MAGIC, "it is not pairsafe")
        if (version := int.from_bytes(start[8:])) != VERSION:
            if role == Role.RESPONDER:
                connection.sendall(prefix(MAGIC, VERSION))
            raise Refused(f"The other machine speaks protocol version {version}, and this program version {VERSION}.")
        rest = read_exactly(connection, 49)
        if rest[0] != intent:
            raise Refused("The other machine is running a command that does not go with this one.")
        require(rest[1:17] != instance, "it sent our own hello back")
        return start + rest

    if role == Role.INITIATOR:
        first = hello + sha256(public)
        connection.sendall(first)
        session = Session.agree(role, secret, first, receive_hello(), public)
        connection.sendall(public)
        return session
    first = receive_hello()
    connection.sendall(hello + public)
    return Session.agree(role, secret, first, hello + public, read_exactly(connection, 32))
