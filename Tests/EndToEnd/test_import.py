"""`import` brings in only what is new, and `add` stays literal."""

import errno
import os
import shutil
import threading

from harness.couple import SAFE, move, opened, quoted, visit
from harness.files import STOCK, flip_a_bit, noise, read_tree, write_tree
from harness.run import PATIENCE, select
from harness.second import rescue
from harness.streams import PROMPT, at_the_prompt, needs_fuse
from harness.viewing import give
from phone import Phone, Shot

EXPORTING = f"open {SAFE} --allow export"
STRICT = f"create {SAFE} --strict"


def photos(*names):
    """All have one size, so only their content tells them apart."""
    return {f"{name}.jpg": noise(3000, seed=name) for name in names}


def imports(run, folder, options="", ok=True):
    """The counts that are not zero."""
    events = run.do(f"import {quoted(folder)} {options}", ok=ok)
    (summary,) = select(events, "imported")
    assert not ok or not select(events, "notice", code="duplicate")
    return {key: value for key, value in summary.items() if value and key not in ("event", "bytes")}


def memory_of(machine):
    (path,) = machine.home.glob("*/safes/*/imports")
    return path


def reads_seen_by(run):
    return sorted(entry["name"] for entry in select(run.do("log"), "log", action="read", by="partner"))


def lock_during(command, phone, name, anas, bens):
    """Ben locks while Ana's command is reading that file."""
    is_reached, may_go_on = threading.Event(), threading.Event()

    def stall(read):
        if read == name:
            is_reached.set()
            may_go_on.wait(PATIENCE)

    phone.before_read = stall
    anas.send(command)
    assert is_reached.wait(PATIENCE)
    bens.send("lock")
    bens.wait()
    may_go_on.set()
    anas.finish()
    assert anas.seen("locked")


def test_only_new_content_comes_in_and_what_was_discarded_stays_out(world, couple):
    clutter = {name: name.encode() for name in (".DS_Store", "._a.jpg", "THUMBS.DB", "@eaDir/a.jpg")}
    copies = {"again/a.jpg": photos("a")["a.jpg"], "note.txt": STOCK["letter.txt"]}
    folder = write_tree(world.folder / "Pics", photos("a", "b", "c") | clutter | copies | {".hidden": b"mine"})
    with visit(*couple, EXPORTING) as (anas, bens):
        assert imports(anas, folder, "--into 2024/ --album New") == {"items": 4, "duplicates": 2, "ignored": 4}
        new = {f"2024/Pics/{name}" for name in (".hidden", "a.jpg", "b.jpg", "c.jpg")}
        anas.do("sync")
        assert set(bens.items("--album New")) == new
        anas.do("mv a.jpg Best/first.jpg")
        bens.do("trash b.jpg")
        bens.do("rm --yes c.jpg")
    with visit(*couple, EXPORTING) as (anas, _):
        assert imports(anas, folder) == {"duplicates": 4, "trashed": 1, "removed": 1, "ignored": 4}
        (folder / "c.jpg").rename(folder / "renamed.jpg")
        write_tree(folder, {".hidden": b"ours"})
        counts = imports(anas, folder, "--into 2024")
        assert counts == {"items": 1, "renamed": 1, "duplicates": 3, "trashed": 1, "removed": 1, "ignored": 4}
        assert imports(anas, folder, "--again") == {"items": 2, "duplicates": 4, "ignored": 4}
        assert imports(anas, folder, "--again") == {"duplicates": 6, "ignored": 4}
        anas.do(f"export Pics/b.jpg Pics/renamed.jpg {quoted(world.folder / 'out')}")
        assert sorted(read_tree(world.folder / "out").values()) == sorted(photos("b", "c").values())

        before = anas.items()
        for words in "", "--forget Pics", f"{quoted(folder)} --into ../up", f"{quoted(folder)} --album a/b":
            assert select(anas.do(f"import {words}", ok=False), "error")
        assert imports(anas, world.folder / "absent", ok=False) == {"skipped": 1}
        assert anas.items() == before


