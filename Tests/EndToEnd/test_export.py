"""Export, the only way that plaintext reaches a disk."""

from harness.couple import SAFE, export, opened, quoted, visit
from harness.files import STOCK, read_tree, sample, search, write_tree
from harness.run import Status


def test_export_takes_names_base_names_folders_patterns_and_ids(world, couple):
    with visit(*couple) as (anas, bens):
        selections = {
            "Rome/colosseum.jpg letter.txt": ["Rome/colosseum.jpg", "letter.txt"],
            "fountain.jpg": ["Rome/evening/fountain.jpg"],
            "Rome": ["Rome/colosseum.jpg", "Rome/evening/fountain.jpg"],
            "*.txt": ["letter.txt"],
            anas.items()["letter.txt"]["id"]: ["letter.txt"],
        }
        for number, (what, names) in enumerate(selections.items()):
            destination = world.folder / "not/yet/there" / str(number)
            export(anas, bens, what, destination)
            assert read_tree(destination) == {name: STOCK[name] for name in names}


def test_a_partners_no_writes_nothing(world, couple):
    with visit(*couple) as (anas, bens):
        anas.send(f"export letter.txt {quoted(world.folder)}/out")
        assert "letter.txt" in bens.answer("export", "no")["text"]
        assert not anas.expect("done")["ok"]
    assert not (world.folder / "out").exists()


def test_neither_a_bare_yes_nor_a_command_answers_the_partners_request(world, couple):
    with visit(*couple) as (anas, bens):
        bens.send("yes")
        bens.do("status")
        anas.send(f"export letter.txt {quoted(world.folder)}/out")
        question = bens.expect("ask", topic="export")
        assert set(bens.items()) == set(STOCK)
        bens.send(f"no {question['id']}")
        assert not anas.expect("done")["ok"]
    assert not (world.folder / "out").exists()


def test_a_numbered_answer_works_while_a_command_runs(world, couple):
    with visit(*couple) as (anas, bens):
        bens.send("wait")
        export(anas, bens, "letter.txt", world.folder / "out")


def test_allow_export_says_yes_in_advance(world, couple):
    with visit(*couple, f"open {SAFE}", f"open {SAFE} --allow export") as (anas, bens):
        anas.do(f"export * {quoted(world.folder)}/out")
        assert not bens.seen("ask")
    assert read_tree(world.folder / "out") == STOCK


def test_export_never_overwrites(world, couple):
    destination = write_tree(world.folder / "out", {"letter.txt": b"already here"})
    with visit(*couple) as (anas, bens):
        export(anas, bens, "*", destination, ok=False)
    assert read_tree(destination) == {**STOCK, "letter.txt": b"already here"}
    assert anas.wait() == Status.FAILED


def test_a_lock_while_the_question_is_open_writes_nothing(world, couple):
    anas, bens = opened(*couple)
    anas.send(f"export letter.txt {quoted(world.folder)}/out")
    bens.expect("ask", topic="export")
    bens.send("lock")
    anas.expect("locked", reason="partner-left")
    anas.wait()
    assert not (world.folder / "out").exists()


def test_allowing_export_takes_both_and_forbidding_it_takes_one(world, partners):
    letter = write_tree(world.folder / "stock", STOCK) / "letter.txt"
    exporting = f"export letter.txt {quoted(world.folder)}/refused"
    with visit(*partners, f"create {SAFE} --no-export --allow export") as (anas, bens):
        anas.do(f"add {quoted(letter)}")
        anas.do(exporting, ok=False)
        for word, ok in (("no", False), ("yes", True)):
            anas.send("policy export on")
            bens.answer("policy", word)
            assert anas.expect("done")["ok"] is ok
            anas.do(f"export letter.txt {quoted(world.folder)}/{word}", ok=ok)
        bens.do("policy export off")
        anas.do(exporting, ok=False)
        assert not anas.seen("ask")
    with visit(*partners, f"open {SAFE} --allow export") as runs:
        for run in runs:
            run.do(exporting, ok=False)
    assert [path.parent.name for path in world.folder.glob("*/letter.txt") if path != letter] == ["yes"]


def test_nothing_else_writes_plaintext_even_while_the_safe_is_open(world, couple):
    needles = [b"colosseum", b"letter.txt", *map(sample, STOCK.values())]
    with visit(*couple) as (anas, bens):
        export(anas, bens, "*", world.folder / "out")
        anas.do("verify")
        for machine in couple:
            assert not search(machine.folder, [SAFE.encode(), *needles])
    assert search(world.folder / "out", needles) == set(needles), "the search does find plaintext"
