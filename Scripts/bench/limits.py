"""What the machine can do at best. The plain copies are measured beside each transfer."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import report
from samples import GIB, size_text
from workbench import Bench

LINK = Path(__file__).with_name("link.py")


def tcp_rate(bench: Bench, size: int) -> float:
    """Bytes a second, from the first host to the second."""
    sender, receiver = bench.hosts
    with receiver.running(sys.executable, LINK, "receive", receiver.address) as listener:
        listener.output.readline()
        return float(sender.run(sys.executable, LINK, "send", receiver.address, str(size)))


def limits(bench: Bench) -> None:
    def cipher(name: str) -> float:
        speed = f"openssl speed -mr -elapsed -seconds 1 -bytes 65536 -evp {name} 2>/dev/null"
        return float(bench.hosts[0].run("sh", "-c", speed).rpartition(":")[2])

    ciphers: dict[str, Callable[[], float]] = {
        f"{name} on one core": partial(cipher, name) for name in ("AES-256-GCM", "ChaCha20-Poly1305")
    }
    link: Callable[[], float] = partial(tcp_rate, bench, GIB // bench.divisor)
    for name, rates in bench.interleave({**ciphers, "TCP between the hosts": link}).items():
        report.line(f"limit: {name}", others=report.summary(rates, lambda rate: f"{size_text(rate)}/s"))
