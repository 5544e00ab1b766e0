"""`host.point_add(first, second, curve)` is the sum of two points (x, y), or None for the point at infinity.

The points may be equal, or each other's negatives. The host and the curve are as for `scalar_mul`.
"""

import random
from collections.abc import Iterator, Sequence

from montsweep.operations import Host, Knobs, scalar_mul
from montsweep.operations._group import AnyCurve, Point
from montsweep.operations.curves import named_curve

constant_time = False


def reference(host: Host, first: Point, second: Point, curve: str | AnyCurve) -> Point | None:
    return named_curve(curve).add(first, second)


def validate(host: Host, knobs: Knobs, first: Point, second: Point, curve: str | AnyCurve) -> None:
    for point in (first, second):
        scalar_mul.validate(host, knobs, 0, point, curve)


def cases(host: Host, knobs: Knobs, rng: random.Random) -> Iterator[tuple[Point, Point, AnyCurve]]:
    for scalar, point, curve in scalar_mul.cases(host, knobs, rng):
        yield point, curve.multiply(scalar, point) or point, curve


def hard_cases(
    host: Host, knobs: Knobs, rng: random.Random, constants: Sequence[int]
) -> Iterator[tuple[Point, Point, AnyCurve]]:
    for _, point, curve in scalar_mul.hard_cases(host, knobs, rng, constants):
        other = curve.multiply(rng.randrange(1, 8), point) or point
        yield (point, other, curve) if rng.random() < 0.5 else (other, point, curve)
