"""Nobody acts on a stale view: small changes overtake bulk data, and commands wait for what they depend on."""

import pytest
from harness.busy import FILM, RATE, Busy
from harness.contents import EXPORTING, both_hold, contents, names, without
from harness.couple import meet, opened, quoted, visit
from harness.faults import SmallDisk, needs_root
from harness.files import STOCK, read_tree, wait_until, write_large, write_tree
from harness.run import Status, select
from harness.slow import SECOND, SlowLink
from harness.viewing import viewing

COLOSSEUM, FOUNTAIN, LETTER = STOCK
MOVED = "Best/colosseum.jpg"


@pytest.fixture
def busy(world, couple):
    return Busy(world, couple)


def done_while_the_film_arrives(busy, command):
    """Ben gives the command early, and the film comes whole only after that."""
    start = len(busy.bens.events)
    busy.bens.send(command)
    busy.let_pass(RATE // 2)
    busy.free()
    assert busy.bens.expect("done")["ok"]
    return busy.bens.events[start:]


def test_an_item_moved_out_of_a_folder_during_a_transfer_survives_the_folder(world, busy):
    busy.anas.do(f"mv {COLOSSEUM} Best/")
    busy.bens.do("rm --yes Rome")
    busy.free()
    busy.bens.do("sync")
    for run in busy.runs:
        assert without(contents(world, run), FILM) == {MOVED: STOCK[COLOSSEUM], LETTER: STOCK[LETTER]}


def test_names_albums_and_the_trash_overtake_bulk_data_both_ways(busy):
    busy.add_film(busy.bens, "other-film.bin")
    anas, bens = busy.runs
    anas.do(f"mv {LETTER} invitation.txt")
    assert "invitation.txt" in bens.items()
    bens.do("album add Best invitation.txt")
    assert names(anas, "ls --album Best") == {"invitation.txt"}
    bens.do("trash invitation.txt")
    anas.do("restore invitation.txt")
    assert set(bens.items()) == {COLOSSEUM, FOUNTAIN, "invitation.txt", "other-film.bin"}
    assert "other-film.bin" not in anas.items()


def test_ls_does_not_wait_for_bulk_data_and_says_that_more_is_coming(busy):
    events = busy.bens.do("ls")
    assert {item["name"] for item in select(events, "item")} == set(STOCK)
    assert select(events, "notice", code="arriving")
    busy.free()
    busy.bens.do("sync")
    assert not select(busy.bens.do("ls"), "notice", code="arriving")


def test_a_later_rename_is_not_undone_by_earlier_ones_that_were_on_their_way(busy):
    letter = busy.bens.items()[LETTER]["id"]
    busy.anas.do(f"mv {letter} first.txt")
    busy.anas.do(f"mv {letter} second.txt")
    busy.bens.do(f"mv {letter} last.txt")
    busy.free()
    busy.bens.do("sync")
    for run in busy.runs:
        assert set(run.items()) == {COLOSSEUM, FOUNTAIN, FILM, "last.txt"}


def test_an_item_restored_as_the_link_drops_is_not_emptied_with_the_trash(world, couple):
    ana, ben = couple
    anas, bens = opened(ana, ben)
    anas.do(f"trash {LETTER} {FOUNTAIN}")
    anas.do("sync")
    unaware = world.copy(ben, "unaware-ben")
    anas.do(f"restore {LETTER}")
    for run in (anas, bens):
        run.kill()

    SlowLink(world, 20_000)
    anas, bens = meet(ana, EXPORTING, unaware)
    bens.do("trash --empty --yes")
    both_hold(world, (anas, bens), without(STOCK, FOUNTAIN))
    assert names(anas, "trash") == set()


def test_a_yes_does_not_remove_an_item_that_was_moved_after_the_question(world, couple):
    with visit(*couple, EXPORTING) as (anas, bens):
        bens.send("rm Rome")
        question = bens.expect("ask", topic="remove")
        anas.do(f"mv {COLOSSEUM} Best/")
        anas.do("sync")
        bens.send(f"yes {question['id']}")
        assert not bens.expect("done")["ok"]
        assert bens.seen("error", code="changed")
        bens.do("sync")
        for run in (anas, bens):
            assert contents(world, run, "Best") == {MOVED: STOCK[COLOSSEUM]}


def test_a_yes_does_not_remove_an_item_that_left_the_trash_after_the_question(world, busy):
    anas, bens = busy.runs
    bens.do(f"trash {LETTER}")
    busy.let_pass(unless=lambda: names(anas, "trash"))
    bens.send("trash --empty")
    question = bens.expect("ask", topic="remove")
    anas.do(f"restore {LETTER}")
    bens.send(f"yes {question['id']}")
    bens.expect("done")
    busy.free()
    both_hold(world, busy.runs, STOCK | {FILM: busy.film})


@pytest.mark.parametrize("what", ["Rome", "Rome/**/*", "film.bin"], ids=["folder", "pattern", "unknown-name"])
def test_export_waits_for_what_is_on_its_way(world, busy, what):
    done_while_the_film_arrives(busy, f"export {what} {quoted(world.folder)}/out")
    others = {} if what == "film.bin" else without(STOCK, LETTER)
    assert read_tree(world.folder / "out") == others | {FILM: busy.film}


@pytest.mark.parametrize(
    ("command", "listing"),
    [("mv Rome Italy", "ls Italy"), ("trash Rome", "trash"), ("album add Best Rome", "ls --album Best")],
    ids=["mv", "trash", "album"],
)
def test_organising_a_folder_takes_in_what_is_on_its_way(busy, command, listing):
    done_while_the_film_arrives(busy, command)
    busy.bens.do("sync")
    for run in busy.runs:
        base_names = {name.rpartition("/")[2] for name in names(run, listing)}
        assert base_names == {"colosseum.jpg", "fountain.jpg", "film.bin"}


def test_view_waits_for_an_item_that_is_on_its_way(world, couple):
    link = SlowLink(world, RATE)
    anas, bens = viewing(couple, {"cover.txt": b"A story"})
    story = write_tree(world.folder, {"story.txt": b"Once upon a time\n" * 200_000}) / "story.txt"
    bens.do(f"add {quoted(story)}")
    anas.enter("view story.txt")
    wait_until(lambda: link.carried[SECOND] > RATE)
    link.rate = None
    anas.expect("Once upon a time")


def test_a_scripts_search_finds_what_is_on_its_way(busy):
    assert select(done_while_the_film_arrives(busy, "search --names film"), "item", name=FILM)


def test_similar_compares_what_is_on_its_way(busy):
    busy.add_film(busy.anas, "copy.bin")
    events = done_while_the_film_arrives(busy, "similar --list")
    assert {item["name"] for item in select(events, "item")} == {FILM, "copy.bin"}


def test_verify_checks_what_is_on_its_way(busy):
    assert select(done_while_the_film_arrives(busy, "verify"), "verified", checked=len(STOCK) + 1)


@needs_root
def test_a_command_that_cannot_have_everything_says_what_it_left_out_and_fails(world, couple):
    SmallDisk(couple[1], 66)
    anas, bens = opened(*couple, EXPORTING)
    for name in ("one", "two"):
        write_large(world.folder / "Rome" / name, 3)
    anas.do(f"add {quoted(world.folder)}/Rome")
    anas.do("sync", ok=False)
    (notice,) = select(bens.do(f"export Rome {quoted(world.folder)}/out", ok=False), "notice", code="left-out")
    assert "2 items" in notice["message"]
    assert bens.finish() == Status.FAILED
