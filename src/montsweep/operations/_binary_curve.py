"""Curves over binary fields, and their arithmetic in Python's integers."""

from __future__ import annotations

import functools
import operator
from dataclasses import dataclass, field

from montsweep.errors import InputError
from montsweep.operations._group import AnyCurve, Point
from montsweep.operations.modular import check_natural
from montsweep.operations.polynomials import degree, divide, is_irreducible, multiply, square, squares

_MOST_BITS = 1024


@dataclass(frozen=True, repr=False)
class BinaryCurve(AnyCurve):
    """y² + xy = x³ + ax² + b over GF(2^m), for an odd m. Bit i of a number is its coefficient of x^i."""

    name: str = field(compare=False)
    polynomial: int
    a: int
    b: int
    generator: Point
    order: int
    cofactor: int

    def __post_init__(self) -> None:
        numbers = {name: getattr(self, name) for name in ("polynomial", "a", "b", "order", "cofactor")}
        check_natural(**numbers)
        vars(self).update({name: int(value) for name, value in numbers.items()})
        if self.bits not in range(3, _MOST_BITS, 2) or not is_irreducible(self.polynomial):
            raise InputError(f"{self.name}: the polynomial must be irreducible, of an odd degree below {_MOST_BITS}")
        if (self.a | self.b) >> self.bits:
            raise InputError(f"{self.name}: a and b must have at most {self.bits} bits")
        if self.b == 0:
            raise InputError(f"{self.name}: the curve is singular, since b is 0")
        vars(self).update(generator=self.check(self.generator))

    @property
    def bits(self) -> int:
        return degree(self.polynomial)

    def __contains__(self, point: Point) -> bool:
        x, y = point
        return not (x | y) >> self.bits and multiply(y, x ^ y, self.polynomial) == self._right_side(x)

    def _right_side(self, x: int) -> int:
        return multiply(square(x, self.polynomial), x ^ self.a, self.polynomial) ^ self.b

    def is_odd(self, point: Point) -> bool:
        x, y = point
        return x != 0 and divide(y, x, self.polynomial) % 2 == 1

    def point_at(self, x: int, odd: bool) -> Point:
        f = self.polynomial
        if x >> self.bits or (x == 0 and odd):
            raise InputError(f"the point is not on the curve {self.name}")
        if x == 0:
            return 0, squares(self.b, f)[-1]
        # z = y / x solves z² + z = w. If any does, then so do w + w⁴ + w¹⁶ + ... and that plus 1.
        w = divide(self._right_side(x), square(x, f), f)
        z = functools.reduce(operator.xor, squares(w, f)[::2])
        return self.check((x, multiply(x, z & ~1 | odd, f)))

    def add(self, first: Point | None, second: Point | None) -> Point | None:
        if first is None or second is None:
            return first or second
        (x1, y1), (x2, y2), f = first, second, self.polynomial
        if x1 == x2 and y1 ^ y2 == x1:
            return None
        slope = x1 ^ divide(y1, x1, f) if x1 == x2 else divide(y1 ^ y2, x1 ^ x2, f)
        x = square(slope, f) ^ slope ^ x1 ^ x2 ^ self.a
        return x, multiply(slope, x1 ^ x, f) ^ x ^ y1
