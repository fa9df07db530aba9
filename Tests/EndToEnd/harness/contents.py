"""What an open safe holds, as its person can find out."""

import tempfile
from pathlib import Path

from .couple import SAFE, quoted
from .files import read_tree
from .run import select

EXPORTING = f"open {SAFE} --allow export"


def contents(world, run, what="."):
    """Each item's bytes, by name. The partner must have opened with EXPORTING."""
    folder = Path(tempfile.mkdtemp(dir=world.folder))
    run.do(f"export {what} {quoted(folder)}")
    return read_tree(folder)


def both_hold(world, runs, expected):
    runs[0].do("sync")
    for run in runs:
        assert contents(world, run) == expected


def names(run, command):
    """Of the items that a command lists."""
    return {item["name"] for item in select(run.do(command), "item")}


def without(items, *left_out):
    return {name: content for name, content in items.items() if name not in left_out}
