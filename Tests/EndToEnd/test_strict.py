"""Strict safes, in which the partner sees and can limit each read; and the log, which both kinds keep."""

import os

import pytest
from harness.couple import SAFE, export, meet, move, quoted, visit
from harness.files import STOCK, read_tree, sample, search
from harness.pictures import BLUE, GREEN, RED, plain
from harness.run import Status, select
from harness.viewing import give, viewing

CREATE = f"create {SAFE} --strict"


def log_of(run):
    return [(entry["action"], entry["by"], entry.get("name")) for entry in select(run.do("log"), "log")]


def seen_read(run):
    return sorted(name for action, by, name in log_of(run) if (action, by) == ("read", "partner"))


def test_a_strict_safe_takes_both(partners):
    ana, ben = partners
    for run in meet(ana, CREATE, ben, f"create {SAFE}"):
        assert "--strict" in run.failure(Status.REFUSED)
    assert ana.halves() + ben.halves() == []
    with visit(ana, ben, CREATE) as runs:
        for run in runs:
            assert select(run.do("status"), "status", strict=True, reads=20)
            assert "Strict" in run.expect("notice", code="kind")["message"]
    assert ben.run("list").seen("safe", name=SAFE, strict=True)


def test_items_come_back_whole_and_the_partner_sees_each_read(world, partners):
    with visit(*partners, CREATE) as (anas, bens):
        give(anas, world.folder / "stock", STOCK)
        bens.do("verify")
        assert seen_read(anas) == seen_read(bens) == []
    with visit(*partners) as (anas, bens):
        export(anas, bens, "letter.txt", world.folder / "one")
        assert "letter.txt" in bens.expect("notice", code="read")["message"]
        assert seen_read(bens) == ["letter.txt"]
        export(anas, bens, "*", world.folder / "all")
        assert seen_read(bens) == sorted(STOCK)
        assert not bens.seen("ask", topic="read")
    assert read_tree(world.folder / "all") == STOCK


def test_a_batch_beyond_the_limit_needs_one_yes(world, partners):
    many = {f"many/{number:02}": f"item {number}".encode() for number in range(25)}
    with visit(*partners, f"{CREATE} --allow export") as (anas, bens):
        give(bens, world.folder / "stock", many)
        for word, expected in (("no", {}), ("yes", many)):
            anas.send(f"export many {quoted(world.folder / word)}")
            bens.answer("read", word)
            assert anas.expect("done")["ok"] is bool(expected)
            assert read_tree(world.folder / word) == expected
            assert seen_read(bens) == sorted(expected)
        assert len(bens.seen("ask", topic="read")) == 2


def test_lowering_the_limit_takes_one_and_raising_it_takes_both(world, partners):
    with visit(*partners, CREATE) as (anas, bens):
        give(bens, world.folder / "stock", STOCK)
        bens.do("policy reads 0")
        anas.expect("notice", code="policy")
        assert not anas.seen("ask")
    with visit(*partners, f"open {SAFE} --allow export") as (anas, bens):
        anas.send(f"export letter.txt {quoted(world.folder)}/out")
        assert "letter.txt" in bens.answer("read", "no")["text"]
        assert not anas.expect("done")["ok"]
        for word, ok, limit in (("no", False, 0), ("yes", True, 3)):
            anas.send("policy reads 3")
            bens.answer("policy", word)
            assert anas.expect("done")["ok"] is ok
            assert select(anas.do("policy"), "policy", reads=limit)
        anas.do(f"export * {quoted(world.folder)}/out")
        assert len(bens.seen("ask", topic="read")) == 1
    assert read_tree(world.folder / "out") == STOCK


@pytest.mark.parametrize("is_strict", [False, True])
def test_each_machine_keeps_a_sealed_log(world, partners, is_strict):
    with visit(*partners, CREATE if is_strict else f"create {SAFE}") as (anas, bens):
        give(anas, world.folder / "stock", {"letter.txt": STOCK["letter.txt"]})
        export(bens, anas, "letter.txt", world.folder / "out")
        anas.do("rm --yes letter.txt")
    with visit(*partners) as (anas, bens):
        for run, ana, ben in ((anas, "you", "partner"), (bens, "partner", "you")):
            deeds = [("added", ana), ("exported", ben), ("removed", ana)] + [("read", ben)] * is_strict
            opening = ("opened", "both", None)
            first, *between, last = log_of(run)
            assert first == last == opening
            assert sorted(between) == sorted((*deed, "letter.txt") for deed in deeds)
    for machine in partners:
        assert any(machine.home.glob("*/safes/*/log"))
        assert not search(machine.folder, [b"letter.txt", sample(STOCK["letter.txt"])])


def test_items_of_every_epoch_and_the_log_survive_a_move(world, partners):
    ana, ben = partners
    later = {"later.txt": b"Added after the rekey.\n"}
    with visit(ana, ben, CREATE) as (anas, bens):
        give(anas, world.folder / "stock", STOCK)
        anas.send("rekey")
        anas.answer("rekey")
        bens.answer("rekey")
        assert anas.expect("done")["ok"]
        give(anas, world.folder / "later", later)
        before = log_of(anas)
    assert ("rekeyed", "both", None) in before
    laptop = world.machine("laptop")
    move(ana, laptop)
    with visit(laptop, ben, words="new-machine") as (laptops, bens):
        assert log_of(laptops) == [*before, ("opened", "both", None)]
        export(laptops, bens, "*", world.folder / "out")
    assert read_tree(world.folder / "out") == STOCK | later


@pytest.mark.unsanitized("a confined decoder")
def test_viewing_and_browsing_read_only_what_is_shown(partners):
    colours = {"a-red": RED, "b-green": GREEN}
    album = {f"album/{name}": plain(colour) for name, colour in colours.items()}
    with visit(*partners, CREATE):
        pass
    anas, bens = viewing(partners, album | {"single": plain(BLUE), "unseen": plain(RED)})
    anas.enter("view single")
    anas.status("single  JPEG")
    assert anas.quarters() == [BLUE] * 4
    anas.leave()
    assert seen_read(bens) == ["single"]
    anas.enter("browse album")
    anas.until(lambda: all(anas.colour_above(name) == colour for name, colour in colours.items()))
    anas.leave()
    assert seen_read(bens) == [*album, "single"]


@pytest.mark.skipif(not os.access("/dev/fuse", os.R_OK | os.W_OK), reason="FUSE is closed to this user")
def test_a_mount_reads_only_the_files_that_are_read(world, partners):
    folder = world.folder / "mounted"
    with visit(*partners, f"{CREATE} --allow mount") as (anas, bens):
        give(bens, world.folder / "stock", STOCK)
        anas.do(f"mount {quoted(folder)}")
        try:
            assert sorted(path.name for path in folder.iterdir()) == ["Rome", "letter.txt"]
            assert (folder / "letter.txt").read_bytes() == STOCK["letter.txt"]
        finally:
            anas.do("unmount")
        assert seen_read(bens) == ["letter.txt"]
        assert ("mounted", "partner", None) in log_of(bens)
