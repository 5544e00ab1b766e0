"""The host of the kernels that are built on wide.h. Each operation is one call."""

from montsweep.device import from_words, to_words


class Wide:
    def __init__(self, device, knobs):
        self.device, self.knobs = device, knobs
        self.bits, digit_bits = knobs["operand_bits"], knobs["digit_bits"]
        self.limb_bits = {17: 24, 24: 34, 34: 48}[digit_bits]
        low_bits = digit_bits * (knobs["lookahead"] + 1)
        offset = -(-low_bits // self.limb_bits) * self.limb_bits
        steps = -(-(self.bits + 2 + offset) // digit_bits)
        self.low, self.limit, self.R = 1 << low_bits, 1 << self.bits, 1 << steps * digit_bits - offset

    def run(self, result, **numbers):
        for name, value in numbers.items():
            self.device.write(name, to_words(value, self.limb_bits, self.bits // self.limb_bits + 1))
        self.device.call(n_prime=pow(-numbers["n"], -1, self.low))
        return from_words(self.device.read(result), self.limb_bits)


class Product(Wide):
    def montmul(self, a, b, n):
        t = self.run("t", a=a, b=b, n=n)  # Below 2n.
        return t - n if t >= n else t


class Power(Wide):
    def power(self, x, e, n, bits, public_bits):
        window = self.knobs["window"]
        self.device.write("e", to_words(e, window, -(-bits // window))[::-1])
        self.device.write("public_bits", [public_bits])
        return self.run("y", x=x, n=n, r_squared=self.R**2 % n)

    def modexp(self, x, e, n):
        return self.power(x, e, n, self.bits, public_bits=0)

    def modexp_public(self, x, e, n):
        bits, window = max(e.bit_length(), 1), self.knobs["window"]
        if bits + e.bit_count() > (1 << window) + self.bits + self.bits // window:  # Windows take fewer products.
            return self.modexp(x, e, n)
        return self.power(x, e << -bits % window, n, bits, public_bits=bits)


def Host(device, knobs):
    return (Power if "window" in knobs else Product)(device, knobs)
