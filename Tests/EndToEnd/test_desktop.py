"""The window, driven through the accessibility bus and the keyboard."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from gi.repository import GLib
from harness.couple import SAFE, quoted, visit
from harness.documents import jpeg, photograph
from harness.files import STOCK, read_tree, search, wait_until, write_tree
from harness.pictures import BLUE, GREEN, RED, YELLOW, encoded, pdf, plain, quarters
from harness.run import select
from harness.slow import SlowLink
from harness.window import Window, windows


@pytest.fixture(autouse=True)
def window_is_built(program):
    if not program.with_name("pairsafe-desktop").exists():
        pytest.skip("no pairsafe-desktop lies beside the program")


def open_both(pair):
    for window in pair:
        window.unlock()
        window.press(SAFE)
    for window in pair:
        window.find("Timeline")
    return pair


def with_terminal(ana, ben, bens_options=(), **settings):
    """Ana in a window, and Ben at a prompt."""
    anas_route, bens_route = ana.world.routes()
    window = Window(ana, *anas_route, **settings)
    window.unlock()
    window.press(SAFE)
    bens = ben.start("open", SAFE, *bens_route, *bens_options)
    bens.expect("opened")
    window.find("ben is here")
    return window, bens


def add(run, world, files):
    run.do(f"add {quoted(write_tree(world.folder / 'more', files))}/*")


def search_for(window, name):
    """Leaves the keyboard on the first cell that is found."""
    window.find("Items")
    window.desktop.keys("ctrl+f", "ctrl+a")
    window.desktop.type(name)
    window.find("Search", lambda node: node.role == "label")
    window.lose("letter.txt" if name != "letter.txt" else "fountain.jpg")
    window.find(name, lambda node: node.role in ("grid cell", "table cell"))
    window.desktop.keys("Return")


def view(window, name):
    search_for(window, name)
    window.desktop.keys("Return")
    window.button("Back")


def test_two_people_go_from_the_first_start_to_an_export_and_a_cut_link(world):
    ana, ben = pair = windows(world.machine("ana"), world.machine("ben"))
    ana.find("Welcome to pairsafe")
    ana.picture("welcome")
    for window in pair:
        window.press("Start")
        window.find("Set Up This Machine")
        window.picture("set-up")
        passphrase = "orbit velvet canyon maple " + window.machine.label
        window.fill("Your name", window.machine.label, passphrase, passphrase)
    for window in pair:
        window.press("Pair With Someone")
    words = [
        re.search(r"^\w+\n\w+\n\w+$", "\0".join(w.find("Do the Words") and w.texts()).replace("\0", "\n\n"), re.M)[0]
        for w in pair
    ]
    assert words[0] == words[1]
    ana.picture("words")
    for window in pair:
        window.press("They Match")
    for window in pair:
        window.press("New Safe")
        window.find("Strict")
        window.picture("new-safe")
        window.fill("Name", SAFE)
    ana.find("Drag photos")
    ana.picture("empty")

    files = {"red.jpg": plain(RED)}
    ana.desktop.keys("ctrl+o")
    ana.choose("Import", write_tree(world.folder / "camera", files) / "red.jpg")
    ana.find("Imported 1 item")
    for window in pair:
        wait_until(lambda window=window: window.desktop.shows(RED))
    ana.desktop.keys("ctrl+f", "Return", "Return")
    ana.button("Zoom In")

    (exported := world.folder / "exported").mkdir()
    ana.desktop.keys("ctrl+e")
    ana.choose("Export to a Folder", exported)
    ben.find("Your Answer Is Needed")
    ben.find("red.jpg", lambda node: node.role == "image")
    ben.button("Yes")
    ben.desktop.keys("Return", "space", "y", "Return")
    ben.picture("request")
    ben.button("Yes")
    assert read_tree(exported) == {}
    ben.press("Yes")
    ana.find("Exported 1 item")
    assert read_tree(exported) == files

    os.killpg(ben.process.pid, signal.SIGSTOP)
    ana.find("ben\N{RIGHT SINGLE QUOTATION MARK}s machine went silent")
    assert not ana.desktop.shows(RED)
    assert not [text for text in ana.texts() if "red.jpg" in text]
    ana.picture("locked")


def test_the_window_offers_to_open_again(world, couple):
    link = SlowLink(world)
    window, _ = with_terminal(*couple, bens_options=["--reopen"])
    link.cut()
    window.press("Open Again")
    window.find("letter.txt")


def test_the_window_empties_itself_if_the_engine_hangs(couple):
    window, bens = with_terminal(*couple)
    window.find("letter.txt")
    os.kill(window.engine(), signal.SIGSTOP)
    window.button("Start Again")
    assert "letter.txt" not in window.texts()
    bens.expect("locked")
    window.press("Start Again")
    window.unlock()


def test_the_package_holds_a_launcher_that_the_desktop_accepts(program, tmp_path):
    script = Path(__file__).parents[2] / "Scripts/package-desktop.sh"
    package = subprocess.check_output([script, program.with_name("pairsafe-desktop"), tmp_path], text=True).strip()
    subprocess.run(["dpkg-deb", "--extract", package, tmp_path], check=True)
    subprocess.run(
        ["desktop-file-validate", tmp_path / "usr/share/applications/org.pairsafe.Desktop.desktop"], check=True
    )
    assert (tmp_path / "usr/share/icons/hicolor/scalable/apps/org.pairsafe.Desktop.svg").exists()
    assert b"libgtk" not in subprocess.check_output(["readelf", "--dynamic", program])
    assert b"libsodium" not in subprocess.check_output(["readelf", "--dynamic", tmp_path / "usr/bin/pairsafe-desktop"])


def test_the_window_meets_a_terminal_and_writes_nothing_readable(world, couple):
    ana, ben = couple
    trace = world.folder / "trace"
    launcher = ["strace", "--follow-forks", "--seccomp-bpf", "--successful-only", "--trace=%file", "--output", trace]
    window, bens = with_terminal(ana, ben, launcher=launcher)
    hostile = "<b>&amp;.jpg"
    add(bens, world, {hostile: plain(GREEN), "lease.pdf": pdf([(RED, "one"), (BLUE, "two")])})
    window.find(hostile)
    window.find(f"{SAFE} · {time.strftime('%B %Y')}")
    view(window, "lease.pdf")
    window.find("Page 1 of 2")
    window.desktop.keys("Page_Down", "F9")
    wait_until(lambda: window.desktop.shows(BLUE))
    window.picture("details")
    window.press("Back")
    view(window, "letter.txt")
    window.find("Meet me by the old lighthouse")
    window.picture("text")
    assert window.desktop.title() == "pairsafe"
    window.desktop.keys("ctrl+a", "ctrl+c")
    assert window.desktop.run("xclip", "-selection", "clipboard", "-out") == b""
    window.desktop.keys("Delete")
    window.find("Put letter.txt in the trash")
    wait_until(lambda: "letter.txt" not in bens.items())
    window.press("Undo")
    wait_until(lambda: "letter.txt" in bens.items())

    bens.send(f"export letter.txt {quoted(world.folder / 'out')}")
    window.press("No")
    assert bens.expect("done", command="export")["ok"] is False
    window.desktop.keys("ctrl+l")
    assert bens.expect("locked")["reason"] == "partner-left"
    window.close()

    written = set(re.findall(r'open\w*\(AT_FDCWD, "(/[^"]+)", [^)]*O_(?:WRONLY|RDWR|CREAT)', trace.read_text()))
    assert "execve" in trace.read_text()
    assert not [
        path
        for path in written
        if not path.startswith((str(ana.folder), str(window.desktop.folder), "/dev/", "/proc/"))
    ]
    secrets = [b"lighthouse", b"letter.txt", b"lease.pdf", b"colosseum", plain(GREEN)[:11], b"%PDF", b"PNG\r"]
    assert (
        search(ana.home, secrets[:4]) | search(ana.user_folder, secrets) | search(window.desktop.folder, secrets)
        == set()
    )


def test_the_partner_follows_only_after_accepting(world, couple):
    with visit(*couple) as (anas, _):
        add(anas, world, {"one-red.jpg": plain(RED), "one-green.jpg": plain(GREEN)})
    ana, ben = open_both(windows(*couple))
    view(ana, "one-")
    ana.press("Look Together")
    ben.press("Not Now")
    ana.find("ben is not looking with you")
    ana.press("Look Together")
    ben.press("Follow")
    ben.find("Following ana")
    for key in ["Right", "Left"]:
        ana.desktop.keys(key)
        ben.find("one-red.jpg" if key == "Right" else "one-green.jpg")
        wait_until(lambda key=key: ben.desktop.shows(RED if key == "Right" else GREEN))
    ben.picture("following")
    ana.press("Back")
    ben.lose("Following ana")


def test_a_follower_sees_the_zoom_and_the_slideshow(world, couple):
    framed = quarters([GREEN] * 4, size=(3000, 2000))
    framed.paste(RED, (500, 300, 2500, 1700))
    with visit(*couple) as (anas, _):
        add(anas, world, {"one-a.png": encoded(framed, "PNG"), "one-b.jpg": plain(YELLOW)})
    ana, ben = open_both(windows(*couple))
    view(ana, "one-")
    ana.press("Look Together")
    ben.press("Follow")
    wait_until(lambda: ben.desktop.shows(GREEN))
    ana.desktop.keys("plus", "plus", "plus")
    wait_until(lambda: ben.desktop.shows(RED) and not ben.desktop.shows(GREEN))
    ana.desktop.keys("F5")
    ben.find("Following ana\N{RIGHT SINGLE QUOTATION MARK}s slideshow")
    wait_until(lambda: ben.desktop.shows(YELLOW))


def test_following_in_a_strict_safe_is_a_read(world, partners):
    with visit(*partners, f"create {SAFE} --strict") as (anas, _):
        add(anas, world, {"red.jpg": plain(RED), "green.jpg": plain(GREEN)})
    ana, ben = open_both(windows(*partners))
    view(ana, "red.jpg")
    ana.press("Look Together")
    ben.press("Follow")
    wait_until(lambda: ben.desktop.shows(RED))
    for window in ana, ben:
        window.close()
    with visit(*partners) as (anas, _):
        assert [entry["name"] for entry in select(anas.do("log"), "log", action="read", by="partner")] == ["red.jpg"]


def test_a_video_plays_and_seeks(world, couple):
    window, bens = with_terminal(*couple)
    clip = ["ffmpeg", "-loglevel", "error", "-f", "lavfi", "-i", "color=red:s=320x240:d=60:r=5", "-pix_fmt", "yuv420p"]
    subprocess.run([*clip, world.folder / "clip.mp4"], check=True)
    bens.do(f"add {quoted(world.folder / 'clip.mp4')}")
    view(window, "clip.mp4")
    window.press("Play or Pause")
    window.find("0:", lambda node: node.name.endswith("/ 1:00") and node.name > "0:01")
    window.press("Play or Pause")
    window.tab_to("Position")
    window.desktop.keys("Home")
    window.find("0:00 / 1:00")
    window.desktop.keys("Page_Up")
    window.find("0:06 / 1:00")
    window.picture("video")


@pytest.mark.parametrize(
    ("interface", "member"),
    [("org.gnome.ScreenSaver", "ActiveChanged"), ("org.freedesktop.login1.Manager", "PrepareForSleep")],
)
def test_the_screen_lock_and_sleep_lock_the_safe(couple, interface, member):
    window, bens = with_terminal(*couple)
    window.find("letter.txt")
    window.bus.emit_signal(None, "/", interface, member, GLib.Variant("(b)", (True,)))
    assert bens.expect("locked")["reason"] == "partner-left"
    window.find("You locked the safe")
    assert "letter.txt" not in window.texts()


def test_the_window_covers_itself_behind_another(world, couple):
    window, bens = with_terminal(*couple)
    add(bens, world, {"red.jpg": plain(RED)})
    wait_until(lambda: window.desktop.shows(RED))
    window.desktop.keys("F1")
    window.find("Covered")
    window.desktop.keys("Escape")
    window.lose("Covered")
    window.act("covering")
    window.desktop.keys("F1")
    wait_until(lambda: window.desktop.title() not in ("", "pairsafe"))
    assert "Covered" not in window.texts()


def test_a_strict_safe_reads_nothing_until_asked(world, partners):
    with visit(*reversed(partners), f"create {SAFE} --strict") as (bens, _):
        add(bens, world, {"red.jpg": plain(RED), "green.jpg": plain(GREEN)})
    window, bens = with_terminal(*partners)
    window.find("red.jpg")
    window.picture("strict")
    assert not select(bens.do("log"), "log", action="read", by="partner")
    window.press("Show Pictures")
    wait_until(lambda: window.desktop.shows(RED) and window.desktop.shows(GREEN))
    assert len(select(bens.do("log"), "log", action="read", by="partner")) == 2


def test_tidying_notes_and_duplicates(world, couple):
    window, bens = with_terminal(*couple)
    add(bens, world, {"large.jpg": jpeg(photograph("Garden", 960)), "small.jpg": jpeg(photograph("Garden"))})
    window.find("small.jpg")
    window.desktop.keys("ctrl+n")
    window.fill("Name", "wifi.txt", "the code")
    window.picture("note")
    window.desktop.keys("ctrl+a", "ctrl+c")
    for selection in "clipboard", "primary":
        assert b"the code" not in window.desktop.run("xclip", "-selection", selection, "-out")
    window.press("Save")
    wait_until(lambda: "wifi.txt" in bens.items())
    window.act("duplicates")
    window.find("Duplicates, 1 of 1")
    window.picture("duplicates")
    window.press("Keep This One")
    window.find("Put small.jpg in the trash")
    search_for(window, "large.jpg")
    window.desktop.keys("ctrl+a", "F2")
    window.fill("Name", "garden.jpg")
    wait_until(lambda: set(bens.items()) == {*STOCK, "wifi.txt", "garden.jpg"})


def test_favourites_and_albums_have_places_of_their_own(couple):
    window, bens = with_terminal(*couple)
    search_for(window, "letter.txt")
    window.desktop.keys("ctrl+a", "ctrl+d")
    wait_until(lambda: select(bens.do("album"), "album", name="Favourites"))
    search_for(window, "fountain.jpg")
    window.desktop.keys("ctrl+a")
    window.act("file")
    window.fill("New album", "Best")
    window.find("Put fountain.jpg in Best")
    for steps, inside in [(1, "letter.txt"), (3, "fountain.jpg")]:
        window.desktop.keys("F9", "Home", *["Down"] * steps, "Return")
        wait_until(lambda inside=inside: [name[: len(inside)] for name in window.cells()] == [inside])


def test_work_that_waits_can_be_stopped(world, couple):
    window, _ = with_terminal(*couple)
    (exported := world.folder / "exported").mkdir()
    search_for(window, "letter.txt")
    window.desktop.keys("ctrl+a", "ctrl+e")
    window.choose("Export to a Folder", exported)
    window.find("Progress")
    window.press("Stop")
    window.lose("Progress")
    view(window, "letter.txt")
    window.find("Meet me by the old lighthouse")
    assert read_tree(exported) == {}


def test_the_keyboard_reaches_each_place_in_turn(couple):
    window, _ = with_terminal(*couple)
    window.find("letter.txt")
    for steps, text in [(2, "Rome"), (3, "Files that either of you drops"), (4, "The trash is empty")]:
        window.desktop.keys("F9", "Home", *["Down"] * steps, "Return")
        window.find(text)


def test_a_backup_is_restored_and_only_a_long_press_destroys(world, couple):
    ana, _ = couple
    window = Window(ana)
    window.fill("Passphrase", "not the right one")
    window.find("Wrong passphrase")
    window.fill("Passphrase", ana.passphrase)
    window.press("OK")
    window.find("Hello")
    window.picture("lobby")
    window.press("Back Up")
    window.choose("Back Up", backup := world.folder / "ana.backup")
    window.find("Your Recovery Code")
    window.picture("code")
    code = max((text for text in window.texts() if re.fullmatch(r"[0-9A-Z -]+", text)), key=len)
    window.press("I Have Written It Down")
    window.press("OK")
    window.press("Recovery Cards")
    window.press("Make Cards")
    window.find("pairsafe recovery card 3 of 3")
    window.picture("cards")
    window.press("Done")

    window.press(f"More for {SAFE}")
    window.press("Destroy")
    window.press("Hold to Destroy")
    window.picture("destroy")
    window.tab_to("Hold to Destroy")
    window.desktop.run("xdotool", "keydown", "space", "sleep", 1, "keyup", "space", "sleep", 1.5)
    assert ana.halves()
    window.desktop.run("xdotool", "keydown", "space")
    window.find(f"Your half of {SAFE} is destroyed")
    window.desktop.run("xdotool", "keyup", "space")
    assert not ana.halves()

    laptop = Window(world.machine("laptop"), desktop=window.close())
    laptop.press("Restore a Backup")
    laptop.choose("Restore a Backup", backup)
    laptop.fill("Code or card", code)
    laptop.fill("Your name", "ana", *["orbit velvet canyon maple"] * 2)
    laptop.find("3 items were restored")
    assert laptop.machine.halves()


def test_the_pin_and_the_duress_pin_guard_the_window_too(world, couple):
    ana, _ = couple
    write_tree(world.folder, {"pin": b"481516", "duress": b"271828"})
    ana.run("pin", "set", "--secret-file", world.folder / "pin")
    ana.run("duress", "set", "--pin", "--secret-file", world.folder / "duress", "--pin-file", world.folder / "pin")
    window = Window(ana)
    window.fill("Passphrase", ana.passphrase)
    window.fill("PIN", "902113")
    window.find("That is not this machine")
    assert SAFE not in window.texts()
    window.fill("PIN", "481516")
    window.find("1 failed attempt")
    window.press("OK")
    window.button(SAFE)
    window.press("Lock")
    window.fill("Passphrase", ana.passphrase)
    window.fill("PIN", "271828")
    window.find("Hello")
    assert SAFE not in window.texts()
    assert not ana.halves()


def test_a_drop_into_the_closed_safe_waits_for_both(world, couple):
    anas_route, bens_route = world.routes()
    window = Window(couple[0], *anas_route)
    window.unlock()
    window.press(f"More for {SAFE}")
    window.press("Drop Files In")
    window.choose("Drop Files In", write_tree(world.folder / "scans", {"will.txt": b"All to Ben"}) / "will.txt")
    window.find("Dropped 1 File")
    window.press("OK")
    window.press(SAFE)
    bens = couple[1].start("open", SAFE, *bens_route)
    window.find("Inbox (1)")
    assert "will.txt" not in bens.items()
    bens.send("inbox accept")
    window.press("Yes")
    window.find("will.txt")


def test_a_half_moves_from_a_terminal_to_a_window(world, couple):
    old_route, new_route = world.routes()
    laptop = Window(world.machine("laptop"), *new_route)
    laptop.press("Move From an Old Machine")
    laptop.fill("Your name", "ana", *["orbit velvet canyon maple"] * 2)
    sender = couple[0].start("move", "send", *old_route)
    laptop.find("Your Code")
    laptop.picture("move")
    laptop.desktop.photograph().save(world.folder / "screen.png")
    sender.expect("ask", topic="code")
    sender.send(
        laptop.desktop.run("zbarimg", "--quiet", "--nodbus", "--raw", world.folder / "screen.png").decode().strip()
    )
    laptop.find("Moved 1 Safe")
    assert sender.wait() == 0
    assert laptop.machine.halves()


def test_a_half_moves_from_a_window_to_a_window(world, couple):
    old, laptop = windows(couple[0], world.machine("laptop"))
    old.unlock()
    laptop.press("Move From an Old Machine")
    laptop.fill("Your name", "ana", *["orbit velvet canyon maple"] * 2)
    old.press("Move to a New Machine")
    old.press("Continue")
    laptop.find("Your Code")
    old.fill("Code", next(text for text in laptop.texts() if re.fullmatch(r"\d{3} \d{3}", text)))
    laptop.find("Moved 1 Safe")
    old.find("Moved 1 safe to the new machine")
    assert laptop.machine.halves()
    assert not old.machine.halves()


def test_the_engine_serves_nothing_but_the_window(couple):
    result = couple[0].text("--internal-engine", "--interface", "lo")
    assert (result.returncode, result.stdout) == (1, "")
