"""ECDH and ECDSA with their scalar multiplications on an accelerator.

    key = ecc.generate_key(acc, "P-256")
    signature = ecc.sign(acc, key, b"message")

`acc` is a loaded overlay whose operation is `scalar_mul`, or None for the processor alone. It is for measurement: the
arithmetic modulo the order is Python's, which is neither blinded nor constant in time. A `key` is anything that
`load_key` takes. If the overlay also has a kernel for a signature's hash, the message is hashed on it.
"""

from __future__ import annotations

import abc
import contextlib
import functools
import hashlib
import hmac
import math
import random
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from montsweep.board import _ec_files as ec_files
from montsweep.board._accelerator import Accelerator, kernel_for, refuse_leaky
from montsweep.board._hashes import as_bytes, digest
from montsweep.board._padding import size as _size
from montsweep.errors import InputError, WrongResult
from montsweep.operations._group import AnyCurve, Point
from montsweep.operations.arithmetic import integer
from montsweep.operations.curves import BinaryCurve, Curve, named_curve, passes_for_prime

__all__ = [
    "BinaryCurve",
    "Curve",
    "PrivateKey",
    "PublicKey",
    "exchange",
    "generate_key",
    "load_key",
    "private_key",
    "sign",
    "verify",
]

_INTEGER, _SEQUENCE = 0x02, 0x30


class _Key(abc.ABC):
    @abc.abstractmethod
    def _parts(self) -> ec_files.Parts: ...

    def to_cryptography(self) -> Any:
        return ec_files.to_cryptography(self._parts())

    def to_pem(self, password: bytes | str | None = None) -> bytes:
        return ec_files.write(self._parts(), "PEM", password)

    def to_der(self, password: bytes | str | None = None) -> bytes:
        return ec_files.write(self._parts(), "DER", password)


@dataclass(frozen=True, init=False)
class PublicKey(_Key):
    """A point of a curve. One that is not on the curve is refused here, so it never reaches the fabric."""

    curve: AnyCurve
    point: Point

    def __init__(self, curve: str | AnyCurve, point: Point) -> None:
        object.__setattr__(self, "curve", _group(named_curve(curve)))
        object.__setattr__(self, "point", self.curve.check(point))

    @staticmethod
    def from_bytes(curve: str | AnyCurve, data: bytes) -> PublicKey:
        """Reads a point in SEC 1's form, compressed or not."""
        curve, data = named_curve(curve), as_bytes("a point", data)
        size = _size(curve.bits)
        x, y = (int.from_bytes(data[at : at + size], "big") for at in (1, 1 + size))
        if len(data) == 1 + size and data[0] in (2, 3):
            return PublicKey(curve, curve.point_at(x, odd=data[0] == 3))
        if len(data) == 1 + 2 * size and data[0] == 4:
            return PublicKey(curve, (x, y))
        raise InputError(f"a point of {curve} is the byte 4 and {2 * size} more, or the byte 2 or 3 and {size} more")

    def to_bytes(self, compressed: bool = False) -> bytes:
        """The point in SEC 1's form."""
        x, y = (_encode(each, self.curve.bits) for each in self.point)
        return bytes([2 + self.curve.is_odd(self.point)]) + x if compressed else b"\x04" + x + y

    def _parts(self) -> ec_files.Parts:
        return self.curve, self.to_bytes(), None


@dataclass(frozen=True)
class PrivateKey(_Key):
    """Made by `generate_key`, `private_key` or `load_key`."""

    public: PublicKey
    d: int = field(repr=False)

    def _parts(self) -> ec_files.Parts:
        return self.public.curve, self.public.to_bytes(), self.d


def load_key(source: Any, password: bytes | str | None = None) -> PublicKey | PrivateKey:
    """The key in PEM, in DER, in a file of either, or in an object of `cryptography`.

    A certificate gives its public key.
    """
    if isinstance(source, PublicKey | PrivateKey):
        return source
    curve, point, d = ec_files.read(source, password)
    if d is None:
        return PublicKey.from_bytes(curve, point or b"")
    key = private_key(None, curve, d)
    if point and PublicKey.from_bytes(curve, point) != key.public:
        raise InputError("the key's point does not belong to its secret")
    return key


