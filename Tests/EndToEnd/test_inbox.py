"""Files dropped into a closed safe, and originals that `add --move` deletes."""

import os
import shutil

import pytest
from harness.couple import SAFE, export, meet, move, quoted, succeed, visit
from harness.files import PHOTOGRAPHS, STOCK, flip_a_bit, read_tree, sample, search, write_tree
from harness.run import Status, select

PHOTO = (PHOTOGRAPHS / "nature/Aqua.jpg").read_bytes()
DROPPED = {"Naples/harbour.jpg": PHOTO, "Naples/empty": b""}
ALLOWING = f"open {SAFE} --allow inbox"


def drop(machine, contents=DROPPED):
    folder = write_tree(machine.folder / "outgoing", contents)
    for name in contents:
        os.utime(folder / name, ns=(0, 1_500_000_000_123_456_789))
    report = machine.run("drop", SAFE, *folder.iterdir()).expect("dropped")
    assert (report["items"], report["skipped"]) == (len(contents), 0)
    shutil.rmtree(folder)


def drop_files(machine):
    return sorted(machine.home.glob("*/safes/*/inbox/items/*"))


def waiting(run):
    return select(run.do("inbox"), "drop")


@pytest.mark.parametrize("kind", ["", "--strict"])
def test_drops_travel_sealed_and_become_items_once_both_accept(world, partners, kind):
    ana, ben = partners
    with visit(ana, ben, f"create {SAFE} {kind}"):
        pass
    drop(ana)
    piped = ben.text("drop", SAFE, "-", "--name", "list.txt", "--passphrase-file", ben.passphrase_file, typed="figs\n")
    assert piped.returncode == Status.DONE
    succeed(meet(ana, "sync", ben))
    assert len(drop_files(ana)) == len(drop_files(ben)) == 3
    assert search(world.folder, [b"harbour", sample(PHOTO)]) == set()

    with visit(ana, ben) as (anas, bens):
        assert "2 files from you and 1 file from ben" in anas.answer("inbox")["text"]
        bens.answer("inbox", "no")
        anas.expect("notice", code="inbox")
        assert anas.items() == bens.items() == {}
        anas.do("rekey", ok=False)
        anas.send("inbox accept")
        bens.answer("inbox")
        assert anas.expect("done", command="inbox")["ok"]
        assert bens.items().keys() == {*DROPPED, "list.txt"}
        assert waiting(anas) == waiting(bens) == []
        export(bens, anas, "*", world.folder / "out")
    assert read_tree(world.folder / "out") == DROPPED | {"list.txt": b"figs\n"}
    assert (world.folder / "out/Naples/harbour.jpg").stat().st_mtime_ns == 1_500_000_000_123_456_789
    assert drop_files(ana) == drop_files(ben) == []


def test_only_its_dropper_discards_a_drop(couple):
    ana, ben = couple
    drop(ana)
    succeed(meet(ana, "sync", ben))
    assert ben.run("drop", SAFE, "--discard").expect("discarded")["items"] == 0
    with visit(ana, ben) as (anas, bens):
        for run in (anas, bens):
            run.answer("inbox", "no")
        first, second = (event["id"] for event in waiting(bens))
        assert select(bens.do(f"inbox discard --yes {first[:6]}", ok=False), "error", code="not-yours")
        anas.do(f"inbox discard --yes {first[:6]}")
        anas.do("sync")
        assert [(event["id"], event["mine"]) for event in waiting(bens)] == [(second, False)]
    assert ana.run("drop", SAFE, "--discard").expect("discarded")["items"] == 1
    succeed(meet(ana, "sync", ben))
    assert drop_files(ana) == drop_files(ben) == []


def test_drops_move_to_a_new_machine(world, couple):
    ana, ben = couple
    drop(ana)
    new = world.machine("new")
    move(ana, new)
    with visit(new, ben, ALLOWING, words="new-machine") as (news, bens):
        bens.do("inbox accept")
        assert news.items().keys() == bens.items().keys() == {*STOCK, *DROPPED}


def test_a_rotten_drop_is_mended_from_the_partner(couple):
    ana, ben = couple
    drop(ana, {"harbour.jpg": PHOTO})
    succeed(meet(ana, "sync", ben))
    flip_a_bit(drop_files(ana)[0])
    with visit(ana, ben, ALLOWING) as (anas, _):
        anas.expect("notice", code="damaged")
        anas.do("inbox accept", ok=False)
    with visit(ana, ben, ALLOWING) as (anas, _):
        anas.do("inbox accept")
        assert anas.items()["harbour.jpg"]["size"] == len(PHOTO)


def test_the_caps_of_an_inbox_refuse_before_anything_is_read(world, couple):
    ana, _ = couple
    many = write_tree(world.folder / "many", {str(number): b"x" for number in range(256)})
    with (world.folder / "huge").open("wb") as huge:
        huge.truncate((2 << 30) + 1)
    assert "2 GiB" in ana.start("drop", SAFE, huge.name).failure(Status.FAILED)
    ana.run("drop", SAFE, many)
    assert "256 files" in ana.start("drop", SAFE, many / "0").failure(Status.FAILED)
    assert len(drop_files(ana)) == 256


def test_add_move_deletes_only_what_both_machines_hold(world, couple):
    ana, ben = couple
    folder = write_tree(world.folder / "in", DROPPED | {"letter.txt": STOCK["letter.txt"], "Kept/a": b"a"})
    target = write_tree(world.folder / "elsewhere", {"target": b"behind a link"}) / "target"
    (folder / "link").symlink_to(target)
    os.mkfifo(folder / "Kept/pipe")
    with visit(ana, ben) as (anas, bens):
        events = anas.do(f"add --move {quoted(folder)}/*", ok=False)
        assert select(events, "added", items=4, duplicates=1, deleted=4, skipped=2)
        assert "not secure erasure" in select(events, "notice", code="originals-deleted")[0]["message"]
        assert len(ben.item_files()) == len(STOCK) + 4
        assert bens.items().keys() == {*STOCK, *DROPPED, "Kept/a", "link"}
    assert sorted(str(path.relative_to(folder)) for path in folder.rglob("*")) == ["Kept", "Kept/pipe", "link"]
    assert target.exists()


def test_add_move_keeps_the_original_if_the_partner_cannot_store_it(world, couple):
    ana, ben = couple
    folder = write_tree(world.folder / "in", DROPPED)
    with visit(ana, ben) as (anas, _):
        (incoming,) = ben.home.glob("*/safes/*/incoming")
        incoming.rmdir()
        assert select(anas.do(f"add --move {quoted(folder)}", ok=False), "notice", code="not-moved")
        incoming.mkdir()
        assert read_tree(folder) == DROPPED
        anas.do("sync")


def test_add_move_never_takes_this_machines_own_files(couple):
    ana, ben = couple
    with visit(ana, ben) as (anas, _):
        events = anas.do(f"add --move {quoted(ana.home)}/*", ok=False)
        assert select(events, "added", items=0, deleted=0)
    assert ana.safes() == {SAFE: "ready"}
