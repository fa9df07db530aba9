"""The secrets of a home that a test made, derived from its files and passphrase as Protocol/ describes."""

import hmac
import struct

from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from nacl.public import PrivateKey, SealedBox
from nacl.pwhash import argon2id

PREFIX_SIZE = 10


def label(name):
    return f"pairsafe.{name}.v1".encode()


def derive(material, salt, name, size=32):
    return HKDF(SHA256(), size, salt, label(name)).derive(material)


def unseal(key, header, envelope):
    return ChaCha20Poly1305(key).decrypt(envelope[:12], envelope[12:], header)


class HomeKeys:
    """For a home with one safe that has never been rekeyed."""

    def __init__(self, machine):
        self.passphrase = machine.passphrase.encode()
        file = (machine.home / "key").read_bytes()
        header, slot = file[:35], file[35:95]
        kibibytes, passes = struct.unpack_from(">II", header, PREFIX_SIZE)
        self.wrapping = argon2id.kdf(32, self.passphrase, header[-16:], passes, kibibytes * 1024)
        self.root = unseal(self.wrapping, header + b"\0", slot)
        self.share = derive(self.root, b"", "share-key")

        [half_file] = machine.halves()
        self.safe = bytes.fromhex(half_file.parent.name)
        self.half = SealedBox(PrivateKey(self.share)).decrypt(half_file.read_bytes()[PREFIX_SIZE:])[-32:]

        state = (half_file.parents[2] / "state").read_bytes()
        self._state = unseal(derive(self.root, b"", "metadata"), state[:PREFIX_SIZE], state[PREFIX_SIZE:])

    def safe_key(self, partner):
        key = bytes(own ^ theirs for own, theirs in zip(self.half, partner.half, strict=True))
        assert hmac.digest(key, label("kcv"), "sha256") in self._state, "this is not the key that the program uses"
        return key
