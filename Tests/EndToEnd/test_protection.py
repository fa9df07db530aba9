"""ML-KEM where both machines have it, and no silent way back."""

import pytest
from harness.couple import SAFE, export, meet, move, opened, pair, part, quoted, visit
from harness.doctor import ON_LOOPBACK, doctor, said
from harness.files import STOCK, read_tree, write_tree
from harness.run import Status, select


def is_post_quantum(run):
    (status,) = select(run.do("status"), "status")
    return status["post_quantum"]


@pytest.fixture
def fallen_back(couple, ml_kem, without_ml_kem):
    """They have met with ML-KEM, and Ben has lost it since."""
    ana, ben = couple
    plain = dict(ben.environment)
    for machine in couple:
        machine.environment |= ml_kem
    part(opened(ana, ben))
    ben.environment = plain
    return couple


def test_pairing_drops_and_a_move_with_ml_kem(world, strangers, ml_kem):
    ana, ben, laptop = *strangers, world.machine("laptop")
    for machine in ana, ben, laptop:
        machine.environment |= ml_kem
    pair(ana, ben)
    with visit(ana, ben, f"create {SAFE}") as runs:
        assert all(is_post_quantum(run) and not run.seen("notice", code="rekey-advised") for run in runs)
    ana.run("drop", SAFE, write_tree(world.folder / "in", {"ticket": b"seat 12"}) / "ticket")
    assert not move(ana, laptop)[0].seen("notice", code="weaker-move")
    with visit(laptop, ben, f"open {SAFE} --allow inbox", words="new-machine") as (laptops, bens):
        laptops.do("inbox accept")
        export(laptops, bens, "*", world.folder / "out")
    assert read_tree(world.folder / "out") == {"ticket": b"seat 12"}
    assert said(doctor(ben, *ON_LOOPBACK), "post-quantum", "ok")


def test_both_screens_say_which_machine_lacks_it_and_its_arrival_advises_one_rekey(couple, ml_kem, without_ml_kem):
    ana, ben = couple
    ana.environment |= ml_kem
    assert "OpenSSL 3.5" in said(doctor(ben, *ON_LOOPBACK), "post-quantum", "warning")
    screens = [
        machine.terminal("open", "--passphrase-file", machine.passphrase_file, *route)
        for machine, route in zip(couple, ana.world.routes(), strict=True)
    ]
    for screen, whose in zip(screens, ["ben's", "this"], strict=True):
        screen.reply(f"{SAFE}>", "status")
        screen.expect(f"not post-quantum: {whose} machine lacks ML-KEM")
    screens[0].press("lock\r")
    assert [screen.wait() for screen in screens] == [Status.DONE, Status.DONE]

    ben.environment |= ml_kem
    for is_first in True, False:
        with visit(ana, ben) as runs:
            for run in runs:
                assert is_post_quantum(run)
                advice = [notice["message"] for notice in run.seen("notice", code="rekey-advised")]
                assert ["still exposes" in message for message in advice] == ([True] if is_first else [])


def test_a_script_is_not_asked_about_a_downgrade_and_its_numbers_do_not_shift(world, fallen_back):
    ana, ben = fallen_back
    before = ana.stored()
    for first, second in ("sync", "sync"), ("open", "open"), ("open --allow downgrade", "open"):
        for run in meet(ana, first, ben, second):
            run.send("yes 1", "yes")
            assert "ML-KEM" in run.failure(Status.REFUSED)
            assert run.seen("error", code="downgrade")
            assert not run.seen("ask")
    assert ana.stored() == before

    anas, bens = meet(ana, "open --allow downgrade", ben)
    assert anas.expect("words", reason="downgrade")["words"] == bens.expect("words")["words"]
    anas.send(f"export letter.txt {quoted(world.folder / 'out')}")
    assert bens.answer("export")["id"] == 1
    assert anas.expect("done")["ok"]
    part([anas, bens])
    with visit(ana, ben) as (anas, _):
        assert not is_post_quantum(anas)
        assert set(anas.items()) == set(STOCK)


def test_people_at_terminals_are_asked_about_a_downgrade(world, fallen_back):
    screens = [
        machine.terminal("open", "--passphrase-file", machine.passphrase_file, *route)
        for machine, route in zip(fallen_back, world.routes(), strict=True)
    ]
    for screen in screens:
        screen.reply(r"(?s)lacks ML-KEM.*go on\s+without it\?.*", "yes")
    for screen in screens:
        screen.expect(f"{SAFE} is open")
