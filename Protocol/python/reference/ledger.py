"""storage.md, "Ledger"."""

import time
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from pathlib import Path

from . import disk
from .encoding import Reader, field, i64, prefix, u8, u64
from .errors import Malformed
from .primitives import seal, unseal

PREFIX = prefix(b"PSAFELDG")
BLOCK = b"PSAFEBLK"
LINE_SIZE = 33


class Mark(IntEnum):
    """Where lines disagree, the highest wins."""

    NOTED = 1
    HELD = 2
    REMOVED = 3


class Ledger:
    def __init__(self, path: Path, key: bytes) -> None:
        self._path = path
        self._key = key
        self._good_length = len(PREFIX)
        self.marks: dict[bytes, Mark] = {}
        self.is_damaged = False
        if path.exists():
            for block in self._blocks():
                reader = Reader(block)
                for _ in range(len(block) // LINE_SIZE):
                    self._merge(reader.id(), reader.code(Mark))
                    reader.take(16)
                reader.end()

    def _blocks(self) -> Iterator[bytes]:
        try:
            data = self._path.read_bytes()
        except OSError:
            data = b""
        self.is_damaged = not data.startswith(PREFIX)
        position = 0
        while (start := data.find(BLOCK, position)) >= 0:
            position = start + len(BLOCK)
            end = position + 2 + int.from_bytes(data[position : position + 2])
            with suppress(Malformed):
                block = unseal(self._key, PREFIX, data[position + 2 : end])
                self.is_damaged |= start != self._good_length
                position = self._good_length = end
                yield block

    def _merge(self, item: bytes, mark: Mark) -> None:
        self.marks[item] = max(mark, self.marks.get(item, mark))

    def having(self, mark: Mark) -> set[bytes]:
        return {item for item, value in self.marks.items() if value == mark}

    def append(self, mark: Mark, sizes: dict[bytes, int]) -> None:
        lines = [item + u8(mark) + u64(size) + i64(int(time.time())) for item, size in sizes.items()]
        if not lines:
            return
        if not self._path.exists():
            disk.install(self._path, PREFIX)
        groups = (b"".join(lines[start : start + 1024]) for start in range(0, len(lines), 1024))
        blocks = b"".join(BLOCK + field(seal(self._key, PREFIX, group)) for group in groups)
        with self._path.open("r+b") as file:
            file.truncate(self._good_length)
        disk.write(self._path, blocks, "ab")
        self._good_length += len(blocks)
        for item in sizes:
            self._merge(item, mark)
