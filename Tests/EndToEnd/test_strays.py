"""A file that does not authenticate has no power over a real item or record, here or at the partner's."""

import pytest
from harness.contents import EXPORTING, both_hold, contents, names, without
from harness.couple import SAFE, meet, move, succeed, visit
from harness.files import STOCK, noise
from harness.junk import outrank_records, plant_twin, record_files
from harness.run import select

COLOSSEUM, FOUNTAIN, LETTER = STOCK
INVITATION = "Papers/invitation.txt"
ORGANISED = without(STOCK, LETTER, FOUNTAIN) | {INVITATION: STOCK[LETTER]}


def largest(machine):
    return max(machine.item_files().values(), key=lambda path: path.stat().st_size)


@pytest.fixture(params=[True, False], ids=["well-formed", "garbage"])
def twin(request, couple):
    """In Ana's home, beside the colosseum."""
    return plant_twin(couple[0], largest(couple[0]).name, well_formed=request.param)


@pytest.fixture
def organised(couple):
    """The safe has a record of each kind that a person writes."""
    with visit(*couple) as (anas, _):
        anas.do(f"mv {LETTER} {INVITATION}")
        anas.do(f"album add Best {COLOSSEUM}")
        anas.do(f"trash {FOUNTAIN}")
    return couple


def is_still_organised(world, runs):
    both_hold(world, runs, ORGANISED)
    for run in runs:
        assert names(run, "ls --album Best") == {COLOSSEUM}
        assert names(run, "trash") == {FOUNTAIN}


def test_rm_of_a_junk_twin_takes_only_the_junk(world, couple, twin):
    with visit(*couple, EXPORTING) as (anas, bens):
        assert set(anas.items()) == {*STOCK, f"damaged/{twin.name}"}
        anas.do(f"rm --yes damaged/{twin.name}")
        both_hold(world, (anas, bens), STOCK)
    assert not twin.exists()


def test_removing_a_junk_twin_from_a_closed_safe_takes_only_the_junk(world, couple, twin):
    ana, ben = couple
    listing = ana.run("list", SAFE)
    ana.run("remove", SAFE, twin.name, "--yes")
    assert not twin.exists()
    succeed(meet(ana, "sync", ben))
    with visit(ana, ben, EXPORTING) as runs:
        both_hold(world, runs, STOCK)
    assert listing.seen("item", id=twin.name)


def test_a_junk_twin_never_reaches_the_partner(world, couple, twin):
    ana, ben = couple
    succeed(meet(ana, "sync", ben))
    with visit(ana, ben, EXPORTING) as (_, bens):
        bens.do("sync")
        assert contents(world, bens) == STOCK
    assert not list(ben.home.rglob(twin.name))


def test_a_junk_twin_gains_no_power_from_a_move(world, couple, twin):
    ana, ben = couple
    laptop = world.machine("laptop")
    move(ana, laptop)
    with visit(laptop, ben, EXPORTING, words="new-machine") as runs:
        for name in runs[0].items().keys() - STOCK.keys():
            runs[0].do(f"rm --yes {name}")
        both_hold(world, runs, STOCK)


def test_rm_of_a_real_item_that_was_overwritten_mends_it_from_the_partners_copy(world, couple):
    spoilt = largest(couple[0])
    spoilt.chmod(0o600)
    spoilt.write_bytes(noise(spoilt.stat().st_size))
    with visit(*couple, EXPORTING) as (anas, bens):
        assert select(anas.do(f"rm --yes damaged/{spoilt.name}", ok=False), "error", code="mended")
        both_hold(world, (anas, bens), STOCK)


@pytest.mark.parametrize("first", ["open", "sync", "list", "backup"])
def test_junk_records_change_nothing_at_the_partners_and_this_machine_is_mended(world, organised, first):
    ana, ben = organised
    real = record_files(ben).keys()
    outrank_records(ana)
    if first == "sync":
        succeed(meet(ana, "sync", ben))
    elif first != "open":
        ana.run(first, SAFE if first == "list" else world.folder / "backup")
    with visit(ana, ben, EXPORTING) as (anas, bens):
        is_still_organised(world, (anas, bens))
    assert anas.seen("notice", code="stray")
    assert not bens.seen("notice", code="organised")
    assert record_files(ana).keys() == record_files(ben).keys() == real


def test_junk_records_in_both_homes_displace_nothing(world, organised):
    for machine in organised:
        outrank_records(machine)
    with visit(*organised, EXPORTING) as runs:
        is_still_organised(world, runs)


@pytest.mark.parametrize("way", ["move", "restore"])
def test_junk_records_gain_no_power_on_a_new_machine(world, organised, way):
    ana, ben = organised
    outrank_records(ana)
    laptop = world.machine("laptop")
    if way == "move":
        move(ana, laptop)
    else:
        (world.folder / "code").write_text(ana.run("backup", world.folder / "backup").expect("recovery-code")["code"])
        laptop.run("restore", world.folder / "backup", "--secret-file", world.folder / "code")
    with visit(laptop, ben, EXPORTING, words="new-machine") as runs:
        is_still_organised(world, runs)
