"""A connection to the other machine, and the common steps of messages.md."""

import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import IntEnum

from .channel import Channel
from .encoding import Reader, Role, u8
from .errors import CutOff, Failure, Malformed, NotFound, Refused, require
from .handshake import Intent, shake_hands
from .session import Session

REASONS = {
    1: "it failed",
    2: "its stored data is damaged",
    3: "its disk is full",
    4: "its person declined",
    5: "its person cancelled",
    6: "a person did not answer",
    7: "it holds the other half",
    8: "a limit was reached",
    9: "it came to sync, and the connection has less protection than before",
}
FAILED = 1
DECLINED = 4


class Message(IntEnum):
    """Those that this program sends or understands."""

    ABORT = 0x01
    VERDICT = 0x02
    STORED = 0x03
    READY = 0x04
    PROOFS = 0x10
    GREETING = 0x11
    WORDS_COMMIT = 0x12
    WORDS_NONCE = 0x13
    INTRODUCTION = 0x14
    IDENTITY_PROOF = 0x15
    CLAIMS = 0x16
    WEAKER = 0x17
    AGENDA = 0x20
    NEW_KEYS = 0x22
    HOLDING = 0x23
    HALF = 0x24
    OPENING_PART = 0x25
    DROP_KEY = 0x27
    COMPARE = 0x30
    DIFFERENCE = 0x31
    ENTRIES = 0x32
    WANT = 0x33
    PIECE = 0x34
    LACKING = 0x35
    SETTLE = 0x36
    SETTLED = 0x37
    EARLY = 0x39
    REQUEST = 0x40
    REPLY = 0x41
    WITHDRAW = 0x42
    EXPORT_ALLOWED = 0x43
    ADDING = 0x44
    READ_LIMIT = 0x45
    WANT_PARTS = 0x46
    PARTS = 0x47


class Peer:
    def __init__(self, channel: Channel, session: Session) -> None:
        self.channel = channel
        self.session = session

    def send(self, kind: Message, body: bytes = b"") -> None:
        self.channel.send(u8(kind) + body)

    def receive(self) -> tuple[Message, Reader]:
        reader = Reader(self.channel.receive())
        kind = reader.code(Message)
        if kind == Message.ABORT:
            reason = reader.whole(Reader.u8)
            require(reason in REASONS, "it gave up for an unknown reason")
            raise Refused(f"The other machine gave up: {REASONS[reason]}.")
        return kind, reader

    def expect(self, kind: Message, size: int | None = None) -> bytes:
        arrived, reader = self.receive()
        require(arrived == kind, f"it sent {arrived.name} in place of {kind.name}")
        body = reader.rest()
        require(size in (None, len(body)), f"its {kind.name} has the wrong length")
        return body

    def exchange(self, kind: Message, body: bytes = b"") -> bytes:
        """For a message of fixed length."""
        self.send(kind, body)
        return self.expect(kind, len(body))

    def exchange_parsed(self, kind: Message, body: bytes) -> Reader:
        self.send(kind, body)
        return Reader(self.expect(kind))

    def abort(self, reason: int) -> None:
        with suppress(CutOff):
            self.send(Message.ABORT, u8(reason))

    def agree(self, yes: bool) -> None:
        if not yes:
            self.send(Message.VERDICT, u8(False))
            raise Refused("You said no.")
        if not Reader(self.exchange(Message.VERDICT, u8(True))).flag():
            raise Refused("The other person said no.")


@dataclass
class Route:
    host: str
    port: int
    role: Role
    timeout: float

    def connection(self) -> socket.socket:
        address, deadline = (self.host, self.port), time.monotonic() + self.timeout
        if self.role == Role.RESPONDER:
            family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
            with socket.create_server(address, family=family) as server, suppress(TimeoutError):
                server.settimeout(self.timeout)
                return server.accept()[0]
        while (left := deadline - time.monotonic()) > 0:
            with suppress(ConnectionError, TimeoutError):
                return socket.create_connection(address, left)
            time.sleep(0.05)
        raise NotFound("The other machine was not found in time. One side needs --listen and the other --connect.")


@contextmanager
def meeting(route: Route, intent: Intent) -> Iterator[Peer]:
    """One connection and no retry, so a stranger gets a single guess at the words."""
    try:
        with route.connection() as connection:
            session = shake_hands(connection, route.role, intent)
            peer = Peer(Channel(connection, session), session)
            try:
                yield peer
            except (Refused, CutOff):
                raise
            except (Failure, OSError):
                peer.abort(FAILED)
                raise
            finally:
                peer.channel.leave()
    except Malformed as reason:
        raise CutOff(f"The other machine broke the protocol: {reason}.") from None
