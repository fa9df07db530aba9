"""What the log keeps of refusals, rules and removals, and the ways to look through it."""

import re
import time

import pytest
from harness.couple import SAFE, meet, quoted, succeed, visit
from harness.files import MIB, STOCK, wait_until
from harness.run import select
from harness.streams import needs_fuse
from harness.viewing import PROMPT, give, viewing


def log(run, options="", keys=("action", "by", "name")):
    return [tuple(entry.get(key) for key in keys) for entry in select(run.do(f"log {options}"), "log")]


def ask(asker, command, asked, topic, word):
    asker.send(command)
    asked.answer(topic, word)
    assert asker.expect("done")["ok"] is (word == "yes")


def fill(run, folder, path, lines):
    """Makes the log that much longer, by refusals that each name five items in this folder of the safe."""
    give(run, folder, {f"{path}/{number}": b"x" for number in range(5)})
    run.do("policy export off")
    for _ in range(lines // 5):
        run.do(f"export {path.split('/')[0]} out", ok=False)
        # Each wait looks through all of them.
        run.events.clear()


def test_both_logs_keep_refusals_and_changes_of_rules(world, partners):
    out = quoted(world.folder / "out")
    with visit(*partners, f"create {SAFE} --strict") as (anas, bens):
        give(bens, world.folder / "stock", STOCK | {f"many/{number}": b"x" for number in range(7)})
        ask(anas, f"export many {out}", bens, "export", "no")
        for command in "policy reads 0", "policy reads 0", "policy nearby on", "policy nearby on", "sync":
            bens.do(command)
        ask(anas, "search --wait x --type txt", bens, "read", "no")
        for command in "policy reads 3", "policy nearby off":
            ask(anas, command, bens, "policy", "no")
            ask(anas, command, bens, "policy", "yes")
        anas.send("rekey")
        anas.answer("rekey")
        bens.answer("rekey", "no")
        anas.expect("done")
        for command in "policy export off", "policy export off", "sync":
            bens.do(command)
        anas.do(f"export letter.txt {out}", ok=False)
        ask(anas, "policy export on", bens, "policy", "no")
        ask(anas, "policy export on", bens, "policy", "yes")
    with visit(*partners) as (anas, bens):
        for run, ana, ben in (anas, "you", "partner"), (bens, "partner", "you"):
            assert log(run, "--action policy", ("by", "export", "nearby", "reads")) == [
                (ben, None, None, 0),
                (ben, None, True, None),
                (ana, None, None, 3),
                (ana, None, False, None),
                (ben, False, None, None),
                (ana, True, None, None),
            ]
            assert log(run, f"--action refused --by {ben}", ("request", "reason", "name", "items")) == [
                *[("export", "declined", f"many/{number}", None) for number in range(5)],
                ("export", "declined", None, 2),
                ("read", "declined", "letter.txt", None),
                *[(request, "declined", None, None) for request in ("policy", "policy", "rekey", "policy")],
            ]
        assert log(anas, "--action refused --by you", ("reason", "name")) == [("no-export", "letter.txt")]


def test_silence_is_logged_as_no_answer(couple):
    with visit(*couple, f"open {SAFE} --timeout 2") as (anas, bens):
        anas.do("export letter.txt out", ok=False)
        assert log(anas, "--action refused", ("by", "reason")) == [("partner", "unanswered")]
        wait_until(lambda: log(bens, "--action refused"))
        assert log(bens, "--action refused", ("by", "reason")) == [("you", "unanswered")]


@needs_fuse
def test_a_refused_mount_is_logged(world, couple):
    with visit(*couple) as (anas, bens):
        ask(anas, f"mount {quoted(world.folder / 'mount')}", bens, "mount", "no")
        for run, ben in (anas, "partner"), (bens, "you"):
            assert log(run, "--action refused", ("by", "request")) == [(ben, "mount")]


def test_the_log_knows_who_removed_what_from_a_closed_safe(couple):
    ana, ben = couple
    with visit(ana, ben) as (anas, _):
        anas.do("mv letter.txt Papers/")
        ids = {name: item["id"] for name, item in anas.items().items()}
    ana.run("remove", SAFE, ids["Papers/letter.txt"], "--yes")
    ben.run("remove", SAFE, ids["Rome/colosseum.jpg"], "--yes")
    succeed(meet(ana, "sync", ben))
    with visit(ana, ben) as (anas, bens):
        ask(anas, "restore --removed", bens, "restore", "no")
        for command in "rm --removed --yes", "trash fountain.jpg", "trash --empty --yes":
            bens.do(command)
    with visit(ana, ben) as (anas, bens):
        for run, as_ana, as_ben in (anas, "you", "partner"), (bens, "partner", "you"):
            assert sorted(log(run, "--action removed", ("name", "by"))) == [
                ("Papers/letter.txt", as_ana),
                ("Rome/colosseum.jpg", as_ben),
                ("Rome/evening/fountain.jpg", as_ben),
            ]
            assert log(run, "--action refused", ("by", "request", "name")) == [
                (as_ben, "restore", "Rome/colosseum.jpg")
            ]
        assert log(anas, "--action discarded") == [("discarded", "partner", "Rome/colosseum.jpg")]
        assert log(bens, "--action discarded") == [("discarded", "you", "Papers/letter.txt")]
    assert not any(ana.home.glob("*/safes/*/log.removals"))


def test_filters_follow_an_item_through_its_names(couple):
    with visit(*couple) as (anas, bens):
        start = anas.items()["letter.txt"]["id"][:8]
        # A removal takes the item's records with it, so the new name must have arrived first.
        for command in "mv letter.txt Papers/note.txt", "sync", "rm --yes note.txt", "sync":
            bens.do(command)
        story = [
            ("added", "you", "letter.txt"),
            ("renamed", "partner", "Papers/note.txt"),
            ("removed", "partner", "Papers/note.txt"),
        ]
        for name in "letter.txt", "note.txt", "Papers", "**/n*.txt", start:
            assert log(anas, name) == story
        assert log(anas, "Papers --by ben --action rm,added") == story[2:]
        today = time.strftime("%Y-%m-%d", time.localtime(log(anas, keys=["date"])[0][0]))
        assert log(anas, f"--date {today}..") == log(anas)
        assert log(anas, "--date ..2001") == log(anas, "unheard-of") == []
        for option in "--date", "--action", "--by":
            assert option in select(anas.do(f"log {option} soon", ok=False), "error", code="usage")[0]["message"]


def test_a_terminal_pages_from_the_newest_to_the_oldest(world, couple):
    ana, ben = couple
    with visit(ana, ben) as (anas, _):
        fill(anas, world.folder / "five", "five", 2_200)
    anas, _ = viewing(couple, {"newest": b"x"})
    anas.enter("log --action policy,added --by you")
    anas.expect(rf"(?s)you turned export off.*you added letter.txt.*{PROMPT}$")
    anas.enter("log")
    total = int(anas.expect(r"1-49 of (\d+)").group(1))
    assert re.match(r".*ben added newest\n.*opened the safe\n.*you tried to export five/4", anas.screen)
    anas.press("G")
    anas.expect(rf"(?s)turned export off.*you added.*opened the safe\n{total - 48}-{total} of")
    anas.press("g ")
    anas.expect("50-98 of")
    anas.press("q")
    anas.expect(PROMPT + "$")


@pytest.mark.unsanitized("measuring memory")
def test_a_long_log_takes_no_more_memory_than_a_short_one(world, couple):
    ana, ben = couple
    with visit(ana, ben) as (anas, _):
        fill(anas, world.folder / "given", "long" + ("/" + "f" * 200) * 15, 3_000)
    with visit(ana, ben) as (anas, _):
        anas.do("ls")
        before = anas.peak_memory()
        assert len(log(anas, "--action refused")) == 3_000
        assert anas.peak_memory() - before < 6 * MIB, "the names alone take 9 MB"
