"""The hashes that signatures and paddings take, by hashlib's names."""

from __future__ import annotations

import hashlib
from typing import Any

from montsweep.errors import InputError

_NIST = "sha256 sha384 sha512 sha224 sha512_224 sha512_256 sha3_224 sha3_256 sha3_384 sha3_512"
IDENTIFIERS = {name: bytes.fromhex("6086480165030402") + bytes([k]) for k, name in enumerate(_NIST.split(), 1)}
"""The body of each one's object identifier."""
IDENTIFIERS["sha1"] = bytes.fromhex("2b0e03021a")


def as_bytes(name: str, data: bytes) -> bytes:
    if not isinstance(data, bytes | bytearray | memoryview):
        hint = ": choose its bytes with .encode()" if isinstance(data, str) else ""
        raise InputError(f"{name} must be bytes, not {type(data).__name__}{hint}")
    return bytes(data)


def digest(hash_name: str, message: bytes, acc: Any = None) -> bytes:
    """On the overlay `acc`, if that has a kernel for this hash."""
    if not isinstance(hash_name, str) or hash_name not in IDENTIFIERS:
        raise InputError(f"unknown hash {hash_name!r}; choose from {', '.join(sorted(IDENTIFIERS))}")
    message = as_bytes("a message", message)
    return (
        bytes(getattr(acc, hash_name)(message)) if hasattr(acc, hash_name) else hashlib.new(hash_name, message).digest()
    )
