"""channel.md. Two threads keep up presence, whatever the main thread waits for."""

import socket
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum

from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from .encoding import Reader, u8, u32, u64
from .errors import CutOff, Malformed, require
from .handshake import read_exactly
from .primitives import TAG_SIZE, decrypt
from .session import Session

FRAME_COST = 64
# Frames and a window that even a stranger may use, so there is nothing to pace.
BODY_SIZE = 4000
WINDOW = 16 << 10


class Frame(IntEnum):
    HEARTBEAT = 1
    ECHO = 2
    CREDIT = 3
    TRUST = 4
    LEAVE = 5
    DATA = 6


class Left(CutOff):
    """The other side ended the connection on purpose."""


class FrameCipher:
    """One direction."""

    def __init__(self, key: bytes) -> None:
        self._cipher = ChaCha20Poly1305(key)
        self._count = 0

    def _next_nonce(self) -> bytes:
        self._count += 1
        return bytes(4) + u64(self._count - 1)

    def seal(self, plaintext: bytes) -> bytes:
        length = u32(len(plaintext))
        return length + self._cipher.encrypt(self._next_nonce(), plaintext, length)

    def open(self, length: bytes, sealed: bytes) -> bytes:
        return decrypt(self._cipher, self._next_nonce(), length, sealed)


def pulse(key: bytes, kind: int, number: int) -> bytes:
    """For the vectors. Pulses are optional, and this peer relies on the stream alone."""
    nonce = u32(kind) + u64(number)
    return nonce + ChaCha20Poly1305(key).encrypt(nonce, b"", b"")


def now() -> float:
    return time.clock_gettime(time.CLOCK_BOOTTIME)


class Channel:
    def __init__(self, connection: socket.socket, session: Session) -> None:
        self._connection = connection
        self._outgoing = FrameCipher(session.frame_key(session.role))
        self._incoming = FrameCipher(session.frame_key(session.role.other))
        self._writing = threading.Lock()
        self._change = threading.Condition()
        self._ending: Exception | None = None
        self._trusts = False
        self._bodies: deque[bytes] = deque()
        self._stream = bytearray()
        self._received = self._consumed = self._sent = self._credited = 0
        self._uncredited_totals: deque[int] = deque()
        self._unechoed: dict[int, float] = {}
        self._last_sign = now()
        self._has_echo = False
        self._grace = 15.0
        connection.settimeout(self._grace)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        threading.Thread(target=self._beat, daemon=True).start()

    def _write(self, kind: Frame, body: bytes = b"") -> None:
        # A broken connection shows on the reading side, after whatever the other side said last.
        with self._writing, suppress(OSError):
            self._connection.sendall(self._outgoing.seal(u8(kind) + body))

    def _has_ended(self) -> bool:
        if not self._ending and now() > self._last_sign + self._grace:
            self._ending = CutOff("The other machine went silent.")
        return self._ending is not None

    def _beat(self) -> None:
        number = 1
        while True:
            with self._change:
                if self._has_ended():
                    return
                self._unechoed[number] = now()
            self._write(Frame.HEARTBEAT, u64(number))
            number += 1
            time.sleep(0.5)

    def _listen(self) -> None:
        try:
            while True:
                length = read_exactly(self._connection, 4)
                require(int.from_bytes(length) <= (128 << 10 if self._trusts else 4 << 10), "a frame is too long")
                sealed = read_exactly(self._connection, int.from_bytes(length) + TAG_SIZE)
                frame = Reader(self._incoming.open(length, sealed))
                if (kind := frame.code(Frame)) == Frame.HEARTBEAT:
                    self._write(Frame.ECHO, u64(frame.whole(Reader.u64)))
                    continue
                with self._change:
                    self._accept(kind, frame)
                    self._change.notify_all()
        except (CutOff, Malformed) as ending:
            with self._change:
                self._ending = self._ending or ending
                self._change.notify_all()

    def _accept(self, kind: Frame, frame: Reader) -> None:
        if kind == Frame.ECHO:
            number = frame.u64()
            require(number in self._unechoed, "it echoed a heartbeat that was not waiting")
            if not self._has_ended():
                self._last_sign, self._has_echo = self._unechoed[number], True
            self._unechoed = {later: sent for later, sent in self._unechoed.items() if later > number}
        elif kind == Frame.CREDIT:
            self._credited = frame.u64()
            require(self._credited in self._uncredited_totals, "its credit matches no frame")
            while self._uncredited_totals and self._uncredited_totals[0] <= self._credited:
                self._uncredited_totals.popleft()
        elif kind == Frame.DATA:
            body = frame.rest()
            self._received += len(body) + FRAME_COST
            require(body, "a data frame is empty")
            require(self._received - self._consumed <= (4 << 20 if self._trusts else 16 << 10), "it sent too much")
            self._bodies.append(body)
        frame.end()
        if kind == Frame.LEAVE:
            raise Left("The other side left.")

    def _wait(self, condition: Callable[[], object]) -> None:
        while not condition():
            self.check()
            self._change.wait(0.05)

    def check(self) -> None:
        """Raises whatever ended the connection. Comes before each use of a key."""
        with self._change:
            if self._has_ended() and self._ending:
                raise self._ending

    def trust(self) -> None:
        self._trusts = True
        self._write(Frame.TRUST)

    def tighten(self) -> None:
        with self._change:
            self._wait(lambda: self._has_echo and now() - self._last_sign < 1.5)
            self._grace = 2.0

    def send(self, message: bytes) -> None:
        stream = u32(len(message)) + message
        for start in range(0, len(stream), BODY_SIZE):
            body = stream[start : start + BODY_SIZE]
            with self._change:
                self._sent += len(body) + FRAME_COST
                self._wait(lambda: self._sent - self._credited <= WINDOW)
                self._uncredited_totals.append(self._sent)
            self._write(Frame.DATA, body)

    def _take(self, count: int) -> bytes:
        while len(self._stream) < count:
            with self._change:
                self._wait(lambda: self._bodies)
                body = self._bodies.popleft()
                self._consumed += len(body) + FRAME_COST
            self._stream += body
            self._write(Frame.CREDIT, u64(self._consumed))
        taken = bytes(self._stream[:count])
        del self._stream[:count]
        return taken

    @property
    def has_input(self) -> bool:
        return bool(self._stream or self._bodies)

    def receive(self) -> bytes:
        length = int.from_bytes(self._take(4))
        require(length <= (1 << 20 if self._trusts else 4 << 10), "a message is too long")
        return self._take(length)

    def leave(self) -> None:
        self._write(Frame.LEAVE)
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_WR)
        self._listener.join(0.5)
