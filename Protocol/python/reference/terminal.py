"""Secrets and answers in, text out."""

import getpass
import os
import sys
from pathlib import Path

from . import disk
from .errors import Usage
from .keys import normal_passphrase

SECRET_LIMIT = 1 << 16


def shown(text: str | bytes) -> str:
    """A name may come from the partner, so nothing in it may steer the terminal."""
    decoded = text.decode(errors="backslashreplace") if isinstance(text, bytes) else text
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in decoded)


def show(result: str) -> None:
    print(shown(result), flush=True)


def tell(message: str) -> None:
    print(shown(message), file=sys.stderr, flush=True)


def secret(file: Path | None, question: str) -> bytes:
    if file:
        return disk.read_start(file, SECRET_LIMIT)
    try:
        # Without a terminal, getpass would read standard input and might echo it.
        os.close(os.open("/dev/tty", os.O_RDWR))
        return os.fsencode(getpass.getpass(shown(question)))
    except (OSError, EOFError):
        raise Usage("No secret was typed. Run this at a terminal, or name a file that holds it; see --help.") from None


def new_passphrase(file: Path | None) -> bytes:
    passphrase = normal_passphrase(secret(file, "Choose a passphrase: "))
    if not file and passphrase != normal_passphrase(secret(None, "Type it again: ")):
        raise Usage("The two differ, so nothing was set up.")
    return passphrase


def words_match(words: list[str]) -> bool:
    show("Say these words aloud. Both screens must show: " + " ".join(words))
    print("Do they match? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
