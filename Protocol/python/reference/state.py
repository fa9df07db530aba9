"""storage.md, "State"."""

import dataclasses
from dataclasses import dataclass
from enum import IntEnum

from .encoding import Reader, Role, field, i64, listed, optional, padded, u8, u32
from .errors import require
from .mlkem import KEY_SIZE
from .primitives import SEALED_KEY_SIZE, sha256


class Kind(IntEnum):
    STANDARD = 1
    STRICT = 2


class Relation(IntEnum):
    PAIRED = 1
    LEAVING = 2
    GONE = 3


class Standing(IntEnum):
    PENDING = 1
    READY = 2
    ARRIVING = 3
    CLOSED = 4


class Protection(IntEnum):
    CLASSICAL = 0
    EXTENDED = 1
    HYBRID = 2


class Layout(IntEnum):
    """Of partners and safes. It is also the state's version."""

    FIRST = 1
    SECOND = 2


def sealed_key(reader: Reader) -> bytes:
    return reader.take(SEALED_KEY_SIZE)


@dataclass
class Rules:
    kind: Kind
    allows_export: bool = True
    always_words: bool = False
    read_limit: int = 20

    @property
    def is_strict(self) -> bool:
        return self.kind == Kind.STRICT

    @classmethod
    def read(cls, reader: Reader) -> "Rules":
        return cls(reader.code(Kind), reader.flag(), reader.flag(), reader.u32())

    def __bytes__(self) -> bytes:
        return u8(self.kind) + u8(self.allows_export) + u8(self.always_words) + u32(self.read_limit)


@dataclass
class Link:
    identity: bytes
    sealed_handover: bytes
    needs_words: bool

    @classmethod
    def read(cls, reader: Reader) -> "Link":
        return cls(reader.take(32), sealed_key(reader), reader.flag())

    def __bytes__(self) -> bytes:
        return self.identity + self.sealed_handover + u8(self.needs_words)


@dataclass
class Partner:
    id: bytes
    name: str
    relation: Relation
    links: list[Link]
    protection: Protection = Protection.CLASSICAL

    @classmethod
    def read(cls, reader: Reader, layout: Layout) -> "Partner":
        partner = cls(reader.id(), reader.name(120), reader.code(Relation), reader.each(3, Link.read))
        if layout == Layout.SECOND:
            partner.protection = reader.code(Protection)
        return partner

    def encoded(self, layout: Layout) -> bytes:
        first = self.id + field(self.name.encode()) + u8(self.relation) + listed(map(bytes, self.links))
        return first if layout == Layout.FIRST else first + u8(self.protection)


@dataclass
class Epoch:
    own_keys: bytes
    their_keys: bytes
    check: bytes
    earlier_keys: list[bytes]
    earlier_halves: list[bytes]
    # Stored at the end of the safe's record, in the second layout.
    their_drop_kem_key: bytes | None = None

    @property
    def number(self) -> int:
        return len(self.earlier_keys)

    @property
    def tag(self) -> bytes:
        return sha256(b"".join(sorted([self.own_keys[:32], self.their_keys[:32]])))[:16]

    @property
    def rank(self) -> tuple[int, bytes]:
        """Of several epochs in common, the highest is taken."""
        return self.number, self.tag

    @classmethod
    def read(cls, reader: Reader) -> "Epoch":
        keys = reader.take(64), reader.take(64), reader.take(32)
        return cls(*keys, reader.each(1000, sealed_key), reader.each(1000, sealed_key))

    def __bytes__(self) -> bytes:
        return self.own_keys + self.their_keys + self.check + listed(self.earlier_keys) + listed(self.earlier_halves)


