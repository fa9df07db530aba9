"""Backups, recovery codes and cards."""

import os
import re
import resource
import shutil
import stat
import subprocess

import pytest
from harness.couple import SAFE, export, opened, part, quoted, visit
from harness.files import MIB, STOCK, flip_a_bit, read_tree, write_large
from harness.machine import World
from harness.qr import PIXELS
from harness.run import PATIENCE, Status

CODE = r"(?:\w{4}-){8}\w{4}"


class Prepared:
    """A couple of whom Ana has made a full and a keys-only backup, and two sets of cards."""

    def __init__(self, world, machines):
        self.ana, self.ben = map(world.copy, machines)
        self.full, self.keys = world.folder / "full.backup", world.folder / "keys.backup"
        self.code = self.ana.run("backup", self.full).expect("recovery-code")["code"]
        assert not self.ana.run("backup", self.keys, "--keys-only").seen("recovery-code")
        self.cards = [card["text"] for card in self.ana.run("cards", 2, 3).seen("card")]
        self.sheet = self.ana.text("cards", "--passphrase-file", self.ana.passphrase_file).stdout


@pytest.fixture(scope="module")
def backed_up(program, tmp_path_factory, prepared_couple):
    with World(program, tmp_path_factory.mktemp("backups")) as world:
        return Prepared(world, prepared_couple)


@pytest.fixture
def ana(world, backed_up):
    return world.copy(backed_up.ana)


@pytest.fixture
def laptop(world):
    return world.machine("laptop")


@pytest.fixture
def secret(world):
    def save(*lines, name="secret.txt"):
        (world.folder / name).write_text("\n".join(lines) + "\n")
        return "--secret-file", world.folder / name

    return save


def mistyped(text):
    return text[:12] + ("X" if text[12] != "X" else "Y") + text[13:]


def piped(machine, *arguments, **options):
    command = [machine.world.program, *arguments, "--passphrase-file", machine.passphrase_file]
    return subprocess.run(command, env=machine.environment, capture_output=True, timeout=PATIENCE, **options)


def test_a_wiped_machine_comes_back_from_its_keys_and_two_of_three_cards(world, backed_up, ana, laptop, secret):
    ben = world.copy(backed_up.ben)
    shutil.rmtree(ana.home)
    assert backed_up.keys.stat().st_size < 4096
    typed = secret(backed_up.cards[2].lower().replace("-", " "), backed_up.cards[0].replace("-", ""))
    restored = laptop.run("restore", backed_up.keys, *typed)
    assert restored.expect("restored")["safes"] == 1
    assert "for ana" in restored.expect("notice", code="set-up")["message"]

    with visit(laptop, ben, words="new-machine") as (laptops, bens):
        bens.expect("notice", code="partner-backup")
        laptops.do("sync")
        export(laptops, bens, ".", world.folder / "out")
    assert read_tree(world.folder / "out") == STOCK
    assert laptop.run("list").expect("safe")["backup"] == "needs-reattach"


def test_a_check_needs_no_machine_and_tells_a_wrong_code_from_damage(world, backed_up, laptop, secret):
    report = laptop.run("backup", "--check", backed_up.full, *secret(backed_up.code)).expect("backup")
    assert (report["owner"], report["safes"], report["items"]) == ("ana", 1, len(STOCK))
    content = backed_up.full.read_bytes()
    assert not any(word in content for word in (SAFE.encode(), b"letter.txt", b"PSAFEITM"))

    typo = laptop.start("restore", backed_up.full, *secret(mistyped(backed_up.code)))
    assert "mistyped" in typo.failure(Status.WRONG_PASSPHRASE)
    copy = world.folder / "copy"
    for damaged, words in [
        (content[:-1], "cut short or altered"),
        (content[:100_000] + bytes(8) + content[100_008:], "cut short or altered"),
        (content[:9] + b"\x02" + content[10:], "cut short or altered"),
        (content[:9] + b"\x04" + content[10:], "newer"),
        (b"", "not a pairsafe backup"),
    ]:
        copy.write_bytes(damaged)
        assert words in laptop.start("restore", copy, *secret(backed_up.code)).failure(Status.DAMAGED)
    assert not laptop.home.exists()


def test_bad_cards_are_named(backed_up, laptop, secret):
    first, second, third = backed_up.cards
    stray = re.findall(r"C323\S+", backed_up.sheet)[0]
    for lines, words in [
        ([first, mistyped(second)], "Card 2 on line 2 is mistyped"),
        ([first, stray], f"Card 3 of set {stray[5:9]} is from another set"),
        ([first, first], "Card 1 was given twice"),
        ([third], "1 more card"),
    ]:
        check = laptop.start("backup", "--check", backed_up.keys, *secret(*lines))
        assert words in check.failure(Status.WRONG_PASSPHRASE)
    files = [*secret(stray, name="a"), *secret(first, name="b"), *secret(third, name="c")]
    laptop.run("backup", "--check", backed_up.keys, *files).expect("notice", code="other-set")


