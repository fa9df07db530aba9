"""A removal that a machine did not witness could come from a stolen copy, so it can be taken back."""

import pytest
from harness.contents import EXPORTING, both_hold, names, without
from harness.couple import SAFE, meet, move, opened, succeed, visit
from harness.files import STOCK, sample, search
from harness.run import select
from harness.streams import PROMPT
from harness.viewing import give

COLOSSEUM, FOUNTAIN, LETTER = STOCK
RESTORING = f"{EXPORTING},restore"
QUESTION = r"Bring it back\? \[y/n[^\]]*\]"


def by_size(machine):
    """The IDs of the letter, the fountain and the colosseum."""
    files = machine.item_files()
    return sorted(files, key=lambda item: files[item].stat().st_size)


def kept(machine):
    return {path.name for path in machine.home.glob("*/safes/*/removed/*") if path.read_bytes().startswith(b"PSAFEITM")}


@pytest.fixture
def robbed(world, couple):
    """A copy of Ben's machine has removed the letter and the fountain, and has synced with Ana's."""
    ana, ben = couple
    thief = world.copy(ben, "thief")
    thief.run("remove", SAFE, *by_size(ana)[:2], "--yes")
    succeed(meet(ana, "sync", thief))
    return couple


@pytest.fixture
def bereft(couple):
    """Ben has removed the letter from the closed safe, and Ana has yet to hear of it."""
    _, ben = couple
    ben.run("remove", SAFE, by_size(ben)[0], "--yes")
    return couple


def is_offered(ana, ben):
    """Whether an opening still tells Ana of removals that she can take back."""
    with visit(ana, ben) as (anas, _):
        anas.do("sync")
        listed = names(anas, "ls --removed")
    assert bool(listed) == bool(anas.seen("notice", code="removed-unseen"))
    return bool(listed)


@pytest.mark.parametrize("learned", ["in a sync", "at an opening"])
def test_the_item_is_hidden_but_kept_and_a_script_is_told_at_each_opening(bereft, learned):
    ana, ben = bereft
    letter = by_size(ana)[0]
    stored = ana.item_files()[letter].read_bytes()
    if learned == "in a sync":
        succeed(meet(ana, "sync", ben))
        assert not ana.run("list", SAFE).seen("item", id=letter)
        assert search(ana.home, [sample(stored)])
    for _ in range(2):
        with visit(ana, ben) as (anas, bens):
            assert set(anas.items()) == {COLOSSEUM, FOUNTAIN}
            assert search(ana.home, [sample(stored)])
            assert LETTER in anas.expect("notice", code="removed-unseen")["message"]
            assert names(anas, "ls --removed") == {LETTER}
        assert not anas.seen("ask") + bens.seen("ask") + bens.seen("notice", code="removed-unseen")


def test_a_removal_in_the_open_safe_leaves_nothing_behind(couple):
    ana, ben = couple
    stored = ana.item_files()[by_size(ana)[0]].read_bytes()
    with visit(ana, ben) as (anas, bens):
        anas.do("sync")
        bens.do(f"rm --yes {LETTER}")
        bens.do("sync")
    assert not search(ana.home, [sample(stored)])
    assert not is_offered(ana, ben)


@pytest.mark.parametrize("kind", ["", "--strict"], ids=["standard", "strict"])
def test_two_yeses_bring_an_item_back_with_its_name_and_albums(world, partners, kind):
    ana, ben = partners
    with visit(ana, ben, f"create {SAFE} {kind}") as (anas, _):
        give(anas, world.folder / "stock", STOCK)
        anas.do(f"mv {LETTER} Papers/invitation.txt")
        anas.do("album add Best invitation.txt")
    ben.run("remove", SAFE, by_size(ben)[0], "--yes")
    with visit(ana, ben, EXPORTING) as (anas, bens):
        anas.send("restore --removed")
        bens.answer("restore")
        assert anas.expect("done")["ok"]
        assert anas.seen("revived", items=1, bytes=len(STOCK[LETTER]))
        both_hold(world, (anas, bens), without(STOCK, LETTER) | {"Papers/invitation.txt": STOCK[LETTER]})
        assert names(bens, "ls --album Best") == {"Papers/invitation.txt"}
    assert not is_offered(ana, ben)


