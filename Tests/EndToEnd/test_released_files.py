"""What a released program stored, the present one opens: in place, from a backup, and after a move."""

import pytest
from harness.couple import SAFE, meet, move, quoted, succeed, visit
from harness.files import STOCK, noise, read_tree, write_tree
from harness.run import Status, select
from harness.second import rescue

LATE = {"late.bin": noise(200_000, seed=3), "blurry": b"trashed", "gone": b"removed"}
DROPPED = {"ticket": b"seat 12"}
EXPECTED = {name.replace("letter", "Papers/letter"): content for name, content in STOCK.items()}
EXPECTED |= {"late.bin": LATE["late.bin"], "blurry": LATE["blurry"], "wifi": b"second", **DROPPED}

each_kind = pytest.mark.parametrize("kind", ["standard", "strict"])


@pytest.fixture
def history(world, old_couple):
    """The released program on both machines has stored something of every sort."""
    ana, ben = old_couple
    with visit(ana, ben) as (anas, bens):
        anas.send("rekey")
        for run in anas, bens:
            run.answer("rekey")
        assert anas.expect("done", command="rekey")["ok"]
        bens.do(f"add {quoted(write_tree(world.folder / 'late', LATE))}/*")
        bens.do("sync")
        for command in "mv letter.txt Papers/", "album add Best colosseum.jpg", "trash blurry", "rm --yes gone":
            anas.do(command)
        for command in "note wifi first", "note wifi second":
            anas.do(command)
    ana.run("drop", SAFE, write_tree(world.folder, DROPPED) / "ticket")
    return ana, ben


def check_history(world, first, second, words=None):
    with visit(first, second, f"open {SAFE} --allow export,read,inbox", words=words) as runs:
        runs[0].do("inbox accept")
        for run in runs:
            run.do("sync")
            assert select(run.do("verify"), "verified", damaged=0)
            assert list(run.items("--album Best")) == ["Rome/colosseum.jpg"]
            assert [item["name"] for item in select(run.do("trash"), "item")] == ["blurry"]
            assert select(run.do("log"), "log", action="removed", name="gone")
            assert not {"damaged", "missing", "stray", "removed-unseen"} & {each["code"] for each in run.seen("notice")}
        runs[0].do("restore blurry")
        runs[0].do(f"export * {quoted(world.folder)}/out")
    assert read_tree(world.folder / "out") == EXPECTED
    for machine in first, second:
        machine.run("verify")


def back_up(machine, *options):
    """Returns the first backup's file, and a file with its code."""
    backup, code = machine.folder / "backup", machine.folder / "code"
    code.write_text(machine.run("backup", backup, *options).expect("recovery-code")["code"])
    return backup, code


def format_of(backup):
    return int.from_bytes(backup.read_bytes()[8:10])


@each_kind
@pytest.mark.parametrize("upgraded", ["ana", "ben", "ana and ben"])
def test_homes_open_after_an_upgrade(world, program, history, upgraded):
    for machine in history:
        if machine.label in upgraded:
            machine.program = program
            machine.run("verify")
    check_history(world, *history)


@each_kind
def test_a_released_backup_restores_and_meets_the_released_partner(world, history):
    ana, ben = history
    backup, code = back_up(ana)
    laptop = world.machine("laptop")
    assert laptop.run("backup", "--check", backup, "--secret-file", code).seen("backup", owner="ana", damaged=0)
    assert laptop.run("restore", backup, "--secret-file", code).seen("restored", safes=1)
    assert laptop.item_files().keys() == ana.item_files().keys()
    check_history(world, laptop, ben, words="new-machine")


def test_a_released_backup_of_keys_restores_from_released_cards(world, old_couple):
    ana, ben = old_couple
    backup, _ = back_up(ana, "--keys-only")
    cards = world.folder / "cards"
    cards.write_text("\n".join(card["text"] for card in ana.run("cards", 2, 3).seen("card")[1:]))
    laptop = world.machine("laptop")
    laptop.run("restore", backup, "--secret-file", cards)
    with visit(laptop, ben, f"open {SAFE} --allow export", words="new-machine") as (laptops, _):
        laptops.do("sync")
        laptops.do(f"export * {quoted(world.folder)}/out")
    assert read_tree(world.folder / "out") == STOCK


