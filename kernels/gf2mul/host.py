"""A whole product in one call."""

from montsweep.operations.polynomials import standard_polynomial


class Host:
    def __init__(self, device, knobs):
        self.device, self.polynomial = device, standard_polynomial(knobs["operand_bits"])

    def gf2mul(self, a, b):
        self.device.call(a=a, b=b)
        return self.device.read("return")[0]
