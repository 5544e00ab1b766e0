"""`host.scalar_mul(scalar, point, curve)` is that multiple of a point (x, y), or None for the point at infinity.

`curve` is a name or a curve, whose coordinates have at most `operand_bits` bits. The scalar may have one more, as an
order may. A host whose kernel works modulo only one prime gives it as `prime`, and one for a binary field gives its
`polynomial`.
"""

import random
from collections.abc import Iterator, Sequence

from montsweep.errors import InputError
from montsweep.operations import Host, Knobs, _binary_cases, _prime_cases
from montsweep.operations._group import AnyCurve, Point
from montsweep.operations.curves import BinaryCurve, Curve, named_curve
from montsweep.operations.modular import check_natural, modulus_limit
from montsweep.operations.patterns import Patterns
from montsweep.operations.polynomials import degree

constant_time = True


def reference(host: Host, scalar: int, point: Point, curve: str | AnyCurve) -> Point | None:
    return named_curve(curve).multiply(scalar, point)


def _fields(host: Host) -> tuple[int | None, int | None]:
    return getattr(host, "prime", None), getattr(host, "polynomial", None)


def _limit(host: Host, knobs: Knobs) -> int:
    _, polynomial = _fields(host)
    return 1 << degree(polynomial) if polynomial else modulus_limit(host, knobs)


def validate(host: Host, knobs: Knobs, scalar: int, point: Point, curve: str | AnyCurve) -> None:
    curve, limit, (prime, polynomial) = named_curve(curve), _limit(host, knobs), _fields(host)
    bits = (limit - 1).bit_length()
    if isinstance(curve, BinaryCurve) != bool(polynomial):
        field, kernel = ("prime", "ladder") if polynomial else ("binary", "binary_ladder")
        raise InputError(f"{curve} is over a {field} field, and this kernel is not; the kernel {kernel} is")
    if isinstance(curve, Curve) and prime not in (None, curve.p):
        raise InputError(
            f"this kernel works modulo one prime, which is not that of {curve}; the kernel ladder takes any"
        )
    if curve.p >= limit if isinstance(curve, Curve) else curve.bits != bits:
        raise InputError(f"{curve} needs operand_bits = {curve.bits}, and this kernel has {bits}")
    if isinstance(curve, BinaryCurve) and curve.polynomial != polynomial:
        raise InputError(f"this kernel has the polynomial {polynomial:#x}, which is not that of {curve}")
    check_natural(scalar=scalar)
    if scalar >= 2 * limit:
        raise InputError(f"the scalar is too large: this kernel takes {limit.bit_length()} bits")
    curve.check(point)


def is_typical(scalar: int, point: Point, curve: str | AnyCurve) -> bool:
    """A scalar as long as a coordinate, with half of its bits set."""
    bits = named_curve(curve).bits
    return scalar.bit_length() == bits and scalar.bit_count() == bits // 2


def _typical(bits: int, rng: random.Random) -> int:
    return sum(1 << at for at in (bits - 1, *rng.sample(range(bits - 1), bits // 2 - 1)))


def cases(host: Host, knobs: Knobs, rng: random.Random) -> Iterator[tuple[int, Point, AnyCurve]]:
    limit, (prime, polynomial) = _limit(host, knobs), _fields(host)
    curves = _binary_cases.named(polynomial) if polynomial else _prime_cases.of_known_order(limit, prime, rng)
    for first in curves[:1]:
        for scalar in (_typical(first.bits, rng), 0, 1, first.order - 1, first.order, rng.getrandbits(8) | 2):
            yield scalar, first.generator, first
    for other in curves[1:]:
        yield rng.randrange(other.order), other.generator, other
    yield from _binary_cases.awkward(polynomial, rng) if polynomial else _prime_cases.awkward(limit, prime, rng)


def hard_cases(
    host: Host, knobs: Knobs, rng: random.Random, constants: Sequence[int]
) -> Iterator[tuple[int, Point, AnyCurve]]:
    limit, (prime, f) = _limit(host, knobs), _fields(host)
    while True:
        patterns = Patterns.draw(knobs, rng, constants)
        curve = _binary_cases.hard_curve(f, patterns) if f else _prime_cases.hard_curve(limit, prime, patterns)
        scalar = rng.choice((rng.randrange(9), rng.randrange(2 * limit), patterns.number(limit.bit_length())))
        yield scalar % (2 * limit), curve.generator, curve
