"""A backup never silently costs an earlier one's items, nor stays open to a stolen code; and it mends a broken home."""

import pytest
from harness.contents import EXPORTING, both_hold
from harness.couple import SAFE, meet, move, visit
from harness.files import STOCK, flip_a_bit, read_tree
from harness.run import Status

CODE = r"(?:\w{4}-){8}\w{4}"


class Stick:
    """Holds a backup of Ana's."""

    def __init__(self, world, ana):
        self._ana = ana
        self.folder = world.folder / "stick"
        self.folder.mkdir()
        self.file = self.folder / "ana.backup"
        code = world.folder / "code"
        code.write_text(ana.run("backup", self.file).expect("recovery-code")["code"])
        self.secret = "--secret-file", code

    def at_a_terminal(self):
        return self._ana.terminal("backup", self.file, "--passphrase-file", self._ana.passphrase_file)

    def item_counts(self):
        return {
            path.name: self._ana.run("backup", "--check", path, *self.secret).expect("backup")["items"]
            for path in self.folder.iterdir()
        }


@pytest.fixture
def stick(world, couple):
    return Stick(world, couple[0])


def ben_removes(couple, what):
    with visit(*couple) as (anas, bens):
        anas.do("sync")
        bens.do(f"rm --yes {what}")
        bens.do("sync")


def rekey(couple):
    with visit(*couple) as (anas, bens):
        anas.send("rekey")
        for run in (anas, bens):
            run.answer("rekey")
        assert anas.expect("done")["ok"]


def test_a_script_keeps_the_only_copy_of_removed_items_beside_the_new_backup(world, couple, stick):
    ana, _ = couple
    earlier = stick.file.read_bytes()
    ben_removes(couple, ".")
    backup = ana.run("backup", stick.file)
    assert stick.item_counts() == {"ana.backup": 0, "ana.backup.earlier": 3}
    assert (stick.folder / "ana.backup.earlier").read_bytes() == earlier
    assert "ana.backup.earlier" in backup.expect("notice", code="old-backup-kept")["message"]
    assert not backup.seen("ask")

    ana.run("restore", stick.folder / "ana.backup.earlier", "--removed", *stick.secret)
    with visit(*couple, f"{EXPORTING},restore") as runs:
        runs[0].expect("revived")
        both_hold(world, runs, STOCK)


def test_a_kept_backup_is_not_replaced_by_the_next_and_destroy_knows_of_it(couple, stick):
    ana, _ = couple
    for removed in ("letter.txt", "fountain.jpg"):
        ben_removes(couple, removed)
        ana.run("backup", stick.file)
    assert not ana.run("backup", stick.file).seen("notice", code="old-backup-kept")
    assert stick.item_counts() == {"ana.backup": 1, "ana.backup.earlier": 3, "ana.backup.earlier.2": 2}
    known = {backup["path"] for backup in ana.run("destroy", SAFE, "--yes").seen("known-backup")}
    assert known == set(map(str, stick.folder.iterdir()))


def test_a_removal_that_came_by_sync_counts_too(couple, stick):
    ana, ben = couple
    ben.run("remove", SAFE, *ben.item_files(), "--yes")
    assert [run.wait() for run in meet(ana, "sync", ben)] == [Status.DONE] * 2
    ana.run("backup", stick.file)
    assert stick.item_counts().get("ana.backup.earlier") == 3


def test_the_yes_option_replaces_it(couple, stick):
    ben_removes(couple, "Rome")
    couple[0].run("backup", stick.file, "--yes")
    assert stick.item_counts() == {"ana.backup": 1}


@pytest.mark.parametrize("answer", ["", "n", "y"], ids=["enter", "no", "yes"])
def test_a_terminal_asks_with_the_count(couple, stick, answer):
    ben_removes(couple, "Rome")
    terminal = stick.at_a_terminal()
    terminal.reply(r"(?s)holds\s+2\s+items.*\[y/N\]", answer)
    assert terminal.wait() == Status.DONE
    assert stick.item_counts() == {"ana.backup": 1} | ({} if answer == "y" else {"ana.backup.earlier": 3})


