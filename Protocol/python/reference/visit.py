"""While the safe is open: opening.md, and "Asking for parts" in strict.md."""

from collections.abc import Callable
from itertools import count

from .encoding import Reader, Role, label, listed, optional, u8, u32, u64
from .errors import Refused, require
from .home import Home
from .items import Item
from .keys import SafeKeys
from .peer import Message, Peer
from .primitives import seal, sha256, unseal
from .records import as_item_id
from .state import sealed_key
from .sync import Sync

EXPORT = 1
READ = 5
PARTS_LIMIT = 4096


def new_item_id(transcript: bytes, adder: Role, counter: int) -> bytes:
    return as_item_id(sha256(transcript + u8(adder) + u64(counter) + label("item"))[:16])


def part_header(sender: Role, item: bytes) -> bytes:
    return u8(sender) + item + label("item")


class Visit:
    """Says no to every request, and serves no read, since it asks nobody and keeps no log."""

    def __init__(self, peer: Peer, home: Home, keys: SafeKeys) -> None:
        self._peer = peer
        self._home = home
        self._keys = keys
        self._rules = keys.safe.rules
        self._numbers = {Message.REQUEST: count(1), Message.WANT_PARTS: count(1)}
        self._answers: dict[Message, bytes] = {}
        self.sync = Sync(peer, home, keys.safe)
        self._handlers = self.sync.handlers | {
            Message.REQUEST: self._on_request,
            Message.REPLY: lambda reader: self._answers.update({Message.REQUEST: reader.rest()}),
            Message.WITHDRAW: Reader.u32,
            Message.ADDING: lambda reader: [reader.size() for _ in range(3)],
            Message.EXPORT_ALLOWED: self._on_export_allowed,
            Message.READ_LIMIT: self._on_read_limit,
        }
        if self._rules.is_strict:
            self._handlers[Message.WANT_PARTS] = self._on_want_parts
            self._handlers[Message.PARTS] = lambda reader: self._answers.update({Message.WANT_PARTS: reader.rest()})

    def run(self, until: Callable[[], object]) -> None:
        self.sync.advance()
        while not until():
            self._step()

    def _step(self) -> None:
        kind, reader = self._peer.receive()
        require(kind in self._handlers, f"it sent {kind.name} out of turn")
        reader.whole(self._handlers[kind])
        self.sync.advance()

    def _on_request(self, reader: Reader) -> None:
        self._peer.send(Message.REPLY, u32(reader.u32()) + u8(False))
        reader.rest()

    def _on_export_allowed(self, reader: Reader) -> None:
        self._rules.allows_export &= reader.flag()
        self._home.save()

    def _on_read_limit(self, reader: Reader) -> None:
        self._rules.read_limit = min(self._rules.read_limit, reader.u32())
        self._home.save()

    def _on_want_parts(self, reader: Reader) -> None:
        session, number, is_read = self._peer.session, reader.u32(), reader.flag()
        parts: list[bytes | None] = []
        if is_read:
            parts += [None] * len(reader.each(PARTS_LIMIT, lambda entry: entry.take(20)))
            reader.size()
        else:
            epoch, first, amount = reader.u32(), reader.size(), reader.size()
            require(amount <= PARTS_LIMIT, "it wants too many parts")
            self._peer.channel.check()
            for counter in range(first, first + amount):
                item = new_item_id(session.hash, session.role.other, counter)
                header = part_header(session.role, item)
                parts.append(seal(session.carry_key, header, self._keys.item_part(epoch, item)))
        self._peer.send(Message.PARTS, u32(number) + listed(map(optional, parts)))

    def _ask(self, kind: Message, body: bytes) -> Reader:
        number = u32(next(self._numbers[kind]))
        self._peer.send(kind, number + body)
        self.run(until=lambda: self._answers.get(kind, b"").startswith(number))
        return Reader(self._answers.pop(kind)[len(number) :])

    def _get_consent(self, request: bytes, items: list[Item]) -> None:
        if not self._ask(Message.REQUEST, request + listed(item.id for item in items[:5])).whole(Reader.flag):
            raise Refused("Your partner said no.")

    def ask_to_export(self, items: list[Item]) -> None:
        self._get_consent(u8(EXPORT) + u64(len(items)) + u64(sum(item.listing.size for item in items)), items)

    def content_key(self, remaining: list[Item]) -> bytes:
        """For the first of the items that an export has still to read."""
        item = remaining[0]
        while self._peer.channel.has_input:
            self._step()
        self._peer.channel.check()
        if not self._rules.allows_export:
            raise Refused("This safe forbids export.")
        if not self._rules.is_strict:
            return self._keys.standard_content_key(item.epoch, item.id)

        def ask() -> list[bytes | None]:
            request = u8(1) + listed([item.id + u32(item.epoch)]) + u64(len(remaining))
            answer = self._ask(Message.WANT_PARTS, request)
            return answer.whole(lambda parts: parts.each(1, lambda part: part.optional(sealed_key)))

        if not (parts := ask()):
            self._get_consent(u8(READ) + u64(len(remaining)), remaining)
            parts = ask()
        if not parts or not parts[0]:
            raise Refused("Your partner's machine refused the read.")
        session = self._peer.session
        their_part = unseal(session.carry_key, part_header(session.role.other, item.id), parts[0])
        return self._keys.strict_content_key(item.epoch, item.id, their_part)
