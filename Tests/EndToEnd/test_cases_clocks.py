"""Sleep, and a date that jumps."""

import signal
import time
from pathlib import Path

import pytest
from harness.couple import SAFE, opened, quoted, visit
from harness.files import write_tree
from harness.run import SILENCE_LIMIT, Status, select

DAY = 86_400


def give_false_date(machine):
    """Returns a function that moves the machine's date at once. Its other clocks stay true."""
    setting = machine.folder / "date"

    def move_date(seconds):
        setting.with_suffix(".new").write_text(f"{seconds:+}\n")
        setting.with_suffix(".new").rename(setting)

    move_date(0)
    machine.environment |= {
        "LD_PRELOAD": str(next(Path("/usr/lib").glob("**/faketime/libfaketimeMT.so.1"))),
        "FAKETIME_TIMESTAMP_FILE": str(setting),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
        "NO_FAKE_STAT": "1",
    }
    return move_date


def test_two_machines_that_slept_together_wake_up_locked(world, couple):
    runs = opened(*couple, f"open {SAFE} --allow export")
    for run in runs:
        run.process.send_signal(signal.SIGSTOP)
    time.sleep(5)
    for run in runs:
        run.send("ls", f"export * {quoted(world.folder)}/out")
        run.process.send_signal(signal.SIGCONT)
    for run in runs:
        assert run.wait() == Status.CUT_OFF
        assert not run.seen("item")
    assert not (world.folder / "out").exists()


@pytest.mark.unsanitized("libfaketime")
def test_the_date_neither_locks_nor_keeps_open_nor_undoes_a_removal(world, couple):
    ana, ben = couple
    move_date = give_false_date(ana)
    files = write_tree(world.folder / "files", {"future": b"1", "past": b"2"})
    anas, bens = opened(ana, ben)
    for name, shift in (("future", DAY), ("past", -DAY)):
        move_date(shift)
        time.sleep(0.6)
        anas.do(f"add {quoted(files / name)}")
        (item,) = select(anas.do(f"ls {name}"), "item")
        assert abs(item["added"] - time.time() - shift) < DAY / 2, "the date did not move"
    anas.do("rm --yes future")
    anas.do("sync")

    bens.process.send_signal(signal.SIGSTOP)
    stopped = time.monotonic()
    move_date(-2 * DAY)
    assert anas.expect("locked", reason="partner-silent").time - stopped <= SILENCE_LIMIT
    anas.wait()
    bens.kill()
    with visit(ana, ben) as (_, bens):
        assert {"future", "past"} & set(bens.items()) == {"past"}
