"""Importing a folder of which nothing is new."""

import report
from hosts import require
from safe import new_couple, quoted
from samples import KIB, warm
from workbench import Bench


def importing(bench: Bench) -> None:
    # Unchanged files are not opened, so their size plays no part.
    with bench.sample(10_000, 16 * KIB) as sample, new_couple(bench) as couple:
        command = f"import {quoted(sample.folder)}"
        warm(sample.folder)
        with couple.create() as safe:
            first = safe.first.do(command, "sync")
            safe.check_arrival(sample)
        again = []
        for _ in range(bench.runs):
            with couple.open() as safe:
                again.append(safe.first.do(command))
                summary = safe.first.ask(command, "imported")
                require((summary["items"], summary["duplicates"]) == (0, sample.count), "something came in twice")
        report.row(f"import {sample}, all new", [first])
        report.row(f"import {sample}, all unchanged", again)
