"""From the second person's start until both have the safe open, Argon2id included."""

from functools import partial

import report
from safe import new_couple
from samples import KIB
from workbench import Bench


def opening(bench: Bench) -> None:
    with bench.sample(1, 16 * KIB) as sample, new_couple(bench) as couple:
        with couple.create() as safe:
            safe.time_add(sample)

        def time_open(mdns: bool) -> float:
            with couple.open(mdns) as safe:
                safe.second.time_listing(sample.count)
                return safe.seconds_to_open

        times = bench.interleave({"mdns": partial(time_open, True), "connect": partial(time_open, False)})
    report.row("second person's start to open safe, by mDNS", times["mdns"])
    report.row("second person's start to open safe, by `--connect`", times["connect"])
