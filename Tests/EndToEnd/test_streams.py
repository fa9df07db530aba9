"""Content that is never a file: notes, pipes and the camera."""

import json
import os
import socket
import subprocess

import pytest
from harness.couple import SAFE, opened, quoted, visit
from harness.files import MIB, STOCK, noise, search, wait_until
from harness.run import select
from harness.streams import PROMPT, Trace, at_the_prompt, descendants, is_running, needs_tracing, without_programs
from harness.terminal import CONTROL_C, CONTROL_D

ALLOWING = f"open {SAFE} --allow export"
CAMERA = "--input lavfi:testsrc2=size=321x241"
LEFT, UP, BACKSPACE = "\x1b[D", "\x1b[A", "\x7f"


@pytest.fixture
def runs(couple):
    return opened(*couple, ALLOWING)


@pytest.fixture
def fifo(world):
    os.mkfifo(world.folder / "fifo")
    return world.folder / "fifo"


def output(run, name, command="cat"):
    events = run.do(f"export {quoted(name)} --to-command {quoted(command)}")
    return "".join(event["text"] for event in select(events, "output"))


def content(world, run, name):
    output(run, name, f"cat > {quoted(world.folder)}/content")
    return (world.folder / "content").read_bytes()


def probe(world, run, name):
    content(world, run, name)
    command = ["ffprobe", "-v", "error", "-show_streams", "-count_frames", "-of", "json", world.folder / "content"]
    return json.loads(subprocess.check_output(command))["streams"][0]


def test_a_note_reaches_the_partner_and_is_replaced(couple, runs):
    anas, bens = runs
    anas.do(r"note wifi $'first secret\ncafé\n'")
    anas.do("sync")
    assert output(bens, "wifi") == "first secret\ncafé\n"
    bens.do("note wifi 'second secret'")
    bens.do("sync")
    assert set(anas.items()) == {*STOCK, "wifi"}
    assert output(anas, "wifi") == "second secret"
    assert not any(search(machine.folder, [b"first secret", b"second secret"]) for machine in couple)


def test_a_note_refuses_what_it_should(runs):
    anas, _ = runs
    before = anas.items()
    refusals = {
        "Rome/colosseum.jpg text": "not-a-note",
        "../up text": "bad-name",
        f"long {'x' * (64 * 1024 + 1)}": "limit",
        "no-text": "usage",
    }
    for words, code in refusals.items():
        anas.do(f"note {words}", ok=False)
        anas.expect("error", code=code)
    assert anas.items() == before


def test_a_note_is_edited_at_a_terminal_around_a_question(couple):
    anas, bens = at_the_prompt(*couple)
    anas.reply(PROMPT, "note letter.txt")
    anas.expect("(?s)old lighthouse.*Ctrl-D: save")
    anas.press(f"Bring téaa{BACKSPACE}!{LEFT}s{UP}\x01PS ")
    anas.expect(r"PS Meet me.*\nBring téas!")
    bens.send("export letter.txt --to-command cat")
    anas.reply(r"\[y/N\]", "y")
    assert bens.expect("output")["text"].encode() == STOCK["letter.txt"]
    anas.expect(r"(?s)PS Meet me.*Ctrl-D: save")
    anas.press(CONTROL_D)
    anas.reply(r"(?s)Saved letter.txt.*" + PROMPT, "note letter.txt")
    anas.expect("Ctrl-D: save")
    anas.press("never mind" + CONTROL_C)
    anas.reply(r"(?s)not saved.*" + PROMPT, "export letter.txt --to-command cat")
    bens.answer("export")
    anas.expect(r"PS Meet me by the old lighthouse at nine.\nBring téas!\nExported")


def test_the_lock_takes_a_half_typed_note_off_the_screen(couple):
    anas, bens = at_the_prompt(*couple)
    anas.reply(PROMPT, "note pin")
    anas.expect("Ctrl-D: save")
    anas.press("half typed")
    anas.expect("half typed")
    bens.send("lock")
    anas.wait()
    assert "half typed" not in anas.screen
    assert anas.modes_are_restored


@pytest.mark.parametrize("size", [0, 3 * MIB + 1])
def test_a_pipe_is_added_when_its_writer_comes(world, runs, fifo, size):
    anas, bens = runs
    anas.send(f"add --name keys/piped {quoted(fifo)}")
    fifo.write_bytes(noise(size))
    assert anas.expect("done", command="add")["ok"]
    anas.do("sync")
    assert content(world, bens, "keys/piped") == noise(size)


def test_the_lock_ends_the_wait_for_a_pipe_and_adds_no_part(couple, runs, fifo):
    anas, bens = runs
    anas.send(f"add --name part {quoted(fifo)}")
    with fifo.open("wb", buffering=0) as writer:
        writer.write(noise(MIB))
        bens.send("lock")
        assert not anas.expect("done", command="add")["ok"]
        anas.wait()
    bens.wait()
    with visit(*couple) as (anas, _):
        assert set(anas.items()) == set(STOCK)


def test_only_a_pipe_or_a_file_can_be_named(world, runs):
    for source in (world.folder, "/dev/zero", "/dev/stdin", world.folder / "missing"):
        runs[0].do(f"add --name x {quoted(source)}", ok=False)
    assert set(runs[0].items()) == set(STOCK)


def test_a_command_starts_only_after_the_partners_yes(world, couple):
    copy = world.folder / "copy"
    with visit(*couple) as (anas, bens):
        for word in ("no", "yes"):
            assert not copy.exists()
            anas.send(f"export colosseum.jpg --to-command {quoted(f'cat > {quoted(copy)}')}")
            bens.answer("export", word)
            assert anas.expect("done", command="export")["ok"] is (word == "yes")
    assert copy.read_bytes() == STOCK["Rome/colosseum.jpg"]


