"""Renaming, albums, the trash, and the ways to choose what `ls` shows."""

import io
from pathlib import Path

import pytest
from harness.couple import SAFE, export, move, opened, part, quoted, visit
from harness.files import STOCK, read_tree, search
from harness.pictures import BLUE, GREEN, RED, encoded, heic, plain
from harness.run import select
from harness.streams import needs_fuse
from harness.viewing import PROMPT, give, viewing
from PIL import Image
from test_cases_clocks import DAY, give_false_date

NATURE = Path("/usr/share/backgrounds/mate/nature")
# As the cameras wrote them. Garden has no date.
TAKEN = {"Dune": "2007-08-06 10:29:13", "Wood": "2008-04-19 13:43:16", "Storm": "2008-04-20 19:12:06", "Garden": None}


def photograph(name):
    return (NATURE / f"{name}.jpg").read_bytes()


def photographs():
    return {f"Nature/{name}.jpg": photograph(name) for name in TAKEN}


def listed(run, command, key=None):
    rows = select(run.do(command), "item")
    return {row["name"]: row.get(key) for row in rows} if key else [row["name"] for row in rows]


def refusal(run, command):
    return select(run.do(command, ok=False), "error")[0]["code"]


def records(machine):
    return sorted(path.name for path in machine.home.glob("*/safes/*/records/*"))


def log_of(run, action):
    return [
        (entry["by"], entry.get("former_name"), entry.get("name"))
        for entry in select(run.do("log"), "log", action=action)
    ]


@pytest.mark.parametrize("kind", ["", "--strict"])
@pytest.mark.unsanitized("a confined decoder")
def test_both_see_every_change_after_a_lock_and_after_a_move(world, partners, kind):
    ana, ben = partners

    def check(run):
        assert listed(run, "ls", "albums") == {
            "Outdoors/Dune.jpg": ["Favourites", "Sand"],
            "Outdoors/Wood.jpg": ["Favourites"],
            "thunderclouds.jpg": None,
        }
        assert listed(run, "trash") == ["Outdoors/Garden.jpg"]
        assert listed(run, "ls --taken 2008", "taken") == {
            "Outdoors/Wood.jpg": TAKEN["Wood"],
            "thunderclouds.jpg": TAKEN["Storm"],
        }

    with visit(ana, ben, f"create {SAFE} {kind}") as (anas, bens):
        give(anas, world.folder / "given", photographs())
        for command in ("mv Nature Outdoors", "mv Storm.jpg thunderclouds.jpg", "album add Best Dune.jpg Wood.jpg"):
            anas.do(command)
            anas.do("sync")
        for command in ("album add Sand Dune.jpg", "album rename Best Favourites", "trash Garden.jpg", "sync"):
            bens.do(command)
        assert "Outdoors/Garden.jpg in the trash" in anas.expect("notice", code="organised")["message"]
        check(anas)
        anas.do("sync")
        check(bens)
        assert [notice["message"] for notice in bens.seen("notice", code="received")] == ["Received 4 items from ana."]
        assert select(bens.do("status"), "status", items=4, to_send=0, to_receive=0)
        assert ("partner", "Outdoors/Storm.jpg", "thunderclouds.jpg") in log_of(bens, "renamed")
        assert log_of(anas, "trashed") == [("partner", None, "Outdoors/Garden.jpg")]
    assert records(ana) == records(ben) != []
    assert len(ana.run("list", SAFE).seen("item")) == ana.run("verify").seen("verified")[0]["checked"] == 4
    for machine in partners:
        assert not search(machine.folder, [b"thunderclouds", b"Favourites", b"20080420191206"])

    laptop = world.machine("laptop")
    move(ana, laptop)
    assert records(laptop) == records(ben)
    with visit(laptop, ben, words="new-machine") as (laptops, bens):
        check(laptops)
        check(bens)
        laptops.do("restore Garden.jpg")
        export(laptops, bens, "--album Sand", world.folder / "out")
        assert read_tree(world.folder / "out") == {"Outdoors/Dune.jpg": photograph("Dune")}
        laptops.do("sync")
        assert "Outdoors/Garden.jpg" in bens.items()
        bens.do("rm --yes .")
        bens.do("sync")
    assert records(laptop) == records(ben) == []


