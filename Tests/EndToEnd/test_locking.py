"""Every way in which a safe locks, apart from those of a terminal and of a cut link."""

import signal
import time

from harness.couple import SAFE, meet, opened, quoted, visit
from harness.files import STOCK
from harness.run import SILENCE_LIMIT, Status


def outcome(run):
    return run.expect("locked")["reason"], run.wait()


def test_lock_ends_it_for_both(couple):
    anas, bens = opened(*couple)
    anas.send("lock")
    assert outcome(anas) == ("you", Status.DONE)
    assert outcome(bens) == ("partner-left", Status.DONE)


def test_a_command_after_the_lock_is_skipped_and_fails_the_script(couple):
    anas, _ = meet(couple[0], "open", couple[1])
    anas.send("lock", "ls")
    assert outcome(anas) == ("you", Status.FAILED)
    assert not anas.seen("item")


def test_the_end_of_input_locks(couple):
    anas, bens = opened(*couple)
    bens.finish()
    assert outcome(bens) == ("you", Status.DONE)
    assert outcome(anas) == ("partner-left", Status.DONE)


def test_sigterm_locks_and_tells_the_partner(couple):
    anas, bens = opened(*couple)
    anas.process.terminate()
    assert outcome(anas) == ("you", Status.DONE)
    assert outcome(bens) == ("partner-left", Status.DONE)


def test_a_killed_partner_is_a_lost_connection_and_the_safe_opens_again(couple):
    anas, bens = opened(*couple)
    anas.kill()
    assert outcome(bens) == ("connection-lost", Status.CUT_OFF)
    with visit(*couple) as (anas, _):
        assert set(anas.items()) == set(STOCK)


def test_a_silent_partner_locks_it_in_time_and_wakes_up_locked(world, couple):
    anas, bens = opened(*couple, f"open {SAFE} --allow export")
    bens.process.send_signal(signal.SIGSTOP)
    stopped = time.monotonic()
    assert anas.expect("locked", reason="partner-silent").time - stopped <= SILENCE_LIMIT
    assert anas.wait() == Status.CUT_OFF

    time.sleep(max(0, stopped + SILENCE_LIMIT - time.monotonic()))  # Ben's own deadline must pass too.
    bens.send("ls", f"export * {quoted(world.folder)}/out")
    bens.process.send_signal(signal.SIGCONT)
    assert bens.wait() == Status.CUT_OFF
    assert bens.seen("locked")
    assert not bens.seen("item")
    assert not (world.folder / "out").exists()


def test_heartbeats_keep_it_open_until_one_person_has_been_idle_too_long(couple):
    anas, bens = opened(*couple, f"open {SAFE} --idle 0.06", f"open {SAFE} --idle 0")
    bens.send("wait")
    assert outcome(anas) == ("idle", Status.DONE)
    assert outcome(bens) == ("partner-left", Status.DONE)
    assert bens.seen("locked", partner_idle=True)
    assert "ana is idle" in bens.expect("notice", code="partner-idle")["message"]
    assert anas.seen("locked")[0].time - anas.seen("opened")[0].time > SILENCE_LIMIT
    assert any("idle" in notice["code"] for notice in anas.seen("notice")), "a warning comes first"
