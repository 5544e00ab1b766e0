"""`host.gf2mul(a, b)` is a·b in GF(2^m). Bit i of a number is its coefficient of x^i.

The host gives the field's `polynomial`, of degree m, in the same form.
"""

import random
from collections.abc import Iterator, Sequence

from montsweep.errors import BuildError, InputError
from montsweep.operations import Host, Knobs, polynomials
from montsweep.operations.modular import check_natural
from montsweep.operations.patterns import Patterns

constant_time = False


def _bits(host: Host) -> int:
    polynomial = getattr(host, "polynomial", None)
    if not isinstance(polynomial, int) or polynomial < 2:
        raise BuildError("host.py: Host must set `polynomial`, as in 0x11B for x^8 + x^4 + x^3 + x + 1")
    return polynomials.degree(polynomial)


def reference(host: Host, a: int, b: int) -> int:
    return polynomials.multiply(a, b, host.polynomial)


def validate(host: Host, knobs: Knobs, a: int, b: int) -> None:
    check_natural(a=a, b=b)
    for name, value in (("a", a), ("b", b)):
        if int(value) >> _bits(host):
            raise InputError(f"{name} is too large: an element of this field has {_bits(host)} bits")


def cases(host: Host, knobs: Knobs, rng: random.Random) -> Iterator[tuple[int, int]]:
    bits = _bits(host)
    ones, top = (1 << bits) - 1, 1 << bits - 1
    yield from ((rng.getrandbits(bits), rng.getrandbits(bits)) for _ in range(4))
    yield from ((0, ones), (ones, 0), (1, ones), (ones, 1), (ones, ones), (top, top))


def hard_cases(host: Host, knobs: Knobs, rng: random.Random, constants: Sequence[int]) -> Iterator[tuple[int, int]]:
    while True:
        patterns = Patterns.draw(knobs, rng, constants)
        yield patterns.element(_bits(host)), patterns.element(_bits(host))
