"""sync.md: a safe's set, and how two are compared."""

from dataclasses import dataclass

import xxhash

from .encoding import Reader, listed, u8, u32, u64
from .errors import require

REMOVAL = 0
LIST_LIMIT = 2048

# Each item's stored size, or REMOVAL.
Entries = dict[bytes, int]


def read_entries(reader: Reader) -> Entries:
    return dict(reader.each(LIST_LIMIT, lambda entry: (entry.id(), entry.size())))


def encode_entries(entries: Entries) -> bytes:
    return listed(item + u64(size) for item, size in entries.items())


def fingerprint(entries: Entries) -> bytes:
    total = 0
    for item, size in entries.items():
        total ^= xxhash.xxh3_128_intdigest(item + u8(size == REMOVAL))
    return u32(len(entries)) + total.to_bytes(16)


@dataclass
class Prefix:
    digits: str = ""

    @classmethod
    def read(cls, reader: Reader) -> "Prefix":
        count, first = reader.u8(), reader.take(8).hex()
        require(count <= 16 and not first[count:].strip("0"), "a prefix is out of range")
        return cls(first[:count])

    def __bytes__(self) -> bytes:
        return u8(len(self.digits)) + bytes.fromhex(self.digits.ljust(16, "0"))

    def branches(self) -> list["Prefix"]:
        require(len(self.digits) < 16, "it split the longest prefix")
        return [Prefix(f"{self.digits}{digit:x}") for digit in range(16)]

    def select(self, entries: Entries) -> Entries:
        return {item: size for item, size in entries.items() if item.hex().startswith(self.digits)}


def difference(entries: Entries, prefix: Prefix, theirs: bytes) -> bytes:
    own, their_count = prefix.select(entries), int.from_bytes(theirs[:4])
    if fingerprint(own) == theirs:
        return u8(0) + encode_entries({})
    if len(own) <= 32 or 2 * their_count <= len(own) <= LIST_LIMIT or len(prefix.digits) == 16:
        return u8(0) + encode_entries(dict(sorted(own.items())[:LIST_LIMIT]))
    return u8(1) + b"".join(fingerprint(branch.select(own)) for branch in prefix.branches())
