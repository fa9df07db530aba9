"""Past a limit the refusal names it, and comes without reading what is too large."""

import os

import pytest
from harness.couple import agree_on_words, meet, pair, quoted, visit
from harness.faults import keep_in_memory
from harness.files import MIB, STOCK, write_tree
from harness.run import Status, select
from reference.home import Home
from reference.ledger import Mark


def refusal(run, what):
    events = run.do(f"add {what}", ok=False)
    return " ".join(event["message"] for event in select(events, "notice") + select(events, "error"))


def nest(folder, names):
    """Puts a file below folders that may be deeper than a path can say."""
    place = os.open(folder, os.O_RDONLY)
    for name in names:
        os.mkdir(name, dir_fd=place)
        place, outer = os.open(name, os.O_RDONLY, dir_fd=place), place
        os.close(outer)
    os.close(os.open("file", os.O_CREAT, dir_fd=place))
    os.close(place)


def test_size_path_and_depth(world, couple):
    ana, _ = couple
    huge = write_tree(world.folder, {"huge": b""}) / "huge"
    os.truncate(huge, (1 << 40) + 1)
    nest(ana.user_folder, ["long", *["n" * 200] * 21])
    nest(ana.user_folder, ["deep", *["d"] * 256])
    nest(ana.user_folder, ["fits", *["d"] * 255])
    with visit(*couple) as (anas, _):
        assert "1 TiB" in refusal(anas, quoted(huge))
        assert "4,096 bytes" in refusal(anas, "long")
        assert "256 folder levels" in refusal(anas, "deep")
        assert set(anas.items()) == set(STOCK)
        anas.do("add fits")


def test_passphrase(world):
    ana = world.machine("ana")
    ana.passphrase_file.write_text("é" * 512 + "x")
    assert "1,024 bytes" in ana.start("init").failure(Status.USAGE)
    assert "1,024 bytes" in ana.text("init", "--name", "ana", "--passphrase-file", "/dev/zero").stderr
    ana.passphrase_file.write_text("é" * 512 + "\n")
    ana.run("init")


def test_a_safe_can_be_filled_to_its_last_place(world, prepared_couple):
    keep_in_memory(world)
    ana, ben = map(world.copy, prepared_couple)
    # The first batch is durable by the time that the large file has been read, and must then count once.
    last = {f"{number:04}": b"" for number in range(1024)} | {"large": bytes(60 * MIB), "last": b""}
    home = Home.unlock(ana.home, ana.passphrase.encode)
    awaited = range(1_000_000 - len(STOCK) - len(last))
    home.ledger(home.state.safes[0]).append(Mark.NOTED, {os.urandom(8) + b"\xff" * 8: 1000 for _ in awaited})
    with visit(ana, ben) as (anas, bens):
        anas.do(f"add {quoted(write_tree(world.folder / 'last', last))}")
        assert "1,000,000 items" in refusal(anas, quoted(write_tree(world.folder / "more", {"one": b""})))
        assert len(anas.items()) == len(STOCK) + len(last)
        # Ben has not heard of the awaited items, as if both had been adding at once.
        bens.do(f"add {quoted(world.folder / 'more')}")
        bens.do("sync")
        anas.do("mv more/one renamed")
        assert "renamed" in anas.items()


@pytest.mark.slow
def test_items(world, prepared_couple):
    keep_in_memory(world)
    couple = map(world.copy, prepared_couple)
    folder = world.folder / "million"
    for number in range(1_000_001 - len(STOCK)):
        # Links cost no inode, but a file can have only so many.
        if number % 50_000 == 0:
            first = write_tree(folder / str(number), {"first": b""}) / "first"
        else:
            os.link(first, f"{first}{number}")
    with visit(*couple) as (anas, _):
        assert "1,000,000 items" in refusal(anas, quoted(folder))
        assert set(anas.items()) == set(STOCK)


@pytest.mark.slow
def test_partners(world, strangers):
    ana, ben = strangers
    for number in range(16):
        pair(ana, world.machine(f"friend-{number}"))
    anas, bens = runs = meet(ana, "pair", ben)
    agree_on_words(runs, "pairing")
    assert "16 partners" in anas.failure(Status.FAILED)
    assert bens.finish() == Status.FAILED
    assert len(ana.run("list").seen("partner")) == 16
