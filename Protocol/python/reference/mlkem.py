"""ML-KEM-768 from the system's libcrypto, which has it from OpenSSL 3.5. A key pair is kept as its seed."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import POINTER, c_char_p, c_size_t, c_uint, c_void_p, create_string_buffer
from functools import cache

from .errors import Failure, Unsupported, require

ALGORITHM = b"ML-KEM-768"
SEED_SIZE = 64
KEY_SIZE = 1184
CIPHERTEXT_SIZE = 1088
SECRET_SIZE = 32
OCTET_STRING = 5


class Parameter(ctypes.Structure):
    """OSSL_PARAM. One of zeros ends an array."""

    _fields_ = (("key", c_char_p), ("type", c_uint), ("data", c_char_p), ("size", c_size_t), ("returned", c_size_t))


@cache
def _library() -> ctypes.CDLL | None:
    try:
        library = ctypes.CDLL("libcrypto.so.3")
    except OSError:
        return None
    for maker in "EVP_PKEY_CTX_new_from_name", "EVP_PKEY_CTX_new_from_pkey", "EVP_PKEY_new_raw_public_key_ex":
        # Unlike c_void_p, this comes back as a pointer, and so is not cut to an int when passed on.
        getattr(library, maker).restype = POINTER(ctypes.c_char)
    context = library.EVP_PKEY_CTX_new_from_name(None, ALGORITHM, None)
    library.EVP_PKEY_CTX_free(context)
    # The package cryptography may share this library, and takes any queued error for its own.
    library.ERR_clear_error()
    return library if context else None


def is_available() -> bool:
    return _library() is not None


def _libcrypto() -> ctypes.CDLL:
    if library := _library():
        return library
    raise Unsupported("it needs ML-KEM, which takes the libcrypto.so.3 of OpenSSL 3.5 or later")


def _call(function: str, *arguments: object) -> None:
    if getattr(_libcrypto(), function)(*arguments) != 1:
        raise Failure(f"libcrypto failed in {function}.")


@contextmanager
def _owned(kind: str, pointer: object) -> Iterator[object]:
    try:
        yield pointer
    finally:
        getattr(_libcrypto(), f"{kind}_free")(pointer)
        _libcrypto().ERR_clear_error()


@contextmanager
def _pair(seed: bytes) -> Iterator[object]:
    pair, parameters = c_void_p(), (Parameter * 2)(Parameter(b"seed", OCTET_STRING, seed, len(seed)))
    with _owned("EVP_PKEY_CTX", _libcrypto().EVP_PKEY_CTX_new_from_name(None, ALGORITHM, None)) as context:
        _call("EVP_PKEY_keygen_init", context)
        _call("EVP_PKEY_CTX_set_params", context, parameters)
        _call("EVP_PKEY_generate", context, ctypes.byref(pair))
    with _owned("EVP_PKEY", pair):
        yield pair


@contextmanager
def _imported(public: bytes) -> Iterator[object]:
    key = _libcrypto().EVP_PKEY_new_raw_public_key_ex(None, ALGORITHM, None, public, c_size_t(len(public)))
    with _owned("EVP_PKEY", key):
        require(key, "an ML-KEM key is not valid")
        yield key


@contextmanager
def _operation(name: str, key: object) -> Iterator[object]:
    with _owned("EVP_PKEY_CTX", _libcrypto().EVP_PKEY_CTX_new_from_pkey(None, key, None)) as context:
        _call(f"EVP_PKEY_{name}_init", context, None)
        yield context


def _room(size: int) -> object:
    return ctypes.byref(c_size_t(size))


def public_key(seed: bytes) -> bytes:
    public = create_string_buffer(KEY_SIZE)
    with _pair(seed) as pair:
        _call("EVP_PKEY_get_raw_public_key", pair, public, _room(KEY_SIZE))
    return public.raw


def checked(public: bytes) -> bytes:
    """libcrypto runs FIPS 203's check when it imports a key."""
    with _imported(public):
        return public


def encapsulate(public: bytes) -> tuple[bytes, bytes]:
    """Returns the ciphertext and the secret."""
    ciphertext, secret = create_string_buffer(CIPHERTEXT_SIZE), create_string_buffer(SECRET_SIZE)
    with _imported(public) as key, _operation("encapsulate", key) as context:
        _call("EVP_PKEY_encapsulate", context, ciphertext, _room(CIPHERTEXT_SIZE), secret, _room(SECRET_SIZE))
    return ciphertext.raw, secret.raw


def decapsulate(seed: bytes, ciphertext: bytes) -> bytes:
    require(len(ciphertext) == CIPHERTEXT_SIZE, "an ML-KEM ciphertext has the wrong length")
    secret = create_string_buffer(SECRET_SIZE)
    with _pair(seed) as pair, _operation("decapsulate", pair) as context:
        _call("EVP_PKEY_decapsulate", context, secret, _room(SECRET_SIZE), ciphertext, c_size_t(CIPHERTEXT_SIZE))
    return secret.raw
