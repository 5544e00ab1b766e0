"""`host.scalar_mul(scalar, point, curve)` is that multiple of a point (x, y), or None for the point at infinity.

`curve` is a name or a `Curve`, whose p has at most `operand_bits` bits. The scalar may have one more, as an order may.
A host whose kernel works modulo only one prime gives it as `prime`.
"""

import contextlib
import random
from collections.abc import Iterator, Sequence

from montsweep.errors import InputError
from montsweep.operations import Host, Knobs
from montsweep.operations.curves import Curve, Point, curve_names, named_curve, passes_for_prime
from montsweep.operations.modular import check_natural, modulus_limit, random_modulus
from montsweep.operations.patterns import Patterns

constant_time = True


def reference(host: Host, scalar: int, point: Point, curve: str | Curve) -> Point | None:
    return named_curve(curve).multiply(scalar, point)


def validate(host: Host, knobs: Knobs, scalar: int, point: Point, curve: str | Curve) -> None:
    curve, limit = named_curve(curve), modulus_limit(host, knobs)
    if curve.p != getattr(host, "prime", curve.p):
        raise InputError(
            f"this kernel works modulo one prime, which is not that of {curve}; the kernel ladder takes any"
        )
    if curve.p >= limit:
        bits = curve.p.bit_length()
        raise InputError(f"{curve} needs operand_bits = {bits}, and this kernel has {(limit - 1).bit_length()}")
    check_natural(scalar=scalar)
    if scalar >= 2 * limit:
        raise InputError(f"the scalar is too large: this kernel takes {limit.bit_length()} bits")
    curve.check(point)


def _prime_below(start: int, step: int = 2) -> int:
    return next(filter(passes_for_prime, range(start, 0, -step)))


def _made_up(p: int, a: int, point: Point, order: int = 0) -> Curve:
    """The curve through this point. An order of 0 is unknown."""
    b = (point[1] ** 2 - point[0] ** 3 - a * point[0]) % p
    return Curve(f"(p={p:#x}, a={a:#x}, b={b:#x})", p, a, b, point, order)


def cases(host: Host, knobs: Knobs, rng: random.Random) -> Iterator[tuple[int, Point, Curve]]:
    limit, prime = modulus_limit(host, knobs), getattr(host, "prime", None)
    # For p = 2 mod 3, y² = x³ + b has p + 1 points. So any size has a curve of known order, with p near the limit.
    p = prime or _prime_below(limit - 1 - limit % 6, step=6)
    plain = _made_up(p, 0, (rng.randrange(p), rng.randrange(p)), p + 1)
    named = (curve for curve in map(named_curve, curve_names()) if limit // 2 < curve.p < limit)
    curve, *others = [*(each for each in named if prime in (None, each.p)), plain]
    for scalar in (rng.randrange(curve.order), 0, 1, curve.order - 1, curve.order, rng.getrandbits(8) | 2):
        yield scalar, curve.generator, curve
    for other in others:
        yield rng.randrange(other.order), other.generator, other

    # Any coefficients over any prime, long or short; x = 0 and y = 0 each break some well-known ladder.
    p = prime or _prime_below(random_modulus(limit, rng))
    point = 0, rng.randrange(1, p)
    yield 2 * limit - 1, point, _made_up(p, rng.randrange(1, p), point)
    p = prime or _prime_below(random_modulus(1 << limit.bit_length() // 2, rng))
    point = rng.randrange(p), 0
    yield 3, point, _made_up(p, rng.randrange(1, p), point)
    if prime:  # A kernel that keeps x + p for a small x needs one more bit for it here, and for its square.
        point = 2 * (limit - prime) % prime, rng.randrange(prime)
        yield 3, point, _made_up(prime, rng.randrange(1, prime), point)


def hard_cases(
    host: Host, knobs: Knobs, rng: random.Random, constants: Sequence[int]
) -> Iterator[tuple[int, Point, Curve]]:
    """Over a small prime, points of small order bring infinity and equal points in the middle of a multiplication."""
    limit = modulus_limit(host, knobs)
    while True:
        patterns = Patterns.draw(knobs, rng, constants)
        p = getattr(host, "prime", None) or _prime_below(max(patterns.modulus(limit), 5))
        point = patterns.residue(p), patterns.residue(p)
        scalar = rng.choice((rng.randrange(9), rng.randrange(2 * limit), patterns.number(limit.bit_length())))
        with contextlib.suppress(InputError):  # The curve is singular.
            yield scalar % (2 * limit), point, _made_up(p, rng.choice((0, p - 3, patterns.residue(p))), point)
