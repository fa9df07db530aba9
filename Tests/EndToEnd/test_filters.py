"""The filters of `ls` in other commands, `export --flat`, and names as a person types them."""

import pytest
from harness.busy import FILM, Busy
from harness.couple import SAFE, quoted, visit
from harness.files import STOCK, read_tree
from harness.run import select
from harness.viewing import PROMPT, give, viewing
from test_organise import listed, photograph, refusal
from test_stale_views import done_while_the_film_arrives

EXPORTING = f"open {SAFE} --allow export"
BENS = {"Oslo/fountain.jpg": b"another fountain", "Oslo/letter.md": b"Dear Ana"}


def test_commands_act_on_what_passes_and_on_nothing_else(world, couple):
    out = world.folder / "out"
    with visit(*couple, EXPORTING) as (anas, bens):
        give(bens, world.folder / "given", BENS)
        anas.do(f"export --type picture --by ana {quoted(out)}")
        assert read_tree(out) == {name: STOCK[name] for name in STOCK if name.endswith(".jpg")}
        assert listed(anas, "search --names fountain --by ben") == ["Oslo/fountain.jpg"]
        assert listed(anas, "search --names o --type jpg --sort size")[-1] == "Oslo/fountain.jpg"

        anas.do("album add Best --type jpg")
        anas.do("album remove Best --size 100k..")
        assert listed(anas, "album list Best --by you") == ["Rome/evening/fountain.jpg"]
        anas.do("trash Rome --album Best")
        anas.do("trash --type text")
        by_size = ["Rome/evening/fountain.jpg", "letter.txt", "Oslo/letter.md"]
        assert listed(anas, "trash --sort size") == by_size

        nowhere = quoted(world.folder / "nowhere")
        for command in "trash", "trash --empty --yes", "album add New", f"export {nowhere}", "search --names o":
            assert select(anas.do(f"{command} --type video"), "notice", code="no-match")
        for command in "album add New --sort size", f"export --sort size {nowhere}", "album delete Best --by ben":
            assert refusal(anas, command) == "usage"
        assert refusal(anas, "trash --empty --yes --type ,") == "usage"
        assert not (world.folder / "nowhere").exists()
        assert [album["name"] for album in select(anas.do("album"), "album")] == ["Best"]

        assert select(anas.do("trash --empty --yes --type text --by ben"), "removed", items=1)
        assert listed(anas, "trash") == by_size[:2]
        assert listed(anas, "ls") == ["Oslo/fountain.jpg", "Rome/colosseum.jpg"]


@pytest.mark.unsanitized("a confined decoder")
def test_acting_by_date_says_when_a_date_could_not_be_read(world, couple):
    with visit(*couple) as (anas, bens):
        give(bens, world.folder / "given", {"Wood.jpg": photograph("Wood"), "Dune.jpg": photograph("Dune")})
        (stored,) = (path for name, path in couple[0].item_files().items() if name == anas.items()["Dune.jpg"]["id"])
        content = bytearray(stored.read_bytes())
        content[20_000] ^= 1
        stored.write_bytes(content)
        events = anas.do("trash --taken 2007..2008")
        assert "leave them out: Dune.jpg" in select(events, "notice", code="dates-unread")[0]["message"]
        assert listed(anas, "trash") == ["Wood.jpg"]
        assert select(anas.do("trash --empty --yes --taken 2007"), "notice", code="no-match")
        assert select(anas.do("trash --empty --yes --taken 2008"), "removed", items=1)


@pytest.mark.parametrize(("command", "lister"), [("trash", "trash"), ("album add Films", "album list Films")])
def test_a_change_by_filter_waits_for_what_is_arriving(world, couple, command, lister):
    busy = Busy(world, couple)
    done_while_the_film_arrives(busy, f"{command} --size 1M..")
    assert listed(busy.bens, lister) == [FILM]


def test_a_flat_export_writes_every_namesake_under_the_same_name_each_time(world, couple):
    with visit(*couple, EXPORTING) as (anas, bens):
        give(bens, world.folder / "given", BENS)
        ids = {name: item["id"][:8] for name, item in anas.items().items()}
        expected = {
            "colosseum.jpg": STOCK["Rome/colosseum.jpg"],
            f"fountain~{ids['Rome/evening/fountain.jpg']}.jpg": STOCK["Rome/evening/fountain.jpg"],
            f"fountain~{ids['Oslo/fountain.jpg']}.jpg": BENS["Oslo/fountain.jpg"],
        }
        for run, order in (anas, "name"), (bens, "size"):
            events = run.do(f"export --flat --type jpg --sort {order} {quoted(world.folder / order)}")
            assert read_tree(world.folder / order) == expected
            assert len(select(events, "notice", code="renamed")) == 2
        assert select(anas.do("log --by you"), "log", action="exported", name="Oslo/fountain.jpg")


def test_only_a_terminal_takes_a_folders_name_for_its_path(couple):
    anas, bens = viewing(couple, {"Oslo/day/a": b"a", "Bergen/day/b": b"b"})
    assert refusal(bens, "ls evening") == "no-such-item"
    assert "Did you mean" not in select(bens.do("ls rome", ok=False), "error")[0]["message"]
    for command, answer in [
        ("ls evening", "Rome/evening/fountain.jpg"),
        ("trash day", r"day could be 2 folders \(Bergen/day/, Oslo/day/\)"),
        ("trash rome", r"Did you mean Rome\?"),
        ("album add Best evening", "Put 1 item in Best"),
        ("ls --album best", r"Did you mean Best\?"),
        ("export evening --type jpg", "Add the folder to write to"),
        ("mv letter.txt evening", "Moved letter.txt to Rome/evening/letter.txt"),
        ("trash evening/", "Put 2 items"),
        ("restore evening", "Restored 2 items"),
    ]:
        anas.enter(command)
        anas.expect(f"{answer}.*\n{PROMPT}$")