def test_a_command_never_sees_the_name(couple, runs):
    name = "$(touch marker); touch marker"
    runs[0].do(f"note {quoted(name)} text")
    assert "marker" not in output(runs[0], name, 'echo "$0" "$@"; env')
    assert not (couple[0].user_folder / "marker").exists()


def test_a_commands_status_decides(runs):
    anas, _ = runs
    assert output(anas, "colosseum.jpg", "head -c 10 | wc -c") == "10\n"
    anas.do("export letter.txt --to-command 'exit 3'", ok=False)
    assert "status 3" in anas.expect("error", code="command-failed")["message"]
    anas.do("export Rome --to-command cat", ok=False)
    assert len(output(anas, "letter.txt", "yes | head -c 1000000")) == 64 * 1024


@pytest.mark.parametrize("command", ["sleep 600 & echo $! > pid", "sleep 600 & echo $! > pid; wait"])
def test_the_lock_ends_a_command_and_what_it_left_running(couple, runs, command):
    anas, bens = runs
    anas.send(f"export colosseum.jpg --to-command {quoted(command)}")
    file = couple[0].user_folder / "pid"
    wait_until(lambda: file.exists() and file.read_text())
    pid = int(file.read_text())
    assert is_running(pid)
    bens.send("lock")
    anas.wait()
    wait_until(lambda: not is_running(pid))


@pytest.mark.parametrize("size", [100, 1 << 20], ids=["all in the pipe", "more than the pipe holds"])
def test_a_ban_on_export_ends_a_command_that_has_stopped_reading(couple, runs, size):
    anas, bens = runs
    (couple[0].user_folder / "secret").write_bytes(bytes(size))
    anas.do("add secret")
    anas.send(f"export secret --to-command {quoted('head -c 1 > first; echo $$ > pid; exec sleep 600')}")
    file = couple[0].user_folder / "pid"
    wait_until(lambda: file.exists() and file.read_text())
    bens.do("policy export off")
    anas.expect("error", code="no-export")
    wait_until(lambda: not is_running(int(file.read_text())))


def test_a_photo_and_a_video_are_captured(world, runs):
    anas, bens = runs
    anas.do(f"capture photo {CAMERA}")
    anas.do(f"capture video 2 {CAMERA} --name clip.mp4")
    anas.do("sync")
    photo, video = probe(world, bens, *bens.items("capture/photo-*.jpg")), probe(world, bens, "clip.mp4")
    assert (photo["codec_name"], photo["width"], photo["nb_read_frames"]) == ("mjpeg", 320, "1")
    assert (video["codec_name"], video["nb_read_frames"]) == ("h264", "50")


def test_a_failed_capture_adds_nothing(world, runs):
    anas, _ = runs
    failures = {
        f"video 61 {CAMERA}": "usage",
        f"video nan {CAMERA}": "usage",
        f"photo --input {quoted(world.folder)}": "no-camera",
        "photo --input /dev/null": "capture-failed",
        "video --input lavfi:nonsense": "capture-failed",
    }
    for words, code in failures.items():
        anas.do(f"capture {words}", ok=False)
        anas.expect("error", code=code)
    assert set(anas.items()) == set(STOCK)


def test_missing_ffmpeg_is_named_with_its_package(couple):
    without_programs(couple[0])
    with visit(*couple) as (anas, _):
        anas.do(f"capture photo {CAMERA}", ok=False)
        assert "apt install ffmpeg" in anas.expect("error", code="missing-program")["message"]


@pytest.mark.parametrize("ending", ["lock", "kill"])
def test_the_camera_stops_with_the_safe(runs, ending):
    anas, bens = runs
    anas.send(f"capture video 60 {CAMERA},realtime=speed=0.01:limit=100")
    wait_until(lambda: descendants(anas.process.pid, "ffmpeg"))
    (camera,) = descendants(anas.process.pid, "ffmpeg")
    anas.kill() if ending == "kill" else bens.send("lock")
    wait_until(lambda: not is_running(camera))


@needs_tracing
def test_no_file_is_written_outside_the_home(couple):
    trace = Trace(couple[0])
    with visit(*couple) as (anas, _):
        for command in (f"capture photo {CAMERA}", f"capture video 1 {CAMERA}", "note pin 1234"):
            anas.do(command)
    assert trace.has_run("ffmpeg")
    assert trace.changes_outside_the_home() == []


STAND_IN = """#!/usr/bin/python3 -I
import json, os, socket
def succeeds(attempt):
    try:
        attempt()
    except OSError:
        return False
    return True
print(json.dumps({{
    "system": succeeds(lambda: open("/usr/bin/python3")),
    "read": succeeds(lambda: open({secret!r})),
    "write": succeeds(lambda: open({secret!r} + ".new", "w")),
    "connect": succeeds(lambda: socket.socket().connect({address!r})),
    "descriptor": any(succeeds(lambda: os.fstat(number)) for number in range(3, 256)),
    "environment": "PAIRSAFE_HOME" in os.environ,
}}))
"""


def test_a_child_is_confined(world, couple):
    ana, _ = couple
    listener = world.cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    without_programs(ana)
    stand_in = ana.folder / "bin/ffmpeg"
    stand_in.write_text(STAND_IN.format(secret=str(ana.passphrase_file), address=listener.getsockname()))
    stand_in.chmod(0o700)
    with visit(*couple, ALLOWING) as (anas, bens):
        anas.do(f"capture photo {CAMERA} --name report")
        anas.do("sync")
        confined = json.loads(output(bens, "report"))
    free = json.loads(subprocess.check_output([stand_in], env=ana.environment, pass_fds=[listener.fileno()]))
    assert all(free.values())
    assert [name for name, succeeded in confined.items() if succeeded] == ["system"]
