"""The one place that writes plaintext. It follows no link and replaces no file."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from . import terminal
from .errors import Usage
from .names import tamed
from .primitives import sha256

NAME_LIMIT = 255


def fitted(part: bytes) -> bytes:
    if len(part) <= NAME_LIMIT:
        return part
    start, end = (piece.decode(errors="ignore").encode() for piece in (part[:200], part[-45:]))
    return b"~".join([start, sha256(part).hex()[:8].encode(), end])


def numbered(part: bytes) -> Iterator[bytes]:
    yield fitted(part)
    for number in count(2):
        yield fitted(b"%s~%d" % (part, number))


class Destination:
    def __init__(self, path: Path) -> None:
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise Usage(f"{path} is in use. Name a new or empty folder.")
        self.path = path

    @contextmanager
    def _folder(self, parts: list[bytes]) -> Iterator[tuple[int, list[bytes]]]:
        """Walks by descriptor, since a path may be longer than the system takes at once."""
        self.path.mkdir(parents=True, exist_ok=True)
        folder, taken = os.open(self.path, os.O_RDONLY | os.O_DIRECTORY), []
        try:
            for part in parts:
                for name in numbered(part):
                    with suppress(FileExistsError):
                        os.mkdir(name, dir_fd=folder)
                    with suppress(NotADirectoryError):
                        parent, folder = folder, os.open(name, os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
                        os.close(parent)
                        taken.append(name)
                        break
            yield folder, taken
        finally:
            os.close(folder)

    def write(self, name: bytes, chunks: Iterable[bytes], modified_nanoseconds: int) -> None:
        """If the chunks end in an error, no file is left."""
        *parents, last = tamed(name).split(b"/")
        with self._folder(parents) as (folder, taken):
            for free_name in numbered(last):
                with suppress(FileExistsError):
                    descriptor = os.open(free_name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder)
                    break
            try:
                with open(descriptor, "wb") as file:
                    file.writelines(chunks)
                    file.flush()
                    with suppress(OverflowError, PermissionError):
                        os.utime(descriptor, ns=(modified_nanoseconds, modified_nanoseconds))
            except BaseException:
                os.unlink(free_name, dir_fd=folder)
                raise
        if (written := b"/".join([*taken, free_name])) != name:
            terminal.tell(f"{terminal.shown(name)} is written as {terminal.shown(written)}.")
