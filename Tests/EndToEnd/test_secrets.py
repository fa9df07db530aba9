"""What must not be left in memory, in a crash or on the wire."""

import os
import resource
import signal
import subprocess
from contextlib import contextmanager

import pytest
from harness.couple import export, opened, pair, quoted, visit
from harness.files import STOCK, files_below, noise, write_tree
from harness.keys import HomeKeys, derive
from harness.memory import find_in_memory, held_at_exit, needs_tracing, writable_memory
from harness.pictures import plain
from harness.run import PATIENCE, Run
from harness.terminal import ESCAPE
from harness.viewing import KITTY, PLAIN, SIXEL, viewing

# Repeated, so that any leftover of 32 bytes shows, wherever in the item it came from.
ADDED_LINE = b"kept in a drawer"
RECEIVED_LINE = b"under the stairs"


@pytest.fixture(scope="module")
def couples_secrets(prepared_couple):
    ana, ben = map(HomeKeys, prepared_couple)
    key = ana.safe_key(ben)
    secrets = {
        "own half": ana.half,
        "partner's half": ben.half,
        "safe key": key,
        "lists key": derive(key, ana.safe, "list"),
        "passphrase": ana.passphrase,
        "wrapping key": ana.wrapping,
        "root secret": ana.root,
        "added content": ADDED_LINE,
        "received content": RECEIVED_LINE,
        "stored content": STOCK["letter.txt"],
    }
    for item in prepared_couple[0].item_files():
        secrets[f"key of {item}"] = derive(key, bytes.fromhex(item), "item")
    return secrets


@needs_tracing
@pytest.mark.parametrize("reason", ["you", "partner-left", "connection-lost"])
@pytest.mark.unsanitized("reading all memory")
def test_no_secret_is_in_memory_after_a_lock(world, couple, couples_secrets, reason):
    files = write_tree(world.folder / "new", {"added": ADDED_LINE * 20_000, "received": RECEIVED_LINE * 20_000})
    anas, bens = opened(*couple)
    bens.do(f"add {quoted(files / 'received')}")
    bens.do("sync")
    for command in (f"add {quoted(files / 'added')}", f"add {quoted(files / 'added')}", "sync", "verify"):
        anas.do(command)
    export(anas, bens, "*", world.folder / "out")

    # The same search does find the key while it is needed, and what is no longer needed has gone already.
    while_open = find_in_memory(anas, couples_secrets)
    assert "safe key" in while_open
    assert not {"partner's half", "passphrase", "wrapping key", "root secret"} & while_open.keys(), while_open

    causes = {"you": lambda: anas.send("lock"), "partner-left": lambda: bens.send("lock"), "connection-lost": bens.kill}
    with held_at_exit(anas, causes[reason]):
        left = find_in_memory(anas, couples_secrets)
    anas.expect("locked", reason=reason)
    assert left == {}


@needs_tracing
@pytest.mark.parametrize("command", ["add", "import"])
@pytest.mark.unsanitized("reading all memory")
def test_no_content_is_in_memory_when_the_lock_follows_at_once(world, couple, command):
    """Any later work could happen to overwrite what this command left behind."""
    files = write_tree(world.folder / "new", {f"{number}.txt": ADDED_LINE * (20_000 + number) for number in range(8)})
    anas, _ = opened(*couple)
    anas.do(f"{command} {quoted(files)}")
    with held_at_exit(anas, lambda: anas.send("lock")):
        assert find_in_memory(anas, {"content": ADDED_LINE}) == {}


