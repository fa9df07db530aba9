"""From `add` until both copies are durable, against rsync and Syncthing. Sources are in the page cache."""

import report
from rsync import connected_rsync
from safe import new_couple
from samples import GIB, KIB, MIB, size_text, warm
from syncthing import time_syncthing
from workbench import Bench


def compare(bench: Bench, count: int, file_size: int, reach: float) -> None:
    our_memory: list[float] = []
    their_memory: list[float] = []

    with bench.sample(count, file_size) as sample, connected_rsync(bench) as connection:

        def pairsafe() -> float:
            with new_couple(bench) as couple, couple.create() as safe:
                seconds = safe.time_add(sample)
                our_memory.append(safe.peak_memory())
                safe.check_arrival(sample)
                return seconds

        def rsync() -> float:
            with bench.scratch() as copy:
                warm(sample.folder)
                seconds = connection.time_copy(sample.folder, copy)
                sample.check_copy(copy)
                return seconds

        def syncthing() -> float:
            seconds, memory = time_syncthing(bench, sample)
            their_memory.append(memory)
            return seconds

        def plain() -> float:
            with bench.scratch() as copy:
                warm(sample.folder)
                return bench.hosts[0].time("cp", "--recursive", "--reflink=never", sample.folder, copy, flush=True)

        # Syncthing is slow with many files, and rsync is the one to beat there.
        once = ["Syncthing"] if count > 1 else []
        times = bench.interleave({"pairsafe": pairsafe, "rsync": rsync, "Syncthing": syncthing, "plain": plain}, once)

    ours, copies = times.pop("pairsafe"), times.pop("plain")
    report.row(str(sample), ours, times, ratio_at_most=reach)
    report.row(f"limit: {sample}", ours, {"one plain copy with a flush": copies})
    report.row(f"memory: {sample}", our_memory, {"Syncthing": their_memory}, unit=size_text)


def large(bench: Bench) -> None:
    compare(bench, 1, GIB, reach=0.75)


def medium(bench: Bench) -> None:
    compare(bench, 500, 3 * MIB, reach=0.75)


def small(bench: Bench) -> None:
    compare(bench, 10_000, 16 * KIB, reach=1.0)
