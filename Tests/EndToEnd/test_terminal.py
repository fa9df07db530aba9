"""People at a terminal."""

import re

import pytest
from harness.couple import SAFE, quoted
from harness.files import STOCK, read_tree, write_tree
from harness.run import Status
from harness.terminal import CONTROL_C, CONTROL_D, CONTROL_Z

PROMPT = f"{SAFE}>"
PASSPHRASE = r"(?i)passphrase[^\n]*:"
YES_OR_NO = r"\[y/N\]"


def at_terminals(machines, *arguments):
    routes = machines[0].world.routes()
    return [machine.terminal(*arguments, *route) for machine, route in zip(machines, routes, strict=True)]


def at_the_prompt(ana, ben):
    """Ana at a terminal, and Ben as a script."""
    listen, connect = ana.world.routes()
    anas = ana.terminal("open", "--passphrase-file", ana.passphrase_file, *listen)
    bens = ben.start("open", *connect)
    anas.expect(PROMPT + "$")
    bens.expect("opened")
    return anas, bens


@pytest.mark.unsanitized("a confined decoder")
@pytest.mark.parametrize("is_given_up", [False, True])
def test_a_guessable_passphrase_gets_advice_and_is_not_refused(world, is_given_up):
    ana, guessable = world.machine("ana"), "Jennifer1987"
    terminal = ana.terminal("init")
    terminal.reply(r"Your name.*:", "ana")
    terminal.reply(r"Choose a passphrase[^\n]*:", guessable)
    terminal.reply(r"(?s)could soon guess.*again:", "" if is_given_up else guessable)
    kept = "gravel otter mural quince lantern" if is_given_up else guessable
    if is_given_up:
        terminal.reply(r"Choose a passphrase[^\n]*:", kept)
        terminal.reply(r"again:", kept)
    assert terminal.wait() == Status.DONE
    assert terminal.output.count(b"could soon guess") == 1
    assert b"could not be rated" not in terminal.output
    terminal = ana.terminal("list")
    terminal.reply(PASSPHRASE, kept)
    assert terminal.wait() == Status.DONE


def test_the_first_five_minutes(world):
    machines = [world.machine("ana"), world.machine("ben")]
    terminals = at_terminals(machines, "pair")
    for machine, terminal in zip(machines, terminals, strict=True):
        terminal.reply(r"Your name.*:", machine.label)
        terminal.reply(r"Choose a passphrase[^\n]*:", machine.passphrase)
        terminal.reply(r"(?i)(again|repeat)[^\n]*:", machine.passphrase)
    words = [terminal.expect(r"must show:\s+(\w+) +(\w+) +(\w+)\s+Do they").groups() for terminal in terminals]
    assert words[0] == words[1]
    for terminal in terminals:
        terminal.reply(YES_OR_NO, "y")
    for terminal, machine, partner in zip(terminals, machines, ("ben", "ana"), strict=True):
        assert terminal.wait() == Status.DONE
        assert f"Paired with {partner}." in terminal.screen
        assert "pairsafe create" in terminal.screen
        assert machine.passphrase.encode() not in terminal.output

    anas, bens = terminals = at_terminals(machines, "create", SAFE)
    for machine, terminal in zip(machines, terminals, strict=True):
        terminal.reply(PASSPHRASE, machine.passphrase)
    anas.expect(f"{SAFE} is open with ben.")
    write_tree(machines[0].user_folder / "Pictures", STOCK)
    anas.reply(PROMPT, "add ~/Pictures/Rome")
    anas.reply(r"(?s)[Aa]dded.*" + PROMPT, "sync")
    anas.expect(r"(?is)> sync\n.*" + PROMPT + "$")
    bens.reply(PROMPT, "export colosseum.jpg ~/out")
    anas.reply(r"(?s)colosseum.*" + YES_OR_NO, "y")
    bens.reply(r"(?s)[Ee]xported.*" + PROMPT, "lock")
    assert read_tree(machines[1].user_folder / "out") == {"Rome/colosseum.jpg": STOCK["Rome/colosseum.jpg"]}

    for terminal, last_words in ((bens, "Locked."), (anas, "Locked: ben left.")):
        assert terminal.wait() == Status.DONE
        assert last_words in terminal.screen
        assert not re.search("Rome|colosseum", terminal.screen)
        assert terminal.modes_are_restored


@pytest.mark.parametrize("key", [CONTROL_C, CONTROL_D, CONTROL_Z], ids=["ctrl-c", "ctrl-d", "ctrl-z"])
def test_a_key_at_an_empty_prompt_locks_and_clears_the_screen(couple, key):
    anas, bens = at_the_prompt(*couple)
    anas.press("ls\r")
    anas.expect(r"(?s)letter\.txt.*" + PROMPT + "$")
    anas.press(key)
    bens.expect("locked", reason="partner-left")
    assert anas.wait() == Status.DONE
    assert "letter.txt" not in anas.screen
    assert anas.modes_are_restored


def test_ctrl_c_on_a_half_typed_line_only_drops_the_line(couple):
    anas, bens = at_the_prompt(*couple)
    anas.press("rm --yes letter.txt")
    anas.expect(r"letter\.txt$")
    anas.press(CONTROL_C)
    anas.reply(PROMPT, "ls")
    anas.expect(r"(?s)> ls\n.*letter\.txt")
    assert not bens.seen("locked")


def test_closing_the_terminal_locks(couple):
    anas, bens = at_the_prompt(*couple)
    anas.hang_up()
    bens.expect("locked", reason="partner-left")


def test_ctrl_c_at_the_passphrase_restores_the_terminal(couple):
    terminal = couple[0].terminal("list")
    terminal.expect(PASSPHRASE + "$")
    terminal.press(CONTROL_C)
    assert terminal.wait() != Status.DONE
    assert terminal.modes_are_restored


def test_the_partners_names_are_shown_as_text(world, couple):
    folder = write_tree(world.folder / "odd", {"a\x1b]0;title\x07b": b"", "c\u202ed": b"", "last": b""})
    anas, bens = at_the_prompt(*couple)
    bens.do(f"add {quoted(folder)}")
    bens.do("sync")
    anas.reply(PROMPT, "ls odd")
    anas.expect(r"(?s)last.*" + PROMPT + "$")
    assert "title" in anas.screen
    assert b"\x1b]0;" not in anas.output
    assert "\u202e".encode() not in anas.output


def test_no_color_means_no_colour(couple):
    ana, ben = couple
    ana.environment["NO_COLOR"] = "1"
    anas, _ = at_the_prompt(ana, ben)
    anas.press("ls\rfrobnicate\r")
    anas.expect(r"(?s)frobnicate.*help.*" + PROMPT + "$")
    assert not re.search(rb"\x1b\[[\d;]*[349]\dm", anas.output)
