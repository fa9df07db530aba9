"""No race or stray file destroys an item, even though one of the two still runs a released program.

That program cannot be kept from removing an item. Then the present one keeps it, and both can bring it back.
"""

import pytest
from harness import junk
from harness.couple import SAFE, meet, opened, part, quoted, succeed, visit
from harness.faults import SmallDisk, needs_root
from harness.files import STOCK, read_tree, write_large
from harness.run import Status, select
from harness.slow import SlowLink

ALLOWING = f"open {SAFE} --allow export,read"
# In bytes a second.
TWENTY_MEGABITS = 2_500_000
TRICKLE = 3000
FIRST_TEXT, SECOND_TEXT = "hunter2", "correct-horse"

each_kind = pytest.mark.parametrize("kind", ["standard", "strict"])


def names(run, command):
    return {item["name"] for item in select(run.do(command), "item")}


def kept_files(machine):
    return {path.name for path in machine.home.glob("*/safes/*/removed/*")}


def bring_back(news, olds, name):
    news.send(f"restore --removed {quoted(name)}")
    olds.answer("restore")
    assert news.expect("done", command="restore")["ok"]
    news.expect("revived", items=1)


def bring_back_if_removed(news, olds, name):
    """For a race that the released program may win. If it has, the person is told."""
    news.do("sync")
    if name not in news.items():
        assert name in names(news, "ls --removed")
        assert name.rpartition("/")[2] in " ".join(
            each["message"] for each in news.seen("notice", code="removed-unseen")
        )
        bring_back(news, olds, name)


def both_hold(world, runs, contents):
    for run in runs:
        run.do("sync")
    for run in runs:
        folder = world.folder / f"{run.label}-out"
        run.do(f"export * {quoted(folder)}")
        assert read_tree(folder) == contents


def stock_without(name):
    return {other: content for other, content in STOCK.items() if other != name}


def start_transfer(world, run):
    """Leaves ten seconds' worth on its way."""
    run.do(f"add --name film.bin {quoted(write_large(world.folder / 'film.bin', 24))}")


@pytest.mark.parametrize("mover", ["present", "released"])
def test_an_item_that_was_moved_out_of_a_folder_outlives_the_folder(world, new_and_old, mover):
    link = SlowLink(world, TWENTY_MEGABITS)
    with visit(*new_and_old, ALLOWING) as (news, olds):
        movers, removers = (news, olds) if mover == "present" else (olds, news)
        start_transfer(world, movers)
        movers.do("mv Rome/colosseum.jpg Keep/")
        removers.do("rm --yes Rome")
        assert select(removers.do("status"), "status")[0]["to_receive"], "rm does not wait for the film"
        link.rate = None
        if mover == "present":
            bring_back_if_removed(news, olds, "Keep/colosseum.jpg")
        for command in "sync", "rm --yes film.bin":
            movers.do(command)
        kept = {"Keep/colosseum.jpg": STOCK["Rome/colosseum.jpg"], "letter.txt": STOCK["letter.txt"]}
        both_hold(world, [news, olds], kept)


@pytest.mark.parametrize("restorer", ["present", "released"])
def test_an_item_that_was_restored_as_the_link_dropped_outlives_the_emptying_of_the_trash(world, new_and_old, restorer):
    link = SlowLink(world)
    news, olds = opened(*new_and_old)
    news.do("trash letter.txt fountain.jpg")
    news.do("sync")
    link.rate = TRICKLE
    (news if restorer == "present" else olds).do("restore letter.txt")
    link.cut()
    assert [news.wait(), olds.wait()] == [Status.CUT_OFF, Status.CUT_OFF]

    news, olds = runs = meet(new_and_old[0], ALLOWING, new_and_old[1])
    emptiers = olds if restorer == "present" else news
    emptiers.do("trash --empty --yes")
    link.rate = None
    if restorer == "present":
        bring_back_if_removed(news, olds, "letter.txt")
    both_hold(world, runs, stock_without("Rome/evening/fountain.jpg"))
    assert names(news, "trash") == names(olds, "trash") == set()
    part(runs)


def write_note(run):
    for command in f"note wifi {FIRST_TEXT}", "album add Home wifi", "sync":
        run.do(command)


