"""Two Syncthing devices that know only each other's address, and talk to nobody else."""

import copy
import http.client
import json
import os
import socket
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from hosts import PATIENCE, Host, require, wait_until
from samples import Sample, warm
from workbench import Bench

PORT = 22000
OPTIONS = {
    "globalAnnounceEnabled": "false",
    "localAnnounceEnabled": "false",
    "relaysEnabled": "false",
    "natEnabled": "false",
    "stunKeepaliveStartS": "0",
    "autoUpgradeIntervalH": "0",
    "urAccepted": "-1",
    "crashReportingEnabled": "false",
    "startBrowser": "false",
    # By default it gives way to every other process.
    "setLowPriority": "false",
}


def child(parent: Element, tag: str) -> Element:
    found = parent.find(tag)
    return ElementTree.SubElement(parent, tag) if found is None else found


class Device:
    def __init__(self, host: Host, folder: Path) -> None:
        self.host = host
        self.home = folder / host.name
        self.shared = folder / f"{host.name}-shared"
        self.address = f"tcp://{host.address}:{PORT}"
        self._last_event = 0
        (self.shared / ".stfolder").mkdir(parents=True)
        # This only writes keys and a configuration.
        generate = 'syncthing generate --no-default-folder --skip-port-probing --home "$0" >/dev/null 2>&1'
        host.run("sh", "-c", generate, self.home)
        self._config = ElementTree.parse(self.home / "config.xml").getroot()
        self.id = child(self._config, "device").attrib["id"]

    def configure(self, partner: "Device") -> None:
        root = self._config
        for name, value in {**OPTIONS, "listenAddress": self.address}.items():
            child(child(root, "options"), name).text = value
        child(child(root, "gui"), "address").text = str(self.home / "api")
        device, folder = (copy.deepcopy(child(child(root, "defaults"), tag)) for tag in ("device", "folder"))
        device.set("id", partner.id)
        child(device, "address").text = partner.address
        # The scan is asked for, and the pull follows at once, so that no timer is charged to Syncthing.
        folder.attrib.update(id="bench", path=str(self.shared), fsWatcherEnabled="false", rescanIntervalS="0")
        child(folder, "pullerDelayS").text = "0"
        ElementTree.SubElement(folder, "device", id=partner.id)
        root.extend([device, folder])
        ElementTree.ElementTree(root).write(self.home / "config.xml")

    def call(self, method: str, path: str) -> Any:
        with closing(http.client.HTTPConnection("localhost")) as connection:
            connection.sock = socket.socket(socket.AF_UNIX)
            connection.sock.settimeout(PATIENCE)
            connection.sock.connect(str(self.home / "api"))
            key = self._config.findtext("gui/apikey", "")
            connection.request(method, f"/rest/{path}", headers={"X-API-Key": key})
            response = connection.getresponse()
            require(response.status == 200, f"Syncthing answered {path} with {response.status}")
            return json.loads(response.read() or "null")

    def await_files(self, count: int) -> None:
        """Woken by each change of state, so no polling interval is charged."""
        deadline = time.monotonic() + PATIENCE
        timeout = 0  # The first call subscribes.
        while True:
            for event in self.call("GET", f"events?events=StateChanged&since={self._last_event}&timeout={timeout}"):
                self._last_event = event["id"]
            status = self.call("GET", "db/status?folder=bench")
            if status["localFiles"] == count and status["needTotalItems"] == 0:
                return
            require(time.monotonic() < deadline, "Syncthing hangs")
            timeout = 1


def time_syncthing(bench: Bench, sample: Sample) -> tuple[float, int]:
    """Seconds from the scan to a flushed copy, and the larger peak of memory. Both are connected beforehand."""
    with bench.scratch() as folder, ExitStack() as stack:
        sender, receiver = (Device(host, folder) for host in bench.hosts)
        sender.configure(receiver)
        receiver.configure(sender)
        (sender.shared / "greeting").write_text("Once this has arrived, starting up is over.")
        processes = []
        for device in (receiver, sender):
            # STMONITORED leaves out the supervising process, so that the one measured does the work.
            serve = 'STMONITORED=1 STNOUPGRADE=1 exec syncthing serve --no-browser --home "$0" >"$0/log"'
            processes.append(stack.enter_context(device.host.running("sh", "-c", serve, device.home)))
            wait_until((device.home / "api").exists, "Syncthing to start")
        receiver.await_files(1)
        sender.host.run("cp", "--recursive", "--link", sample.folder, sender.shared)
        warm(sample.folder)
        # Syncthing rests for a quarter of a second after sending an index.
        time.sleep(0.3)
        for process in processes:
            process.reset_peak_memory()

        start = time.monotonic()
        sender.call("POST", "db/scan?folder=bench")
        receiver.await_files(1 + sample.count)
        os.sync()
        seconds = time.monotonic() - start

        sample.check_copy(receiver.shared / sample.folder.name)
        return seconds, max(process.peak_memory() for process in processes)
