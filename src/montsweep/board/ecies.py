"""Hybrid encryption on an overlay that has a curve kernel, AES and SHA-256.

    sealed = ecies.encrypt(acc, key.public, b"message")
    assert ecies.decrypt(acc, key, sealed) == b"message"

It is the ECIES of SEC 1, version 2.0, section 5.1, with these of its choices: plain ECDH, the KDF of ANSI X9.63 with
SHA-256, AES in counter mode from a block of zeros, and HMAC-SHA-256 with a 32-byte key and tag. A ciphertext is the
sender's new point R, uncompressed; then the enciphered message; then the tag. R is also the KDF's shared information.

`acc` and keys are as for `ecc`. It is for measurement, as that is.
"""

from __future__ import annotations

import hmac
import random
from typing import Any

import numpy as np

from montsweep.board import ecc
from montsweep.board._accelerator import Accelerator
from montsweep.board._hashes import as_bytes, digest
from montsweep.errors import InputError
from montsweep.operations import aes

__all__ = ["decrypt", "encrypt"]

_TAG_BYTES, _HASH_BLOCK_BYTES = 32, 64
_PIECE_BYTES = 1 << 16
"""Others get their turns at the fabric between two pieces."""
_REFUSED = "the ciphertext has been changed, or is for another key or size of AES key"


def encrypt(
    acc: Accelerator | None, key: Any, message: bytes, *, aes_bits: int | None = None, rng: random.Random | None = None
) -> bytes:
    """For the holder of that public key. `aes_bits` is by default the most that the overlay takes, or else 256."""
    key_bytes, message, peer = _key_bytes(acc, aes_bits), as_bytes("a message", message), ecc.load_key(key)
    peer = peer.public if isinstance(peer, ecc.PrivateKey) else peer
    own = ecc.generate_key(acc, peer.curve, rng)
    point = own.public.to_bytes()
    cipher_key, tag_key = _keys(acc, ecc.exchange(acc, own, peer), point, key_bytes)
    body = _counter_mode(acc, cipher_key, message)
    return point + body + _tag(acc, tag_key, body)


def decrypt(acc: Accelerator | None, key: Any, ciphertext: bytes, *, aes_bits: int | None = None) -> bytes:
    """Raises InputError unless the tag is right. Nothing is deciphered until then."""
    key_bytes, ciphertext, own = _key_bytes(acc, aes_bits), as_bytes("a ciphertext", ciphertext), ecc._own(key)
    start = len(own.public.to_bytes())
    if len(ciphertext) < start + _TAG_BYTES:
        raise InputError(f"a ciphertext for {own.public.curve} has at least {start + _TAG_BYTES} bytes")
    point, body, tag = ciphertext[:start], ciphertext[start:-_TAG_BYTES], ciphertext[-_TAG_BYTES:]
    try:
        sender = ecc.PublicKey.from_bytes(own.public.curve, point)
    except InputError:
        raise InputError(_REFUSED) from None
    cipher_key, tag_key = _keys(acc, ecc.exchange(acc, own, sender), point, key_bytes)
    if not hmac.compare_digest(tag, _tag(acc, tag_key, body)):
        raise InputError(_REFUSED)
    return _counter_mode(acc, cipher_key, body)


def _key_bytes(acc: Accelerator | None, aes_bits: int | None) -> int:
    sizes = [128, 256]
    if acc is not None:
        if missing := [name for name in ("scalar_mul", "aes", "sha256") if not hasattr(acc, name)]:
            example = "`montsweep overlay binary_ladder aes sha256` writes one that has"
            raise InputError(f"this overlay has no kernel for {' or '.join(missing)}; {example}")
        sizes = sorted(each.knobs.get("operand_bits", 128) for each in acc.kernels.values() if each.operation == "aes")
    if aes_bits not in (None, *sizes):
        raise InputError(f"an AES key has {' or '.join(map(str, dict.fromkeys(sizes)))} bits here, not {aes_bits}")
    return int(aes_bits or sizes[-1]) // 8


def _keys(acc: Accelerator | None, secret: bytes, point: bytes, key_bytes: int) -> tuple[bytes, bytes]:
    stream = b"".join(digest("sha256", secret + counter.to_bytes(4, "big") + point, acc) for counter in (1, 2))
    return stream[:key_bytes], stream[key_bytes:][:_TAG_BYTES]


def _xor(a: bytes, b: bytes) -> bytes:
    """As long as `a`."""
    return (np.frombuffer(a, np.uint8) ^ np.frombuffer(b, np.uint8, len(a))).tobytes()


def _tag(acc: Accelerator | None, key: bytes, body: bytes) -> bytes:
    inner, outer = (_xor(key.ljust(_HASH_BLOCK_BYTES, b"\0"), pad * _HASH_BLOCK_BYTES) for pad in (b"\x36", b"\x5c"))
    return digest("sha256", outer + digest("sha256", inner + body, acc), acc)


def _counter_mode(acc: Accelerator | None, key: bytes, data: bytes) -> bytes:
    pieces = []
    for first in range(0, len(data), _PIECE_BYTES):
        piece = data[first : first + _PIECE_BYTES]
        counters = b"".join((at // 16).to_bytes(16, "big") for at in range(first, first + len(piece), 16))
        pieces.append(_xor(piece, acc.aes(key, counters) if acc else aes.reference(None, key, counters)))
    return b"".join(pieces)
