"""What each released format version stored must open, whole, for good."""

import shutil
from pathlib import Path

import pytest
from harness.couple import export, meet, part, visit
from harness.files import read_tree, write_tree
from harness.run import Status, select

SAMPLES = Path(__file__).parents[1] / "Samples"


@pytest.fixture(params=["1", "2", "3", "4"])
def samples(request):
    return SAMPLES / request.param


@pytest.fixture
def system(request, samples):
    """What a machine needs in its environment to go on as the samples' machines did."""
    return request.getfixturevalue("ml_kem") if samples.name >= "3" else {}


def thaw(world, samples, name, system=()):
    machine = world.machine(name)
    machine.environment.update(system)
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
        if (samples.name, safe) == ("4", "standard"):  # A person has set this one's date.
            assert select(bens.do("ls --taken 1987"), "item", name="Rome/sun.jpg", taken_from="person")
        else:
            assert select(bens.do("ls --taken 2024"), "item", taken="2024-06-01 14:05:59")
        anas.do("restore blurry")
        anas.do("sync")
        export(anas, bens, "*", world.folder / safe)
    assert read_tree(world.folder / safe) == read_tree(samples / "contents")


@pytest.mark.parametrize("safe", ["standard", "strict"])
def test_the_homes_open(world, samples, system, safe):
    check_safe(world, samples, thaw(world, samples, "ana", system), thaw(world, samples, "ben", system), safe)


def test_homes_that_met_with_ml_kem_open_without_it_and_keep_their_rules(world, without_ml_kem):
    samples = SAMPLES / "3"
    command = f"open strict --allow downgrade --pin-file '{samples}/secrets/pin'"
    anas, bens = meet(thaw(world, samples, "ana"), command, thaw(world, samples, "ben"))
    assert select(anas.do("status"), "status", nearby=True, post_quantum=False)
    assert anas.seen("notice", code="needs-ml-kem")
    assert "Rome/sun.jpg" in anas.items()
    part([anas, bens])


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


def test_what_weekly_use_stores_still_counts(world, ml_kem):
    samples = SAMPLES / "4"
    ana, ben = thaw(world, samples, "ana", ml_kem), thaw(world, samples, "ben", ml_kem)
    ana.run("intruder", "show", world.folder / "seen")
    assert [picture[:2] for picture in read_tree(world.folder / "seen").values()] == [b"\xff\xd8"]
    phone = write_tree(world.folder / "phone", {"renamed": b"Imported, and then removed.\n"})
    with visit(ana, ben, f"open standard --pin-file '{samples}/secrets/pin'") as (anas, bens):
        assert select(anas.do(f"import '{phone}'"), "imported", items=0, removed=1)
        assert select(anas.do("log"), "log", action="refused", name="Rome/sun.jpg", by="partner")
        assert select(bens.do("log"), "log", action="removed", name="unseen", by="you")


def test_the_backup_restores_from_its_cards(world, samples, system):
    new, ben = world.machine("new"), thaw(world, samples, "ben", system)
    new.environment |= system
    restored = new.run("restore", samples / "ana.backup", "--secret-file", samples / "secrets/cards")
    assert restored.seen("restored", safes=2, items=10 if samples.name == "1" else 12)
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
