"""One call for each product."""

DIGIT_BITS = 16


class Host:
    def __init__(self, device, knobs):
        self.device, self.limit = device, 1 << knobs["operand_bits"]
        digits, delay = -(-knobs["operand_bits"] // DIGIT_BITS), knobs["lookahead"] + 1
        self.low, self.R = 1 << delay * DIGIT_BITS, 1 << (digits + delay + 1) * DIGIT_BITS

    def montmul(self, a, b, n):
        self.device.call(a=a, b=b, inverse=pow(self.low, -1, n))
        return self.device.read("return")[0] % n
