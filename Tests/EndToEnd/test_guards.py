"""The PIN, the lockout, duress, the decoy and the TPM."""

import struct
import time
from pathlib import Path

import pytest
from harness.couple import SAFE, meet, pair, visit
from harness.files import wait_until
from harness.keys import set_cost
from harness.run import Status
from harness.tpm import start_tpm

PIN, DURESS_PIN, WRONG_PIN = "480291", "736104", "905317"
DURESS, DECOY, WRONG = "under the gun", "nothing to see", "just a guess"
DAY = 86_400
REAL_COST = (256 * 1024, 3)


def file_of(machine, text):
    path = machine.folder / f"secret {text.encode().hex()}"
    path.write_text(text + "\n")
    return path


def set_secret(machine, command, text, *options):
    return machine.run(*command.split(), "--secret-file", file_of(machine, text), *options)


def listing(machine, passphrase=None, pin=None):
    """All that an attempt shows."""
    options = ["--passphrase-file", file_of(machine, passphrase or machine.passphrase)]
    result = machine.text("list", *options, *(["--pin-file", file_of(machine, pin)] if pin else []))
    return result.returncode, result.stdout, result.stderr


def refusal(run, status):
    run.failure(status)
    return run.seen("error")[0]["code"]


def strikes(machine):
    return struct.unpack_from(">I", (machine.home / "attempts").read_bytes(), 10)[0]


@pytest.fixture
def ana(couple):
    """At the real cost, so that a test can act while an attempt is being judged."""
    set_cost(couple[0], *REAL_COST)
    return couple[0]


def test_a_new_machine_has_the_real_cost(world):
    assert struct.unpack_from(">II", (world.person("cleo").home / "key").read_bytes(), 10) == REAL_COST


def test_weak_secrets_are_refused(world, strangers):
    new = world.machine("new")
    new.passphrase_file.write_text("password1\n")
    assert refusal(new.start("init"), Status.USAGE) == "weak-passphrase"
    assert not new.home.exists()
    ana, _ = strangers
    before = ana.stored()
    for text, code in [("123456", "weak-pin"), ("48029", "bad-pin")]:
        assert refusal(ana.start("pin", "set", "--secret-file", file_of(ana, text)), Status.USAGE) == code
    assert ana.stored() == before


def test_nothing_shows_or_changes_before_the_pin(world, couple):
    ana, _ = couple
    set_secret(ana, "pin set", PIN)
    before = ana.stored()
    wrong = ["--pin-file", file_of(ana, WRONG_PIN)]
    known, unknown = (ana.start("open", name, *wrong, *world.routes()[0]) for name in (SAFE, "other"))
    assert refusal(known, Status.WRONG_PASSPHRASE) == refusal(unknown, Status.WRONG_PASSPHRASE) == "wrong-pin"
    assert known.events == unknown.events
    assert refusal(ana.start("destroy", "--all", "--yes"), Status.USAGE) == "no-pin"
    assert ana.stored() == before

    cleared = ana.run("pin", "clear", "--pin-file", file_of(ana, PIN))
    assert cleared.expect("notice", code="failed-attempts")["count"] == 2
    assert [abs(event["date"] - time.time()) < DAY for event in cleared.seen("failed-attempt")] == [True, True]
    assert ana.safes() == {SAFE: "ready"}


def test_a_person_sets_a_pin_and_may_mistype_it(ana):
    terminal = ana.terminal("pin", "set", "--passphrase-file", ana.passphrase_file)
    terminal.reply(r"six digits:", "111111")
    terminal.reply(r"(?s)too easy.*six digits:", PIN)
    terminal.reply(r"again:", PIN)
    assert terminal.wait() == Status.DONE
    terminal = ana.terminal("list")
    terminal.reply(r"Passphrase:", ana.passphrase)
    wait_until(lambda: strikes(ana) == 1)
    terminal.press(WRONG_PIN + "\r")
    terminal.reply(r"(?s)Try again.*PIN:", PIN)
    assert terminal.wait() == Status.DONE
    assert "1 failed attempt" in terminal.screen
    assert SAFE in terminal.screen
    assert not any(pin.encode() in terminal.output for pin in (PIN, WRONG_PIN))


