"""Rarer pictures, colours, zooming and documents."""

import pytest
from harness import lacks
from harness.couple import visit
from harness.doctor import ON_LOOPBACK, doctor, said
from harness.documents import page
from harness.faults import needs_root
from harness.files import noise
from harness.library import dng, made, office_documents, png_with, video, zipped
from harness.pictures import BLUE, GREEN, GREY, RED, UPRIGHT, YELLOW, encoded, oriented, pdf, plain, quarters
from harness.run import select
from harness.viewing import DOWN, LEFT, PROMPT, RIGHT, UP, give, refusal, viewing
from PIL import Image, ImageCms

pytestmark = pytest.mark.unsanitized("a confined decoder")


def with_red_and_blue_swapped():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")


def test_rarer_formats_and_colour_profiles_are_shown(couple, tmp_path):
    swapped, profile = quarters([BLUE, GREEN, RED, (0, 255, 255)]), with_red_and_blue_swapped()
    odd_header = bytearray(encoded(quarters(), "JPEG"))
    odd_header[odd_header.index(b"\xff\xda") + 12] = 0
    samples = {
        "turned": ("TIFF 384x256", oriented("TIFF", 6)),
        "windows": ("BMP 384x256", encoded(quarters(), "BMP")),
        "new": (
            "JPEG XL 384x256",
            made(tmp_path, "a.jxl", "vips", "copy", "source", "a.jxl", source=encoded(quarters(), "PNG")),
        ),
        "sensor": ("RAW 384x256", dng(quarters())),
        "preview": ("RAW 768x512", dng(quarters([GREY] * 4), preview=quarters(size=(768, 512)))),
        "odd": ("JPEG 384x256  ", bytes(odd_header)),
    } | {
        f"wide-{kind}": (kind, encoded(swapped, kind, icc_profile=profile)) for kind in ("JPEG", "PNG", "WebP", "TIFF")
    }
    # In HDR this grey is 40 candela, a fifth of white paper.
    hdr = png_with(quarters([(108, 108, 108)] * 2 + [(0, 0, 0), (200, 0, 0)]), b"cICP", bytes([9, 16, 0, 1]))
    pages = encoded(quarters([RED] * 4), "TIFF", save_all=True, append_images=[quarters([BLUE] * 4)])
    anas, _ = viewing(couple, {name: content for name, (_, content) in samples.items()} | {"hdr": hdr, "pages": pages})
    for name, (summary, _) in samples.items():
        anas.enter(f"view {name}")
        anas.status(f"{name}  {summary}")
        assert anas.quarters() == UPRIGHT, name
        anas.leave()
    anas.enter("view hdr pages")
    anas.status("hdr  PNG")
    assert anas.quarters() == [GREY, GREY, (0, 0, 0), RED]
    anas.press(RIGHT)
    anas.status("TIFF 384x256 page 1 of 2")
    anas.press(" ")
    anas.status("TIFF 384x256 page 2 of 2")
    assert anas.quarters() == [BLUE] * 4


def test_any_part_of_a_picture_or_page_can_be_looked_at(couple):
    large = quarters(size=(3000, 2000))
    files = {
        "a": oriented("JPEG", 6),
        "b": encoded(large, "TIFF", compression="tiff_lzw"),
        "c": encoded(quarters(), "PDF"),
    }
    anas, _ = viewing(couple, files)
    for name in files:
        anas.enter(f"view {name}")
        anas.status("(384x256|3000x2000|page 1 of 1)")
        anas.press("+")
        anas.status("zoom 2x")
        for keys, colour in ((UP + LEFT, RED), (RIGHT * 2, GREEN), (DOWN * 2, YELLOW)):
            anas.press(keys)
            anas.until(lambda colour=colour: anas.coloured() and anas.quarters() == [colour] * 4)
        anas.press("0")
        anas.until(lambda: anas.coloured() and anas.quarters() == UPRIGHT)
        anas.leave()


def test_a_video_has_an_upright_thumbnail_and_a_length(couple, tmp_path):
    turn = ["ffmpeg", "-i", "source", "-c", "copy", "-metadata:s:v", "rotate=180", "b.mp4"]
    halves = video(tmp_path, quarters([RED, RED, BLUE, BLUE]), seconds=65)
    anas, _ = viewing(couple, {"v/a.mp4": halves, "v/b.mp4": made(tmp_path, "b.mp4", *turn, source=halves)})
    anas.enter("browse v")
    anas.until(lambda: (anas.colour_above("a.mp4"), anas.colour_above("b.mp4")) == (BLUE, RED))
    anas.press("i")
    anas.expect(r"(?s)Length +1:05.*Taken +2019-07-1\d .* \(video\)")


