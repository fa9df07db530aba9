"""What each command does with its arguments."""

import getpass
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from . import partners, records, terminal
from .backup import Backup
from .channel import Left
from .destination import Destination
from .encoding import Role
from .errors import Damage, Failure, Malformed, Refused, Usage
from .handshake import Intent
from .home import Home, locked
from .items import Item
from .keys import SafeKeys, normal_passphrase
from .names import by_name, renamed
from .opening import Opening, same_name
from .peer import Route, meeting
from .rescue import Rescue, Source, shared_safes
from .state import Kind, Relation, Rules, Standing
from .visit import Visit


def unlock_home(path: Path, file: Path | None) -> Home:
    return Home.unlock(path, lambda: normal_passphrase(terminal.secret(file, f"Passphrase for {path}: ")))


def unguarded_home(path: Path, file: Path | None) -> Home:
    home = unlock_home(path, file)
    if home.root.has_pin or home.root.is_fresh:
        raise Usage(f"{path} has guards that this program does not enforce, so it meets nobody from there.")
    return home


def unlock_source(path: Path, file: Path | None) -> Source:
    if path.is_file():
        return Backup(path, lambda what: terminal.secret(file, f"{what} for {path}: "))
    return unlock_home(path, file)


def rescues(arguments: Namespace) -> Iterator[tuple[str, Rescue]]:
    """Goes on past damage, and fails at the end if there was any."""
    for path in arguments.first, arguments.second:
        if not (path.is_file() or path.is_dir()):
            raise Usage(f"{path} is neither a home nor a backup file.")
    first = unlock_source(arguments.first, arguments.first_secret)
    second = unlock_source(arguments.second, arguments.second_secret)
    shared = shared_safes(first, second)
    if arguments.safe:
        shared = [sides for sides in shared if any(same_name(safe.name, arguments.safe) for _, safe in sides)]
    if not shared:
        named = f" named {arguments.safe}" if arguments.safe else ""
        raise Failure(f"{first.path} and {second.path} share no safe{named}.")
    failures: list[Failure] = []

    def report(failure: Failure) -> None:
        failures.append(failure)
        terminal.tell(str(failure))

    for sides in shared:
        name = sides[0][1].name
        try:
            yield name, Rescue(*sides, report)
        except Damage as damage:
            report(Damage(f"{name} does not open. {damage}"))
    if any(isinstance(failure, Damage) for failure in failures):
        raise Damage("Not everything could be read; see above. Another copy of either side may have the rest.")
    if failures:
        raise Failure("Not everything could be read; see above. Nothing is damaged, so try on a newer system.")


def list_items(arguments: Namespace) -> None:
    for _safe, rescue in rescues(arguments):
        for name, (_, item) in rescue.items.items():
            terminal.show(f"{item.listing.size:>13,}  {terminal.shown(name)}")


def decrypt(arguments: Namespace) -> None:
    destination = Destination(arguments.destination)
    for safe, rescue in rescues(arguments):
        terminal.show(f"{safe}: decrypted {rescue.write(destination):,} of {len(rescue.items):,} items.")


def route(arguments: Namespace) -> Route:
    host, _, port = (arguments.listen or arguments.connect).rpartition(":")
    if not (host and port.isdecimal() and 0 < int(port) < 65536):
        raise Usage("An address is HOST:PORT, as in 127.0.0.1:4000 or [::1]:4000.")
    return Route(host.strip("[]"), int(port), Role.RESPONDER if arguments.listen else Role.INITIATOR, arguments.timeout)


def checked_name(name: str) -> str:
    if not (name.isprintable() and 0 < len(name.encode()) <= 100):
        raise Usage("A name is printable text of 1 to 100 bytes.")
    return name


