"""A safe of 100,000 items: opening, listing, syncing, memory, and doing nothing."""

import itertools
import os
import time
from collections.abc import Callable

import report
from hosts import require
from rsync import rsync_cost
from safe import OpenSafe, new_couple, quoted
from samples import KIB, Sample, size_text
from ssh import connected_ssh
from workbench import Bench

ITEMS, ITEM_SIZE = 100_000, KIB
IDLE_SECONDS = 5


def idle_share(safe: OpenSafe) -> float:
    """Of one core, on the busier machine."""
    processes = (safe.first.process, safe.second.process)
    before = [process.cpu_seconds() for process in processes]
    time.sleep(IDLE_SECONDS)
    return max(process.cpu_seconds() - used for process, used in zip(processes, before, strict=True)) / IDLE_SECONDS


def compare_syncs(bench: Bench, safe: OpenSafe, sample: Sample) -> None:
    numbers = itertools.count()

    def metered(action: Callable[[], float], payload: int = 0) -> tuple[float, int]:
        os.sync()
        before = safe.first.process.wire_bytes()
        seconds = action()
        return seconds, safe.first.process.wire_bytes() - before - payload

    def print_rows(work: str, results: dict[str, list[tuple[float, int]]]) -> None:
        our_times, our_bytes = zip(*results["pairsafe"], strict=True)
        their_times, their_bytes = zip(*results["rsync"], strict=True)
        report.row(work, our_times, {"rsync": their_times})
        report.row(f"{work}: on the wire", our_bytes, {"rsync": their_bytes}, unit=size_text)

    with bench.scratch() as copy, bench.scratch() as extras, connected_ssh(bench) as ssh:
        # Links give rsync an up-to-date copy without the wait.
        bench.hosts[0].run("cp", "--archive", "--link", f"{sample.folder}/.", copy)

        def rsync() -> float:
            return rsync_cost(ssh, sample.folder, copy).seconds

        def our_change() -> tuple[float, int]:
            file = extras / f"new-{next(numbers)}"
            file.write_bytes(os.urandom(ITEM_SIZE))
            return metered(lambda: safe.first.do(f"add {quoted(file)}", "sync"), ITEM_SIZE)

        def their_change() -> tuple[float, int]:
            file = sample.folder / f"new-{next(numbers)}"
            file.write_bytes(os.urandom(ITEM_SIZE))
            result = metered(rsync, ITEM_SIZE)
            require((copy / file.name).read_bytes() == file.read_bytes(), "rsync missed the change")
            return result

        same = {"pairsafe": lambda: metered(lambda: safe.first.do("sync")), "rsync": lambda: metered(rsync)}
        print_rows(f"`sync`, nothing changed, {sample.count:,} items", bench.interleave(same))
        changed = bench.interleave({"pairsafe": our_change, "rsync": their_change})
        safe.second.time_listing(sample.count + bench.runs)
        print_rows("`sync`, one change (bytes beyond the item)", changed)


def crowd(bench: Bench) -> None:
    with bench.sample(ITEMS, ITEM_SIZE) as sample, new_couple(bench) as couple:
        items = f"{sample.count:,} items"
        with couple.create() as safe:
            report.row(str(sample), [safe.time_add(sample)])
            report.row(f"memory: add and sync {items}", [safe.peak_memory()], unit=size_text)
            safe.check_arrival(sample)

        openings, wire, listings, peaks = [], [], [], []
        for _ in range(bench.runs):
            with couple.open() as safe:
                listings.append(safe.second.time_listing(sample.count))
                safe.first.time_listing(sample.count)
                safe.first.do("sync")
                openings.append(safe.seconds_to_open)
                wire.append(safe.bytes_to_open)
                peaks.append(safe.peak_memory())
        report.row(f"open {items}, by `--connect`", openings)
        report.row(f"open {items}: on the wire", wire, unit=size_text)
        report.row(f"`ls` in {items}, first after opening", listings)
        report.row(f"memory: open, `ls` and `sync` {items}", peaks, unit=size_text)

        with couple.open() as safe:
            compare_syncs(bench, safe, sample)
            share = idle_share(safe)
            report.row(f"idle, {items}: share of a core", [share], unit=lambda part: f"{part:.2%}")
