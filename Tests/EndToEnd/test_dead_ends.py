"""Mishaps that must end in a way on, or in a message that names their cause."""

import re

import pytest
from harness.contents import EXPORTING, both_hold, contents
from harness.couple import SAFE, meet, move, opened, quoted, start_move, succeed, visit
from harness.faults import SmallDisk, needs_root
from harness.files import STOCK, write_large, write_tree
from harness.run import Status, select


def test_an_opening_tells_of_an_interrupted_rekey_and_drop_works_again(world, couple):
    ana, ben = couple
    anas, bens = opened(ana, ben)
    anas.send("rekey")
    anas.answer("rekey")
    question = bens.expect("ask", topic="rekey")
    # With a folder in its way, Ben's machine cannot install its new state.
    obstacle = next(ben.home.glob("*/state")).with_suffix(".new")
    obstacle.mkdir()
    bens.send(f"yes {question['id']}")
    for run in (anas, bens):
        run.wait()
    obstacle.rmdir()
    assert len(ana.halves()) == 2

    ticket = write_tree(world.folder, {"ticket": b"seat 12"}) / "ticket"
    with visit(ana, ben) as (anas, _):
        anas.do("sync")
    ana.run("drop", SAFE, ticket)
    assert anas.seen("notice", code="rekey-unfinished")
    with visit(ana, ben, f"{EXPORTING},inbox") as runs:
        runs[0].do("inbox accept")
        both_hold(world, runs, STOCK | {"ticket": b"seat 12"})
        runs[0].send("rekey")
        for run in runs:
            run.answer("rekey")
        assert runs[0].expect("done")["ok"]
    with visit(ana, ben) as (anas, _):
        assert not anas.seen("notice", code="rekey-unfinished")


@pytest.fixture
def unreadable(couple):
    """Ana may not read the file of the colosseum."""
    ana, _ = couple
    ana.obey_permissions()
    path = max(ana.item_files().values(), key=lambda path: path.stat().st_size)
    path.chmod(0)
    return path


def test_an_unreadable_item_file_is_named_and_the_safe_still_opens(world, couple, unreadable):
    with visit(*couple, EXPORTING) as (anas, bens):
        assert str(unreadable) in anas.expect("notice", code="unreadable-file")["message"]
        assert contents(world, anas, "letter.txt") == {"letter.txt": STOCK["letter.txt"]}
        assert contents(world, bens) == STOCK
    unreadable.chmod(0o600)
    with visit(*couple, EXPORTING) as runs:
        both_hold(world, runs, STOCK)


def test_doctor_finds_an_unreadable_item_file(couple, unreadable):
    doctor = couple[0].start("doctor", "--interface", "lo", "--timeout", 0.1)
    assert doctor.finish() == Status.FAILED
    problems = doctor.seen("check", verdict="problem")
    assert any(str(unreadable) in problem["message"] + problem["advice"] for problem in problems)


@needs_root
def test_items_that_do_not_fit_ask_for_the_room_that_all_of_them_need(world, couple):
    SmallDisk(couple[1], 65)
    anas, bens = opened(*couple)
    for number in range(20):
        write_large(world.folder / "films" / str(number), 1)
    anas.do(f"add {quoted(world.folder)}/films")
    anas.do("sync", ok=False)
    anas.send("lock")
    bens.wait()
    said = " ".join(notice["message"] for notice in bens.seen("notice"))
    assert 20 <= max(map(float, re.findall(r"([\d.]+) MB", said)), default=0) <= 24


def test_a_watcher_ends_quietly_once_its_machine_has_moved_away(world, couple):
    ana, ben = couple
    listen, connect = world.routes()
    watcher = ana.start("sync", "--watch", *listen)
    watcher.expect("waiting")
    move(ana, world.machine("laptop"))
    ben.start("sync", "--timeout", 1, *connect)
    assert watcher.wait() == Status.DONE
    assert watcher.seen("notice", code="moved-away")
    assert not watcher.seen("error")
    assert ana.stored() == {}


def test_a_move_between_two_copies_of_one_home_says_so_and_changes_nothing(world, couple):
    ana, _ = couple
    clone, before = world.copy(ana, "clone"), ana.stored()
    sender, receiver, code = start_move(ana, clone)
    sender.send(code)
    for run in (sender, receiver):
        assert run.wait() == Status.REFUSED
        assert run.expect("error")["code"] == "same-home"
    assert ana.stored() == clone.stored() == before


def test_export_to_a_dash_writes_no_file_and_points_to_the_pipe(couple):
    with visit(*couple, EXPORTING) as (anas, _):
        (error,) = select(anas.do("export letter.txt -", ok=False), "error")
        assert "--to-command" in error["message"]
    assert not list(couple[0].user_folder.iterdir())


def test_a_pattern_of_countless_open_brackets_does_not_hold_up_the_lock(couple):
    anas, bens = opened(*couple)
    # Enough that work which grows with their square is a hang.
    anas.do("ls " + "[" * 200_000, ok=False)
    bens.send("lock")
    anas.expect("locked", reason="partner-left")


@pytest.mark.parametrize(("options", "name"), [("--name anna", "anna"), ("", "ana")], ids=["renamed", "unchanged"])
def test_the_partner_learns_the_name_that_was_given_in_a_move(world, couple, options, name):
    ana, ben = couple
    laptop = world.machine("laptop")
    sender, receiver = meet(ana, "move send", laptop, f"move receive {options}")
    sender.expect("ask", topic="code")
    sender.send(receiver.expect("code")["code"])
    succeed([sender, receiver])
    with visit(laptop, ben, words="new-machine") as (_, bens):
        pass
    assert [partner["name"] for partner in ben.run("list").seen("partner")] == [name]
    assert bool(bens.seen("notice", code="partner-renamed")) is bool(options)
