"""storage.md, "Items"."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import xxhash
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from .encoding import Reader, Role, u8, u64
from .errors import Malformed, require
from .keys import SafeKeys
from .primitives import TAG_SIZE, decrypt

MAGIC = b"PSAFEITM"
HEADER_SIZE = 32
CHUNK_SIZE = 65536
CHECKSUM_SIZE = 16


class Stored(Protocol):
    """An item's stored bytes, in a home or inside a backup."""

    @property
    def size(self) -> int: ...

    def read(self, offset: int, count: int) -> bytes: ...


@dataclass(slots=True)
class StoredFile:
    path: Path

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def read(self, offset: int, count: int) -> bytes:
        try:
            with self.path.open("rb", buffering=0) as file:
                file.seek(offset)
                return file.read(count)
        except OSError as error:
            raise Malformed(f"it cannot be read ({error.strerror})") from None


def padded_size(size: int) -> int:
    if size <= 256:
        return 256
    exponent = size.bit_length() - 1
    return size + -size % (1 << (exponent - exponent.bit_length()))


def chunk_nonce(number: int, is_last: bool) -> bytes:
    return bytes(3) + u64(number) + u8(is_last)


def passes_checksum(path: Path) -> bool:
    digest = xxhash.xxh3_128()
    left = path.stat().st_size - CHECKSUM_SIZE
    with path.open("rb") as file:
        while left > 0 and (block := file.read(min(left, 1 << 20))):
            digest.update(block)
            left -= len(block)
        return file.read(CHECKSUM_SIZE) == digest.digest()


@dataclass(slots=True)
class Listing:
    name: bytes
    size: int
    modified_nanoseconds: int
    added: int
    adder: Role

    @classmethod
    def read(cls, reader: Reader) -> "Listing":
        require(reader.u8() == 1, "it is of an unknown type")
        name, size, seconds, nanoseconds = reader.field(4096), reader.size(), reader.i64(), reader.u32()
        require(size <= 1 << 40 and nanoseconds < 10**9, "its size or date is out of range")
        listing = cls(name, size, seconds * 10**9 + nanoseconds, reader.i64(), reader.code(Role))
        reader.zeros()
        return listing


@dataclass(slots=True)
class Item:
    id: bytes
    stored: Stored
    header: bytes
    epoch: int
    listing: Listing

    @classmethod
    def open(cls, item: bytes, stored: Stored, keys: SafeKeys) -> "Item":
        header = stored.read(0, HEADER_SIZE)
        reader = Reader(header)
        reader.prefix(MAGIC)
        require(reader.id() == item, "it holds another item")
        epoch, sealed = reader.u32(), stored.read(HEADER_SIZE, reader.u16())
        listing = decrypt(AESGCM(keys.list_key(epoch, item)), bytes(12), header, sealed)
        return cls(item, stored, header, epoch, Listing.read(Reader(listing)))

    def content(self, key: bytes) -> Iterator[bytes]:
        """One authenticated chunk at a time. That makes the checksum needless, so rot in it costs nothing."""
        cipher = AESGCM(key)
        start = HEADER_SIZE + int.from_bytes(self.header[-2:])
        full_chunks, last_size = divmod(padded_size(self.listing.size), CHUNK_SIZE)
        for number in range(full_chunks + 1):
            is_last = number == full_chunks
            length = (last_size if is_last else CHUNK_SIZE) + TAG_SIZE
            sealed = self.stored.read(start + number * (CHUNK_SIZE + TAG_SIZE), length)
            require(len(sealed) == length, "it is cut short")
            chunk = decrypt(cipher, chunk_nonce(number, is_last), self.header, sealed)
            yield chunk[: max(0, self.listing.size - number * CHUNK_SIZE)]
