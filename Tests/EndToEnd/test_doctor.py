"""What doctor finds on healthy and on spoilt machines."""

import os
import re
import socket
import subprocess

import pytest
from harness.couple import agree_on_words, succeed
from harness.doctor import BRIEFLY, ON_LOOPBACK, doctor, said
from harness.faults import INBOUND_TCP, MDNS, SmallDisk, firewall, needs_root, shell, signal_daemon
from harness.files import files_below
from harness.hosts import Lan
from harness.run import Status

SUBJECTS = {"interfaces", "multicast", "daemon", "port", "neighbours", "permissions", "disk", "swap", "programs"}
SUBJECTS |= {"post-quantum"}
PARTS = {"formats", "confinement", "heic", "fuse"}


def test_it_checks_everything_without_a_passphrase_and_changes_nothing(couple):
    ana, _ = couple
    ana.passphrase_file.unlink()
    before = ana.stored()
    run = doctor(ana, *ON_LOOPBACK)
    assert "private" in said(run, "permissions", "ok")
    assert {check["subject"] for check in run.seen("check")} == SUBJECTS
    assert {check["part"] for check in run.seen("check", subject="programs") if "part" in check} == PARTS
    assert not run.seen("check", verdict="problem")
    text = ana.text("doctor", *ON_LOOPBACK).stdout
    assert all(subject in text for subject in SUBJECTS | PARTS)
    assert ana.stored() == before


def test_it_makes_no_home(world):
    ana = world.machine("ana")
    assert "not set up" in said(doctor(ana, *ON_LOOPBACK, "--home", "new/home"), "permissions", "ok")
    assert not any(ana.user_folder.iterdir())


def test_an_unknown_interface_is_wrong_usage(world):
    assert "nonesuch" in doctor(world.machine("ana"), "--interface", "nonesuch").failure(Status.USAGE)


def test_ports(world):
    ana = world.machine("ana")
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        assert str(port) in said(doctor(ana, *ON_LOOPBACK, "--port", port), "port", "problem")
        assert said(doctor(ana, "--connect", f"127.0.0.1:{port}"), "port", "ok")
    assert "--listen" in said(doctor(ana, "--connect", f"127.0.0.1:{world.free_port()}"), "port", "problem")


def test_permissions_and_a_lost_key(couple):
    ana, _ = couple
    ana.obey_permissions()
    ana.home.chmod(0o755)
    assert "chmod 700" in said(doctor(ana, *ON_LOOPBACK), "permissions", "warning")
    ana.home.chmod(0o500)
    assert str(ana.home) in said(doctor(ana, *ON_LOOPBACK), "permissions", "problem")
    ana.home.chmod(0o700)
    (ana.home / "key").unlink()
    assert "key" in said(doctor(ana, *ON_LOOPBACK), "permissions", "problem")


def test_each_file_in_the_home_is_read(couple):
    ana, _ = couple
    ana.obey_permissions()
    assert f"its {len(files_below(ana.home))} files can be read" in said(doctor(ana, *ON_LOOPBACK), "permissions", "ok")
    first, second, *_ = ana.item_files().values()
    first.chmod(0o200)
    assert re.search(f"{first}.*chmod", said(doctor(ana, *ON_LOOPBACK), "permissions", "problem"))
    second.unlink()
    os.mkfifo(second)
    assert "Nor can 1 other file" in said(doctor(ana, *ON_LOOPBACK), "permissions", "problem")


def test_missing_programs_are_named_with_their_packages(world):
    ana = world.machine("ana")
    ana.environment["PATH"] = str(ana.user_folder)
    text = said(doctor(ana, *ON_LOOPBACK), "programs", "warning")
    assert all(
        f"install {name}" in text for name in ("mpv", "ffmpeg", "poppler-utils", "tesseract-ocr", "fuse3", "zbar-tools")
    )


@needs_root
def test_disk_space(world):
    ana = world.machine("ana")
    disk = SmallDisk(ana, 70)
    assert said(doctor(ana, *ON_LOOPBACK), "disk", "warning")
    disk.fill()
    assert "Free more than" in said(doctor(ana, *ON_LOOPBACK), "disk", "problem")


@needs_root
class TestOnHosts:
    @pytest.fixture
    def lan(self, tmp_path_factory):
        with Lan(tmp_path_factory.mktemp("lan"), daemons="b") as lan:
            yield lan

    def test_two_doctors_see_each_other_and_a_firewall(self, lan, strangers):
        firewall(lan, "b", INBOUND_TCP)
        anas, bens = [doctor(machine, "--timeout", 3) for machine in strangers]
        assert "--port" in said(anas, "neighbours", "warning")
        assert "Saw 1" in said(bens, "neighbours", "ok")
        assert "10.77.0.1" in said(anas, "interfaces", "ok")
        assert "IPv4 and IPv6" in said(anas, "multicast", "ok")
        assert "own responder" in said(anas, "daemon", "ok")
        assert "daemon answers" in said(bens, "daemon", "ok")

    def test_it_costs_a_waiting_command_no_attempt(self, strangers):
        ana, ben = strangers
        anas = ana.start("pair")
        anas.expect("waiting")
        assert said(doctor(ben, "--timeout", 2), "neighbours", "ok")
        runs = [anas, ben.start("pair")]
        agree_on_words(runs, "pairing")
        succeed(runs)

    def test_a_spoilt_network(self, lan, strangers):
        ana, ben = strangers
        signal_daemon(lan, "b")
        bens = doctor(ben, *BRIEFLY)
        firewall(lan, "a", MDNS)
        assert "5353" in said(doctor(ana, *BRIEFLY), "multicast", "problem")
        shell(lan, "a", "ip link set eth0 down")
        assert "eth0 is down" in said(doctor(ana, *BRIEFLY), "interfaces", "problem")
        assert "restart" in said(bens, "daemon", "warning")

    def test_swap(self, world, lan):
        """The host gets a made-up list of swap areas, and of devices."""
        ana = world.machine("ana", host="a")
        area, listing = world.folder / "swap file", world.folder / "swaps"
        area.touch()
        listing.write_text(f"Filename Type\n/dev/zram0 partition\n{world.folder}/swap\\040file file\n")
        shell(lan, "a", f"mount --bind {listing} /proc/swaps", "mount -t tmpfs tmpfs /sys/dev/block")
        text = said(doctor(ana, *BRIEFLY), "swap", "warning")
        assert str(area) in text
        assert "/dev/zram0" not in text
        device = subprocess.check_output(["stat", "--printf", "%Hd:%Ld", area], text=True)
        crypt = f"/sys/dev/block/{device}/slaves/dm-0/dm"
        shell(lan, "a", f"mkdir -p {crypt}", f"echo CRYPT-LUKS2-0123 >{crypt}/uuid")
        assert "encrypted" in said(doctor(ana, *BRIEFLY), "swap", "ok")
