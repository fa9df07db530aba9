"""The second implementation as the way out: it decrypts what the program stored, with no program running."""

import os
import shutil

import pytest
from harness.couple import SAFE, quoted, visit
from harness.files import STOCK, flip_a_bit, noise, read_tree, write_tree
from harness.machine import World
from harness.run import Status
from harness.second import COMMAND, PROTOCOL, rescue
from harness.terminal import Terminal
from harness.tpm import start_tpm

EARLY = {"empty": b"", "one chunk": noise(65_536), "café/\x1b[2J": b"steers a terminal", "old name": b"renamed"}
LATE = {"bin me": b"trashed", "remove me": b"removed", "late": noise(200_000, seed=3)}
DROP = noise(70_000, seed=4)


def expected_of(safe):
    kept = {
        name: content for name, content in (EARLY | LATE).items() if name not in ("old name", "bin me", "remove me")
    }
    kept |= {"new/name": EARLY["old name"]}
    files = {f"{safe}/{name}": content for name, content in kept.items()}
    return files | {f"{safe} (trash)/bin me": LATE["bin me"], f"{safe} (inbox)/dropped": DROP}


EXPECTED = expected_of("standard") | expected_of("strict")


@pytest.fixture(scope="module")
def prepared_history(program, tmp_path_factory, prepared_partners):
    """A safe of each kind, with items from both sides of a rekey, and a backup of Ben's."""
    with World(program, tmp_path_factory.mktemp("history")) as world:
        ana, ben = map(world.copy, prepared_partners)
        early, late = (write_tree(world.folder / name, files) for name, files in [("early", EARLY), ("late", LATE)])
        write_tree(world.folder, {"dropped": DROP})
        for create, dropper in ("standard", ana), ("strict --strict", ben):
            with visit(ana, ben, f"create {create}") as (anas, bens):
                for command in f"add {quoted(early)}/*", "mv 'old name' 'second name'", "sync":
                    anas.do(command)
                anas.send("rekey")
                for run in anas, bens:
                    run.answer("rekey")
                assert anas.expect("done", command="rekey")["ok"]
                for command in f"add {quoted(late)}/*", "mv 'second name' new/name", "trash 'bin me'", "sync":
                    bens.do(command)
                anas.do("rm --yes 'remove me'")
            dropper.run("drop", create.split()[0], world.folder / "dropped")
        code = ben.run("backup", ben.folder / "backup").expect("recovery-code")["code"]
        (ben.folder / "code").write_text(code.lower())
        return ana, ben


@pytest.fixture
def history(world, prepared_history):
    return [world.copy(machine) for machine in prepared_history]


def test_two_homes_give_every_item_of_both_kinds_of_safe_and_stay_as_they_are(world, history):
    before = [machine.stored() for machine in history]
    rescue("decrypt", *history, world.folder / "out")
    assert read_tree(world.folder / "out") == EXPECTED
    modified = (world.folder / "out/strict/late").stat()
    assert modified.st_mode & 0o077 == 0
    assert modified.st_mtime_ns == (world.folder / "out/standard/late").stat().st_mtime_ns
    assert [machine.stored() for machine in history] == before


def test_a_listing_names_one_safes_items_and_cannot_steer_the_terminal(history):
    printed = rescue("list", *reversed(history), "--safe", "strict")
    assert len(printed.splitlines()) == len(expected_of("strict"))
    assert "strict/café/\\x1b[2J" in printed


def test_a_backup_and_its_code_or_cards_stand_in_for_a_home(world, history):
    ana, ben = history
    versions = [int.from_bytes(path.read_bytes()[8:10]) for path in (*ana.home.glob("*/state"), ben.folder / "backup")]
    assert versions == [2, 3]
    # So that the items can come only from the backup.
    for path in ana.item_files().values():
        path.unlink()
    rescue("decrypt", ana, (ben.folder / "backup", ben.folder / "code"), world.folder / "out")
    assert read_tree(world.folder / "out") == EXPECTED

    page = ben.text("cards", 2, 3, "--passphrase-file", ben.passphrase_file).stdout
    (world.folder / "cards").write_text(page)
    assert "standard/late" in rescue("list", ana, (ben.folder / "backup", world.folder / "cards"))


