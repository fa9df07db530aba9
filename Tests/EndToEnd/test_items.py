"""Adding, listing and removing at a safe's prompt."""

import os
import socket

from harness.couple import SAFE, export, meet, opened, part, quoted, visit
from harness.files import STOCK, noise, read_tree, write_tree
from harness.run import Status, select

CHUNK = 64 * 1024


def test_ls_shows_every_depth_and_takes_patterns(couple):
    with visit(*couple) as (anas, bens):
        items = bens.items()
        assert {name: item["size"] for name, item in items.items()} == {name: len(STOCK[name]) for name in STOCK}
        assert anas.items() == items
        assert set(bens.items("*.txt")) == {"letter.txt"}
        assert set(bens.items("Rome")) == set(STOCK) - {"letter.txt"}


def test_sizes_around_a_chunk_and_their_times_come_back_exactly(world, couple):
    sizes = [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 2 * CHUNK, 50 * CHUNK + 7]
    contents = {f"{size}.bin": noise(size, seed=size) for size in sizes}
    folder = write_tree(world.folder / "sizes", contents)
    os.utime(folder / "1.bin", (1_000_000_000, 1_000_000_000))
    with visit(*couple) as (anas, bens):
        anas.do(f"add {quoted(folder)}")
        anas.do("sync")
        export(bens, anas, "sizes", world.folder / "out")
    assert read_tree(world.folder / "out/sizes") == contents
    assert (world.folder / "out/sizes/1.bin").stat().st_mtime == 1_000_000_000


def test_both_end_with_the_same_set_whoever_added_or_removed(world, couple):
    ana, ben = couple
    files = write_tree(world.folder / "files", {"anas.txt": b"hers", "bens.txt": b"his"})
    expected = {"anas.txt", "bens.txt", "Rome/colosseum.jpg"}
    with visit(ana, ben) as (anas, bens):
        anas.do(f"add {quoted(files)}/anas.txt")
        bens.do(f"add {quoted(files)}/bens.txt")
        anas.do("rm --yes letter.txt")
        bens.do("rm --yes fountain.jpg")
        bens.do("sync")
        assert set(anas.items()) == set(bens.items()) == expected
    assert len(ana.item_files()) == len(ben.item_files()) == len(expected)
    with visit(ana, ben) as (anas, bens):
        assert set(anas.items()) == set(bens.items()) == expected


def test_rm_asks_first(couple):
    with visit(*couple) as (anas, _):
        for word, is_kept in (("no", True), ("yes", False)):
            anas.send("rm letter.txt")
            anas.send(f"{word} {anas.expect('ask')['id']}")
            anas.expect("done", command="rm")
            assert ("letter.txt" in anas.items()) is is_kept


def test_a_duplicate_is_skipped_and_is_no_failure(world, couple):
    letter = write_tree(world.folder / "again", STOCK) / "letter.txt"
    with visit(*couple) as (_, bens):
        assert select(bens.do(f"add {quoted(letter)}"), "notice", code="duplicate")
        assert set(bens.items()) == set(STOCK)
    assert bens.wait() == Status.DONE


def test_other_content_under_the_same_name_size_and_time_is_kept(world, couple):
    photos = [write_tree(world.folder / text, {"photo.jpg": text.encode()}) / "photo.jpg" for text in ("one", "two")]
    for photo in photos:
        os.utime(photo, (1_000_000_000, 1_000_000_000))
    with visit(*couple) as (anas, bens):
        anas.do(f"add {quoted(photos[0])}")
        (notice,) = select(anas.do(f"add {quoted(photos[1])}"), "notice", code="renamed")
        assert "photo.jpg (2)" in notice["message"]
        assert select(anas.do(f"add {quoted(photos[1])}"), "notice", code="duplicate")
        export(anas, bens, "photo*", world.folder / "out")
    assert read_tree(world.folder / "out") == {"photo.jpg": b"one", "photo.jpg (2)": b"two"}


