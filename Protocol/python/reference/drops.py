"""inbox.md, "A drop"."""

from dataclasses import replace

from . import mlkem
from .encoding import Role, label
from .errors import Malformed, require
from .items import CHECKSUM_SIZE, Stored
from .keys import SafeKeys, drop_kem_seed, drop_key
from .primitives import SEALED_KEY_SIZE, hkdf, unbox, unseal, verify, xor
from .state import Epoch, Kind, Rules, Safe

BOX_SIZE = 128
SEAL_SIZE = 2 * BOX_SIZE + 64


def drop_keys(drop: bytes, stored: Stored, safe: Safe, epoch: Epoch, halves: dict[Role, bytes]) -> SafeKeys:
    """The keys under which the drop reads as an item."""
    start = stored.size - CHECKSUM_SIZE - SEAL_SIZE
    require(start > 0, "it is cut short")
    seal = stored.read(start, SEAL_SIZE)
    require(len(seal) == SEAL_SIZE, "it is cut short")
    boxes = {Role.INITIATOR: seal[:BOX_SIZE], Role.RESPONDER: seal[BOX_SIZE : 2 * BOX_SIZE]}
    context = label("drop") + safe.id + drop
    dropper = Role.RESPONDER if drop[-1] & 1 else Role.INITIATOR
    holder = (epoch.own_keys if dropper == safe.side else epoch.their_keys)[:32]
    signed, signature = context + epoch.tag + seal[: 2 * BOX_SIZE], seal[2 * BOX_SIZE :]

    def unboxed(side: Role) -> bytes:
        plaintext = unbox(drop_key(halves[side], safe.id), boxes[side])
        require(plaintext[:-32] == context, "its share belongs to another drop")
        return plaintext[-32:]

    def own_share() -> bytes:
        try:
            return unseal(hkdf(halves[dropper], safe.id, label("own-share")), context, boxes[dropper][:SEALED_KEY_SIZE])
        except Malformed:
            # Release 1 made both boxes alike.
            return unboxed(dropper)

    def mask() -> bytes:
        """Only the signature tells whether a ciphertext stands before the seal."""
        try:
            verify(holder, signed, signature)
        except Malformed:
            ciphertext = stored.read(max(0, start - mlkem.CIPHERTEXT_SIZE), mlkem.CIPHERTEXT_SIZE)
            verify(holder, signed + ciphertext, signature)
            secret = mlkem.decapsulate(drop_kem_seed(halves[dropper.other], safe.id), ciphertext)
            return hkdf(secret, context, label("drop-mask"))
        return bytes(32)

    key = xor(xor(mask(), unboxed(dropper.other)), own_share())
    return SafeKeys(replace(safe, rules=Rules(Kind.STANDARD)), [key], [])
