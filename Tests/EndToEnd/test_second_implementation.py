"""The program and an implementation written from Protocol/ alone understand each other."""

import re
import socket

import pytest
from harness.couple import SAFE, export, quoted, visit
from harness.files import STOCK, noise, read_tree, wait_until, write_tree
from harness.machine import World
from harness.run import PATIENCE, Status
from harness.second import meet_second, start_second

# More than one answer to a comparison holds, and more than a strict safe gives without asking.
MANY = {f"many/{number}": noise(number, seed=number) for number in range(40)}
OUR_VERSION = b"pairsafe" + (1).to_bytes(2)
OTHER_VERSION = b"pairsafe" + (513).to_bytes(2)


@pytest.fixture(scope="module")
def prepared_pairing(program, tmp_path_factory, prepared_strangers):
    with World(program, tmp_path_factory.mktemp("second")) as world:
        ana, pia = world.copy(prepared_strangers[0]), world.machine("pia")
        anas, pias = meet_second(ana, ["pair"], pia, ["pair", "--name", "pia"], typed="yes\n")
        anas.answer("words")
        printed = pias.finish()
        assert anas.wait() == Status.DONE
        return ana, pia, anas, printed


@pytest.fixture
def mixed_partners(world, prepared_pairing):
    return [world.copy(machine) for machine in prepared_pairing[:2]]


def test_both_show_the_same_words_and_learn_the_others_name(prepared_pairing):
    *_, anas, printed = prepared_pairing
    assert " ".join(anas.seen("words")[0]["words"]) in printed
    assert anas.seen("paired", partner="pia")
    assert "Paired with ana." in printed


def test_python_creates_a_safe_whose_home_the_program_takes_over(world, mixed_partners):
    ana, pia = mixed_partners
    anas, pias = meet_second(ana, ["create", SAFE], pia, ["create", SAFE])
    anas.expect("opened", partner="pia")
    anas.do(f"add {quoted(write_tree(world.folder / 'in', STOCK | MANY))}/*")
    for command in "mv many/7 seven", "mv many/8 ate", "sync", "mv ate eight", "rm --yes seven":
        anas.do(command)
    assert anas.finish() == Status.DONE
    assert f"Items held: {len(STOCK | MANY) - 1}." in pias.finish()
    kept = {name: content for name, content in (STOCK | MANY).items() if name != "many/7"}
    kept["eight"] = kept.pop("many/8")

    # Each side has lost some files, which the other serves.
    for machine, lost in (ana, slice(0, 3)), (pia, slice(3, 6)):
        for _, path in sorted(machine.item_files().items())[lost]:
            path.unlink()
    anas, pias = meet_second(ana, ["open", SAFE], pia, ["open", SAFE], python_listens=True)
    anas.expect("opened")
    assert anas.finish() == Status.DONE
    pias.finish()
    assert ana.item_files().keys() == pia.item_files().keys()

    with visit(pia, ana) as (pias, anas):
        assert {notice["code"] for notice in pias.seen("notice")} <= {"backup-reminder"}
        export(pias, anas, "*", world.folder / "out")
    assert read_tree(world.folder / "out") == kept


def test_python_opens_a_safe_that_two_programs_made(world, couple):
    ana, ben = couple
    anas, bens = meet_second(ana, ["open"], ben, ["open", SAFE, "--export", world.folder / "out"])
    anas.answer("export")
    bens.finish()
    assert anas.wait() == Status.DONE
    assert read_tree(world.folder / "out") == STOCK


def test_python_trades_the_parts_of_a_strict_safe(world, mixed_partners):
    ana, pia = mixed_partners
    create = ["create", SAFE, "--strict", "--always-words"]
    anas, pias = meet_second(ana, create, pia, create, python_listens=True, typed="yes\n")
    anas.answer("words")
    anas.expect("opened")
    anas.do(f"add {quoted(write_tree(world.folder / 'in', MANY))}/*")
    assert anas.finish() == Status.DONE
    assert " ".join(anas.seen("words")[0]["words"]) in pias.finish()

    opening = ["open", SAFE, "--export", world.folder / "out"]
    anas, pias = meet_second(ana, ["open", SAFE, "--allow", "export,read"], pia, opening, typed="yes\n")
    anas.answer("words")
    assert " ".join(anas.seen("words")[0]["words"]) in pias.finish()
    assert read_tree(world.folder / "out") == MANY


def test_python_exports_nothing_after_a_no(world, couple):
    ana, ben = couple
    anas, bens = meet_second(ana, ["open"], ben, ["open", SAFE, "--export", world.folder / "out"])
    anas.answer("export", "no")
    assert "said no" in bens.finish(Status.REFUSED)
    assert not (world.folder / "out").exists()


def speak_another_version(port, as_initiator):
    """Plays a later version's side of the handshake, and returns what the other side sent."""
    if as_initiator:
        connection = socket.socket()
        connection.settimeout(PATIENCE)
        wait_until(lambda: connection.connect_ex(("127.0.0.1", port)) == 0)
    else:
        with socket.create_server(("127.0.0.1", port)) as server:
            server.settimeout(PATIENCE)
            connection = server.accept()[0]
    with connection, connection.makefile("rb") as incoming:
        hello = b"" if as_initiator else incoming.read(59)
        connection.sendall(OTHER_VERSION + (bytes(49) if as_initiator else b""))
        return hello or incoming.read(10)


@pytest.mark.parametrize("option", ["--listen", "--connect"])
def test_a_peer_of_another_version_is_told_ours_and_the_person_both(world, couple, option):
    port = world.free_port()
    run = couple[0].start("open", option, f"127.0.0.1:{port}")
    assert speak_another_version(port, option == "--listen").startswith(OUR_VERSION)
    assert re.search(r"version 513\b.* version 1\b", run.expect("notice", code="other-version")["message"])
    run.kill()

    port = world.free_port()
    run = start_second(couple[0], "open", SAFE, option, f"127.0.0.1:{port}")
    assert speak_another_version(port, option == "--listen").startswith(OUR_VERSION)
    assert re.search(r"version 513\b.* version 1\b", run.finish(Status.REFUSED))
