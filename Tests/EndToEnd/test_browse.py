"""The gallery, and its thumbnails."""

import re

import pytest
from harness.couple import quoted, visit
from harness.files import flip_a_bit, search, write_tree
from harness.pictures import BLUE, GREEN, RED, UPRIGHT, YELLOW, encoded, heic, oriented, pdf, plain, png_bomb, quarters
from harness.run import Status
from harness.viewing import DOWN, END, FOCUS_IN, FOCUS_OUT, KITTY, LEFT, PAGE_DOWN, RIGHT, UP, give, viewing

pytestmark = pytest.mark.unsanitized("a confined decoder")
COLOURS = {"a-red": RED, "b-green": GREEN, "c-blue": BLUE}
ALBUM = {f"album/{name}": plain(colour) for name, colour in COLOURS.items()}
PREVIEW = range(88, 160)


def thumbnails(machine):
    return sorted(machine.home.glob("*/safes/*/thumbnails/*"))


def shows(terminal, colours):
    terminal.until(lambda: all(terminal.colour_above(name) == colour for name, colour in colours.items()))


def test_tiles_show_each_item_and_the_preview_follows_the_keys(couple):
    others = {"album/d-page": pdf([(YELLOW, "")]), "album/e-bomb": png_bomb(40_000), "album/f-\x1b[2J": b"Dear Ben"}
    anas, _ = viewing(couple, ALBUM | others)
    anas.enter("browse album")
    shows(anas, COLOURS | {"d-page": YELLOW})
    anas.expect(r"(?s)\[no picture\].*\[text\].*f-\\x1b\[2J.*● ben is here$")
    for keys, name in (("", "a-red"), (RIGHT + RIGHT, "c-blue"), (LEFT, "b-green")):
        anas.press(keys)
        anas.status(f"album/{name}  JPEG")
        assert set(anas.coloured(PREVIEW).values()) == {COLOURS[name]}
    anas.press("\r")
    anas.status("b-green  JPEG.*others")
    assert anas.quarters() == [GREEN] * 4
    anas.press(RIGHT + "q")
    anas.status("c-blue  JPEG.*Enter: view")
    anas.press(DOWN)
    anas.expect("Dear Ben")
    anas.leave()


def test_a_long_gallery_scrolls_and_follows_a_resize(couple):
    anas, _ = viewing(couple, {f"many/p{number:03}": plain(UPRIGHT[number % 4]) for number in range(100)})
    anas.enter("browse many")
    for keys, number in ((DOWN + DOWN + UP, 4), (PAGE_DOWN, 28), (END, 99)):
        anas.press(keys)
        anas.status(f"p{number:03}  JPEG.* {number + 1}/100")
        shows(anas, {f"p{number:03}": UPRIGHT[number % 4]})
    assert "p000" not in anas.screen
    for rows, columns in ((24, 80), (3, 5), (12, 40)):
        anas.resize(rows, columns)
        anas.until(lambda rows=rows: len(anas.screen.splitlines()) == rows)
    shows(anas, {"p098": BLUE, "p099": YELLOW})
    assert anas.screen.endswith("ben is here")


def test_the_gallery_follows_what_the_partner_adds_and_removes(couple, tmp_path):
    anas, bens = viewing(couple, ALBUM)
    anas.enter("browse album")
    anas.press(RIGHT)
    anas.status("b-green.* 2/3")
    give(bens, tmp_path / "later", {"album/a-added": plain(YELLOW)})
    shows(anas, COLOURS | {"a-added": YELLOW})
    anas.press("\r")
    anas.status("b-green  JPEG.* 3/4.*others")
    bens.do("rm --yes b-green")
    anas.until(lambda: set(anas.coloured().values()) == {BLUE})
    bens.do("rm --yes album")
    anas.expect("Nothing is here")
    anas.until(lambda: not anas.coloured())


def test_a_partners_question_gets_through_and_the_gallery_comes_back(couple, tmp_path):
    anas, bens = viewing(couple, ALBUM)
    anas.enter("browse album")
    anas.press(RIGHT)
    anas.status("b-green  JPEG")
    bens.send(f"export a-red {quoted(tmp_path / 'out')}")
    anas.reply(r"(?s)a-red.*\[y/N\]", "y")
    assert bens.expect("done", command="export")["ok"]
    anas.status("b-green  JPEG")
    shows(anas, COLOURS)


