"""The secrets of a home that a test made, derived from its files and passphrase as Protocol/ describes."""

import hashlib
import hmac
import os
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


def wrapping_key(machine, header):
    kibibytes, passes = struct.unpack_from(">II", header, PREFIX_SIZE)
    return argon2id.kdf(32, machine.passphrase.encode(), header[-16:], passes, kibibytes * 1024)


def set_cost(machine, kibibytes, passes):
    """Rewraps a plain key file. The program has no switch for this: it reads the cost from the file."""
    file = (machine.home / "key").read_bytes()
    root = unseal(wrapping_key(machine, file[:35]), file[:35] + b"\0", file[35:95])
    header, nonce = file[:PREFIX_SIZE] + struct.pack(">II", kibibytes, passes) + file[18:35], os.urandom(12)
    slot = nonce + ChaCha20Poly1305(wrapping_key(machine, header)).encrypt(nonce, root, header + b"\0")
    body = header + slot + file[95:-16]
    (machine.home / "key").write_bytes(body + hashlib.sha256(body).digest()[:16])


class HomeKeys:
    """For a home with one safe that has never been rekeyed."""

    def __init__(self, machine):
        self.passphrase = machine.passphrase.encode()
        file = (machine.home / "key").read_bytes()
        header, slot = file[:35], file[35:95]
        self.wrapping = wrapping_key(machine, header)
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
