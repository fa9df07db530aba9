"""Moving a half to a new machine."""

import re
import subprocess

import pytest
from harness.couple import SAFE, move, pair, quoted, start_move, succeed, visit
from harness.files import STOCK, read_tree, wait_until, write_large
from harness.qr import picture_of
from harness.run import Status


@pytest.fixture
def lan(shared_lan):
    return shared_lan


@pytest.fixture
def laptop(world):
    return world.machine("laptop", host="c")


def wrong(code):
    return f"{(int(code) + 1) % 1_000_000:06}"


def interrupt_move(world, couple, laptop):
    """Stops the new machine while a large item is on its way there."""
    ana, _ = couple
    with visit(*couple) as (anas, _):
        anas.do(f"add {quoted(write_large(world.folder / 'film.bin', 128))}")
    sender, receiver, code = start_move(ana, laptop)
    sender.send(code)
    wait_until(lambda: any(laptop.home.glob("*/safes/*/incoming/*")))
    receiver.kill()
    assert sender.finish() in (Status.FAILED, Status.CUT_OFF)
    assert ana.safes() == {SAFE: "moving"}


def test_a_move_carries_every_safe_and_erases_the_old_machine(world, couple, laptop):
    ana, ben = couple
    with visit(ana, ben, "create work"):
        pass
    sender, receiver = move(ana, laptop)
    assert re.fullmatch(r"\d{6}", receiver.seen("code")[0]["code"])
    assert sender.seen("progress")
    assert ana.stored() == {}
    assert laptop.safes() == {SAFE: "ready", "work": "ready"}
    with visit(laptop, ben, f"open {SAFE} --allow export", words="new-machine") as (laptops, bens):
        assert bens.seen("opened", partner="ana")
        laptops.do(f"export * {quoted(world.folder)}/out")
    assert read_tree(world.folder / "out") == STOCK
    assert any("rekey" in notice["message"] for notice in laptops.seen("notice"))


def test_three_wrong_codes_end_the_command_and_move_nothing(couple, laptop):
    ana, _ = couple
    listen, connect = ana.world.routes()
    receiver = laptop.start("move", "receive", *listen)
    codes = []
    for _ in range(3):
        codes.append(receiver.expect("code")["code"])
        sender = ana.start("move", "send", *connect)
        sender.expect("ask", topic="code")
        sender.send(wrong(codes[-1]))
        assert sender.finish() == Status.REFUSED
    assert receiver.wait() == Status.REFUSED
    assert len(set(codes)) > 1, "a code is good for one attempt"
    assert laptop.halves() == []
    assert ana.safes() == {SAFE: "ready"}


def test_a_malformed_code_costs_no_attempt_and_spaces_do_not_count(couple, laptop):
    sender, receiver, code = start_move(couple[0], laptop)
    for malformed in (code[:5], code + "0", "abcdef"):
        sender.send(malformed)
        sender.expect("ask", topic="code")
    sender.send(f"{code[:3]} {code[3:]}")
    succeed([sender, receiver])
    assert len(receiver.seen("code")) == 1


def test_a_receiver_keeps_the_safes_that_it_has(world, couple):
    ana, ben = couple
    laptop, cleo = world.person("laptop", host="c"), world.person("cleo", host="b")
    pair(laptop, cleo)
    with visit(laptop, cleo, "create work"):
        pass
    move(ana, laptop)
    with visit(laptop, cleo, "open work"):
        pass
    with visit(laptop, ben, words="new-machine") as (laptops, _):
        assert set(laptops.items()) == set(STOCK)


def test_the_partners_own_machine_refuses_to_receive(couple):
    ana, ben = couple
    sender, receiver, code = start_move(ana, ben)
    sender.send(code)
    assert [sender.wait(), receiver.wait()] == [Status.REFUSED, Status.REFUSED]
    assert len(ben.halves()) == 1
    with visit(ana, ben) as (anas, _):
        assert set(anas.items()) == set(STOCK)


def test_an_interrupted_move_blocks_opening_and_resumes(world, couple, laptop):
    ana, ben = couple
    interrupt_move(world, couple, laptop)
    assert "move send" in ana.start("open", SAFE, *world.routes()[0]).failure(Status.FAILED)
    move(ana, laptop)
    assert ana.halves() == []
    with visit(laptop, ben, words="new-machine") as (laptops, _):
        assert set(laptops.items()) == {*STOCK, "film.bin"}
        laptops.do("verify")


def test_an_interrupted_move_can_be_cancelled(world, couple, laptop):
    ana, ben = couple
    interrupt_move(world, couple, laptop)
    ana.run("move", "send", "--cancel")
    with visit(ana, ben) as (anas, _):
        assert set(anas.items()) == {*STOCK, "film.bin"}


def test_the_qr_code_on_the_screen_can_be_scanned_from_a_picture(world, couple, laptop):
    ana, _ = couple
    listen, connect = world.routes()
    screen = laptop.terminal("move", "receive", "--qr", "--passphrase-file", laptop.passphrase_file, *listen)
    screen.reply(r"Your name.*:", "ana")
    code = "".join(screen.expect(r"\n +(\d{3}) ?(\d{3})\n").groups())
    screen.expect(r"(?s)(█.*\n){10}.*\w")
    picture = world.folder / "screen.pgm"
    picture.write_bytes(picture_of(screen.cells))
    scanned = subprocess.run(["zbarimg", "--quiet", "--raw", "--nodbus", picture], capture_output=True, text=True)
    assert code in scanned.stdout
    ana.run("move", "send", f"--scan={picture}", *connect)
    assert screen.wait() == Status.DONE
    assert laptop.safes() == {SAFE: "ready"}
