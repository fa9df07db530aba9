"""Exports and backups on file systems that hold less than a safe can."""

import hashlib
import os
import re

import pytest
from harness.contents import EXPORTING
from harness.couple import SAFE, quoted, visit
from harness.faults import needs_root
from harness.files import MIB, STOCK, noise, read_tree, write_large, write_tree
from harness.run import Status, select
from harness.sticks import stick

pytestmark = needs_root
AWKWARD = [
    "Screenshot 14:05:59.png",
    "Screenshot 14?05?59.png",
    "Screenshot 14_05_59.png",
    "a:b.txt",
    f"a_b~{hashlib.sha256(b'a:b.txt').hexdigest()[:8]}.txt",
    'a "quote" <and> |more|*\\.txt',
    "line\nbreak.txt",
    "ends in a dot.",
    "ends in a space ",
    "aux.tar.gz",
    "Case.jpg",
    "case.jpg",
    "Twins/a.jpg",
    "twins/a.jpg",
    "TWINS",
    "Trip: Rome/day 1?/forum.jpg",
    "Trip: Rome/day 1?/arch.jpg",
    "Zoë 😀.jpg",
    os.fsdecode(b"latin \xe9.txt"),
    "long: " + "x" * 245 + ".jpg",
]


@pytest.mark.parametrize("kind", ["exfat", "ntfs", "fat32"])
def test_every_name_arrives_and_each_change_is_told(world, couple, kind):
    files = {name: f"file {number}".encode() for number, name in enumerate(AWKWARD)}
    folder = stick(world, kind)
    with visit(*couple, EXPORTING) as (anas, _):
        anas.do(f"add {quoted(write_tree(world.folder / 'odd', files))}")
        told = select(anas.do(f"export odd {folder}"), "notice", code="renamed")
        written = read_tree(folder / "odd")
        assert sorted(written.values()) == sorted(files.values())
        changed = {name for name, content in written.items() if files.get(name) != content}
        assert len(told) == len(changed)
        for name in changed:
            assert any(notice["message"].endswith(f" was written as odd/{name}.") for notice in told), name
        assert "Screenshot 14_05_59.png" not in changed
        paths = {content: name for name, content in written.items()}
        assert re.fullmatch(r"Screenshot 14_05_59~\w{8}\.png", paths[files["Screenshot 14:05:59.png"]])
        assert len({os.path.dirname(name) for name in written if name.startswith("Trip")}) == 1

        again = anas.do(f"export odd {folder}", ok=False)
        assert select(again, "exported", items=0, skipped=len(files))
        assert read_tree(folder / "odd") == written


def test_a_file_that_differs_only_in_case_from_one_on_the_stick_arrives_beside_it(world, couple):
    folder = write_tree(stick(world, "exfat"), {"LETTER.TXT": b"already here"})
    with visit(*couple, EXPORTING) as (anas, _):
        anas.do(f"export letter.txt {folder}")
    written = read_tree(folder)
    assert written.pop("LETTER.TXT") == b"already here"
    assert list(written.values()) == [STOCK["letter.txt"]]


def test_a_backup_that_cannot_fit_is_refused_before_anything_happens(world, couple):
    ana, _ = couple
    folder = stick(world, "exfat", mebibytes=16)
    with visit(*couple) as (anas, _):
        anas.do(f"add {write_tree(world.folder, {'film': noise(20 * MIB)}) / 'film'}")
    before = ana.stored()
    run = ana.start("backup", folder / "ana.backup")
    assert re.search(r"takes 21 MB.* has 1\d MB free.*--keys-only", run.failure(Status.FAILED))
    assert run.seen("error", code="disk-full")
    assert not run.seen("recovery-code")
    assert ana.stored() == before
    assert not any(folder.iterdir())
    ana.run("backup", "--keys-only", folder / "ana.backup")


def test_drops_count_towards_the_room_that_a_backup_needs(world, couple):
    ana, _ = couple
    ana.run("drop", SAFE, write_tree(world.folder, {"film": noise(20 * MIB)}) / "film")
    assert "takes 21 MB" in ana.start("backup", stick(world, "exfat", mebibytes=16) / "b").failure(Status.FAILED)
    assert ana.run("backup", world.folder / "b").expect("backed-up")["bytes"] > 20 * MIB


def test_a_backup_needs_room_beside_the_one_that_it_replaces(world, couple):
    ana, _ = couple
    file = stick(world, "exfat", mebibytes=16) / "ana.backup"
    with visit(*couple) as (anas, _):
        anas.do(f"add {write_tree(world.folder, {'film': noise(9 * MIB)}) / 'film'}")
    ana.run("backup", file)
    earlier = file.read_bytes()
    assert "both must fit" in ana.start("backup", file).failure(Status.FAILED)
    assert read_tree(file.parent) == {file.name: earlier}


def test_a_name_that_the_stick_refuses_for_a_backup_is_named_first(world, couple):
    folder = stick(world, "exfat")
    run = couple[0].start("backup", folder / "backup 14:05")
    assert "takes no file named backup 14:05" in run.failure(Status.FAILED)
    assert not run.seen("recovery-code")
    couple[0].run("backup", folder / "Zoë's backup")
    assert os.listdir(folder) == ["Zoë's backup"]


@pytest.mark.slow
def test_fat32_gets_no_start_of_a_file_that_it_cannot_hold(world, couple):
    ana, _ = couple
    folder = stick(world, "fat32", mebibytes=6_000)
    with visit(*couple, EXPORTING) as (anas, _):
        anas.do(f"add {write_large(world.folder / 'film', 4_096)}")
        events = anas.do(f"export film letter.txt {folder}", ok=False)
        assert "FAT32" in select(events, "notice", code="skipped")[0]["message"]
    run = ana.start("backup", folder / "ana.backup")
    assert re.search("FAT32.*4 GiB", run.failure(Status.FAILED))
    assert os.listdir(folder) == ["letter.txt"]
