"""Listing, removing and evening out while the safe stays closed."""

import pytest
from harness.couple import SAFE, meet, opened, quoted, succeed, visit
from harness.files import STOCK, flip_a_bit, wait_until, write_large
from harness.run import Status


@pytest.fixture
def lan(shared_lan):
    return shared_lan


def sync(first, second):
    runs = meet(first, "sync", second)
    succeed(runs)
    assert not runs[0].seen("opened") + runs[1].seen("opened")
    return runs


def remove_one(machine):
    item = min(machine.item_files())
    machine.run("remove", SAFE, item, "--yes")
    return item


def test_list_shows_a_closed_safes_ids_but_no_names(couple):
    ana, _ = couple
    listing = ana.text("list", SAFE, "--passphrase-file", ana.passphrase_file).stdout
    assert [item in listing for item in ana.item_files()] == [True] * len(STOCK)
    assert "letter" not in listing


def test_remove_with_an_unknown_id_removes_nothing(couple):
    ana, _ = couple
    ana.start("remove", SAFE, min(ana.item_files()), "0" * 32, "--yes").failure(Status.FAILED)
    assert len(ana.item_files()) == len(STOCK)


def test_sync_carries_removals_both_ways_without_reading_a_half(couple):
    ana, ben = couple
    first, second, kept = sorted(ana.item_files())
    ana.run("remove", SAFE, first, "--yes")
    ben.run("remove", SAFE, second, "--yes")
    for half in ana.halves() + ben.halves():
        flip_a_bit(half)
    sync(ana, ben)
    assert set(ana.item_files()) == set(ben.item_files()) == {kept}


def test_sync_finishes_an_interrupted_transfer(world, couple):
    ana, ben = couple
    anas, bens = opened(ana, ben)
    # With --name it is read as a stream, and so is sent only once it has been added.
    anas.send(f"add --name film.bin {quoted(write_large(world.folder / 'film.bin', 256))}")
    assert anas.expect("done")["ok"]
    wait_until(lambda: any(ben.home.glob("*/safes/*/incoming/*")))
    anas.kill()
    assert bens.wait() == Status.CUT_OFF
    assert len(ben.item_files()) == len(STOCK), "a partial item is not held"

    sync(ana, ben)
    assert set(ben.item_files()) == set(ana.item_files())
    with visit(ben, ana) as (bens, _):
        assert "film.bin" in bens.items()
        bens.do("verify")


def test_a_removed_item_does_not_return_from_an_old_copy(world, couple):
    ana, ben = couple
    restored = world.copy(ben, "restored", host="c")
    removed = remove_one(ana)
    with visit(ana, ben):
        pass
    with visit(ana, restored) as runs:
        runs[0].do("sync")
        for run in runs:
            assert removed not in {item["id"] for item in run.items().values()}
            assert any("copy" in notice["message"] for notice in run.seen("notice"))


def test_watch_serves_each_meeting_and_gives_way_to_other_commands(world, couple):
    ana, ben = couple
    listen, connect = world.routes()
    watcher = ben.start("sync", "--watch", *listen)
    watcher.expect("waiting")
    for remover in (ana, ben):
        remove_one(remover)
        ana.run("sync", *connect)
        wait_until(lambda: set(ana.item_files()) == set(ben.item_files()))
    assert len(ana.item_files()) == len(STOCK) - 2
    watcher.process.terminate()
    assert watcher.wait() == Status.DONE


def test_an_open_that_meets_a_sync_trades_and_keeps_waiting(world, couple):
    ana, ben = couple
    removed = remove_one(ben)
    listen, connect = world.routes()
    anas = ana.start("open", SAFE, *listen)
    ben.run("sync", *connect)
    wait_until(lambda: removed not in ana.item_files())
    assert not anas.seen("opened")
    ben.start("open", SAFE, *connect)
    anas.expect("opened")
