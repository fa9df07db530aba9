"""Two test hosts on a sealed network, and the processes that run on them."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import usage

LAN_SCRIPT = Path(__file__).resolve().parents[1] / "lan.sh"
SEARCH_PATH = f"{os.environ['PATH']}:/usr/sbin"
# Seconds before a wait counts as a hang.
PATIENCE = 900
# Holds a command back until it is inside its host, so that getting there is charged to nobody.
GATE = ("sh", "-c", 'echo; read -r _; exec "$@"', "sh")

Argument = str | Path


class Failure(Exception):
    """Something did not work, or gave a wrong result, so its time means nothing."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Failure(complaint)


def wait_until(condition: Callable[[], object], what: str) -> None:
    """Polls, so it is only for what happens off the clock."""
    deadline = time.monotonic() + 60
    while not condition():
        require(time.monotonic() < deadline, f"gave up waiting for {what}")
        time.sleep(0.02)


class Process:
    def __init__(self, command: list[Argument], environment: dict[str, str]) -> None:
        self._child = subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        assert self._child.stdin
        assert self._child.stdout
        self.input, self.output = self._child.stdin, self._child.stdout
        require(self.output.readline(), "could not enter a test host")
        self.pid = self._child.pid
        self._cpu_to_enter = usage.family_cpu_seconds(self.pid)
        # Known once it has finished. Its children are included.
        self.cpu_used = 0.0
        self.started = time.monotonic()
        self.send("")

    def send(self, line: str) -> None:
        self.input.write(f"{line}\n".encode())
        self.input.flush()

    def finish(self, name: str) -> str:
        """Waits for success, and returns the output."""
        before = usage.reaped_cpu_seconds()
        output, _ = self._child.communicate(timeout=PATIENCE)
        self.cpu_used = usage.reaped_cpu_seconds() - before - self._cpu_to_enter
        require(self._child.returncode == 0, f"{name} exited with {self._child.returncode}")
        return output.decode()

    def kill(self) -> None:
        if self._child.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._child.pid, signal.SIGKILL)
            self._child.wait()

    def cpu_seconds(self) -> float:
        return usage.cpu_seconds(self.pid)

    def reset_peak_memory(self) -> None:
        usage.reset_peak_memory(self.pid)

    def peak_memory(self) -> int:
        return usage.peak_memory(self.pid)

    def wire_bytes(self) -> int:
        """All that its host has sent and received, with Ethernet, IP and TCP headers."""
        counters = Path(f"/proc/{self.pid}/net/dev").read_text().split("eth0:")[1].split()
        return int(counters[0]) + int(counters[8])


class Host:
    def __init__(self, name: str, address: str, environment: dict[str, str]) -> None:
        self.name = name
        self.address = address
        self._environment = environment

    @contextmanager
    def running(self, *command: Argument) -> Iterator[Process]:
        process = Process([LAN_SCRIPT, "exec", self.name, *GATE, *command], self._environment)
        try:
            yield process
        finally:
            process.kill()

    def run(self, *command: Argument) -> str:
        with self.running(*command) as process:
            return process.finish(str(command[0]))

    def time(self, *command: Argument, flush: bool) -> float:
        with self.running(*command) as process:
            process.finish(str(command[0]))
            if flush:
                os.sync()
            return time.monotonic() - process.started


def at_once(first: str, second: str) -> str:
    """A line for sh that runs both, and fails if either does."""
    return f"{{ {{ {first}; }} & {second} && wait $!; }}"


@contextmanager
def two_hosts(folder: Path, avahi_daemon: bool) -> Iterator[tuple[Host, Host]]:
    environment = {
        "PATH": SEARCH_PATH,
        "LANG": "C.UTF-8",
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "LAN_NAME": f"bench-{os.getpid()}",
    }

    def control(*arguments: str) -> None:
        # In a session of its own and always waited for: an interrupt must not leave half a network.
        with subprocess.Popen([LAN_SCRIPT, *arguments], env=environment, start_new_session=True) as script:
            try:
                require(script.wait() == 0, f"lan.sh {arguments[0]} failed")
            finally:
                script.wait()

    try:
        control("up", "2", *([] if avahi_daemon else ["--no-daemon"]))
        yield Host("a", "10.77.0.1", environment), Host("b", "10.77.0.2", environment)
    finally:
        control("down")
