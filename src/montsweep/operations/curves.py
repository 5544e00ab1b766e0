"""Curves by their names, and the arithmetic of those over prime fields in Python's integers.

    curve = named_curve("P-256"); curve.multiply(2, curve.generator)

The named curves are data, in curves.json. A point is a pair (x, y), and the point at infinity is None.
"""

from __future__ import annotations

import functools
import json
import numbers
import re
from dataclasses import dataclass, field
from pathlib import Path

from montsweep.errors import InputError
from montsweep.operations._binary_curve import BinaryCurve
from montsweep.operations._group import AnyCurve, Point
from montsweep.operations.modular import check_natural

__all__ = ["BinaryCurve", "Curve", "curve_names", "named_curve"]


@functools.lru_cache(maxsize=32)
def passes_for_prime(n: int) -> bool:
    """Miller–Rabin on fixed bases. It is exact up to 2^64, and is no defence against a longer, crafted number."""
    if n <= 3 or n % 2 == 0:
        return False
    twos = ((n - 1) & (1 - n)).bit_length() - 1

    def passes(base: int) -> bool:
        power = pow(base, n >> twos, n)
        return power == 1 or any(pow(power, 1 << k, n) == n - 1 for k in range(twos))

    return all(passes(base) for base in (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37) if base != n)


def _square_root(square: int, p: int) -> int:
    """A root modulo the prime p, or 0 if there is none. Cipolla's: (t + √w)^((p + 1) / 2), where w has no root."""
    if pow(square, p // 2, p) != 1:
        return 0
    t = next(t for t in range(p) if pow(t * t - square, p // 2, p) == p - 1)
    w, real, imaginary = t * t - square, 1, 0
    for bit in f"{(p + 1) // 2:b}":
        real, imaginary = (real * real + imaginary * imaginary * w) % p, 2 * real * imaginary % p
        if bit == "1":
            real, imaginary = (real * t + imaginary * w) % p, (real + imaginary * t) % p
    return real


@dataclass(frozen=True, repr=False)
class Curve(AnyCurve):
    """y² = x³ + ax + b modulo a prime."""

    name: str = field(compare=False)
    p: int
    a: int
    b: int
    generator: Point
    order: int
    cofactor: int = 0
    """By default, the one that brings the number of points nearest to p + 1."""

    def __post_init__(self) -> None:
        check_natural(p=self.p, order=self.order, cofactor=self.cofactor)
        if not isinstance(self.a, numbers.Integral) or not isinstance(self.b, numbers.Integral):
            raise InputError(f"{self.name}: a and b must be integers")
        p = int(self.p)
        if not passes_for_prime(p):
            raise InputError(f"{self.name}: p must be a prime above 3")
        a, b = int(self.a) % p, int(self.b) % p  # So that a = -3 and a = p - 3 make the same curve.
        if (4 * a**3 + 27 * b**2) % p == 0:
            raise InputError(f"{self.name}: the curve is singular, since 4a³ + 27b² is 0 mod p")
        vars(self).update(p=p, a=a, b=b, order=(order := int(self.order)))
        vars(self).update(cofactor=int(self.cofactor) or max((p + 1 + order // 2) // max(order, 1), 1))
        vars(self).update(generator=self.check(self.generator))

    @property
    def bits(self) -> int:
        return self.p.bit_length()

    def __contains__(self, point: Point) -> bool:
        x, y = point
        return 0 <= x < self.p and 0 <= y < self.p and y * y % self.p == self._y_squared(x)

    def _y_squared(self, x: int) -> int:
        return (x**3 + self.a * x + self.b) % self.p

    def is_odd(self, point: Point) -> bool:
        return point[1] % 2 == 1

    def point_at(self, x: int, odd: bool) -> Point:
        y = _square_root(self._y_squared(x), self.p)
        return self.check((x, y if y % 2 == odd else self.p - y))

    def add(self, first: Point | None, second: Point | None) -> Point | None:
        if first is None or second is None:
            return first or second
        (x1, y1), (x2, y2), p = first, second, self.p
        if x1 == x2 and (y1 + y2) % p == 0:
            return None
        rise, run = (3 * x1 * x1 + self.a, 2 * y1) if x1 == x2 else (y2 - y1, x2 - x1)
        slope = rise * pow(run, -1, p) % p
        x = (slope * slope - x1 - x2) % p
        return x, (slope * (x1 - x) - y1) % p


def _plain(name: str) -> str:
    return re.sub(r"[-_ ]", "", name).lower()


@functools.cache
def _curves() -> dict[str, AnyCurve]:
    """By every name that each goes by."""
    curves: dict[str, AnyCurve] = {}
    for entry in json.loads(Path(__file__).with_name("curves.json").read_text(encoding="utf-8"))["curves"]:
        kind, modulus = (Curve, "p") if "p" in entry else (BinaryCurve, "polynomial")
        n, a, b, x, y, order = (int(entry[key], 16) for key in (modulus, "a", "b", "x", "y", "order"))
        curve = kind(entry["names"][0], n, a, b, (x, y), order, entry["cofactor"])
        curves.update({_plain(name): curve for name in entry["names"]})
    return curves


def curve_names(binary: bool = False) -> list[str]:
    """Of the curves over prime fields, or else of those over binary ones."""
    return list(dict.fromkeys(each.name for each in _curves().values() if isinstance(each, BinaryCurve) == binary))


def _sec_name(curve: AnyCurve) -> str | None:
    """Its name in SEC 2, if it is one of the named curves."""
    return next((name for name, each in _curves().items() if each == curve and name.startswith("sec")), None)


def named_curve(curve: str | AnyCurve) -> AnyCurve:
    """The curve of that name, in NIST's, SEC's or OpenSSL's spelling. A curve stands for itself."""
    if isinstance(curve, AnyCurve):
        return curve
    if not isinstance(curve, str) or _plain(curve) not in _curves():
        names = ", ".join(curve_names() + curve_names(binary=True))
        raise InputError(f"unknown curve {curve!r}; choose from {names}, or give a Curve or a BinaryCurve")
    return _curves()[_plain(curve)]
