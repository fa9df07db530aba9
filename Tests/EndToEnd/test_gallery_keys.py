"""Folders, date order, filters, the keys that tidy, and the slideshow."""

import io
import os

import pytest
from harness.couple import SAFE, quoted, visit
from harness.files import STOCK, read_tree, write_tree
from harness.pictures import BLUE, GREEN, RED, UPRIGHT, YELLOW, encoded, oriented, plain
from harness.run import Status, select
from harness.viewing import END, PROMPT, RIGHT, viewing
from PIL import Image

pytestmark = pytest.mark.unsanitized("a confined decoder")
BACKSPACE, DELETE = "\x7f", "\x1b[3~"
TURNED_RIGHT, TURNED_LEFT = [BLUE, RED, YELLOW, GREEN], [GREEN, YELLOW, RED, BLUE]


def taken_in(year, colour):
    exif = Image.Exif()
    exif[0x8769] = {0x9003: f"{year}:06:01 12:00:00"}
    return encoded(Image.open(io.BytesIO(plain(colour))), "JPEG", exif=exif.tobytes())


def with_only(couple, files, **options):
    anas, bens = viewing(couple, files, **options)
    for command in "rm --yes " + " ".join(STOCK), "sync":
        bens.do(command)
    anas.expect("ben removed")
    return anas, bens


def steps(terminal, *presses):
    for keys, status in presses:
        terminal.press(keys)
        terminal.status(status)


def test_folders_date_order_and_filters(couple, tmp_path):
    photographs = {"Oslo/a.jpg": (2021, RED), "Rome/b.jpg": (2023, GREEN), "Rome/Forum/c.jpg": (2019, BLUE)}
    anas, bens = with_only(couple, {name: taken_in(*what) for name, what in photographs.items()})
    letter = write_tree(tmp_path / "later", {"Letter.txt": b"Dear Ben"}) / "Letter.txt"
    os.utime(letter, (1_655_000_000, 1_655_000_000))
    for command in f"add {quoted(letter)}", "sync":
        bens.do(command)
    anas.enter("browse")
    anas.status("Oslo/  1 item.* 1/3")
    anas.until(lambda: (anas.colour_above("Oslo/"), anas.colour_above("Rome/")) == (RED, BLUE))
    steps(
        anas,
        ("x", "works on one item"),
        (RIGHT + "\r", "Rome/Forum/  1 item.* 1/2"),
        ("\r", "Rome/Forum/c.jpg  JPEG.* 1/1"),
        (BACKSPACE + "q", "Rome/  2 items.* 2/3"),
        ("o", "Rome/Forum/c.jpg  JPEG.* 3/4"),
        ("d", "c.jpg  JPEG.*2019-06-01 12:00.* 1/4  by date"),
        (RIGHT + RIGHT, "Letter.txt  text  2022-06.* 3/4"),
        (END + "i", r"(?s)Kind +JPEG 384x256.*Taken +2023-06-01 12:00:00.*by ben"),
        ("?", r"(?s)Order by date.*Favourites.*Any key"),
        ("xi", "b.jpg  JPEG.* 4/4"),
    )
    anas.leave()

    anas.enter("browse --taken 2019..2021 --sort taken")
    steps(anas, ("", "c.jpg  JPEG.* 1/2"), (RIGHT, "a.jpg  JPEG.* 2/2"))
    anas.leave()
    anas.enter("view --type text")
    anas.status("Letter.txt  text")
    anas.leave()
    for command, answer in [("view --by you", "No item is like that"), ("view --album Best", "no album")]:
        anas.enter(command)
        anas.expect(answer)
    assert select(bens.do("view", ok=False), "error", code="usage")


