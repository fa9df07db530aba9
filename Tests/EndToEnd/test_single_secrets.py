"""get and copy."""

import os
import subprocess

import pytest
from harness.couple import SAFE, opened, part, quoted, visit
from harness.files import STOCK, wait_until, write_tree
from harness.run import PATIENCE, Status, select


def get(ana, ben, item, safe=SAFE, answer="yes"):
    """Returns how Ana's command ended, and Ben's run."""
    listen, connect = ana.world.routes()
    bens = ben.start("open", safe, *connect)
    command = [ana.program, "get", safe, item, "--passphrase-file", ana.passphrase_file, *listen]
    with subprocess.Popen(command, env=ana.environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        if answer:
            bens.answer("export", answer)
        output = process.communicate(timeout=PATIENCE)[0]
    assert bens.wait() == Status.DONE
    assert len(bens.seen("ask")) == (1 if answer else 0)
    return process.returncode, output


def test_get_prints_the_exact_bytes_or_nothing(couple):
    assert get(*couple, "colosseum.jpg") == (Status.DONE, STOCK["Rome/colosseum.jpg"])
    assert get(*couple, "letter.txt", answer="no") == (Status.REFUSED, b"")
    for name in "nonesuch", "Rome":
        assert get(*couple, name, answer=None) == (Status.FAILED, b"")
    with visit(*couple) as (anas, _):
        exported = [line["name"] for line in select(anas.do("log"), "log", action="exported")]
        assert exported == ["Rome/colosseum.jpg"]
        anas.do("policy export off")
    assert get(*couple, "letter.txt", answer=None) == (Status.REFUSED, b"")
    assert "--json" in couple[0].start("get", SAFE, "letter.txt").failure(Status.USAGE)


def test_get_asks_once_in_a_strict_safe_and_gives_a_terminal_only_text(world, partners):
    ana, ben = partners
    folder = write_tree(world.folder / "keys", {"root": b"-----BEGIN\tKEY\r\nabc\n", "trap": b"\x1b]0;owned\x07"})
    with visit(ben, ana, "create keys --strict") as (bens, _):
        bens.do(f"add {quoted(folder)}/*")
        bens.do("policy reads 0")
    assert get(ana, ben, "root", safe="keys") == (Status.DONE, (folder / "root").read_bytes())
    for item, status, shown in ("root", Status.DONE, "abc"), ("trap", Status.FAILED, "not a short, plain text"):
        listen, connect = world.routes()
        ben.start("open", "--allow", "export", *connect)
        screen = ana.terminal("get", "keys", item, "--passphrase-file", ana.passphrase_file, *listen)
        assert screen.wait() == status
        assert shown in screen.screen
        assert b"owned" not in screen.output


@pytest.fixture
def clipboard(world, couple):
    """Gives Ana an X server of this test's own. Returns a function that pastes."""
    announced, announcer = os.pipe()
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", str(announcer), "-noreset", "-nolisten", "tcp"], pass_fds=[announcer]
    )
    os.close(announcer)
    with open(announced) as number:
        display = couple[0].environment["DISPLAY"] = ":" + number.readline().strip()

    def paste(target="UTF8_STRING"):
        command = ["xclip", "-display", display, "-selection", "clipboard", "-out", "-target", target]
        return subprocess.run(command, capture_output=True, timeout=PATIENCE).stdout

    yield paste
    server.terminate()
    server.wait()


def is_soon_empty(clipboard):
    """Gives up long before the clipboard would clear by itself."""
    return any(clipboard() == b"" for _ in range(200))


def test_copy_is_an_export_that_is_marked_as_a_password_and_taken_back(couple, clipboard):
    anas, bens = opened(*couple)

    def copy(answer="yes"):
        anas.send("copy wifi")
        bens.answer("export", answer)
        assert anas.expect("done")["ok"] is (answer == "yes")

    anas.do("note wifi $'gr\\u00fcn 42\\n'")
    assert select(bens.do("copy letter.txt", ok=False), "error", code="no-clipboard")
    copy("no")
    assert clipboard() == b""
    copy()
    assert clipboard() == "grün 42".encode()
    assert b"x-kde-passwordManagerHint" in clipboard("TARGETS")
    assert clipboard("x-kde-passwordManagerHint") == b"secret"
    assert select(anas.do("log"), "log", action="exported", name="wifi")
    bens.do("policy export off")
    assert is_soon_empty(clipboard)
    assert select(anas.do("copy wifi", ok=False), "error", code="no-export")
    part([anas, bens])


def test_the_lock_clears_the_clipboard_while_the_program_still_runs(couple, clipboard):
    anas, bens = opened(*couple, f"open {SAFE} --reopen --allow export")
    anas.do("copy letter.txt")
    assert clipboard()
    bens.kill()
    anas.expect("locked")
    assert is_soon_empty(clipboard)
    assert anas.process.poll() is None


@pytest.mark.slow
def test_the_clipboard_clears_by_itself(couple, clipboard):
    with visit(*couple, f"open {SAFE} --allow export") as (anas, _):
        anas.do("copy letter.txt")
        assert clipboard()
        wait_until(lambda: clipboard() == b"")
        assert anas.items()
