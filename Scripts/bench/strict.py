"""Adding and exporting in a strict safe, against a standard one."""

from functools import partial

import report
from safe import new_couple
from samples import KIB, MIB, Sample, warm
from workbench import Bench


def add_and_export(bench: Bench, sample: Sample, is_strict: bool) -> tuple[float, float]:
    with bench.scratch() as out, new_couple(bench) as couple, couple.create(is_strict) as safe:
        adding = safe.time_add(sample)
        safe.check_arrival(sample)
        warm(couple.first_home)
        return adding, safe.time_export(sample, out)


def strict(bench: Bench) -> None:
    if "--strict" not in bench.hosts[0].run(bench.program, "help", "create"):
        report.line("strict safes", "skipped: this program has none")
        return
    # A strict safe pays by the item, so many items show more than a large one.
    for count, file_size in ((100, 3 * MIB), (5000, 16 * KIB)):
        with bench.sample(count, file_size) as sample:
            run = partial(add_and_export, bench, sample)
            results = bench.interleave({"strict": partial(run, True), "standard": partial(run, False)})
        for index, work in enumerate(("add", "export")):
            times = {kind: [pair[index] for pair in pairs] for kind, pairs in results.items()}
            report.row(f"strict safe: {work} {sample}", times.pop("strict"), times)
