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
        report.row(work, [result["median_s"]], at_most=0.3)


def video(bench: Bench) -> None:
    # The script plays for some seconds and then seeks, which a shorter video would not allow.
    mebibytes = max(64, 2048 // bench.divisor)
    for result in results(bench, "video.py", "--mebibytes", str(mebibytes)):
        work = f"play a video of {size_text(result['video_mib'] * MIB)}"
        report.row(f"{work}: first frame", [result["median_s"]], at_most=1.0)
        report.row(f"memory: {work}", [result["peak_memory_mib"] * MIB], unit=size_text, at_most=100 * MIB)
