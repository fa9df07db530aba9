"""What a released partner cannot do is said plainly, and nobody slips back to its handshake unseen."""

from harness.couple import SAFE, agree_on_words, meet, move, succeed, visit
from harness.files import STOCK, write_tree
from harness.run import Status, select


def test_what_it_lacks_is_said_once_and_ml_kem_on_one_side_changes_nothing(new_and_old, ml_kem):
    new, old = new_and_old
    new.environment |= ml_kem
    for times in 1, 0:
        with visit(new, old) as (news, _):
            assert select(news.do("status"), "status", post_quantum=False)
            assert len(news.seen("notice", code="older-partner")) == times
            assert select(news.do("policy nearby on", ok=False), "error", code="older-partner")
    for run in meet(new, "create work --nearby", old, "open"):
        run.failure(Status.REFUSED)


def test_after_a_move_to_it_the_way_back_is_reattaching(world, released, couple):
    ana, ben = couple
    with visit(ana, ben) as (anas, _):
        anas.do("policy nearby on")
    laptop = world.machine("laptop", program=released)
    ben.run("drop", SAFE, write_tree(world.folder, {"ticket": b"seat 12"}) / "ticket")
    sender, receiver = meet(ben, "move send", laptop, "move receive")
    sender.send(receiver.expect("code")["code"])
    assert "drops" in sender.failure(Status.REFUSED)
    receiver.failure(Status.REFUSED)
    ben.run("drop", SAFE, "--discard")
    assert "--reattach" in move(ben, laptop)[0].expect("notice", code="weaker-move")["message"]

    anas, laptops = meet(ana, "open --allow downgrade", laptop, "open")
    assert "--reattach" in anas.failure(Status.REFUSED)
    laptops.failure(Status.REFUSED)
    runs = meet(ana, "pair --reattach", laptop)
    agree_on_words(runs, "pairing")
    succeed(runs)
    assert runs[0].seen("notice", code="downgraded")
    with visit(ana, laptop) as (anas, laptops):
        assert select(anas.do("status"), "status", nearby=False)
        assert set(laptops.items()) == set(STOCK)
