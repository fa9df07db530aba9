"""What one side has of a safe, before any of it is decrypted."""

from dataclasses import dataclass, field
from enum import Enum

from .items import Stored


class Folder(Enum):
    """A safe has two sets, stored alike."""

    SAFE = "."
    INBOX = "inbox"


@dataclass
class Contents:
    stored: dict[bytes, Stored] = field(default_factory=dict)
    removed: set[bytes] = field(default_factory=set)
    # Items that this side has heard of, whether or not their bytes are here.
    known: set[bytes] = field(default_factory=set)
    damage: str | None = None
