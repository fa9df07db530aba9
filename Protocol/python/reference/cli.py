"""The command line."""

import os
import resource
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from . import commands, terminal
from .errors import Failure


def add_sources(command: ArgumentParser) -> None:
    command.add_argument("first", type=Path, metavar="FIRST", help="one person's home, or a backup of it")
    command.add_argument("second", type=Path, metavar="SECOND", help="the other person's")
    command.add_argument("--safe", metavar="NAME", help="only this safe")
    for which in "first", "second":
        explanation = f"read {which.upper()}'s passphrase, recovery code or cards from a file"
        command.add_argument(f"--{which}-secret", type=Path, metavar="FILE", help=explanation)


def add_meeting(command: ArgumentParser) -> None:
    command.add_argument("--home", type=Path, required=True, metavar="DIR", help="this side's files")
    command.add_argument("--passphrase-file", type=Path, metavar="FILE", help="read the passphrase from a file")
    ways = command.add_mutually_exclusive_group(required=True)
    ways.add_argument("--listen", metavar="ADDRESS:PORT", help="wait to be dialled")
    ways.add_argument("--connect", metavar="HOST:PORT", help="dial until the timeout")
    command.add_argument("--timeout", type=seconds, default=120, metavar="SECONDS", help="120 by default")


def seconds(text: str) -> float:
    if not 0 < float(text) < 1e9:
        raise ValueError(text)
    return float(text)


def parser() -> ArgumentParser:
    top = ArgumentParser(description="Reads pairsafe's safes without pairsafe, and speaks its protocol.")
    subparsers = top.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, run: Callable[[Namespace], None], add_options: Callable[[ArgumentParser], None], summary: str
    ) -> ArgumentParser:
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(run=run)
        add_options(subparser)
        return subparser

    command("list", commands.list_items, add_sources, "List the safes that two homes or backups share.")
    decrypt = command("decrypt", commands.decrypt, add_sources, "Decrypt them into a folder.")
    decrypt.add_argument("destination", type=Path, metavar="DEST", help="a new or empty folder")

    pair = command("pair", commands.pair, add_meeting, "Make a home and pair it with a running pairsafe.")
    pair.add_argument("--name", help="your name; by default your login name")
    create = command("create", commands.create, add_meeting, "Make a safe with it, and take what it adds.")
    create.add_argument("--strict", action="store_true", help="as in pairsafe")
    create.add_argument("--always-words", action="store_true", help="as in pairsafe")
    create.set_defaults(export=None)
    opener = command("open", commands.open_safe, add_meeting, "Open a safe with it, and sync until it leaves.")
    opener.add_argument("--export", type=Path, metavar="DEST", help="ask to export everything, then lock")
    for subparser in create, opener:
        subparser.add_argument("safe", metavar="SAFE")
    return top


def main() -> int:
    os.umask(0o077)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    arguments = parser().parse_args()
    try:
        arguments.run(arguments)
    except Failure as failure:
        terminal.tell(str(failure))
        return failure.status
    except OSError as error:
        terminal.tell(f"{os.fsdecode(error.filename or 'Stopped')}: {error.strerror or error}.")
        return Failure.status
    except KeyboardInterrupt:
        terminal.tell("Interrupted.")
        return Failure.status
    return 0
