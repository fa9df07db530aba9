"""The types of README.md, "Notation"."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import TypeVar

from .errors import Malformed, require

T = TypeVar("T")
Code = TypeVar("Code", bound=IntEnum)


class Role(IntEnum):
    INITIATOR = 1
    RESPONDER = 2

    @property
    def other(self) -> "Role":
        return Role(3 - self)


def label(name: str) -> bytes:
    return f"pairsafe.{name}.v1".encode()


def u8(value: int) -> bytes:
    return value.to_bytes(1)


def u16(value: int) -> bytes:
    return value.to_bytes(2)


def u32(value: int) -> bytes:
    return value.to_bytes(4)


def u64(value: int) -> bytes:
    return value.to_bytes(8)


def i64(value: int) -> bytes:
    return value.to_bytes(8, signed=True)


def field(value: bytes) -> bytes:
    return u16(len(value)) + value


def listed(elements: Iterable[bytes]) -> bytes:
    parts = list(elements)
    return u16(len(parts)) + b"".join(parts)


def optional(value: bytes | None) -> bytes:
    return u8(0) if value is None else u8(1) + value


def padded(value: bytes, multiple: int) -> bytes:
    return value + bytes(-len(value) % multiple)


def prefix(magic: bytes, version: int = 1) -> bytes:
    return magic + u16(version)


class Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._position = 0

    @property
    def consumed(self) -> bytes:
        return self._data[: self._position]

    def take(self, count: int) -> bytes:
        require(count <= len(self._data) - self._position, "it is cut short")
        self._position += count
        return self._data[self._position - count : self._position]

    def rest(self) -> bytes:
        return self.take(len(self._data) - self._position)

    def end(self) -> None:
        require(not self.rest(), "it has trailing bytes")

    def zeros(self) -> None:
        require(not any(self.rest()), "its padding is not zero")

    def u8(self) -> int:
        return int.from_bytes(self.take(1))

    def u16(self) -> int:
        return int.from_bytes(self.take(2))

    def u32(self) -> int:
        return int.from_bytes(self.take(4))

    def u64(self) -> int:
        return int.from_bytes(self.take(8))

    def i64(self) -> int:
        return int.from_bytes(self.take(8), signed=True)

    def id(self) -> bytes:
        return self.take(16)

    def size(self) -> int:
        value = self.u64()
        require(value <= 1 << 41, "a size is out of range")
        return value

    def flag(self) -> bool:
        value = self.u8()
        require(value <= 1, "a flag is neither 0 nor 1")
        return value == 1

    def code(self, codes: type[Code]) -> Code:
        value = self.u8()
        try:
            return codes(value)
        except ValueError:
            raise Malformed(f"{value} is an unknown code") from None

    def field(self, limit: int) -> bytes:
        length = self.u16()
        require(length <= limit, "a field is too long")
        return self.take(length)

    def name(self, limit: int) -> str:
        value = self.field(limit)
        require(value, "a name is empty")
        try:
            return value.decode()
        except UnicodeDecodeError:
            raise Malformed("a name is not UTF-8") from None

    def each(self, limit: int, element: Callable[["Reader"], T]) -> list[T]:
        count = self.u16()
        require(count <= limit, "a list is too long")
        return [element(self) for _ in range(count)]

    def optional(self, element: Callable[["Reader"], T]) -> T | None:
        return element(self) if self.flag() else None

    def whole(self, element: Callable[["Reader"], T]) -> T:
        value = element(self)
        self.end()
        return value

    def prefix(self, magic: bytes, newest: int = 1) -> int:
        """Returns the version. Each kind of file counts its own, and every one up to the newest is read."""
        require(self.take(8) == magic, f"it does not start with {magic.decode()}")
        version = self.u16()
        require(version <= newest, f"it was made by a newer pairsafe, in format {version}; this reads up to {newest}")
        require(version > 0, "its version is 0")
        return version
