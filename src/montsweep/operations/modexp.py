"""`host.modexp(x, e, n)` is x^e mod n, for odd n, x < n, and an e that is no longer than a modulus may be.

A host may also have `modexp_public(x, e, n)`, whose time may depend on e.
"""

import math
import random
from collections.abc import Iterator, Sequence

from montsweep.errors import InputError
from montsweep.operations import Host, Knobs
from montsweep.operations.modular import check_natural, check_residues, modulus_limit, random_modulus, striped
from montsweep.operations.patterns import Patterns

constant_time = True

_Case = tuple[int, int, int] | tuple[int, int, int, bool]


def reference(host: Host, x: int, e: int, n: int, public: bool = False) -> int:
    return pow(x, e, n)


def perform(host: Host, x: int, e: int, n: int, public: bool = False) -> object:
    return host.modexp_public(x, e, n) if public and hasattr(host, "modexp_public") else host.modexp(x, e, n)


def is_counted(x: int, e: int, n: int, public: bool = False) -> bool:
    return not public


def validate(host: Host, knobs: Knobs, x: int, e: int, n: int, public: bool = False) -> None:
    check_residues(host, knobs, n, x=x)
    check_natural(e=e)
    if (length := int(e).bit_length()) > (most := (modulus_limit(host, knobs) - 1).bit_length()):
        raise InputError(f"the exponent e is too large: it has {length} bits, and this kernel takes {most}")


def cases(host: Host, knobs: Knobs, rng: random.Random) -> Iterator[_Case]:
    """Few, since each is a long chain of products. Their exponents run from all zeros to all ones."""
    limit = modulus_limit(host, knobs)
    n = random_modulus(limit, rng)
    yield rng.randrange(n), rng.randrange(limit // 2, limit), n
    ones = (limit - 2) | 1
    yield striped(ones, 8, rng), limit - 1, ones
    yield 0, 0, 3

    # A power that n divides: a kernel without last subtractions arrives at n itself.
    root = (math.isqrt(limit) - 2) | 1
    yield root, 3, root * root
    if hasattr(host, "modexp_public"):
        yield rng.randrange(n), 65537 % limit, n, True


def hard_cases(host: Host, knobs: Knobs, rng: random.Random, constants: Sequence[int]) -> Iterator[_Case]:
    limit = modulus_limit(host, knobs)
    bits, radix = (limit - 1).bit_length(), int(getattr(host, "R", 1))
    while True:
        patterns = Patterns.draw(knobs, rng, constants)
        n = patterns.modulus(limit)
        x = patterns.residue(n)
        if rng.random() < 0.4:  # The pattern is that of x in Montgomery's form, as the kernel holds it.
            x = x * pow(radix, -1, n) % n
        # A short exponent shows the first products almost as they are.
        e = rng.choice((rng.randrange(5), rng.getrandbits(8), rng.getrandbits(bits), patterns.number(bits)))
        is_public = hasattr(host, "modexp_public") and rng.random() < 0.3
        yield (x, e % limit, n, True) if is_public else (x, e % limit, n)