def test_what_add_or_the_partner_brought_is_known_until_the_memory_is_erased(world, couple):
    ana, ben = couple
    with visit(ana, ben) as (anas, bens):
        give(anas, world.folder / "anas", photos("a", "b"))
        give(bens, world.folder / "bens", photos("c", "d", "e"))
        removed_while_closed = anas.items()["b.jpg"]["id"]
        anas.do("rm --yes a.jpg c.jpg")
        bens.do("trash d.jpg")
        bens.do("rm --yes e.jpg")
    ana.run("remove", SAFE, removed_while_closed, "--yes")
    folder = write_tree(world.folder / "Pics", {f"other-{name}": data for name, data in photos(*"abcde").items()})
    with visit(ana, ben) as (anas, _):
        assert imports(anas, folder) == {"trashed": 1, "removed": 4}
        assert select(anas.do("import --forget"), "forgotten", erased=True)
        assert not list(ana.home.glob("*/safes/*/imports*"))
        assert select(anas.do("import --forget"), "forgotten", erased=False)
        assert imports(anas, folder) == {"items": 4, "trashed": 1}
        flip_a_bit(memory_of(ana))
        for _ in range(2):
            assert imports(anas, folder) == {"duplicates": 4, "trashed": 1}
        assert len(anas.seen("notice", code="damaged")) == 1


def test_the_memory_outlasts_a_rekey_a_backup_and_a_move(world, couple):
    ana, ben = couple
    folder = write_tree(world.folder / "Pics", photos("a", "b"))
    with visit(ana, ben) as (anas, bens):
        imports(anas, folder)
        anas.do("rm --yes a.jpg")
        anas.send("rekey")
        for run in anas, bens:
            run.answer("rekey")
        assert anas.expect("done", command="rekey")["ok"]
    backup, code = world.folder / "backup", world.folder / "code"
    code.write_text(ana.run("backup", backup).expect("recovery-code")["code"])
    rescue("decrypt", ben, (backup, code), world.folder / "rescued")
    assert len(read_tree(world.folder / "rescued")) == len(STOCK) + 1

    laptop, desktop = world.machine("laptop"), world.machine("desktop")
    laptop.run("restore", backup, "--secret-file", code)
    restored = memory_of(laptop).read_bytes()
    laptop.run("restore", backup, "--secret-file", code)
    assert memory_of(laptop).read_bytes() == restored
    move(laptop, desktop)
    with visit(desktop, ben, words="new-machine") as (desktops, _):
        assert imports(desktops, folder) == {"duplicates": 1, "removed": 1}


def test_a_strict_safe_is_read_only_after_a_yes(world, partners):
    ana, ben = partners
    with visit(ana, ben, STRICT) as (anas, bens):
        give(anas, world.folder / "anas", photos("a", "b"))
        anas.do("mv a.jpg moved.jpg")
        anas.do("rm --yes b.jpg")
        give(bens, world.folder / "bens", photos("c", "d"))
        folder = write_tree(world.folder / "Pics", photos("a", "b", "c"))
        assert imports(anas, folder) == {"items": 1, "uncompared": 1, "duplicates": 1, "removed": 1}
        # What is left of an item whose content this machine has not seen: its name, size and time.
        give(bens, world.folder / "Shared", {"unseen.jpg": noise(500)})
        anas.do("rm --yes unseen.jpg")
        assert imports(anas, world.folder / "Shared") == {"removed": 1}
        assert reads_seen_by(bens) == []
        assert not anas.seen("ask")

    anas, bens = at_the_prompt(ana, ben, "open --allow read")
    for name, answer, summary, seen in [
        ("e", "n", "1 file may now be in the safe twice", []),
        ("d", "y", r"Imported 0 items \(0 B\); 1 already in the safe", ["c.jpg", "d.jpg"]),
    ]:
        anas.reply(PROMPT, f"import {quoted(write_tree(world.folder / name, photos(name)))}")
        anas.reply(r"to\s+compare\?\s+\S+", answer)
        anas.expect(summary)
        assert reads_seen_by(bens) == seen


