"""opening.md, "Agendas"."""

from dataclasses import dataclass
from enum import IntEnum

from .encoding import Reader, Role, field, label, listed, optional, u8, u32
from .primitives import sha256
from .state import Epoch, Rules


class Aim(IntEnum):
    SYNC = 1
    OPEN = 2
    CREATE = 3


def epoch_mark(epoch: Epoch, transcript: bytes, sender: Role) -> bytes:
    return sha256(epoch.check + transcript + u8(sender) + label("epoch"))[:16]


@dataclass
class Purpose:
    aim: Aim
    # The safe to open, or the one that an earlier create left unfinished.
    safe: bytes | None = None
    new: tuple[str, Rules] | None = None

    @classmethod
    def read(cls, reader: Reader) -> "Purpose":
        aim = reader.code(Aim)
        new = (reader.name(100), Rules.read(reader)) if aim == Aim.CREATE else None
        return cls(aim, None if aim == Aim.SYNC else reader.optional(Reader.id), new)

    def __bytes__(self) -> bytes:
        new = field(self.new[0].encode()) + bytes(self.new[1]) if self.new else b""
        return u8(self.aim) + new + (b"" if self.aim == Aim.SYNC else optional(self.safe))


@dataclass
class Summary:
    """What an agenda says of one safe."""

    id: bytes
    marks: list[bytes]
    openings: int
    confirmed_openings: int
    allows_export: bool
    read_limit: int
    has_backup: bool
    has_drops: bool

    @classmethod
    def read(cls, reader: Reader) -> "Summary":
        safe, marks, counts = reader.id(), reader.each(4, Reader.id), (reader.u32(), reader.u32())
        return cls(safe, marks, *counts, reader.flag(), reader.u32(), reader.flag(), reader.flag())

    def __bytes__(self) -> bytes:
        counts = u32(self.openings) + u32(self.confirmed_openings)
        rules = u8(self.allows_export) + u32(self.read_limit)
        return self.id + listed(self.marks) + counts + rules + u8(self.has_backup) + u8(self.has_drops)


@dataclass
class Agenda:
    purpose: Purpose
    safes: list[Summary]
    tombstones: list[bytes]
    is_leaving: bool

    @classmethod
    def read(cls, reader: Reader) -> "Agenda":
        return cls(Purpose.read(reader), reader.each(1000, Summary.read), reader.each(4000, Reader.id), reader.flag())

    def __bytes__(self) -> bytes:
        return bytes(self.purpose) + listed(map(bytes, self.safes)) + listed(self.tombstones) + u8(self.is_leaving)

    def summary(self, safe: bytes | None) -> Summary | None:
        return next((summary for summary in self.safes if summary.id == safe), None)
