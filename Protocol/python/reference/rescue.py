"""Opens safes from both sides' files, with no network, and changes none of them."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from . import records, terminal
from .backup import Backup
from .contents import Contents, Folder
from .destination import Destination
from .drops import drop_keys
from .errors import Damage, Failure, Malformed, Unsupported
from .home import Home
from .items import Item, Stored
from .keys import SafeKeys, contribution
from .names import by_name, renamed
from .state import Safe

Source = Home | Backup
# A source, with its own record of a safe.
Side = tuple[Source, Safe]


def shared_safes(first: Source, second: Source) -> list[tuple[Side, Side]]:
    theirs = {safe.id: safe for safe in second.safes}
    return [((first, safe), (second, theirs[safe.id])) for safe in first.safes if safe.id in theirs]


class BothHalves:
    """Of the highest epoch for which both can be read."""

    def __init__(self, first: Side, second: Side) -> None:
        (source, safe), (other_source, other_safe) = first, second
        if safe.side == other_safe.side:
            raise Damage("Both have the same person's half. It takes one from each of the two people.")
        failure = "One half is from before a rekey, and the other from after it. Try a newer copy."
        others = {epoch.tag: epoch for epoch in other_safe.epochs}
        for epoch in sorted(safe.epochs, key=lambda epoch: epoch.rank, reverse=True):
            if other_epoch := others.get(epoch.tag):
                try:
                    half, other_half = source.half(safe, epoch), other_source.half(other_safe, other_epoch)
                    own_part, other_part = (contribution(safe, epoch.number, each) for each in (half, other_half))
                    self.keys = SafeKeys.unlock(safe, epoch, half, other_part)
                    self._other_keys = SafeKeys.unlock(other_safe, other_epoch, other_half, own_part)
                except (Damage, Malformed) as reason:
                    failure = str(reason)
                    continue
                self._epoch = epoch
                self._halves = {safe.side: half, other_safe.side: other_half}
                return
        raise Damage(failure)

    def open(self, folder: Folder, item: bytes, stored: Stored) -> tuple[Item, Iterator[bytes]]:
        keys = self.keys
        if folder == Folder.INBOX:
            keys = drop_keys(item, stored, keys.safe, self._epoch, self._halves)
        opened = Item.open(item, stored, keys)
        if keys.safe.rules.is_strict:
            key = keys.strict_content_key(opened.epoch, item, self._other_keys.item_part(opened.epoch, item))
        else:
            key = keys.standard_content_key(opened.epoch, item)
        return opened, opened.content(key)


class Rescue:
    """One safe: all that either side holds and neither has removed, from whichever copy is whole."""

    def __init__(self, first: Side, second: Side, report: Callable[[Failure], None]) -> None:
        self._halves = BothHalves(first, second)
        self._report = report
        self._name = first[1].name.replace("/", "_")
        self._sides: dict[Folder, list[Contents]] = {
            folder: [source.contents(safe, folder) for source, safe in (first, second)] for folder in Folder
        }
        for damage in sorted({side.damage for sides in self._sides.values() for side in sides if side.damage}):
            self._report_loss(damage)
        # The records of each place, the highest first.
        self._records: dict[bytes, list[bytes]] = {}
        for member in reversed(self._members(Folder.SAFE)):
            if records.is_record(member) and self._copies(Folder.SAFE, member):
                self._records.setdefault(member[:12], []).append(member)

        kept: list[Item] = []
        trashed: list[Item] = []
        for item in self._opened(Folder.SAFE):
            is_trashed = self._payload(item, records.TRASH) == b"\1"
            (trashed if is_trashed else kept).append(renamed(item, self._payload(item, records.NAME)))
        self.items: dict[bytes, tuple[Folder, Item]] = {}
        for suffix, folder, items in [
            ("", Folder.SAFE, kept),
            (" (trash)", Folder.SAFE, trashed),
            (" (inbox)", Folder.INBOX, list(self._opened(Folder.INBOX))),
        ]:
            top = f"{self._name}{suffix}/".encode()
            self.items |= {top + name: (folder, item) for name, item in by_name(items).items()}

    def _report_loss(self, message: str) -> None:
        self._report(Damage(message))

    def _members(self, folder: Folder) -> list[bytes]:
        members = {member for side in self._sides[folder] for member in side.known | side.stored.keys()}
        return sorted(members.difference(*(side.removed for side in self._sides[folder])))

    def _copies(self, folder: Folder, member: bytes) -> list[Stored]:
        return [side.stored[member] for side in self._sides[folder] if member in side.stored]

    def _opened(self, folder: Folder) -> Iterator[Item]:
        for item in self._members(folder):
            if records.is_record(item):
                continue
            failure = "neither side has its file"
            for stored in self._copies(folder, item):
                try:
                    yield self._halves.open(folder, item, stored)[0]
                    break
                except Unsupported as reason:
                    self._report(Unsupported(f"Drop {item.hex()} of {self._name} cannot be read here: {reason}."))
                    break
                except Malformed as reason:
                    failure = str(reason)
            else:
                self._report_loss(f"Item {item.hex()} of {self._name} is lost: {failure}.")

    def _payload(self, item: Item, kind: int) -> bytes | None:
        """From the highest record that opens, so that a stray file hides no real one."""
        for record in self._records.get(records.place(item.id, kind), []):
            for stored in self._copies(Folder.SAFE, record):
                with suppress(Malformed):
                    return records.payload(record, item.id, stored, self._halves.keys)
            self._report_loss(f"A change to {terminal.shown(item.listing.name)} is lost: its record is damaged.")
        return None

    def _write(self, name: bytes, destination: Destination) -> bool:
        folder, item = self.items[name]
        for stored in self._copies(folder, item.id):
            with suppress(Malformed):
                copy, content = self._halves.open(folder, item.id, stored)
                destination.write(name, content, copy.listing.modified_nanoseconds)
                return True
        self._report_loss(f"{terminal.shown(name)} is lost: every copy of it is damaged.")
        return False

    def write(self, destination: Destination) -> int:
        # The deepest go first, so that a folder keeps its name if a file has the same.
        return sum(self._write(name, destination) for name in sorted(self.items, key=lambda name: -name.count(b"/")))
