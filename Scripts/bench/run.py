"""Measures pairsafe beside rsync, gocryptfs, restic and others on two test hosts, and prints a Markdown table."""

import argparse
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import report
from crowd import crowd
from disk import mounted_image
from handshake import handshake
from hosts import LAN_SCRIPT, SEARCH_PATH, Failure, two_hosts
from importing import importing
from limits import limits
from links import links
from media import pictures, thumbnails, video, window
from memory import huge
from opening import opening
from reading import export, mount
from scale import scale
from search import search
from strict import strict
from transfers import large, medium, small, syncthing
from workbench import Bench, temporary_folder

ROWS: dict[str, Callable[[Bench], None]] = {
    row.__name__: row
    for row in (
        limits,
        large,
        medium,
        small,
        links,
        syncthing,
        importing,
        export,
        mount,
        opening,
        handshake,
        crowd,
        search,
        strict,
        pictures,
        thumbnails,
        video,
        window,
        huge,
        scale,
    )
}
SLOW_ROWS = ("syncthing", "scale")
INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    names, slow = list(ROWS), " and ".join(SLOW_ROWS)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--only", default="", help=f"some of {', '.join(names)} (default: all but {slow})")
    parser.add_argument("--runs", type=positive, default=5, help="how many to take the median of (default: 5)")
    parser.add_argument("--divisor", type=positive, default=1, help="divides the sizes, for a quick look")
    parser.add_argument("--folder", type=Path, default=Path("/var/tmp"), help="a short path on the disk to measure")
    parser.add_argument("--image", action="store_true", help="work on a new ext4, in an image file in that folder")
    parser.add_argument(
        "--keep",
        type=Path,
        metavar="FOLDER",
        help="like --image, but the image stays in this folder, and the row scale reuses the safes in it",
    )
    parser.add_argument(
        "--no-peers",
        action="store_true",
        help="quick, for tuning: the rows large, medium and small time only pairsafe and the floor",
    )
    arguments = parser.parse_args()
    arguments.only = arguments.only.replace(",", " ").split() or [name for name in names if name not in SLOW_ROWS]
    if unknown := [name for name in arguments.only if name not in names]:
        parser.error(f"no row is named {unknown[0]}; choose from {', '.join(names)}")
    if not arguments.program.is_file() or not arguments.folder.is_dir():
        parser.error("the program and the folder must exist")
    if subprocess.run([LAN_SCRIPT, "possible"]).returncode != 0:
        parser.error("test hosts need root and the right to make namespaces")
    return arguments


def interrupt(*_: object) -> None:
    # A second interrupt would cut the cleaning short.
    for number in INTERRUPTS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def attempt(name: str, bench: Bench) -> bool:
    try:
        ROWS[name](bench)
    except Exception as error:
        report.line(name, f"failed: {error if isinstance(error, Failure) else repr(error)}")
        return False
    return True


def main() -> int:
    arguments = parse_arguments()
    program = arguments.program.resolve()
    start = time.monotonic()
    # Without the daemon, which is not worth a new service on this machine, pairsafe answers mDNS itself.
    has_avahi = all(shutil.which(name, path=SEARCH_PATH) for name in ("avahi-daemon", "dbus-daemon"))
    with ExitStack() as stack:
        folder = lasting = stack.enter_context(temporary_folder(arguments.folder.resolve()))
        if arguments.keep:
            arguments.keep.mkdir(parents=True, exist_ok=True)
        if arguments.image or arguments.keep:
            lasting = stack.enter_context(mounted_image((arguments.keep or folder) / "image", folder / "disk"))
            folder = stack.enter_context(temporary_folder(lasting))
        hosts = stack.enter_context(two_hosts(folder, has_avahi))
        bench = Bench(program, arguments.runs, arguments.divisor, hosts, folder, lasting, not arguments.no_peers)
        report.print_heading(folder, bench.runs, bench.divisor)
        outcomes = [attempt(name, bench) for name in ROWS if name in arguments.only]
    print(f"\nThe hosts ran {'with' if has_avahi else 'without'} avahi-daemon.", end=" ")
    print(f"The run took {time.monotonic() - start:.0f} s.")
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    for number in INTERRUPTS:
        signal.signal(number, interrupt)
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit("Interrupted.")
    except Failure as failure:
        sys.exit(str(failure))