@dataclass
class Safe:
    id: bytes
    name: str
    partner: bytes
    rules: Rules
    side: Role
    standing: Standing
    epochs: list[Epoch]
    openings: int = 0
    confirmed_openings: int = 0
    advises_rekey: bool = False
    is_nearby: bool = False

    @classmethod
    def read(cls, reader: Reader, layout: Layout) -> "Safe":
        safe = cls(
            id=reader.id(),
            name=reader.name(120),
            partner=reader.id(),
            rules=Rules.read(reader),
            side=reader.code(Role),
            standing=reader.code(Standing),
            epochs=reader.each(4, Epoch.read),
            openings=reader.u32(),
            confirmed_openings=reader.u32(),
            advises_rekey=reader.flag(),
        )
        for epoch in safe.epochs:
            require(len(epoch.earlier_halves) == (epoch.number if safe.rules.is_strict else 0), "an epoch is uneven")
        if layout == Layout.SECOND:
            safe.is_nearby = reader.flag()
            for epoch in safe.epochs:
                epoch.their_drop_kem_key = reader.optional(lambda key: key.take(KEY_SIZE))
        return safe

    def encoded(self, layout: Layout) -> bytes:
        first = b"".join(
            [
                self.id + field(self.name.encode()) + self.partner + bytes(self.rules),
                u8(self.side) + u8(self.standing) + listed(map(bytes, self.epochs)),
                u32(self.openings) + u32(self.confirmed_openings) + u8(self.advises_rekey),
            ]
        )
        if layout == Layout.FIRST:
            return first
        return first + u8(self.is_nearby) + b"".join(optional(epoch.their_drop_kem_key) for epoch in self.epochs)


@dataclass
class Tombstone:
    safe: bytes
    partner: bytes
    date: int

    @classmethod
    def read(cls, reader: Reader) -> "Tombstone":
        return cls(reader.id(), reader.id(), reader.i64())

    def __bytes__(self) -> bytes:
        return self.safe + self.partner + i64(self.date)


@dataclass
class Recovery:
    """backup.md, "What a machine keeps". The lock and the known backups are only written back as they are."""

    own: bytes = optional(None) + listed([])
    backed_up_epochs: list[bytes] = dataclasses.field(default_factory=list)
    backed_up_by_partner: list[bytes] = dataclasses.field(default_factory=list)

    @classmethod
    def read(cls, reader: Reader) -> "Recovery":
        start, tags = len(reader.consumed), []
        if reader.flag():
            reader.take((24 if reader.u8() == 2 else 0) + 80)
        for _ in range(reader.u16()):
            reader.i64(), reader.field(4096), reader.flag(), reader.flag()
            for _ in range(reader.u16()):
                reader.id()
                tags += reader.each(4, Reader.id)
                reader.take(8 + 20)
        return cls(reader.consumed[start:], tags, reader.each(1000, Reader.id))

    def __bytes__(self) -> bytes:
        return self.own + listed(self.backed_up_by_partner)


@dataclass
class State:
    name: str
    partners: list[Partner]
    safes: list[Safe]
    tombstones: list[Tombstone]
    moving_to: bytes | None = None
    recovery: Recovery = dataclasses.field(default_factory=Recovery)

    @classmethod
    def read(cls, reader: Reader, layout: Layout) -> "State":
        state = cls(
            name=reader.name(120),
            partners=reader.each(16, lambda partner: Partner.read(partner, layout)),
            safes=reader.each(1000, lambda safe: Safe.read(safe, layout)),
            tombstones=reader.each(4000, Tombstone.read),
            moving_to=reader.optional(lambda key: key.take(32)),
            recovery=Recovery.read(reader),
        )
        reader.zeros()
        return state

    @property
    def layout(self) -> Layout:
        """The lowest that says everything, so that release 1 can read the home for as long as possible."""
        has_more = any(partner.protection > Protection.CLASSICAL for partner in self.partners) or any(
            safe.is_nearby or any(epoch.their_drop_kem_key for epoch in safe.epochs) for safe in self.safes
        )
        return Layout.SECOND if has_more else Layout.FIRST

    def __bytes__(self) -> bytes:
        layout = self.layout
        records = listed(partner.encoded(layout) for partner in self.partners)
        records += listed(safe.encoded(layout) for safe in self.safes)
        records += listed(map(bytes, self.tombstones))
        return padded(field(self.name.encode()) + records + optional(self.moving_to) + bytes(self.recovery), 4096)
