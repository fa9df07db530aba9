"""Importing what Google Takeout and iCloud export."""

import io
import tarfile
import zipfile

import pytest
from harness.couple import quoted, visit
from harness.files import noise, read_tree, search, write_tree
from harness.library import sidecar, zipped
from harness.pictures import RED, plain
from harness.run import select

pytestmark = pytest.mark.unsanitized("a confined decoder")
YEAR, ROME = "Takeout/Google Photos/Photos from 2019/", "Takeout/Google Photos/Rome_/"
TAKEN = "2019-07-14 12:20:56"


def photo(name):
    return plain(RED) + name.encode()


FIRST = {
    YEAR + "a.jpg": photo("a"),
    YEAR + "a(1).jpg": photo("second"),
    YEAR + "été.jpg": photo("été"),
    YEAR + "binned.jpg": photo("binned"),
    YEAR + "binned-not.jpg": photo("kept"),
    YEAR + "binned.jpg.json": sidecar(trashed=True),
    YEAR + "mine.json": b'{"title": "Soup"}',
    "Takeout/archive_browser.html": b"<html>",
}
SECOND = {
    YEAR + "a.jpg.supplemental-metadata.json": sidecar(favorited=True),
    YEAR + "a.jpg.supplemental-metadata(1).json": sidecar(seconds=946684800),
    YEAR + "été.jpg.json": b"\xef\xbb\xbf" + sidecar().replace(b"\n", b"\r\n"),
    ROME + "metadata.json": b'{"title": "Rome/Ostia"}',
    ROME + "a.jpg": photo("a"),
    ROME + "a.jpg.json": sidecar(),
}
EXPECTED = {
    "a.jpg": (TAKEN, ["Favourites", "Rome-Ostia"]),
    "a(1).jpg": ("2000-01-01 00:00:00", None),
    "été.jpg": (TAKEN, None),
    "mine.json": (None, None),
    "binned-not.jpg": (TAKEN, None),
}


def tarred(files):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


def arrived(run):
    items = select(run.do("ls --sort taken In"), "item")
    return {item["name"].rpartition("/")[2]: (item.get("taken"), item.get("albums")) for item in items}


def imported(run, path, ok=True):
    (summary,) = select(run.do(f"import {path} --into In", ok), "imported")
    return summary


@pytest.fixture
def couple(couple):
    couple[0].environment["TZ"] = "UTC"
    return couple


@pytest.mark.parametrize(
    "files",
    [FIRST | SECOND, {"one.zip": zipped(FIRST), "two.zip": zipped(SECOND)}, {"takeout-1.tgz": tarred(SECOND | FIRST)}],
    ids=["unpacked", "zips", "tar"],
)
def test_a_takeout_arrives_with_dates_albums_and_favourites(world, couple, files):
    paths = quoted(write_tree(world.folder / "export", files)) + "/*"
    with visit(*couple, "open --allow export") as (anas, bens):
        assert imported(anas, paths).matches(
            "imported", {"items": 5, "duplicates": 1, "trashed": 1, "sidecars": 7, "unmatched": 0}
        )
        anas.do("sync")
        assert arrived(bens) == EXPECTED
        anas.do("album delete Favourites")
        assert imported(anas, paths)["items"] == 0
        assert arrived(anas)["a.jpg"] == (TAKEN, ["Rome-Ostia"]), "what was tidied stays so"
        anas.do(f"export --flat In {quoted(world.folder / 'out')}")
    assert read_tree(world.folder / "out")["été.jpg"] == photo("été")
    assert not search(couple[0].folder, [b"JFIF", b"Ostia"])


def test_sidecars_that_come_later_still_reach_their_pictures(world, couple):
    parts = write_tree(world.folder / "export", {"1.zip": zipped(FIRST), "2.zip": zipped(SECOND)})
    with visit(*couple) as (anas, _):
        imported(anas, quoted(parts / "1.zip"))
        assert imported(anas, quoted(parts / "2.zip"))["unmatched"] == 3
        imported(anas, quoted(parts) + "/*")
        assert arrived(anas) == EXPECTED


def test_an_icloud_export_arrives_from_a_zip_in_a_zip(world, couple):
    part = "iCloud Photos Part 1 of 1/"
    rows = [
        "imgName,fileChecksum,favorite,hidden,deleted,originalCreationDate",
        'a.jpg,x,yes,no,no,"Sunday July 14,2019 12:20 PM GMT"',
        'b.jpg,x,no,no,no,"Sunday July 14,2019 12:20 AM GMT"',
    ]
    inner = {
        part + "Photos/a.jpg": photo("a"),
        part + "Photos/b.jpg": photo("b"),
        part + "Photos/._b.jpg": b"clutter",
        part + "Photos/Photo Details.csv": "\r\n".join(rows),
        part + "Albums/Rome.csv": "Images\nb.jpg\n",
    }
    export = write_tree(
        world.folder / "export", {"Apple.zip": zipped({"iCloud Photos/iCloud Photos.zip": zipped(inner)})}
    )
    with visit(*couple) as (anas, _):
        assert imported(anas, quoted(export)).matches("imported", {"items": 2, "sidecars": 2, "ignored": 1})
        assert arrived(anas) == {
            "a.jpg": ("2019-07-14 12:20:00", ["Favourites"]),
            "b.jpg": ("2019-07-14 00:20:00", ["Rome"]),
        }


def test_archives_past_a_limit_are_refused_and_other_archives_stay_whole(world, couple):
    flawed = zipped(
        {"Takeout/good": b"good", "Takeout/flipped": b"flipped", "Takeout/last": b"last"}, zipfile.ZIP_STORED
    )
    files = {
        "takeout-bomb.zip": zipped({"Takeout/first": b"first", "Takeout/zeros": bytes(80 << 20)}),
        "takeout-deep.zip": zipped({"takeout-2.zip": zipped({"takeout-3.zip": zipped({"deep": b"deep"})})}),
        "takeout-cut.tgz": tarred({"Takeout/early": b"early", "Takeout/late": noise(900_000)})[:600_000],
        "takeout-flawed.zip": flawed.replace(b"flippedflipped", b"flippedflopped"),
        "takeout-escape.zip": zipped({"../../escaped": b"escaped"}),
        "taxes.zip": zipped({"2019.txt": b"taxes"}),
    }
    with visit(*couple) as (anas, _):
        imported(anas, quoted(write_tree(world.folder / "export", files)) + "/*", ok=False)
        names = {"In/Takeout/early", "In/Takeout/good", "In/Takeout/last", "In/_../_../escaped", "In/taxes.zip"}
        assert set(anas.items("In")) == names
        said = "\n".join(notice["message"] for notice in anas.seen("notice", code="skipped"))
        for cause in (
            "50 times its size",
            "one archive inside another",
            "late: the archive is cut",
            "flipped: the archive",
        ):
            assert cause in said
