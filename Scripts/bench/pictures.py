"""Times view and browse, from the Enter key to the last byte that a terminal receives.

    /usr/bin/python3 Scripts/bench/pictures.py .build/bin/pairsafe

Needs the packages python3-pil and mate-backgrounds, and about 1 GB in the temporary folder. Prints one JSON object a
line. The terminal's own drawing is not included.
"""

import argparse
import fcntl
import json
import os
import select
import shlex
import socket
import statistics
import struct
import subprocess
import tempfile
import termios
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

PHOTOGRAPHS = sorted(Path("/usr/share/backgrounds/mate/nature").glob("*.jpg"))
ROWS, COLUMNS, CELL = 50, 160, (10, 20)
TILES_ON_A_PAGE = 24
PATIENCE = 600
PROMPT = b"bench> "
# What each kind of terminal answers when it is asked for its attributes.
TERMINALS = {"blocks": b"\x1b[?62c", "sixel": b"\x1b[?62;4c", "kitty": b"\x1b_Gi=31;OK\x1b\\\x1b[?62c"}
# As a camera writes it: with a date, and a tiny picture, in its EXIF data.
RESIZE = """
import io, struct, sys
from PIL import Image
source, target, width, height = sys.argv[1:]
picture, tiny = Image.open(source).resize((int(width), int(height)), Image.Resampling.LANCZOS), io.BytesIO()
picture.resize((160, 120)).save(tiny, "JPEG")
tables = struct.pack("<HHHIII", 1, 0x8769, 4, 1, 26, 44) + struct.pack("<HHHIII", 1, 0x9003, 2, 20, 74, 0)
tables += struct.pack("<HHHIIHHIII", 2, 0x201, 4, 1, 94, 0x202, 4, 1, tiny.tell(), 0)
exif = b"Exif\\0\\0II*\\0\\x08\\0\\0\\0" + tables + b"2024:06:01 14:05:59\\0" + tiny.getvalue()
picture.save(target, quality=92, exif=exif)
"""


