"""Video and sound, through mpv."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness.couple import SAFE, quoted
from harness.files import noise, wait_until
from harness.run import SILENCE_LIMIT, Status
from harness.streams import (
    PROMPT,
    Trace,
    at_the_prompt,
    descendants,
    ffmpeg,
    is_running,
    mounts_below,
    needs_fuse,
    needs_tracing,
    without_programs,
)

pytestmark = [needs_fuse, pytest.mark.unsanitized("a confined decoder")]
FOCUS_LOST, FOCUS_GAINED, UP = "\x1b[O", "\x1b[I", "\x1b[A"


@pytest.fixture(scope="session")
def media(tmp_path_factory):
    """The film is red for a minute, then blue. Its index is at its end, so it cannot play without seeking."""
    folder = tmp_path_factory.mktemp("media")
    halves = "color=red:64x48:r=1:d=58[a];color=blue:64x48:r=1:d=62[b];[a][b]concat"
    ffmpeg("-f", "lavfi", "-i", halves, "-g", "1", folder / "film.mp4")
    ffmpeg("-f", "lavfi", "-i", "sine=d=2", folder / "tone.ogg")
    (folder / "broken.mp4").write_bytes((folder / "film.mp4").read_bytes()[:40] + noise(5000))
    return folder


def stocked(couple, media, command="open"):
    anas, bens = at_the_prompt(*couple, command)
    bens.do(f"add {quoted(media)}/*")
    bens.do("sync")
    return anas, bens


def play(anas):
    """Returns the player's process."""
    anas.reply(PROMPT, "view film.mp4")
    anas.expect(r"playing 0:0\d / 2:00")
    (player,) = descendants(anas.process.pid, "mpv")
    return player


def expect_colour(anas, channel):
    def shows_it():
        cell = anas.cells[20][80]
        return re.fullmatch("[0-9a-f]{6}", cell.bg) and bytes.fromhex(cell.bg)[channel] > 200

    anas._draw_until(shows_it, f"colour {channel}")


def test_it_plays_and_seeks_without_consent_in_a_safe_without_export(partners, media):
    anas, bens = stocked(partners, media, f"create {SAFE} --no-export")
    player = play(anas)
    expect_colour(anas, 0)
    anas.press(UP)
    anas.expect(r"playing 1:0\d")
    expect_colour(anas, 2)
    anas.press(" ")
    anas.expect("paused")
    anas.press("q")
    anas.expect(PROMPT + "$")
    assert not is_running(player)
    assert "▄" not in anas.screen
    assert not bens.seen("ask")


def test_no_other_program_reaches_the_item(world, couple, media):
    couple[0].environment["XDG_RUNTIME_DIR"] = str(couple[0].user_folder)
    anas, _ = stocked(couple, media)
    player = play(anas)
    assert not mounts_below(world.folder)
    assert not list(couple[0].user_folder.iterdir())
    with pytest.raises(PermissionError):
        Path(f"/proc/{player}/fd/3").read_bytes()
    assert b"film" not in Path(f"/proc/{player}/cmdline").read_bytes()


def test_sound_plays_to_its_end(couple, media):
    anas, _ = stocked(couple, media)
    anas.reply(PROMPT, "view tone.ogg")
    anas.expect(r"playing 0:01 / 0:02")
    anas.expect(PROMPT + "$")
    assert "could not" not in anas.screen


def test_lost_focus_pauses_and_covers_it(couple, media):
    anas, _ = stocked(couple, media)
    play(anas)
    expect_colour(anas, 0)
    anas.press(FOCUS_LOST)
    anas.expect("Covered +paused")
    assert not re.search("▄|film", anas.screen)
    anas.press(FOCUS_GAINED)
    anas.expect("film.mp4 +playing")
    expect_colour(anas, 0)
    anas.press(" ")
    anas.expect("paused")
    anas.press(FOCUS_LOST)
    anas.expect("Covered")
    anas.press(FOCUS_GAINED)
    expect_colour(anas, 0)
    anas.expect("film.mp4 +paused")


