"""What every row works with: the settings, the hosts, scratch space, and taking turns."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from hosts import Host
from removal import remove_tree
from samples import Sample, write_sample

Result = TypeVar("Result")


@contextmanager
def temporary_folder(parent: Path) -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="bench-", dir=parent))
    try:
        yield folder
    finally:
        remove_tree(folder)


@dataclass(frozen=True)
class Bench:
    program: Path
    runs: int
    divisor: int
    hosts: tuple[Host, Host]
    # Lasts for the whole run.
    folder: Path
    # Outlasts the run, with --keep.
    lasting_folder: Path
    with_peers: bool

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with temporary_folder(self.folder) as folder:
            yield folder

    @contextmanager
    def sample(self, count: int, file_size: int, parent: Path | None = None) -> Iterator[Sample]:
        """The divisor shrinks a single file, or else the number of files."""
        if count == 1:
            file_size = max(1, file_size // self.divisor)
        with temporary_folder(parent or self.folder) as folder:
            yield write_sample(folder / "sample", max(1, count // self.divisor), file_size)

    def interleave(self, contestants: Mapping[str, Callable[[], Result]]) -> dict[str, list[Result]]:
        """Runs each in turn. The order rotates, so that nobody always inherits the same disk."""
        names = list(contestants)
        results: dict[str, list[Result]] = {name: [] for name in names}
        for run in range(self.runs):
            first = run % len(names)
            for name in names[first:] + names[:first]:
                results[name].append(contestants[name]())
        return results
