"""Finding items by their names and by the words in them."""

import os
import shutil
from pathlib import Path

import pytest
from harness import lacks
from harness.couple import SAFE, move, opened, visit
from harness.documents import FONT, jpeg_on_its_side, page, photograph
from harness.files import noise, search, wait_until
from harness.memory import find_in_memory, held_at_exit, needs_tracing
from harness.pictures import GREY, encoded, pdf
from harness.run import select
from harness.viewing import give, viewing
from PIL import ImageDraw, ImageFont

pytestmark = pytest.mark.unsanitized("a confined decoder")
LETTER = "Dear Ben,\nthe Crème Brûlée was on the house.\nYours, Ana\n"
PRINTED = "The boiler was serviced in March, and the engineer found nothing at all that needs a repair."
TEXTS = {
    "texts/utf8.txt": LETTER.encode(),
    "texts/utf16.txt": LETTER.encode("utf-16"),
    "texts/latin1.txt": LETTER.encode("latin-1"),
}


def signpost():
    picture = photograph("Dune", 800)
    draw = ImageDraw.Draw(picture)
    draw.rectangle((100, 150, 700, 300), fill="white")
    draw.text((140, 200), "Welcome to Zandvoort", font=ImageFont.truetype(FONT, 44), fill="black")
    return jpeg_on_its_side(picture)


def papers():
    return {
        "papers/boiler.pdf": pdf([(GREY, PRINTED), (GREY, PRINTED.replace("March", "October"))]),
        "papers/lease.pdf": encoded(page("Tenancy agreement", "The deposit is refundable."), "PDF"),
        "papers/receipt.png": encoded(page("Café Marguerite", "Two espressos and a croissant"), "PNG"),
        "papers/sign.jpg": signpost(),
    }


def found(run, words, ok=True):
    return {item["name"]: item["context"] for item in select(run.do(f"search {words}", ok), "item")}


def summary(run):
    return run.seen("searched")[-1]


def records(machine):
    return {path.name for path in machine.home.glob("*/safes/*/records/*")}


def keep_only(machine, *programs):
    folder = machine.folder / "bin"
    folder.mkdir()
    for name in programs:
        (folder / name).symlink_to(shutil.which(name))
    machine.environment["PATH"] = str(folder)


def children(process):
    return [
        pid for task in Path(f"/proc/{process.pid}/task").iterdir() for pid in (task / "children").read_text().split()
    ]


def check_every_kind(run):
    assert found(run, "CREME brulee") == dict.fromkeys(TEXTS, "the Crème Brûlée was on the house.")
    assert list(found(run, "october")) == ["papers/boiler.pdf"]
    assert found(run, "refundable") == {"papers/lease.pdf": "The deposit is refundable."}
    assert list(found(run, "cafe croissant")) == ["papers/receipt.png"]
    assert list(found(run, "zandvoort")) == ["papers/sign.jpg"]
    assert (summary(run)["unread"], summary(run)["unreadable"]) == (0, 0)


def test_texts_are_read_by_a_child_that_seals_itself(world, couple):
    couple[0].start_under(lacks.without_landlock())
    with visit(*couple) as (anas, _):
        give(anas, world.folder / "given", TEXTS | {"bill.txt": "The café bill was 5 €.".encode("cp1252")})
        assert found(anas, "CREME brulee") == dict.fromkeys(TEXTS, "the Crème Brûlée was on the house.")
        assert found(anas, "€").keys() == {"bill.txt"}


def test_every_kind_is_found_on_both_machines_after_a_lock_and_after_a_move(world, couple):
    ana, ben = couple
    laptop = world.machine("laptop")
    # With no program of their own, these two can only know what Ana's machine has read.
    keep_only(ben)
    keep_only(laptop)
    with visit(ana, ben) as (anas, bens):
        give(bens, world.folder / "given", TEXTS | papers())
        assert not records(ana) | records(ben), "a script starts no work unasked"
        check_every_kind(anas)
        anas.do("sync")
        check_every_kind(bens)
        assert found(bens, "FOUNTAIN") == {"Rome/evening/fountain.jpg": ""}
        assert list(found(bens, "latin1 house")) == ["texts/latin1.txt"]
        assert list(found(bens, "'old lighthouse'")) == ["letter.txt"]
        assert found(bens, "'lighthouse old'") == found(bens, "lighthouse boiler") == {}
        assert found(bens, "--names lighthouse") == {}
        bens.do("sync")
        anas.do("sync")
    move(ana, laptop)
    with visit(laptop, ben, words="new-machine") as (laptops, bens):
        check_every_kind(laptops)
        check_every_kind(bens)
        (lease,) = laptops.items("lease.pdf").values()
        assert any(name.startswith(lease["id"][:16]) for name in records(ben))
        laptops.do("rm --yes lease.pdf")
        laptops.do("sync")
        assert found(laptops, "refundable") == found(bens, "refundable") == {}
    assert not any(name.startswith(lease["id"][:16]) for name in records(laptop) | records(ben))
    words = [b"refundable", b"croissant", b"andvoort", b"October", b"on the house"]
    assert [search(machine.folder, words) for machine in (ana, ben, laptop)] == [set()] * 3


