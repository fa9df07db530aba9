"""The read-only mount."""

import errno
import os
import signal
import subprocess
import time

import pytest
from harness.couple import SAFE, opened, quoted, visit
from harness.files import MIB, STOCK, digest, read_tree, wait_until, write_large, write_tree
from harness.run import SILENCE_LIMIT, Status
from harness.streams import mounts_below, needs_fuse, without_programs

pytestmark = needs_fuse
ALLOWING = f"open {SAFE} --allow mount"


@pytest.fixture
def folder(world):
    folder = world.folder / "my safe"
    yield folder
    if mounts_below(world.folder):
        subprocess.run(["fusermount3", "-u", "-z", folder], check=False)


@pytest.fixture
def mounted(couple, folder):
    anas, bens = opened(*couple, ALLOWING)
    anas.do(f"mount {quoted(folder)}")
    return anas, bens


@pytest.fixture
def held(mounted, folder):
    """A file that a program has open, and has read from."""
    with open(folder / "letter.txt", "rb", buffering=0) as file:
        assert file.read() == STOCK["letter.txt"]
        yield file


def fails_to_read(file):
    try:
        os.pread(file.fileno(), 10, 0)
    except OSError:
        return True
    return False


def test_it_shows_every_item_and_takes_no_change(world, mounted, folder):
    anas, _ = mounted
    assert anas.expect("mounted")["folder"] == str(folder)
    assert read_tree(folder) == STOCK
    assert (folder / "Rome/colosseum.jpg").stat().st_size == len(STOCK["Rome/colosseum.jpg"])
    for change in (lambda: (folder / "new").touch(), (folder / "letter.txt").unlink):
        with pytest.raises(OSError, match="Read-only"):
            change()
    anas.do(f"mount {quoted(world.folder)}/second", ok=False)
    anas.expect("error", code="already-mounted")


def test_any_range_of_a_large_item_reads_true(world, mounted, folder):
    original = write_large(world.folder / "large", 20)
    mounted[0].do(f"add {quoted(original)}")
    assert digest(folder / "large") == digest(original)
    content = original.read_bytes()
    with open(folder / "large", "rb", buffering=0) as file:
        for offset, size in [(65535, 2), (3 * MIB + 1, 3 * MIB), (20 * MIB - 1, 9), (20 * MIB, 1), (1 << 60, 1)]:
            assert os.pread(file.fileno(), size, offset) == content[offset : offset + size]


def test_it_follows_additions_and_removals(world, mounted, held, folder):
    anas, bens = mounted
    many = {f"many/{number:04}": b"x" * (number % 3) for number in range(1500)}
    bens.do(f"add {quoted(write_tree(world.folder / 'new', many))}/many")
    bens.do("rm --yes Rome/evening letter.txt")
    bens.do("sync")
    anas.do("sync")
    assert read_tree(folder) == {"Rome/colosseum.jpg": STOCK["Rome/colosseum.jpg"], **many}
    assert not (folder / "Rome/evening").exists()
    assert fails_to_read(held)


def test_names_that_no_folder_could_hold_are_still_shown(mounted, folder):
    anas, _ = mounted
    anas.do(f"note {'n' * 2000}.txt long")
    anas.do("note Rome clash")
    assert sorted(read_tree(folder).values()) == sorted([*STOCK.values(), b"long", b"clash"])


def test_a_damaged_item_fails_to_read_and_spares_the_rest(couple, mounted, folder):
    largest = max(couple[0].item_files().values(), key=lambda path: path.stat().st_size)
    largest.chmod(0o600)
    with largest.open("r+b") as file:
        file.seek(100_000)
        file.write(bytes(16))
    with pytest.raises(OSError, match=os.strerror(errno.EIO)):
        (folder / "Rome/colosseum.jpg").read_bytes()
    assert (folder / "letter.txt").read_bytes() == STOCK["letter.txt"]


def test_it_takes_the_partners_yes(world, couple, folder):
    with visit(*couple, f"open {SAFE} --allow export") as (anas, bens):
        for word in ("no", "yes"):
            assert not folder.exists()
            anas.send(f"mount {quoted(folder)}")
            bens.answer("mount", word)
            assert anas.expect("done", command="mount")["ok"] is (word == "yes")
        assert read_tree(folder) == STOCK
    assert not mounts_below(world.folder)


def test_a_safe_without_export_refuses_it(partners, folder):
    with visit(*partners, f"create {SAFE} --no-export --allow mount") as (anas, _):
        anas.do(f"mount {quoted(folder)}", ok=False)
        anas.expect("error", code="no-export")
        assert not folder.exists()


def test_an_unfit_folder_is_refused_before_the_partner_is_asked(world, couple):
    write_tree(world.folder, {"full/file": b""})
    with visit(*couple) as (anas, bens):
        for name in ("full", "full/file", "no/such/parent"):
            anas.do(f"mount {quoted(world.folder / name)}", ok=False)
            anas.expect("error", code="bad-folder")
        assert not bens.seen("ask")


def test_missing_fuse_is_named_with_its_package(couple, folder):
    without_programs(couple[0])
    with visit(*couple) as (anas, _):
        anas.do(f"mount {quoted(folder)}", ok=False)
        assert "apt install fuse3" in anas.expect("error", code="missing-program")["message"]


def test_unmount_fails_open_files_and_leaves_the_safe_open(mounted, held, folder):
    anas, _ = mounted
    anas.do("unmount")
    assert fails_to_read(held)
    assert not folder.exists()
    anas.do("unmount", ok=False)
    anas.do(f"mount {quoted(folder)}")
    assert read_tree(folder) == STOCK


def test_another_program_may_unmount_it(mounted, folder):
    subprocess.run(["fusermount3", "-u", folder], check=True)
    mounted[0].expect("unmounted", reason="outside")


@pytest.mark.parametrize("who", [0, 1], ids=["own", "partner"])
def test_turning_export_off_ends_it(world, mounted, held, who):
    mounted[who].do("policy export off")
    mounted[0].expect("unmounted", reason="export-off")
    assert fails_to_read(held)
    assert not mounts_below(world.folder)


def test_the_lock_fails_open_files(world, mounted, held):
    anas, bens = mounted
    bens.send("lock")
    anas.expect("locked")
    assert fails_to_read(held)
    assert anas.wait() == Status.DONE
    assert not mounts_below(world.folder)


def test_a_stopped_partner_kills_it_in_time(world, mounted, held):
    anas, bens = mounted
    bens.process.send_signal(signal.SIGSTOP)
    stopped = time.monotonic()
    wait_until(lambda: fails_to_read(held))
    assert time.monotonic() - stopped <= SILENCE_LIMIT
    assert anas.wait() == Status.CUT_OFF
    assert not mounts_below(world.folder)


def test_the_next_opening_clears_the_mount_of_a_killed_program(world, couple, mounted, held):
    anas, bens = mounted
    anas.kill()
    bens.wait()
    assert fails_to_read(held)
    with visit(*couple) as (anas, _):
        anas.do("status")
        assert not mounts_below(world.folder)


def test_reading_counts_as_activity(couple, folder):
    anas, _ = opened(*couple, f"{ALLOWING} --idle 0.04", ALLOWING)
    anas.do(f"mount {quoted(folder)}")
    for _ in range(20):
        assert (folder / "letter.txt").read_bytes() == STOCK["letter.txt"]
        time.sleep(0.2)
    anas.expect("locked", reason="idle")
    anas.wait()
