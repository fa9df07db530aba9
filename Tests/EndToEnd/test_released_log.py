"""A released program passes over the kinds of line that it does not know, and loses no other."""

from harness.couple import move, visit
from test_log import ask, log


def test_a_log_survives_a_move_to_a_released_program_and_back(world, old_couple, program, released):
    ana, ben = old_couple
    ana.program = program
    with visit(ana, ben) as (anas, bens):
        ask(anas, "export letter.txt out", bens, "export", "no")
        anas.do("note between words")
        ask(bens, "export letter.txt out", anas, "export", "no")
        bens.do("policy export off")
        anas.do("rm --yes letter.txt")
        written = log(anas)
    new = [("refused", "partner", "letter.txt"), ("refused", "you", "letter.txt"), ("policy", "partner", None)]
    known = [entry for entry in written if entry not in new]
    assert len(written) - len(known) == 3

    laptop = world.machine("laptop", program=released)
    move(ana, laptop)
    with visit(laptop, ben, words="new-machine") as (laptops, _):
        assert log(laptops)[:-1] == known
    laptop.program = program
    with visit(laptop, ben) as (laptops, _):
        assert log(laptops)[:-2] == written
        assert not laptops.seen("notice", code="damaged")
