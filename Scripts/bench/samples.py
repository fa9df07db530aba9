"""The files that are carried, and the state of the page cache before a timing."""

import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hosts import require

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
FILES_PER_FOLDER = 1000


def size_text(size: float) -> str:
    for unit, name in ((GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")):
        if size >= unit:
            return f"{size / unit:.4g} {name}"
    return f"{size:.0f} B"


@dataclass(frozen=True)
class Sample:
    folder: Path
    count: int
    file_size: int

    def __str__(self) -> str:
        size = size_text(self.file_size)
        return f"one {size} file" if self.count == 1 else f"{self.count:,} files of {size}"

    def file(self, number: int = 0) -> Path:
        return self.folder / f"{number // FILES_PER_FOLDER:04}" / f"{number:07}.bin"

    def check_copy(self, copy: Path) -> None:
        comparison = subprocess.run(["diff", "--recursive", "--brief", self.folder, copy], stdout=subprocess.DEVNULL)
        require(comparison.returncode == 0, f"the copy of {self} differs")


def write_sample(folder: Path, count: int, file_size: int) -> Sample:
    """Random throughout, so that nobody gains by compressing or by finding equal blocks."""
    sample = Sample(folder, count, file_size)
    for number in range(count):
        if number % FILES_PER_FOLDER == 0:
            sample.file(number).parent.mkdir(parents=True)
        with sample.file(number).open("wb") as file:
            for offset in range(0, file_size, MIB):
                file.write(os.urandom(min(MIB, file_size - offset)))
    return sample


def descriptors(folder: Path) -> Iterator[int]:
    for parent, _, names in os.walk(folder):
        for name in names:
            descriptor = os.open(f"{parent}/{name}", os.O_RDONLY)
            try:
                yield descriptor
            finally:
                os.close(descriptor)


def warm(folder: Path) -> None:
    """Leaves these files in the page cache, and nothing waiting to be written."""
    buffer = [bytearray(MIB)]
    for descriptor in descriptors(folder):
        while os.readv(descriptor, buffer):
            pass
    os.sync()


def chill(folder: Path) -> None:
    """Leaves these files out of the page cache, and nothing waiting to be written. Programs stay cached."""
    os.sync()
    for descriptor in descriptors(folder):
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)