def generate_key(
    acc: Accelerator | None, curve: str | AnyCurve = "P-256", rng: random.Random | None = None
) -> PrivateKey:
    """A new key. A seeded `rng` makes a measurement repeatable."""
    curve = _group(named_curve(curve))
    return private_key(acc, curve, (rng or secrets.SystemRandom()).randrange(1, curve.order))


def private_key(acc: Accelerator | None, curve: str | AnyCurve, d: int) -> PrivateKey:
    """The key whose secret number is d."""
    curve, d = _group(named_curve(curve)), integer("d", d)
    if not 0 < d < curve.order:
        raise InputError(f"d must be from 1 to the order of {curve} less one")
    return PrivateKey(PublicKey(curve, _secret_multiple(acc, d, curve.generator, curve)), d)


def exchange(acc: Accelerator | None, key: Any, peer: Any) -> bytes:
    """ECDH: the shared point's x, as it goes into a key derivation function."""
    key, peer = _own(key), _peer(acc, peer)
    if peer.curve != (curve := key.public.curve):
        raise InputError(f"the key is on {curve}, and the peer's on {peer.curve}")
    return _encode(_secret_multiple(acc, key.d, peer.point, curve)[0], curve.bits)


def sign(acc: Accelerator | None, key: Any, message: bytes, hash_name: str = "sha256") -> bytes:
    """An ECDSA signature in DER. Its nonce is RFC 6979's, so signing needs no random numbers."""
    key = _own(key)
    curve = key.public.curve
    n, z = curve.order, _digest(acc, message, hash_name, curve.order)
    nonces, r, s = _nonces(key.d, z, n, hash_name), 0, 0
    while r == 0 or s == 0:
        k = next(nonces)
        point = _secret_multiple(acc, k, curve.generator, curve)
        # A fault in the scalar leaves the point on the curve, and two signatures with one nonce give the key away.
        if acc is not None and point != _secret_multiple(acc, k * pow(key.d, -1, n) % n, key.public.point, curve):
            raise WrongResult(f"a fault has struck {acc.point}, and its signature was held back")
        r = point[0] % n
        s = (z + r * key.d) * pow(k, -1, n) % n
    return _der(r, s)


def verify(acc: Accelerator | None, key: Any, message: bytes, signature: bytes, hash_name: str = "sha256") -> bool:
    """Whether an ECDSA signature in DER is right. The processor adds the two multiples."""
    key = _peer(acc, key)
    curve = key.curve
    n, z = curve.order, _digest(acc, message, hash_name, curve.order)
    r, s = _read_der(as_bytes("a signature", signature))
    if not (0 < r < n and 0 < s < n):
        return False
    w = pow(s, -1, n)
    total = curve.add(_multiple(acc, z * w % n, curve.generator, curve), _multiple(acc, r * w % n, key.point, curve))
    return total is not None and total[0] % n == r


@functools.lru_cache(maxsize=32)
def _group(curve: AnyCurve) -> AnyCurve:
    """The curve, once its generator is known to have the prime order that it claims."""
    if not passes_for_prime(curve.order):
        raise InputError(f"{curve}: keys need a generator whose order is a prime above 3")
    if curve.multiply(curve.order, curve.generator):
        raise InputError(f"{curve}: the generator's order is not {curve.order}")
    if curve.order * curve.cofactor not in _point_counts(curve):
        raise InputError(f"{curve}: the cofactor is not {curve.cofactor}, by Hasse's bound on the number of points")
    return curve


def _point_counts(curve: AnyCurve) -> range:
    """Those that a curve over this field can have."""
    elements = curve.p if isinstance(curve, Curve) else 1 << curve.bits
    return range(elements + 1 - math.isqrt(4 * elements), elements + 2 + math.isqrt(4 * elements))


def _own(source: Any) -> PrivateKey:
    if not isinstance(key := load_key(source), PrivateKey):
        raise InputError(f"this needs a private key, not a {type(key).__name__}")
    return key


