"""RSA with its exponentiations on an accelerator. It is for measurement: nothing is blinded or constant in time.

    key = rsa.generate_key(acc, 2048)
    signature = rsa.sign(acc, key, b"message")

`acc` is a loaded overlay, or None for the processor alone. Key generation and the private operation work modulo the
primes, so an accelerator of half the key's size serves, and leaves the public operation to the processor. An overlay
of `rsa_private` does the whole private operation, and nothing else. A `key` is anything that `load_key` takes.
"""

from __future__ import annotations

import math
import random
import secrets
from dataclasses import dataclass, field
from typing import Any

from montsweep.board import _key_files as key_files
from montsweep.board import _padding as paddings
from montsweep.board._accelerator import Accelerator, refuse_leaky
from montsweep.board._hashes import as_bytes, digest
from montsweep.errors import InputError, WrongResult
from montsweep.operations.arithmetic import integer
from montsweep.operations.modular import modulus_limit

__all__ = [
    "PrivateKey",
    "PublicKey",
    "decrypt",
    "encrypt",
    "generate_key",
    "is_probable_prime",
    "load_key",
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
_MODULAR = ("montmul", "modmul", "modexp")
_MOST_BITS = 16384


@dataclass(frozen=True)
class PublicKey:
    """One that breaks RFC 8017, section 3.1, is refused, as far as can be told without the primes."""

    n: int
    e: int

    def __post_init__(self) -> None:
        vars(self).update({name: integer(name, value) for name, value in vars(self).items()})
        if self.n % 2 == 0 or self.n < 15 or self.n >> _MOST_BITS:
            raise InputError(f"n must be a product of odd primes, of at most {_MOST_BITS} bits")
        if self.e % 2 == 0 or not 3 <= self.e < self.n:
            raise InputError("e must be odd, and from 3 to the modulus less one")

    def to_cryptography(self) -> Any:
        return _theirs().RSAPublicNumbers(self.e, self.n).public_key()

    def to_pem(self, password: bytes | str | None = None) -> bytes:
        return key_files.write(self.to_cryptography(), "PEM", password)

    def to_der(self, password: bytes | str | None = None) -> bytes:
        return key_files.write(self.to_cryptography(), "DER", password)


@dataclass(frozen=True)
class PrivateKey(PublicKey):
    """One that breaks RFC 8017, section 3.2, is refused."""

    d: int = field(repr=False)
    p: int = field(repr=False)
    q: int = field(repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        p, q = self.p, self.q
        if p * q != self.n:
            raise InputError("p·q must be the modulus n")
        if p == q or not all(is_probable_prime(None, each, rounds=2) for each in (p, q)):
            raise InputError("p and q must be two different odd primes")
        if not 0 < self.d < self.n or self.e * self.d % math.lcm(p - 1, q - 1) != 1:
            raise InputError("d must be below the modulus, and the inverse of e modulo both p - 1 and q - 1")

    @property
    def public(self) -> PublicKey:
        return PublicKey(self.n, self.e)

    def to_cryptography(self) -> Any:
        d, p, q, public = self.d, self.p, self.q, _theirs().RSAPublicNumbers(self.e, self.n)
        return _theirs().RSAPrivateNumbers(p, q, d, d % (p - 1), d % (q - 1), pow(q, -1, p), public).private_key()


def _theirs() -> Any:
    return key_files.library("cryptography.hazmat.primitives.asymmetric.rsa")


def load_key(source: Any, password: bytes | str | None = None) -> PublicKey:
    """The key in PEM, in DER, in a file of either, or in an object of `cryptography`. A private one is a PrivateKey.

    A certificate gives its public key.
    """
    if isinstance(source, PublicKey):
        return source
    key = key_files.read(source, password)
    if isinstance(key, _theirs().RSAPrivateKey):
        numbers = key.private_numbers()
        return PrivateKey(numbers.public_numbers.n, numbers.public_numbers.e, numbers.d, numbers.p, numbers.q)
    if isinstance(key, _theirs().RSAPublicKey):
        return PublicKey(key.public_numbers().n, key.public_numbers().e)
    raise InputError(f"this needs an RSA key, not a {type(key).__name__}")


def _kernel(acc: Accelerator | None) -> Accelerator | None:
    """The one that does the most of RSA, among an overlay's."""
    by_operation = {each.operation: each for each in reversed(getattr(acc, "kernels", {}).values())}
    best = next((by_operation[name] for name in ("rsa_private", "modexp", *_MODULAR) if name in by_operation), None)
    return acc if acc is None or best is None or best.operation == acc.operation else best


def _modexp(acc: Accelerator | None, x: int, e: int, n: int, public: bool = False) -> int:
    acc = _kernel(acc)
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
    refuse_leaky(acc := _kernel(acc))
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


def _private(key: Any) -> PrivateKey:
    if not isinstance(loaded := load_key(key), PrivateKey):
        raise InputError("the private operation needs a private key")
    return loaded


def public_operation(acc: Accelerator | None, key: Any, x: int) -> int:
    """x to the power e, mod n, with no padding. The processor does it if the accelerator holds only the primes."""
    key = load_key(key)
    if (acc := _kernel(acc)) is not None and acc.operation in _MODULAR:
        limit = modulus_limit(acc.host, acc.knobs)
        acc = None if limit <= key.n < limit**2 else acc
    return _modexp(acc, _residue(x, key), key.e, key.n, public=True)


def private_operation(acc: Accelerator | None, key: Any, x: int) -> int:
    """x to the power d, mod n, with no padding: one exponentiation for each prime, joined by Garner's formula."""
    key = _private(key)
    refuse_leaky(acc := _kernel(acc))
    x = _residue(x, key)
    if acc is not None and hasattr(acc, "rsa_private"):
        y = acc.rsa_private(x, key.d, key.p, key.q, key.e)
    else:
        mod_p, mod_q = (_modexp(acc, x % prime, key.d % (prime - 1), prime) for prime in (key.p, key.q))
        y = mod_q + key.q * ((mod_p - mod_q) * pow(key.q, -1, key.p) % key.p)
    # A result that is right modulo only one prime would reveal that prime.
    if y is None or y >= key.n or pow(y, key.e, key.n) != x:
        raise WrongResult(f"a fault has struck {acc.point if acc else 'the processor'}, and its result was held back")
    return int(y)


def _bytes(x: int, key: PublicKey) -> bytes:
    return x.to_bytes(paddings.size(key.n.bit_length()), "big")


def _number(name: str, data: bytes, key: PublicKey) -> int | None:
    """None unless it has the modulus's length, and is below it."""
    x = int.from_bytes(data := as_bytes(name, data), "big")
    return x if x < key.n and data == _bytes(x, key) else None


def _is_pss(padding: str) -> bool:
    if padding not in ("pkcs1", "pss"):
        raise InputError(f"unknown padding {padding!r}; choose pkcs1 or pss")
    return padding == "pss"


def sign(acc: Accelerator | None, key: Any, message: bytes, hash_name: str = "sha256", padding: str = "pkcs1") -> bytes:
    """A signature by PKCS #1 v1.5; or with the padding "pss", by PSS with a salt as long as the hash."""
    key, encode = _private(key), paddings.pss if _is_pss(padding) else paddings.pkcs1
    return _bytes(private_operation(acc, key, encode(key.n.bit_length(), message, hash_name)), key)


def verify(
    acc: Accelerator | None,
    key: Any,
    message: bytes,
    signature: bytes,
    hash_name: str = "sha256",
    padding: str = "pkcs1",
) -> bool:
    """Whether the signature is right. For PSS, the salt may have any length."""
    key, is_pss = load_key(key), _is_pss(padding)
    digest(hash_name, message)  # Bad arguments are an error, whatever the signature.
    if (x := _number("a signature", signature, key)) is None:
        return False
    encoded, bits = public_operation(acc, key, x), key.n.bit_length()
    return (
        paddings.is_pss(encoded, bits, message, hash_name)
        if is_pss
        else encoded == paddings.pkcs1(bits, message, hash_name)
    )


def encrypt(acc: Accelerator | None, key: Any, message: bytes, hash_name: str = "sha256", label: bytes = b"") -> bytes:
    """OAEP, with that hash for the mask too."""
    key = load_key(key)
    encoded = paddings.oaep(key.n.bit_length(), as_bytes("a message", message), hash_name, as_bytes("a label", label))
    ciphertext = public_operation(acc, key, encoded)
    if acc is not None and ciphertext != public_operation(None, key, encoded):  # A fault could let the message through.
        raise WrongResult(f"a fault has struck {acc.point}, and its result was held back")
    return _bytes(ciphertext, key)


def decrypt(
    acc: Accelerator | None, key: Any, ciphertext: bytes, hash_name: str = "sha256", label: bytes = b""
) -> bytes:
    """Undoes `encrypt`. Whatever is wrong with the ciphertext, the error is the same."""
    key, label = _private(key), as_bytes("a label", label)
    x = _number("a ciphertext", ciphertext, key)
    encoded = 0 if x is None else private_operation(acc, key, x)
    if (message := paddings.from_oaep(encoded, key.n.bit_length(), hash_name, label)) is None:
        raise InputError("the ciphertext is not one for this key, hash and label")
    return message
