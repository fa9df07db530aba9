"""sync.md, for an open safe."""

import shutil
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from . import disk, records, terminal
from .encoding import Reader, listed, u64
from .entries import LIST_LIMIT, REMOVAL, Entries, Prefix, difference, encode_entries, fingerprint, read_entries
from .errors import Damage, Failure, Malformed, require
from .home import Home
from .items import StoredFile, passes_checksum
from .ledger import Mark
from .peer import Message, Peer
from .state import Safe

PIECE_SIZE = 32 << 10
KEPT_FREE = 64 << 20


@dataclass
class Want:
    item: bytes
    start: int
    end: int

    @classmethod
    def read(cls, reader: Reader) -> "Want":
        want = cls(reader.id(), reader.size(), reader.size())
        require(want.start < want.end, "it wants an empty range")
        return want

    def __bytes__(self) -> bytes:
        return self.item + u64(self.start) + u64(self.end)


class Sync:
    """Asks one question and wants one item at a time, which is slow and has few states."""

    def __init__(self, peer: Peer, home: Home, safe: Safe) -> None:
        self._peer = peer
        self._folder = home.folder(safe)
        self._ledger = home.ledger(safe)
        if self._ledger.is_damaged:
            raise Damage(f"The ledger of {safe.name} is damaged. Open the safe with pairsafe, which mends it.")
        self._entries: Entries = {member: stored.size for member, stored in home.files(safe).items()}
        self._entries |= dict.fromkeys(self._ledger.having(Mark.REMOVED), REMOVAL)
        self._drop_outdated_records()
        self._prefixes = [Prefix()]
        self._asked: Prefix | None = None
        self._lacking: Entries = {}
        self._wanted: Want | None = None
        self._to_serve: deque[Want] = deque()
        self._settles = 0
        self.handlers: dict[Message, Callable[[Reader], object]] = {
            Message.COMPARE: self._on_compare,
            Message.DIFFERENCE: self._on_difference,
            Message.ENTRIES: lambda reader: self._learn(read_entries(reader)),
            Message.WANT: self._on_want,
            Message.PIECE: self._on_piece,
            Message.LACKING: self._on_lacking,
            Message.SETTLE: self._on_settle,
            Message.EARLY: Reader.rest,
        }

    @property
    def is_idle(self) -> bool:
        return not (self._prefixes or self._asked or self._lacking or self._wanted)

    @property
    def held(self) -> dict[bytes, StoredFile]:
        return {item: self._file(item) for item, size in self._entries.items() if size != REMOVAL}

    def _file(self, item: bytes) -> StoredFile:
        return StoredFile(self._folder / ("records" if records.is_record(item) else "items") / item.hex())

    def _outdated_records(self, candidates: Entries) -> list[bytes]:
        """Those that a held record supersedes, or whose item is removed."""
        if not any(map(records.is_record, candidates)):
            return []
        highest = records.counting(filter(records.is_record, self.held))
        gone = {item[:8] for item, size in self._entries.items() if size == REMOVAL and not records.is_record(item)}
        held = (record for record, size in candidates.items() if size != REMOVAL and records.is_record(record))
        return [record for record in held if record[:8] in gone or record < highest.get(record[:12], record)]

    def _drop_outdated_records(self) -> None:
        for record in self._outdated_records(self._entries):
            self._file(record).path.unlink()
            del self._entries[record]

    def advance(self) -> None:
        """Sends whatever is due, until a message is waiting."""
        if self._prefixes and not self._asked:
            self._asked = self._prefixes.pop()
            self._peer.send(Message.COMPARE, bytes(self._asked) + fingerprint(self._asked.select(self._entries)))
        if self._lacking and not self._wanted:
            item, size = self._lacking.popitem()
            if shutil.disk_usage(self._folder).free < size + KEPT_FREE:
                raise Failure("The disk has no room for the next item. Free some space, then open the safe again.")
            (disk.make_folder(self._folder / "incoming") / item.hex()).write_bytes(b"")
            self._wanted = Want(item, 0, size)
            self._peer.send(Message.WANT, listed([bytes(self._wanted)]))
        while self._settles and self.is_idle:
            self._settles -= 1
            self._peer.send(Message.SETTLED, fingerprint(self._entries))
        while self._to_serve and not self._peer.channel.has_input:
            self._serve(self._to_serve[0])

    def _on_compare(self, reader: Reader) -> None:
        self._peer.send(Message.DIFFERENCE, difference(self._entries, Prefix.read(reader), reader.take(20)))

    def _on_difference(self, reader: Reader) -> None:
        asked, self._asked = self._asked, None
        if not asked:
            raise Malformed("it answered a question that was not asked")
        if not reader.flag():
            self._learn(read_entries(reader))
            return
        for branch in asked.branches():
            if reader.take(20) not in (fingerprint({}), fingerprint(branch.select(self._entries))):
                self._prefixes.append(branch)

    def _on_settle(self, reader: Reader) -> None:
        reader.take(20)
        self._settles += 1

    def _learn(self, entries: Entries) -> None:
        removals = {item: size for item, size in entries.items() if size == REMOVAL != self._entries.get(item)}
        for item in removals:
            (self._folder / "index" / item[:1].hex()).unlink(missing_ok=True)
        self._ledger.append(Mark.REMOVED, removals)
        self._entries |= removals
        for item in removals:
            self._lacking.pop(item, None)
            for path in self._folder.glob(f"*/{item.hex()}*"):
                path.unlink()
        if removals:
            self._drop_outdated_records()
        lacking = {item: size for item, size in entries.items() if item not in self._entries}
        for record in self._outdated_records(lacking):
            del lacking[record]
        self._ledger.append(Mark.NOTED, {item: lacking[item] for item in lacking.keys() - self._ledger.marks.keys()})
        self._lacking |= lacking
        if self._wanted:
            self._lacking.pop(self._wanted.item, None)

    def _on_want(self, reader: Reader) -> None:
        self._to_serve += reader.each(LIST_LIMIT, Want.read)
        require(len(self._to_serve) <= LIST_LIMIT, "it wants too much at once")

    def _serve(self, want: Want) -> None:
        try:
            piece = self._file(want.item).read(want.start, min(PIECE_SIZE, want.end - want.start))
        except Malformed:
            piece = b""
        self._peer.send(Message.PIECE if piece else Message.LACKING, want.item + piece)
        want.start += len(piece)
        if not piece or want.start == want.end:
            self._to_serve.popleft()

    def _answered(self, reader: Reader) -> Want:
        if not self._wanted or self._wanted.item != reader.id():
            raise Malformed("it served an item that was not wanted")
        return self._wanted

    def _on_lacking(self, reader: Reader) -> None:
        self._answered(reader)
        self._wanted = None

    def _on_piece(self, reader: Reader) -> None:
        want, piece = self._answered(reader), reader.rest()
        require(0 < len(piece) <= want.end - want.start, "a piece does not fit")
        staged = self._folder / "incoming" / want.item.hex()
        with staged.open("ab") as file:
            file.write(piece)
        want.start += len(piece)
        if want.start < want.end:
            return
        self._wanted = None
        if want.item in self._entries or self._outdated_records({want.item: want.end}):
            staged.unlink()
        elif StoredFile(staged).read(10, 16) != want.item or not passes_checksum(staged):
            terminal.tell(f"Item {want.item.hex()} arrived damaged, and was not kept.")
            staged.unlink()
        else:
            disk.write(staged, b"", "ab")
            disk.rename(staged, disk.make_folder(self._file(want.item).path.parent) / staged.name)
            self._ledger.append(Mark.HELD, {want.item: want.end})
            self._entries[want.item] = want.end
            if records.is_record(want.item):
                self._drop_outdated_records()
            self._peer.send(Message.ENTRIES, encode_entries({want.item: want.end}))
