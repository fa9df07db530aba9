"""A released program carries the record of a turn, and ignores it."""

import pytest
from harness.couple import SAFE, move, visit
from harness.pictures import oriented
from harness.run import Status
from harness.viewing import viewing

pytestmark = pytest.mark.unsanitized("a confined decoder")


def rotations(machine):
    """The kind is the twelfth byte of a record's ID."""
    return [path.name for path in machine.home.glob("*/safes/*/records/*") if path.name[22:24] == "06"]


def shown_size(couple, added, keys=""):
    terminal, script = viewing(couple, {added: b"more"})
    terminal.enter("view flag.jpg")
    terminal.press(keys)
    size = terminal.status(r"JPEG (256x384)" if keys else r"JPEG (\d+x\d+)").group(1)
    terminal.leave()
    terminal.enter("sync")
    terminal.expect("hold the same items")
    script.do("verify")
    terminal.enter("lock")
    assert terminal.wait() == script.wait() == Status.DONE
    return size


@pytest.mark.parametrize("kind", ["standard", "strict"])
def test_a_turn_survives_a_partner_who_upgrades_only_after_a_move(world, program, released, old_couple):
    ana, ben = old_couple
    ana.program = program
    with visit(ana, ben) as (_, bens):
        (world.folder / "flag.jpg").write_bytes(oriented("JPEG", 1))
        bens.do(f"add {world.folder / 'flag.jpg'}")
    assert shown_size((ana, ben), "first", keys="r") == "256x384"
    assert len(rotations(ben)) == 1

    laptop = world.machine("laptop", program=released)
    move(ben, laptop)
    assert rotations(laptop) == rotations(ana)
    with visit(ana, laptop, f"open {SAFE}", words="new-machine") as (_, laptops):
        laptops.do("verify")
        assert "flag.jpg" in laptops.items()
    laptop.program = program
    assert shown_size((laptop, ana), "second") == "256x384"
