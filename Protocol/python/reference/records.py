"""records.md."""

from collections.abc import Iterable

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from .encoding import Reader, label
from .errors import require
from .items import CHECKSUM_SIZE, Stored
from .keys import SafeKeys
from .primitives import decrypt, hkdf

MAGIC = b"PSAFESYN"
MARKER = b"REC"
HEADER_SIZE = 62
NAME = 1
TRASH = 2


def is_record(member: bytes) -> bool:
    return member[8:11] == MARKER


def as_item_id(candidate: bytes) -> bytes:
    return candidate[:8] + b"\xd2" + candidate[9:] if is_record(candidate) else candidate


def place(item: bytes, kind: int) -> bytes:
    return item[:8] + MARKER + bytes([kind])


def counting(records: Iterable[bytes]) -> dict[bytes, bytes]:
    """The highest record of each place."""
    return {record[:12]: record for record in sorted(records)}


def payload(record: bytes, item: bytes, stored: Stored, keys: SafeKeys) -> bytes:
    """For the kinds that are sealed under a list key."""
    header = stored.read(0, HEADER_SIZE)
    reader = Reader(header)
    reader.prefix(MAGIC)
    require(reader.id() == record and reader.id() == item, "it holds another record")
    key = hkdf(keys.list_key(reader.u32(), item), reader.id(), label("record"))
    length = stored.size - HEADER_SIZE - CHECKSUM_SIZE
    require(0 < length < 1 << 17, "its length is out of range")
    body = Reader(decrypt(AESGCM(key), bytes(12), header, stored.read(HEADER_SIZE, length)))
    return body.take(body.size())


def is_valid_name(name: bytes) -> bool:
    return len(name) <= 4096 and name.count(b"/") <= 256
