"""Times a large video from the Enter key to its first frame on a terminal, and measures memory and reading.

    sudo /usr/bin/python3 Scripts/bench/video.py .build/bin/pairsafe

Needs the packages mpv, ffmpeg and fuse3, three times the video's size in the temporary folder, and root, to look into a
process that is not dumpable. Prints one JSON object. Memory is pairsafe's own, without mpv's. What is read for a seek
includes the frames that come back from mpv, so it is an upper bound.
"""

import argparse
import json
import os
import re
import shlex
import statistics
import subprocess
import tempfile
from pathlib import Path

from pictures import PROMPT, Terminal, open_safe
from usage import peak_memory, reset_peak_memory

MIB = 1 << 20
BLOCK = "▄".encode()
END_KEY = "\x1b[F"


def write_video(path: Path, mebibytes: int) -> None:
    """1080p H.264 at 20 Mbit/s, with its index at the end, as a phone writes it."""
    clip, ffmpeg = path.with_name("clip.mp4"), ["ffmpeg", "-nostdin", "-loglevel", "error"]
    source = ["-f", "lavfi", "-i", "testsrc2=size=1920x1080:rate=30:duration=2,noise=alls=12:allf=t"]
    subprocess.run([*ffmpeg, *source, "-preset", "ultrafast", "-b:v", "20M", "-g", "30", clip], check=True)
    repeats = str(mebibytes * MIB // clip.stat().st_size)
    subprocess.run([*ffmpeg, "-stream_loop", repeats, "-i", clip, "-c", "copy", path], check=True)


def bytes_read(terminal: Terminal) -> int:
    return int(Path(f"/proc/{terminal.process}/io").read_text().partition("rchar:")[2].split()[0])


def play(terminal: Terminal) -> tuple[float, int]:
    """Seconds to the first frame, and bytes read for a seek to the end."""
    seconds = terminal.wait("view video.mp4\r", BLOCK)
    terminal.wait("", b"playing 0:03")
    terminal.wait(" ", b"paused")
    before = bytes_read(terminal)
    terminal.time(END_KEY, lambda data: re.search(rb"paused (?!0:0)", data) is not None)
    terminal.wait(" ", BLOCK)
    read = bytes_read(terminal) - before
    terminal.wait("q", PROMPT)
    return seconds, read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("--mebibytes", type=int, default=2048)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        video = Path(name) / "video.mp4"
        write_video(video, options.mebibytes)
        with open_safe(options.program.resolve(), Path(name)) as terminal:
            terminal.wait(f"add {shlex.quote(str(video))}\rsync\r", b"hold the same items")
            # The peak so far is that of the passphrase's hash.
            reset_peak_memory(terminal.process)
            runs = [play(terminal) for _ in range(options.runs)]
            line = {
                "benchmark": "video",
                "video_mib": video.stat().st_size // MIB,
                "median_s": round(statistics.median(seconds for seconds, _ in runs), 3),
                "worst_s": round(max(seconds for seconds, _ in runs), 3),
                "peak_memory_mib": round(peak_memory(terminal.process) / MIB, 1),
                "seek_read_mib": round(max(read for _, read in runs) / MIB, 1),
                "load": round(os.getloadavg()[0], 1),
            }
            print(json.dumps(line))


if __name__ == "__main__":
    main()
