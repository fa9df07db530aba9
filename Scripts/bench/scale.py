"""Ten times the items must cost at most ten times the time and memory."""

from collections import defaultdict
from pathlib import Path

import report
from crowd import ITEM_SIZE, ITEMS
from safe import OpenSafe, new_couple
from samples import size_text
from workbench import Bench

GROWTH = 10
# A million sources would not stay in the cache, as the fewer do.
MEMORY = Path("/dev/shm")


def measure(bench: Bench, count: int) -> tuple[int, dict[str, list[tuple[float, int]]]]:
    """The number of items, and each step's seconds and peak memory. Adding runs once."""
    steps: dict[str, list[tuple[float, int]]] = defaultdict(list)

    def record(step: str, safe: OpenSafe, seconds: float) -> None:
        steps[step].append((seconds, safe.peak_memory()))
        for session in (safe.first, safe.second):
            session.process.reset_peak_memory()

    with bench.sample(count, ITEM_SIZE, MEMORY) as sample, new_couple(bench) as couple:
        with couple.create() as safe:
            record("`add` and `sync`", safe, safe.time_add(sample))
            safe.check_arrival(sample)
        for _ in range(bench.runs):
            with couple.open() as safe:
                record("open", safe, safe.seconds_to_open)
                record("`ls`", safe, safe.second.time_listing(sample.count))
                record("`sync`, nothing changed", safe, safe.first.do("sync"))
    return sample.count, steps


def scale(bench: Bench) -> None:
    few, before = measure(bench, ITEMS)
    many, after = measure(bench, ITEMS * GROWTH)
    for step in before:
        for index, (prefix, unit) in enumerate((("", report.seconds_text), ("memory: ", size_text))):
            small, large = ([pair[index] for pair in steps[step]] for steps in (before, after))
            work = f"{prefix}{step}, {many:,} items"
            report.row(work, large, {f"{few:,} items": small}, unit=unit, ratio_at_most=GROWTH)