def check_edited_note(world, runs):
    both_hold(world, runs, STOCK | {"wifi": SECOND_TEXT.encode()})
    for run in runs:
        assert list(run.items("--album Home")) == ["wifi"]


def has_a_version(run, is_present):
    """A released editor sends a plain removal. The present program can keep that version, but not in the list."""
    listed = names(run, "ls") | (names(run, "ls --removed") if is_present else set())
    return "wifi" in listed


@each_kind
def test_a_note_is_edited_by_each_in_turn(world, mixed_couple):
    with visit(*mixed_couple, ALLOWING) as (anas, bens):
        write_note(anas)
        for run, text in (bens, "in-between"), (anas, SECOND_TEXT):
            run.do(f"note wifi {text}")
            run.do("sync")
        check_edited_note(world, [anas, bens])
    with visit(*mixed_couple) as runs:
        assert not any(run.seen("notice", code="removed-unseen") for run in runs)


@pytest.mark.parametrize("editor", ["present", "released"])
def test_a_note_that_is_edited_during_a_transfer_never_leaves_the_partner_without_one(world, new_and_old, editor):
    link = SlowLink(world, TWENTY_MEGABITS)
    editor_first = new_and_old if editor == "present" else new_and_old[::-1]
    editors, readers = opened(*editor_first, ALLOWING)
    write_note(editors)
    start_transfer(world, editors)
    editors.do(f"note wifi {SECOND_TEXT}")
    # Whatever the edit sends at once has crossed when this has.
    editors.do("policy export off")
    readers.expect("notice", code="policy")
    assert "wifi" in readers.items()
    link.cut()
    assert [editors.wait(), readers.wait()] == [Status.CUT_OFF, Status.CUT_OFF]

    link.rate = None
    with visit(*editor_first, ALLOWING) as (editors, readers):
        editors.send("policy export on")
        readers.answer("policy")
        assert editors.expect("done")["ok"]
        editors.do("rm --yes film.bin")
        check_edited_note(world, [editors, readers])


@needs_root
@pytest.mark.parametrize("editor", ["present", "released"])
def test_a_note_that_is_edited_while_the_partners_disk_is_full_leaves_them_a_version(world, new_and_old, editor):
    editor_first = new_and_old if editor == "present" else new_and_old[::-1]
    disk = SmallDisk(editor_first[1], 80)
    editors, readers = opened(*editor_first, ALLOWING)
    write_note(editors)
    disk.fill()
    editors.do(f"note wifi {SECOND_TEXT}")
    editors.do("sync", ok=False)
    assert has_a_version(readers, is_present=editor == "released")
    editors.send("lock")
    for run in editors, readers:
        run.wait()

    disk.clear()
    with visit(*editor_first, ALLOWING) as runs:
        check_edited_note(world, runs)


def test_two_edits_at_once_both_stay(world, new_and_old):
    link = SlowLink(world)
    with visit(*new_and_old, ALLOWING) as (news, olds):
        write_note(news)
        link.rate = TRICKLE
        news.do("note wifi present")
        olds.do("note wifi released")
        link.rate = None
        for run in news, olds:
            run.do("sync")
        assert news.items() == olds.items()
        olds.do(f"export wifi* {quoted(world.folder)}/out")
    assert sorted(read_tree(world.folder / "out").values()) == [b"present", b"released"]


def smallest_item(machine):
    """That is letter.txt."""
    return min(machine.item_files().values(), key=lambda path: path.stat().st_size).name


@pytest.mark.parametrize("when", ["open", "closed"])
def test_a_junk_twin_here_never_reaches_the_released_partner(world, new_and_old, when):
    new, old = new_and_old
    before = old.item_files().keys()
    twin = junk.plant_twin(new, smallest_item(new))
    if when == "closed":
        new.run("remove", SAFE, twin.name, "--yes")
        succeed(meet(new, "sync", old))
    with visit(new, old, ALLOWING) as (news, olds):
        if when == "open":
            olds.do("sync")
            assert old.item_files().keys() == before
            (listed,) = news.items().keys() - STOCK.keys()
            assert listed.startswith("damaged/")
            news.do(f"rm --yes {listed}")
        both_hold(world, [news, olds], STOCK)
    assert new.item_files().keys() == old.item_files().keys() == before


