"""Secrets, answers and scripts as people type and save them; Ctrl-C; two commands at once."""

import codecs
import os
import unicodedata

import pytest
from harness.couple import SAFE, meet, move, quoted, succeed, visit
from harness.files import MIB, STOCK, wait_until, write_large, write_tree
from harness.run import Status
from harness.terminal import CONTROL_C

PASSPHRASE = r"(?i)passphrase[^\n]*:"
YES_OR_NO = r"\[y/N\]"
PROMPT = f"{SAFE}>"


def at_terminal(machine, *arguments):
    return machine.terminal(*arguments, "--passphrase-file", machine.passphrase_file)


def interrupt(terminal, pattern):
    terminal.expect(pattern)
    terminal.press(CONTROL_C)
    assert terminal.wait() == Status.FAILED
    assert terminal.modes_are_restored


def test_a_typed_passphrase_matches_a_saved_one(world):
    ana = world.machine("ana")
    ana.passphrase_file.write_text("café au lait\r\n", encoding="utf-16")
    ana.run("init")
    ana.environment["LANG"] = "C"
    terminal = ana.terminal("list")
    terminal.reply(PASSPHRASE, unicodedata.normalize("NFD", "café au lait") + "é\x7f")
    assert terminal.wait() == Status.DONE


def test_answers_in_any_case(world, strangers):
    listen, connect = world.routes()
    anas, bens = at_terminal(strangers[0], "pair", *listen), strangers[1].start("pair", *connect)
    bens.send(" Y\r")
    anas.reply(YES_OR_NO, "Yes ")
    succeed([anas, bens])


@pytest.mark.parametrize(
    ("mark", "encoding", "line_end"),
    [
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\n"),
    ],
    ids=["notepad", "powershell", "big-endian"],
)
def test_a_script_saved_on_another_system(couple, mark, encoding, line_end):
    write_tree(couple[0].user_folder, {"café 上🙂": b""})
    anas, _ = meet(couple[0], "open", couple[1])
    lines = ["add 'café 上🙂'", "", "# tidy up", "\trm letter.txt ", "YES", "ls"]
    anas.process.stdin.write(mark + line_end.join(lines).encode(encoding))
    assert anas.finish() == Status.DONE
    assert {item["name"] for item in anas.seen("item")} == {*STOCK, "café 上🙂"} - {"letter.txt"}


@pytest.mark.parametrize("answered", range(3))
def test_ctrl_c_while_setting_up_makes_nothing(world, answered):
    ana = world.machine("ana")
    questions = [r"Your name.*:", r"Choose a passphrase[^\n]*:", r"(?i)(again|repeat)[^\n]*:"]
    terminal = ana.terminal("init")
    for question in questions[:answered]:
        terminal.reply(question, "long enough to do")
    interrupt(terminal, questions[answered] + "$")
    assert ana.stored() == {}


def test_ctrl_c_while_waiting_confirming_or_typing_a_code_changes_nothing(world, couple):
    ana, _ = couple
    before = ana.stored()
    interrupt(at_terminal(ana, "open", *world.routes()[0]), r"(?i)waiting|looking")
    interrupt(at_terminal(ana, "destroy", SAFE), r"(?is)type.*:$")
    interrupt(at_terminal(ana, "move", "send", *world.routes()[1]), r"(?is)code.*[:?]$")
    assert ana.stored() == before


def test_ctrl_c_at_the_words_tells_the_other(world, strangers):
    ana, ben = strangers
    before = ana.stored(), ben.stored()
    listen, connect = world.routes()
    anas, bens = at_terminal(ana, "pair", *listen), ben.start("pair", *connect)
    bens.send("yes")
    interrupt(anas, YES_OR_NO + "$")
    assert bens.wait() == Status.REFUSED
    assert (ana.stored(), ben.stored()) == before


def test_ctrl_c_cancels_a_command_and_leaves_the_safe_open(world, couple):
    ana, ben = couple
    os.truncate(write_tree(ana.user_folder, {"film": b""}) / "film", 4096 * MIB)
    listen, connect = world.routes()
    anas, bens = at_terminal(ana, "open", *listen), ben.start("open", *connect)
    anas.reply(PROMPT, "rm letter.txt")
    anas.reply(r"trash.*\[Y/n\]", "n")
    anas.expect(YES_OR_NO + "$")
    anas.press(CONTROL_C)
    anas.reply(PROMPT, "export letter.txt out")
    bens.expect("ask", topic="export")
    anas.press(CONTROL_C)
    anas.reply(r"(?s)> export.*" + PROMPT, "add film")
    bens.expect("progress", activity="partner-adding")
    anas.press(CONTROL_C)
    anas.reply(r"(?s)> add.*" + PROMPT, "lock")
    bens.expect("locked", reason="partner-left")
    anas.wait()
    assert anas.modes_are_restored
    assert not (ana.user_folder / "out").exists()
    assert len(ana.item_files()) == len(STOCK)
    assert sum(path.stat().st_size for path in ana.home.rglob("*")) < MIB


def test_ctrl_c_during_a_move_tells_the_other_and_the_move_can_finish(world, couple):
    ana, ben = couple
    laptop = world.machine("laptop")
    with visit(ana, ben) as (anas, _):
        anas.do(f"add {quoted(write_large(world.folder / 'film', 128))}")
    listen, connect = world.routes()
    receiver, sender = laptop.start("move", "receive", *listen), at_terminal(ana, "move", "send", *connect)
    sender.reply(r"(?is)code.*[:?]", receiver.expect("code")["code"])
    wait_until(lambda: any(laptop.home.glob("*/safes/*/incoming/*")))
    interrupt(sender, ".")
    assert receiver.finish() in (Status.FAILED, Status.REFUSED)
    assert ana.safes() == {SAFE: "moving"}
    move(ana, laptop)
    assert laptop.item_files().keys() == ben.item_files().keys()


def test_of_two_inits_at_once_exactly_one_wins(world):
    first = world.machine("first")
    second = world.machine("second")
    second.environment["PAIRSAFE_HOME"] = str(first.home)
    runs = {machine: machine.start("init") for machine in (first, second)}
    (winner,) = [machine for machine, run in runs.items() if run.finish() == Status.DONE]
    winner.run("list")
