"""Setting a machine up, its passphrase, and the options of every command."""

import os
import re
import stat
import unicodedata

import pytest
from harness.couple import SAFE, visit
from harness.run import Status

COMMANDS = ["init", "pair", "create", "open", "sync", "list", "remove", "verify", "destroy", "unpair", "move"]


def test_version_and_help_need_no_home(world):
    ana = world.machine("ana")
    version, overview = ana.text("--version"), ana.text("--help")
    assert (version.returncode, overview.returncode) == (Status.DONE, Status.DONE)
    assert re.search(r"pairsafe \d+\.\d+", version.stdout)
    for command in [*COMMANDS, "passphrase"]:
        assert command in overview.stdout
        assert f"pairsafe {command}" in ana.text(command, "--help").stdout
    assert not ana.home.exists()


@pytest.mark.parametrize(
    "line",
    [
        "unheard-of",
        "list --unheard-of",
        "create",
        "open one two",
        "open --timeout soon",
        "open --idle -1",
        "open --allow everything",
        "open --listen 127.0.0.1:70000",
        "open --connect 127.0.0.1",
        "open --listen 127.0.0.1:0 --connect 127.0.0.1:1",
        "move sideways",
        "destroy",
    ],
)
def test_wrong_usage_is_explained_on_standard_error(world, line):
    result = world.machine("ana").text(*line.split())
    assert result.returncode == Status.USAGE
    assert result.stderr
    assert not result.stdout


def test_wrong_usage_is_an_event_in_json(world):
    world.machine("ana").start("create").failure(Status.USAGE)


def test_a_home_is_private(couple):
    ana, _ = couple
    assert stat.S_IMODE(ana.home.stat().st_mode) == 0o700
    assert [path for path in ana.home.rglob("*") if path.stat().st_mode & 0o077] == []


def test_the_home_comes_from_the_option_then_the_variable_then_xdg(world):
    ana = world.machine("ana")
    ana.environment["XDG_DATA_HOME"] = str(ana.folder / "data")
    ana.run("init", "--name", "ana", "--home", ana.folder / "chosen")
    assert (ana.folder / "chosen/key").exists()
    assert not ana.home.exists()
    del ana.environment["PAIRSAFE_HOME"]
    ana.run("init", "--name", "ana")
    assert (ana.folder / "data/pairsafe/key").exists()


def test_a_second_init_changes_nothing(couple):
    ana, _ = couple
    before = ana.stored()
    ana.start("init", "--name", "someone").failure(Status.FAILED)
    assert ana.stored() == before


def test_list_before_init_says_what_to_do(world):
    assert re.search("pair|init", world.machine("ana").start("list").failure(Status.FAILED))


def test_list_shows_partners_and_safes_as_plain_text(couple):
    ana, _ = couple
    result = ana.text("list", "--passphrase-file", ana.passphrase_file)
    assert result.returncode == Status.DONE
    assert "ben" in result.stdout
    assert SAFE in result.stdout
    assert "\x1b" not in result.stdout + result.stderr


def test_a_wrong_passphrase_opens_and_changes_nothing(world, couple):
    ana, _ = couple
    before = ana.stored()
    ana.passphrase_file.write_text("a guess\n")
    run = ana.start("open", SAFE, *world.routes()[0])
    assert "a guess" not in run.failure(Status.WRONG_PASSPHRASE)
    assert not run.seen("waiting")
    assert ana.stored() == before


def test_a_missing_passphrase_file_is_named(couple):
    ana, _ = couple
    ana.passphrase_file.unlink()
    assert str(ana.passphrase_file) in ana.start("list").failure(Status.FAILED)


def test_a_passphrase_can_come_through_a_pipe(couple):
    ana, _ = couple
    source, sink = os.pipe()
    os.write(sink, ana.passphrase.encode())
    os.close(sink)
    result = ana.text("list", "--passphrase-file", f"/dev/fd/{source}", pass_fds=[source])
    os.close(source)
    assert SAFE in result.stdout


def test_a_passphrase_is_the_same_however_it_was_saved(world):
    ana = world.machine("ana")
    ana.passphrase_file.write_bytes(unicodedata.normalize("NFC", "café au lait").encode())
    ana.run("init", "--name", "ana")
    ana.environment["LANG"] = "C"
    ana.passphrase_file.write_bytes(unicodedata.normalize("NFD", "café au lait\r\n").encode())
    ana.run("list")
    ana.passphrase_file.write_bytes("café  au lait".encode())
    ana.start("list").failure(Status.WRONG_PASSPHRASE)


def test_changing_the_passphrase_rewraps_the_key_and_nothing_else(couple):
    ana, ben = couple
    before = ana.stored()
    new_passphrase = ana.folder / "new-passphrase"
    new_passphrase.write_text("something better\n")
    ana.run("passphrase", "--secret-file", new_passphrase)
    assert {name for name, value in ana.stored().items() if before.get(name) != value} == {"key"}
    ana.start("list").failure(Status.WRONG_PASSPHRASE)
    ana.passphrase_file = new_passphrase
    with visit(ana, ben) as (anas, _):
        assert anas.items()


def test_a_second_command_is_told_who_holds_the_home_and_list_still_works(world, couple):
    ana, _ = couple
    ana.start("open", SAFE, *world.routes()[0]).expect("waiting")
    second = ana.start("destroy", SAFE, "--yes")
    assert ana.safes() == {SAFE: "ready"}
    assert "open" in second.failure(Status.FAILED)
    assert ana.halves()
