"""Photos of whoever gives wrong secrets."""

import io
import stat
import time

import pytest
from harness.couple import move, opened, quoted
from harness.keys import HomeKeys, derive, unseal
from harness.run import Status
from nacl.public import PrivateKey, SealedBox
from PIL import Image
from test_guards import DAY, DECOY, DURESS, PIN, WRONG, WRONG_PIN, file_of, listing, refusal, set_secret

pytestmark = pytest.mark.unsanitized("a confined camera")

CAMERA = "lavfi:color=red:size=64x48"
# Its one frame takes an hour to come.
STUCK_CAMERA = "lavfi:color=size=64x48,setpts=PTS*90000+3600/TB,realtime=limit=9000,select=gte(n\\,1)"


def turn_on(machine, after, *options, camera=CAMERA):
    return machine.run("intruder", "on", "--yes", "--after", after, "--input", camera, *options)


def photos(machine):
    return sorted(machine.home.glob("*/intruder/photo-*"))


def news(run):
    return [notice["code"] for notice in run.seen("notice") if notice["code"].startswith("intruder-")]


def test_it_is_off_until_its_warning_has_been_accepted(strangers):
    ana, _ = strangers
    before = ana.stored()
    for _ in range(3):
        listing(ana, WRONG)
    assert ana.run("intruder", "show").seen("intruder", on=False, photos=0)
    declined = ana.start("intruder", "on", "--input", CAMERA)
    declined.expect("ask", topic="intruder")
    assert "someone else" in declined.seen("notice", code="may-photograph")[0]["message"]
    assert refusal(declined, Status.REFUSED) == "not-confirmed"
    for option in (["--after", "0"], ["--after", "many"], ["--input", "video0"]):
        assert option[0] in ana.start("intruder", "on", *option).failure(Status.USAGE)
    assert ana.stored() == before


def test_wrong_passphrases_and_pins_bring_one_photo_that_only_the_root_opens(world, couple):
    ana, _ = couple
    pin = "--pin-file", file_of(ana, PIN)
    set_secret(ana, "pin set", PIN)
    unwatched, key_file = listing(ana, WRONG), (ana.home / "key").read_bytes()
    assert not turn_on(ana, 2, *pin).seen("notice", code="camera-failed")
    assert (ana.home / "key").read_bytes() == key_file
    for _ in range(2):
        listing(ana, WRONG)
        assert not news(ana.run("list", *pin))
    listing(ana, WRONG)
    assert not photos(ana)
    listing(ana, pin=WRONG_PIN)
    [photo] = photos(ana)
    assert listing(ana, WRONG) == unwatched
    assert photos(ana) == [photo]
    assert not any(b"Lavc" in path.read_bytes() for path in ana.folder.rglob("*") if path.is_file())

    keys, sealed = HomeKeys(ana), photo.read_bytes()
    own_key = SealedBox(PrivateKey(derive(keys.root, b"", "intruder"))).decrypt(sealed[10:90])
    picture = unseal(own_key, sealed[:10], sealed[90:])[8:]
    assert b"Lavc" in picture
    assert Image.open(io.BytesIO(picture)).size == (64, 48)
    assert bytes(PrivateKey(keys.share).public_key) not in photo.with_name("watch").read_bytes()

    assert news(ana.run("list", *pin)) == ["intruder-photo"]
    for _ in range(2):
        shown = ana.run("intruder", "show", world.folder / "seen", *pin)
        assert not news(shown)
        assert abs(shown.expect("photo")["date"] - time.time()) < DAY
    copies = [(path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) for path in (world.folder / "seen").iterdir()]
    assert copies == [(picture, 0o600)] * 2

    ana.run("intruder", "off", *pin)
    for _ in range(2):
        listing(ana, WRONG)
    assert photos(ana) == [photo]
    photo.write_bytes(sealed[:-1])
    assert refusal(ana.start("intruder", "show", *pin), Status.DAMAGED) == "damaged"
    ana.run("intruder", "clear", "--yes", *pin)
    assert not list(ana.home.glob("*/intruder"))


def test_a_decoy_answers_as_an_owner_would_and_sees_nothing_of_the_owners(world, strangers):
    ana, _ = strangers
    plain = world.copy(ana, "plain")
    set_secret(ana, "decoy set", DECOY)
    turn_on(ana, 1)
    own, ana.passphrase_file = ana.passphrase_file, file_of(ana, DECOY)

    def story(machine):
        listing(machine, WRONG)
        runs = [machine.run("intruder", *words.split()) for words in ("show", "off", "clear")]
        runs.append(turn_on(machine, 1, camera="lavfi:color=blue:size=32x32"))
        listing(machine, WRONG)
        runs += [machine.run("intruder", *words.split()) for words in ("show", "off", "clear --yes")]
        return [{**event, "id": 0, "date": 0} for run in runs for event in run.events]

    told = story(ana)
    assert told == story(plain)
    assert [event["photos"] for event in told if event["event"] == "intruder"] == [0, 1]
    ana.passphrase_file = own
    shown = ana.run("intruder", "show")
    assert news(shown) == ["intruder-photo"]
    assert shown.seen("intruder", on=True, input=CAMERA, photos=1)


@pytest.mark.parametrize("end", ["duress", "move", "destroy"])
def test_nothing_is_left_when_the_machine_ends(world, couple, end):
    ana, _ = couple
    set_secret(ana, "duress set", DURESS)
    turn_on(ana, 1)
    listing(ana, WRONG)
    assert photos(ana)
    if end == "duress":
        ana.passphrase_file = file_of(ana, DURESS)
        assert not news(ana.run("list"))
    elif end == "move":
        move(ana, world.machine("laptop"))
    else:
        ana.run("destroy", "--all", "--yes")
    listing(ana, WRONG)
    assert not list(world.folder.glob("*/home/*/intruder"))


def test_a_missing_or_stuck_camera_and_damaged_settings_keep_nobody_out(strangers):
    ana, _ = strangers
    unwatched = listing(ana, WRONG)
    assert turn_on(ana, 1, camera="/dev/video99").seen("notice", code="camera-failed")
    assert listing(ana, WRONG) == unwatched
    assert news(ana.run("list")) == ["intruder-missed"]

    trial = ana.start("intruder", "on", "--yes", "--after", 1, "--input", STUCK_CAMERA)
    trial.expect("notice", code="intruder-on")
    trial.kill()
    terminal = ana.terminal("list")
    terminal.reply("Passphrase:", WRONG)
    terminal.reply(r"(?s)Try again.*Passphrase:", ana.passphrase)
    assert terminal.wait() == Status.DONE
    assert not news(ana.run("list")), "nobody waited for the camera to fail"
    assert "photo" not in terminal.screen

    [watch] = ana.home.glob("*/intruder/watch")
    watch.write_bytes(watch.read_bytes()[:-1])
    assert listing(ana, WRONG) == unwatched
    assert news(ana.run("list")) == ["intruder-damaged"]
    ana.run("intruder", "off")
    assert not news(ana.run("list"))


def test_a_guess_at_an_open_safes_prompt_counts_too(world, couple):
    ana, _ = couple
    turn_on(ana, 1)
    anas, _ = opened(*couple)
    right = ana.passphrase
    for passphrase in (WRONG, right):
        ana.passphrase_file.write_text(passphrase)
        anas.do(f"backup {quoted(world.folder / 'file')}", ok=passphrase == right)
        assert len(photos(ana)) == 1
    assert news(anas) == ["intruder-photo"]
