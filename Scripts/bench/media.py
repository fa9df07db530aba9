"""Pictures and video. Their scripts also run alone; here they get a test host and a place in the table."""

import json
import sys
from pathlib import Path
from typing import Any

import report
from samples import MIB, size_text
from workbench import Bench


def results(bench: Bench, name: str, *options: str) -> list[dict[str, Any]]:
    script = Path(__file__).with_name(name)
    if not script.exists():
        report.line(script.stem, f"skipped: there is no {name}")
        return []
    with bench.scratch() as folder:
        python = ("env", f"TMPDIR={folder}", sys.executable, "-B")
        output = bench.hosts[0].run(*python, script, bench.program, "--runs", str(bench.runs), *options)
    return [json.loads(line) for line in output.splitlines()]


def pictures(bench: Bench) -> None:
    photos = max(1, 10_000 // bench.divisor)
    for result in results(bench, "pictures.py", "--photos", str(photos)):
        work = f"{result['benchmark']} ({result['terminal']}, {photos:,} photos)"
        report.row(work, [result["median_s"]])


def thumbnails(bench: Bench) -> None:
    photos = max(1, 1000 // bench.divisor)
    for result in results(bench, "thumbnails.py", "--photos", str(photos)):
        work = f"thumbnails and dates of {photos:,} photos of 12 megapixels"
        report.row(work, [result["own_s"]], {"vipsthumbnail": [result["vips_s"]]})


def video(bench: Bench) -> None:
    # The script plays for some seconds and then seeks, which a shorter video would not allow.
    mebibytes = max(64, 2048 // bench.divisor)
    for result in results(bench, "video.py", "--mebibytes", str(mebibytes)):
        work = f"play a video of {size_text(result['video_mib'] * MIB)}"
        report.row(f"{work}: first frame", [result["median_s"]])
        report.row(f"memory: {work}", [result["peak_memory_mib"] * MIB], unit=size_text)


def window(bench: Bench) -> None:
    photos = max(100, 50_000 // bench.divisor)
    for result in results(bench, "window.py", "--photos", str(photos)):
        report.row(f"window: first screen of {photos:,} photos", [result["first_screen_s"]])
        report.row("window: the next photo", [result["next_photo_s"]])
        report.row("window: longest busy spell while scrolling", [result["longest_stall_s"]])
        report.row("memory: the window, after scrolling", [result["window_mib"] * MIB], unit=size_text)