def test_both_adding_one_name_at_once_keeps_both(world, couple):
    with visit(*couple) as runs:
        for run in runs:
            folder = write_tree(world.folder / f"from-{run.label}", {"IMG_1.jpg": run.label.encode()})
            run.send(f"add {quoted(folder)}/IMG_1.jpg")
        for run in runs:
            assert run.expect("done")["ok"]
        runs[0].do("sync")
        assert runs[0].items() == runs[1].items()
        export(*runs, "IMG_1*", world.folder / "out")
    assert sorted(read_tree(world.folder / "out").values()) == [b"ana", b"ben"]


def test_odd_names_come_back_as_they_went_in(world, couple):
    names = ["two words", "-rf", "a.jpg", "a.JPG", "line\nbreak", "\x1b[2J", "\u202egpj.exe", 'q"uote\\', "caf\udce9"]
    contents = {name: os.fsencode(name) for name in [*names, "caf\u00e9", "cafe\u0301"]}
    with visit(*couple) as (anas, bens):
        anas.do(f"add {quoted(write_tree(world.folder / 'odd', contents))}")
        anas.do("sync")
        assert len(bens.items("odd")) == len(contents)
        export(bens, anas, "odd", world.folder / "out")
    assert read_tree(world.folder / "out/odd") == contents


def test_quotes_tilde_and_patterns_work_as_in_a_shell(couple):
    ana, ben = couple
    write_tree(ana.user_folder, dict.fromkeys(["a b.txt", "c d.txt", "1.png", "2.png", "*.gif", "x.gif"], b"data"))
    with visit(ana, ben) as (anas, _):
        anas.do("add 'a b.txt' c\\ d.txt ~/*.png \"*.gif\"")
        assert set(anas.items()) - set(STOCK) == {"a b.txt", "c d.txt", "1.png", "2.png", "*.gif"}


def test_what_cannot_be_added_is_named_and_the_rest_goes_in(world, couple, monkeypatch):
    folder = write_tree(world.folder / "mixed", {"plain.txt": b"fine"})
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe")
    monkeypatch.chdir(folder)  # A socket's path must be short.
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("plug")
    with visit(*couple) as (anas, _):
        events = anas.do(f"add {quoted(world.folder)}/absent {quoted(folder)}", ok=False)
        said = " ".join(notice["message"] for notice in select(events, "notice", code="skipped"))
        for name in ("absent", "mixed/loop", "mixed/pipe", "mixed/plug"):
            assert name in said
        assert set(anas.items("mixed")) == {"mixed/plain.txt"}
    assert anas.wait() == Status.FAILED


def test_an_unreadable_file_is_named(world, couple):
    ana, ben = couple
    folder = write_tree(world.folder / "files", {"closed.txt": b"no", "open.txt": b"yes"})
    (folder / "closed.txt").chmod(0)
    ana.obey_permissions()
    with visit(ana, ben) as (anas, _):
        (notice,) = select(anas.do(f"add {quoted(folder)}", ok=False), "notice", code="skipped")
        assert "closed.txt" in notice["message"]
        assert set(anas.items("files")) == {"files/open.txt"}


def test_a_mistake_at_the_prompt_leaves_the_safe_open_and_fails_the_script(couple):
    anas, bens = opened(*couple)
    for line in ("frobnicate", "add", "add 'unclosed", "rm --yes letter.txt nonesuch", "export letter.txt"):
        assert select(anas.do(line, ok=False), "error")
    anas.do("status")
    anas.do("help")
    assert set(anas.items()) == set(STOCK)
    part([anas, bens])
    assert [anas.wait(), bens.wait()] == [Status.FAILED, Status.DONE]


def test_the_end_of_a_script_locks_only_once_it_is_synced(world, couple):
    count = 600
    ana, ben = couple
    folder = write_tree(world.folder / "many", {f"{number}.txt": b"x" for number in range(count)})
    anas, bens = meet(ana, f"open {SAFE}", ben)
    anas.send(f"add {quoted(folder)}", "ls many")
    bens.send("wait")
    assert [anas.finish(), bens.finish()] == [Status.DONE, Status.DONE]
    assert [event["command"] for event in anas.seen("done")] == ["add", "ls"]
    assert len(anas.seen("item")) == count
    assert len(ben.item_files()) == len(STOCK) + count
