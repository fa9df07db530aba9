"""After a lock that the person did not ask for, nothing typed reaches their shell, and a cut add is accounted for."""

import os
import re
import shlex
import time

import pytest
from harness.couple import opened, quoted, visit
from harness.files import MIB, STOCK, wait_until, write_tree
from harness.slow import SlowLink
from harness.streams import PROMPT, at_the_prompt
from harness.terminal import CONTROL_C, CONTROL_D, CONTROL_Z, ESCAPE, Terminal
from harness.viewing import RIGHT

SHELL = "shell%"
FATAL = "rm Papers/x.pdf\r"
FILES = 40


class Desk:
    """Ana has opened the safe from a real shell, in a folder with a real Papers/x.pdf. Ben is a script."""

    def __init__(self, couple, *options):
        ana, ben = couple
        self.paper = write_tree(ana.user_folder, {"Papers/x.pdf": b"the only copy"}) / "Papers/x.pdf"
        self.terminal = Terminal(ana.label, ["bash", "--norc", "-i"], {**ana.environment, "PS1": f"{SHELL} "})
        ana.world.cleanup.callback(self.terminal.close)
        listen, connect = ana.world.routes()
        command = [ana.program, "open", "--passphrase-file", ana.passphrase_file, *listen, *options]
        self.terminal.reply(SHELL, shlex.join(map(str, command)))
        self.bens = ben.start("open", *connect)
        self.terminal.expect(PROMPT + "$")

    def ben_leaves(self):
        self.bens.send("lock")
        self.terminal.expect("Locked")

    def type_slowly(self, *keys):
        for key in keys:
            self.terminal.press(key)
            time.sleep(0.5)

    def shell_returns(self):
        """Waits until the shell has run all that it was given."""
        self.terminal.reply(SHELL, " echo $((6 * 7))")
        self.terminal.expect(rf"\n42\n{SHELL}$")


@pytest.mark.parametrize("reason", ["partner-left", "connection-lost", "idle"])
def test_a_command_typed_after_the_lock_goes_nowhere(couple, reason):
    desk = Desk(couple, *(["--idle", "0.03"] if reason == "idle" else []))
    if reason == "partner-left":
        desk.bens.send("lock")
    elif reason == "connection-lost":
        desk.bens.kill()
    desk.terminal.expect("Locked")
    desk.type_slowly(FATAL, ESCAPE)
    desk.shell_returns()
    assert desk.paper.exists()
    assert b"x.pdf" not in desk.terminal.output


def test_a_password_meant_for_a_note_goes_nowhere(couple):
    desk = Desk(couple)
    desk.terminal.reply(PROMPT, "note bank")
    desk.terminal.expect("Ctrl-D: save")
    desk.terminal.press("password: ")
    desk.ben_leaves()
    desk.type_slowly("hunter2\r", ESCAPE)
    desk.shell_returns()
    assert b"hunter2" not in desk.terminal.output


@pytest.mark.parametrize("key", [ESCAPE, CONTROL_C, CONTROL_D], ids=["esc", "ctrl-c", "ctrl-d"])
def test_a_key_gives_the_keyboard_back(couple, key):
    desk = Desk(couple)
    desk.ben_leaves()
    desk.type_slowly(FATAL, key)
    assert desk.paper.exists()
    # The keyboard is never quiet, so only the key can have ended it.
    wait_until(lambda: desk.type_slowly(" " + FATAL) or not desk.paper.exists())


def test_no_other_key_does(couple):
    desk = Desk(couple)
    desk.ben_leaves()
    desk.type_slowly("\r", RIGHT, CONTROL_Z, "\x1c", FATAL, ESCAPE)
    desk.shell_returns()
    assert desk.paper.exists()


def test_keys_are_swallowed_until_the_keyboard_has_been_quiet(couple):
    desk = Desk(couple)
    desk.ben_leaves()
    desk.type_slowly(*"\r" * 12, FATAL)
    desk.shell_returns()
    assert desk.paper.exists()


def test_ones_own_lock_swallows_nothing(couple):
    desk = Desk(couple)
    desk.terminal.reply(PROMPT, "lock")
    desk.terminal.expect("Locked")
    wait_until(lambda: desk.type_slowly(FATAL) or not desk.paper.exists())


@pytest.fixture
def shoot(world):
    """A folder that takes long enough to add that a test can step in."""
    folder = write_tree(world.folder / "shoot", {f"{number:02}": b"%d" % number for number in range(FILES)})
    for path in sorted(folder.iterdir())[8:]:
        os.truncate(path, 64 * MIB)
    return folder


def wait_for_some_of_it(ana):
    wait_until(lambda: len(ana.item_files()) > len(STOCK))


def missing(ana):
    return FILES + len(STOCK) - len(ana.item_files())


def told_at_an_opening(couple):
    anas, bens = opened(*couple)
    anas.do("status")
    anas.send("lock")
    for run in (anas, bens):
        run.wait()
    return [notice["message"] for notice in anas.seen("notice", code="unfinished-add")]


def test_a_cut_add_says_how_many_files_are_missing_at_the_lock_and_at_the_next_opening(world, couple, shoot):
    ana, _ = couple
    link = SlowLink(world, MIB)
    anas, bens = opened(*couple)
    anas.send(f"add {quoted(shoot)}")
    wait_for_some_of_it(ana)
    link.cut()
    for run in (anas, bens):
        run.wait()
    assert f"{missing(ana)} of {FILES} files" in anas.expect("notice", code="partly-added")["message"]
    (message,) = told_at_an_opening(couple)
    assert re.search(rf"\b{missing(ana)} of {FILES}\b", message)
    assert told_at_an_opening(couple) == []


def test_a_terminal_still_shows_it_once_the_safes_screen_is_gone(couple, shoot):
    ana, _ = couple
    anas, bens = at_the_prompt(*couple)
    anas.reply(PROMPT, f"add {quoted(shoot)}")
    wait_for_some_of_it(ana)
    bens.kill()
    anas.wait()
    assert re.search(rf"{missing(ana)}\s+of\s+{FILES}\s+files", anas.screen)


def test_the_next_opening_tells_of_an_add_that_was_killed(couple, shoot):
    ana, _ = couple
    anas, bens = opened(*couple)
    anas.send(f"add {quoted(shoot)}")
    wait_for_some_of_it(ana)
    anas.kill()
    bens.wait()
    (message,) = told_at_an_opening(couple)
    assert re.search(rf"\b{FILES}\b", message)


def test_an_add_that_finished_leaves_no_such_news(world, couple):
    with visit(*couple) as (anas, _):
        anas.do(f"add {quoted(write_tree(world.folder / 'few', {'a': b'a', 'b': b'b'}))}")
    assert not anas.seen("notice", code="partly-added")
    assert told_at_an_opening(couple) == []