def test_printed_cards_can_be_read_back_as_text_and_scanned(world, backed_up, laptop, secret):
    assert not laptop.run("backup", "--check", backed_up.keys, *secret(backed_up.sheet)).seen("notice")
    rows = [row for row in backed_up.sheet.split("- - -")[0].split("\n") if re.fullmatch("[ █▀▄]{20,}", row)]
    lines = [
        bytes(0 if cell in ink else 255 for cell in row for _ in range(PIXELS)) for row in rows for ink in ("█▀", "█▄")
    ]
    picture = world.folder / "card.pgm"
    picture.write_bytes(
        b"P5 %d %d 255\n" % (len(lines[0]), len(lines) * PIXELS) + b"".join(line * PIXELS for line in lines)
    )
    scanned = subprocess.check_output(["zbarimg", "--quiet", "--raw", "--nodbus", picture], text=True)
    assert scanned.startswith("C123-")
    assert scanned in backed_up.sheet


def test_a_person_is_shown_the_code_once_and_can_type_cards(world, backed_up, ana, laptop):
    terminal = ana.terminal("backup", world.folder / "new", "--new-code", "--passphrase-file", ana.passphrase_file)
    code = terminal.expect(CODE)[0]
    terminal.reply("written it down.", "")
    assert terminal.wait() == Status.DONE
    assert code not in terminal.screen

    terminal = laptop.terminal("backup", "--check", backed_up.keys)
    terminal.reply("Code or card:", code)
    terminal.reply(r"(?s)\AType[^:]*Code or card:", backed_up.cards[1].lower())
    terminal.reply("needed.\nNext card:", mistyped(backed_up.cards[0]))
    terminal.reply(r"(?s)Card 1 is mistyped.*Next card:", backed_up.cards[0])
    assert terminal.wait() == Status.DONE
    assert "does not open this backup" in terminal.screen
    assert "The backup is whole" in terminal.screen


def test_a_passphrase_of_ones_own_and_pipes(ana, laptop, secret):
    own = secret("the lighthouse keeper's second cat")
    assert piped(ana, "backup", "-", "--own-passphrase", *own).returncode == Status.DONE
    later = piped(ana, "backup", "/dev/stdout")
    assert "only a recovery code" in ana.start("cards").failure(Status.FAILED)
    assert piped(laptop, "restore", "-", *own, input=later.stdout).returncode == Status.DONE
    assert laptop.item_files().keys() == ana.item_files().keys()
    assert not list(laptop.home.glob("backup*"))
    wrong = piped(laptop, "backup", "--check", "-", *secret("not that one at all"), input=later.stdout)
    assert wrong.returncode == Status.WRONG_PASSPHRASE


def test_only_a_whole_backup_replaces_only_ones_own(world, backed_up, ana):
    folder = world.folder / "stick"
    folder.mkdir()
    (folder / "thesis").write_text("years of work")
    shutil.copy(backed_up.full, folder / "backup")
    before = read_tree(folder)
    assert "left alone" in ana.start("backup", folder / "thesis").failure(Status.FAILED)
    assert "full backup" in ana.start("backup", folder / "backup", "--keys-only").failure(Status.FAILED)
    cut = piped(
        ana, "backup", folder / "backup", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000,) * 2)
    )
    assert cut.returncode != Status.DONE
    assert read_tree(folder) == before

    ana.run("backup", folder / "backup")
    assert read_tree(folder).keys() == before.keys()
    assert read_tree(folder) != before
    known = ana.run("destroy", SAFE, "--yes").seen("known-backup")
    assert [backup["path"] for backup in known] == list(map(str, [folder / "backup", backed_up.keys, backed_up.full]))


def test_a_bad_sector_does_not_cost_the_half_nor_a_poorer_backup_the_items(world, backed_up, laptop, secret):
    code, rotten = secret(backed_up.code), shutil.copy(backed_up.full, world.folder / "rotten")
    flip_a_bit(rotten)
    assert "--keys-only" in laptop.start("restore", rotten, *code).failure(Status.DAMAGED)
    laptop.run("restore", rotten, "--keys-only", *code)
    assert laptop.halves()
    good = shutil.copy(backed_up.full, world.folder / "good")
    assert "have not reached" in laptop.start("backup", good).failure(Status.FAILED)
    assert good.read_bytes() == backed_up.full.read_bytes()