@pytest.mark.parametrize("when", ["open", "closed"])
def test_an_item_outlives_the_released_partners_removal_of_its_junk_twin(world, new_and_old, when):
    new, old = new_and_old
    twin = junk.plant_twin(old, smallest_item(old))
    if when == "closed":
        old.run("remove", SAFE, twin.name, "--yes")
        succeed(meet(new, "sync", old))
    with visit(new, old, ALLOWING) as (news, olds):
        if when == "open":
            # Whether this ends with equal sets is left open: the twin may have been refused.
            olds.send("sync")
            olds.expect("done")
            assert news.items().keys() >= STOCK.keys()
            for listed in olds.items().keys() - STOCK.keys():
                olds.do(f"rm --yes {listed}")
            olds.do("sync")
        bring_back_if_removed(news, olds, "letter.txt")
        both_hold(world, [news, olds], STOCK)
        assert not news.items("--removed"), "nobody is asked about the junk"


@pytest.mark.parametrize("home", ["present", "released"])
def test_junk_records_undo_no_rename_and_no_album(new_and_old, home):
    new, old = new_and_old
    with visit(new, old) as (_, olds):
        for command in "mv letter.txt Papers/", "album add Best colosseum.jpg", "sync":
            olds.do(command)
    planted = junk.outrank_records(new if home == "present" else old)
    assert len(planted) == 2

    for visits in range(2):
        with visit(new, old) as runs:
            for run in runs:
                run.do("sync")
            for run in runs:
                assert "Papers/letter.txt" in run.items()
                assert list(run.items("--album Best")) == ["Rome/colosseum.jpg"]
            if home == "present":
                assert bool(runs[0].seen("notice", code="stray")) == (visits == 0)
    assert not {path.name for path in planted} & {*junk.record_files(new), *junk.record_files(old)}


@pytest.fixture
def unwitnessed(new_and_old):
    """The released program has removed Papers/letter.txt, of the album Best, from its closed safe. Gives the ID."""
    new, old = new_and_old
    with visit(new, old) as (news, _):
        for command in "mv letter.txt Papers/", "album add Best letter.txt":
            news.do(command)
    letter = smallest_item(old)
    old.run("remove", SAFE, letter, "--yes")
    return letter


def told_of_the_removal(news):
    assert "letter.txt" in news.expect("notice", code="removed-unseen")["message"]
    assert "Papers/letter.txt" not in news.items()
    assert names(news, "ls --removed") == {"Papers/letter.txt"}


def check_brought_back(world, runs):
    both_hold(world, runs, stock_without("letter.txt") | {"Papers/letter.txt": STOCK["letter.txt"]})
    for run in runs:
        assert list(run.items("--album Best")) == ["Papers/letter.txt"]


@each_kind
@pytest.mark.parametrize("learned_in", ["sync", "opening"])
def test_an_unwitnessed_removal_is_undone_with_the_released_partners_yes(world, new_and_old, unwitnessed, learned_in):
    new, old = new_and_old
    if learned_in == "sync":
        succeed(meet(new, "sync", old))
        assert unwitnessed in kept_files(new) - new.item_files().keys()
    with visit(new, old, ALLOWING) as (news, olds):
        told_of_the_removal(news)
        bring_back(news, olds, "Papers/letter.txt")
        check_brought_back(world, [news, olds])
    assert unwitnessed not in kept_files(new)


def test_the_released_partners_no_deletes_nothing(world, new_and_old, unwitnessed):
    """That program says the same no for a timeout or the end of its input."""
    with visit(*new_and_old) as (news, olds):
        told_of_the_removal(news)
        news.send("restore --removed")
        olds.answer("restore", "no")
        assert not news.expect("done", command="restore")["ok"]
    assert unwitnessed in kept_files(new_and_old[0])
    with visit(*new_and_old, ALLOWING) as (news, olds):
        told_of_the_removal(news)
        bring_back(news, olds, "Papers/letter.txt")
        check_brought_back(world, [news, olds])


def test_ones_own_no_deletes_what_was_kept_and_does_not_trouble_the_released_partner(world, new_and_old, unwitnessed):
    with visit(*new_and_old, ALLOWING) as (news, olds):
        told_of_the_removal(news)
        news.do("rm --removed --yes")
        both_hold(world, [news, olds], stock_without("letter.txt"))
        assert not olds.seen("ask") + olds.seen("error")
    assert kept_files(new_and_old[0]) == set()