def test_a_backup_holds_the_records(world, couple):
    ana, ben = couple
    with visit(ana, ben) as (anas, _):
        anas.do("mv Rome Italy")
    backup, code = world.folder / "backup", world.folder / "code"
    code.write_text(ana.run("backup", backup).expect("recovery-code")["code"])
    laptop = world.machine("laptop")
    laptop.run("restore", backup, "--secret-file", code)
    assert records(laptop) == records(ben) != []


def test_a_renamed_item_is_asked_for_under_its_first_name(world, partners):
    with visit(*partners, f"create {SAFE} --strict") as (anas, bens):
        give(anas, world.folder / "given", {"diary.jpg": photograph("Wood")})
    with visit(*partners) as (anas, bens):
        for command in ("policy reads 0", "mv diary.jpg menu.jpg", "album add Food menu.jpg", "sync", "ls --type jpg"):
            anas.do(command)
        assert log_of(bens, "read") == []
        anas.send("ls --taken 2008")
        assert "diary.jpg" in bens.answer("read")["text"]
        assert anas.expect("done")["ok"]
        assert log_of(bens, "read") == [("partner", None, "diary.jpg")]
        anas.send(f"export menu.jpg {quoted(world.folder / 'out')}")
        assert "menu.jpg (added as diary.jpg)" in bens.answer("export", "no")["text"]


def test_no_item_is_lost_to_a_namesake(world, couple):
    with visit(*couple) as (anas, bens):
        before = anas.items()
        assert select(anas.do("mv letter.txt Rome/colosseum.jpg"), "notice", code="renamed")
        after = anas.items()
        assert after["Rome/colosseum.jpg"] == before["Rome/colosseum.jpg"]
        assert after["Rome/colosseum.jpg (2)"] == before["letter.txt"]

        anas.do("mv 'Rome/colosseum.jpg (2)' letter.txt")
        anas.do("trash letter.txt")
        give(anas, world.folder / "again", {"letter.txt": STOCK["letter.txt"]})
        assert anas.items()["letter.txt"] != before["letter.txt"]
        bens.do("restore letter.txt")
        assert bens.items()["letter.txt (2)"] == before["letter.txt"]


def test_bad_input_changes_nothing(couple):
    with visit(*couple) as (anas, _):
        for command, code in {
            "mv letter.txt ../up": "bad-name",
            f"mv letter.txt {'x' * 5000}": "limit",
            "mv Rome Rome/deeper": "into-itself",
            "mv Rome letter.txt": "not-a-folder",
            "mv nothing there": "no-such-item",
            "album add a/b letter.txt": "bad-name",
            "album add Best": "usage",
            "album Best": "usage",
            "album delete Best": "no-such-album",
            "ls --album Best": "no-such-album",
            "restore letter.txt": "no-such-item",
            "ls --size 5": "usage",
            "ls --taken 2024-13": "usage",
            "ls --by carol": "usage",
            "ls --sort colour": "usage",
        }.items():
            assert refusal(anas, command) == code, command
    assert records(couple[0]) == []


def test_the_trash_is_hidden_and_empties_only_when_asked(world, couple):
    with visit(*couple) as (anas, bens):
        for command in ("note wifi.txt one", "album add Home wifi.txt letter.txt", "note wifi.txt two"):
            anas.do(command)
        anas.do("trash letter.txt Rome/colosseum.jpg")
        assert listed(anas, "album list Home") == ["wifi.txt"]
        assert listed(anas, "search letter") == []
        export(anas, bens, "Rome", world.folder / "out")
        assert "Rome/colosseum.jpg" not in read_tree(world.folder / "out")
        anas.send("no")
        assert refusal(anas, "trash --empty") == "not-confirmed"
        assert select(anas.do("trash --empty --yes colosseum.jpg"), "removed", items=1)
        anas.do("sync")
        bens.do("restore *")
        assert select(bens.do("album"), "album", name="Home", items=2)
        bens.do("album remove Home wifi.txt")
        bens.do("album delete Home")
        assert select(bens.do("album"), "album") == []
        assert sorted(bens.items()) == sorted({*STOCK, "wifi.txt"} - {"Rome/colosseum.jpg"})