def pair(arguments: Namespace) -> None:
    path, way, name = arguments.home, route(arguments), checked_name(arguments.name or getpass.getuser())
    path.mkdir(parents=True, exist_ok=True)
    if not (path / "key").exists() and any(file.name != "lock" for file in path.iterdir()):
        raise Usage(f"{path} is in use. Name a new or empty folder.")
    with locked(path):
        if (path / "key").exists():
            home = unguarded_home(path, arguments.passphrase_file)
        else:
            home = Home.set_up(path, name, terminal.new_passphrase(arguments.passphrase_file))
        if home.state.partners:
            raise Usage(f"{path} has a partner already, and this program keeps one to a home. Name a new folder.")
        with meeting(way, Intent.PAIR) as peer:
            terminal.show(f"Paired with {partners.pair(peer, home).name}.")


@contextmanager
def paired_home(arguments: Namespace) -> Iterator[Home]:
    home = unguarded_home(arguments.home, arguments.passphrase_file)
    with locked(arguments.home):
        home.reload()
        state = home.state
        if len(state.partners) != 1 or state.partners[0].relation == Relation.LEAVING or state.moving_to:
            raise Usage(f"This program needs a home that has one partner and is not moving; {home.path} is none.")
        yield home


def stay(arguments: Namespace, home: Home, unlock: Callable[[Opening], SafeKeys]) -> None:
    partner = home.state.partners[0]
    destination = Destination(arguments.export) if arguments.export else None
    with meeting(route(arguments), Intent.MEET) as peer:
        partners.recognise(peer, home, partner)
        keys = unlock(Opening(peer, home, partner))
        visit = Visit(peer, home, keys)
        terminal.show(f"{keys.safe.name} is open with {partner.name}.")
        if destination:
            visit.run(until=lambda: visit.sync.is_idle)
            export(visit, keys, destination)
        else:
            with suppress(Left):
                visit.run(until=lambda: False)
    terminal.show(f"Locked. Items held: {sum(not records.is_record(member) for member in visit.sync.held):,}.")


def export(visit: Visit, keys: SafeKeys, destination: Destination) -> None:
    held = visit.sync.held
    counting = records.counting(filter(records.is_record, held))

    def payload(item: bytes, kind: int) -> bytes | None:
        record = counting.get(records.place(item, kind))
        return records.payload(record, item, held[record], keys) if record else None

    try:
        kept = [item for item in held if not records.is_record(item) and payload(item, records.TRASH) != b"\1"]
        named = by_name([renamed(Item.open(item, held[item], keys), payload(item, records.NAME)) for item in kept])
    except Malformed as reason:
        raise Damage(f'An item is damaged: {reason}. Run "verify --repair" in pairsafe.') from None
    items = list(named.values())
    if items:
        visit.ask_to_export(items)
    for index, (name, item) in enumerate(named.items()):
        key = visit.content_key(items[index:])
        try:
            destination.write(name, item.content(key), item.listing.modified_nanoseconds)
        except Malformed as reason:
            raise Damage(f'{terminal.shown(name)} is damaged: {reason}. Run "verify --repair" in pairsafe.') from None


def create(arguments: Namespace) -> None:
    name = checked_name(arguments.safe)
    rules = Rules(Kind.STRICT if arguments.strict else Kind.STANDARD, always_words=arguments.always_words)
    with paired_home(arguments) as home:
        if any(same_name(safe.name, name) for safe in home.safes):
            raise Usage(f"{name} exists already. Open it, or choose another name.")
        stay(arguments, home, lambda opening: opening.create(name, rules))


def open_safe(arguments: Namespace) -> None:
    with paired_home(arguments) as home:
        safe = next((safe for safe in home.safes if same_name(safe.name, arguments.safe)), None)
        if not safe or safe.standing == Standing.ARRIVING:
            raise Usage(f"{home.path} has no whole safe named {arguments.safe}.")
        if safe.is_nearby:
            raise Refused(f"{safe.name} opens only nearby, which this program cannot check. Open it with pairsafe.")
        stay(arguments, home, lambda opening: opening.open(safe))
