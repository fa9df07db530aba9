"""inbox.md, "A drop"."""

from dataclasses import replace

from .encoding import Role, label
from .errors import require
from .items import CHECKSUM_SIZE, Stored
from .keys import SafeKeys, drop_key
from .primitives import unbox, verify, xor
from .state import Epoch, Kind, Rules, Safe

BOX_SIZE = 128
SEAL_SIZE = 2 * BOX_SIZE + 64


def drop_keys(drop: bytes, stored: Stored, safe: Safe, epoch: Epoch, halves: dict[Role, bytes]) -> SafeKeys:
    """The keys under which the drop reads as an item."""
    start = stored.size - CHECKSUM_SIZE - SEAL_SIZE
    require(start > 0, "it is cut short")
    seal = stored.read(start, SEAL_SIZE)
    require(len(seal) == SEAL_SIZE, "it is cut short")
    boxes, signature = seal[: 2 * BOX_SIZE], seal[2 * BOX_SIZE :]
    context = label("drop") + safe.id + drop
    dropper = Role.RESPONDER if drop[-1] & 1 else Role.INITIATOR
    half_keys = epoch.own_keys if dropper == safe.side else epoch.their_keys
    verify(half_keys[:32], context + epoch.tag + boxes, signature)

    def share(side: Role, box: bytes) -> bytes:
        plaintext = unbox(drop_key(halves[side], safe.id), box)
        require(plaintext[:-32] == context, "its share belongs to another drop")
        return plaintext[-32:]

    key = xor(share(Role.INITIATOR, boxes[:BOX_SIZE]), share(Role.RESPONDER, boxes[BOX_SIZE:]))
    return SafeKeys(replace(safe, rules=Rules(Kind.STANDARD)), [key], [])
