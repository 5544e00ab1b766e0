"""RSA with its exponentiations on an accelerator. It is for measurement: nothing is blinded or constant in time.

    key = rsa.generate_key(acc, 2048)
    signature = rsa.sign(acc, key, b"message")

`acc` is a loaded overlay, or None for the processor alone. Key generation and the private operation work modulo the
primes, so they need an accelerator of half the key's size; the public operation needs one of its whole size. An overlay
of `rsa_private` does the whole private operation, and leaves the rest to the processor.
"""

from __future__ import annotations

import hashlib
import math
import random
import secrets
from dataclasses import dataclass, field

from montsweep.board._accelerator import Accelerator, refuse_leaky
from montsweep.errors import InputError, WrongResult
from montsweep.operations.arithmetic import integer

__all__ = [
    "PrivateKey",
    "PublicKey",
    "generate_key",
    "is_probable_prime",
    "private_operation",
    "public_operation",
    "sign",
    "verify",
]

_SMALL_PRIMES = [n for n in range(2, 1000) if all(n % k for k in range(2, math.isqrt(n) + 1))]
_PRIMORIAL = math.prod(_SMALL_PRIMES)
# Miller–Rabin rounds from a size in bits on, which pass a composite with a chance below 2^-100 if it was drawn at
# random: from Ramesh's Table 1.2. Any composite at all passes a round with a chance of at most 1/4.
_ROUNDS_FOR_RANDOM = {927: 4, 747: 5, 627: 6, 480: 8, 361: 11, 253: 17, 160: 34, 0: 50}
_SHA256_PREFIX = bytes.fromhex("3031300d060960864801650304020105000420")  # RFC 8017, section 9.2


@dataclass(frozen=True)
class PublicKey:
    n: int
    e: int


@dataclass(frozen=True)
class PrivateKey(PublicKey):
    d: int = field(repr=False)
    p: int = field(repr=False)
    q: int = field(repr=False)

    @property
    def public(self) -> PublicKey:
        return PublicKey(self.n, self.e)


def _modexp(acc: Accelerator | None, x: int, e: int, n: int, public: bool = False) -> int:
    if acc is None or (acc.operation == "rsa_private" and not hasattr(acc.host, "modexp")):
        return pow(x, e, n)
    return acc.modexp(x, e, n, public)


def is_probable_prime(acc: Accelerator | None, n: int, rounds: int = 50, rng: random.Random | None = None) -> bool:
    """Trial division, then Miller–Rabin. A prime always passes."""
    n, rng = integer("n", n), rng or secrets.SystemRandom()
    if rounds < 1:
        raise InputError(f"rounds must be at least 1, not {rounds}")
    if n < 1000 or math.gcd(n, _PRIMORIAL) > 1:
        return n in _SMALL_PRIMES
    twos = ((n - 1) & (1 - n)).bit_length() - 1
    for _ in range(rounds):
        b = _modexp(acc, rng.randrange(2, n - 1), (n - 1) >> twos, n)
        # There is one squaring on average, which is not worth a trip to the fabric.
        if b != 1 and b != n - 1 and not any((b := b * b % n) == n - 1 for _ in range(twos - 1)):
            return False
    return True


def _prime(acc: Accelerator | None, bits: int, e: int, rng: random.Random) -> int:
    """A prime p from √2·2^(bits-1) up, so that two make a modulus of full length, with p - 1 coprime to e."""
    least = math.isqrt(1 << 2 * bits - 1) + 1
    rounds = next(count for size, count in _ROUNDS_FOR_RANDOM.items() if bits >= size)
    while True:
        p = rng.randrange(least, 1 << bits) | 1
        if math.gcd(p - 1, e) == 1 and is_probable_prime(acc, p, rounds, rng):
            return p


def generate_key(
    acc: Accelerator | None, bits: int = 2048, e: int = 65537, rng: random.Random | None = None
) -> PrivateKey:
    """A key under the constraints of FIPS 186-4, appendix B.3.1. A seeded `rng` makes a measurement repeatable."""
    bits, e, rng = integer("bits", bits), integer("e", e), rng or secrets.SystemRandom()
    if bits % 2 or not 64 <= bits <= 8192:
        raise InputError(f"a key has an even number of bits from 64 to 8192, not {bits}")
    if e % 2 == 0 or not 1 << 16 < e < 1 << min(256, bits - 1):
        raise InputError("e must be odd, above 2^16, and below both 2^256 and the modulus")
    refuse_leaky(acc)
    half = bits // 2
    while True:
        p, q = _prime(acc, half, e, rng), _prime(acc, half, e, rng)
        d = pow(e, -1, math.lcm(p - 1, q - 1))
        if abs(p - q) > 1 << max(half - 100, 0) and d > 1 << half:
            return PrivateKey(p * q, e, d, p, q)


def _residue(x: int, key: PublicKey) -> int:
    if not 0 <= (x := integer("x", x)) < key.n:
        raise InputError("x must be from 0 to the key's modulus less one")
    return x


def public_operation(acc: Accelerator | None, key: PublicKey, x: int) -> int:
    """x to the power e, mod n, with no padding."""
    return _modexp(acc, _residue(x, key), key.e, key.n, public=True)


def private_operation(acc: Accelerator | None, key: PrivateKey, x: int) -> int:
    """x to the power d, mod n, with no padding: one exponentiation for each prime, joined by Garner's formula."""
    if not isinstance(key, PrivateKey):
        raise InputError("the private operation needs a private key")
    refuse_leaky(acc)
    x = _residue(x, key)
    if acc is not None and hasattr(acc, "rsa_private"):
        if (y := acc.rsa_private(x, key.d, key.p, key.q, key.e)) is None:
            raise WrongResult(f"{acc.point} held its result back: the key is inconsistent, or a fault has struck")
        return int(y)
    mod_p, mod_q = (_modexp(acc, x % prime, key.d % (prime - 1), prime) for prime in (key.p, key.q))
    return mod_q + key.q * ((mod_p - mod_q) * pow(key.q, -1, key.p) % key.p)


def _size(key: PublicKey) -> int:
    return -(-key.n.bit_length() // 8)


def _encode(key: PublicKey, message: bytes) -> int:
    digest = _SHA256_PREFIX + hashlib.sha256(message).digest()
    if _size(key) < len(digest) + 11:
        raise InputError(f"a SHA-256 signature needs a key of {8 * (len(digest) + 11)} bits or more")
    return int.from_bytes(b"\x01" + (b"\x00" + digest).rjust(_size(key) - 2, b"\xff"), "big")


def sign(acc: Accelerator | None, key: PrivateKey, message: bytes) -> bytes:
    """A PKCS #1 v1.5 signature with SHA-256."""
    return private_operation(acc, key, _encode(key, message)).to_bytes(_size(key), "big")


def verify(acc: Accelerator | None, key: PublicKey, message: bytes, signature: bytes) -> bool:
    x = int.from_bytes(signature, "big")
    return len(signature) == _size(key) and x < key.n and public_operation(acc, key, x) == _encode(key, message)