def test_the_warning_before_an_idle_lock_shows_in_the_status_line(couple):
    anas, _ = viewing(couple, ALBUM, options=["--idle", "0.1"])
    anas.enter("browse album")
    anas.status("(?:[Ii]dle|[Ll]ock)")
    assert anas.wait() == Status.DONE
    assert "Locked: you were idle." in anas.screen


def test_losing_focus_covers_tiles_and_names_and_deletes_kitty_pictures(couple):
    anas, _ = viewing(couple, ALBUM, answers=KITTY)
    anas.enter("browse album")
    anas.until(lambda: anas.output.count(b"\x1b_Ga=T") == 4)
    anas.press(FOCUS_OUT)
    anas.expect(r"(?s)\A\s*Covered[^\n]*\s*● ben is here$")
    assert anas.output.rindex(b"\x1b_Ga=d,d=A") > anas.output.rindex(b"\x1b_Ga=T")
    anas.press(FOCUS_IN)
    anas.until(lambda: anas.output.count(b"\x1b_Ga=T") == 8)


def test_thumbnails_are_made_unasked_only_at_a_terminal_and_go_with_their_items(couple):
    ana, ben = couple
    anas, bens = viewing(couple, ALBUM)
    anas.until(lambda: len(thumbnails(ana)) == 3)
    assert not thumbnails(ben)
    assert not search(ana.folder, [b"JFIF", b"a-red"])
    bens.do("rm --yes a-red")
    anas.until(lambda: len(thumbnails(ana)) == 2)


def test_a_stored_thumbnail_is_used_and_a_damaged_one_is_made_again(couple):
    ana, _ = couple
    anas, _ = viewing(couple, ALBUM)
    anas.until(lambda: sum(path.stat().st_size > 0 for path in thumbnails(ana)) == 3)
    flip_a_bit(thumbnails(ana)[0])
    before = [path.read_bytes() for path in thumbnails(ana)]
    anas.enter("browse album")
    shows(anas, COLOURS)
    assert [path.read_bytes() == old for path, old in zip(thumbnails(ana), before, strict=True)] == [False, True, True]


def test_viewing_and_browsing_write_nothing_outside_the_sealed_store(couple, tmp_path):
    ana, _ = couple
    files = {kind: oriented(kind, 6) for kind in ("JPEG", "PNG", "WebP")}
    files |= {"GIF": encoded(quarters(), "GIF"), "HEIC": heic(files["JPEG"], tmp_path)}
    files |= {"PDF": pdf([(RED, "Meet me at nine")]), "text": b"Meet me at nine"}
    with visit(*couple) as (adder, _):
        adder.do(f"add {quoted(write_tree(tmp_path / 'all', files))}")
    trace = tmp_path / "trace"
    strace = ["strace", "--follow-forks", "--decode-fds", "--successful-only", "--trace=%file", "-o", trace]
    anas, _ = viewing(couple, ALBUM, launcher=strace)
    for kind in files:
        anas.enter(f"view all/{kind}")
        anas.status(f"all/{kind}  {kind}")
        anas.leave()
    anas.enter("browse")
    anas.press("o")
    shows(anas, COLOURS | {"PDF": RED})
    anas.until(lambda: len(thumbnails(ana)) == 9)
    anas.leave()
    anas.enter("lock")
    assert anas.wait() == Status.DONE

    calls = trace.read_text().splitlines()
    changing = r"O_WRONLY|O_RDWR|O_CREAT|O_TMPFILE|^\d+ +(creat|mkdir|mknod|rename|link|symlink|truncate)"
    changes = [call for call in calls if re.search(changing, call)]
    assert any("pdftoppm" in call for call in calls), "children are traced too"
    assert any("thumbnails/" in call for call in changes), "writes are recognised"
    # Only root may learn which folder a descriptor of the program stands for.
    inside = rf'{re.escape(str(ana.home))}|"/dev/null"|\(\d+, "[^/.]'
    assert [call for call in changes if not re.search(inside, call)] == []
    assert not search(ana.folder, [b"Meet me", b"JFIF", b"%PDF-", b"WEBPVP8", b"all/JPEG"])
