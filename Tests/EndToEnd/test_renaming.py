"""Renaming a safe, a partner and oneself."""

from harness.couple import SAFE, opened, pair, part, visit
from harness.files import STOCK
from harness.run import Status


def test_names_are_each_machines_own(world, couple):
    ana, ben = couple
    part(opened(ana, ben, "create work"))
    for arguments, status in [
        (["safe", SAFE, "work"], Status.FAILED),
        (["safe", "nonesuch", "trips"], Status.FAILED),
        (["partner", "cleo", "Clea"], Status.FAILED),
        (["me", " "], Status.USAGE),
    ]:
        ana.start("rename", *arguments).failure(status)
    ana.run("rename", "safe", SAFE, "trips")
    ana.run("rename", "partner", "ben", "Benjamín")
    ana.run("rename", "me", "Anna")
    with visit(ana, ben, "open trips --with Benjamín", f"open {SAFE}") as (anas, bens):
        assert anas.seen("opened", safe="trips", partner="Benjamín")
        assert bens.seen("opened", safe=SAFE, partner="ana")
        assert set(anas.items()) == set(STOCK)
    assert pair(ana, world.person("cleo"))[1].seen("paired", partner="Anna")
    assert "Another partner" in ana.start("rename", "partner", "cleo", "Benjamín").failure(Status.FAILED)
