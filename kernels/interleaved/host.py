"""A whole product in one call."""


class Host:
    def __init__(self, device, knobs):
        self.device, self.knobs = device, knobs

    def modmul(self, a, b, n):
        # The carry-save design needs the top bit of n set.
        shift = self.knobs["operand_bits"] - n.bit_length() if self.knobs["carry_save"] else 0
        self.device.call(a=a << shift, b=b, n=n << shift)
        return self.device.read("return")[0] >> shift
