"""The manual page and the shells' completions, which come from the same table as help."""

import json
import os
import re
import subprocess

import pytest
from harness.machine import World
from harness.run import Status
from harness.terminal import Terminal

# How each shell starts without anybody's settings, and loads the completions as it would once they are installed.
SHELLS = {
    "bash": (["bash", "--norc", "--noprofile"], "pairsafe", "source ../bash/pairsafe"),
    "zsh": (["zsh", "--no-rcs"], "_pairsafe", "fpath+=$PWD/../zsh; autoload compinit; compinit -uD"),
    # pyte would print the sequence with which fish 4 asks for kitty's keyboard protocol.
    "fish": (
        ["fish", "--no-config", "--features=no-keyboard-protocols"],
        "pairsafe.fish",
        "set fish_complete_path $PWD/../fish",
    ),
}
# What is typed before Tab, and the line after it.
COMPLETIONS = {
    "cre": "create",
    "mo": "move",
    "move rec": "move receive",
    "tpm rem": "tpm remove",
    "help move se": "help move send",
    "help brow": "help browse",
    "completions z": "completions zsh",
    "create holiday --str": "create holiday --strict",
    "list --passp": "list --passphrase-file",
    "list --str": "list --str",
    "move send --canc": "move send --cancel",
    "--home pair --connect 127.0.0.1:9 unp": "--home pair --connect 127.0.0.1:9 unpair",
    "open --allow export,mo": "open --allow export,mount",
    "backup tick": "backup ticket.pdf",
    "backup two": r"backup two\ words",
    "drop tick": "drop tick",
    "drop holiday --with ben first tick": "drop holiday --with ben first ticket.pdf",
    "open --with tick": "open --with tick",
    "open --passphrase-file tick": "open --passphrase-file ticket.pdf",
    "open --passphrase-file=tick": "open --passphrase-file=ticket.pdf",
    "open --home ti": "open --home tiles",
}


@pytest.fixture(scope="module")
def ana(program, tmp_path_factory):
    with World(program, tmp_path_factory.mktemp("manual")) as world:
        yield world.machine("ana")


@pytest.fixture(scope="module")
def usages(ana):
    """The synopsis of every command of the program, and of every command that only the prompt has."""

    def described(*topic):
        return [json.loads(line)["usage"] for line in ana.text("help", *topic, "--json").stdout.splitlines()]

    prompt = re.search(r"prompt:\n(.*?)\n\n", ana.text("help").stdout, re.DOTALL)[1]
    return described() + [usage for name in re.findall(r"\w+", prompt) for usage in described(name)]


def test_the_manual_renders_without_warnings_and_names_every_command_and_option(ana, usages):
    page = subprocess.run(
        ["man", "--warnings=w", "--local-file", "-"],
        input=ana.text("manual").stdout,
        env={**ana.environment, "MANWIDTH": "80"},
        capture_output=True,
        text=True,
    )
    assert (page.returncode, page.stderr) == (0, "")
    text = " ".join(page.stdout.split())
    assert len(usages) > 40
    assert [usage for usage in usages if usage not in text] == []
    for option in set(re.findall(r"--[a-z-]+", " ".join([*usages, ana.text("help").stdout]))):
        assert re.search(rf"^ +(-\w, )?{option}\b", page.stdout, re.MULTILINE), f"{option} is not explained"
    statuses = re.search(r"^EXIT STATUS$(.*?)^ENVIRONMENT$", page.stdout, re.MULTILINE | re.DOTALL)[1]
    assert re.findall(r"^ +(\d) ", statuses, re.MULTILINE) == [str(status.value) for status in Status]
    assert not ana.home.exists()


@pytest.mark.parametrize("line", ["manual", "completions zsh"])
def test_json_holds_the_same_text(ana, line):
    assert json.loads(ana.text(*line.split(), "--json").stdout)["text"] == ana.text(*line.split()).stdout


def test_an_unknown_shell_is_wrong_usage(ana):
    result = ana.text("completions", "csh")
    assert (result.returncode, result.stdout) == (Status.USAGE, "")
    assert "bash|zsh|fish" in result.stderr


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_options_and_files(world, shell):
    ana = world.machine("ana")
    command, file, loading = SHELLS[shell]
    (ana.folder / shell).mkdir()
    (ana.folder / shell / file).write_text(ana.text("completions", shell).stdout)
    (ana.user_folder / "tiles").mkdir()
    for name in ["ticket.pdf", "two words"]:
        (ana.user_folder / name).touch()
    # fish loads completions only for a command that exists.
    (ana.folder / "pairsafe").symlink_to(world.program)
    terminal = Terminal(shell, command, {**ana.environment, "PATH": f"{ana.folder}:{os.environ['PATH']}"})
    world.cleanup.callback(terminal.close)
    terminal.expect(r"[#$%>]$")
    terminal.press(f"{loading}; printf 'load%s\\n' ed\r")
    terminal.expect(r"loaded\n.*[#$%>]$")

    for number, (typed, expected) in enumerate(COMPLETIONS.items()):
        # The mark shows that Tab has been dealt with. No line is entered: Ctrl-U clears each.
        terminal.press(f"\x15pairsafe {typed}\t @{number}@")
        line = terminal.expect(rf"pairsafe (.*) @{number}@")[1]
        assert line.rstrip("/, ") == expected
