"""Everyday use between the present program and a released one, with each in each role."""

import pytest
from harness.couple import SAFE, export, meet, opened, pair, part, quoted, succeed, visit
from harness.files import MIB, STOCK, digests, flip_a_bit, noise, read_tree, write_large, write_tree
from harness.keys import set_cost
from harness.run import Status, select
from harness.slow import SlowLink

# More than one answer to a comparison holds.
MANY = {f"many/{number}": noise(number, seed=number) for number in range(80)}
ALLOWING = f"open {SAFE} --allow export,read,inbox"

each_kind = pytest.mark.parametrize("kind", ["standard", "strict"])


def rekey(asker, partner):
    asker.send("rekey")
    for run in asker, partner:
        run.answer("rekey")
    assert asker.expect("done", command="rekey")["ok"]


@pytest.mark.parametrize("listener", ["present", "released"])
def test_strangers_pair_and_create_a_safe_of_each_kind(world, program, released, listener):
    programs = (program, released) if listener == "present" else (released, program)
    ana, ben = (world.machine(name, program=each) for name, each in zip(["ana", "ben"], programs, strict=True))
    for machine in ana, ben:
        machine.run("init", "--name", machine.label)
        set_cost(machine, kibibytes=8, passes=1)
    anas, bens = pair(ana, ben)
    assert anas.seen("paired", partner="ben")
    assert bens.seen("paired", partner="ana")

    stock = write_tree(world.folder / "stock", STOCK)
    for safe, options, words in [("plain", "", None), ("guarded", "--strict --always-words", "opening")]:
        with visit(ana, ben, f"create {safe} {options}", words=words) as (anas, _):
            anas.do(f"add {quoted(stock)}/*")
        with visit(ben, ana, f"open {safe}", words=words) as (bens, anas):
            export(bens, anas, "*", world.folder / safe)
        assert read_tree(world.folder / safe) == STOCK
    assert ana.safes() == ben.safes() == {"plain": "ready", "guarded": "ready"}


def test_a_partner_who_only_opens_is_asked_to_create(mixed_couple):
    ana, ben = mixed_couple
    anas, bens = meet(ana, "create work", ben, "open")
    bens.answer("create")
    for run in anas, bens:
        run.expect("opened", safe="work")
    anas.finish()
    succeed([anas, bens])


@pytest.mark.parametrize(("ours", "theirs"), [("family", "Family"), ("Family", "family")])
def test_after_names_that_differ_in_case_only_the_released_partner_starts_again(world, new_and_old, ours, theirs):
    new, old = new_and_old
    listen, connect = world.routes()
    news = new.start("create", ours, *listen)
    old.start("create", theirs, *connect).failure(Status.REFUSED)
    assert "Going on with Family" in news.expect("notice", code="name-differs")["message"]
    olds = old.start("create", "Family", *connect)
    for run in news, olds:
        run.expect("opened", safe="Family")
    part([news, olds])
    assert new.safes() == old.safes() == {SAFE: "ready", "Family": "ready"}


@each_kind
def test_large_and_small_items_cross_both_ways_at_once(world, mixed_couple):
    given = write_tree(world.folder / "given", MANY | {"empty": b""})
    write_large(given / "anas.bin", 24)
    write_large(given / "bens.bin", 9)
    with visit(*mixed_couple, ALLOWING) as (anas, bens):
        anas.send(f"add {quoted(given)}/anas.bin {quoted(given)}/empty")
        bens.do(f"add {quoted(given)}/bens.bin {quoted(given)}/many")
        assert anas.expect("done")["ok"]
        for run in anas, bens:
            run.do("sync")
        for run in anas, bens:
            run.do("verify")
            run.do(f"export * {quoted(world.folder / f'{run.label}-out')}")
    write_tree(given, STOCK)
    assert digests(world.folder / "ana-out") == digests(world.folder / "ben-out") == digests(given)


@each_kind
def test_names_albums_the_trash_and_removals_cross(mixed_couple):
    with visit(*mixed_couple) as (anas, bens):
        for command in "mv Rome Italy", "album add Best colosseum.jpg", "trash fountain.jpg", "sync":
            anas.do(command)
        assert set(bens.items()) == {"Italy/colosseum.jpg", "letter.txt"}
        for command in "restore fountain.jpg", "album add Best fountain.jpg", "rm --yes letter.txt", "sync":
            bens.do(command)
    with visit(*mixed_couple) as runs:
        for run in runs:
            assert set(run.items()) == set(run.items("--album Best"))
            assert set(run.items()) == {"Italy/colosseum.jpg", "Italy/evening/fountain.jpg"}
            assert select(run.do("log"), "log", action="removed", name="letter.txt")
            assert not run.seen("notice", code="removed-unseen")


