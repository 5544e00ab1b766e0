"""What curves over either kind of field have in common. A point is a pair (x, y), and the point at infinity is None."""

import abc

from montsweep.errors import InputError
from montsweep.operations.modular import check_natural

Point = tuple[int, int]


class AnyCurve(abc.ABC):
    """A curve, and a point on it whose multiples number `order`."""

    name: str
    a: int
    b: int
    generator: Point
    order: int
    cofactor: int

    def __repr__(self) -> str:
        return f"<Curve {self.name}>"

    def __str__(self) -> str:
        return self.name

    @property
    @abc.abstractmethod
    def bits(self) -> int:
        """Of a coordinate."""

    @abc.abstractmethod
    def __contains__(self, point: Point) -> bool: ...

    @abc.abstractmethod
    def is_odd(self, point: Point) -> bool:
        """The bit that tells a point from its negative, as SEC 1 chooses it."""

    @abc.abstractmethod
    def point_at(self, x: int, odd: bool) -> Point:
        """The point with this x that is odd, or even. Raises InputError if there is none."""

    @abc.abstractmethod
    def add(self, first: Point | None, second: Point | None) -> Point | None: ...

    def check(self, point: Point) -> Point:
        """Returns `point` in Python's integers. Raises InputError unless it is finite, reduced and on this curve."""
        if not isinstance(point, tuple | list) or len(point) != 2:
            raise InputError("a point must be a pair (x, y), and not the point at infinity")
        check_natural(x=point[0], y=point[1])
        if (point := (int(point[0]), int(point[1]))) not in self:
            raise InputError(f"the point is not on the curve {self.name}")
        return point

    def multiply(self, scalar: int, point: Point) -> Point | None:
        """The reference for a kernel. Its time depends on the scalar."""
        check_natural(scalar=scalar)
        result, point = None, self.check(point)
        for bit in f"{scalar:b}":
            result = self.add(result, result)
            if bit == "1":
                result = self.add(result, point)
        return result
