"""Creating safes, and choosing which one to open."""

import pytest
from harness.couple import SAFE, meet, opened, pair, part, quoted, visit
from harness.files import STOCK, write_tree
from harness.run import Status


def test_create_opens_an_empty_safe_and_warns_of_loss(partners):
    ana, ben = partners
    with visit(ana, ben, "create 'our year'") as (anas, bens):
        assert anas.seen("opened", safe="our year", partner="ben")
        assert bens.seen("opened", safe="our year", partner="ana")
        assert anas.items() == {}
    for run in (anas, bens):
        assert any("passphrase" in notice["message"] for notice in run.seen("notice"))
    assert ben.run("list").seen("safe", name="our year", partner="ana", state="ready")


@pytest.mark.parametrize(
    ("bens_command", "difference"), [("create work", "work"), (f"create {SAFE} --no-export", "export")]
)
def test_creates_that_disagree_show_both_the_difference(partners, bens_command, difference):
    ana, ben = partners
    for run in meet(ana, f"create {SAFE}", ben, bens_command):
        assert difference in run.failure(Status.REFUSED)
    assert ana.halves() + ben.halves() == []


def test_a_partner_who_ran_open_is_asked_about_a_new_safe(partners):
    ana, ben = partners
    anas, bens = meet(ana, f"create {SAFE}", ben, "open")
    assert SAFE in bens.answer("create", "no")["text"]
    assert [anas.wait(), bens.wait()] == [Status.REFUSED, Status.REFUSED]
    assert ana.halves() + ben.halves() == []

    anas, bens = meet(ana, f"create {SAFE}", ben, "open")
    bens.answer("create")
    for run in (anas, bens):
        run.expect("opened", safe=SAFE)


def test_allow_create_says_yes_in_advance(partners):
    with visit(*partners, f"create {SAFE}", "open --allow create") as (_, bens):
        assert not bens.seen("ask")


def test_create_never_replaces_a_safe(couple):
    ana, ben = couple
    halves = [half.read_bytes() for half in ana.halves()]
    for run in meet(ana, f"create {SAFE}", ben):
        assert SAFE in run.failure(Status.FAILED)
    assert [half.read_bytes() for half in ana.halves()] == halves


def test_open_without_a_name_takes_the_only_safe(couple):
    with visit(*couple, "open") as (anas, _):
        assert anas.seen("opened", safe=SAFE)


def test_an_unknown_safe_is_named_without_waiting(world, couple):
    ana, _ = couple
    run = ana.start("open", "nonesuch", *world.routes()[0])
    assert "nonesuch" in run.failure(Status.FAILED)
    assert not run.seen("waiting")


def test_several_safes_keep_their_own_items(world, couple):
    ana, ben = couple
    papers = write_tree(world.folder / "papers", {"lease.txt": b"signed"})
    with visit(ana, ben, "create work") as (anas, _):
        anas.do(f"add {quoted(papers)}")
    assert ana.safes() == {SAFE: "ready", "work": "ready"}
    with visit(ana, ben, "open work", "open") as (_, bens):
        assert set(bens.items()) == {"papers/lease.txt"}
    with visit(ana, ben, "open", f"open {SAFE}") as (anas, _):
        assert set(anas.items()) == set(STOCK)
    for run in meet(ana, "open work", ben, f"open {SAFE}"):
        run.failure(Status.REFUSED)


def test_several_partners_can_each_share_a_safe_of_the_same_name(world, couple):
    ana, ben = couple
    cleo = world.person("cleo")
    pair(ana, cleo)
    runs = opened(ana, cleo, f"create {SAFE} --with cleo", f"create {SAFE}")
    assert runs[0].items() == {}
    part(runs)
    assert {safe["partner"] for safe in ana.run("list").seen("safe", name=SAFE)} == {"ben", "cleo"}
    with visit(ana, ben, f"open {SAFE} --with ben", "open") as (anas, _):
        assert set(anas.items()) == set(STOCK)


def test_always_words_compares_at_every_opening(partners):
    ana, ben = partners
    part(opened(ana, ben, f"create {SAFE} --always-words", words="opening"))
    part(opened(ana, ben, words="opening"))

    anas, bens = meet(ana, f"open {SAFE}", ben)
    anas.answer("words", "yes")
    bens.answer("words", "no")
    for run in (anas, bens):
        assert run.wait() == Status.REFUSED
        assert not run.seen("opened")