def test_after_a_theft_and_a_rekey_a_terminal_offers_a_new_code_as_the_default(world, couple, stick):
    _, ben = couple
    laptop = world.machine("laptop")
    laptop.run("restore", stick.file, *stick.secret)
    with visit(laptop, ben, words="new-machine"):
        pass
    rekey((laptop, ben))
    terminal = laptop.terminal("backup", stick.file, "--passphrase-file", laptop.passphrase_file)
    terminal.reply(r"(?s)new\s+recovery\s+code\?\s+\[Y/n\]", "")
    (world.folder / "new-code").write_text(terminal.expect(CODE)[0])
    terminal.reply("written it down.", "")
    assert terminal.wait() == Status.DONE
    laptop.start("backup", "--check", stick.file, *stick.secret).failure(Status.WRONG_PASSPHRASE)
    laptop.run("backup", "--check", stick.file, "--secret-file", world.folder / "new-code")


def test_a_no_keeps_the_code(couple, stick):
    rekey(couple)
    terminal = stick.at_a_terminal()
    terminal.reply(r"(?s)new\s+recovery\s+code\?\s+\[Y/n\]", "n")
    assert terminal.wait() == Status.DONE
    assert stick.item_counts() == {"ana.backup": 3}


def test_after_a_rekey_a_script_is_warned_until_it_takes_a_new_code(couple, stick):
    ana, _ = couple

    def is_warned(*options):
        return bool(ana.run("backup", stick.file, *options).seen("notice", code="old-code"))

    assert not is_warned()
    rekey(couple)
    assert [is_warned(), is_warned(), is_warned("--new-code"), is_warned()] == [True, True, False, False]


def test_so_it_is_after_the_rekey_of_a_safe_that_is_newer_than_every_backup(couple, stick):
    ana, _ = couple
    with visit(*couple, "create second") as runs:
        runs[0].send("rekey")
        for run in runs:
            run.answer("rekey")
        assert runs[0].expect("done", command="rekey")["ok"]
    assert ana.run("backup", stick.file).seen("notice", code="old-code")


@pytest.mark.parametrize("harm", ["damaged", "missing"])
@pytest.mark.parametrize("file", ["state", "key"])
def test_a_restore_mends_a_home_that_no_longer_opens(world, couple, stick, file, harm):
    ana, ben = couple
    (path,) = ana.home.rglob(file)
    if harm == "damaged":
        flip_a_bit(path)
        damaged = path.read_bytes()
    else:
        path.unlink()
    restore = ana.run("restore", stick.file, *stick.secret)
    if harm == "damaged":
        assert restore.seen("notice", code="set-aside")
        assert damaged in read_tree(ana.folder).values()
    assert ana.safes() == {SAFE: "ready"}

    with visit(ana, ben, EXPORTING, words="new-machine") as runs:
        both_hold(world, runs, STOCK)


def test_restoring_a_lost_state_lets_no_shut_out_copy_back_in(world, couple, stick):
    ana, ben = couple
    thief, laptop = world.copy(ben, "thief"), world.machine("laptop")
    move(ben, laptop)
    with visit(ana, laptop, words="new-machine"):
        pass
    next(ana.home.glob("*/state")).unlink()
    ana.run("restore", stick.file, *stick.secret)
    anas, thiefs = meet(ana, f"open {SAFE}", thief)
    anas.expect("words")
    anas.answer("words", "no")
    assert anas.wait() != Status.DONE
    thiefs.wait()
    assert not anas.seen("opened") + thiefs.seen("opened")


def test_a_wrong_code_sets_nothing_aside(world, couple, stick):
    ana, ben = couple
    (world.folder / "other").write_text(ben.run("backup", world.folder / "bens").expect("recovery-code")["code"])
    flip_a_bit(ana.home / "key")
    before = ana.stored()
    ana.start("restore", stick.file, "--secret-file", world.folder / "other").failure(Status.WRONG_PASSPHRASE)
    assert ana.stored() == before
