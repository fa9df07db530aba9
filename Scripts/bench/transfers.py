"""From `add` until both copies are durable, beside the floor and the peers. Sources are in the page cache."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial

import report
from cost import Cost
from gocryptfs import time_gocryptfs
from hosts import at_once
from restic import time_restic
from rsync import rsync_cost
from safe import new_couple, quoted
from samples import GIB, KIB, MIB, Sample, size_text, warm
from ssh import Ssh, connected_ssh
from syncthing import time_syncthing
from workbench import Bench

# How many files, and of what size.
LARGE, MEDIUM, SMALL = (1, GIB), (500, 3 * MIB), (10_000, 16 * KIB)
CPU_PARTS: dict[str, Callable[[Cost], float]] = {
    "sender": lambda cost: cost.sender_cpu,
    "receiver": lambda cost: cost.receiver_cpu,
    "both": lambda cost: cost.sender_cpu + cost.receiver_cpu,
}


def add_to_new_safe(bench: Bench, sample: Sample) -> tuple[Cost, int]:
    """The cost, and the peak of memory."""
    with new_couple(bench) as couple, couple.create() as safe:
        result = safe.add_cost(sample), safe.peak_memory()
        safe.check_arrival(sample)
        return result


def time_floor(bench: Bench, sample: Sample) -> float:
    """Two plain copies at once, each with a flush. The hosts share cores and disk, so one of them makes both."""
    with bench.scratch() as first, bench.scratch() as second:
        copies = (
            f"cp --recursive --reflink=never {quoted(sample.folder)} {copy} && sync --file-system {copy}"
            for copy in map(quoted, (first, second))
        )
        warm(sample.folder)
        return bench.hosts[0].time("sh", "-c", at_once(*copies), flush=False)


def print_cpu_rows(sample: Sample, costs: Mapping[str, Sequence[Cost]]) -> None:
    for machine, part in CPU_PARTS.items():
        figures = {name: [part(cost) for cost in each] for name, each in costs.items() if each}
        report.row(f"CPU, {machine}: {sample}", figures.pop("pairsafe"), figures)


def compare(bench: Bench, count: int, file_size: int) -> None:
    ours: list[Cost] = []
    rsyncs: list[Cost] = []
    peaks: list[int] = []
    # A peer's copies are compared in the first run only, since that takes nearly as long as making them.
    check_rsync, check_gocryptfs = ((run == 0 for run in range(bench.runs)) for _ in range(2))

    def pairsafe() -> float:
        cost, peak = add_to_new_safe(bench, sample)
        ours.append(cost)
        peaks.append(peak)
        return cost.seconds

    def rsync(ssh: Ssh) -> float:
        with bench.scratch() as copy:
            warm(sample.folder)
            rsyncs.append(rsync_cost(ssh, sample.folder, copy))
            if next(check_rsync):
                sample.check_copy(copy)
            return rsyncs[-1].seconds

    with bench.sample(count, file_size) as sample, ExitStack() as stack:
        contestants: dict[str, Callable[[], float]] = {
            "pairsafe": pairsafe,
            "the floor, two plain copies": partial(time_floor, bench, sample),
        }
        if bench.with_peers:
            ssh = stack.enter_context(connected_ssh(bench))
            contestants |= {
                "rsync": partial(rsync, ssh),
                "gocryptfs and rsync": lambda: time_gocryptfs(bench, ssh, sample, next(check_gocryptfs)),
                "restic, to both hosts": partial(time_restic, bench, ssh, sample),
            }
        times = bench.interleave(contestants)
        our_times = times.pop("pairsafe")
        for name, figures in times.items():
            report.row(str(sample), our_times, {name: figures})
        print_cpu_rows(sample, {"pairsafe": ours, "rsync": rsyncs})
        report.row(f"memory: {sample}", peaks, unit=size_text)


def large(bench: Bench) -> None:
    compare(bench, *LARGE)


def medium(bench: Bench) -> None:
    compare(bench, *MEDIUM)


def small(bench: Bench) -> None:
    compare(bench, *SMALL)


def syncthing(bench: Bench) -> None:
    """Apart from the other peers, because it is slow."""

    def pairsafe(sample: Sample) -> tuple[float, int]:
        cost, peak = add_to_new_safe(bench, sample)
        return cost.seconds, peak

    for work in (LARGE, MEDIUM, SMALL):
        with bench.sample(*work) as sample:
            results = bench.interleave(
                {"pairsafe": partial(pairsafe, sample), "Syncthing": partial(time_syncthing, bench, sample)}
            )
        for index, (prefix, unit) in enumerate((("", report.seconds_text), ("memory: ", size_text))):
            figures = {name: [pair[index] for pair in pairs] for name, pairs in results.items()}
            report.row(f"{prefix}{sample}", figures.pop("pairsafe"), figures, unit=unit)