@needs_fuse
def test_a_phone_is_read_whole_whatever_it_states_and_then_not_again(world, couple):
    shots = {
        "honest.jpg": Shot(noise(1_200_000, seed=5)),
        "no-size.jpg": Shot(noise(60_000, seed=6), stated_size=0),
        "no-time.jpg": Shot(noise(7_000, seed=7), time=0),
        "too-large.jpg": Shot(noise(8_000, seed=8), stated_size=90_000),
    }
    phone = Phone(world, shots)
    with visit(*couple, EXPORTING) as (anas, _):
        assert imports(anas, phone.folder) == {"items": 4}
        assert phone.opened["honest.jpg"] == 1
        anas.do(f"export DCIM {quoted(world.folder / 'out')}")
        assert read_tree(world.folder / "out/DCIM") == {name: shot.content for name, shot in shots.items()}

        shots["no-time.jpg"].content = noise(7_000, seed=9)
        assert imports(anas, phone.folder) == {"items": 1, "renamed": 1, "duplicates": 3}
        assert phone.opened["honest.jpg"] == 1


@needs_fuse
def test_an_import_goes_on_after_an_unplugging_and_after_a_lock(world, couple):
    phone = Phone(world, {name: Shot(content) for name, content in photos(*"abcdef").items()})
    anas, bens = opened(*couple)

    def unplug(name):
        if name == "c.jpg":
            phone.is_plugged_in = False
            raise OSError(errno.EIO, name)

    phone.before_read = unplug
    assert imports(anas, phone.folder, "--album Trip", ok=False) == {"items": 2, "skipped": 4}
    (notice,) = anas.seen("notice", code="skipped")
    assert "no longer there" in notice["message"]

    phone.is_plugged_in = True
    lock_during(f"import {quoted(phone.folder)} --album Trip", phone, "e.jpg", anas, bens)
    with visit(*couple) as (anas, bens):
        imports(anas, phone.folder, "--album Trip")
        anas.do("sync")
        expected = {f"DCIM/{name}" for name in phone.shots}
        assert set(bens.items("--album Trip")) == set(bens.items("DCIM")) == expected
        assert not select(anas.do("verify"), "notice")


@needs_fuse
def test_an_add_to_a_strict_safe_goes_on_after_a_lock_without_reads(world, partners):
    phone = Phone(world, {"z.jpg": Shot(noise(100))}, can_seek=True)
    command = f"add {quoted(write_tree(world.folder / 'Pics', photos(*'abc')))} {quoted(phone.folder)}"
    lock_during(command, phone, "z.jpg", *opened(*partners, STRICT))
    with visit(*partners) as (anas, bens):
        (added,) = select(anas.do(command), "added")
        assert (added["items"], added["duplicates"]) == (1, 3)
        assert reads_seen_by(bens) == []


def test_add_takes_a_folder_and_sums_up_only_at_a_terminal(world, couple):
    folder = write_tree(world.folder / "Pics", photos(*"abcde") | {".DS_Store": b"literal"})
    command = f"add {quoted(folder)} --into Old/Box"
    with visit(*couple) as (anas, _):
        anas.do(command)
        assert len(select(anas.do(command), "notice", code="duplicate")) == 6
        single = shutil.copy(folder / "a.jpg", world.folder)
        anas.do(f"add --into Old --name piped {quoted(single)}")
        anas.do(f"add --into Old --move {quoted(single)}")
        assert not os.path.exists(single)
        assert set(anas.items("Old")) == {"Old/piped", "Old/a.jpg", *(f"Old/Box/Pics/{n}" for n in read_tree(folder))}
    anas, _ = at_the_prompt(*couple)
    write_tree(folder, dict.fromkeys(photos(*"abcde"), b"changed"))
    anas.reply(PROMPT, command)
    anas.expect(r"Added 5 items \(35 B\); 1 already in the safe")
    assert "was skipped" not in anas.screen
    assert anas.screen.count("is kept as") == 3
    assert "2 more files" in anas.screen
