"""README.md, "Primitives": each is a call into a library."""

import hashlib
import hmac as standard_hmac
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from nacl import bindings, pwhash
from nacl.exceptions import CryptoError
from nacl.public import PrivateKey, PublicKey, SealedBox
from nacl.signing import SigningKey, VerifyKey

from .errors import Malformed, require

TAG_SIZE = 16
SEALED_KEY_SIZE = 60
FORGED = "it does not authenticate"


def sha256(message: bytes) -> bytes:
    return hashlib.sha256(message).digest()


def hmac(key: bytes, message: bytes) -> bytes:
    return standard_hmac.digest(key, message, "sha256")


def hkdf(ikm: bytes, salt: bytes, info: bytes, length: int = 32) -> bytes:
    return HKDF(SHA256(), length, salt, info).derive(ikm)


def argon2id(passphrase: bytes, salt: bytes, kibibytes: int, passes: int) -> bytes:
    return pwhash.argon2id.kdf(32, passphrase, salt, opslimit=passes, memlimit=kibibytes * 1024)


def equal(first: bytes, second: bytes) -> bool:
    return standard_hmac.compare_digest(first, second)


def xor(first: bytes, second: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(first, second, strict=True))


def x25519_public(secret: bytes) -> bytes:
    return bindings.crypto_scalarmult_base(secret)


def x25519(secret: bytes, public: bytes) -> bytes:
    try:
        return bindings.crypto_scalarmult(secret, public)
    except CryptoError:
        raise Malformed("a public key gives a shared secret of zero") from None


def ed25519_public(seed: bytes) -> bytes:
    return bytes(SigningKey(seed).verify_key)


def sign(seed: bytes, message: bytes) -> bytes:
    return SigningKey(seed).sign(message).signature


def verify(public: bytes, message: bytes, signature: bytes) -> None:
    try:
        VerifyKey(public).verify(message, signature)
    except CryptoError:
        raise Malformed("a signature is wrong") from None


def decrypt(cipher: AESGCM | ChaCha20Poly1305, nonce: bytes, header: bytes, sealed: bytes) -> bytes:
    try:
        return cipher.decrypt(nonce, sealed, header)
    except InvalidTag:
        raise Malformed(FORGED) from None


def seal(key: bytes, header: bytes, plaintext: bytes) -> bytes:
    nonce = os.urandom(12)
    return nonce + ChaCha20Poly1305(key).encrypt(nonce, plaintext, header)


def unseal(key: bytes, header: bytes, sealed: bytes) -> bytes:
    require(len(sealed) >= 12 + TAG_SIZE, "it is cut short")
    return decrypt(ChaCha20Poly1305(key), sealed[:12], header, sealed[12:])


def box(public: bytes, plaintext: bytes) -> bytes:
    return SealedBox(PublicKey(public)).encrypt(plaintext)


def unbox(secret: bytes, boxed: bytes) -> bytes:
    try:
        return SealedBox(PrivateKey(secret)).decrypt(boxed)
    except CryptoError:
        raise Malformed(FORGED) from None
