"""How a partner comes to trust a new machine, and how old copies are made useless."""

import pytest
from harness.couple import SAFE, agree_on_words, meet, move, pair, quoted, succeed, visit
from harness.files import STOCK, read_tree, write_tree
from harness.run import Status


@pytest.fixture
def lan(shared_lan):
    return shared_lan


def moved(world, old, label, host):
    new = world.machine(label, host)
    move(old, new)
    return new


def assert_opens(first, second, words=None):
    with visit(first, second, words=words) as (firsts, _):
        assert set(firsts.items()) == set(STOCK)
        firsts.do("verify")


def assert_shut_out(first, second):
    for run in meet(first, f"open {SAFE} --timeout 3", second):
        assert run.wait() in (Status.NOT_FOUND, Status.REFUSED)
        assert not run.seen("words") + run.seen("opened")


def test_words_come_once_and_then_a_copy_of_the_old_machine_is_shut_out(world, couple):
    ana, ben = couple
    old_copy = world.copy(ana, "old-copy", host="a")
    laptop = moved(world, ana, "laptop", "c")
    assert_opens(laptop, ben, words="new-machine")
    assert_opens(laptop, ben)
    assert_shut_out(old_copy, ben)


def test_a_no_to_the_new_machines_words_opens_nothing_and_strands_nobody(world, couple):
    ana, ben = couple
    laptop = moved(world, ana, "laptop", "c")
    laptops, bens = meet(laptop, f"open {SAFE}", ben)
    laptops.answer("words", "yes")
    bens.answer("words", "no")
    for run in (laptops, bens):
        assert run.wait() == Status.REFUSED
        assert not run.seen("opened")
    assert_opens(laptop, ben, words="new-machine")


def test_both_moved_before_they_met(world, couple):
    ana, ben = couple
    anas_laptop = moved(world, ana, "anas-laptop", "c")
    bens_laptop = moved(world, ben, "bens-laptop", "a")
    assert_opens(anas_laptop, bens_laptop, words="new-machine")
    assert_opens(anas_laptop, bens_laptop)


def test_one_moved_twice_before_they_met(world, couple):
    ana, ben = couple
    desktop = moved(world, moved(world, ana, "laptop", "c"), "desktop", "a")
    assert_opens(desktop, ben, words="new-machine")
    assert_opens(desktop, ben)


def test_reattach_rescues_a_couple_whose_link_is_lost(world, couple):
    ana, ben = couple
    old_copy = world.copy(ana, "old-copy", host="a")
    laptop = moved(world, ana, "laptop", "c")
    assert_opens(laptop, ben, words="new-machine")
    assert_opens(laptop, ben)

    # The laptop is lost, and all that Ana has left is the copy that was shut out.
    copys, bens = meet(old_copy, "pair --reattach", ben, "pair")
    agree_on_words([copys, bens], "pairing")
    assert SAFE in bens.answer("reattach")["text"]
    succeed([copys, bens])
    assert_opens(old_copy, ben)


def test_a_stranger_who_takes_the_partners_name_gets_no_safe(world, couple):
    _, ben = couple
    namesake = world.machine("namesake", host="c")
    namesake.run("init", "--name", "ana")
    pair(namesake, ben)
    assert namesake.safes() == {}
    assert_opens(*couple)


def test_rekey_takes_both_and_makes_an_old_copy_useless(world, couple):
    ana, ben = couple
    old_copy = world.copy(ana, "old-copy", host="c")
    later = {"later.txt": b"added with the new halves"}
    with visit(ana, ben) as (anas, bens):
        for word, ok in (("no", False), ("yes", True)):
            anas.send("rekey")
            anas.answer("rekey")
            bens.answer("rekey", word)
            assert anas.expect("done")["ok"] is ok
        anas.do(f"add {quoted(write_tree(world.folder / 'later', later))}/later.txt")
    for run in meet(old_copy, f"open {SAFE} --timeout 5", ben):
        assert run.wait() != Status.DONE
        assert not run.seen("opened")
    with visit(ben, ana, f"open {SAFE} --allow export") as (bens, _):
        bens.do(f"export * {quoted(world.folder)}/out")
    assert read_tree(world.folder / "out") == STOCK | later
    assert len(ana.halves()) == 1
    assert ana.halves()[0].read_bytes() != old_copy.halves()[0].read_bytes()
