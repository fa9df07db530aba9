"""What each released format version stored must open, whole, for good."""

import shutil
from pathlib import Path

import pytest
from harness.couple import export, visit
from harness.files import read_tree
from harness.run import Status, select

SAMPLES = Path(__file__).parents[1] / "Samples"


@pytest.fixture(params=["1", "2"])
def samples(request):
    return SAMPLES / request.param


def thaw(world, samples, name):
    machine = world.machine(name)
    shutil.copytree(samples / name, machine.home)
    shutil.copy(samples / "secrets" / name, machine.passphrase_file)
    return machine


def check_safe(world, samples, ana, ben, safe, words=None):
    command = f"open {safe} --allow inbox --pin-file '{samples}/secrets/pin'"
    with visit(ana, ben, command, words=words) as (anas, bens):
        anas.do("inbox accept")
        for run in anas, bens:
            assert select(run.do("verify"), "verified", damaged=0)
            assert list(run.items("--album Best")) == ["Rome/sun.jpg"]
            assert [item["name"] for item in select(run.do("trash"), "item")] == ["blurry"]
            assert select(run.do("log"), "log", action="removed", name="gone")
            assert not run.seen("notice", code="damaged") + run.seen("notice", code="missing")
        assert select(bens.do("search cafe"), "item", name="Papers/letter.txt")
        assert select(bens.do("ls --taken 2024"), "item", taken="2024-06-01 14:05:59")
        anas.do("restore blurry")
        anas.do("sync")
        export(anas, bens, "*", world.folder / safe)
    assert read_tree(world.folder / safe) == read_tree(samples / "contents")


@pytest.mark.parametrize("safe", ["standard", "strict"])
def test_the_homes_open(world, samples, safe):
    check_safe(world, samples, thaw(world, samples, "ana"), thaw(world, samples, "ben"), safe)


@pytest.mark.parametrize("safe", ["standard", "strict"])
def test_loose_ends_can_still_be_tied(world, safe):
    samples = SAMPLES / "2"
    command = f"open {safe} --allow restore --pin-file '{samples}/secrets/pin'"
    with visit(thaw(world, samples, "ana"), thaw(world, samples, "ben"), command) as (anas, bens):
        assert list(anas.items("--removed")) == ["unseen"]
        assert "film" in anas.expect("notice", code="unfinished-add")["message"]
        anas.do("restore --removed")
        export(anas, bens, "unseen", world.folder / safe)
    assert read_tree(world.folder / safe) == {"unseen": b"Bring me back\n"}


def test_the_backup_restores_from_its_cards(world, samples):
    new, ben = world.machine("new"), thaw(world, samples, "ben")
    restored = new.run("restore", samples / "ana.backup", "--secret-file", samples / "secrets/cards")
    assert restored.seen("restored", safes=2, items={"1": 10, "2": 12}[samples.name])
    check_safe(world, samples, new, ben, "standard", words="new-machine")


@pytest.mark.parametrize(("passphrase", "pin"), [("duress", "pin"), ("ben", "duress-pin")])
def test_the_guards_still_guard(world, samples, passphrase, pin):
    ben = thaw(world, samples, "ben")

    def listing(passphrase, pin):
        secrets = samples / "secrets"
        result = ben.text("list", "--passphrase-file", secrets / passphrase, "--pin-file", secrets / pin)
        assert result.returncode == Status.DONE
        return result.stdout

    assert "strict" in listing("ben", "pin")
    assert listing("decoy", "pin") == ""
    assert len(ben.halves()) == 2
    assert listing(passphrase, pin) == ""
    assert ben.halves() == []
