"""The cases of `scalar_mul` over a binary field."""

import random
from collections.abc import Iterator

from montsweep.operations._group import Point
from montsweep.operations.curves import BinaryCurve, curve_names, named_curve
from montsweep.operations.patterns import Patterns
from montsweep.operations.polynomials import degree, divide, multiply, square


def named(f: int) -> list[BinaryCurve]:
    curves = map(named_curve, curve_names(binary=True))
    return [curve for curve in curves if isinstance(curve, BinaryCurve) and curve.polynomial == f]


def made_up(f: int, x: int, y: int, b: int) -> BinaryCurve:
    """The curve with this point as its generator, whose order is left as 0. Where x is 0, y decides b."""
    if x == 0:
        a, y = b, y or 1
        b = square(y, f)
    else:
        b = b or 1
        a = divide(multiply(y, x ^ y, f) ^ b, square(x, f), f) ^ x
    return BinaryCurve(f"(polynomial={f:#x}, a={a:#x}, b={b:#x})", f, a, b, (x, y), 0, 0)


def _of_small_order(f: int, x: int, y: int) -> list[BinaryCurve]:
    """Generators of order 2, 3 and 4, since twice a point has the x of x² + b / x²."""
    fourth = square(square(x, f), f)
    return [made_up(f, 0, y, x), made_up(f, x, y, fourth ^ multiply(x, square(x, f), f)), made_up(f, x, y, fourth)]


def awkward(f: int, rng: random.Random) -> Iterator[tuple[int, Point, BinaryCurve]]:
    """Any coefficients, the longest scalar, and points whose ladder passes through infinity."""
    x, y, b = (rng.getrandbits(degree(f)) for _ in range(3))
    two, three, four = _of_small_order(f, x, y)
    for scalar, curve in (((2 << degree(f)) - 1, made_up(f, x, y, b)), (5, two), (6, two), (8, three), (10, four)):
        yield scalar, curve.generator, curve


def hard_curve(f: int, patterns: Patterns) -> BinaryCurve:
    x, y, b = (patterns.element(degree(f)) for _ in range(3))
    return patterns.rng.choice([*[made_up(f, x, y, b)] * 6, *_of_small_order(f, x, y)])