def test_favourites_the_trash_and_its_undo(couple):
    anas, bens = with_only(couple, {f"{name}.jpg": plain(RED) for name in "abcd"})
    anas.enter("browse")
    steps(anas, ("f" + RIGHT + "ff", r"(?s)a.jpg ★.*b.jpg  JPEG"), ("x" + DELETE, "Put c.jpg in the trash. u: undo"))
    assert set(bens.items()) == {"a.jpg", "d.jpg"}
    assert set(bens.items("--album Favourites")) == {"a.jpg"}
    steps(anas, ("u", "Took c.jpg out"), ("i", "c.jpg  JPEG.* 2/3"))
    bens.do("trash --empty --yes")
    anas.expect("ben removed")
    steps(anas, ("u", "b.jpg is no longer in the trash"), ("u", "nothing to undo"))

    anas.press("fqview d.jpg\r")
    anas.status("d.jpg  JPEG 384x256  2.2 kB +q: back")
    steps(anas, ("x", "(?s)Nothing is left here.*u: undo"), ("u", "Took d.jpg out"))
    anas.press("xq")
    anas.expect(rf"Put 1 item in the trash.*\n{PROMPT}$")
    assert set(bens.items()) == {"a.jpg", "c.jpg"}


def test_a_turn_shows_everywhere_on_both_machines_and_changes_no_byte(couple, tmp_path):
    files = {"flag.jpg": oriented("JPEG", 6), "note": b"Dear Ben"}
    anas, bens = viewing(couple, files, options=["--allow", "export"])
    anas.enter("view flag.jpg note")
    steps(anas, ("r", "flag.jpg  JPEG 256x384"))
    assert anas.quarters() == TURNED_RIGHT
    steps(anas, ("R", "JPEG 384x256"))
    assert anas.quarters() == UPRIGHT
    steps(anas, ("R" + RIGHT + "r", "Only pictures and PDFs"))
    anas.leave()
    bens.do(f"export * {quoted(tmp_path / 'out')}")
    assert read_tree(tmp_path / "out") == STOCK | files
    anas.enter("lock")
    assert anas.wait() == bens.wait() == Status.DONE

    bens, _ = viewing(couple[::-1], {"other": b"more"})
    bens.enter("browse flag.jpg")
    # The first thumbnail is made now. The second is the stored one.
    for keys, size, colours in (("", "256x384", TURNED_LEFT), ("r", "384x256", UPRIGHT)):
        steps(bens, (keys, f"JPEG {size}"))
        bens.until(lambda colours=colours: corners(bens, range(22)) == corners(bens, range(88, 160)) == colours)


def corners(terminal, columns):
    cells = terminal.coloured(columns)
    rows, columns = zip(*cells or [(0, 0)], strict=True)
    return [cells.get((y, x)) for y in (min(rows), max(rows)) for x in (min(columns) + 1, max(columns) - 1)]


def test_a_slideshow_does_not_put_off_the_idle_lock(couple):
    anas, _ = viewing(couple, {f"many/{number:03}.jpg": plain(RED) for number in range(80)}, options=["--idle", "0.08"])
    anas.enter("browse many")
    steps(anas, ("is--", "001.jpg  JPEG.*slideshow, 1 s"))
    assert anas.wait() == Status.DONE
    assert "Locked: you were idle." in anas.screen


def test_a_strict_safe_reads_only_the_slides_that_were_shown(partners):
    with visit(*partners, f"create {SAFE} --strict"):
        pass
    names = ["Oslo/a.jpg", "Rome/b.jpg", "Rome/c.txt", "Rome/d.jpg", "Rome/e.jpg", "Rome/f.jpg"]
    anas, bens = viewing(partners, {name: plain(RED) for name in names})
    bens.do("policy reads 2")
    anas.enter("browse")
    steps(anas, (RIGHT, r"(?s)\[folder\].*Rome/  5 items"), ("s--", "d.jpg  JPEG.*slideshow"))
    assert "e.jpg" in bens.answer("read", "no")["text"]
    anas.expect("ben said no")
    steps(anas, ("+", "e.jpg  2.2 kB  4/5 .*others"))
    read = select(bens.do("log"), "log", action="read", by="partner")
    assert sorted(entry["name"] for entry in read) == ["Rome/b.jpg", "Rome/d.jpg"]