def test_a_later_backup_with_a_drop_is_not_replaced_and_restores_it(world, backed_up, ana, laptop, secret):
    ben, earlier, later = world.copy(backed_up.ben), world.copy(ana, "earlier"), world.folder / "later"
    with visit(ana, ben):
        pass
    (world.folder / "ticket").write_text("seat 12")
    ana.run("drop", SAFE, world.folder / "ticket")
    ana.run("backup", later, *secret(backed_up.code))
    assert "later state" in earlier.start("backup", later).failure(Status.FAILED)

    laptop.run("restore", later, *secret(backed_up.code))
    with visit(laptop, ben, f"open {SAFE} --allow inbox", words="new-machine") as (laptops, _):
        laptops.do("inbox accept")
        assert laptops.items().keys() == {*STOCK, "ticket"}


def test_the_secret_changes_only_when_asked(world, backed_up, ana, secret):
    other = ana.start("backup", world.folder / "new", *secret("quite another secret than the code"))
    assert "not the secret" in other.failure(Status.WRONG_PASSPHRASE)
    ana.run("backup", world.folder / "new", "--new-code", "--keys-only")
    old = shutil.copy(backed_up.full, world.folder / "old")
    assert "still needs that one" in ana.start("backup", old).failure(Status.FAILED)


def test_a_block_device_is_refused(world, ana):
    try:
        # No driver has the number 0.
        os.mknod(world.folder / "disk", stat.S_IFBLK | 0o600, 0)
    except PermissionError:
        pytest.skip("making a device node needs root")
    assert "block device" in ana.start("backup", world.folder / "disk").failure(Status.USAGE)


def test_a_restore_mends_what_is_damaged(world, backed_up, ana, secret):
    before = {name: path.read_bytes() for name, path in ana.item_files().items()}
    first, second, _ = ana.item_files().values()
    flip_a_bit(first)
    second.unlink()
    good = shutil.copy(backed_up.full, world.folder / "backup")
    assert "2 items" in ana.start("backup", good).failure(Status.DAMAGED)
    assert good.read_bytes() == backed_up.full.read_bytes()
    assert (world.folder / "backup.2").exists()
    flip_a_bit(ana.halves()[0])
    assert ana.run("restore", backed_up.full, *secret(backed_up.code)).expect("restored")["items"] == 2
    assert all(ana.item_files()[name].read_bytes() == content for name, content in before.items())
    ana.run("verify")


def test_removed_items_come_back_when_both_say_yes(world, backed_up, ana, secret):
    ben = world.copy(backed_up.ben)
    letter = min(ben.item_files().values(), key=lambda path: path.stat().st_size)
    ben.run("remove", SAFE, letter.name)
    ana.run("restore", backed_up.full, "--removed", *secret(backed_up.code))
    anas, bens = runs = opened(ana, ben)
    assert "letter.txt" in anas.answer("restore")["text"]
    assert "letter.txt" in bens.answer("restore")["text"]
    assert anas.expect("revived")["items"] == 1
    export(anas, bens, ".", world.folder / "out")
    part(runs)
    assert read_tree(world.folder / "out") == STOCK


@pytest.mark.unsanitized("a bound on memory")
def test_a_large_item_takes_no_more_memory(world, backed_up, ana, laptop, secret):
    ben = world.copy(backed_up.ben)
    ana.run("backup", world.folder / "backup")
    with visit(ana, ben) as (anas, _):
        anas.do(f"add {quoted(write_large(world.folder / 'film.bin', 96))}")
    assert "lacks the changes" in ana.text("list", "--passphrase-file", ana.passphrase_file).stdout

    def resident(process):
        with open(f"/proc/{process.pid}/statm") as figures:
            return int(figures.read().split()[1]) * resource.getpagesize()

    def start(machine, *arguments, **options):
        command = [world.program, *arguments, "--passphrase-file", machine.passphrase_file]
        process = subprocess.Popen(command, env=machine.environment, **options)
        world.cleanup.callback(process.kill)
        return process

    # The pipes hold both programs still near the end of the stream, long after the passphrase has been stretched.
    writer = start(ana, "backup", "-", stdout=subprocess.PIPE)
    reader = start(laptop, "restore", "-", *secret(backed_up.code), stdin=subprocess.PIPE)
    with writer.stdout as source, reader.stdin as sink:
        for _ in range(90):
            sink.write(source.read(MIB))
        assert max(resident(writer), resident(reader)) < 64 * MIB
        shutil.copyfileobj(source, sink)
    assert [writer.wait(PATIENCE), reader.wait(PATIENCE)] == [Status.DONE, Status.DONE]
    assert laptop.item_files().keys() == ana.item_files().keys()
