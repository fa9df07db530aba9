"""The durable steps of storage.md."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import Damage, Malformed


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Reports what does not parse or open as damage to this file."""
    try:
        yield
    except Malformed as reason:
        raise Damage(f"{path} cannot be used: {reason}. Try another copy of it.") from None
    except FileNotFoundError:
        raise Damage(f"{path} is missing. Try another copy of this home.") from None


def read_start(path: Path, limit: int) -> bytes:
    """For a file that is small unless it is damaged, in which case its parser refuses what this returns."""
    with path.open("rb") as file:
        data = bytearray()
        while len(data) < limit and (block := file.read(min(limit - len(data), 1 << 16))):
            data += block
        return bytes(data)


def flush_folder(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_folder(path: Path) -> Path:
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir()
        flush_folder(path.parent)
    return path


def write(path: Path, data: bytes, mode: str = "wb") -> None:
    with path.open(mode) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def rename(source: Path, target: Path) -> None:
    source.rename(target)
    flush_folder(target.parent)


def install(path: Path, data: bytes) -> None:
    staged = path.with_name(path.name + ".new")
    write(staged, data)
    rename(staged, path)


def shred(path: Path) -> None:
    if path.exists():
        write(path, bytes(path.stat().st_size), "r+b")
        path.unlink()
        flush_folder(path.parent)
