"""backup.md, "Codes and cards as text"."""

import ctypes
import re

from .encoding import label
from .errors import Failure, WrongSecret
from .primitives import hmac

ALPHABET = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ"
LOOKALIKES = bytes.maketrans(b"OIL", b"011")
CODE_SIZE = 20
CODE_SYMBOLS = 36
CARD_SYMBOLS = 44
# More than this is no longer seven cards and their spacing, but a page with words and QR codes.
TYPED_LIMIT = 7 * 2 * CARD_SYMBOLS
PRINTED_CARD = rb"C\d{3}(?:-[0-9A-Z]{4}){10}"


def packed(symbols: bytes) -> bytes:
    return sum(symbol << 5 * place for place, symbol in enumerate(reversed(symbols))).to_bytes(CODE_SIZE)


def checked(symbols: bytes, purpose: str, what: str) -> bytes:
    if symbols[-4:] != bytes(byte % 32 for byte in hmac(symbols[:-4], label(purpose))[:4]):
        raise WrongSecret(f"{what} is mistyped.")
    return symbols[:-4]


def recovery_code(typed: bytes) -> bytes:
    """From the code itself, or from cards written one after another, or from a saved page of them."""
    if len(typed) > TYPED_LIMIT:
        typed = b"".join(re.findall(PRINTED_CARD, typed))
    text = bytes(byte for byte in typed.upper().translate(LOOKALIKES) if bytes([byte]).isalnum())
    if b"U" in text or not (len(text) == CODE_SYMBOLS or (text and len(text) % CARD_SYMBOLS == 0)):
        raise WrongSecret("A recovery code has 36 letters and digits and a card has 44, none of them U.")
    symbols = bytes(map(ALPHABET.index, text))
    if len(symbols) == CODE_SYMBOLS:
        return packed(checked(symbols, "recovery-code", "The recovery code"))
    cards = [
        checked(symbols[start : start + CARD_SYMBOLS], "card", f"The card in place {place}")
        for place, start in enumerate(range(0, len(symbols), CARD_SYMBOLS), 1)
    ]
    if len({card[2:8] for card in cards}) > 1:
        raise WrongSecret("These cards are not all of one set.")
    shares, needed = {card[1]: packed(card[8:]) for card in cards}, cards[0][2]
    if 0 in shares or not 2 <= needed <= len(shares):
        raise WrongSecret(f"This set takes {needed} different cards.")
    return combined(dict(list(shares.items())[:needed]))


def combined(shares: dict[int, bytes]) -> bytes:
    try:
        gfshare = ctypes.CDLL("libgfshare.so.2")
    except OSError:
        raise Failure("Cards need the package libgfshare2. Install it, or give the recovery code.") from None
    # Without a source of random bytes, the library crashes when it wipes the context.
    wipe = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_uint)(lambda start, size: ctypes.memset(start, 0, size))
    ctypes.c_void_p.in_dll(gfshare, "gfshare_fill_rand").value = ctypes.cast(wipe, ctypes.c_void_p).value
    gfshare.gfshare_ctx_init_dec.restype = ctypes.c_void_p
    context = ctypes.c_void_p(gfshare.gfshare_ctx_init_dec(bytes(shares), len(shares), CODE_SIZE))
    for index, share in enumerate(shares.values()):
        gfshare.gfshare_ctx_dec_giveshare(context, index, share)
    code = ctypes.create_string_buffer(CODE_SIZE)
    gfshare.gfshare_ctx_dec_extract(context, code)
    gfshare.gfshare_ctx_free(context)
    return code.raw
