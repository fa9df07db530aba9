"""The Markdown table, printed a line at a time."""

import os
import platform
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median

from samples import GIB

Unit = Callable[[float], str]
Figures = Sequence[float]


def seconds_text(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.1f} ms"


def share_text(share: float) -> str:
    return f"{share:.1%}"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def print_heading(folder: Path, runs: int, divisor: int) -> None:
    processor = output_of("lscpu").partition("Model name:")[2].strip().partition("\n")[0] or platform.machine()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / GIB
    disk = output_of("findmnt", "--noheadings", "--first-only", "--output", "FSTYPE", "--target", folder)
    print(f"{len(os.sched_getaffinity(0))} cores of {processor}, {memory:.0f} GiB, {disk}, Linux {platform.release()}.")
    print(f"Both hosts share them. Load at the start: {os.getloadavg()[0]:.1f}.")
    packages = ("rsync", "openssh-server", "restic", "syncthing", "age", "gocryptfs")
    print(f"Peers: {output_of('dpkg-query', '--show', '--showformat', '${Package} ${Version}, ', *packages)[:-1]}.")
    print(f"Medians of {runs} interleaved runs, with the range. But for pictures and video, no range means one run.")
    if divisor > 1:
        print(f"Sizes are divided by {divisor}, so the figures say little.")
    print()
    line("work", "pairsafe", "beside it", "ratio")
    line(*["---"] * 4)


def line(work: str, ours: str = "", others: str = "", ratio: str = "") -> None:
    cells = (" ".join(cell.replace("|", "/").split()) for cell in (work, ours, others, ratio))
    print(f"| {' | '.join(cells)} |", flush=True)


def summary(figures: Figures, unit: Unit) -> str:
    spread = f" ({unit(min(figures))} to {unit(max(figures))})" if len(figures) > 1 else ""
    return unit(median(figures)) + spread


def row(
    work: str,
    ours: Figures,
    others: Mapping[str, Figures] | None = None,
    *,
    unit: Unit = seconds_text,
) -> None:
    """The ratio is to the best of the others."""
    others = others or {}
    best = min((median(figures) for figures in others.values()), default=0)
    ratio = median(ours) / best if best > 0 else None
    beside = "; ".join(f"{name} {summary(figures, unit)}" for name, figures in others.items())
    line(work, summary(ours, unit), beside, "" if ratio is None else f"{ratio:.2f}")
