"""The program says what a newcomer needs to hear, when they need it."""

import re

import pytest
from harness.contents import EXPORTING
from harness.couple import SAFE, meet, move, quoted, visit
from harness.files import write_tree
from harness.run import Status, select
from harness.streams import PROMPT, at_the_prompt


def albums(run):
    return {album["name"]: album["items"] for album in select(run.do("album"), "album")}


def test_the_dates_of_failed_attempts_show_while_the_safe_is_open(couple):
    ana, ben = couple
    passphrase = ana.passphrase
    ana.passphrase_file.write_text("a snoop's guess")
    for _ in range(2):
        ana.start("list").failure(Status.WRONG_PASSPHRASE)
    ana.passphrase_file.write_text(passphrase)
    anas, _ = at_the_prompt(ana, ben)
    assert "2 failed attempts" in anas.screen
    assert len(re.findall(r"\d{4}-\d\d-\d\d \d\d:\d\d", anas.screen)) == 2


def test_an_export_that_wrote_nothing_is_not_logged_as_done(world, couple):
    taken = write_tree(world.folder / "out", {"letter.txt": b"another letter"})
    with visit(*couple, EXPORTING) as (anas, bens):
        assert select(anas.do(f"export letter.txt {quoted(taken)}", ok=False), "exported", items=0)
    with visit(*couple) as (anas, bens):
        logs = [{entry["action"] for entry in select(run.do("log"), "log")} for run in (anas, bens)]
    assert "exported" not in logs[0] | logs[1]
    assert "export-allowed" in logs[1]


@pytest.mark.parametrize(("typed", "meant"), [("delete", "rm"), ("find", "search"), ("rename", "mv"), ("cat", "view")])
def test_another_programs_word_for_a_command_gets_a_suggestion(couple, typed, meant):
    with visit(*couple) as (anas, _):
        (error,) = select(anas.do(f"{typed} letter.txt", ok=False), "error")
        assert f'"{meant}"' in error["message"]


@pytest.mark.parametrize("typed", [("family", "Family"), ("Family", "family")], ids=["lower-first", "upper-first"])
def test_names_that_differ_only_in_case_make_one_safe(partners, typed):
    with visit(*partners, *(f"create {name}" for name in typed)) as runs:
        for run in runs:
            assert run.seen("opened", safe="Family")
            assert run.seen("notice", code="name-differs")
    assert [machine.safes() for machine in partners] == [{"Family": "ready"}] * 2


def test_a_script_is_warned_of_an_album_that_differs_only_in_case(couple):
    with visit(*couple) as (anas, _):
        assert not select(anas.do("album add Favourites letter.txt"), "notice", code="similar-album")
        (notice,) = select(anas.do("album add favourites colosseum.jpg"), "notice", code="similar-album")
        assert "Favourites" in notice["message"]
        assert albums(anas) == {"Favourites": 1, "favourites": 1}


@pytest.mark.parametrize(
    ("answer", "expected"), [("", {"Favourites": 2}), ("n", {"Favourites": 1, "favourites": 1})], ids=["enter", "no"]
)
def test_a_terminal_offers_the_album_that_differs_only_in_case(couple, answer, expected):
    anas, bens = at_the_prompt(*couple)
    bens.do("album add Favourites letter.txt")
    bens.do("sync")
    anas.reply(PROMPT, "album add favourites colosseum.jpg")
    anas.reply(r"album Favourites.*\[Y/n\]", answer)
    anas.expect(rf"(?s)\[Y/n\].*{PROMPT}$")
    bens.do("sync")
    assert albums(bens) == expected


def test_the_question_about_a_new_safe_has_no_jargon(partners):
    _, bens = meet(partners[0], f"create {SAFE}", partners[1], "open")
    question = bens.expect("ask", topic="create")["text"]
    assert SAFE in question
    assert not re.search("standard safe that|needs no words", question)


def test_list_says_in_plain_words_what_a_move_did_to_a_backup(world, couple):
    ana, ben = couple
    ana.run("backup", world.folder / "backup")
    laptop = world.machine("laptop")
    move(ben, laptop)
    with visit(ana, laptop, words="new-machine"):
        pass
    assert ana.run("list").seen("safe", backup="needs-reattach")
    listing = ana.text("list", "--passphrase-file", ana.passphrase_file).stdout
    assert "backup" in listing
    assert "a machine has changed" not in listing
