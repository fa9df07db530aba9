"""Finding duplicates, and keeping the best."""

import pytest
from harness.couple import SAFE, move, visit
from harness.documents import jpeg, jpeg_on_its_side, page, photograph, resized
from harness.files import STOCK, noise
from harness.pictures import BLUE, RED, encoded, plain
from harness.run import select
from harness.viewing import PROMPT, RIGHT, give, viewing
from PIL import Image

pytestmark = pytest.mark.unsanitized("a confined decoder")
GROUPS = [
    [("a.bin", "best"), ("copy of a.bin", "exact")],
    [
        ("dune.jpg", "best"),
        ("dune again.jpg", "exact"),
        ("dune turned.jpg", "near"),
        ("dune poor.jpg", "near"),
        ("dune small.webp", "near"),
    ],
    [("garden.png", "best"), ("garden small.jpg", "near")],
    [("invoice 3.png", "best"), ("invoice 3 sent.jpg", "near")],
]


def invoice(amount):
    return page("Invoice", "For one week in the flat by the sea", f"Total: {amount}00 euros", "Thank you")


def files():
    dune, garden = photograph("Dune"), photograph("Garden")
    frames = [photograph(name, 160).resize((160, 100)) for name in ("Storm", "Wood", "Aqua")]
    return {
        "a.bin": noise(100_000),
        "copy of a.bin": noise(100_000),
        "almost a.bin": noise(100_000)[:-1] + b"?",
        "dune.jpg": jpeg(dune, 95),
        "dune again.jpg": jpeg(dune, 95),
        "dune turned.jpg": jpeg_on_its_side(dune),
        "dune poor.jpg": jpeg(dune, 30),
        "dune small.webp": encoded(resized(dune, 200), "WEBP"),
        "dune grey.jpg": jpeg(dune.convert("L")),
        "garden.png": encoded(garden, "PNG"),
        "garden small.jpg": jpeg(resized(garden, 160), 60),
        "ladybird.jpg": jpeg(photograph("LadyBird")),
        "invoice 3.png": encoded(invoice(3), "PNG"),
        "invoice 3 sent.jpg": jpeg(resized(invoice(3), 465), 70),
        "invoice 8.png": encoded(invoice(8), "PNG"),
        "white.png": encoded(Image.new("L", (200, 200), 255), "PNG"),
        "nearly white.png": encoded(Image.new("L", (200, 200), 253), "PNG"),
        "film 1.webp": encoded(frames[0], "WEBP", save_all=True, append_images=[frames[1]]),
        "film 2.webp": encoded(frames[0], "WEBP", save_all=True, append_images=[frames[2]]),
        "empty 1": b"",
        "empty 2": b"",
    }


def groups(run, words="--list"):
    found = {}
    for item in select(run.do(f"similar {words}"), "item"):
        found.setdefault(item["group"], []).append((item["name"], item["match"]))
    return list(found.values())


def test_copies_are_grouped_on_both_machines_and_only_the_best_stays(world, couple):
    ana, ben = couple
    laptop = world.machine("laptop")
    with visit(ana, ben) as (anas, bens):
        give(anas, world.folder / "given", files())
        before = set(anas.items())
        assert groups(anas) == GROUPS
        assert groups(bens, "--list garden* ladybird.jpg") == [GROUPS[2]]
    move(ana, laptop)
    with visit(laptop, ben, words="new-machine") as (laptops, bens):
        laptops.send("no")
        assert groups(laptops, "") == GROUPS
        assert set(laptops.items()) == before
        bens.send("yes")
        assert groups(bens, "") == GROUPS
        bens.do("sync")
        assert set(laptops.items()) == before - {name for group in GROUPS for name, _ in group[1:]}
        assert groups(laptops, "*.bin") == []
        laptops.do("restore 'dune poor.jpg'")
        assert groups(laptops, "--yes dune*") == [[("dune.jpg", "best"), ("dune poor.jpg", "near")]]
        assert "dune poor.jpg" not in laptops.items()


def test_each_group_is_shown_and_asked_about(couple):
    copies = {"a": plain(RED), "b": plain(BLUE), "c": b"Dear Ben", "d": b"Dear Ana"}
    anas, bens = viewing(couple, {f"{name}{end}": data for name, data in copies.items() for end in ("", "-copy")})
    anas.enter("similar --each")
    anas.status(r"(?s)KEEP  \(best\) +trash  \(exact\).*Group 1 of 4")
    anas.until(lambda: set(anas.coloured(range(80)).values()) == set(anas.coloured(range(80, 160)).values()) == {RED})
    anas.press("yu")
    anas.status("Took 1 item out")
    anas.press(RIGHT + "y")
    anas.until(lambda: set(anas.coloured().values()) == {BLUE})
    bens.do("trash b")
    anas.expect("ben put b in the trash")
    anas.press("y")
    anas.status("Nothing was changed")
    anas.press("nq")
    anas.expect(rf"Put 1 item in the trash.*\n{PROMPT}$")
    assert set(bens.items()) == {"a-copy", "b-copy", "c", "c-copy", "d", "d-copy", *STOCK}

    assert select(bens.do("similar --each --yes", ok=False), "error", code="usage")
    bens.send("similar --each")
    for group, word in ((1, "no"), (2, "yes")):
        bens.expect("item", group=group, match="exact")
        bens.answer("similar", word)
    assert bens.expect("done", command="similar")["ok"]
    assert set(bens.items()) == {"a-copy", "b-copy", "c", "c-copy", "d", *STOCK}


def test_in_a_strict_safe_comparing_is_reading(world, partners):
    garden = photograph("Garden")
    pair = {"garden.jpg": jpeg(garden), "small.jpg": jpeg(resized(garden, 160))}
    with visit(*partners, f"create {SAFE} --strict") as (anas, bens):
        give(bens, world.folder / "given", pair | {"private.txt": b"not asked for"})
        for run in (anas, bens):
            assert groups(run, "--list *.jpg") == [[("garden.jpg", "best"), ("small.jpg", "near")]]
        assert {entry["name"] for entry in select(bens.do("log"), "log", action="read", by="partner")} == set(pair)
