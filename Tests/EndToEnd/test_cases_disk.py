"""A real disk that is full."""

import re

import pytest
from harness.couple import SAFE, meet, move, opened, quoted, start_move, visit
from harness.faults import SmallDisk, needs_root
from harness.files import STOCK, write_large
from harness.run import Status, select

pytestmark = needs_root


def says_how_much(message):
    return re.search(r"\d ?[KkM]i?B", message)


def holds(first, second, names, **options):
    with visit(first, second, **options) as runs:
        for run in runs:
            run.do("sync")
            run.do("verify")
            assert set(run.items()) == set(names)


def test_add_keeps_the_margin_free_and_says_what_is_missing(world, couple):
    ana, _ = couple
    SmallDisk(ana, 72)
    with visit(*couple) as (anas, _):
        (error,) = select(anas.do(f"add {quoted(write_large(world.folder / 'big', 12))}", ok=False), "error")
        assert re.search(r"needs 4\.\d M.*64 MiB", error["message"])
        anas.do(f"add {quoted(write_large(world.folder / 'small', 6))}")
        assert set(anas.items()) == {*STOCK, "small"}


def test_the_partners_full_disk_fails_sync_until_there_is_room(world, couple):
    disk = SmallDisk(couple[1], 80)
    anas, bens = opened(*couple)
    disk.fill()
    anas.do(f"add {quoted(write_large(world.folder / 'film', 4))}")
    anas.do("sync", ok=False)
    anas.send("lock")
    for run in (anas, bens):
        run.wait()
    assert any(says_how_much(event["message"]) for event in bens.seen("notice") + bens.seen("error"))
    disk.clear()
    holds(*couple, [*STOCK, "film"])


def test_a_full_disk_can_be_relieved_by_removing_an_item(couple):
    ana, ben = couple
    SmallDisk(ana, 8).fill()
    assert says_how_much(meet(ana, "open", ben)[0].failure(Status.FAILED))
    largest = max(ana.item_files().values(), key=lambda path: path.stat().st_size)
    ana.run("remove", SAFE, largest.name)
    assert not largest.exists()


def test_a_safe_opens_inside_the_margin(couple):
    SmallDisk(couple[0], 8)
    holds(*couple, STOCK)


def test_create_fails_whole_and_works_again(couple):
    disk = SmallDisk(couple[0], 72)
    disk.fill()
    anas, bens = meet(couple[0], "create work", couple[1])
    assert says_how_much(anas.failure(Status.FAILED))
    assert bens.finish() != Status.DONE
    disk.clear()
    holds(*couple, [], command="create work")
    holds(*couple, STOCK)


def test_a_passphrase_change_leaves_the_old_one(couple):
    ana, _ = couple
    SmallDisk(ana, 8).fill()
    before = ana.stored()
    (ana.folder / "new").write_text("something better")
    assert says_how_much(ana.start("passphrase", "--secret-file", ana.folder / "new").failure(Status.FAILED))
    assert before.items() <= ana.stored().items()
    assert ana.safes() == {SAFE: "ready"}


@pytest.mark.parametrize("machine", ["old", "new"])
def test_a_move_fails_whole_and_works_again(world, couple, machine):
    ana, ben = couple
    laptop = world.machine("laptop")
    disk = SmallDisk(ana if machine == "old" else laptop, 72)
    sender, receiver, code = start_move(ana, laptop)
    disk.fill()
    sender.send(code)
    messages = {"old": sender.failure(Status.FAILED), "new": receiver.failure(Status.FAILED)}
    assert says_how_much(messages[machine])
    disk.clear()
    move(ana, laptop)
    holds(laptop, ben, STOCK, words="new-machine")
