"""extended.md: the additions to the handshake. Of the features, this program knows only ML-KEM."""

from itertools import pairwise

from . import mlkem
from .encoding import Reader, field, listed, u16
from .errors import require

ADDITION_LIMIT = 8192
ML_KEM = 1


def addition(features: dict[int, bytes]) -> bytes:
    return field(listed(u16(feature) + field(value) for feature, value in sorted(features.items())))


def read_addition(encoded: bytes) -> dict[int, bytes]:
    reader = Reader(Reader(encoded).whole(lambda outer: outer.field(ADDITION_LIMIT)))
    features = reader.each(64, lambda entry: (entry.u16(), entry.field(ADDITION_LIMIT)))
    reader.end()
    require(all(first < second for (first, _), (second, _) in pairwise(features)), "its features are out of order")
    return dict(features)


def offer(seed: bytes) -> bytes:
    """The responder's addition."""
    return addition({ML_KEM: mlkem.public_key(seed)} if mlkem.is_available() else {})


def answer(offered: bytes) -> tuple[bytes, bytes]:
    """The initiator's addition, and the ML-KEM secret or nothing."""
    key = read_addition(offered).get(ML_KEM)
    if not mlkem.is_available():
        return addition({}), b""
    ciphertext, secret = (b"", b"") if key is None else mlkem.encapsulate(key)
    return addition({ML_KEM: ciphertext}), secret


def accept(seed: bytes, answered: bytes) -> bytes:
    """The responder's ML-KEM secret, or nothing."""
    ciphertext = read_addition(answered).get(ML_KEM)
    return mlkem.decapsulate(seed, ciphertext) if ciphertext is not None and mlkem.is_available() else b""