@needs_tracing
@pytest.mark.parametrize("answers", [PLAIN, SIXEL, KITTY], ids=["blocks", "sixel", "kitty"])
@pytest.mark.unsanitized("reading all memory")
def test_a_picture_that_was_shown_is_not_in_memory_after_the_lock(couple, answers):
    colour = b"\x13\xc7\x59"

    def places():
        # Longer than the scraps that the allocator does not overwrite.
        runs = colour * 512, (colour + b"\xff") * 512
        return [place for place, memory in writable_memory(anas.process.pid) if any(run in memory for run in runs)]

    anas, bens = viewing(couple, {"green.png": plain(tuple(colour), "PNG")}, answers=answers)
    # The first large blocks go back to the kernel when they are freed. Later ones stay with the program.
    for _ in range(3):
        anas.enter("view green.png")
        anas.status("PNG")
        anas.leave()
    bens.send("lock")
    anas.expect("or press Esc")
    with held_at_exit(anas, lambda: anas.press(ESCAPE)):
        assert places() == []


CRASHES = [signal.SIGSEGV, signal.SIGILL, signal.SIGTRAP, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGQUIT]


@pytest.mark.skipif(resource.getrlimit(resource.RLIMIT_CORE)[1] == 0, reason="no program may leave a core here")
@pytest.mark.parametrize("crash", CRASHES, ids=lambda crash: crash.name)
@pytest.mark.unsanitized("a crash on purpose")
def test_a_crash_prints_nothing_and_leaves_no_core(world, partners, crash, capfd):
    ana, _ = partners
    arguments = ["open", *world.routes()[0], "--json", "--passphrase-file", ana.passphrase_file]
    # Everything that the surroundings can do to ask for a dump.
    environment = ana.environment | {"SWIFT_BACKTRACE": "enable=yes,interactive=no"}
    run = Run("ana", ["prlimit", "--core=unlimited", world.program, *arguments], environment)
    world.cleanup.callback(run.kill)
    run.expect("waiting")
    capfd.readouterr()

    run.process.send_signal(crash)
    ending = os.waitid(os.P_PID, run.process.pid, os.WEXITED | os.WNOWAIT)
    assert (ending.si_code, ending.si_status) == (os.CLD_KILLED, crash)
    run.wait()
    assert tuple(capfd.readouterr()) == ("", "")
    assert not files_below(ana.user_folder)


@contextmanager
def capture(lan, host, path):
    """Records every packet that the host sends or receives."""
    options = ["--interface=eth0", "--immediate-mode", "--packet-buffered", "--buffer-size=65536", "-w", "-"]
    with path.open("wb") as output:
        tcpdump = subprocess.Popen([*lan.launcher(host), "tcpdump", *options], stdout=output, stderr=subprocess.PIPE)
    try:
        assert b"listening" in tcpdump.stderr.readline()
        yield
    finally:
        tcpdump.terminate()
        summary = tcpdump.communicate(timeout=PATIENCE)[1]
    assert b"\n0 packets dropped by kernel" in summary


def test_a_capture_of_pairing_and_two_visits_shows_no_name(bare_hosts, tmp_path):
    people, safe, folder, file = ["anastasia", "benedict"], "honeymoon", "lighthouse", "fountain.jpg"
    content = noise(100_000)
    source = write_tree(tmp_path / folder, {file: content})
    lan = bare_hosts.lan
    hosts = [subprocess.check_output([*lan.launcher(host), "uname", "-n"], text=True).strip() for host in "ab"]
    ana, ben = map(bare_hosts.person, people, "ab")
    with capture(lan, "a", tmp_path / "packets"):
        pair(ana, ben)
        with visit(ana, ben, f"create {safe}") as (anas, _):
            anas.do(f"add {quoted(source)}")
        with visit(ben, ana, f"open {safe}") as (bens, anas):
            export(bens, anas, folder, tmp_path / "out")

    packets = (tmp_path / "packets").read_bytes()
    # The capture does hold the search, the handshakes and the item.
    assert b"_pairsafe" in packets
    assert packets.count(b"pairsafe\0\1") >= 6
    assert len(packets) > len(content)
    names = [name.encode() for name in (*people, *hosts, safe, folder, file)]
    assert [name for name in names if name.lower() in packets.lower()] == []
    [safe_folder] = ana.home.glob("*/safes/*")
    assert not any(needle in packets for needle in (content[5000:5016], bytes.fromhex(safe_folder.name)))
