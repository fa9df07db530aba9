"""Ending a safe or a pairing alone, and how the partner hears of it."""

import pytest
from harness.couple import SAFE, meet, move, visit
from harness.files import STOCK
from harness.run import Status


@pytest.fixture
def lan(shared_lan):
    return shared_lan


def deliver_news(destroyer, partner, clean_up):
    """The destroyer's sync meets the partner's open."""
    destroyers, partners = meet(destroyer, "sync", partner, f"open {SAFE}")
    assert SAFE in partners.answer("cleanup", clean_up)["text"]
    assert partners.wait() == Status.REFUSED
    assert destroyers.wait() == Status.DONE
    assert not partners.seen("opened")


def test_destroy_wants_the_safes_name_typed(couple):
    ana, _ = couple
    for typed in ([], ["yes"], ["work"]):
        run = ana.start("destroy", SAFE)
        run.send(*typed)
        assert run.finish() != Status.DONE
        assert ana.halves()
    run = ana.start("destroy", SAFE)
    run.send(SAFE)
    assert run.finish() == Status.DONE
    assert ana.halves() == []
    assert ana.item_files() == {}
    assert ana.safes() == {}


def test_the_partner_hears_that_their_only_safe_is_closed_and_cleans_up(couple):
    ana, ben = couple
    ana.run("destroy", SAFE, "--yes")
    deliver_news(ana, ben, clean_up="yes")
    assert ben.halves() == []
    assert ben.item_files() == {}
    with visit(ana, ben, f"create {SAFE}") as (_, bens):
        assert bens.items() == {}


def test_the_news_alone_erases_nothing_and_travels_with_a_move(world, couple):
    ana, ben = couple
    ana.run("destroy", SAFE, "--yes")
    laptop = world.machine("laptop", host="c")
    move(ana, laptop)
    laptops, bens = meet(laptop, "sync", ben)
    for run in (laptops, bens):
        run.answer("words")
    bens.answer("cleanup", "no")
    assert [laptops.wait(), bens.wait()] == [Status.DONE, Status.DONE]
    assert ben.safes() == {SAFE: "closed"}
    assert ben.halves()
    assert len(ben.item_files()) == len(STOCK)


def test_destroying_one_safe_leaves_the_other(couple):
    ana, ben = couple
    with visit(ana, ben, "create work"):
        pass
    ana.run("destroy", "work", "--yes")
    anas, bens = meet(ana, f"open {SAFE}", ben)
    assert "work" in bens.answer("cleanup")["text"]
    anas.expect("opened")
    assert set(anas.items()) == set(STOCK)


def test_destroy_all_wants_a_phrase_and_still_tells_the_partner(couple):
    ana, ben = couple
    run = ana.start("destroy", "--all")
    run.send(SAFE)
    assert run.finish() != Status.DONE
    assert ana.halves()
    run = ana.start("destroy", "--all")
    run.send(run.expect("ask")["text"].split('"')[-2])
    assert run.finish() == Status.DONE
    assert ana.halves() == []
    deliver_news(ana, ben, clean_up="yes")


def test_unpair_destroys_the_shared_safes_and_the_link_lasts_until_they_are_told(couple):
    ana, ben = couple
    ana.run("unpair", "ben", "--yes")
    assert ana.halves() == []
    deliver_news(ana, ben, clean_up="yes")
    assert "ben" not in ana.text("list", "--passphrase-file", ana.passphrase_file).stdout


@pytest.mark.parametrize("command", ["destroy", "unpair"])
def test_an_unknown_name_destroys_nothing(couple, command):
    ana, _ = couple
    assert "nonesuch" in ana.start(command, "nonesuch", "--yes").failure(Status.FAILED)
    assert ana.halves()
