"""The import memory beside the released program, which has none."""

from harness.couple import move, quoted, visit
from harness.files import noise, write_tree
from harness.run import select


def version_of_backup(machine, path):
    machine.run("backup", path)
    return int.from_bytes(path.read_bytes()[8:10])


def test_only_an_import_makes_a_backup_newer_and_a_move_says_what_stays(world, program, released, old_couple):
    ana, ben = old_couple
    ana.program = program
    folder = write_tree(world.folder / "Pics", {"added.jpg": noise(900, seed=1), "new.jpg": noise(900, seed=2)})
    with visit(ana, ben) as (anas, _):
        anas.do(f"add {quoted(folder)}/added.jpg")
        anas.do("rm --yes added.jpg")
    assert version_of_backup(ana, world.folder / "before") == 1
    with visit(ana, ben) as (anas, bens):
        assert select(anas.do(f"import {quoted(folder)} --album New"), "imported", items=1, removed=1)
        anas.do("sync")
        assert list(bens.items("--album New")) == ["Pics/new.jpg"]
    assert version_of_backup(ana, world.folder / "after") == 3
    sender, _ = move(ana, world.machine("laptop", program=released))
    assert "stays behind" in sender.expect("notice", code="not-moved")["message"]
