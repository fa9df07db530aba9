"""Times the window with a safe full of photos, by watching the pixels of an X server of its own.

    /usr/bin/python3 Scripts/bench/window.py .build/bin/pairsafe

Needs "make desktop", and the packages that pictures.py and the window's tests need. Prints one JSON object. Everything
is drawn by the processor.
"""

import argparse
import json
import os
import select
import shlex
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from pictures import PATIENCE, TILES_ON_A_PAGE, free_address, open_safe, write_photos
from samples import MIB
from usage import peak_memory

WIDTH, HEIGHT = 1100, 780
# The window's size is the default one, and the window manager centres it.
PRESENCE, FIRST_TILE, LAST_TILE, MIDDLE = (530, 66), (350, 230), (950, 690), (550, 420)


class Screen:
    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self._folder, self._stack = folder, stack
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "GSK_RENDERER": "cairo",
            "GTK_A11Y": "none",
        }
        self.environment |= dict.fromkeys(["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"], "disabled:")
        server = self.start(
            "Xvfb", "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", folder, "-nolisten", "tcp"
        )
        self.environment["DISPLAY"] = ":" + line_of(server).strip()
        line_of(self.start("openbox", "--startup", "echo ready"))

    def start(self, *command: str | Path) -> "subprocess.Popen[bytes]":
        process = subprocess.Popen(
            command, env=self.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        self._stack.callback(process.wait)
        self._stack.callback(process.terminate)
        return process

    def xdotool(self, *words: str) -> None:
        subprocess.run(["xdotool", *words], env=self.environment, check=True)

    def row(self, place: tuple[int, int]) -> bytes:
        """Forty pixels from that place on."""
        with (self._folder / "Xvfb_screen0").open("rb") as file:
            file.seek(-4 * (WIDTH * (HEIGHT - place[1]) - place[0]), os.SEEK_END)
            return file.read(160)

    def has_photo(self, place: tuple[int, int]) -> bool:
        """The window's own colours there are all grey."""
        row = self.row(place)
        return row[0::4] != row[2::4] and len(set(row)) > 8


class StallWatch(threading.Thread):
    """The longest time for which a process's first thread was not waiting in its main loop."""

    def __init__(self, process: int) -> None:
        super().__init__(daemon=True)
        self._process, self.longest, self.is_over = Path(f"/proc/{process}/wchan"), 0.0, False

    def run(self) -> None:
        last_idle = time.monotonic()
        while not self.is_over:
            if "poll" in self._process.read_text():
                self.longest, last_idle = max(self.longest, time.monotonic() - last_idle), time.monotonic()
            time.sleep(0.001)


def line_of(process: "subprocess.Popen[bytes]") -> str:
    if process.stdout is None or not select.select([process.stdout], [], [], PATIENCE)[0]:
        raise TimeoutError(process.args)
    if not (line := process.stdout.readline()):
        raise EOFError(process.args)
    return line.decode()


def seconds_until(condition: Callable[[], bool]) -> float:
    start = time.monotonic()
    while not condition():
        if time.monotonic() > start + 60:
            raise TimeoutError("the window never showed it")
        time.sleep(0.004)
    return time.monotonic() - start


def next_photo(screen: Screen) -> float:
    time.sleep(1)
    before = screen.row(MIDDLE)
    screen.xdotool("key", "--delay", "0", "Right")
    return seconds_until(lambda: screen.row(MIDDLE) != before)


def measure(program: Path, folder: Path, stack: ExitStack) -> dict[str, float]:
    screen = Screen(folder, stack)
    address = free_address()
    window = screen.start(program.with_name("pairsafe-desktop"), "--home", folder / "ana", "--listen", address)
    for words in (["type", (folder / "passphrase").read_text().strip()], ["key", "Return"], ["key", "Return"]):
        time.sleep(3)
        screen.xdotool(*words)
    time.sleep(1)
    closed = screen.row(PRESENCE)
    files: list[str | Path] = ["--home", folder / "ben", "--passphrase-file", folder / "passphrase"]
    screen.start(program, "open", "bench", "--json", *files, "--connect", address)
    seconds_until(lambda: screen.row(PRESENCE) != closed)
    figures = {"first_screen_s": seconds_until(lambda: screen.has_photo(FIRST_TILE) and screen.has_photo(LAST_TILE))}
    time.sleep(15)
    screen.xdotool("key", "Home", "Return")
    figures["next_photo_s"] = statistics.median(next_photo(screen) for _ in range(9))
    screen.xdotool("key", "Escape", "sleep", "1", "mousemove", "1060", "150", "sleep", "1", "mousedown", "1")
    watch, top = StallWatch(window.pid), screen.row(FIRST_TILE)
    watch.start()
    screen.xdotool(*(word for y in range(150, 760, 2) for word in ("mousemove", "1060", str(y), "sleep", "0.1")))
    watch.is_over = True
    watch.join()
    seconds_until(lambda: screen.has_photo(FIRST_TILE) and screen.row(FIRST_TILE) != top)
    return figures | {"longest_stall_s": watch.longest, "window_mib": peak_memory(window.pid) / MIB}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("--photos", type=int, default=50_000)
    parser.add_argument("--runs", type=int, default=1)
    options = parser.parse_args()
    program, runs = options.program.resolve(), []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_photos(folder / "photos", options.photos)
        # The newest come first in the timeline, so the large ones get a later date.
        for photo in sorted((folder / "photos").iterdir())[:TILES_ON_A_PAGE]:
            photo.write_bytes(photo.read_bytes().replace(b"2024:06:01", b"2025:06:01", 1))
        with open_safe(program, folder) as terminal:
            terminal.wait(f"add {shlex.quote(str(folder / 'photos'))}\rsync\r", b"hold the same items")
            terminal.wait("ls --taken 2025\r", b"00023.jpg")
            terminal.browse()
            terminal.wait("sync\r", b"hold the same items")
        for _ in range(options.runs):
            with ExitStack() as stack:
                runs.append(measure(program, folder, stack))
    print(json.dumps({key: round(statistics.median(run[key] for run in runs), 3) for key in runs[0]}))


if __name__ == "__main__":
    main()
