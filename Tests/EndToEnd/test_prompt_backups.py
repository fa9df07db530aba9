"""Backups at the prompt, the weekly reminder, and what a backup does not cover."""

import os
import threading
import time

import pytest
from harness.couple import SAFE, opened, part, quoted, visit
from harness.files import STOCK, write_tree
from harness.keys import HomeKeys
from harness.memory import can_trace, find_in_memory
from harness.run import Status, select
from harness.terminal import CONTROL_C
from test_guards import DAY, DECOY, DURESS, PIN, WRONG_PIN, file_of, set_secret, strikes

CODE = r"(?:\w{4}-){8}\w{4}"
PROMPT = f"{SAFE}>"


def reminders(run):
    return [notice["backup"] for notice in run.seen("notice", code="backup-reminder")]


def age_the_reminder(machine, days):
    [stamp] = machine.home.glob("*/reminded-*")
    stamp.rename(stamp.with_name(f"reminded-{int(stamp.name.split('-')[1]) - days * DAY}"))


def through_a_pipe(machine):
    """Makes the passphrase file a pipe that gives it once."""
    text, machine.passphrase_file = machine.passphrase, machine.folder / "pipe"
    os.mkfifo(machine.passphrase_file)
    threading.Thread(target=machine.passphrase_file.write_text, args=[text], daemon=True).start()
    return text


def test_a_script_backs_up_an_open_safe_and_learns_what_that_lacks_later(world, couple):
    ana, ben = couple
    file, later = world.folder / "ana.backup", write_tree(world.folder / "later", {"new.txt": b"new"})
    with visit(ana, ben) as (anas, bens):
        events = anas.do(f"backup {quoted(file)}")
        code = ("--secret-file", file_of(ana, select(events, "recovery-code")[0]["code"]))
        assert select(events, "backed-up", items=len(STOCK), damaged=0)
        assert select(anas.do(f"backup --check {quoted(file)}"), "backup", uncovered=0)
        bens.do(f"add {quoted(later)}")
        bens.do("mv letter.txt renamed.txt")
        bens.do("sync")
        events = anas.do(f"backup --check {quoted(file)}")
        assert select(events, "coverage", safe=SAFE, half="held", uncovered=1, changes=1)
        [named] = select(events, "uncovered")
        assert named["name"] == "later/new.txt"
        for refused in ("-", "/dev/stdout", f"{quoted(file)} --check --keys-only"):
            assert select(anas.do(f"backup {refused}", ok=False), "error", code="usage")

    before = ana.stored()
    ana.passphrase_file = world.folder / "never read"
    [unnamed] = ana.run("backup", "--check", file, *code).seen("uncovered")
    assert (unnamed["id"], "name" in unnamed) == (named["id"], False)
    assert abs(unnamed["arrived"] - time.time()) < DAY
    assert ana.stored() == before

    laptop = world.machine("laptop")
    assert not laptop.run("backup", "--check", file, *code).seen("coverage")
    laptop.run("restore", file, *code)
    with visit(laptop, ben, words="new-machine") as (laptops, bens):
        laptops.do("sync")
        assert laptops.items() == bens.items()


def test_what_the_partner_changes_during_a_backup_is_no_damage(world, couple):
    ana, ben = couple
    many = write_tree(world.folder / "many", {f"{number}": os.urandom(200_000) for number in range(60)})
    with visit(ana, ben) as (anas, bens):
        bens.do(f"add {quoted(many)}")
        bens.do("sync")
        for number in range(30):
            bens.send(f"rm --yes many/{number}", f"mv many/{number + 30} moved/{number}", f"mv moved/{number} {number}")
        for number in range(4):
            anas.do(f"backup {quoted(world.folder)}/{number}.backup")
        for _ in range(90):
            assert bens.expect("done")["ok"]
        anas.do("verify")
        anas.do(f"backup --check {quoted(world.folder)}/1.backup")
        assert len(anas.items()) == len(STOCK) + 30


def test_a_backup_takes_waiting_drops_and_a_check_tells_of_a_rekey_and_a_new_safe(world, couple):
    ana, ben = couple
    file = quoted(world.folder / "ana.backup")
    ana.run("drop", SAFE, ana.passphrase_file)
    with visit(ana, ben, second_command="open --allow inbox") as (anas, bens):
        anas.answer("inbox", "no")
        bens.expect("notice", code="inbox")
        code = select(anas.do(f"backup {file}"), "recovery-code")[0]["code"]
        anas.send("inbox accept")
        assert anas.expect("done")["ok"]
        anas.send("rekey")
        for run in (anas, bens):
            run.answer("rekey")
        assert anas.expect("done")["ok"]
    with visit(ana, ben, "create second --strict") as (anas, _):
        anas.do(f"add {quoted(ana.passphrase_file)}")
        inside = select(anas.do(f"backup --check {file}"), "coverage")
        assert select(anas.do(f"backup {file}.2"), "backed-up", safes=2, items=len(STOCK) + 2)
    secret = "--secret-file", file_of(ana, code)
    outside = ana.run("backup", "--check", world.folder / "ana.backup", *secret).seen("coverage")
    for gaps in (inside, outside):
        assert sorted((gap["half"], gap["uncovered"]) for gap in gaps) == [("absent", 1), ("rekeyed", 1)]
    laptop = world.machine("laptop")
    laptop.run("restore", world.folder / "ana.backup", *secret)
    assert len(list(laptop.home.glob("*/safes/*/inbox/items/*"))) == 1


