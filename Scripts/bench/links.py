"""Photos over slower links: how much of the link's rate their own bytes reach, beside plain TCP."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import report
from limits import tcp_rate
from samples import KIB, MIB
from transfers import add_to_new_safe
from workbench import Bench

# In bytes a second.
RATES = {"1 Gbit/s": 10**9 // 8, "100 Mbit/s": 10**8 // 8}
PHOTO = 3 * MIB
# Of photos, at the full rate. Headers and the last flush make a run of about seven seconds.
SECONDS = 6.4


@contextmanager
def limited(bench: Bench, rate: int) -> Iterator[None]:
    """Both ways. Ethernet, IP and TCP headers count against the rate, so no payload gets more than 95.6 % of it."""
    # Enough for a late timer and for the kernel's largest packet, yet under a five-hundredth of a run.
    burst = max(rate // 250, 128 * KIB)
    bucket = ("tbf", "rate", f"{rate * 8}bit", "burst", str(burst), "latency", "50ms")
    with ExitStack() as cleanup:
        for host in bench.hosts:
            host.run("tc", "qdisc", "add", "dev", "eth0", "root", *bucket)
            cleanup.callback(host.run, "tc", "qdisc", "delete", "dev", "eth0", "root")
        yield


def compare(bench: Bench, name: str, rate: int) -> None:
    with bench.sample(round(SECONDS * rate / PHOTO), PHOTO) as sample, limited(bench, rate):
        size = sample.count * sample.file_size
        shares = bench.interleave(
            {
                "pairsafe": lambda: size / add_to_new_safe(bench, sample)[0].seconds / rate,
                "plain TCP": lambda: tcp_rate(bench, size) / rate,
            }
        )
    report.row(f"share of {name}: {sample}", shares.pop("pairsafe"), shares, unit=report.share_text)


def links(bench: Bench) -> None:
    for name, rate in RATES.items():
        compare(bench, name, rate)
