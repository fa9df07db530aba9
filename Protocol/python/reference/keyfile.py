"""storage.md, "Key file", and the notes of guards.md."""

import os
from dataclasses import dataclass, field

from . import encoding
from .encoding import Reader, label, prefix, u8, u32
from .errors import Malformed, require
from .primitives import SEALED_KEY_SIZE, argon2id, hkdf, seal, sha256, unseal

MAGIC = b"PSAFEKEY"
OWNER = 0
DECOY = 2
NOTE_SIZE = 284
GRAVES_SIZE = 64


@dataclass
class Cost:
    kibibytes: int = 262_144
    passes: int = 3

    @classmethod
    def read(cls, reader: Reader) -> "Cost":
        cost = cls(reader.u32(), reader.u32())
        require(8 <= cost.kibibytes <= 1 << 20 and 1 <= cost.passes <= 16, "its cost is out of range")
        return cost

    def __bytes__(self) -> bytes:
        return u32(self.kibibytes) + u32(self.passes)

    def derive(self, passphrase: bytes, salt: bytes) -> bytes:
        return argon2id(passphrase, salt, self.kibibytes, self.passes)


@dataclass
class Root:
    secret: bytes = field(repr=False)
    name: str
    # A fresh root has no folder yet.
    is_fresh: bool = False
    has_pin: bool = False


def note_key(root: bytes) -> bytes:
    return hkdf(root, b"", label("note"))


class KeyFile:
    def __init__(self, data: bytes) -> None:
        reader = Reader(data)
        reader.prefix(MAGIC)
        require(sha256(data[:-16])[:16] == data[-16:], "its digest is wrong")
        self._cost = Cost.read(reader)
        self.is_bound_to_tpm = reader.flag()
        self._salt = reader.take(16)
        reader.take(48 if self.is_bound_to_tpm else 0)
        self._header = reader.consumed
        self._slots = [reader.take(SEALED_KEY_SIZE) for _ in range(3)]
        self._notes = {slot: reader.take(NOTE_SIZE) for slot in (OWNER, DECOY)}
        reader.take(GRAVES_SIZE + 16)
        reader.end()

    def root(self, passphrase: bytes) -> Root | None:
        """The duress slot holds no root and is never tried, so its passphrase is just a wrong one."""
        wrapping_key = self._cost.derive(passphrase, self._salt)
        for slot, sealed_note in self._notes.items():
            try:
                secret = unseal(wrapping_key, self._header + u8(slot), self._slots[slot])
            except Malformed:
                continue
            note = Reader(unseal(note_key(secret), prefix(MAGIC) + u8(slot), sealed_note))
            is_fresh, name, _, has_pin = note.flag(), note.name(120), note.take(2), note.flag()
            return Root(secret, name, is_fresh, has_pin)
        return None


def new_key_file(root: Root, passphrase: bytes) -> bytes:
    salt = os.urandom(16)
    header = prefix(MAGIC) + bytes(Cost()) + u8(False) + salt
    slot = seal(Cost().derive(passphrase, salt), header + u8(OWNER), root.secret)
    plaintext = encoding.padded(u8(False) + encoding.field(root.name.encode()), 256)
    note = seal(note_key(root.secret), prefix(MAGIC) + u8(OWNER), plaintext)
    body = header + slot + os.urandom(2 * SEALED_KEY_SIZE) + note + os.urandom(NOTE_SIZE + GRAVES_SIZE)
    return body + sha256(body)[:16]


def no_attempts() -> bytes:
    record = encoding.padded(prefix(b"PSAFETRY"), 496)
    return 2 * (record + sha256(record)[:16])
