"""Curves small enough to try every point."""

from montsweep.operations.curves import BinaryCurve, Curve

# It has 2 × 2 × 7 points. Three of them have y = 0, and two have x = 0.
SMALL = Curve("small", p=23, a=1, b=8, generator=(7, 6), order=7, cofactor=4)
SMALL_BINARY = BinaryCurve("Koblitz", 0b100101, a=0, b=1, generator=(2, 29), order=11, cofactor=4)


def points(curve):
    return [(x, y) for x in range(1 << curve.bits) for y in range(1 << curve.bits) if (x, y) in curve]
