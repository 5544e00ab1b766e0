"""`host.rsa_private(x, d, p, q, e)` is x^d mod pq, or None if that to the power e is not x again.

p and q have up to half of `operand_bits` each, and e up to 256 bits. `host.load_key(d, p, q, e)`, if there is one, puts
a key on the chip beforehand.
"""

import itertools
import math
import random
from collections.abc import Iterator, Sequence

from montsweep.errors import InputError
from montsweep.operations import Host, Knobs
from montsweep.operations.modular import check_natural, modulus_limit
from montsweep.operations.patterns import Patterns

constant_time = True

_Key = tuple[int, int, int, int]
_Case = tuple[int, int, int, int, int]
_USUAL_E, _E_BITS = 65537, 256
_SMALL_FACTORS = math.prod(range(3, 2000, 2))
_CASES_A_KEY = 12
"""A long prime takes a second or two to find."""


def reference(host: Host, x: int, d: int, p: int, q: int, e: int) -> int | None:
    mod_p, mod_q = (pow(x, (d - 1) % (prime - 1) + 1, prime) for prime in (p, q))
    y = mod_q + q * ((mod_p - mod_q) * pow(q, -1, p) % p)
    return y if pow(y, e, p * q) == x else None


def prepare(host: Host, x: int, *key: int) -> None:
    if hasattr(host, "load_key"):
        host.load_key(*key)


def is_counted(x: int, d: int, p: int, q: int, e: int) -> bool:
    return e == _USUAL_E


def _prime_limit(host: Host, knobs: Knobs) -> int:
    return 1 << modulus_limit(host, knobs).bit_length() // 2


def validate(host: Host, knobs: Knobs, x: int, d: int, p: int, q: int, e: int) -> None:
    check_natural(x=x, d=d, p=p, q=q, e=e)
    if min(p, q) < 3 or p * q % 2 == 0 or math.gcd(p, q) > 1:
        raise InputError("p and q must be two different odd primes")
    if max(p, q) >= (limit := _prime_limit(host, knobs)):
        bits = int(max(p, q)).bit_length()
        raise InputError(f"a prime of the key has {bits} bits, and this kernel takes {limit.bit_length() - 1}")
    if e < 3 or e >> _E_BITS:
        raise InputError(f"e must be at least 3, and have at most {_E_BITS} bits")
    if x >= p * q:
        raise InputError("x is too large: it must be below the modulus")


def _prime_near(start: int, limit: int, e: int, other: int = 0) -> int:
    """The first from `start` down, or else up, that can be in a key with this e and this other prime."""
    for n in itertools.chain(range(start | 1, 2, -2), range(start | 1, limit, 2)):
        has_no_small_factor = math.gcd(n, _SMALL_FACTORS) == 1 if n > 2000 else all(n % k for k in range(3, n))
        if has_no_small_factor and n != other and math.gcd(n - 1, e) == 1 and pow(2, n - 1, n) == 1:
            return n
    raise InputError("operand_bits is too small for a key")


def _key(near_p: int, near_q: int, limit: int, e: int) -> _Key:
    p = _prime_near(near_p, limit, e)
    q = _prime_near(near_q, limit, e, other=p)
    return pow(e, -1, math.lcm(p - 1, q - 1)), p, q, e


def cases(host: Host, knobs: Knobs, rng: random.Random) -> Iterator[_Case]:
    """Few, since each is thousands of products."""
    limit = _prime_limit(host, knobs)
    d, p, q, e = _key(rng.randrange(limit // 2, limit), limit - 1, limit, _USUAL_E)
    x = rng.randrange(p * q)
    yield x, d, p, q, e
    yield pow(2, e, p * q), d, p, q, e  # A result so small that a kernel first finds it with pq added.
    yield x, d + p - 1, p, q, e  # Right modulo p alone: such an answer would reveal p.
    d, p, q, e = _key(rng.getrandbits(16) | 8, q, limit, 3)
    yield q, d, p, q, e


def hard_cases(host: Host, knobs: Knobs, rng: random.Random, constants: Sequence[int]) -> Iterator[_Case]:
    limit = _prime_limit(host, knobs)
    while True:
        patterns = Patterns.draw(knobs, rng, constants)
        e = rng.choice((_USUAL_E, _USUAL_E, 3, (1 << _E_BITS) - 189, rng.getrandbits(40) | 3))
        d, p, q, e = _key(patterns.modulus(limit), patterns.modulus(limit), limit, e)
        for _ in range(_CASES_A_KEY):
            number = rng.choice((patterns.residue(p * q), patterns.residue(p * q), p * patterns.residue(q)))
            x = rng.choice((number, pow(number, e, p * q)))  # The pattern is in the input, or in the result.
            yield x, d + rng.choice((*[0] * 8, p - 1, q - 1)), p, q, e
