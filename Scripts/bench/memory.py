"""Peak memory for one huge item, once Argon2id's is freed."""

import os

import report
from safe import new_couple, quoted
from samples import GIB, Sample, size_text
from workbench import Bench


def huge(bench: Bench) -> None:
    with bench.scratch() as folder, new_couple(bench) as couple, couple.create() as safe:
        # Sparse, to spare the disk a third copy. Sealed, it takes its full size like any other.
        sample = Sample(folder / "sample", 1, 10 * GIB // bench.divisor)
        sample.file().parent.mkdir(parents=True)
        sample.file().touch()
        os.truncate(sample.file(), sample.file_size)
        safe.first.do(f"add {quoted(sample.folder)}", "sync")
        safe.check_arrival(sample)
        work = f"memory: add, sync and verify {sample}"
        report.row(work, [safe.peak_memory()], unit=size_text)