@pytest.mark.unsanitized("libfaketime")
def test_neither_parallel_guesses_nor_a_kill_nor_the_date_dodge_the_lockout(ana):
    before, right = ana.stored(), ana.passphrase_file
    ana.passphrase_file = file_of(ana, WRONG)
    killed = ana.start("list")
    wait_until(lambda: strikes(ana) == 1)
    killed.kill()
    codes = [refusal(run, Status.WRONG_PASSPHRASE) for run in [ana.start("list") for _ in range(7)]]
    assert sorted(codes) == ["locked-out"] * 3 + ["wrong-passphrase"] * 4

    ana.passphrase_file = right
    library = next(Path("/usr/lib").glob("**/faketime/libfaketimeMT.so.1"))
    ana.environment |= {"LD_PRELOAD": str(library), "FAKETIME": "+1d", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
    assert "seconds" in ana.start("list").failure(Status.WRONG_PASSPHRASE)
    assert ana.stored() == before


def test_a_home_that_cannot_count_judges_nothing(couple):
    ana, _ = couple
    ana.obey_permissions()
    (ana.home / "attempts").chmod(0o400)
    assert listing(ana) == listing(ana, WRONG)
    assert "--home" in ana.start("list").failure(Status.FAILED)


def test_the_duress_passphrase_looks_like_an_empty_machine(world, couple, prepared_strangers):
    ana, ben = couple
    wrong = listing(world.copy(ana, "unguarded"), WRONG)
    set_secret(ana, "duress set", DURESS)
    assert listing(world.copy(ana, "guarded"), WRONG) == wrong
    assert listing(ana, DURESS) == listing(world.copy(prepared_strangers[0], "empty"))
    assert listing(ana) == wrong

    ana.passphrase_file = file_of(ana, DURESS)
    anas, bens = meet(ana, "open", ben, "open --timeout 0.5")
    assert (anas.finish(), bens.finish()) == (Status.FAILED, Status.NOT_FOUND)
    assert not ana.halves()
    assert not ana.item_files()
    assert ben.halves()


def test_the_duress_pin_destroys_every_half_and_becomes_the_pin(couple):
    ana, _ = couple
    ana.run("pin", "set", "--pin-file", file_of(ana, PIN))
    set_secret(ana, "duress set --pin", DURESS_PIN, "--pin-file", file_of(ana, PIN))
    status, output, remarks = listing(ana, pin=DURESS_PIN)
    assert (status, output) == (Status.DONE, "")
    assert listing(ana, pin=DURESS_PIN) == (status, output, remarks)
    assert listing(ana, pin=PIN)[0] == Status.WRONG_PASSPHRASE
    assert not ana.halves()


def test_a_decoy_has_safes_of_its_own(world, couple, prepared_strangers):
    ana, _ = couple
    cleo = world.copy(prepared_strangers[1], "cleo")
    before, own = ana.stored(), ana.passphrase_file
    set_secret(ana, "decoy set", DECOY)
    ana.passphrase_file = file_of(ana, DECOY)
    pair(ana, cleo)
    with visit(ana, cleo, "create recipes"):
        pass
    assert ana.safes() == {"recipes": "ready"}

    ana.passphrase_file = own
    assert ana.safes() == {SAFE: "ready"}
    ana.run("decoy", "clear", "--yes")
    assert ana.stored() | {"key": before["key"]} == before
    assert listing(ana, DECOY)[0] == Status.WRONG_PASSPHRASE


def test_bound_keys_open_only_with_their_own_tpm(world):
    ana = world.machine("ana")
    ana.environment["TPM2TOOLS_TCTI"] = f"device:{world.folder}/none"
    assert refusal(ana.start("init", "--tpm"), Status.FAILED) == "no-tpm"
    ana.environment |= start_tpm(world)
    assert "swtpm:" in ana.run("init", "--tpm").expect("notice", code="tpm-added")["message"]
    thief = world.copy(ana, "thief")
    thief.environment |= start_tpm(world)
    status, _, remarks = listing(thief)
    assert (status, "another TPM" in remarks) == (Status.FAILED, True)
    assert listing(ana, WRONG)[0] == Status.WRONG_PASSPHRASE
    ana.run("tpm", "remove")
    ana.environment |= thief.environment | {"PAIRSAFE_HOME": str(ana.home)}
    ana.run("list")


def test_adding_a_tpm_takes_every_passphrase_and_keeps_each(world, couple):
    ana, _ = couple
    ana.environment |= start_tpm(world)
    set_secret(ana, "decoy set", DECOY)
    set_secret(ana, "duress set", DURESS)
    incomplete = ana.start("tpm", "add", "--secret-file", file_of(ana, DECOY))
    assert refusal(incomplete, Status.WRONG_PASSPHRASE) == "wrong-secret"
    set_secret(ana, "tpm add", f"{DECOY}\n{DURESS}")
    assert ana.safes() == {SAFE: "ready"}
    assert listing(ana, DECOY)[:2] == listing(ana, DURESS)[:2] == (Status.DONE, "")


def test_a_tpm_is_offered_where_there_is_one(world):
    ana = world.machine("ana")
    ana.environment |= start_tpm(world)
    terminal = ana.terminal("init", "--name", "ana", "--passphrase-file", ana.passphrase_file)
    terminal.reply(r"(?s)TPM.*\[y/N\]", "y")
    assert terminal.wait() == Status.DONE
    ana.environment |= start_tpm(world)
    assert refusal(ana.start("list"), Status.FAILED) == "other-tpm"
