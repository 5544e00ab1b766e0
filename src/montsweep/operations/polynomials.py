"""Polynomials over GF(2), as integers whose bit i is the coefficient of x^i, and the fields that they make.

f = standard_polynomial(233); divide(multiply(a, b, f), b, f) == a
"""

import functools

from montsweep.errors import InputError

__all__ = ["standard_polynomial"]

_STANDARD = {163: (7, 6, 3, 0), 193: (15, 0), 233: (74, 0)}
"""The lower terms of SEC 2's polynomials, by degree."""


def standard_polynomial(degree: int) -> int:
    """The one by which SEC 2 defines GF(2^degree)."""
    if degree not in _STANDARD:
        raise InputError(f"there is no standard polynomial of degree {degree} here, but only of {list(_STANDARD)}")
    return sum(1 << term for term in (degree, *_STANDARD[degree]))


def degree(f: int) -> int:
    return f.bit_length() - 1


def _product(a: int, b: int) -> int:
    """Without carries. It is quickest if b has few terms."""
    total = 0
    while b:
        total ^= a << degree(b)
        b ^= 1 << degree(b)
    return total


def remainder(a: int, f: int) -> int:
    while high := a >> degree(f):
        a ^= _product(high, f)
    return a


def multiply(a: int, b: int, f: int) -> int:
    return remainder(_product(a, b), f)


def square(a: int, f: int) -> int:
    """A square has the same bits, with a zero between each two."""
    return remainder(int(f"{a:b}", 4), f)


def divide(a: int, b: int, f: int) -> int:
    """a / b by Euclid's algorithm, for an irreducible f and a b that is not 0."""
    other, other_a = f, 0
    while b > 1:
        if b < other:
            b, a, other, other_a = other, other_a, b, a
        shift = b.bit_length() - other.bit_length()
        b, a = b ^ other << shift, a ^ other_a << shift
    return remainder(a, f)


def squares(a: int, f: int) -> list[int]:
    """a, a², a⁴ and so on. In a field the last is the root of a."""
    found = [a]
    while len(found) < degree(f):
        found.append(square(found[-1], f))
    return found


@functools.lru_cache(maxsize=32)
def is_irreducible(f: int) -> bool:
    """Rabin's test: x^(2^i) + x is the product of all irreducible polynomials whose degree divides i."""
    m, powers = degree(f), squares(0b10, f)
    if m < 1 or square(powers[-1], f) != remainder(0b10, f):
        return False
    return all(_are_coprime(f, powers[i] ^ 0b10) for i in range(1, m) if m % i == 0)


def _are_coprime(a: int, b: int) -> bool:
    while b:
        a, b = b, remainder(a, b)
    return a == 1