def test_the_state_backup_and_drops_of_release_1_are_still_read(world):
    sample, ben = PROTOCOL.parent / "Tests/Samples/1", world.machine("ben")
    ben.home, ben.passphrase_file = sample / "ben", sample / "secrets/ben"
    rescue("decrypt", ben, (sample / "ana.backup", sample / "secrets/cards"), world.folder / "out")
    for safe in "standard", "strict":
        assert read_tree(world.folder / "out" / f"{safe} (inbox)") == {"ticket.txt": b"Platform 9\n"}


def test_a_backup_under_a_passphrase_gives_what_it_can_when_cut_short(world, couple):
    ana, ben = couple
    backup, secret = world.folder / "backup", write_tree(world.folder, {"secret": b"words of his own\n"}) / "secret"
    ben.run("backup", backup, "--own-passphrase", "--secret-file", secret)
    os.truncate(backup, backup.stat().st_size - 1)
    assert "cannot be read to its end" in rescue(
        "decrypt", ana, (backup, secret), world.folder / "out", status=Status.DAMAGED
    )
    assert read_tree(world.folder / "out" / SAFE) == STOCK


def test_damage_costs_only_what_has_no_good_copy(world, couple):
    ana, ben = couple
    _, mendable, lost = sorted(ana.item_files(), key=lambda name: ana.item_files()[name].stat().st_size)
    for path in ana.item_files()[mendable], ana.item_files()[lost], ben.item_files()[lost]:
        flip_a_bit(path)
    printed = rescue("decrypt", ana, ben, world.folder / "out", status=Status.DAMAGED)
    assert "Rome/colosseum.jpg is lost" in printed
    assert read_tree(world.folder / "out" / SAFE) == {n: c for n, c in STOCK.items() if n != "Rome/colosseum.jpg"}


@pytest.mark.parametrize("pattern", ["key", "*/state", "*/safes/*/half-*"])
def test_a_damaged_key_state_or_half_is_named(world, couple, pattern):
    (path,) = couple[0].home.glob(pattern)
    flip_a_bit(path)
    assert str(path) in rescue("decrypt", *couple, world.folder / "out", status=Status.DAMAGED)
    assert not (world.folder / "out").exists()


def test_one_person_alone_gets_nothing(world, couple):
    ana, ben = couple
    assert "same person's half" in rescue("list", ana, world.copy(ana, "twin"), status=Status.DAMAGED)
    shutil.copy(ana.passphrase_file, ben.passphrase_file)
    assert f"Wrong passphrase for {ben.home}" in rescue("list", ben, ana, status=Status.WRONG_PASSPHRASE)


def test_a_folder_that_is_in_use_is_refused(couple):
    assert "new or empty" in rescue("decrypt", *couple, couple[0].home, status=Status.USAGE)


def test_a_home_that_is_bound_to_a_tpm_says_so(world, couple):
    bound = world.machine("bound")
    bound.environment |= start_tpm(world)
    bound.run("init", "--tpm")
    assert "tpm remove" in rescue("list", bound, couple[1], status=Status.FAILED)


def test_passphrases_are_asked_for_at_a_terminal_and_not_shown(world, couple):
    terminal = Terminal("python", [*COMMAND, "list", *(machine.home for machine in couple)], couple[0].environment)
    world.cleanup.callback(terminal.close)
    for machine in couple:
        terminal.reply(r"\s*".join(f"{machine.label}/home:"), machine.passphrase)
    assert terminal.wait() == Status.DONE
    assert f"{SAFE}/letter.txt" in terminal.screen
    assert b"remembers" not in terminal.output
