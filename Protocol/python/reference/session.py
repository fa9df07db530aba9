"""What a handshake gives: "Results" in handshake.md and extended.md."""

from collections.abc import Iterable

from . import keys
from .encoding import Role, label
from .errors import require
from .primitives import hkdf, sha256, x25519
from .state import Protection

HELLO_SIZE = 27
KEY_SIZE = 32


class Session:
    def __init__(
        self, role: Role, secret: bytes, messages: tuple[bytes, bytes, bytes], kem_secret: bytes = b""
    ) -> None:
        """From one's own fresh X25519 secret, the three messages, and the ML-KEM secret of a hybrid handshake."""
        first, second, third = messages
        commit, responder_key = first[HELLO_SIZE:], second[HELLO_SIZE : HELLO_SIZE + KEY_SIZE]
        initiator_key, additions = third[:KEY_SIZE], second[HELLO_SIZE + KEY_SIZE :] + third[KEY_SIZE:]
        require(sha256(initiator_key) == commit, "its key is not the one that it committed to")
        require(initiator_key != responder_key, "it sent our own key back")
        self.role = role
        self.protection = (
            Protection.HYBRID if kem_secret else Protection.EXTENDED if additions else Protection.CLASSICAL
        )
        self._secret = secret
        self._their_key = responder_key if role == Role.INITIATOR else initiator_key
        self._transcript = b"".join(sorted([initiator_key, responder_key])) + commit
        self._transcript += first[:HELLO_SIZE] + second[:HELLO_SIZE]
        self.hash = sha256(self._transcript + additions)
        shared, form = kem_secret + x25519(secret, self._their_key), "extended-" if additions else ""
        self._frame_keys = hkdf(shared, self.hash, label(f"{form}session"), 64)
        self.carry_key = hkdf(shared, self.hash, label(f"{form}carry"))

    @property
    def is_extended(self) -> bool:
        return self.protection > Protection.CLASSICAL

    @property
    def words_digest(self) -> bytes:
        """Only for a classical handshake: in an extended one the initiator could have searched for it."""
        return sha256(self._transcript + label("sas"))

    @property
    def new_safe_id(self) -> bytes:
        return sha256(self.hash + label("safe"))[:16]

    def frame_key(self, sender: Role) -> bytes:
        return self._frame_keys[:32] if sender == Role.INITIATOR else self._frame_keys[32:]

    def proof(self, sender: Role, identity_secret: bytes, their_identity: bytes, handover: bytes) -> bytes:
        """Ours to send, or the one to expect."""
        if not self.is_extended:
            return keys.proof(x25519(identity_secret, their_identity), self.hash, sender)
        if sender == self.role:
            return keys.extended_proof(x25519(identity_secret, self._their_key), handover, self.hash, sender)
        return keys.extended_proof(x25519(self._secret, their_identity), handover, self.hash, sender)

    def link_carry_key(self, handovers: Iterable[bytes]) -> None:
        """Mixes in the handover secrets of the shared links."""
        if self.is_extended:
            for handover in sorted(set(handovers), key=lambda each: keys.token(each, self.hash, Role.INITIATOR)):
                self.carry_key = hkdf(self.carry_key + handover, self.hash, label("linked-carry"))
