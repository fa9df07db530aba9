#!/usr/bin/python3
"""Measures how a safe's lock behaves on bad links, with the real program on test hosts. Needs root.

slow   a transfer both ways at 256 kbit/s, behind a queue of two seconds, must never lock
lossy  nor at a round trip of 200 ms with 1 % loss each way
busy   nor at 100 Mbit/s with a busy loop on every core
cut    a link that is cut at a random moment must lock both sides within 2.1 s
"""

import argparse
import json
import os
import queue
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

LAN_SCRIPT = Path(__file__).with_name("lan.sh")
TRIALS = ("slow", "lossy", "busy", "cut")
SILENCE_LIMIT = 2.1
PATIENCE = 120.0
PAYLOAD_SIZE = 32 << 20


class TrialError(Exception):
    pass


class Side:
    """One running command. Each event gets the time at which it was read."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process
        self._events: queue.Queue[dict[str, Any]] = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        for line in self.process.stdout or ():
            self._events.put({"time": time.monotonic(), **json.loads(line)})
        self._events.put({"event": "error", "message": "the program ended"})

    def send(self, line: str) -> None:
        write_line(self.process, line)

    def wait_for(self, kind: str, deadline: float) -> dict[str, Any] | None:
        """None at the deadline. An error, or a lock that is not waited for, ends the trial."""
        while (left := deadline - time.monotonic()) > 0:
            try:
                event = self._events.get(timeout=left)
            except queue.Empty:
                break
            if event["event"] == kind:
                return event
            if event["event"] in ("locked", "error"):
                raise TrialError(f"{event['event']}: {event.get('reason') or event.get('message')}")
        return None

    def expect(self, kind: str) -> dict[str, Any]:
        event = self.wait_for(kind, time.monotonic() + PATIENCE)
        if event is None:
            raise TrialError(f"no '{kind}' event in {PATIENCE:.0f} s")
        return event


def write_line(process: subprocess.Popen[bytes], line: str) -> None:
    assert process.stdin is not None
    process.stdin.write(line.encode() + b"\n")
    process.stdin.flush()


class Couple:
    """Hosts a and b on a network of their own."""

    def __init__(self, program: Path, folder: Path, name: str, cleanup: ExitStack) -> None:
        self.program = program
        self.folder = folder
        self.cleanup = cleanup
        self.switch = f"{name}-sw"
        self._lan = ["env", f"LAN_NAME={name}", f"TMPDIR={folder}", str(LAN_SCRIPT)]

    def lan(self, *arguments: str) -> str:
        return subprocess.check_output([*self._lan, *arguments], text=True)

    def on_switch(self, command: str) -> None:
        words = ["ip", "netns", "exec", self.switch, *command.split()]
        subprocess.run(words, check=True, stdin=subprocess.DEVNULL, cwd=self.folder)

    def spawn(self, *command: str) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=self.folder)
        self.cleanup.enter_context(process)
        self.cleanup.callback(process.kill)
        return process

    def meet(self, *arguments: str) -> list[Side]:
        def start(host: str, *route: str) -> Side:
            options = ["--json", "--home", f"home-{host}", "--passphrase-file", "passphrase", *route]
            return Side(self.spawn(*self._lan, "exec", host, str(self.program), *arguments, *options))

        return [start("a", "--listen", "7000"), start("b", "--connect", "10.77.0.1:7000")]

    def make_safe(self) -> None:
        (self.folder / "passphrase").write_text("only for this trial\n")
        for command, answer in ((["pair"], "yes"), (["create", "trial"], "wait")):
            sides = self.meet(*command)
            sides[0].send(answer)
            sides[1].send("lock" if answer == "wait" else answer)
            if any(side.process.wait(PATIENCE) for side in sides):
                raise TrialError(f"'{command[0]}' failed")

    def open(self) -> list[Side]:
        sides = self.meet("open", "trial", "--idle", "0")
        for side in sides:
            side.expect("opened")
        return sides

    def limit_rate(self, rate: str, burst: str, queue_size: str) -> None:
        for host in "ab":
            self.on_switch(f"tc qdisc add dev port-{host} root tbf rate {rate} burst {burst} limit {queue_size}")

    def delay_and_drop(self, one_way_milliseconds: int, percent: int) -> None:
        """Leads b's link through wirefilter, because not every kernel has netem."""
        self.on_switch("ip link add br1 up type bridge mcast_snooping 0")
        self.on_switch("ip link set port-b master br1")
        for tap, bridge in (("near", "br1"), ("far", "br0")):
            self.on_switch(f"ip tuntap add {tap} mode tap")
            self.on_switch(f"ip link set {tap} master {bridge} up")
        hub = self.folder / "hub"
        self.on_switch(f"vde_switch --daemon --hub --tap near --sock {hub}")
        wire = ["wirefilter", "-v", f"{hub}:tap://far", "-d", str(one_way_milliseconds), "-l", str(percent)]
        self.spawn("ip", "netns", "exec", self.switch, *wire)

    def bytes_received(self) -> int:
        links = [json.loads(self.lan("exec", host, "ip", "-json", "-stats", "link", "show", "eth0")) for host in "ab"]
        return sum(int(link[0]["stats64"]["rx"]["bytes"]) for link in links)


