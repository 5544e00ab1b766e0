"""Turns a key into the constants and the lists of products that rsa_private.cpp keeps, and makes the call."""

from montsweep.device import from_words, to_words

DIGIT_BITS = 16
W = 1 << DIGIT_BITS
SQUARES, LONG, LAST = (1 << bit for bit in range(28, 31))


def save(address):
    return address << 14


def side_by_side(for_p, for_q):
    return [each for pair in zip(for_p, for_q, strict=True) for each in pair]


class Host:
    def __init__(self, device, knobs):
        self.device, self.key = device, None
        self.window, self.delay = knobs["window"], knobs["lookahead"] + 1
        self.digits = -(-knobs["operand_bits"] // (2 * DIGIT_BITS))
        self.steps, self.long_steps = self.digits + 2 * self.delay + 2, 2 * self.digits + self.delay + 4
        self.windows = -(-self.digits * DIGIT_BITS // self.window)

        # Where each number lies in a prime's memory. Power 0 is the constant `one`.
        self.into, one, self.out, self.other = (self.digits + k * self.steps for k in range(4))
        self.input, self.product, first_power = (self.other + k * self.long_steps for k in (1, 2, 3))
        self.powers = [one, *(first_power + k * self.steps for k in range((1 << self.window) - 1))]

    def constants(self, prime, other):
        """A product divides by r, a long one by long_r, and the joining of the halves by W^(delay + 1)."""
        r, long_r = (W ** (steps - self.delay - 1) for steps in (self.steps, self.long_steps))
        factors = [r * r * long_r, r, pow(other, -1, prime) * W ** (self.delay + 1)]
        return [
            *to_words(pow(W, -self.delay, prime), DIGIT_BITS, self.digits),
            *(digit for factor in factors for digit in to_words(factor % prime, DIGIT_BITS, self.steps)),
            *to_words(other, DIGIT_BITS, self.long_steps),
        ]

    def secret_power(self, exponent, prime):
        """By fixed windows: a table of the input's powers, then as many products for one exponent as for another.

        The table ends at the power 2^window, so the exponent is replaced by an equivalent one that begins with that.
        """
        x = self.powers[1]
        yield SQUARES | save(x)
        yield from (x | save(power) for power in self.powers[2:])
        rest = (exponent - (1 << self.window * (self.windows + 1))) % (prime - 1)
        for window in reversed(to_words(rest, self.window, self.windows)):
            yield from (*[SQUARES] * self.window, self.powers[window])

    def public_power(self, exponent):
        x = self.powers[1]
        for place, bit in enumerate(f"{exponent:b}"[1:]):
            yield SQUARES | save(x) * (place == 0)
            yield from [x] * int(bit)

    def whole(self, power):
        """From the input to this prime's share of the result, which is a multiple of the other prime."""
        return [LONG | self.input, self.into, *power, self.out, LONG | LAST | self.other | save(self.product)]

    def load_key(self, d, p, q, e):
        if self.key == (d, p, q, e):
            return
        self.key = None
        lists = [self.whole(self.secret_power(d, prime)) + self.whole(self.public_power(e)) for prime in (p, q)]
        self.device.write("constants", side_by_side(self.constants(p, q), self.constants(q, p)))
        self.device.write("lists", side_by_side(*lists))
        self.device.write("n", [*to_words(p * q, DIGIT_BITS, 2 * self.digits), pow(-p * q, -1, W)])
        self.device.call(loads=1)
        self.key = d, p, q, e

    def rsa_private(self, x, d, p, q, e):
        self.load_key(d, p, q, e)
        self.device.write("x", to_words(x, DIGIT_BITS, 2 * self.digits))
        self.device.call(loads=0)
        if self.device.read("return")[0]:
            return from_words(self.device.read("y"), DIGIT_BITS)
        self.key = None  # If a fault has struck the key, the next call mends it.
        return None