@pytest.mark.unsanitized("libfaketime")
def test_the_offer_to_empty_goes_by_this_machines_own_clock(couple):
    ana, ben = couple
    move_anas_date, move_bens_date = give_false_date(ana), give_false_date(ben)
    move_bens_date(-400 * DAY)
    with visit(ben, ana) as (bens, _):
        bens.do("mv letter.txt junk")
        bens.do("trash junk")
    move_bens_date(0)
    move_anas_date(29 * DAY)
    with visit(ana, ben) as (anas, bens):
        bens.expect("notice", code="trash-due")
        assert listed(anas, "trash", "due") == {"junk": False}
        assert anas.seen("notice", code="trash-due") == []
        anas.do("trash Rome/colosseum.jpg")

    move_anas_date(31 * DAY)
    listen, connect = ana.world.routes()
    anas = ana.terminal("open", "--passphrase-file", ana.passphrase_file, *listen)
    bens = ben.start("open", *connect)
    anas.reply(r"(?s)held junk \(added as letter.txt\) for 30 days.*\[y/N\]", "y")
    assert "letter.txt" in bens.expect("notice", code="removed")["message"]
    assert listed(bens, "trash") == ["Rome/colosseum.jpg"]


@pytest.mark.unsanitized("a confined decoder")
def test_ls_chooses_and_orders(world, couple):
    with Image.open(io.BytesIO(photograph("Wood"))) as wood:
        small, exif = wood.resize((160, 120)), wood.info["exif"]
    others = {f"Other/wood.{kind}": encoded(small, kind, exif=exif) for kind in ("png", "webp")}
    others["Other/wood.heic"] = heic(encoded(small, "JPEG", exif=exif), world.folder)
    others["Other/cut.jpg"] = photograph("Wood")[:40]
    with visit(*couple) as (anas, bens):
        give(bens, world.folder / "given", photographs() | others)
        assert listed(anas, "ls --by ben --type photo Nature") == sorted(photographs())
        assert listed(anas, "ls --by you") == sorted(STOCK)
        assert listed(anas, "ls --type png,.WEBP") == ["Other/wood.png", "Other/wood.webp"]
        assert listed(anas, "ls Nature --size 0.5M..1MB --sort size") == ["Nature/Storm.jpg", "Nature/Wood.jpg"]
        assert listed(anas, "ls Nature --sort taken") == [f"Nature/{name}.jpg" for name in TAKEN]
        assert listed(anas, "ls --taken ..2008-04-19") == ["Nature/Dune.jpg", "Nature/Wood.jpg", *sorted(others)[1:]]
        assert anas.seen("notice", code="dates-unread") == []
        anas.do("sync")
        kept = records(couple[1])
        assert listed(bens, "ls --taken 2008-04-20") == ["Nature/Storm.jpg"]
        assert records(couple[1]) == kept


@needs_fuse
def test_a_mount_shows_albums_and_follows_changes(world, couple):
    folder = world.folder / "mount"
    anas, bens = runs = opened(*couple, f"open {SAFE} --allow mount")
    give(anas, world.folder / "given", {"Other/letter.txt": b"Dear Ana", "Dune.jpg": photograph("Dune")})
    anas.do(f"mount {quoted(folder)}")
    with open(folder / "Dune.jpg", "rb", buffering=0) as held:
        for command in ("mv Dune.jpg Sand/", "album add Best Dune.jpg **/letter.txt", "trash Rome", "sync"):
            bens.do(command)
        assert held.read() == photograph("Dune")
    best = read_tree(folder / "Albums/Best")
    assert best.pop("Dune.jpg") == photograph("Dune")
    assert sorted(best.values()) == sorted([b"Dear Ana", STOCK["letter.txt"]])
    assert not [name for name in read_tree(folder) if name.startswith("Rome/")]
    anas.do("unmount")
    part(runs)


def test_the_gallery_steps_through_albums(couple):
    colours = {"red": RED, "green": GREEN, "blue": BLUE}
    anas, bens = viewing(couple, {f"all/{name}": plain(colour) for name, colour in colours.items()})
    for command in ("album add Cool green blue", "album add Warm red", "sync"):
        bens.do(command)
    anas.enter("browse all")
    anas.status(r"all/blue.*\[Cool\].*1/3")
    for status in ("all/blue.*1/2  in Cool", "all/red.*1/1  in Warm", "all/red.*3/3"):
        anas.press("a")
        anas.status(status)
    anas.leave()
    anas.enter("browse --album Cool")
    anas.status("1/2  in Cool")
    bens.do("trash blue")
    anas.expect("ben put all/blue in the trash")
    anas.press("l")
    anas.status("all/green.*1/1  in Cool")
    anas.press("q")
    anas.expect(PROMPT)
