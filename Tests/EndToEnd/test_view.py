"""Looking at one item."""

import base64
import io
import re
import shutil
import signal
import time
from pathlib import Path

import pytest
from harness.couple import opened
from harness.files import PHOTOGRAPHS, noise
from harness.pictures import (
    BLUE,
    GREEN,
    GREY,
    RED,
    UPRIGHT,
    encoded,
    heic,
    heic_from_a_phone,
    jpeg_claiming,
    oriented,
    pdf,
    plain,
    png_bomb,
    quarters,
)
from harness.run import SILENCE_LIMIT, Status
from harness.terminal import CONTROL_C, CONTROL_D
from harness.viewing import (
    DOWN,
    END,
    FOCUS_IN,
    FOCUS_OUT,
    KITTY,
    LEFT,
    PROMPT,
    RIGHT,
    SIXEL,
    UP,
    nearest,
    refusal,
    viewing,
)
from PIL import Image

pytestmark = pytest.mark.unsanitized("a confined decoder")
PICTURE = {"flag.jpg": encoded(quarters(), "JPEG")}
KITTY_DELETE = b"\x1b_Ga=d,d=A\x1b\\"


def corners(picture):
    width, height = picture.size
    return [nearest(picture.getpixel((width * x // 4, height * y // 4))) for y in (1, 3) for x in (1, 3)]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WebP", "HEIC"])
def test_each_orientation_is_turned_exactly_once(couple, tmp_path, kind):
    def make(number):
        return heic(oriented("JPEG", number), tmp_path) if kind == "HEIC" else oriented(kind, number)

    anas, _ = viewing(couple, {f"turned/{number}": make(number) for number in range(1, 9)})
    anas.enter("view turned")
    for number in range(1, 9):
        anas.status(f"turned/{number}  {kind} 384x256")
        assert anas.quarters() == UPRIGHT, number
        rows, columns = anas.extent()
        assert len(columns) / (2 * len(rows)) == pytest.approx(384 / 256, abs=0.05)
        anas.press(RIGHT)


def test_a_heic_that_states_its_turn_twice_is_turned_once(couple, tmp_path):
    anas, _ = viewing(couple, {f"phone/{number}": heic_from_a_phone(number, tmp_path) for number in (3, 6, 8)})
    anas.enter("view phone")
    for number in (3, 6, 8):
        anas.status(f"phone/{number}  HEIC 384x256")
        assert anas.quarters() == UPRIGHT, number
        anas.press(RIGHT)


def test_each_format_is_known_by_its_content(couple):
    animation = {"save_all": True, "append_images": [quarters([GREY] * 4)]}
    veiled = quarters([(*RED, 255), (0, 0, 0, 0), (*BLUE, 255), (255, 255, 255, 0)])
    samples = {
        "progressive.png": ("JPEG", encoded(quarters(), "JPEG", progressive=True), UPRIGHT),
        "inks.txt": ("JPEG", encoded(quarters().convert("CMYK"), "JPEG"), UPRIGHT),
        "palette.jpg": ("PNG", encoded(quarters().convert("P"), "PNG"), UPRIGHT),
        "veiled.mp4": ("PNG", encoded(veiled, "PNG"), [RED, GREY, BLUE, GREY]),
        "tiny.pdf": ("PNG", encoded(quarters(size=(16, 16)), "PNG"), UPRIGHT),
        "lossless": ("WebP", encoded(quarters(), "WebP", lossless=True), UPRIGHT),
        "moving.gif": ("WebP", encoded(quarters(), "WebP", **animation), UPRIGHT),
        "moving.webp": ("GIF", encoded(quarters(), "GIF", **animation), UPRIGHT),
        "interlaced.heic": ("GIF", encoded(quarters(), "GIF", interlace=True), UPRIGHT),
        "holes": ("GIF", encoded(veiled, "GIF"), [RED, GREY, BLUE, GREY]),
    }
    anas, _ = viewing(couple, {name: content for name, (_, content, _) in samples.items()})
    for name, (kind, _, colours) in samples.items():
        anas.enter(f"view {name}")
        anas.status(f"{name}  {kind} ")
        assert anas.quarters() == colours, name
        anas.leave()
        assert not anas.coloured()


def test_a_terminal_that_answers_nothing_gets_256_colours(couple):
    anas, _ = viewing(couple, PICTURE, answers={}, COLORTERM="")
    anas.enter("view flag.jpg")
    anas.status("JPEG")
    assert anas.quarters() == UPRIGHT
    assert b"48;5;" in anas.output
    assert b"48;2;" not in anas.output


def test_kitty_gets_pixels_and_loses_them_on_leaving_and_at_the_lock(couple):
    anas, bens = viewing(couple, PICTURE, answers=KITTY)
    for leave in (anas.leave, lambda: (bens.send("lock"), anas.wait())):
        anas.enter("view flag.jpg")
        anas.status("JPEG")
        transfer = anas.output[anas.output.rindex(b"\x1b_Ga=T") :]
        size = tuple(map(int, re.search(rb"f=32,s=(\d+),v=(\d+)", transfer).groups()))
        pixels = b"".join(map(base64.b64decode, re.findall(rb"m=1;([^\x1b]*)", transfer)))
        assert size[1] == 49 * 12
        assert corners(Image.frombytes("RGBA", size, pixels)) == UPRIGHT
        assert KITTY_DELETE not in transfer
        leave()
        assert KITTY_DELETE in anas.output[anas.output.rindex(b"\x1b_Ga=T") :].split(b"\x1b[?1049l")[0]


def test_a_sixel_terminal_gets_sixels(couple):
    anas, _ = viewing(couple, PICTURE, answers=SIXEL)
    anas.enter("view flag.jpg")
    anas.status("JPEG")
    width, height, body = re.search(rb'\x1bP[\d;]*q"1;1;(\d+);(\d+)([^\x1b]*)\x1b\\', anas.output).groups()
    assert (int(width), int(height)) == (147 * 6, 49 * 12)
    palette = {nearest([int(part) * 255 // 100 for part in pen]) for pen in re.findall(rb";2;(\d+);(\d+);(\d+)", body)}
    assert palette >= set(UPRIGHT)


def test_iterm2_gets_an_inline_picture(couple):
    anas, _ = viewing(couple, PICTURE, LC_TERMINAL="iTerm2")
    anas.enter("view flag.jpg")
    anas.status("JPEG")
    file = base64.b64decode(re.search(rb"\x1b\]1337;File=inline=1[^:]*:([^\x07\x1b]*)", anas.output).group(1))
    assert corners(Image.open(io.BytesIO(file))) == UPRIGHT


def test_text_is_paged_and_its_control_codes_are_harmless(couple):
    hostile = "\x1b]52;c;ZXZpbA==\x07 \x1b[2J \u009b31m \u202egpj.exe\r\na\tb caf\u00e9 ".encode() + b"\xff\n"
    lines = "".join(f"line {number}\n" for number in range(3, 5001)).encode()
    anas, _ = viewing(couple, {"notes.jpg": hostile + lines + b"x" * 200, "empty": b""})
    anas.enter("view notes.jpg")
    anas.status("notes.jpg  text")
    assert anas.screen.splitlines()[:3] == [
        r"\x1b]52;c;ZXZpbA==\x07 \x1b[2J \u009b31m \u202egpj.exe",
        r"a       b café \xff",
        "line 3",
    ]
    assert b"\x1b]52" not in anas.output
    for key, first in ((" ", 50), (DOWN, 51), (UP, 50), (END, 4954), (" b", 4905)):
        anas.press(key)
        anas.expect(rf"\Aline {first}\nline {first + 1}\n")
    anas.press(END)
    anas.expect(r"line 5000\nx{160}\nx{40}\n")
    anas.leave()
    anas.enter("view empty")
    anas.status("empty  text  0 B")


def test_a_pdf_is_shown_page_by_page_and_as_text(couple):
    pages = [(RED, "Dear Ana"), (GREEN, "Meet me at nine"), (BLUE, "Yours, Ben")]
    anas, _ = viewing(couple, {"letter": pdf(pages, title=r"x\nPages: 99")})
    anas.enter("view letter")
    for key, number in (("", 1), (" ", 2), (END, 3), (DOWN + UP, 2)):
        anas.press(key)
        anas.status(f"PDF page {number} of 3")
        assert anas.quarters() == [pages[number - 1][0]] * 4
    anas.press("t")
    anas.expect("Meet me at nine")


def test_a_missing_program_is_named_with_its_package(couple, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/setsid").symlink_to(shutil.which("setsid"))
    anas, _ = viewing(couple, {"letter": pdf([(RED, "")]), **PICTURE}, PATH=str(tmp_path / "bin"))
    assert "apt install poppler-utils" in refusal(anas, "letter")
    anas.enter("view flag.jpg")
    anas.status("JPEG")


def test_broken_files_are_refused_and_the_safe_stays_open(couple, tmp_path):
    whole = {kind: encoded(quarters(), kind) for kind in ("JPEG", "PNG", "WebP", "GIF")}
    whole |= {"HEIC": heic(whole["JPEG"], tmp_path), "PDF": pdf([(RED, "")])}
    broken = {f"cut-{kind}": content[:120] for kind, content in whole.items()}
    broken |= {f"junk-{kind}": content[:16] + noise(5000) for kind, content in whole.items()}
    photograph = (PHOTOGRAPHS / "nature/Garden.jpg").read_bytes()
    anas, _ = viewing(couple, {**broken, "half": photograph[: len(photograph) // 2]})
    for name in broken:
        assert re.search("malformed|too many pixels", refusal(anas, name)), name
    assert "not a picture" in refusal(anas, "colosseum.jpg")
    anas.enter("view half")
    anas.status("partly unreadable")


def test_decompression_bombs_are_stopped(couple):
    # The last is within the limit on pixels, but its coefficients alone would take 1.8 GB.
    bombs = {"wide": png_bomb(40_000), "tall": jpeg_claiming(65_000), "deep": jpeg_claiming(15_000, progressive=True)}
    anas, _ = viewing(couple, bombs)
    assert "too many pixels" in refusal(anas, "wide")
    assert "too many pixels" in refusal(anas, "tall")
    assert "memory" in refusal(anas, "deep")


def test_the_picture_is_covered_while_the_terminal_has_no_focus(couple):
    anas, _ = viewing(couple, PICTURE)
    anas.enter("view flag.jpg")
    anas.status("JPEG")
    assert b"\x1b[?1004h" in anas.output
    anas.press(FOCUS_OUT)
    anas.expect(r"(?s)\A\s*Covered[^\n]*\s*● ben is here$")
    assert not anas.coloured()
    anas.press(FOCUS_IN)
    anas.status("JPEG")
    assert anas.quarters() == UPRIGHT


def test_ctrl_c_leaves_the_viewer_and_ctrl_d_locks(couple):
    anas, bens = viewing(couple, {"a": plain(RED), "b": plain(BLUE)})
    anas.enter("view a b")
    anas.press(RIGHT + RIGHT + LEFT)
    anas.status("a  JPEG.*1/2")
    anas.press(CONTROL_C)
    anas.expect(rf"\A{PROMPT}$")
    assert anas.output.rindex(b"\x1b[?1004l\x1b[?25h") > anas.output.rindex(b"\x1b[?1004h")
    anas.enter("view b")
    anas.status("b  JPEG")
    anas.press(CONTROL_D)
    assert anas.wait() == Status.DONE
    assert anas.modes_are_restored
    assert anas.output.rindex(b"\x1b[?1004l\x1b[?25h") > anas.output.rindex(b"\x1b[?1004h")
    assert bens.expect("locked")["reason"] == "partner-left"


@pytest.mark.parametrize("command", ["view", "browse"])
def test_a_silent_partner_clears_the_screen(couple, command):
    anas, bens = viewing(couple, PICTURE)
    anas.enter(f"{command} flag.jpg")
    anas.status("JPEG")
    bens.process.send_signal(signal.SIGSTOP)
    start = time.monotonic()
    anas.until(lambda: b"\x1b[?1049l" in anas.output)
    assert time.monotonic() - start < SILENCE_LIMIT
    assert anas.wait() == Status.CUT_OFF
    assert not anas.coloured()
    assert "flag" not in anas.screen
    assert anas.modes_are_restored


def test_a_decoder_is_confined_and_ends_with_the_viewer(couple):
    anas, _ = viewing(couple, {"slow": png_bomb(9_984)})
    anas.enter("view slow")

    def decoders():
        lists = Path(f"/proc/{anas.process.pid}/task").glob("*/children")
        return [Path("/proc", child) for children in lists for child in read_if_there(children).split()]

    # Until it has been executed, a child has its parent's arguments, and their paths hold this test's name.
    def is_decoder(child):
        return any("decoder" in word and "/" not in word for word in read_if_there(child / "cmdline").split("\0"))

    decoder = anas.until(lambda: list(filter(is_decoder, decoders())))[0]
    assert re.search(r"NoNewPrivs:\s+1\nSeccomp:\s+2", (decoder / "status").read_text())
    anas.leave()
    anas.until(lambda: not decoder.exists())


def read_if_there(path):
    try:
        return path.read_text()
    except (FileNotFoundError, ProcessLookupError):
        return ""


def test_a_script_is_told_that_it_needs_a_terminal(couple):
    anas, _ = opened(*couple)
    for command in ("view letter.txt", "browse"):
        anas.do(command, ok=False)
        assert "terminal" in anas.expect("error", code="needs-terminal")["message"]
