"""Times the thumbnails and dates of new 12-megapixel photos, beside vipsthumbnail on as many cores.

    /usr/bin/python3 Scripts/bench/thumbnails.py .build/bin/pairsafe

Needs libvips-tools, what pictures.py needs, and 6 GB in the temporary folder. Prints one JSON object.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from pictures import PATIENCE, open_safe, write_photos

# As many as pairsafe uses.
CORES = min(4, os.cpu_count() or 1)


def own_seconds(program: Path, photos: Path, count: int) -> float:
    """From the end of adding, so with the second for which pairsafe lets the safe come to rest."""
    with tempfile.TemporaryDirectory() as name, open_safe(program, Path(name)) as terminal:
        terminal.wait(f"add {shlex.quote(str(photos))}\rsync\r", b"hold the same items")
        start = time.monotonic()
        for kind in ("thumbnails", "records"):
            while len(list(Path(name).glob(f"ana/*/safes/*/{kind}/*"))) < count:
                if time.monotonic() > start + PATIENCE:
                    raise TimeoutError(kind)
                time.sleep(0.25)
        return time.monotonic() - start


def vips_seconds(photos: Path) -> float:
    files = sorted(map(str, photos.iterdir()))
    with tempfile.TemporaryDirectory() as name:
        start = time.monotonic()
        command = ["vipsthumbnail", "--vips-concurrency=1", "--size=256", "-o", f"{name}/%s.jpg"]
        workers = [subprocess.Popen([*command, *files[core::CORES]]) for core in range(CORES)]
        if any(worker.wait() for worker in workers):
            raise RuntimeError("vipsthumbnail failed")
        return time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("--photos", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        photos = Path(name, "photos")
        write_photos(photos, options.photos, options.photos)
        runs = [
            (own_seconds(options.program.resolve(), photos, options.photos), vips_seconds(photos))
            for _ in range(options.runs)
        ]
    own, vips = (statistics.median(times) for times in zip(*runs, strict=True))
    print(json.dumps({"own_s": round(own, 2), "vips_s": round(vips, 2)}))


if __name__ == "__main__":
    main()