def _peer(acc: Accelerator | None, source: Any) -> PublicKey:
    """With a cofactor, a point can be on the curve and yet outside the generator's group, and would leak bits of d."""
    if not isinstance(key := load_key(source), PublicKey):
        raise InputError(f"this needs a public key, such as key.public, not a {type(key).__name__}")
    curve = key.curve
    if 2 * curve.order < _point_counts(curve).stop and _multiple(acc, curve.order, key.point, curve):
        raise InputError(f"the point is on {curve}, but is no multiple of its generator")
    return key


def _multiple(acc: Accelerator | None, scalar: int, point: Point, curve: AnyCurve) -> Point | None:
    if acc is None:
        return curve.multiply(scalar, point)
    acc = kernel_for(acc, "scalar_mul", scalar, point, curve)
    if not hasattr(acc, "scalar_mul"):
        raise InputError(f"{acc.point} computes {acc.operation}; elliptic curves need a kernel for scalar_mul")
    result: Point | None = acc.scalar_mul(scalar, point, curve)
    # A signature made from a faulty multiple gives the key away, when the same nonce also makes a right one.
    if result and result not in curve:
        raise WrongResult(f"{acc.point} gave a point that is not on {curve}: does it meet its clock?")
    return result


def _secret_multiple(acc: Accelerator | None, scalar: int, point: Point, curve: AnyCurve) -> Point:
    refuse_leaky(acc and kernel_for(acc, "scalar_mul", scalar, point, curve))
    if (result := _multiple(acc, scalar, point, curve)) is None:
        raise WrongResult(f"a multiple below the order of {curve} is infinity: does the overlay meet its clock?")
    return result


def _encode(value: int, bits: int) -> bytes:
    return value.to_bytes(_size(bits), "big")


def _leftmost(data: bytes, n: int) -> int:
    """As many of the first bits as n has."""
    return int.from_bytes(data, "big") >> max(8 * len(data) - n.bit_length(), 0)


def _digest(acc: Accelerator | None, message: bytes, hash_name: str, n: int) -> int:
    return _leftmost(digest(hash_name, message, acc), n) % n


def _nonces(d: int, z: int, n: int, hash_name: str) -> Iterator[int]:
    """RFC 6979, section 3.2."""
    size = hashlib.new(hash_name).digest_size
    key, value = b"\x00" * size, b"\x01" * size

    def stir(extra: bytes) -> tuple[bytes, bytes]:
        new_key = hmac.digest(key, value + extra, hash_name)
        return new_key, hmac.digest(new_key, value, hash_name)

    for mark in (b"\x00", b"\x01"):
        key, value = stir(mark + _encode(d, n.bit_length()) + _encode(z, n.bit_length()))
    while True:
        stream = b""
        while len(stream) < _size(n.bit_length()):
            value = hmac.digest(key, value, hash_name)
            stream += value
        if 0 < (k := _leftmost(stream, n)) < n:
            yield k
        key, value = stir(b"\x00")


def _element(tag: int, body: bytes) -> bytes:
    length = _encode(len(body), len(body).bit_length())
    return bytes([tag, *[0x80 + len(length)] * (len(body) > 127)]) + length + body


def _der(r: int, s: int) -> bytes:
    return _element(_SEQUENCE, b"".join(_element(_INTEGER, x.to_bytes(x.bit_length() // 8 + 1, "big")) for x in (r, s)))


def _split(data: bytes) -> tuple[bytes, bytes]:
    """The first element's body, and what follows that element."""
    start = 2 + max(data[1] - 0x80, 0)
    end = start + int.from_bytes(data[2:start] or data[1:2], "big")
    return data[start:end], data[end:]


def _read_der(signature: bytes) -> tuple[int, int]:
    """(r, s), or zeros unless these very bytes are their one encoding."""
    with contextlib.suppress(IndexError):
        first, rest = _split(_split(signature)[0])
        r, s = (int.from_bytes(each, "big") for each in (first, _split(rest)[0]))
        if _der(r, s) == signature:
            return r, s
    return 0, 0
