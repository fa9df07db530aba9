"""Promises of docs/security.md that an accident or a partner could break."""

import os

import pytest
from harness.contents import EXPORTING, contents
from harness.couple import SAFE, meet, move, opened, quoted, succeed, visit
from harness.files import MIB, STOCK, flip_a_bit, wait_until, write_tree
from harness.run import Status, select
from harness.slow import FIRST, SlowLink
from harness.viewing import give

STRICT = f"create {SAFE} --strict"
BLOCK = b"PSAFEBLK"


def staged(machine):
    return sum(path.stat().st_size for path in machine.home.glob("*/safes/*/incoming/*"))


def test_nothing_of_a_strict_safes_item_crosses_before_it_exists(world, partners):
    ana, ben = partners
    film = write_tree(world.folder, {"film": b""}) / "film"
    os.truncate(film, 4096 * MIB)
    link = SlowLink(world)
    anas, bens = opened(ana, ben, STRICT)
    anas.send(f"add {quoted(film)}")
    wait_until(lambda: any(event["done"] > 32 * MIB for event in anas.seen("progress", activity="adding")))
    bens.kill()
    anas.wait()
    assert not ana.item_files()
    assert staged(ben) == 0
    assert link.carried[FIRST] < 64 * 1024


@pytest.mark.parametrize("way", ["move", "restore", "keys-only"])
def test_a_discarded_drop_stays_discarded_on_a_new_machine(world, couple, way):
    ana, ben = couple
    ana.run("drop", SAFE, write_tree(world.folder, {"regret.txt": b"never mind"}) / "regret.txt")
    succeed(meet(ana, "sync", ben))
    ana.run("drop", SAFE, "--discard")
    laptop = world.machine("laptop")
    if way == "move":
        move(ana, laptop)
    else:
        backup = ana.run("backup", world.folder / "backup", *["--keys-only"] * (way == "keys-only"))
        (world.folder / "code").write_text(backup.expect("recovery-code")["code"])
        laptop.run("restore", world.folder / "backup", "--secret-file", world.folder / "code")

    with visit(laptop, ben, f"open {SAFE} --allow inbox", words="new-machine") as runs:
        for run in runs:
            run.do("inbox accept")
            run.do("sync")
            assert set(run.items()) == set(STOCK)
    for machine in (laptop, ben):
        assert not list(machine.home.glob("*/safes/*/inbox/items/*"))


def test_a_move_overwrites_the_half_and_the_key_file_that_it_leaves(world, couple):
    ana, _ = couple
    with ana.halves()[0].open("rb") as half, (ana.home / "key").open("rb") as key:
        move(ana, world.machine("laptop"))
        assert set(half.read()) == set(key.read()) == {0}


def test_a_copy_of_a_home_poses_as_its_owner_until_the_owner_has_moved(world, couple):
    """The limit that docs/security.md states, and the remedy that it gives."""
    ana, ben = couple
    thief, laptop = world.copy(ana, "thief"), world.machine("laptop")
    with visit(thief, ben):
        pass
    move(ana, laptop)
    with visit(laptop, ben, words="new-machine"):
        pass
    for run in meet(thief, f"open {SAFE} --timeout 2", ben):
        assert run.finish() != Status.DONE
        assert not run.seen("opened")


def test_a_copy_of_a_home_does_not_pass_for_the_partner_without_words(world, couple):
    ana, _ = couple
    thief = world.copy(ana, "thief")
    thief.run("remove", SAFE, min(ana.item_files()), "--yes")
    before = ana.stored()
    anas, _ = meet(ana, "sync", thief)
    anas.expect("words", reason="new-machine")
    anas.answer("words", "no")
    anas.failure(Status.REFUSED)
    assert ana.stored() == before


def without_blocks(log, chosen):
    prefix, *blocks = log.read_bytes().split(BLOCK)
    del blocks[chosen]
    log.write_bytes(BLOCK.join([prefix, *blocks]))


HARMS = {
    "a flipped bit": flip_a_bit,
    "a gap": lambda log: without_blocks(log, slice(-3, -2)),
    "a cut start": lambda log: without_blocks(log, slice(1)),
    "a cut end": lambda log: without_blocks(log, slice(-3, None)),
    "no log": lambda log: log.unlink(),
}


@pytest.fixture
def read_by_ben(world, partners):
    """A strict safe, and Ana's log of Ben's reads in it."""
    ana, _ = partners
    with visit(*partners, f"{STRICT} --allow export") as (anas, bens):
        give(anas, world.folder / "stock", STOCK)
        for name in STOCK:
            contents(world, bens, name)
    ana.run("verify")
    (log,) = ana.home.glob("*/safes/*/log")
    return log


@pytest.mark.parametrize("harm", HARMS)
def test_harm_to_the_log_is_reported_until_the_loss_is_accepted(partners, read_by_ben, harm):
    ana, _ = partners
    HARMS[harm](read_by_ben)
    assert ana.start("verify").finish() == Status.DAMAGED
    with visit(*partners) as (anas, bens):
        assert select(anas.do("log"), "notice", code="damaged")
        anas.do("verify", ok=False)
        bens.do("verify")
    assert ana.start("verify").finish() == Status.DAMAGED, "an opening alone must not cover it up"
    with visit(*partners) as (anas, _):
        anas.send("verify --repair")
        anas.expect("done")
        anas.do("verify")
    ana.run("verify")


def test_a_log_that_was_moved_or_whose_writer_was_killed_is_not_taken_for_damaged(world, partners, read_by_ben):
    ana, ben = partners
    anas, bens = opened(ana, ben, EXPORTING)
    contents(world, bens)
    anas.kill()
    bens.wait()
    ana.run("verify")
    laptop = world.machine("laptop")
    move(ana, laptop)
    laptop.run("verify")
    with visit(laptop, ben, words="new-machine") as (laptops, _):
        events = laptops.do("log")
        assert len(select(events, "log", action="read", by="partner")) == 2 * len(STOCK)
        assert not select(events, "notice", code="damaged")
        laptops.do("verify")
