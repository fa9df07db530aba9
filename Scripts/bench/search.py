"""Searching a safe of 10,000 letters."""

import random
from pathlib import Path

import report
from hosts import require
from safe import new_couple, quoted
from session import Session
from workbench import Bench

ITEMS, WORDS_PER_ITEM, VOCABULARY = 10_000, 300, 20_000
SYLLABLES = [start + vowel for start in "bdfgklmnprst" for vowel in "aaeeiioouué"]


def write_letters(folder: Path, count: int) -> None:
    """Each is about a page. All end in "Regards", and one in a hundred mentions a lighthouse."""
    chance = random.Random(0)
    words = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(VOCABULARY)]
    folder.mkdir()
    for number in range(count):
        text = " ".join(chance.choices(words, k=WORDS_PER_ITEM)) + ("" if number % 100 else " Lighthouse")
        (folder / f"{number:05}.txt").write_text(f"{text}\nRegards\n", encoding="utf-8")


def time_search(session: Session, word: str, expected: int) -> float:
    session.items_listed = 0
    seconds = session.do(f"search {word}")
    require(session.items_listed == expected, f"search found {session.items_listed} of {expected} items")
    return seconds


def search(bench: Bench) -> None:
    count = max(1, ITEMS // bench.divisor)
    few = len(range(0, count, 100))
    first, later, every = [], [], []
    with bench.scratch() as scratch, new_couple(bench) as couple:
        write_letters(scratch / "letters", count)
        with couple.create() as safe:
            safe.first.do(f"add {quoted(scratch / 'letters')}", "sync")
            reading = time_search(safe.first, "lighthouse", few)
            safe.first.do("sync")
        for _ in range(bench.runs):
            with couple.open() as safe:
                first.append(time_search(safe.second, "lighthouse", few))
                later.append(time_search(safe.second, "LIGHTHOUSE", few))
                every.append(time_search(safe.second, "regards", count))
    report.row(f"`search`, {count:,} pages of text, {few:,} found", later)
    report.row("`search`: all found", every)
    report.row("`search`: a script's first, which loads the texts", first)
    report.row("`search`: the very first, which reads every item", [reading])
