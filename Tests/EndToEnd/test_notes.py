"""Editing a note never leaves a machine without it, and never loses anyone's text."""

from harness.busy import FILM, RATE, Busy
from harness.contents import EXPORTING, both_hold, contents, names
from harness.couple import opened, quoted, visit
from harness.faults import SmallDisk, needs_root
from harness.files import STOCK, write_large
from harness.run import select
from harness.streams import PROMPT, at_the_prompt
from harness.terminal import CONTROL_D

LETTER = "letter.txt"
EDIT = f"note {LETTER} 'At ten.'"
EDITED = STOCK | {LETTER: b"At ten."}


def letters(run):
    return {name for name in run.items() if name.startswith(LETTER)}


def text_of(run, name):
    """Whether or not the command also says that something has yet to arrive."""
    start = len(run.events)
    run.send(f"export {name} --to-command cat")
    run.expect("done")
    return "".join(event["text"] for event in select(run.events[start:], "output")).encode()


def test_a_new_note_overtakes_bulk_data(world, couple):
    busy = Busy(world, couple)
    busy.anas.do("note wifi 'correct horse'")
    busy.let_pass(unless=lambda: "wifi" in busy.bens.items())
    assert set(busy.bens.items()) == {*STOCK, "wifi"}
    assert text_of(busy.bens, "wifi") == b"correct horse"


def test_the_partner_always_has_one_version_of_a_note_edited_during_a_transfer(world, couple):
    busy = Busy(world, couple)
    busy.anas.do(EDIT)
    for _ in range(4):
        assert letters(busy.bens) == {LETTER}
        busy.let_pass(RATE // 8)
    busy.let_pass(unless=lambda: text_of(busy.bens, LETTER) == EDITED[LETTER])
    assert text_of(busy.bens, LETTER) == EDITED[LETTER]
    assert FILM not in busy.bens.items()
    busy.free()
    both_hold(world, busy.runs, EDITED | {FILM: busy.film})


@needs_root
def test_a_full_disk_keeps_the_old_version_until_the_new_one_fits(world, couple):
    ana, ben = couple
    SmallDisk(ben, 68)
    filler = write_large(ben.home.parent / "filler", 8)
    anas, bens = opened(ana, ben, EXPORTING)
    anas.do(EDIT)
    anas.send("sync")
    anas.expect("done")
    assert letters(bens) == {LETTER}
    assert text_of(bens, LETTER) in (STOCK[LETTER], EDITED[LETTER])
    anas.send("lock")
    for run in (anas, bens):
        run.wait()

    filler.unlink()
    with visit(ana, ben, EXPORTING) as runs:
        both_hold(world, runs, EDITED)
    assert ana.item_files().keys() == ben.item_files().keys()
    assert len(ben.item_files()) == len(STOCK)


def test_the_partner_is_told_of_an_edit_as_an_edit(world, couple):
    with visit(*couple, EXPORTING) as (anas, bens):
        anas.do(EDIT)
        both_hold(world, (anas, bens), EDITED)
    told = {notice["code"]: notice["message"] for notice in bens.seen("notice")}
    assert not told.keys() & {"removed", "received"}
    assert LETTER in told["edited"]
    with visit(*couple) as (_, bens):
        bens.do("sync")
        assert not bens.seen("notice", code="removed-unseen")


def test_a_note_saved_while_the_other_was_typing_keeps_both_texts_and_both_are_told(couple):
    anas, bens = at_the_prompt(*couple, EXPORTING)
    anas.reply(PROMPT, f"note {LETTER}")
    anas.expect("(?s)old lighthouse.*Ctrl-D: save")
    anas.press("Bring tea.")
    bens.do(EDIT)
    bens.do("sync")
    anas.press(CONTROL_D)
    anas.expect(r"(?s)Saved.*" + PROMPT + "$")
    bens.do("sync")
    assert letters(bens) == {LETTER, f"{LETTER} (2)"}
    assert {text_of(bens, quoted(name)) for name in letters(bens)} == {EDITED[LETTER], STOCK[LETTER] + b"Bring tea."}
    bens.expect("notice", code="at-once")
    anas.expect("at once|same time")


def test_edits_that_cross_both_stay_and_both_are_told(world, couple):
    """Each edits with a stand-in for the other, as if the link had dropped before either edit was across."""
    ana, ben = couple
    stand_ins = world.copy(ben, "other-ben"), world.copy(ana, "other-ana")
    for editor, stand_in in zip(couple, stand_ins, strict=True):
        with visit(editor, stand_in) as (run, _):
            run.do(f"note {LETTER} {editor.label}")
    with visit(ana, ben, EXPORTING) as runs:
        runs[0].do("sync")
        anas, bens = (contents(world, run, f"{LETTER}*") for run in runs)
        assert anas == bens
        assert anas.keys() == {LETTER, f"{LETTER} (2)"}
        assert set(anas.values()) == {b"ana", b"ben"}
        for run in runs:
            run.expect("notice", code="at-once")


def test_a_base_name_edits_the_only_note_that_has_it(couple):
    anas, bens = at_the_prompt(*couple, EXPORTING)
    bens.do("note Passwords/bank 1234")
    bens.do("sync")
    anas.reply(PROMPT, "note bank")
    anas.expect("Ctrl-D: save")
    assert "1234" in anas.screen
    anas.press("5" + CONTROL_D)
    anas.expect(r"(?s)Saved.*" + PROMPT + "$")
    bens.do("sync")
    assert set(bens.items()) == {*STOCK, "Passwords/bank"}
    assert text_of(bens, "Passwords/bank") == b"12345"


def test_text_given_for_a_base_name_leaves_the_earlier_text_in_the_trash(world, couple):
    with visit(*couple, EXPORTING) as (anas, bens):
        anas.do("note Passwords/bank 1234")
        events = anas.do("note bank 5678")
        both_hold(world, (anas, bens), STOCK | {"Passwords/bank": b"5678"})
        assert select(events, "notice", code="earlier-in-trash")
        assert names(bens, "trash") == {"Passwords/bank"}
        bens.do("restore bank")
        assert sorted(contents(world, bens, "Passwords").values()) == [b"1234", b"5678"]


def test_a_leading_dot_starts_a_new_note_beside_one_of_that_base_name(world, couple):
    with visit(*couple, EXPORTING) as runs:
        runs[0].do("note Passwords/bank 1234")
        runs[0].do("note ./bank 'of the river'")
        both_hold(world, runs, STOCK | {"Passwords/bank": b"1234", "bank": b"of the river"})
