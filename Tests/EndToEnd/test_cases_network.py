"""Networks as people have them: cluttered, filtered, late and unreliable."""

import signal
import socket
import time

import pytest
from harness.couple import SAFE, opened, part, quoted, succeed, visit
from harness.faults import INBOUND_TCP, MDNS, bytes_received, firewall, needs_root, shell, signal_daemon
from harness.files import MIB, STOCK, noise, wait_until, write_large
from harness.hosts import Lan
from harness.machine import World
from harness.run import Status

pytestmark = needs_root


@pytest.fixture
def lan(request, tmp_path_factory):
    with Lan(tmp_path_factory.mktemp("lan"), daemons=getattr(request, "param", "")) as lan:
        yield lan


def waiting(machine, *options):
    run = machine.start("open", SAFE, *options)
    run.expect("waiting")
    return run


def both_open(*runs):
    for run in runs:
        run.expect("opened")


def test_a_bridge_to_nowhere_and_dead_addresses_delay_nothing(lan, couple):
    for number, host in enumerate("ab", start=1):
        shell(
            lan,
            host,
            "ip link add docker0 up type bridge",
            "ip link add inner up master docker0 type veth peer name outer",
            "ip link set outer up",
            "ip address add 172.17.0.1/16 dev docker0",
            *(f"ip address add 10.77.0.{number}{last}/24 dev eth0" for last in range(6)),
        )
        dead = [f"ip daddr 10.77.0.{number}0-10.77.0.{number}5 drop", "meta nfproto ipv6 meta l4proto tcp drop"]
        firewall(lan, host, "iif lo meta l4proto tcp counter", *dead)
    # Shorter than the wait for one dead address.
    both_open(waiting(couple[0]), waiting(couple[1], "--timeout", 4))
    for host in "ab":
        assert "counter packets 0 " in shell(lan, host, "nft list ruleset"), "it dialled itself"


def test_without_multicast_the_message_names_options_that_work(lan, couple):
    ana, ben = couple
    for host in "ab":
        firewall(lan, host, MDNS)
    for run in [machine.start("open", SAFE, "--timeout", 2) for machine in couple]:
        message = run.failure(Status.NOT_FOUND)
        assert all(word in message for word in ("multicast", "--listen", "--connect"))
    both_open(waiting(ana, "--listen", 4700), waiting(ben, "--connect", "10.77.0.1:4700"))


def test_two_firewalls_are_named_and_one_open_port_is_enough(lan, couple):
    ana, ben = couple
    for host in "ab":
        firewall(lan, host, "tcp dport 4700 accept", INBOUND_TCP)
    anas = waiting(ana)
    message = ben.start("open", SAFE, "--timeout", 8).failure(Status.NOT_FOUND)
    assert all(word in message for word in ("was seen, but", "firewall", "--port"))
    both_open(anas, waiting(ben, "--port", 4700))


def test_a_link_with_only_fe80_addresses(lan, couple):
    for host in "ab":
        shell(lan, host, "ip -4 address flush dev eth0")
    with visit(*couple) as (anas, _):
        assert set(anas.items()) == set(STOCK)


@pytest.mark.parametrize("lan", ["", "a"], ids=["no daemon", "daemon"], indirect=True)
def test_the_network_comes_up_during_the_wait(lan, couple):
    shell(lan, "a", "ip address flush dev eth0", "ip link set eth0 down")
    runs = [waiting(machine) for machine in couple]
    shell(lan, "a", "ip link set eth0 up", "ip address add 10.77.0.9/24 dev eth0")
    both_open(*runs)


def test_the_address_changes_during_the_wait(lan, couple):
    ana, ben = couple
    for host in "ab":
        shell(lan, host, "ip -6 address flush dev eth0")
    # Only Ben can dial, and only the address that Ana does not have yet.
    firewall(lan, "a", f"ip daddr 10.77.0.1 {INBOUND_TCP}")
    firewall(lan, "b", INBOUND_TCP)
    runs = [waiting(ana), waiting(ben)]
    shell(lan, "a", "ip address delete 10.77.0.1/24 dev eth0", "ip address add 10.77.0.9/24 dev eth0")
    both_open(*runs)


