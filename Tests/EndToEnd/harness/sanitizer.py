"""Running the tests against a program that was built with AddressSanitizer, as "make sanitize" does."""

import functools
from pathlib import Path

REPORT = "sanitizer-report"


@functools.cache
def is_sanitized(program):
    return b"__asan_init" in Path(program).read_bytes()


def environment(program, folder):
    """Reports go to files, since a test may expect a failure. The leak check cannot trace an undumpable program."""
    options = f"log_path='{folder / REPORT}':detect_leaks=0:quarantine_size_mb=16"
    return {"ASAN_OPTIONS": options} if is_sanitized(program) else {}


def reports(folder):
    return "".join(path.read_text(errors="replace") for path in folder.glob(f"{REPORT}.*"))
