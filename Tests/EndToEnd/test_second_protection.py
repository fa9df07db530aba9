"""The program and the second implementation agree on each level of protection, and neither falls back in silence."""

import pytest
from harness.couple import SAFE, visit
from harness.files import noise, read_tree, write_tree
from harness.run import Status
from harness.second import CLASSICAL_COMMAND, meet_second, rescue
from reference import mlkem
from reference.home import Home
from reference.state import Protection

OPEN = ["open", SAFE]
DROPS = {"from ana": noise(70_000), "from ben": b"Platform 9"}
needs_a_system_without_ml_kem = pytest.mark.skipif(mlkem.is_available(), reason="this system's libcrypto has ML-KEM")


def unlocked(machine):
    return Home.unlock(machine.home, machine.passphrase.encode)


def records(*machines):
    return {unlocked(machine).state.partners[0].protection for machine in machines}


def stay(ana, pia, command=OPEN, **options):
    """Returns what Python printed."""
    anas, pias = meet_second(ana, command, pia, command, **options)
    anas.expect("opened")
    assert anas.finish() == Status.DONE
    return pias.finish()


def test_a_classical_partner_is_met_until_they_have_once_shown_more(strangers):
    ana, pia = strangers
    anas, pias = meet_second(ana, ["pair"], pia, ["pair"], typed="yes\n", launcher=CLASSICAL_COMMAND)
    anas.answer("words")
    assert " ".join(anas.seen("words")[0]["words"]) in pias.finish()
    assert anas.wait() == Status.DONE
    stay(ana, pia, ["create", SAFE], python_listens=True, launcher=CLASSICAL_COMMAND)
    assert records(ana, pia) == {Protection.CLASSICAL}

    stay(ana, pia)
    assert records(ana, pia) in ({Protection.EXTENDED}, {Protection.HYBRID})
    anas, pias = meet_second(ana, OPEN, pia, OPEN, launcher=CLASSICAL_COMMAND)
    assert "less protection" in pias.finish(Status.REFUSED)
    anas.failure(Status.REFUSED)


def test_with_ml_kem_they_pair_and_trade_drop_keys(strangers, ml_kem):
    ana, pia = strangers
    for machine in strangers:
        machine.environment |= ml_kem
    anas, pias = meet_second(ana, ["pair"], pia, ["pair"], typed="yes\n")
    anas.answer("words")
    assert " ".join(anas.seen("words")[0]["words"]) in pias.finish()
    assert anas.wait() == Status.DONE
    assert records(ana, pia) == {Protection.HYBRID}

    stay(ana, pia, ["create", SAFE, "--strict"], python_listens=True)
    assert "rekey" not in stay(ana, pia)
    for machine in strangers:
        assert unlocked(machine).safes[0].epochs[0].their_drop_kem_key


@needs_a_system_without_ml_kem
def test_python_raises_the_record_and_then_declines_a_connection_without_ml_kem(couple, ml_kem):
    ana, pia = couple
    without = dict(pia.environment)
    pia.environment |= ml_kem
    stay(ana, pia)
    assert records(ana, pia) == {Protection.EXTENDED}
    ana.environment |= ml_kem
    assert "rekey" in stay(ana, pia)

    pia.environment = without
    anas, pias = meet_second(ana, OPEN, pia, OPEN)
    assert "This machine lacks ML-KEM" in pias.finish(Status.REFUSED)
    anas.failure(Status.REFUSED)
    assert records(ana, pia) == {Protection.HYBRID}


def test_hybrid_drops_are_rescued_with_ml_kem_and_named_without(world, couple, ml_kem):
    ana, ben = couple
    without, source = dict(ana.environment), write_tree(world.folder / "in", DROPS)
    for machine in couple:
        machine.environment |= ml_kem
    with visit(ana, ben):
        pass
    for machine in couple:
        machine.run("drop", SAFE, source / f"from {machine.label}")
    backup, code = ben.folder / "backup", ben.folder / "code"
    code.write_text(ben.run("backup", backup).expect("recovery-code")["code"])
    rescue("decrypt", ana, (backup, code), world.folder / "out")
    assert read_tree(world.folder / "out" / f"{SAFE} (inbox)") == DROPS

    if not mlkem.is_available():
        ana.environment = without
        printed = rescue("list", ana, (backup, code), status=Status.FAILED)
        assert printed.count("cannot be read here: it needs ML-KEM") == len(DROPS)
        assert f"{SAFE}/letter.txt" in printed
