"""The encodings of RFC 8017. Each is a number below 2^(bits - 1), for a modulus of so many bits."""

from __future__ import annotations

import hmac
import secrets

from montsweep.board._hashes import IDENTIFIERS, digest
from montsweep.errors import InputError


def size(bits: int) -> int:
    return -(-bits // 8)


def _number(data: bytes) -> int:
    return int.from_bytes(data, "big")


def _masked(data: bytes, seed: bytes, hash_name: str) -> bytes:
    """With MGF1's mask, which a second use takes off again."""
    mask = b"".join(digest(hash_name, seed + k.to_bytes(4, "big")) for k in range(len(data) // 20 + 1))
    return bytes(a ^ b for a, b in zip(data, mask, strict=False))


def _require(bits: int, least_bits: int, what: str) -> None:
    if bits < least_bits:
        raise InputError(f"{what} needs a key of {least_bits} bits or more")


def pkcs1(bits: int, message: bytes, hash_name: str) -> int:
    """Section 9.2."""
    hashed, name = digest(hash_name, message), IDENTIFIERS[hash_name]
    info = bytes([0x30, len(name) + 4, 6, len(name), *name, 5, 0, 4, len(hashed), *hashed])
    info = bytes([0x30, len(info)]) + info
    _require(8 * size(bits), 8 * (len(info) + 11), f"a {hash_name.upper().replace('SHA', 'SHA-')} signature")
    return _number(b"\x01" + (b"\x00" + info).rjust(size(bits) - 2, b"\xff"))


def pss(bits: int, message: bytes, hash_name: str, salt: bytes | None = None) -> int:
    """Section 9.1.1. The salt is as long as the hash, and random, unless it is given."""
    hashed = digest(hash_name, message)
    salt = secrets.token_bytes(len(hashed)) if salt is None else salt
    _require(bits, 8 * (len(hashed) + len(salt)) + 10, f"PSS with {hash_name}")
    seed = digest(hash_name, bytes(8) + hashed + salt)
    block = (b"\x01" + salt).rjust(size(bits - 1) - len(seed) - 1, b"\x00")
    return _number(_masked(block, seed, hash_name) + seed + b"\xbc") % (1 << bits - 1)


def is_pss(encoded: int, bits: int, message: bytes, hash_name: str) -> bool:
    """Whether it is the encoding with the salt that it holds, which may have any length."""
    hash_size = len(digest(hash_name, message))
    block_bits = bits - 1 - 8 * (hash_size + 1)
    if encoded >> bits - 1 or block_bits < 1:
        return False
    data = encoded.to_bytes(size(bits - 1), "big")
    block = _number(_masked(data[: size(block_bits)], data[size(block_bits) : -1], hash_name)) % (1 << block_bits)
    salt = block.to_bytes(size(block.bit_length()), "big")[1:]
    return encoded == pss(bits, message, hash_name, salt)


def oaep(bits: int, message: bytes, hash_name: str, label: bytes) -> int:
    """Section 7.1.1."""
    hashed = digest(hash_name, label)
    _require(8 * size(bits), 8 * (len(message) + 2 * len(hashed) + 2), f"OAEP with {hash_name} on {len(message)} bytes")
    seed = secrets.token_bytes(len(hashed))
    block = _masked(hashed + (b"\x01" + message).rjust(size(bits) - 2 * len(hashed) - 1, b"\x00"), seed, hash_name)
    return _number(_masked(seed, block, hash_name) + block)


def from_oaep(encoded: int, bits: int, hash_name: str, label: bytes) -> bytes | None:
    """Section 7.1.2. Every fault gives the same None, and only after all the work."""
    hashed, data = digest(hash_name, label), encoded.to_bytes(size(bits), "big")
    seed, block = data[1 : 1 + len(hashed)], data[1 + len(hashed) :]
    block = _masked(block, _masked(seed, block, hash_name), hash_name)
    rest = block[len(hashed) :].lstrip(b"\x00")
    found = data[:1] + block[: len(hashed)] + rest[:1]
    return rest[1:] if hmac.compare_digest(found, b"\x00" + hashed + b"\x01") else None
