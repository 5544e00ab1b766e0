"""The cases of `scalar_mul` over a prime field. The prime is below `limit`, and is `prime` if that is given."""

import contextlib
import random
from collections.abc import Iterator

from montsweep.errors import InputError
from montsweep.operations._group import Point
from montsweep.operations.curves import Curve, curve_names, named_curve, passes_for_prime
from montsweep.operations.modular import random_modulus
from montsweep.operations.patterns import Patterns


def _prime_below(start: int, step: int = 2) -> int:
    return next(filter(passes_for_prime, range(start, 0, -step)))


def _made_up(p: int, a: int, point: Point, order: int = 0) -> Curve:
    """The curve through this point. An order of 0 is unknown."""
    b = (point[1] ** 2 - point[0] ** 3 - a * point[0]) % p
    return Curve(f"(p={p:#x}, a={a:#x}, b={b:#x})", p, a, b, point, order)


def of_known_order(limit: int, prime: int | None, rng: random.Random) -> list[Curve]:
    """The named curves of this size, and one more."""
    # For p = 2 mod 3, y² = x³ + b has p + 1 points. So any size has a curve of known order, with p near the limit.
    p = prime or _prime_below(limit - 1 - limit % 6, step=6)
    plain = _made_up(p, 0, (rng.randrange(p), rng.randrange(p)), p + 1)
    named = (curve for curve in map(named_curve, curve_names()) if isinstance(curve, Curve))
    return [*(each for each in named if limit // 2 < each.p < limit and prime in (None, each.p)), plain]


def awkward(limit: int, prime: int | None, rng: random.Random) -> Iterator[tuple[int, Point, Curve]]:
    """Any coefficients over any prime, long or short; x = 0 and y = 0 each break some well-known ladder."""
    p = prime or _prime_below(random_modulus(limit, rng))
    point = 0, rng.randrange(1, p)
    yield 2 * limit - 1, point, _made_up(p, rng.randrange(1, p), point)
    p = prime or _prime_below(random_modulus(1 << limit.bit_length() // 2, rng))
    point = rng.randrange(p), 0
    yield 3, point, _made_up(p, rng.randrange(1, p), point)
    if prime:  # A kernel that keeps x + p for a small x needs one more bit for it here, and for its square.
        point = 2 * (limit - prime) % prime, rng.randrange(prime)
        yield 3, point, _made_up(prime, rng.randrange(1, prime), point)


def hard_curve(limit: int, prime: int | None, patterns: Patterns) -> Curve:
    """Over a small prime, points of small order bring infinity and equal points in the middle of a multiplication."""
    while True:
        p = prime or _prime_below(max(patterns.modulus(limit), 5))
        point = patterns.residue(p), patterns.residue(p)
        with contextlib.suppress(InputError):  # The curve is singular.
            return _made_up(p, patterns.rng.choice((0, p - 3, patterns.residue(p), patterns.rng.randrange(p))), point)