@each_kind
def test_a_closed_sync_finishes_a_transfer_and_carries_removals(world, mixed_couple):
    ana, ben = mixed_couple
    first, second, kept = sorted(ana.item_files())
    link = SlowLink(world, rate=4 * MIB)
    anas, bens = opened(ana, ben)
    # With --name it is read as a stream, and so is sent only once it has been added.
    link.cut_after(2 * MIB)
    anas.do(f"add --name film.bin {quoted(write_large(world.folder / 'film.bin', 16))}")
    assert [anas.wait(), bens.wait()] == [Status.CUT_OFF, Status.CUT_OFF]
    assert len(ben.item_files()) == len(STOCK)

    link.rate = None
    ana.run("remove", SAFE, first, "--yes")
    ben.run("remove", SAFE, second, "--yes")
    succeed(meet(ana, "sync", ben))
    assert ana.item_files().keys() == ben.item_files().keys()
    assert ben.item_files().keys() & {first, second, kept} == {kept}
    with visit(ben, ana, ALLOWING) as (bens, _):
        bens.do(f"export film.bin {quoted(world.folder)}/out")
    assert (world.folder / "out/film.bin").read_bytes() == (world.folder / "film.bin").read_bytes()


@each_kind
def test_damage_is_mended_from_the_partners_copy(mixed_couple):
    ana, ben = mixed_couple
    missing, _, rotten = sorted(ana.item_files().values(), key=lambda path: path.stat().st_size)
    missing.unlink()
    flip_a_bit(rotten)
    with visit(ana, ben) as (anas, _):
        anas.do("verify --repair")
        assert select(anas.do("verify"), "verified", checked=len(STOCK), damaged=0)


@each_kind
def test_drops_of_both_travel_and_are_accepted_or_discarded(world, mixed_couple):
    ana, ben = mixed_couple
    dropped = {"anas": noise(70_000, seed=4), "bens": b"figs\n"}
    folder = write_tree(world.folder / "in", dropped | {"regretted": b"on second thoughts"})
    ana.run("drop", SAFE, folder / "regretted")
    succeed(meet(ana, "sync", ben))
    assert ana.run("drop", SAFE, "--discard").seen("discarded", items=1)
    ana.run("drop", SAFE, folder / "anas")
    ben.run("drop", SAFE, folder / "bens")
    succeed(meet(ana, "sync", ben))
    assert [len(list(machine.home.glob("*/safes/*/inbox/items/*"))) for machine in mixed_couple] == [2, 2]
    with visit(ana, ben, ALLOWING) as (anas, bens):
        anas.do("inbox accept")
        bens.do("sync")
        bens.do(f"export * {quoted(world.folder)}/out")
    assert read_tree(world.folder / "out") == STOCK | dropped


@each_kind
def test_a_rekey_replaces_both_halves_and_keeps_every_item(world, mixed_couple):
    ana, ben = mixed_couple
    before = {half.read_bytes() for half in ana.halves() + ben.halves()}
    later = {"later.txt": b"Added after the rekey.\n"}
    with visit(ana, ben) as (anas, bens):
        rekey(anas, bens)
        bens.do(f"add {quoted(write_tree(world.folder / 'in', later))}/*")
        bens.do("sync")
    assert not before & {half.read_bytes() for half in ana.halves() + ben.halves()}
    with visit(ana, ben, ALLOWING) as (anas, bens):
        assert select(anas.do("status"), "status", epoch=1)
        assert not [run.label for run in (anas, bens) if run.seen("notice", code="rekey-unfinished")]
        anas.do(f"export * {quoted(world.folder)}/out")
    assert read_tree(world.folder / "out") == STOCK | later


@pytest.mark.parametrize("kind", ["strict"])
def test_a_limit_on_reads_and_a_ban_on_export_bind_the_partner(world, mixed_couple):
    with visit(*mixed_couple, f"open {SAFE} --allow export") as (anas, bens):
        bens.do("policy reads 0")
        anas.expect("notice", code="policy")
        for word in "no", "yes":
            anas.send(f"export letter.txt {quoted(world.folder / word)}")
            bens.answer("read", word)
            assert anas.expect("done")["ok"] is (word == "yes")
        bens.do("policy export off")
        anas.expect("notice", code="policy")
        anas.do(f"export letter.txt {quoted(world.folder)}/no", ok=False)
    assert read_tree(world.folder / "no") == {}
    assert read_tree(world.folder / "yes") == {"letter.txt": STOCK["letter.txt"]}
