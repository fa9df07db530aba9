"""Two stories over three openings, at two terminals on two hosts, as an ordinary user, with the link cut in each."""

import io
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from harness.files import read_tree, write_tree
from harness.hosts import Lan, hosts_are_possible
from harness.machine import World
from harness.run import Status
from PIL import Image

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not hosts_are_possible(), reason="test hosts need root")]

CONTROL_O = "\x0f"


class Household:
    def __init__(self, world):
        self.world = world
        self.machines = [world.machine(name, host) for name, host in [("ana", "a"), ("ben", "b")]]
        for machine in self.machines:
            machine.start_under(["setpriv", "--reuid", "nobody", "--regid", "nogroup", "--clear-groups"])
        screens = self.start("pair --name ana", "pair --name ben")
        for screen in screens:
            screen.reply(r"match\? \[y/N\]", "y")
        assert [screen.wait() for screen in screens] == [Status.DONE, Status.DONE]

    def start(self, *commands):
        subprocess.run(["chown", "-R", "nobody", self.world.folder], check=True)
        self.screens = [
            machine.terminal(*command.split(), "--passphrase-file", machine.passphrase_file)
            for machine, command in zip(self.machines, commands * 2, strict=False)
        ]
        return self.screens

    def do(self, command, answer, who=0):
        self.screens[who].reply(r"\n\w+>", command)
        self.screens[who].expect(answer)

    def cut_and_come_back(self):
        for screen in self.screens:
            screen.expect(r"\n\w+>$")
        self.world.lan.cut("b")
        for screen in self.screens:
            screen.expect("Waiting two minutes")
        self.world.lan.heal("b")
        for screen in self.screens:
            screen.expect("Both press Ctrl-O[^\n]*$")
            screen.press(CONTROL_O)
        for screen in self.screens:
            screen.expect(r"(?s)is open with.*\n\w+>$")

    def lock(self):
        self.do("lock", "Locked")
        assert [screen.wait() for screen in self.screens] == [Status.DONE, Status.DONE]


@pytest.fixture
def household(program, tmp_path_factory):
    with (
        tempfile.TemporaryDirectory() as folder,
        Lan(tmp_path_factory.mktemp("lan"), daemons="") as lan,
        World(Path(shutil.copy(program, folder)), Path(folder), lan) as world,
    ):
        yield Household(world)


def photo(shade):
    file = io.BytesIO()
    Image.new("RGB", (64, 48), (shade, 90, 200 - shade)).save(file, "JPEG")
    return file.getvalue()


def test_a_couple_with_years_of_photos(household):
    home = household.machines[0].user_folder
    write_tree(home, {f"Pictures/2019/{n}.jpg": photo(20 * n) for n in range(6)} | {"Pictures/.DS_Store": b"x"})
    household.start("create photos")
    household.do("import ~/Pictures", "Imported 6 items")
    household.cut_and_come_back()
    household.screens[0].expect("You have no backup")
    household.do("mv 2019 Italy", "Italy", who=1)
    household.do("trash 0.jpg", "trash", who=1)
    household.do("rm --yes 1.jpg", "Removed 1", who=1)
    household.lock()

    write_tree(home, {"Pictures/2020/new.jpg": photo(199)})
    anas, _ = household.start("open")
    assert "no backup" not in anas.expect(r"(?s).*photos>$")[0]
    household.do("import ~/Pictures --album Spring", r"Imported 1 item.*4 already.*1 in the trash.*1 removed")
    household.cut_and_come_back()
    household.do("backup ~/photos.backup", "last four characters")
    anas.press(anas.expect(r"(?:\w{4}-){8}(\w{4})")[1] + "\r")
    anas.expect("Backed up")
    household.lock()

    anas, bens = household.start("open")
    household.do("status", "Items: +6")  # With the one in the trash.
    for _ in range(3):
        household.world.lan.cut("b")
        time.sleep(1.5)
        household.world.lan.heal("b")
        time.sleep(3)
    household.do("export --album Spring --flat ~/Prints", "Waiting")
    bens.reply(r"Allow it\? \[y/N\]", "y")
    anas.expect("Exported 1 item")
    assert b"Locked" not in anas.output + bens.output
    household.cut_and_come_back()
    household.do("log --by ben --action removed", "ben removed Italy/1.jpg")
    household.lock()
    assert read_tree(home / "Prints") == {"new.jpg": photo(199)}


def test_two_people_who_guard_root_keys(household):
    write_tree(household.machines[0].user_folder, {"keys/root": b"ROOT-KEY\n", "keys/spare": b"SPARE-KEY\n"})
    household.start("create vault --strict --nearby")
    household.do("import ~/keys", "Imported 2 items")
    household.cut_and_come_back()
    household.do("policy reads 0", "0 reads")
    household.lock()

    for word, status in ("n", Status.REFUSED), ("y", Status.DONE):
        anas, bens = household.start("open", "get vault root")
        anas.reply(r"Allow it\? \[y/N\]", word)
        assert (bens.wait(), anas.wait()) == (status, Status.DONE)
        assert ("ROOT-KEY" in bens.screen) == (word == "y")

    household.start("open")
    household.do("rekey", "Replace both halves")
    for screen in household.screens:
        screen.reply(r"\? ?[^?]*\[y/N\]", "y")
    household.screens[0].expect("Both halves are new")
    household.cut_and_come_back()
    household.lock()

    household.start("open")
    household.cut_and_come_back()
    household.do("log root --action refused,read", r"(?s)ben read keys/root.*you refused")
    household.lock()