def test_an_upgraded_machine_keeps_its_code_and_spares_a_released_backup_with_removed_items(world, program, old_couple):
    ana, _ = old_couple
    backup, code = back_up(ana)
    ana.program = program
    assert not ana.run("backup", world.folder / "another").seen("recovery-code")
    before = backup.read_bytes()
    ana.run("remove", SAFE, min(ana.item_files()), "--yes")
    ana.run("backup", backup).expect("notice", code="old-backup-kept")
    assert backup.with_name("backup.earlier").read_bytes() == before
    assert ana.run("backup", "--check", backup, "--secret-file", code).seen("backup", items=len(STOCK) - 1)


def test_the_released_program_restores_a_backup_that_needs_nothing_new(world, program, released, old_couple):
    ana, _ = old_couple
    ana.program = program
    backup, code = back_up(ana)
    assert format_of(backup) == 1
    laptop = world.machine("laptop", program=released)
    assert laptop.run("restore", backup, "--secret-file", code).seen("restored", safes=1, items=len(STOCK))


@pytest.fixture
def discarded(world, program, old_couple):
    """Ana has discarded a drop that Ben still holds. Then she has upgraded."""
    ana, ben = old_couple
    ana.run("drop", SAFE, write_tree(world.folder, DROPPED) / "ticket")
    succeed(meet(ana, "sync", ben))
    ana.run("drop", SAFE, "--discard")
    ana.program = program
    return ana, ben


@pytest.mark.parametrize("options", [[], ["--keys-only"]], ids=["full", "keys-only"])
def test_a_backup_with_a_discarded_drop_is_too_new_for_the_released_program_alone(world, released, discarded, options):
    ana, ben = discarded
    backup, code = back_up(ana, *options)
    assert format_of(backup) == 2
    old_laptop = world.machine("old-laptop", program=released)
    assert "newer" in old_laptop.start("restore", backup, "--secret-file", code).failure(Status.DAMAGED)

    rescue("decrypt", ben, (backup, code), world.folder / "out")
    assert read_tree(world.folder / "out") == {f"{SAFE}/{name}": content for name, content in STOCK.items()}

    laptop = world.machine("laptop")
    laptop.run("restore", backup, "--secret-file", code)
    check_discarded(laptop, ben)


def check_discarded(laptop, ben):
    with visit(laptop, ben, words="new-machine") as runs:
        for run in runs:
            assert not select(run.do("inbox"), "drop")
            assert not run.seen("ask", topic="inbox")


def test_a_discarded_drop_does_not_return_from_the_released_partner_after_a_move(world, discarded):
    ana, ben = discarded
    laptop = world.machine("laptop")
    move(ana, laptop)
    check_discarded(laptop, ben)


@each_kind
@pytest.mark.parametrize("direction", ["released-to-present", "present-to-released"])
def test_a_move_between_the_two_programs_carries_everything(world, program, released, history, direction):
    ana, ben = history
    ana.program, receiving = (released, program) if direction == "released-to-present" else (program, released)
    laptop = world.machine("laptop", program=receiving)
    move(ana, laptop)
    assert ana.stored() == {}
    assert laptop.safes() == {SAFE: "ready"}
    check_history(world, laptop, ben, words="new-machine")


def test_a_new_name_from_a_move_does_not_keep_the_released_partner_out(world, old_couple):
    ana, ben = old_couple
    laptop = world.machine("laptop")
    sender, receiver = meet(ana, "move send", laptop, "move receive --name anna")
    sender.expect("ask", topic="code")
    sender.send(receiver.expect("code")["code"])
    succeed([sender, receiver])
    with visit(laptop, ben, words="new-machine") as (laptops, _):
        assert set(laptops.items()) == set(STOCK)
