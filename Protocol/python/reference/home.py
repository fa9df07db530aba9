"""One machine's files: storage.md."""

import fcntl
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from . import disk
from .contents import Contents, Folder
from .encoding import Reader, label, prefix, u8, u32
from .errors import Failure, Usage, WrongSecret, require
from .items import Stored, StoredFile
from .keyfile import KeyFile, Root, new_key_file, no_attempts
from .keys import MachineKeys, half_keys
from .ledger import Ledger, Mark
from .primitives import box, seal, unbox, unseal, x25519_public
from .state import Epoch, Layout, Link, Safe, State

STATE = b"PSAFESTA"
HALF = b"PSAFEHLF"
STATE_LIMIT = 512 << 20


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with (path / "lock").open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Failure(f"Another command is using {path}. Let it finish first.") from None
        yield


class Home:
    def __init__(self, path: Path, root: Root) -> None:
        self.path = path
        self.root = root
        self.keys = MachineKeys(root.secret)
        self.state = State(root.name, [], [], [])

    @classmethod
    def unlock(cls, path: Path, passphrase: Callable[[], bytes]) -> "Home":
        if not (path / "key").exists():
            raise Usage(f"{path} has no file named key, so it is not a whole pairsafe home.")
        with disk.reading(path / "key"):
            key_file = KeyFile(disk.read_start(path / "key", 1 << 16))
        if key_file.is_bound_to_tpm:
            raise Failure(
                f"{path} is bound to its machine's TPM, which this program cannot use. "
                'Run "pairsafe tpm remove" on that machine, or give a backup in place of the home.'
            )
        secret = passphrase()
        with disk.reading(path / "key"):
            root = key_file.root(secret)
        if root is None:
            raise WrongSecret(f"Wrong passphrase for {path}.")
        home = cls(path, root)
        home.reload()
        return home

    @classmethod
    def set_up(cls, path: Path, name: str, passphrase: bytes) -> "Home":
        home = cls(path, Root(os.urandom(32), name))
        disk.write(path / "key.first", new_key_file(home.root, passphrase))
        disk.write(path / "attempts", no_attempts())
        disk.flush_folder(path)
        disk.make_folder(path / home.keys.folder)
        home.save()
        disk.rename(path / "key.first", path / "key")
        return home

    def reload(self) -> None:
        if self.root.is_fresh:
            return
        path = self.path / self.keys.folder / "state"
        with disk.reading(path):
            reader = Reader(disk.read_start(path, STATE_LIMIT))
            layout = Layout(reader.prefix(STATE, max(Layout)))
            self.state = State.read(Reader(unseal(self.keys.metadata, prefix(STATE, layout), reader.rest())), layout)

    def save(self) -> None:
        header = prefix(STATE, self.state.layout)
        disk.install(
            self.path / self.keys.folder / "state", header + seal(self.keys.metadata, header, bytes(self.state))
        )

    def handover(self, link: Link) -> bytes:
        return unseal(self.keys.metadata, label("handover"), link.sealed_handover)

    def folder(self, safe: Safe) -> Path:
        return self.path / self.keys.folder / "safes" / safe.id.hex()

    def half_file(self, safe: Safe, epoch: Epoch) -> Path:
        return self.folder(safe) / f"half-{epoch.number}-{epoch.tag.hex()}"

    def half(self, safe: Safe, epoch: Epoch) -> bytes:
        path = self.half_file(safe, epoch)
        with disk.reading(path):
            reader = Reader(disk.read_start(path, 1 << 10))
            reader.prefix(HALF)
            plaintext = unbox(self.keys.share, reader.rest())
            header, half = plaintext[:-32], plaintext[-32:]
            require(header == half_header(safe, epoch), "it belongs to another safe or epoch")
            require(half_keys(half, safe.id) == epoch.own_keys, "it holds another half")
            return half

    def store_half(self, safe: Safe, epoch: Epoch, half: bytes) -> None:
        disk.make_folder(self.folder(safe))
        boxed = box(x25519_public(self.keys.share), half_header(safe, epoch) + half)
        disk.install(self.half_file(safe, epoch), prefix(HALF) + boxed)

    def ledger(self, safe: Safe, folder: Folder = Folder.SAFE) -> Ledger:
        path = self.folder(safe) / folder.value / "ledger"
        with disk.reading(path):
            return Ledger(path, self.keys.ledger(safe.id, is_inbox=folder == Folder.INBOX))

    def files(self, safe: Safe, folder: Folder = Folder.SAFE) -> dict[bytes, Stored]:
        """The items and the records."""
        paths = (path for name in ("items", "records") for path in (self.folder(safe) / folder.value / name).glob("*"))
        return {bytes.fromhex(path.name): StoredFile(path) for path in paths if re.fullmatch("[0-9a-f]{32}", path.name)}

    @property
    def safes(self) -> list[Safe]:
        return self.state.safes

    def contents(self, safe: Safe, folder: Folder) -> Contents:
        ledger = self.ledger(safe, folder)
        contents = Contents(self.files(safe, folder), ledger.having(Mark.REMOVED), set(ledger.marks))
        if ledger.is_damaged:
            contents.damage = f"A ledger of {safe.name} in {self.path} is damaged, so removed items may show up."
        return contents


def half_header(safe: Safe, epoch: Epoch) -> bytes:
    return prefix(HALF) + safe.id + u8(safe.rules.kind) + u32(epoch.number)
