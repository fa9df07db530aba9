"""Deleting many files quickly. A disk that discards blocks at once takes 2 ms for each, but serves many together."""

import os
import shutil
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

THREADS = 16


def remove_all(remove: Callable[[str], None], paths: list[str]) -> None:
    def work(first: int) -> None:
        for path in paths[first::THREADS]:
            with suppress(OSError):  # The last pass takes it, or says why not.
                remove(path)

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(work, range(min(THREADS, len(paths)))))


def remove_tree(folder: Path) -> None:
    files: list[str] = []
    folders_by_depth: dict[int, list[str]] = defaultdict(list)
    for parent, folders, names in os.walk(folder):
        files += (f"{parent}/{name}" for name in names)
        folders_by_depth[parent.count("/")] += (f"{parent}/{name}" for name in folders)
    remove_all(os.unlink, files)
    for depth in sorted(folders_by_depth, reverse=True):
        remove_all(os.rmdir, folders_by_depth[depth])
    shutil.rmtree(folder)
