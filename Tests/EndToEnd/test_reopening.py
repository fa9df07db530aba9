"""After a failed link the safe opens again, without a passphrase."""

import os
import signal
import time

from harness.couple import SAFE, opened, part, quoted
from harness.files import MIB, STOCK, wait_until, write_tree
from harness.run import SILENCE_LIMIT, Status, select
from harness.slow import SlowLink
from harness.streams import PROMPT, at_the_prompt
from harness.terminal import ESCAPE

CONTROL_O = "\x0f"
REOPENING = f"open {SAFE} --reopen"


def test_two_people_each_press_a_key_and_no_typing_does_it(world, couple):
    link = SlowLink(world)
    screens = [
        machine.terminal("open", "--passphrase-file", machine.passphrase_file, *route)
        for machine, route in zip(couple, world.routes(), strict=True)
    ]
    anas, bens = screens
    for screen in screens:
        screen.reply(PROMPT, "ls")
        screen.expect("letter.txt")
    for machine in couple:
        machine.passphrase_file.unlink()
    link.cut()
    for screen in screens:
        screen.expect("is back. Both press Ctrl-O")
        assert "letter.txt" not in screen.screen
    anas.press(CONTROL_O)
    bens.press("y\ryes\ro\r \trm --yes letter.txt\r")
    anas.expect("as soon as you both have")
    time.sleep(0.5)
    anas.press("rm --yes letter.txt\r")
    assert PROMPT not in anas.expect("(?s).*")[0] + bens.expect("(?s).*")[0]
    time.sleep(0.2)
    bens.press(CONTROL_O)
    for screen in screens:
        screen.reply(PROMPT, "ls")
        screen.expect("letter.txt")

    link.cut()
    for screen in screens:
        screen.expect(r"(?s)is back.*is back")
    anas.press(ESCAPE)
    bens.press(CONTROL_O)
    bens.expect("said no, or stopped")
    assert [screen.wait() for screen in screens] == [Status.CUT_OFF, Status.CUT_OFF]
    assert anas.modes_are_restored


def test_a_partner_whose_program_died_comes_back_with_a_new_one(world, couple):
    ana, ben = couple
    routes = world.routes()
    world.routes = lambda: routes
    anas, bens = at_the_prompt(ana, ben)
    bens.kill()
    anas.expect("Waiting two minutes")
    bens = ben.start("open", *routes[1])
    anas.expect("ben is back")
    anas.press(CONTROL_O)
    assert set(bens.items()) == set(STOCK)
    bens.send("lock")
    anas.expect("Locked: ben left")
    assert anas.wait() == Status.DONE


def test_scripts_opt_in_and_an_unfinished_add_goes_on(world, couple):
    ana, _ = couple
    folder = write_tree(world.folder / "shoot", {f"{number:02}": b"%d" % number for number in range(14)})
    for path in sorted(folder.iterdir())[4:]:
        os.truncate(path, 20 * MIB)
    link = SlowLink(world, MIB)
    anas, bens = opened(*couple, REOPENING)
    bens.send("wait")
    anas.send(f"add {quoted(folder)}", "status")
    wait_until(lambda: len(ana.item_files()) > len(STOCK))
    link.cut()
    link.rate = None
    for run in anas, bens:
        assert run.expect("locked")["reopening"]
        run.expect("opened")
    assert anas.expect("status")["items"] == len(STOCK) + 14
    part([anas, bens])
    assert [anas.wait(), bens.wait()] == [Status.DONE, Status.DONE]
    assert [(done["command"], done["ok"]) for done in anas.seen("done")] == [("add", True), ("status", True)]
    assert not anas.seen("ask")


def test_a_machine_that_slept_does_not_wait_and_a_signal_ends_the_others_wait(couple):
    anas, bens = opened(*couple, REOPENING)
    anas.send("wait", "ls")
    bens.process.send_signal(signal.SIGSTOP)
    time.sleep(SILENCE_LIMIT)
    bens.process.send_signal(signal.SIGCONT)
    assert bens.wait() == Status.CUT_OFF
    assert "reopening" not in bens.expect("locked")
    assert anas.expect("locked")["reopening"]
    anas.process.terminate()
    assert anas.wait() == Status.CUT_OFF
    assert [done["ok"] for done in select(anas.events, "done")] == [False, False]
