"""Files that make one photo together, and the copy that has the most."""

import os

import pytest
from harness.couple import quoted, visit
from harness.documents import jpeg, photograph, resized
from harness.files import read_tree, write_tree
from harness.library import dng, exif, video
from harness.pictures import BLUE, RED, encoded, plain, quarters
from harness.run import select
from harness.streams import needs_fuse
from harness.viewing import RIGHT, viewing
from PIL import Image

pytestmark = pytest.mark.unsanitized("a confined decoder")


def test_a_pair_shows_as_one_and_is_tidied_together(couple, tmp_path):
    dated = encoded(quarters(), "JPEG", exif=exif())
    files = {"p/a.JPG": dated, "p/a.MOV": video(tmp_path), "p/b.jpg": plain(RED), "p/b.dng": dng(quarters())}
    strangers = {"p/c.jpg": dated, "p/c.mov": video(tmp_path, when="2021-01-01T10:00:00Z")}
    anas, bens = viewing(couple, files | strangers)
    anas.enter("browse p")
    anas.status(r"a.JPG \+Live .* 1/4")
    anas.press("f" + "ARome\r" + f"e{tmp_path}/out\r")
    assert "a.MOV" in bens.answer("export")["text"]
    anas.status("Exported 2 items")
    assert read_tree(tmp_path / "out") == {"a.JPG": dated, "a.MOV": files["p/a.MOV"]}
    anas.press("mKept\r")
    anas.status("Moved 2 items")
    assert list(bens.items("--album Favourites")) == list(bens.items("--album Rome")) == ["Kept/a.JPG", "Kept/a.MOV"]
    anas.press(RIGHT + "g")
    anas.status(r"b.jpg \+RAW")
    anas.press("x")
    anas.status("Put b.jpg and b.dng in the trash")
    anas.press("x")
    anas.status("Put c.jpg in the trash")
    assert list(bens.items("p")) == ["p/c.mov"]
    anas.press("uu")
    anas.status("Took b.jpg out")
    assert len(bens.items("p")) == 4


@needs_fuse
def test_the_motion_plays(couple, tmp_path):
    clip = video(tmp_path, quarters([BLUE] * 4), seconds=9, when=None)
    anas, _ = viewing(couple, {"apple.jpg": plain(RED), "apple.mov": clip, "android.jpg": plain(RED) + clip})
    for name in ("apple.jpg", "android.jpg"):
        anas.enter(f"view {name}")
        anas.status("Enter: motion")
        anas.press("\r")
        anas.until(lambda: BLUE in anas.coloured().values())
        anas.press("q")
        anas.status("JPEG")
        anas.leave()


def test_the_best_copy_is_never_one_that_has_less(world, couple):
    clip = video(world.folder, when=None)
    dune, garden, wood, storm, bird, aqua, flower = (
        photograph(name).copy() for name in ("Dune", "Garden", "Wood", "Storm", "LadyBird", "Aqua", "YellowFlower")
    )
    lean = write_tree(world.folder / "lean", {"a": jpeg(bird)}) / "a"
    files = {
        "date/best.jpg": encoded(dune, "JPEG", exif=exif()),
        "small/dated.jpg": encoded(resized(flower, 240), "JPEG", exif=exif()),
        "small/best.jpg": jpeg(flower),
        "small/worse.jpg": jpeg(resized(flower, 240)),
        "date/copy.jpg": jpeg(dune, 98),
        "place/best.jpg": encoded(garden, "JPEG", exif=exif(has_place=True)),
        "place/copy.jpg": encoded(garden, "JPEG", exif=exif(), quality=98),
        "motion/best.jpg": jpeg(wood, 70) + clip,
        "motion/copy.png": encoded(wood, "PNG"),
        "live/best.jpg": jpeg(storm),
        "live/best.mov": clip,
        "live/a.jpg": jpeg(storm),
        "bytes/best.jpg": lean.read_bytes(),
        "bytes/copy.png": encoded(Image.open(lean), "PNG"),
        "raw/a.jpg": jpeg(resized(aqua, 700)),
        "raw/b.dng": dng(quarters(), preview=resized(aqua, 700)),
    }
    given = write_tree(world.folder / "given", files)
    for name in files:
        os.utime(given / name, (1e9, 1e9))
    with visit(*couple) as (anas, _):
        anas.do(f"add {quoted(given)}/*")
        rows = select(anas.do("similar --yes"), "item", match="best")
        assert [row["name"] for row in rows] == sorted(name for name in files if name.endswith("best.jpg"))
        assert len(select(anas.do("trash"), "item")) == 6