def test_what_a_stolen_copy_removed_comes_back_once_for_both(world, robbed):
    ana, ben = robbed
    with visit(ana, ben, RESTORING) as runs:
        runs[1].do("sync")
        assert set(runs[1].items()) == {COLOSSEUM}
        runs[1].do("restore --removed")
        both_hold(world, runs, STOCK)
    assert not is_offered(ana, ben)
    assert not is_offered(ben, ana)


def test_each_item_can_have_its_own_answer(world, robbed):
    with visit(*robbed, RESTORING) as (anas, bens):
        anas.do(f"restore --removed {LETTER}")
        assert names(anas, "ls --removed") == {FOUNTAIN}
        anas.do("rm --removed --yes fountain.jpg")
        assert names(anas, "ls --removed") == set()
        both_hold(world, (anas, bens), without(STOCK, FOUNTAIN))


def test_ones_own_no_deletes_them_on_both_machines(robbed):
    ana, ben = robbed
    with visit(ana, ben) as (anas, bens):
        for run in (anas, bens):
            assert names(run, "ls --removed") == {LETTER, FOUNTAIN}
        assert len(kept(ana)) == len(kept(ben)) == 2
        anas.do("rm --removed --yes")
    assert kept(ana) == kept(ben) == set()
    assert not is_offered(ben, ana)


def test_the_partners_no_deletes_them(robbed):
    ana, ben = robbed
    with visit(ana, ben) as (anas, bens):
        anas.send("restore --removed")
        bens.answer("restore", "no")
        assert not anas.expect("done")["ok"]
        assert set(anas.items()) == {COLOSSEUM}
    assert kept(ana) == kept(ben) == set()
    assert not is_offered(ana, ben)


@pytest.mark.parametrize("silence", ["end of input", "lock", "timeout"])
def test_a_partner_who_does_not_answer_deletes_nothing(world, robbed, silence):
    ana, ben = robbed
    anas, bens = opened(ana, ben, f"open {SAFE} --timeout 3" if silence == "timeout" else f"open {SAFE}")
    anas.send("restore --removed")
    bens.expect("ask", topic="restore")
    if silence == "end of input":
        bens.finish()
    elif silence == "lock":
        bens.process.terminate()
    assert not anas.expect("done")["ok"]
    for run in (anas, bens):
        run.finish()
    assert len(kept(ana)) == len(kept(ben)) == 2
    with visit(ana, ben, RESTORING) as runs:
        runs[0].do("restore --removed")
        both_hold(world, runs, STOCK)


def test_the_end_of_ones_own_input_deletes_nothing(robbed):
    ana, ben = robbed
    with visit(ana, ben) as (anas, _):
        anas.send("rm --removed")
    assert select(anas.events, "done", command="rm", ok=False)
    assert is_offered(ana, ben)


@pytest.mark.parametrize(
    ("answer", "is_back", "is_kept"),
    [("y", True, False), ("n", False, False), ("", False, True)],
    ids=["yes", "no", "later"],
)
def test_a_terminal_shows_the_names_and_asks(world, bereft, answer, is_back, is_kept):
    ana, ben = bereft
    listen, connect = world.routes()
    anas = ana.terminal("open", "--passphrase-file", ana.passphrase_file, *listen)
    bens = ben.start("open", "--allow", "restore", *connect)
    anas.reply(rf"(?s){LETTER}.*{QUESTION}", answer)
    anas.reply(rf"(?s)Bring it back.*{PROMPT}", "sync")
    anas.expect(rf"(?s)> sync\n.*{PROMPT}$")
    assert (LETTER in bens.items()) is is_back
    anas.reply(PROMPT, "lock")
    anas.wait()
    bens.wait()
    assert bool(kept(ana)) is is_kept


def test_a_move_carries_what_is_kept(world, bereft):
    ana, ben = bereft
    succeed(meet(ana, "sync", ben))
    laptop = world.machine("laptop")
    move(ana, laptop)
    with visit(laptop, ben, RESTORING, words="new-machine") as runs:
        runs[0].do("restore --removed")
        both_hold(world, runs, STOCK)
