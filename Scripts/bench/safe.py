"""Our side: two paired machines, one on each host, and their safe."""

import os
import shlex
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from cost import Cost, Meter
from hosts import Argument, Process, require, wait_until
from samples import Sample, warm
from session import Session
from workbench import Bench

PORT = 7700
# The first person has waited at least this many seconds when the second starts, so mDNS has done its probing.
HEAD_START = 1.5


def quoted(path: Path) -> str:
    return shlex.quote(str(path))


def is_resting(process: Process) -> bool:
    before = process.cpu_seconds()
    time.sleep(0.2)
    return process.cpu_seconds() - before < 0.01


@dataclass(frozen=True)
class OpenSafe:
    first: Session
    second: Session
    # Both from the second person's start.
    seconds_to_open: float
    bytes_to_open: int
    # From the second person's dialling, and so without Argon2id.
    seconds_to_meet: float

    def time_add(self, sample: Sample) -> float:
        return self.add_cost(sample).seconds

    def add_cost(self, sample: Sample) -> Cost:
        warm(sample.folder)
        meter = Meter(self.first.process, self.second.process)
        return meter.cost(self.first.do(f"add {quoted(sample.folder)}", "sync"), senders_share_of_writes=0.5)

    def time_export(self, sample: Sample, destination: Path) -> float:
        seconds = self.first.do(f"export {sample.folder.name} {quoted(destination)}")
        start = time.monotonic()
        os.sync()
        seconds += time.monotonic() - start
        sample.check_copy(destination / sample.folder.name)
        return seconds

    def check_arrival(self, sample: Sample) -> None:
        status = self.second.ask("status", "status")
        expected = (sample.count, sample.count * sample.file_size)
        require((status["items"], status["bytes"]) == expected, f"the partner does not hold {sample}")
        report = self.second.ask("verify", "verified")
        require(report["checked"] == sample.count and not report["damaged"], "the partner's copy is damaged")

    def peak_memory(self) -> int:
        """Of the machine that needed more."""
        return max(session.process.peak_memory() for session in (self.first, self.second))


class Couple:
    def __init__(self, bench: Bench, folder: Path, program: Sequence[Argument] = (), port: int = PORT) -> None:
        self._port = port
        self._program = program or [bench.program]
        self._bench = bench
        self._folder = folder
        self.first_home = folder / bench.hosts[0].name

    def _start(self, stack: ExitStack, side: int, arguments: list[str], mdns: bool = False) -> Session:
        host = self._bench.hosts[side]
        route = [] if mdns else [("--listen", "--connect")[side], f"{self._bench.hosts[0].address}:{self._port}"]
        files = ["--home", str(self._folder / host.name), "--passphrase-file", str(self._folder / "passphrase")]
        return Session(stack.enter_context(host.running(*self._program, *arguments, *route, *files, "--json")))

    def pair(self) -> None:
        (self._folder / "passphrase").write_text("only ever guards random bytes\n")
        with ExitStack() as stack:
            sessions = [self._start(stack, side, ["pair", "--name", name]) for side, name in enumerate(("Ana", "Ben"))]
            for session in sessions:
                session.process.send(f"yes {session.expect('ask')['id']}")
            for session in sessions:
                session.expect("paired")
                session.expect("ended")

    @contextmanager
    def _meet(self, arguments: list[str], mdns: bool, head_start: bool) -> Iterator[OpenSafe]:
        arguments = [*arguments, "bench", "--idle", "0"]
        with ExitStack() as stack:
            first = self._start(stack, 0, arguments, mdns)
            first.expect("waiting")
            if head_start:
                time.sleep(HEAD_START)
                wait_until(lambda: is_resting(first.process), "Argon2id to finish")
                # Argon2id's memory is freed by now, so this side's peak includes the opening itself.
                first.process.reset_peak_memory()
                os.sync()
            wire = first.process.wire_bytes()
            second = self._start(stack, 1, arguments, mdns)
            dialled = second.expect("waiting")["time"]
            opened = max(session.expect("opened")["time"] for session in (first, second))
            for session in (second,) if head_start else (first, second):
                session.process.reset_peak_memory()
            wire = first.process.wire_bytes() - wire
            yield OpenSafe(first, second, opened - second.process.started, wire, opened - dialled)
            first.process.send("lock")
            for session in (first, second):
                session.expect("ended")

    @contextmanager
    def create(self, strict: bool = False, allow: str = "export") -> Iterator[OpenSafe]:
        options = ["--strict", "--allow", f"read,{allow}"] if strict else ["--allow", allow]
        with self._meet(["create", *options], mdns=False, head_start=False) as safe:
            yield safe

    @contextmanager
    def open(self, mdns: bool = False) -> Iterator[OpenSafe]:
        with self._meet(["open", "--allow", "export"], mdns, head_start=True) as safe:
            yield safe


@contextmanager
def new_couple(bench: Bench) -> Iterator[Couple]:
    """Paired, and with no safe yet. The pairing is done once and copied."""
    paired = bench.folder / "paired"
    if not paired.exists():
        with bench.scratch() as folder:
            Couple(bench, folder).pair()
            shutil.copytree(folder, paired)
    with bench.scratch() as folder:
        shutil.copytree(paired, folder, dirs_exist_ok=True)
        yield Couple(bench, folder)
