"""Making, comparing, damaging and searching files."""

import hashlib
import random
import subprocess
import time
from pathlib import Path

from .run import PATIENCE

PHOTOGRAPHS = Path("/usr/share/backgrounds/mate")
MIB = 1 << 20


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


# What the safe of the prepared couple holds.
STOCK = {
    "Rome/colosseum.jpg": noise(200_000, seed=1),
    "Rome/evening/fountain.jpg": noise(70_000, seed=2),
    "letter.txt": b"Meet me by the old lighthouse at nine.\n",
}


def write_tree(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def write_large(path, mebibytes):
    """Each mebibyte differs, so a misplaced one is noticed."""
    block = noise(MIB - 8)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for number in range(mebibytes):
            file.write(number.to_bytes(8, "big") + block)
    return path


def files_below(folder):
    return {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}


def read_tree(folder):
    return {name: path.read_bytes() for name, path in files_below(folder).items()}


def digest(path):
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digests(folder):
    return {name: digest(path) for name, path in files_below(folder).items()}


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.chmod(0o600)
    path.write_bytes(content)


def sample(content):
    """A stretch from the middle to search for. It has no line break, which would end a pattern of grep's."""
    return max(content[len(content) // 2 :][:32].split(b"\n"), key=len)


def search(folder, needles):
    """The needles that are in the name or content of any file below the folder."""
    names = b"\n".join(bytes(path.relative_to(folder)) for path in folder.rglob("*"))
    grep = ["env", "LC_ALL=C", "grep", "--recursive", "--text", "--fixed-strings", "--only-matching", "--no-filename"]
    result = subprocess.run([*grep, "--file=-", folder], input=b"\n".join(needles), stdout=subprocess.PIPE)
    assert result.returncode in (0, 1)
    return {needle for needle in needles if needle in names or needle in result.stdout}


def wait_until(condition):
    """For changes on a disk, which no event announces."""
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
