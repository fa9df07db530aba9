"""Safes that open only on a short link."""

import subprocess

import pytest
from harness.couple import SAFE, agree_on_words, meet, part, visit
from harness.run import Status, select
from harness.slow import SlowLink


def rules(machines):
    return [safe["nearby"] for machine in machines for safe in machine.run("list").seen("safe")]


def test_one_turns_it_on_and_both_turn_it_off(couple):
    with visit(*couple) as (anas, bens):
        events = anas.do("policy nearby on")
        assert select(events, "policy", nearby=True)
        assert "no proof of distance" in select(events, "notice", code="nearby")[0]["message"]
        bens.expect("notice", code="policy")
    assert rules(couple) == [True, True]
    with visit(*couple) as (anas, bens):
        for word in "no", "yes":
            bens.send("policy nearby off")
            anas.answer("policy", word)
            assert bens.expect("done")["ok"] is (word == "yes")
        anas.expect("notice", code="policy")
    assert rules(couple) == [False, False]


def test_through_a_tunnel_it_is_not_turned_on(world, couple):
    SlowLink(world, rate=None)
    with visit(*couple) as (anas, _):
        assert "UDP" in select(anas.do("policy nearby on", ok=False), "error", code="not-nearby")[0]["message"]
    assert rules(couple) == [False, False]


ADDRESSES = {"IPv4": ("10.77.0.{}", "{}"), "IPv6": ("fd77::{}", "[{}]")}


@pytest.mark.parametrize("family", ADDRESSES)
def test_behind_a_router_it_takes_words(bare_hosts, prepared_partners, family):
    ana, ben = (bare_hosts.copy(machine, host=host) for machine, host in zip(prepared_partners, "ab", strict=True))
    address, bracketed = ADDRESSES[family]

    def on(host, *command):
        return subprocess.run([*bare_hosts.lan.launcher(host), *command]).returncode == 0

    if family == "IPv6" and not all(
        on(host, "ip", "address", "add", f"fd77::{number}/64", "dev", "eth0") for number, host in enumerate("abc", 1)
    ):
        pytest.skip("this system has no IPv6")
    bare_hosts.routes = lambda: (["--listen", 4700], ["--connect", bracketed.format(address.format(1)) + ":4700"])
    for command in f"create {SAFE} --nearby", f"open {SAFE}":
        with visit(ana, ben, command):
            pass

    settings = "echo 1 | tee ipv4/ip_forward ipv6/conf/all/forwarding; echo 0 | tee ipv4/conf/*/send_redirects"
    assert on("c", "sh", "-c", f"cd /proc/sys/net; {settings}")
    for host, other in ("a", 2), ("b", 1):
        assert on(host, "sh", "-c", "echo 0 | tee /proc/sys/net/*/conf/*/accept_redirects")
        assert on(host, "ip", "route", "add", address.format(other), "via", address.format(3))

    anas, bens = meet(ana, f"open {SAFE}", ben)
    assert "router" in anas.expect("notice", code="not-nearby")["message"]
    bens.answer("words", "no")
    assert [anas.wait(), bens.wait()] == [Status.REFUSED, Status.REFUSED]
    runs = meet(ana, f"open {SAFE}", ben)
    agree_on_words(runs, "not-nearby")
    assert select(runs[0].do("status"), "status", nearby=True)
    part(runs)
