"""`host.moddiv(a, b, n)` is a/b mod n, for odd n and a, b < n, where b has no factor in common with n."""

import math
import random
from collections.abc import Iterator, Sequence

from montsweep.errors import InputError
from montsweep.operations import Host, Knobs
from montsweep.operations.modular import check_residues, modulus_limit, random_modulus
from montsweep.operations.patterns import Patterns

constant_time = False


def reference(host: Host, a: int, b: int, n: int) -> int:
    return a * pow(b, -1, n) % n


def validate(host: Host, knobs: Knobs, a: int, b: int, n: int) -> None:
    check_residues(host, knobs, n, a=a, b=b)
    if b == 0:
        raise InputError("division by zero: b must not be 0")
    if math.gcd(b, n) != 1:
        raise InputError("b has no inverse, since it has a factor in common with the modulus n")


def _coprime(b: int, n: int) -> int:
    """The first number from b up that can divide. At the latest that is n - 1."""
    return next(each for each in range(b, n) if math.gcd(each, n) == 1)


def cases(host: Host, knobs: Knobs, rng: random.Random) -> Iterator[tuple[int, int, int]]:
    limit = modulus_limit(host, knobs)
    largest = (limit - 2) | 1
    for n in (random_modulus(limit, rng), largest):
        yield rng.randrange(n), _coprime(rng.randrange(n), n), n
        yield from ((0, 1, n), (n - 1, 1, n), (1, n - 1, n), (n - 1, 2, n))
        # The binary algorithm takes its most steps on a power of two.
        yield rng.randrange(n), 1 << n.bit_length() - 1, n
    yield 1, 2, 3


def hard_cases(
    host: Host, knobs: Knobs, rng: random.Random, constants: Sequence[int]
) -> Iterator[tuple[int, int, int]]:
    while True:
        patterns = Patterns.draw(knobs, rng, constants)
        n = patterns.modulus(modulus_limit(host, knobs))
        yield patterns.residue(n), _coprime(patterns.residue(n), n), n
