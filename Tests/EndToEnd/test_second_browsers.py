"""DNS-SD browsers that are not ours see the advertisement that Protocol/discovery.md describes."""

import json
import re
import subprocess
import sys

import pytest
from harness.hosts import hosts_are_possible
from harness.run import PATIENCE
from reference.home import Home
from reference.keys import discovery_tag

pytestmark = pytest.mark.skipif(not hosts_are_possible(), reason="test hosts need root and network namespaces")

ADDRESSES = {"a": "10.77.0.1", "c": "10.77.0.3"}

ZEROCONF = """
import json, queue, zeroconf
names, client, kind = queue.Queue(), zeroconf.Zeroconf(), "_pairsafe._tcp.local."
zeroconf.ServiceBrowser(client, kind, handlers=[lambda name, **_: names.put(name)])
for name in iter(names.get, None):
    if info := client.get_service_info(kind, name):
        text = {key.decode(): value.decode() for key, value in info.properties.items()}
        print(json.dumps([name.split(".")[0], info.server[:-1], info.parsed_addresses(), info.port, text]), flush=True)
"""


@pytest.fixture
def lan(shared_lan):
    return shared_lan


def output(world, host, *command):
    """The lines of a browser, which is stopped with the test, or when it has been given long enough."""
    launcher = [*world.lan.launcher(host), "timeout", str(PATIENCE)]
    process = world.cleanup.enter_context(subprocess.Popen([*launcher, *command], stdout=subprocess.PIPE, text=True))
    world.cleanup.callback(process.terminate)
    return process.stdout


def seen_by_zeroconf(lines):
    return map(json.loads, lines)


def seen_by_avahi_browse(lines):
    for line in lines:
        if line.startswith("=;eth0;IPv4;"):
            instance, _, _, target, address, port, text = line.split(";")[3:]
            yield instance, target, [address], int(port), dict(re.findall(r'"(\w+)=(\w*)"', text))


@pytest.mark.parametrize("host", ["a", "c"], ids=["own responder", "daemon"])
def test_zeroconf_and_avahi_browse_see_a_waiting_machine(world, prepared_couple, host):
    ana, ben = world.copy(prepared_couple[0], host=host), prepared_couple[1]
    browsers = [
        seen_by_zeroconf(output(world, "b", sys.executable, "-c", ZEROCONF)),
        seen_by_avahi_browse(output(world, "c", "avahi-browse", "--parsable", "--resolve", "_pairsafe._tcp")),
    ]
    run = ana.start("open")
    port = run.expect("waiting")["port"]
    bens_home = Home.unlock(ben.home, ben.passphrase.encode)
    handover = bens_home.handover(bens_home.state.partners[0].links[0])

    for services in browsers:
        # Machines of earlier tests linger in caches for a few seconds.
        instance, target, addresses, _, text = next(service for service in services if service[3] == port)
        assert re.fullmatch("[0-9a-f]{32}", instance)
        assert target == f"{instance}.local"
        assert any(address == ADDRESSES[host] or address.startswith("fe80:") for address in addresses)
        tags = re.findall(".{16}", text.pop("t0"))
        assert text == {"v": "1", "i": "meet"}
        assert (len(tags), tags) == (8, sorted(tags))
        assert discovery_tag(handover, bytes.fromhex(instance)).hex() in tags