@pytest.mark.parametrize("lan", ["a"], indirect=True)
@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP], ids=["dies", "freezes"])
def test_the_search_outlives_the_daemon(lan, couple, fate):
    anas = waiting(couple[0])
    signal_daemon(lan, "a", fate)
    both_open(anas, waiting(couple[1], "--timeout", 15))


@pytest.mark.parametrize("family", ["-4", "-6"], ids=["fe80 only", "IPv4 only"])
def test_a_stall_of_tcp_locks_nothing_even_behind_firewalls(lan, couple, family):
    replies_only = ["ct state established accept", "udp dport 5353 accept", "meta l4proto udp drop"]
    for host in "ab":
        shell(lan, host, f"ip {family} address flush dev eth0")
        firewall(lan, host, *replies_only)
    with visit(*couple) as (anas, bens):
        firewall(lan, "a", "meta l4proto tcp drop", *replies_only)
        time.sleep(3)
        firewall(lan, "a", *replies_only)
        bens.do("sync")
        assert set(anas.items()) == set(STOCK)


def test_without_udp_the_safe_stays_open_until_tcp_stops_too(lan, couple):
    no_pulses = "udp dport != 5353 drop"
    firewall(lan, "a", no_pulses)
    anas, bens = opened(*couple)
    time.sleep(3)
    bens.do("sync")
    firewall(lan, "a", no_pulses, "meta l4proto tcp drop")
    start = time.monotonic()
    assert [run.expect("locked")["reason"] for run in (anas, bens)] == 2 * ["partner-silent"]
    assert time.monotonic() - start < 10, "it waited out a stalled stream's 15 s"


def test_a_port_scanner_uses_up_no_code(program, tmp_path, prepared_couple):
    with World(program, tmp_path) as world:
        ana, laptop = world.copy(prepared_couple[0]), world.machine("laptop")
        receiver = laptop.start("move", "receive", "--listen", "127.0.0.1:0")
        address = ("127.0.0.1", receiver.expect("waiting")["port"])
        for probe in 5 * [b"", b"\r\n\r\n", b"SSH-2.0-scan\r\n", b"\x16\x03\x01" + noise(200)]:
            with socket.create_connection(address) as connection:
                connection.sendall(probe)
        sender = ana.start("move", "send", "--connect", "{}:{}".format(*address))
        sender.send(receiver.expect("code")["code"])
        succeed([sender, receiver])
        assert len(receiver.seen("code")) == 1


def test_a_transfer_cut_at_60_percent_resumes_there(world, lan, couple):
    _, ben = couple
    size = 40 * MIB
    # Heartbeats wait in this queue too. At the slower rate, a long one would hold them until the safe locks.
    queue = "burst 256kb limit 192kb"
    shell(lan, "a", f"tc qdisc add dev eth0 root tbf rate 80mbit {queue}")
    anas, bens = opened(*couple)
    anas.do(f"add {quoted(write_large(world.folder / 'film.bin', size // MIB))}")
    wait_until(lambda: bytes_received(lan, "b") > 0.6 * size)
    shell(lan, "a", f"tc qdisc replace dev eth0 root tbf rate 4mbit {queue}")
    assert set(bens.items()) == set(STOCK)
    lan.cut("b")
    assert [anas.wait(), bens.wait()] == [Status.CUT_OFF, Status.CUT_OFF]
    assert len(ben.run("list", SAFE).seen("item")) == len(STOCK)

    shell(lan, "a", "tc qdisc delete dev eth0 root")
    lan.heal("b")
    before = bytes_received(lan, "b")
    anas, bens = opened(*couple)
    bens.do("sync")
    assert bytes_received(lan, "b") - before < 0.5 * size
    assert bens.items()["film.bin"]["size"] == size
    bens.do("verify")
    part([anas, bens])
