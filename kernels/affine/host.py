"""A whole scalar multiplication in one call."""

from montsweep.device import to_words
from montsweep.operations.curves import named_curve


class Host:
    def __init__(self, device, knobs):
        self.device, self.bits = device, knobs["operand_bits"]

    def scalar_mul(self, scalar, point, curve):
        curve = named_curve(curve)
        self.device.write("scalar", to_words(scalar, 8, (self.bits + 1) // 8 + 1))
        self.device.write("given", [0, curve.a, *map(int, point)])
        self.device.call(p=curve.p)
        return tuple(self.device.read("results")) if self.device.read("return")[0] else None
