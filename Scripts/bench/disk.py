"""An ext4 in an image file. Some disks take milliseconds to delete each file, which for millions is hours."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from hosts import SEARCH_PATH, require
from samples import GIB

# Room for a million files three times over, each in a block of its own. The image is sparse.
SIZE, INODES = 24 * GIB, 4_000_000


def run(*command: str | Path) -> str:
    return subprocess.check_output(command, env={**os.environ, "PATH": SEARCH_PATH}, text=True).strip()


def make_image(image: Path) -> None:
    # Under another name at first, so that an interrupted one is never taken for a kept one.
    unfinished = image.with_suffix(".new")
    with unfinished.open("wb") as file:
        file.truncate(SIZE)
    run("mkfs.ext4", "-q", "-N", str(INODES), "-E", "assume_storage_prezeroed=1", unfinished)
    unfinished.rename(image)


@contextmanager
def mounted_image(image: Path, mount_point: Path) -> Iterator[Path]:
    """Makes the image, unless it exists."""
    if not image.exists():
        make_image(image)
    # Two mounts of one image would ruin it.
    require(not run("losetup", "--associated", image), f"{image} is still in use")
    mount_point.mkdir()
    with ExitStack() as cleanup:
        # Direct, or every page would be cached twice.
        device = run("losetup", "--find", "--show", "--direct-io=on", image)
        cleanup.callback(run, "losetup", "--detach", device)
        run("mount", device, mount_point)
        cleanup.callback(run, "umount", "--lazy", mount_point)
        yield mount_point
