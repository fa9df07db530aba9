"""Comparing words, and finding the other machine without test hosts."""

import re
import socket
from pathlib import Path

from harness.couple import SAFE, agree_on_words, meet, pair, part, succeed
from harness.files import noise
from harness.run import Status

WORDS = re.findall(r'"(\w+)"', (Path(__file__).parents[2] / "Wordlist/Wordlist.swift").read_text())


def partners_of(machine):
    return machine.text("list", "--passphrase-file", machine.passphrase_file).stdout


def test_both_see_the_same_three_words_and_learn_each_others_name(strangers):
    ana, ben = strangers
    anas, bens = pair(ana, ben)
    words = anas.seen("words")[0]["words"]
    assert len(words) == 3
    assert set(words) <= set(WORDS)
    assert anas.expect("paired")["partner"] == "ben"
    assert bens.expect("paired")["partner"] == "ana"
    assert "ben" in partners_of(ana)


def test_pair_sets_a_new_machine_up_and_holds_an_early_yes(world):
    ana, ben = world.machine("ana"), world.machine("ben")
    anas, bens = meet(ana, "pair", ben)
    anas.send("Yes")
    bens.send("Y")
    succeed([anas, bens])
    assert ana.safes() == {}


def test_words_that_differ_pair_nobody(strangers):
    ana, ben = strangers
    anas, bens = meet(ana, "pair", ben)
    anas.answer("words", "yes")
    bens.answer("words", "no")
    for run in (anas, bens):
        assert run.wait() == Status.REFUSED
        assert not run.seen("paired")
    assert "ben" not in partners_of(ana)
    assert "ana" not in partners_of(ben)


def test_pair_stops_after_three_handshakes(world, strangers):
    ana, ben = strangers
    listen, connect = world.routes()
    anas = ana.start("pair", *listen)
    for _ in range(3):
        bens = ben.start("pair", *connect)
        anas.expect("words", words=bens.expect("words")["words"])
        bens.kill()
    assert anas.wait() == Status.REFUSED
    assert re.search("3|three", anas.expect("error")["message"], re.IGNORECASE)
    assert len({tuple(event["words"]) for event in anas.seen("words")}) == 3


def test_garbage_on_the_port_uses_up_no_attempt(world, strangers):
    ana, ben = strangers
    anas = ana.start("pair", "--listen", "127.0.0.1:0")
    address = ("127.0.0.1", anas.expect("waiting")["port"])
    for garbage in (b"", b"GET / HTTP/1.1\r\n\r\n", b"\xff" * 64, bytes(64), noise(2000)):
        with socket.create_connection(address) as connection:
            connection.sendall(garbage)
    with socket.create_connection(address):  # This one stays silent meanwhile.
        bens = ben.start("pair", "--connect", "{}:{}".format(*address))
        agree_on_words([anas, bens], "pairing")
        succeed([anas, bens])


def test_a_partner_that_never_comes(world, couple):
    ana, ben = couple
    listening = ana.start("open", SAFE, "--timeout", 1, *world.routes()[0])
    dialling = ben.start("open", SAFE, "--timeout", 1, *world.routes()[1])
    for run in (listening, dialling):
        run.failure(Status.NOT_FOUND)
        assert not run.seen("opened")


def test_connect_retries_until_the_other_listens(world, couple):
    ana, ben = couple
    listen, connect = world.routes()
    bens = ben.start("open", SAFE, *connect)
    bens.expect("waiting")
    anas = ana.start("open", SAFE, *listen)
    for run in (anas, bens):
        run.expect("opened")


def test_discovery_on_loopback_with_a_fixed_port(world, couple):
    ana, ben = couple
    port = world.free_port()
    anas = ana.start("open", SAFE, "--interface", "lo", "--port", port)
    bens = ben.start("open", SAFE, "--interface", "lo")
    assert anas.expect("waiting")["port"] == port
    for run in (anas, bens):
        run.expect("opened")
    part([anas, bens])


def test_someone_elses_partner_learns_nothing_and_the_wait_goes_on(world, couple):
    ana, ben = couple
    cleo, dan = world.person("cleo"), world.person("dan")
    pair(cleo, dan)
    listen, connect = world.routes()
    anas = ana.start("open", SAFE, *listen)
    anas.expect("waiting")
    cleos = cleo.start("create", SAFE, "--timeout", 1, *connect)
    assert "ana" not in re.findall(r"\w+", cleos.failure(Status.NOT_FOUND))
    ben.start("open", SAFE, *connect).expect("opened", partner="ana")
    assert not anas.seen("words")
