"""One safe, grown from size to size. A copy of both homes stays at each, so sizes can take turns and be used again."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import report
from safe import PORT, Couple, quoted
from samples import KIB, Sample, write_sample
from workbench import Bench, temporary_folder

ITEM_SIZE = KIB
# On a disk, so many sources would not stay in the cache.
MEMORY = Path("/dev/shm")


@dataclass(frozen=True)
class Stage:
    bench: Bench
    homes: Path
    count: int
    # The path of an item from the middle of the last batch, so that no search meets it early. Empty if there is none.
    name: str

    def __str__(self) -> str:
        return f"{self.count:,} items" if self.count else "an empty safe"

    def couple(self, number: int = 0) -> Couple:
        """Safes that are open at once need different numbers."""
        return Couple(self.bench, self.homes, port=PORT + number)


def unfinished(homes: Path) -> Path:
    """Where they are made, so that a later run never reuses half a filling."""
    folder = homes.with_name("unfinished")
    shutil.rmtree(folder, ignore_errors=True)
    return folder


def empty_stage(bench: Bench) -> Stage:
    homes = bench.lasting_folder / f"scale-{bench.divisor}" / "0"
    if not homes.exists():
        folder = unfinished(homes)
        folder.mkdir(parents=True)
        couple = Couple(bench, folder)
        couple.pair()
        with couple.create():
            pass
        folder.rename(homes)
    return Stage(bench, homes, 0, "")


def grow(stage: Stage, full_count: int) -> Stage:
    """Prints the time of the adding, unless an earlier run has done it."""
    bench = stage.bench
    count = max(stage.count + 1, full_count // bench.divisor)
    homes, batch = stage.homes.with_name(str(count)), Sample(Path(f"to-{count}"), count - stage.count, ITEM_SIZE)
    if not homes.exists():
        folder = unfinished(homes)
        bench.hosts[0].run("cp", "--archive", stage.homes, folder)
        with temporary_folder(MEMORY) as sources:
            sample = write_sample(sources / batch.folder, batch.count, batch.file_size)
            with Couple(bench, folder).open() as safe:
                seconds = safe.first.do(f"add {quoted(sample.folder)}", "sync")
                safe.second.time_listing(count)
        folder.rename(homes)
        report.row(f"`add` and `sync` {sample}, into {stage}", [seconds])
    return Stage(bench, homes, count, str(batch.file(batch.count // 2)))
