"""A whole scalar multiplication in one call."""

from montsweep.device import to_words
from montsweep.operations.curves import named_curve
from montsweep.operations.polynomials import standard_polynomial


class Host:
    def __init__(self, device, knobs):
        self.device, self.bits = device, knobs["operand_bits"]
        self.polynomial = standard_polynomial(self.bits)

    def scalar_mul(self, scalar, point, curve):
        self.device.write("scalar", to_words(scalar, 8, (self.bits + 1) // 8 + 1))
        self.device.write("given", [*map(int, point), named_curve(curve).b])
        self.device.call()
        x, y, z = self.device.read("results")
        return (x, y) if z else None