def test_documents_and_old_encodings_are_shown_and_a_password_is_typed(couple, tmp_path):
    locking = ["qpdf", "--encrypt", "sésame", "owner", "256", "--", "source", "locked"]
    locked = made(tmp_path, "locked", *locking, source=pdf([(RED, "one"), (GREEN, "Meet me at nine")]))
    line = "The café bill was 5 €."
    texts = office_documents("marguerite") | {"cp1252": line.encode("cp1252"), "utf16": line.encode("utf-16")}
    anas, _ = viewing(couple, texts | {"locked": locked})
    for name in texts:
        anas.enter(f"view {name}")
        anas.expect(r"\AThe marguerite lease" if "." in name else rf"\A{line}")
        assert name != "a.pptx" or anas.expect("lease\nSlide 2\nSlide 10")
        anas.leave()
    anas.enter("view locked")
    anas.reply(r"needs a password\.\s+Password:", "")
    anas.enter("view locked")
    anas.reply(r"Password:\s*\Z", "open up")
    anas.reply(r"not its password\.\s+Password:", "sésame")
    anas.status("PDF page 1 of 2")
    assert anas.quarters() == [RED] * 4
    anas.press(" ")
    anas.status("PDF page 2 of 2")
    anas.press("t")
    anas.expect("Meet me at nine")
    anas.press("q")
    anas.expect(f"{PROMPT}$")
    assert "sésame".encode() not in anas.output


def test_search_reads_every_kind_and_names_what_it_cannot(world, couple):
    word, stamp = "marguerite", "Signed by both parties before a witness, and stamped at the town hall on Monday."
    chat = Image.new("L", (620, 9000), 255)
    chat.paste(page(f"See you at the {word}").resize((310, 220), Image.Resampling.LANCZOS), (0, 8700))
    (world.folder / "stamp.pdf").write_bytes(pdf([((255, 255, 255), stamp)]))
    stamping = ["qpdf", "source", "--underlay", "stamp.pdf", "--", "stamped"]
    files = office_documents(word) | {
        "pages.tif": encoded(page("Nothing here"), "TIFF", save_all=True, append_images=[page(f"The {word} lease")]),
        "hyphen.png": encoded(page("The rooms above the Margue-", "rite are let"), "PNG"),
        "chat.png": encoded(chat, "PNG"),
        "stamped.pdf": made(world.folder, "stamped", *stamping, source=encoded(page(f"The {word} lease"), "PDF")),
        "late.pdf": b"\r\n" + pdf([(GREY, stamp + word)]),
    }
    unread = {"old.doc": b"\xd0\xcf\x11\xe0" + noise(999), "bomb.docx": zipped({"word/document.xml": bytes(257 << 20)})}
    with visit(*couple) as (anas, _):
        anas.do("rm --yes *")
        give(anas, world.folder / "given", files | unread | {"data.bin": b"\0" + noise(999)})
        events = anas.do(f"search {word}")
        assert {item["name"] for item in select(events, "item")} == set(files)
        assert select(events, "searched", unread=0, unreadable=2, unknown=1)
        messages = " ".join(notice["message"] for notice in select(events, "notice"))
        assert all(text in messages for text in ("old.doc", "limit of 256 MiB", "data.bin"))


@needs_root
def test_a_missing_library_is_named(couple):
    launcher = lacks.without_libraries("libvips", "libraw", "libmpv", "libarchive", "libpoppler-glib")
    files = {"scan": plain(RED, "TIFF"), "raw": b"IIRO" + bytes(99), "a.docx": office_documents("lease")["a.docx"]}
    anas, _ = viewing(couple, files, launcher=launcher)
    for name, package in [("scan", "libvips42"), ("raw", "libraw-bin"), ("a.docx", "libarchive13")]:
        assert f"install {package}" in refusal(anas, name)
    assert said(doctor(couple[1], *ON_LOOPBACK), "formats", "ok")
    couple[1].start_under(launcher)
    assert said(doctor(couple[1], *ON_LOOPBACK), "formats", "warning").count("not installed") == 5
