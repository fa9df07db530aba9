"""The three messages of handshake.md, in the classical form and in that of extended.md."""

import os
import re
import socket
from enum import IntEnum
from pathlib import Path

from . import features, mlkem
from .encoding import Role, prefix, u8
from .errors import CutOff, Refused, require
from .primitives import sha256, x25519_public
from .session import HELLO_SIZE, KEY_SIZE, Session

MAGIC = b"pairsafe"
VERSION = 1
MARK = b"psafe+"
WORD_LIST = Path(__file__).resolve().parents[3] / "Wordlist" / "Wordlist.swift"


class Intent(IntEnum):
    PAIR = 1
    MEET = 2


def words(digest: bytes) -> list[str]:
    every_word: list[str] = re.findall(r'"([a-z]+)"', WORD_LIST.read_text())
    return [every_word[index] for index in digest[:3]]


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


def read_addition(connection: socket.socket) -> bytes:
    length = read_exactly(connection, 2)
    require(int.from_bytes(length) <= features.ADDITION_LIMIT, "its list of features is too long")
    return length + read_exactly(connection, int.from_bytes(length))


def is_marked(message: bytes) -> bool:
    return message[:HELLO_SIZE].endswith(MARK)


def shake_hands(connection: socket.socket, role: Role, intent: Intent) -> Session:
    connection.settimeout(5)
    secret, instance = os.urandom(32), os.urandom(10) + MARK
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
        second, answer, kem_secret = receive_hello(), b"", b""
        if is_marked(second):
            offer = read_addition(connection)
            answer, kem_secret = features.answer(offer)
            second += offer
        session = Session(role, secret, (first, second, public + answer), kem_secret)
        connection.sendall(public + answer)
        return session

    first, seed = receive_hello(), os.urandom(mlkem.SEED_SIZE)
    second = hello + public + (features.offer(seed) if is_marked(first) else b"")
    connection.sendall(second)
    third, kem_secret = read_exactly(connection, KEY_SIZE), b""
    if is_marked(first):
        answer = read_addition(connection)
        kem_secret = features.accept(seed, answer)
        third += answer
    return Session(role, secret, (first, second, third), kem_secret)
