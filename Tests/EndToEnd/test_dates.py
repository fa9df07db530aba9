"""When pictures and videos were taken."""

import copy

import pytest
from harness import lacks
from harness.couple import visit
from harness.faults import needs_root
from harness.library import DIGITISED, EDITED, WHEN, exif, sidecar, tagged, video
from harness.pictures import RED, encoded, plain, quarters
from harness.run import select
from harness.viewing import give

pytestmark = pytest.mark.unsanitized("a confined decoder")


def dates(run, options="--taken 2019"):
    return {
        item["name"]: (item.get("taken"), item.get("taken_from")) for item in select(run.do(f"ls {options}"), "item")
    }


def test_dates_come_from_every_place_whatever_the_name(world, couple):
    folder, local = world.folder, "2019-07-14 12:20:56"
    # Two hours ahead of universal time.
    couple[0].environment["TZ"] = "AAA-2"
    ahead = "2019-07-14 14:20:56"
    samples = {
        "photo.txt": (encoded(quarters(), "JPEG", exif=exif()), local, "exif"),
        "scan.jpg": (encoded(quarters(), "JPEG", exif=exif(DIGITISED)), local, "digitised"),
        "edit.jpg": (encoded(quarters(), "JPEG", exif=exif(EDITED)), local, "edited"),
        "page.tif": (tagged(folder, plain(RED, "TIFF"), f"-DateTimeOriginal={WHEN}"), local, "exif"),
        "xmp.png": (tagged(folder, plain(RED, "PNG"), f"-XMP:DateCreated={WHEN}+09:00"), local, "metadata"),
        "clip": (video(folder, seconds=3), ahead, "video"),
        "film.mkv": (video(folder, name="made.mkv"), ahead, "video"),
        "apple.mov": (tagged(folder, video(folder), f"-Keys:CreationDate={WHEN}-05:00"), local, "metadata"),
        "IMG-20190714-WA0001.jpg": (plain(RED), "2019-07-14 00:00:00", "name"),
        "takeout.jpg": (plain(RED), ahead, "sidecar"),
    }
    others = {"takeout.jpg.supplemental-metadata.json": sidecar(), "none.jpg": plain(RED), "20190714.txt": b"A note"}
    with visit(*couple) as (anas, _):
        give(anas, folder / "given", {name: sample[0] for name, sample in samples.items()} | others)
        for _ in range(2):
            assert dates(anas) == {name: sample[1:] for name, sample in samples.items()}
            assert anas.expect("notice", code="undated")["items"] == 1
        assert anas.seen("item", name="clip", milliseconds=3000)
        assert list(dates(anas, "--taken none")) == ["none.jpg"]
        assert not anas.seen("notice", code="dates-unread")


def test_a_person_gives_a_date_and_takes_it_back(world, couple):
    with visit(*couple) as (anas, bens):
        give(anas, world.folder / "given", {"a.jpg": encoded(quarters(), "JPEG", exif=exif()), "b.jpg": plain(RED)})
        for wrong in ("date 14.06.1987 a.jpg", "date 1987", "date", "date 1987-02-30 a.jpg"):
            assert select(anas.do(wrong, ok=False), "error", code="usage")
        assert select(anas.do("date 1987 --taken none"), "dated", items=1)
        anas.do("date '1987-06-14 15:30' a.jpg")
    with visit(*couple) as (anas, bens):
        assert dates(bens, "--taken 1987") == {
            "a.jpg": ("1987-06-14 15:30:00", "person"),
            "b.jpg": ("1987-01-01 00:00:00", "person"),
        }
        assert select(bens.do("date --forget *"), "dated", items=2)
        assert dates(anas, "--taken ..2030") == {"a.jpg": ("2019-07-14 12:20:56", "exif")}


@needs_root
def test_a_date_that_cannot_be_read_is_named_and_found_later(world, couple):
    ana, ben = couple
    before = copy.copy(ana)
    before.start_under(lacks.without_file(lacks.EXIFTOOL))
    with visit(before, ben) as (anas, _):
        give(anas, world.folder / "given", {"clip.mp4": video(world.folder)})
        assert dates(anas) == {}
        message = anas.expect("notice", code="dates-unread", items=1)["message"]
        assert "clip.mp4" in message
        assert "install libimage-exiftool-perl" in message
    with visit(ana, ben) as (anas, _):
        assert list(dates(anas)) == ["clip.mp4"]