def test_an_opening_reminds_once_a_week_while_the_backup_is_missing_or_stale(world, partners):
    ana, ben = partners

    def visit_and(*commands, opening=f"open {SAFE}"):
        with visit(ana, ben, opening, "open --allow create") as runs:
            for command in ("status", *commands):
                runs[0].do(command)
        return reminders(runs[0]), reminders(runs[1])

    assert visit_and(opening=f"create {SAFE}") == ([], [])
    assert visit_and() == (["none"], ["none"])
    age_the_reminder(ana, 6)
    assert visit_and(f"backup {quoted(world.folder / 'file')}") == ([], [])
    age_the_reminder(ana, 2)
    age_the_reminder(ben, 8)
    assert visit_and(f"add {quoted(ana.passphrase_file)}") == ([], ["none"])
    assert visit_and() == (["items-changed"], [])


def test_a_person_gives_their_secrets_again_and_cannot_lose_the_code_to_a_lock(world, couple):
    ana, ben = couple
    keys, file = HomeKeys(ana), world.folder / "ana.backup"
    set_secret(ana, "decoy set", DECOY)
    set_secret(ana, "pin set", PIN)
    passphrase = through_a_pipe(ana)

    def at_the_code(*options):
        listen, connect = world.routes()
        anas, bens = ana.terminal("open", *options, *listen), ben.start("open", *connect)
        if not options:
            anas.reply("Passphrase:", passphrase)
        anas.reply("PIN:", PIN)
        anas.reply(PROMPT, f"backup {quoted(file)}")
        anas.reply("Passphrase:", DECOY)
        anas.reply(r"(?s)not this machine's passphrase.*Passphrase:", passphrase + "é\x7f")
        anas.reply("PIN:", WRONG_PIN)
        anas.expect(r"(?s)not this machine's PIN.*PIN:$")
        assert strikes(ana) == 2
        anas.press(PIN + "\r")
        anas.expect("characters:$")
        return anas, bens, anas.expect(CODE)[0]

    anas, bens, unused = at_the_code("--passphrase-file", ana.passphrase_file)
    bens.finish()
    anas.expect("was not confirmed")
    anas.wait()
    assert not file.exists()
    assert unused not in anas.screen

    anas, bens, code = at_the_code()
    assert code != unused
    anas.press("no\r")
    anas.reply(r"(?s)are not its last.*give up:", code[-4:].lower())
    anas.expect(rf"(?s)Backed up 1 safe.*{PROMPT}$")
    assert code not in anas.screen
    assert not any(secret.encode() in anas.output for secret in (passphrase, DECOY, PIN))
    if can_trace() and not any("ASAN" in name for name in ana.environment):
        secrets = {"share key": keys.share, "root": keys.root, "passphrase": keys.passphrase}
        assert find_in_memory(anas, secrets) == {}
    anas.press(f"backup --check {quoted(file)}\r")
    anas.expect("Passphrase:$")
    anas.press("half of it" + CONTROL_C)
    anas.reply(rf"(?s)Cancelled.*{PROMPT}", "lock")
    assert (b"half of it" in anas.output, strikes(ana)) == (False, 0)
    assert anas.wait() == Status.DONE
    world.machine("laptop").run("backup", "--check", file, "--secret-file", file_of(ana, code))


@pytest.mark.parametrize("case", ["pipe", "duress"])
def test_a_script_whose_passphrase_is_gone_or_is_the_duress_one_gets_no_backup(world, couple, case):
    ana, ben = couple
    file = world.folder / "ana.backup"
    if case == "pipe":
        through_a_pipe(ana)
        runs = opened(ana, ben)
        assert select(runs[0].do(f"backup {quoted(file)}", ok=False), "error", code="no-passphrase")
        part(runs)
    else:
        set_secret(ana, "duress set", DURESS)
        anas, _ = opened(ana, ben)
        ana.passphrase_file.write_text(DURESS)
        anas.send(f"backup {quoted(file)}")
        anas.expect("locked", reason="you")
        anas.wait()
        assert not ana.halves()
        assert ana.safes() == {}
    assert not file.exists()
