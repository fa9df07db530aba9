"""Files and names as they really are."""

import os
import re
import resource
from itertools import pairwise

import harness.run
import pytest
from harness.couple import SAFE, export, meet, pair, quoted, succeed, visit
from harness.faults import keep_in_memory
from harness.files import MIB, STOCK, read_tree, search, write_tree
from harness.run import Status, select

HOSTILE = "../-rf \x1b[2J\x1b]0;x\x07\n\u202e\x9b"


def has_control_codes(text):
    return re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", text)


def test_many_files_with_few_descriptors(request, world, prepared_couple, monkeypatch):
    keep_in_memory(world)
    couple = map(world.copy, prepared_couple)
    count = request.config.getoption("--files")
    monkeypatch.setattr(harness.run, "PATIENCE", 60 + count / 500)
    contents = {f"{number % 7}/{number}": bytes([number % 256]) for number in range(count)}
    folder = write_tree(world.folder / "many", contents)
    with visit(*couple) as (anas, bens):
        for run in (anas, bens):
            resource.prlimit(run.process.pid, resource.RLIMIT_NOFILE, (256, 256))
        anas.do(f"add {quoted(folder)}")
        anas.do("sync")
        export(bens, anas, "many", world.folder / "out")
        bens.do("rm --yes many")
        bens.do("sync")
        assert set(anas.items()) == set(STOCK)
    assert read_tree(world.folder / "out/many") == contents
    ends = sorted(anas.seen("opened") + anas.seen("done") + bens.seen("done"), key=lambda event: event.time)
    print("seconds:", *(f"{end['command']} {end.time - start.time:.1f}" for start, end in pairwise(ends)))


@pytest.mark.parametrize("change", ["shrinks", "is overwritten"])
def test_a_file_that_changes_while_it_is_read_is_refused_by_name(world, couple, change):
    folder = write_tree(world.folder / "files", {"busy.log": b"", "calm.txt": b"calm"})
    os.truncate(folder / "busy.log", 768 * MIB)
    with visit(*couple) as (anas, _):
        anas.send(f"add {quoted(folder)}")
        while anas.expect("progress", activity="adding")["done"] == 0:
            pass
        with (folder / "busy.log").open("r+b") as file:
            file.truncate(1) if change == "shrinks" else file.write(b"new")
        assert not anas.expect("done")["ok"]
        assert re.search("busy.log.*changed", anas.expect("notice", code="skipped")["message"])
        assert set(anas.items("files")) == {"files/calm.txt"}


def test_names_in_any_encoding_and_times_of_any_age_come_back(world, couple):
    times = {
        b"latin-\xe9/\xff\xfe": 1_234_567_890_123_456_789,
        b"sjis-\x83\x5c": 0,
        b"half-\xed\xa0\x80": -86_400 * 10**9 - 1,
        b"overlong-\xc0\xaf": 4_200_000_000 * 10**9,
        b" dots and spaces. ": 1,
        b"n" * 255: 999_999_999,
    }
    contents = {os.fsdecode(name): name for name in times}
    folder = write_tree(world.folder / "old", contents)
    for name, moment in times.items():
        os.utime(folder / os.fsdecode(name), ns=(moment, moment))
    for machine in couple:
        machine.environment["LANG"] = "C"
    with visit(*couple) as (anas, bens):
        anas.do(f"add {quoted(folder)}")
        anas.do("sync")
        items = select(bens.do("ls old"), "item")
        names = {bytes.fromhex(item["name_hex"]) if "name_hex" in item else item["name"].encode() for item in items}
        assert names == {b"old/" + name for name in times}
        export(bens, anas, "old", world.folder / "out")
    assert read_tree(world.folder / "out/old") == contents
    for name in contents:
        assert (world.folder / "out/old" / name).stat().st_mtime_ns == (folder / name).stat().st_mtime_ns


@pytest.mark.parametrize(
    ("hers", "his"), [("trip", "trip/day.jpg"), ("n" * 255, "n" * 255)], ids=["file and folder", "longest name"]
)
def test_names_that_collide_can_all_be_exported(world, couple, hers, his):
    with visit(*couple) as runs:
        for run, name in zip(runs, (hers, his), strict=True):
            run.do(f"add {quoted(write_tree(world.folder / f'from-{run.label}' / 'both', {name: run.label.encode()}))}")
            run.do("sync")
        assert len(runs[0].items("both")) == 2
        export(*runs, "both", world.folder / "out")
    assert sorted(read_tree(world.folder / "out").values()) == [b"ana", b"ben"]


def test_export_follows_no_link_out_of_its_folder(world, couple):
    for name in ("out", "elsewhere"):
        (world.folder / name).mkdir()
    (world.folder / "out/Rome").symlink_to("../elsewhere")
    (world.folder / "out/letter.txt").symlink_to("../elsewhere/letter.txt")
    with visit(*couple, f"open {SAFE} --allow export") as (anas, _):
        anas.send(f"export * {quoted(world.folder)}/out")
        anas.expect("done")
    assert not any((world.folder / "elsewhere").iterdir())


def test_hostile_names_of_people_and_safes_stay_text(world, strangers):
    ana, eve = strangers[0], world.machine("eve")
    eve.run("init", f"--name={HOSTILE}")
    pair(ana, eve)
    listen, connect = world.routes()
    anas = ana.terminal("open", "--passphrase-file", ana.passphrase_file, *listen)
    eves = eve.start("create", HOSTILE, *connect)
    anas.reply(r"\[y/N\]", "y")
    anas.expect(r"-rf[^\n]*>$")
    eves.finish()
    assert anas.wait() == Status.DONE
    for code in ("-rf \x1b", "\x1b]0;", "\u202e", "\x9b"):
        assert code.encode() not in anas.output
    for options in ([], ["--json"]):
        listing = ana.text("list", "--passphrase-file", ana.passphrase_file, *options)
        assert "-rf" in listing.stdout
        assert not has_control_codes(listing.stdout + listing.stderr)
    assert not [path for path in world.folder.rglob("*") if "-rf" in path.name]
    succeed(meet(ana, "sync", eve))


def test_nothing_viewed_is_left_on_disk_or_in_the_scrollback(world, couple):
    ana, ben = couple
    listen, connect = world.routes()
    anas, _ = ana.terminal("open", "--passphrase-file", ana.passphrase_file, *listen), ben.start("open", *connect)
    anas.reply(f"{SAFE}>", "ls -R")
    anas.reply(rf"(?s)letter.*{SAFE}>", "view letter.txt")
    anas.expect("lighthouse")
    anas.process.terminate()
    assert anas.wait() == Status.DONE
    # Only what is written outside the alternate screen can reach the scrollback.
    ordinary = re.sub(rb"(?s)\x1b\[\?1049h.*?\x1b\[\?1049l", b"", anas.output)
    needles = [b"lighthouse", b"letter", b"colosseum"]
    assert b"Locked" in ordinary
    assert not [needle for needle in needles if needle in ordinary]
    assert not search(world.folder, needles)