@contextmanager
def couple_for(trial: str, program: Path) -> Iterator[Couple]:
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="reach-")))
        couple = Couple(program, folder, f"reach-{os.getpid()}-{trial}", cleanup)
        couple.lan("up", "2", "--no-daemon")
        cleanup.callback(couple.lan, "down")
        couple.make_safe()
        yield couple


def keep_sending(side: Side, payload: Path, deadline: float) -> None:
    payload.write_bytes(os.urandom(PAYLOAD_SIZE))
    while True:
        for command in (f"add {payload.name}", "sync", f"rm --yes {payload.name}"):
            side.send(command)
            if side.wait_for("done", deadline) is None:
                return


def transfer(couple: Couple, seconds: float) -> str:
    sides = couple.open()
    round_trips = []
    for _ in range(3):
        time.sleep(0.6)
        sides[0].send("status")
        round_trips.append(sides[0].expect("status")["round_trip_ms"])
        sides[0].expect("done")
    before, start, loads = couple.bytes_received(), time.monotonic(), []
    with ThreadPoolExecutor() as pool:
        payloads = [couple.folder / f"payload-{host}" for host in "ab"]
        senders = [pool.submit(keep_sending, *job, start + seconds) for job in zip(sides, payloads, strict=True)]
        while not all(sender.done() for sender in senders):
            loads.append(os.getloadavg()[0])
            time.sleep(1)
    for sender in senders:
        if error := sender.exception():
            raise TrialError(f"after {time.monotonic() - start:.0f} s, {error}")
    rate = (couple.bytes_received() - before) * 8 / 1000 / seconds / 2
    # Heartbeats alone would also pass for "no lock".
    if rate < 100:
        raise TrialError(f"only {rate:.0f} kbit/s crossed each way")
    return (
        f"no lock in {seconds:.0f} s; {rate:,.0f} kbit/s each way; idle round trip {min(round_trips)} ms; "
        f"mean load {statistics.mean(loads):.1f}"
    )


def cut_repeatedly(couple: Couple, tries: int) -> str:
    # One `ip` that is already running: the clock starts before the cut, so starting a program would count too.
    control = couple.spawn("ip", "-n", couple.switch, "-batch", "-")
    moments, delays, loads = random.Random(0), [], []
    for _ in range(tries):
        sides = couple.open()
        time.sleep(moments.uniform(0, 1))
        start = time.monotonic()
        write_line(control, "link set port-b nomaster")
        locks = [side.expect("locked") for side in sides]
        if any(lock["reason"] != "partner-silent" or lock["time"] < start for lock in locks):
            raise TrialError(f"a lock that the cut did not cause: {locks}")
        delays.append(max(lock["time"] for lock in locks) - start)
        loads.append(os.getloadavg()[0])
        for side in sides:
            side.process.wait(PATIENCE)
        couple.lan("heal", "b")
    in_time = sum(delay <= SILENCE_LIMIT for delay in delays)
    summary = (
        f"{in_time} of {tries} locked within {SILENCE_LIMIT} s; fastest {min(delays):.3f} s, "
        f"median {statistics.median(delays):.3f} s, slowest {max(delays):.3f} s; mean load {statistics.mean(loads):.1f}"
    )
    if in_time < tries:
        raise TrialError(summary)
    return summary


def measure(trial: str, couple: Couple, options: argparse.Namespace) -> str:
    if trial == "cut":
        return cut_repeatedly(couple, options.tries)
    if trial == "slow":
        couple.limit_rate("256kbit", burst="4kb", queue_size="64kb")
    elif trial == "lossy":
        couple.delay_and_drop(one_way_milliseconds=100, percent=1)
    else:
        couple.limit_rate("100mbit", burst="256kb", queue_size="1mb")
        for _ in os.sched_getaffinity(0):
            couple.spawn("nice", "-n", str(options.nice), "sh", "-c", "while :; do :; done")
    return transfer(couple, options.seconds)


def passes(trial: str, options: argparse.Namespace) -> bool:
    try:
        with couple_for(trial, options.program.resolve()) as couple:
            print(f"{trial}: {measure(trial, couple, options)}", flush=True)
    except (TrialError, subprocess.SubprocessError, OSError) as error:
        print(f"{trial}: FAILED: {error}", flush=True)
        return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path, help="the pairsafe binary")
    parser.add_argument("--only", action="append", choices=TRIALS, help="run this trial; default: all, side by side")
    parser.add_argument("--seconds", type=float, default=600, help="length of each transfer (default 600)")
    parser.add_argument("--tries", type=int, default=100, help="number of cuts (default 100)")
    parser.add_argument("--nice", type=int, default=0, help="niceness of the busy loops (default 0)")
    options = parser.parse_args()
    if options.seconds <= 0 or options.tries <= 0:
        parser.error("--seconds and --tries must be positive")
    os.environ["PATH"] += ":/usr/sbin"
    if subprocess.run([LAN_SCRIPT, "possible"]).returncode:
        parser.error("test hosts need root and the right to make namespaces")
    with ThreadPoolExecutor(len(TRIALS)) as pool:
        results = list(pool.map(lambda trial: passes(trial, options), dict.fromkeys(options.only or TRIALS)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
