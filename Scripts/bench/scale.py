"""What the size of a safe adds to a command on one name, and to an opening."""

import os
import time
import uuid
from functools import partial
from pathlib import Path

import report
from growth import ITEM_SIZE, Stage, empty_stage, grow
from hosts import require
from safe import OpenSafe, quoted
from samples import size_text
from session import Session
from workbench import Bench

FEW, MANY, MOST = 5000, 500_000, 1_000_000


def time_full_listing(session: Session, stage: Stage) -> float:
    session.items_listed = 0
    seconds = session.do("ls")
    # An interrupted run may have left an item of its own in kept homes.
    require(session.items_listed >= stage.count, f"ls showed {session.items_listed} of {stage}")
    return seconds


def time_commands(safe: OpenSafe, stage: Stage, scratch: Path) -> dict[str, float]:
    """Only a new item is changed, and removed at the end, so that kept homes stay fit for the next run."""
    new = uuid.uuid4().hex
    (scratch / new).write_bytes(os.urandom(ITEM_SIZE))
    commands = {
        "`ls NAME`": f"ls {stage.name}",
        "`export NAME --to-command cat`": f"export {stage.name} --to-command 'cat >/dev/null'",
        "`add` of one file": f"add {quoted(scratch / new)}",
        "`mv` of one item": f"mv {new} {new}.moved",
        "`trash` of one item": f"trash {new}.moved",
        "`restore` of one item": f"restore {new}.moved",
        "`rm` of one item": f"rm --yes {new}.moved",
    }
    seconds = {}
    for work, command in commands.items():
        seconds[work] = safe.first.do(command)
        # Or what one command leaves to do would be charged to the next.
        safe.first.do("sync")
    return seconds


def compare_commands(bench: Bench, few: Stage, many: Stage) -> None:
    with bench.scratch() as scratch, few.couple(0).open() as small, many.couple(1).open() as big:
        rounds = {
            "few": partial(time_commands, small, few, scratch),
            "many": partial(time_commands, big, many, scratch),
        }
        # What is loaded once, by the first command, belongs to the opening.
        for unmeasured in rounds.values():
            unmeasured()
        results = bench.interleave(rounds)
        for work in results["many"][0]:
            times = {size: [run[work] for run in runs] for size, runs in results.items()}
            report.row(f"{work}, {many}", times["many"], {str(few): times["few"]})
        for safe, stage in ((small, few), (big, many)):
            report.row(f"full `ls`, {stage}", [time_full_listing(safe.first, stage) for _ in range(bench.runs)])


def first_answer(stage: Stage) -> tuple[float, int]:
    """Seconds from the second person's start, and the peak of memory."""
    with stage.couple().open() as safe:
        # An empty safe has no name to ask for, so there this is a plain `ls`.
        safe.second.time_listing(min(1, stage.count), stage.name)
        return time.monotonic() - safe.second.process.started, safe.peak_memory()


def compare_openings(bench: Bench, empty: Stage, full: Stage) -> None:
    # This comes first to fill the cache, and to let a newer program bring kept homes up to date.
    with full.couple().open() as safe:
        report.row(f"full `ls`, {full}", [time_full_listing(safe.second, full) for _ in range(bench.runs)])
    results = bench.interleave({"full": partial(first_answer, full), "empty": partial(first_answer, empty)})
    for index, (prefix, unit) in enumerate((("", report.seconds_text), ("memory: ", size_text))):
        figures = {size: [pair[index] for pair in pairs] for size, pairs in results.items()}
        work = f"{prefix}open {full}, to the answer of `ls NAME`"
        report.row(work, figures["full"], {str(empty): figures["empty"]}, unit=unit)


def scale(bench: Bench) -> None:
    empty = empty_stage(bench)
    few = grow(empty, FEW)
    many = grow(few, MANY)
    compare_commands(bench, few, many)
    compare_openings(bench, empty, grow(many, MOST))
