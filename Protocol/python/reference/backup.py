"""Reading a backup: backup.md."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from . import disk
from .codes import recovery_code
from .contents import Contents, Folder
from .encoding import Reader, label
from .errors import Malformed, WrongSecret, require
from .items import CHUNK_SIZE, StoredFile, chunk_nonce
from .keyfile import Cost
from .keys import half_keys, normal_passphrase
from .primitives import TAG_SIZE, decrypt, equal, hkdf, sha256, unseal
from .state import Epoch, Layout, Partner, Safe, Tombstone, sealed_key

MAGIC = b"PSAFEBAK"
NEWEST_VERSION = 3
PART_LIMIT = 1 << 20
INBOX_REMOVALS_LIMIT = 4096


class Lock(IntEnum):
    CODE = 1
    PASSPHRASE = 2


class Part(IntEnum):
    MACHINE = 1
    SAFE = 2
    REMOVALS = 3
    LOG = 4
    ITEM = 5
    DROP = 6
    IMPORTS = 7  # It holds no item, and is passed over.


class Stream:
    """The joined parts, of which any range can be read alone."""

    def __init__(self, path: Path, start: int, key: bytes) -> None:
        self._file = StoredFile(path)
        self._start = start
        self._cipher = AESGCM(key)
        self._cached = (-1, b"")

    def _chunk(self, number: int) -> bytes:
        if self._cached[0] != number:
            sealed = self._file.read(self._start + number * (CHUNK_SIZE + TAG_SIZE), CHUNK_SIZE + TAG_SIZE)
            require(len(sealed) >= TAG_SIZE, "it is cut short")
            nonce = chunk_nonce(number, is_last=len(sealed) < CHUNK_SIZE + TAG_SIZE)
            self._cached = number, decrypt(self._cipher, nonce, b"", sealed)
        return self._cached[1]

    def read(self, offset: int, count: int) -> bytes:
        data = b""
        while len(data) < count:
            number, within = divmod(offset + len(data), CHUNK_SIZE)
            chunk = self._chunk(number)
            data += chunk[within : within + count - len(data)]
            if len(chunk) < CHUNK_SIZE:
                break
        return data


@dataclass(slots=True)
class Stretch:
    stream: Stream
    start: int
    size: int

    def read(self, offset: int, count: int) -> bytes:
        return self.stream.read(self.start + offset, min(count, self.size - offset))


class Backup:
    def __init__(self, path: Path, secret: Callable[[str], bytes]) -> None:
        self.path = path
        self.safes: list[Safe] = []
        self._halves: dict[tuple[bytes, bytes], bytes] = {}
        self._contents: dict[tuple[bytes, Folder], Contents] = {}
        with disk.reading(path):
            self._unlock(secret)
            offset, safe_count = self._read_machine()
            for _ in range(safe_count):
                reader, offset = self._small_part(offset, Part.SAFE)
                reader.whole(self._read_safe)
        try:
            while self._stream.read(offset, 1):
                offset = self._read_contents(offset)
        except Malformed as reason:
            # What comes before is still of use, and the other side may hold the rest.
            for contents in self._contents.values():
                contents.damage = f"{path} cannot be read to its end: {reason}."

    def _unlock(self, secret: Callable[[str], bytes]) -> None:
        reader = Reader(disk.read_start(self.path, 128))
        self._version = reader.prefix(MAGIC, NEWEST_VERSION)
        self._layout = Layout.SECOND if self._version >= 3 else Layout.FIRST
        cost = Cost.read(reader) if reader.code(Lock) == Lock.PASSPHRASE else None
        salt = reader.take(16) if cost else b""
        reader.take(32)
        unique, check = reader.consumed, reader.take(16)
        require(reader.take(16) == sha256(unique + check)[:16], "its header's digest is wrong")
        if cost:
            recovery_key = cost.derive(normal_passphrase(secret("Passphrase")), salt)
        else:
            recovery_key = recovery_code(secret("Recovery code, or enough cards,")) + bytes(12)
        keys = hkdf(recovery_key, unique, label("backup"), 80)
        if not equal(keys[64:], check):
            raise WrongSecret(f"Wrong {'passphrase' if cost else 'recovery code'} for {self.path}.")
        self._stream = Stream(self.path, len(reader.consumed), keys[:32])
        self._carry_key = keys[32:64]

    def _head(self, offset: int) -> tuple[Part, Stretch]:
        reader = Reader(self._stream.read(offset, 9))
        return reader.code(Part), Stretch(self._stream, offset + 9, reader.size())

    def _small_part(self, offset: int, expected: Part) -> tuple[Reader, int]:
        kind, body = self._head(offset)
        require(kind == expected and body.size <= PART_LIMIT, "a part is out of place or too long")
        return Reader(body.read(0, body.size)), body.start + body.size

    def _read_machine(self) -> tuple[int, int]:
        reader, end = self._small_part(0, Part.MACHINE)
        reader.name(120), reader.i64(), reader.flag()
        reader.each(16, lambda partner: Partner.read(partner, self._layout)), reader.each(4000, Tombstone.read)
        return end, reader.whole(Reader.u16)

    def _read_safe(self, reader: Reader) -> None:
        safe = Safe.read(reader, self._layout)
        for epoch in safe.epochs:
            half = unseal(self._carry_key, label("half") + safe.id + epoch.tag, sealed_key(reader))
            require(half_keys(half, safe.id) == epoch.own_keys, "it holds another half")
            self._halves[safe.id, epoch.tag] = half
        self.safes.append(safe)
        self._contents |= {(safe.id, folder): Contents() for folder in Folder}
        if self._version >= 2:
            self._contents[safe.id, Folder.INBOX].removed.update(reader.each(INBOX_REMOVALS_LIMIT, Reader.id))

    def _read_contents(self, offset: int) -> int:
        kind, body = self._head(offset)
        names = Reader(body.read(0, 32))
        safe = names.id()
        require(kind > Part.SAFE and (safe, Folder.SAFE) in self._contents, "a part is out of place")
        if kind in (Part.ITEM, Part.DROP):
            folder = Folder.SAFE if kind == Part.ITEM else Folder.INBOX
            self._contents[safe, folder].stored[names.id()] = Stretch(self._stream, body.start + 32, body.size - 32)
        elif kind == Part.REMOVALS:
            ids = self._small_part(offset, kind)[0].rest()
            self._contents[safe, Folder.SAFE].removed.update(
                ids[start : start + 16] for start in range(16, len(ids), 16)
            )
        return body.start + body.size

    def half(self, safe: Safe, epoch: Epoch) -> bytes:
        return self._halves[safe.id, epoch.tag]

    def contents(self, safe: Safe, folder: Folder) -> Contents:
        return self._contents[safe.id, folder]
