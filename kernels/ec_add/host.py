"""A point addition in one call, or from field operations. firmware.c does the same."""

from montsweep.operations.curves import named_curve
from montsweep.operations.polynomials import standard_polynomial


class Host:
    def __init__(self, device, knobs):
        self.device, self.bits, self.offload = device, knobs["operand_bits"], knobs["offload"]
        self.polynomial = standard_polynomial(self.bits)

    def point_add(self, first, second, curve):
        (x1, y1), (x2, y2), a = first, second, named_curve(curve).a
        if self.offload == "point":
            self.device.write("given", [x1, y1, x2, y2, a])
            self.device.call()
            x, y, z = self.device.read("results")
            return (x, y) if z else None
        is_tangent = (x1, y1) == (x2, y2)
        n, d = (y1, x1) if is_tangent else (y1 ^ y2, x1 ^ x2)
        slope = self.field(self.invert(d), n) ^ x1 * is_tangent
        x = self.field(slope, squarings=1) ^ slope ^ x1 ^ x2 ^ a
        y = self.field(slope, x1 ^ x) ^ x ^ y1
        return (x, y) if d else None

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
