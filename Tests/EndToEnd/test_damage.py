"""Damaged files are reported, lose nothing else, and are mended from the partner's copy."""

import pytest
from harness.couple import SAFE, export, meet, quoted, visit
from harness.files import STOCK, flip_a_bit, read_tree
from harness.run import Status, select

LARGEST = "Rome/colosseum.jpg"


def item_files_by_size(machine):
    return sorted(machine.item_files().values(), key=lambda path: path.stat().st_size)


@pytest.mark.parametrize("harm", ["cut short", "deleted"])
def test_a_damaged_key_file_is_never_made_anew(world, couple, harm):
    ana, _ = couple
    key = ana.home / "key"
    if harm == "deleted":
        key.unlink()
    else:
        key.write_bytes(key.read_bytes()[:20])
    before = ana.stored()
    ana.start("pair", *world.routes()[0]).failure(Status.DAMAGED)
    assert ana.stored() == before


def test_damaged_state_is_reported(couple):
    ana, _ = couple
    (state,) = ana.home.glob("*/state")
    flip_a_bit(state)
    ana.start("list").failure(Status.DAMAGED)


def test_a_damaged_half_opens_nothing_and_loses_nothing(couple):
    ana, ben = couple
    (half,) = ana.halves()
    flip_a_bit(half)
    assert ana.start("verify").finish() == Status.DAMAGED
    anas, bens = meet(ana, f"open {SAFE}", ben, f"open {SAFE} --timeout 2")
    anas.failure(Status.DAMAGED)
    assert bens.finish() != Status.DONE
    assert not anas.seen("opened") + bens.seen("opened")

    flip_a_bit(half)
    with visit(ana, ben) as (anas, _):
        assert set(anas.items()) == set(STOCK)


def test_a_damaged_item_is_not_exported_in_part(world, couple):
    ana, ben = couple
    flip_a_bit(item_files_by_size(ana)[-1])
    with visit(ana, ben) as (anas, bens):
        export(anas, bens, "*", world.folder / "out", ok=False)
    assert any(LARGEST in notice["message"] for notice in anas.seen("notice"))
    assert read_tree(world.folder / "out") == {name: STOCK[name] for name in STOCK if name != LARGEST}


def test_verify_alone_finds_rot_and_missing_files(couple):
    ana, _ = couple
    ana.run("verify")
    missing, whole, rotten = item_files_by_size(ana)
    flip_a_bit(rotten)
    missing.unlink()
    run = ana.start("verify", SAFE)
    assert run.finish() == Status.DAMAGED
    said = " ".join(notice["message"] for notice in run.seen("notice"))
    assert [path.name in said for path in (missing, whole, rotten)] == [True, False, True]


def test_repair_mends_damaged_and_missing_items(world, couple):
    ana, ben = couple
    missing, _, rotten = item_files_by_size(ana)
    flip_a_bit(rotten)
    missing.unlink()
    with visit(ana, ben, f"open {SAFE} --allow export") as (anas, bens):
        assert any(LARGEST in notice["message"] for notice in select(anas.do("verify", ok=False), "notice"))
        anas.do("verify --repair")
        anas.do("verify")
        anas.do(f"export * {quoted(world.folder)}/out")
        assert set(bens.items()) == set(STOCK), "a missing file is not a removal"
    assert read_tree(world.folder / "out") == STOCK
    ana.run("verify")


def test_repair_keeps_the_damaged_bytes_when_the_partners_copy_is_no_better(couple):
    ana, ben = couple
    anas_copy, bens_copy = (item_files_by_size(machine)[-1] for machine in couple)
    flip_a_bit(anas_copy)
    damaged = anas_copy.read_bytes()
    bens_copy.write_bytes(bytes(len(damaged)))
    with visit(ana, ben) as (anas, _):
        anas.do("verify --repair", ok=False)
    assert anas_copy.read_bytes() == damaged
