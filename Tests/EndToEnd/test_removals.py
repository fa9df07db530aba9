"""Removing is one person's right, but hard to do by accident at a terminal."""

import pytest
from harness.contents import names
from harness.couple import SAFE, visit
from harness.files import STOCK
from harness.run import Status
from harness.streams import PROMPT, at_the_prompt
from harness.terminal import CONTROL_C
from harness.viewing import give

LETTER = "letter.txt"
TRASH_OFFER = r"(?s)in the trash.*\[Y/n\]"
FOR_GOOD = r"(?s)for good.*\[y/N\]"
THEIR_NUMBER = r"type their number:"


def many(count):
    return {f"many/{number:02}": b"%d" % number for number in range(count)}


def converse(terminal, command, *exchanges):
    terminal.reply(PROMPT, command)
    for question, answer in exchanges:
        terminal.reply(question, answer)
    terminal.expect(rf"(?s)> {command}\n.*{PROMPT}$")


def with_many(world, couple, count):
    anas, bens = at_the_prompt(*couple)
    give(bens, world.folder / "given", many(count))
    return anas, bens


def holdings(run):
    """The names in the safe, and those in the trash."""
    run.do("sync")
    return set(run.items()), names(run, "trash")


@pytest.mark.parametrize("answer", ["", "y"], ids=["enter", "yes"])
def test_rm_offers_the_trash_first(couple, answer):
    anas, bens = at_the_prompt(*couple)
    converse(anas, f"rm {LETTER}", (TRASH_OFFER, answer))
    assert holdings(bens) == (STOCK.keys() - {LETTER}, {LETTER})
    bens.do(f"restore {LETTER}")
    assert holdings(bens) == (set(STOCK), set())


@pytest.mark.parametrize(("answer", "gone"), [("", set()), ("n", set()), ("y", {LETTER})], ids=["enter", "no", "yes"])
def test_removing_for_good_takes_a_no_to_the_trash_and_then_a_yes(couple, answer, gone):
    anas, bens = at_the_prompt(*couple)
    converse(anas, f"rm {LETTER}", (TRASH_OFFER, "n"), (FOR_GOOD, answer))
    assert holdings(bens) == (STOCK.keys() - gone, set())


def test_ctrl_c_at_the_offer_of_the_trash_does_nothing_at_all(couple):
    anas, bens = at_the_prompt(*couple)
    anas.reply(PROMPT, f"rm {LETTER}")
    anas.expect(TRASH_OFFER + "$")
    anas.press(CONTROL_C)
    anas.expect(rf"(?s)> rm.*{PROMPT}$")
    assert holdings(bens) == (set(STOCK), set())


def test_twenty_items_take_only_a_yes(world, couple):
    anas, bens = with_many(world, couple, 20)
    converse(anas, "rm many", (TRASH_OFFER, "n"), (FOR_GOOD, "y"))
    assert holdings(bens) == (set(STOCK), set())


@pytest.mark.parametrize("answer", ["y", "20", "21"])
def test_more_than_twenty_take_their_number(world, couple, answer):
    anas, bens = with_many(world, couple, 21)
    converse(anas, "rm many", (TRASH_OFFER, "n"), (THEIR_NUMBER, answer))
    assert holdings(bens) == ({*STOCK, *many(0 if answer == "21" else 21)}, set())


@pytest.mark.parametrize("answer", ["y", "21"])
def test_emptying_a_large_trash_takes_the_number_too(world, couple, answer):
    anas, bens = with_many(world, couple, 21)
    bens.do("trash many")
    bens.do("sync")
    converse(anas, "trash --empty", (THEIR_NUMBER, answer))
    assert holdings(bens) == (set(STOCK), set(many(0 if answer == "21" else 21)))


@pytest.mark.parametrize("answer", ["y", "21"])
def test_so_does_removing_from_a_closed_safe(world, couple, answer):
    ana, _ = couple
    with visit(*couple) as (anas, _):
        give(anas, world.folder / "given", many(21))
        ids = [item["id"] for item in anas.items("many").values()]
    terminal = ana.terminal("remove", SAFE, *ids, "--passphrase-file", ana.passphrase_file)
    terminal.reply(THEIR_NUMBER, answer)
    assert (terminal.wait() == Status.DONE) is (answer == "21")
    assert len(ana.item_files()) == len(STOCK) + (0 if answer == "21" else 21)


def test_a_script_or_the_yes_option_needs_neither_the_trash_nor_a_number(world, couple):
    anas, bens = with_many(world, couple, 42)
    bens.send("rm many/[01]? many/20", "yes")
    assert bens.expect("done")["ok"]
    assert [question["topic"] for question in bens.seen("ask")] == ["remove"]
    bens.do("sync")
    converse(anas, "rm --yes many")
    assert holdings(bens) == (set(STOCK), set())