class Terminal:
    def __init__(self, keyboard: int, process: int) -> None:
        self.process = process
        self.keyboard = keyboard
        self.kind = "blocks"

    def time(self, keys: str, is_done: Callable[[bytes], bool]) -> float:
        """Types the keys, and passes each piece of output to `is_done` exactly once, cut at an escape."""
        start, held = time.monotonic(), b""
        os.write(self.keyboard, keys.encode())
        while select.select([self.keyboard], [], [], PATIENCE)[0]:
            data = held + os.read(self.keyboard, 1 << 20)
            cut = data.rfind(b"\x1b", max(0, len(data) - 256))
            is_whole = cut < 0 or data.endswith((b"\x1b[c", b"\x1b[0m", b"\x1b\\")) or PROMPT in data[cut:]
            data, held = (data, b"") if is_whole else (data[:cut], data[cut:])
            if b"\x1b[c" in data:
                os.write(self.keyboard, TERMINALS[self.kind])
            if is_done(data):
                return time.monotonic() - start
        raise TimeoutError(keys)

    def processor_time(self) -> float:
        """Seconds used by the program and its decoders. Unlike the clock, this says something on a busy machine."""
        fields = Path(f"/proc/{self.process}/stat").read_text().rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")

    def wait(self, keys: str, text: bytes) -> float:
        return self.time(keys, lambda data: text in data)

    def view(self) -> float:
        # The status line follows the picture.
        seconds = self.wait("view 00000.jpg\r", b"JPEG 4000x3000")
        self.wait("q", PROMPT)
        return seconds

    def browse(self) -> float:
        """Until every tile and the preview are drawn."""
        output = bytearray()

        def is_done(data: bytes) -> bool:
            output.extend(data)
            return b"\x1b[0m" in data and b"JPEG 4000x3000" in output and self._waiting_tiles(output) == 0

        seconds = self.time("browse\r", is_done)
        self.wait("q", PROMPT)
        return seconds

    @staticmethod
    def _waiting_tiles(output: bytearray) -> int:
        """Each tile starts as dots in its fourth row, which is wiped just before its picture comes."""
        places = (b"\x1b[%d;%dH" % (tile // 4 * 8 + 4, tile % 4 * 22 + 1) for tile in range(TILES_ON_A_PAGE))
        return sum(output[(start := output.rfind(place)) : start + 32].count(b"...") for place in places)


def write_photos(folder: Path, count: int, large_count: int = TILES_ON_A_PAGE) -> None:
    """The first have 12 megapixels. The rest are never in sight, and are small to spare the disk."""
    folder.mkdir()
    large = []
    for number, photograph in enumerate([*PHOTOGRAPHS, PHOTOGRAPHS[0]]):
        size = ("4000", "3000") if number < len(PHOTOGRAPHS) else ("320", "240")
        subprocess.run(["/usr/bin/python3", "-c", RESIZE, photograph, folder / "made.jpg", *size], check=True)
        large.append((folder / "made.jpg").read_bytes())
    (folder / "made.jpg").unlink()
    small = large.pop()
    large.sort(key=len, reverse=True)
    for number in range(count):
        (folder / f"{number:05}.jpg").write_bytes(large[number % len(large)] if number < large_count else small)


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


@contextmanager
def open_safe(program: Path, folder: Path) -> Iterator[Terminal]:
    """Two homes on loopback: one at a terminal, one that waits."""
    (folder / "passphrase").write_text("only for a benchmark\n")
    address = free_address()
    ana, ben = (
        [str(program), "--home", str(folder / name), "--passphrase-file", str(folder / "passphrase"), route, address]
        for name, route in (("ana", "--listen"), ("ben", "--connect"))
    )
    with ExitStack() as stack:

        def script(command: list[str], lines: bytes) -> "subprocess.Popen[bytes]":
            (folder / "lines").unlink(missing_ok=True)
            (folder / "lines").write_bytes(lines)
            with (folder / "lines").open() as file:
                process = subprocess.Popen(command, stdin=file, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        pairing = [script([*side, "pair", "--name", name], b"yes\n") for side, name in ((ana, "ana"), (ben, "ben"))]
        if any(process.wait(PATIENCE) for process in pairing):
            raise RuntimeError("pairing failed")
        script([*ben, "create", "bench", "--idle", "0"], b"wait\n")
        keyboard, device = os.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, COLUMNS * CELL[0], ROWS * CELL[1]))
        environment = {"PATH": os.environ["PATH"], "TERM": "xterm", "COLORTERM": "truecolor"}
        command = ["setsid", "--ctty", *ana, "create", "bench"]
        process = subprocess.Popen(command, env=environment, stdin=device, stdout=device, stderr=device)
        stack.callback(process.wait)
        stack.callback(process.kill)
        os.close(device)
        terminal = Terminal(keyboard, process.pid)
        terminal.wait("", PROMPT)
        yield terminal


def report(name: str, terminal: Terminal, action: Callable[[], float], runs: int) -> None:
    before = terminal.processor_time()
    seconds = [action() for _ in range(runs)]
    used = (terminal.processor_time() - before) / runs
    figures = {"median_s": statistics.median(seconds), "worst_s": max(seconds), "processor_s": used}
    rounded = {key: round(value, 3) for key, value in figures.items()}
    line = {"benchmark": name, "terminal": terminal.kind, **rounded, "load": round(os.getloadavg()[0], 1)}
    print(json.dumps(line), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("--photos", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_photos(folder / "photos", max(options.photos, TILES_ON_A_PAGE))
        with open_safe(options.program.resolve(), folder) as terminal:
            terminal.wait(f"add {shlex.quote(str(folder / 'photos'))}\rsync\r", b"hold the same items")
            report("first gallery page, no thumbnails yet", terminal, terminal.browse, 1)
            for terminal.kind in TERMINALS:
                report("12-megapixel JPEG", terminal, terminal.view, options.runs)
                report("first gallery page", terminal, terminal.browse, options.runs)


if __name__ == "__main__":
    main()
