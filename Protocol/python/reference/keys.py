"""keys.md, "Keys" in strict.md, and "Proofs" in extended.md."""

import unicodedata
from dataclasses import dataclass, field

from .encoding import Role, label, u8, u32
from .errors import Usage, require
from .primitives import ed25519_public, equal, hkdf, hmac, unseal, x25519_public, xor
from .state import Epoch, Safe

NO_ITEM = bytes(16)
PASSPHRASE_INPUT_LIMIT = 8192


def normal_passphrase(typed: bytes) -> bytes:
    if len(typed) > PASSPHRASE_INPUT_LIMIT:
        raise Usage("That is too long for a passphrase.")
    try:
        text = typed.decode("utf-16" if typed[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig").strip(" \t\r\n")
    except UnicodeDecodeError:
        raise Usage("A passphrase must be text, in UTF-8 or UTF-16.") from None
    passphrase = unicodedata.normalize("NFC", text).encode()
    if not 0 < len(passphrase) <= 1024 or any(character in text for character in "\0\r\n"):
        raise Usage("A passphrase is one line of 1 to 1,024 bytes.")
    return passphrase


class MachineKeys:
    def __init__(self, root: bytes) -> None:
        self.identity = hkdf(root, b"", label("identity-key"))
        self.share = hkdf(root, b"", label("share-key"))
        self.metadata = hkdf(root, b"", label("metadata"))
        self.folder = hkdf(root, b"", label("folder"))[:16].hex()

    def ledger(self, safe: bytes, is_inbox: bool = False) -> bytes:
        return hkdf(self.metadata, safe, label("inbox" if is_inbox else "ledger"))


def handover(static: bytes) -> bytes:
    return hkdf(static, b"", label("handover"))


def proof(static: bytes, transcript: bytes, role: Role) -> bytes:
    return hmac(hkdf(static, transcript, label("identity")), u8(role))


def extended_proof(agreed: bytes, handover: bytes, transcript: bytes, role: Role) -> bytes:
    """From what the sender's identity key and the receiver's fresh key agree on."""
    return hmac(hkdf(agreed + handover, transcript, label("extended-identity")), u8(role))


def token(handover: bytes, transcript: bytes, role: Role) -> bytes:
    return hmac(hkdf(handover, transcript, label("token")), u8(role))


def discovery_tag(handover: bytes, instance: bytes) -> bytes:
    return hmac(hkdf(handover, b"", label("tag")), instance)[:8]


def holder_key(half: bytes, safe: bytes) -> bytes:
    return hkdf(half, safe, label("holder"))


def drop_key(half: bytes, safe: bytes) -> bytes:
    return hkdf(half, safe, label("drop"))


def drop_kem_seed(half: bytes, safe: bytes) -> bytes:
    return hkdf(half, safe, label("drop-kem"), 64)


def half_keys(half: bytes, safe: bytes) -> bytes:
    return ed25519_public(holder_key(half, safe)) + x25519_public(drop_key(half, safe))


def check(key: bytes) -> bytes:
    return hmac(key, label("kcv"))


def part(half: bytes, purpose: str, safe: bytes, epoch: int, item: bytes) -> bytes:
    return hmac(half, label(purpose) + safe + u32(epoch) + item)


def joined(first: bytes, second: bytes, purpose: str, item: bytes) -> bytes:
    return hkdf(xor(first, second), item, label(purpose))


def contribution(safe: Safe, epoch: int, half: bytes) -> bytes:
    """What a side gives to open a safe: its half, or in a strict safe its opening part."""
    return part(half, "opening", safe.id, epoch, NO_ITEM) if safe.rules.is_strict else half


def safe_key(safe: Safe, first: bytes, second: bytes) -> bytes:
    """K, or a strict safe's opening key, from both contributions."""
    return joined(first, second, "opening", NO_ITEM) if safe.rules.is_strict else xor(first, second)


def earlier(key: bytes, sealed: list[bytes]) -> list[bytes]:
    wrapper = hkdf(key, b"", label("earlier"))
    return [unseal(wrapper, u32(number), secret) for number, secret in enumerate(sealed)]


@dataclass
class SafeKeys:
    """What one side knows of an open safe. Both lists are indexed by epoch; only a strict safe has halves."""

    safe: Safe
    keys: list[bytes] = field(repr=False)
    halves: list[bytes] = field(repr=False)

    @classmethod
    def unlock(cls, safe: Safe, epoch: Epoch, half: bytes, their_contribution: bytes) -> "SafeKeys":
        key = safe_key(safe, contribution(safe, epoch.number, half), their_contribution)
        require(equal(check(key), epoch.check), "the halves do not give the safe's key")
        halves = [*earlier(key, epoch.earlier_halves), half] if safe.rules.is_strict else []
        return cls(safe, [*earlier(key, epoch.earlier_keys), key], halves)

    def _known(self, epoch: int) -> int:
        require(epoch < len(self.keys), f"it needs the keys of a later rekey (epoch {epoch})")
        return epoch

    def lists_key(self, epoch: int) -> bytes:
        return hkdf(self.keys[self._known(epoch)], self.safe.id, label("list"))

    def list_key(self, epoch: int, item: bytes) -> bytes:
        return hkdf(self.lists_key(epoch), item, label("list"))

    def item_part(self, epoch: int, item: bytes) -> bytes:
        return part(self.halves[self._known(epoch)], "item", self.safe.id, epoch, item)

    def standard_content_key(self, epoch: int, item: bytes) -> bytes:
        return hkdf(self.keys[self._known(epoch)], item, label("item"))

    def strict_content_key(self, epoch: int, item: bytes, their_part: bytes) -> bytes:
        return joined(self.item_part(epoch, item), their_part, "item", item)