def test_it_goes_on_after_a_partners_question(couple, media):
    anas, bens = stocked(couple, media)
    player = play(anas)
    bens.send("export letter.txt --to-command cat")
    anas.reply(r"\[y/N\]", "n")
    anas.expect("playing")
    assert is_running(player)


def test_a_broken_item_is_reported(couple, media):
    anas, _ = stocked(couple, media)
    anas.reply(PROMPT, "view broken.mp4")
    anas.expect("(?s)could not play.*" + PROMPT + "$")


def test_missing_mpv_is_named_with_its_package(couple, media):
    without_programs(couple[0])
    anas, _ = stocked(couple, media)
    anas.reply(PROMPT, "view film.mp4")
    anas.expect(r"apt\s+install\s+mpv")


def expect_all_gone_in_time(anas, player, since):
    anas._draw_until(lambda: not is_running(player) and b"\x1b[?1049l" in anas.output, "an end")
    assert time.monotonic() - since <= SILENCE_LIMIT
    assert anas.wait() == Status.CUT_OFF
    assert not re.search("▄|film", anas.screen)
    assert anas.modes_are_restored


def test_a_stopped_partner_ends_it(couple, media):
    anas, bens = stocked(couple, media)
    player = play(anas)
    anas.press(" ")
    anas.expect("paused")
    bens.process.send_signal(signal.SIGSTOP)
    expect_all_gone_in_time(anas, player, time.monotonic())


def test_it_dies_with_a_killed_program(couple, media):
    anas, _ = stocked(couple, media)
    player = play(anas)
    anas.press(" ")
    anas.expect("paused")
    anas.process.kill()
    wait_until(lambda: not is_running(player))


@needs_tracing
def test_it_writes_no_file(couple, media):
    trace = Trace(couple[0])
    anas, _ = stocked(couple, media)
    play(anas)
    anas.press("sQ")
    anas.reply(PROMPT, "lock")
    anas.wait()
    assert trace.has_run("mpv")
    (mount_point,) = trace.changes_outside_the_home()
    assert not Path(re.match(r'mkdir.*"(/tmp/pairsafe-\w+)"', mount_point)[1]).exists()


@pytest.fixture
def display(world):
    """An X server of this test's own, and the file that holds its pixels."""
    announced, announcer = os.pipe()
    command = ["Xvfb", "-displayfd", str(announcer), "-screen", "0", "64x48x24", "-fbdir", world.folder]
    server = subprocess.Popen([*command, "-nolisten", "tcp"], pass_fds=[announcer])
    os.close(announcer)
    with open(announced) as number:
        yield ":" + number.readline().strip(), world.folder / "Xvfb_screen0"
    server.terminate()
    server.wait()


def test_a_display_gets_a_window_that_the_lock_closes(couple, media, display):
    couple[0].environment["DISPLAY"], pixels = display

    def is_red():
        blue, _, red, _ = pixels.read_bytes()[-4 * (64 * 24 + 32) :][:4]
        return red > 200 > blue

    anas, bens = stocked(couple, media)
    play(anas)
    wait_until(is_red)
    assert "▄" not in anas.screen
    bens.send("lock")
    wait_until(lambda: not is_red())


class TestOnHosts:
    @pytest.fixture
    def lan(self, shared_lan):
        if not shared_lan:
            pytest.skip("test hosts cannot be made here")
        yield shared_lan
        shared_lan.heal("b")

    def test_a_cut_link_ends_the_player_and_the_mount(self, world, couple, media, lan):
        anas, bens = stocked(couple, media)
        anas.reply(PROMPT, "mount ~/safe")
        bens.answer("mount")
        anas.expect("Mounted")
        player = play(anas)
        anas.press(" ")
        anas.expect("paused")
        # Each command on a test host has its own table of mounts.
        with open(f"/proc/{player}/root{couple[0].user_folder}/safe/letter.txt", "rb", buffering=0) as held:
            assert held.read(4) == b"Meet"
            lan.cut("b")
            expect_all_gone_in_time(anas, player, time.monotonic())
            with pytest.raises(OSError, match="not connected"):
                held.read(4)