def test_a_missing_program_is_named_and_the_rest_is_found(world, couple):
    ana, ben = couple
    keep_only(ana, "pdftotext", "pdftoppm", "pdfimages")
    keep_only(ben)
    files = {
        "mixed.pdf": pdf([(GREY, PRINTED), (GREY, "")]),
        "scan.png": encoded(page("Tenancy agreement"), "PNG"),
        "broken.pdf": b"%PDF-1.4 and no more",
    }
    with visit(ana, ben) as (anas, bens):
        give(anas, world.folder / "given", files)
        assert list(found(bens, "lighthouse")) == ["letter.txt"]
        said = " ".join(notice["message"] for notice in bens.seen("notice", code="missing-program"))
        assert "install poppler-utils" in said
        assert "install tesseract-ocr" in said
        assert list(found(anas, "boiler")) == ["mixed.pdf"]
        assert (summary(anas)["unread"], summary(anas)["unreadable"]) == (2, 1)
        assert "broken.pdf" in anas.expect("notice", code="unreadable")["message"]
        (ana.folder / "bin/tesseract").symlink_to(shutil.which("tesseract"))
        assert list(found(anas, "tenancy")) == ["scan.png"]
        assert summary(anas)["unread"] == 0


def test_a_terminal_reads_its_own_items_unasked_and_leaves_the_partners_to_them(world, couple):
    ana, _ = couple
    anas, bens = viewing(couple, {"bens.txt": b"a lighthouse keeper"})
    wait_until(lambda: len(records(ana)) == 3)
    anas.enter("search lighthouse")
    anas.expect(r"letter.txt\n +Meet me by the old lighthouse at nine.\nFound 1 item. 1 item is not yet read")
    anas.enter("search --wait keeper")
    anas.expect("bens.txt\n +a lighthouse keeper\nFound 1 item.\n")
    assert bens.finish() == 0


def test_background_reading_is_not_activity_and_ends_with_the_lock(world, couple):
    scan = page(*["The deposit is refundable in full."] * 9)
    runs = anas, _ = opened(*couple, f"open {SAFE} --idle 0.06", f"open {SAFE}")
    anas.do("rm --yes *")
    give(anas, world.folder / "given", {"long.pdf": encoded(scan, "PDF", save_all=True, append_images=[scan] * 60)})
    assert found(anas, "--now refundable") == {}
    assert summary(anas)["unread"] == 1
    seen = set()

    def is_reading():
        try:
            seen.update(os.getpriority(os.PRIO_PROCESS, int(pid)) for pid in children(anas.process))
        except OSError:
            return False
        return bool(seen)

    wait_until(is_reading)
    assert seen == {19}
    assert anas.expect("locked")["reason"] == "idle"
    assert [run.wait() for run in runs] == [0, 0]
    assert not records(couple[0])


def test_in_a_strict_safe_a_search_is_a_read_of_each_item(world, partners):
    ana, ben = partners
    laptop = world.machine("laptop")
    keep_only(laptop)
    files = {"letter.txt": LETTER.encode(), "receipt.png": encoded(page("Two espressos and a croissant"), "PNG")}

    def seen_read(run):
        return sorted(entry["name"] for entry in select(run.do("log"), "log", action="read", by="partner"))

    with visit(ana, ben, f"create {SAFE} --strict") as (anas, bens):
        give(bens, world.folder / "given", files)
        assert list(found(anas, "--names receipt")) == ["receipt.png"]
        assert seen_read(bens) == []
        assert list(found(anas, "croissant")) == ["receipt.png"]
        assert seen_read(bens) == sorted(files)
        bens.do("policy reads 0")
    move(ana, laptop)
    laptops, bens = opened(laptop, ben, words="new-machine")
    for word, expected in (("no", ["letter.txt"]), ("yes", sorted(files))):
        start = len(laptops.events)
        laptops.send("search 'e'" if word == "yes" else "search letter")
        bens.answer("read", word)
        assert laptops.expect("done")["ok"] is (word == "yes")
        assert [item["name"] for item in select(laptops.events[start:], "item")] == expected
        assert summary(laptops)["unread"] == (0 if word == "yes" else 2)
    assert list(found(laptops, "croissant")) == ["receipt.png"]
    assert seen_read(bens) == sorted([*files] * 2), "using a stored text is a read too"
    assert len(bens.seen("ask", topic="read")) == 2
    assert not laptops.seen("notice", code="missing-program")
    bens.send("search brulee")
    laptops.answer("read")
    assert bens.expect("item")["name"] == "letter.txt"
    laptops.finish()
    assert bens.wait() == 0
    assert search(laptop.folder, [b"croissant"]) == search(ben.folder, [b"croissant"]) == set()


@needs_tracing
def test_the_lock_wipes_the_texts_from_memory(world, couple):
    text = b"Marmalade\n" + noise(200).hex().upper().encode()
    secrets = {"text": text[100:200], "folded": text[100:200].lower()}
    runs = anas, _ = opened(*couple)
    give(anas, world.folder / "given", {"recipe.txt": text})
    for run in runs:
        assert found(run, "marmalade") == {"recipe.txt": "Marmalade"}
        assert set(find_in_memory(run, secrets)) == set(secrets)
        run.do("sync")
    with held_at_exit(anas, lambda: anas.send("lock")):
        assert find_in_memory(anas, secrets) == {}
