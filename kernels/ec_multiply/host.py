"""A scalar multiplication in one call, or from field operations. firmware.c does the same, and has the formulas."""

from montsweep.device import to_words
from montsweep.operations.curves import named_curve
from montsweep.operations.polynomials import standard_polynomial


class Host:
    def __init__(self, device, knobs):
        self.device, self.bits, self.offload = device, knobs["operand_bits"], knobs["offload"]
        self.polynomial = standard_polynomial(self.bits)

    def scalar_mul(self, scalar, point, curve):
        (x, y), b = map(int, point), named_curve(curve).b
        if self.offload == "field":
            return self.ladder(scalar, x, y, b)
        self.device.write("scalar", to_words(scalar, 8, (self.bits + 1) // 8 + 1))
        self.device.write("given", [x, y, b])
        self.device.call()
        x, y, z = self.device.read("results")
        return (x, y) if z else None

    def ladder(self, scalar, x, y, b):
        field = self.field
        c = field(b, squarings=self.bits - 2)
        points = [(1, 0), (x, 1)]
        for bit in (scalar >> at & 1 for at in range(self.bits, -1, -1)):
            (x1, z1), (x2, z2) = points[bit], points[1 - bit]
            t1, t2 = field(x1, z2), field(x2, z1)
            z2 = field(t1 ^ t2, squarings=1)
            points[1 - bit] = field(x, z2) ^ field(t1, t2), z2
            points[bit] = field(field(c, z1) ^ x1, squarings=2), field(x1, z1, 1)
        (x1, z1), (x2, z2) = points
        z, first, xz2 = field(z1, z2), field(x, z1) ^ x1, field(x, z2)
        n = field(first, xz2 ^ x2) ^ field(field(x, squarings=1) ^ y, z)
        d = field(x, z)
        inverse = self.invert(d)
        u = field(field(first, xz2), inverse)
        result = x ^ u, x ^ y ^ field(field(x, d) ^ field(u, n), inverse)
        return result if z1 else None

    def field(self, a, b=None, squarings=0):
        self.device.call(a=a, order=2 * squarings + (b is not None), **({} if b is None else {"b": b}))
        return self.device.read("return")[0]

    def invert(self, d):
        value = d
        for at in range(7, 0, -1):
            takes_bit = self.bits - 1 >> at - 1 & 1
            value = self.field(self.field(value, squarings=self.bits - 1 >> at), value, int(takes_bit or at == 1))
            value = self.field(value, d) if takes_bit else value
        return value
