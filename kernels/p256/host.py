"""The formulas of the ladder as sums of products, their spacing in the kernel's pipeline, and the call.

They are those of the kernel `ladder`, which explains them. Here nothing is added but products, so a sum of two
registers takes two products with constants.
"""

import re

from montsweep.device import to_words
from montsweep.operations.curves import named_curve

P = named_curve("P-256").p

# With a choice of 1, a read of either register of a pair gives the other. Writes are never swapped.
PAIRS = ["X1", "X2", "Z1", "Z2", "one_or_power", "power"]
CONSTANTS = ["zero", "one", "minus_one", "x", "y", "a", "b4"]
DERIVED = ["two", "minus_two", "four", "minus_x", "minus_a", "a4"]
REGISTERS = [*PAIRS, *CONSTANTS, *(f"t{i}" for i in range(1, 13)), *DERIVED, "none"]
IDLE = ("zero", "zero", "none")

# Point 1 starts as infinity, (1 : 0), and point 2 as (x : 1).
SET_UP = """
    two = one * one + one * one;  minus_x = minus_one * x;  minus_a = minus_one * a
    X1 = one * one;  Z1 = zero * zero;  X2 = x * one;  Z2 = one * one;  one_or_power = one * one
    minus_two = minus_one * two;  four = two * two;  a4 = a * two + a * two
"""
# Point 1 is doubled, and point 2 becomes the sum of both. The lines are three layers of products.
LADDER = """
    t1 = Z1 * Z1;  t2 = X1 * X1;  t3 = X1 * Z2;  t4 = X2 * Z1;  t5 = Z1 * Z2;  t6 = X1 * X2;  t7 = X1 * Z1
    t8 = X1 * Z2 + X1 * Z2 + X2 * Z1 + X2 * Z1

    t9 = t1 * b4;  t10 = t1 * minus_a + t2 * one;  t2 = t1 * a4 + t2 * four;  t11 = t3 * one + t4 * minus_one
    t3 = t3 * minus_x + t4 * x;  t4 = t5 * b4;  t6 = t5 * a + t6 * one;  t12 = t7 * minus_two

    Z1 = t9 * t1 + t7 * t2;  Z2 = t11 * t11;  X2 = t11 * t3 + t4 * t5 + t8 * t6;  X1 = t10 * t10 + t12 * t9
"""
# Point 1 is now kP, and point 2 is (k + 1)P. This leaves x1 = t1 / t4 and y1 = t2 / t4, and Z1 in t3.
RECOVER_Y = """
    t1 = x * X1 + a * Z1;  t2 = x * Z1 + one * X1;  t4 = x * Z1 + minus_one * X1;  t5 = Z1 * Z1;  t6 = Z1 * Z2
    t7 = four * y;  t8 = minus_one * X2;  t3 = one * Z1
    t9 = t1 * t2 + t1 * t2 + b4 * t5;  t10 = t4 * t4 + t4 * t4;  t11 = t7 * t6
    t2 = Z2 * t9 + t8 * t10;  t1 = X1 * t11;  t4 = Z1 * t11;  t5 = Z1 * t11;  power = Z1 * t11;  t6 = one * one
"""
# t6 = t4^(p - 2), from the exponent's lowest bit up.
INVERT = "t6 = t6 * one_or_power;  power = t5 * t5;  t5 = t5 * t5"
# t7 is 0, unless t4 is. Then kP is infinity, which t3 shows, or else (k + 1)P is, and kP = (x, -y).
FINISH = """
    t7 = t4 * t6;  t8 = minus_one * y;  t7 = one * one + minus_one * t7
    t1 = t1 * t6 + x * t7;  t2 = t2 * t6 + t8 * t7
"""
PHASES = [SET_UP, LADDER, RECOVER_Y, INVERT, FINISH]


def products(formulas):
    """Yields two factors and a target. All but the last product of a sum have none."""
    for target, terms in re.findall(r"(\w+) = ([^;\n]*)", formulas):
        *others, last = re.findall(r"(\w+) \* (\w+)", terms)
        yield from ((*factors, "none") for factors in others)
        yield *last, target


def place(name):
    """A read of a pair's register must wait for both."""
    return PAIRS.index(name) // 2 if name in PAIRS else name


def schedule(formulas, latency):
    """The products in order, with idle cycles wherever a factor would not be ready, in this repeat or the next.

    A sum is written in the cycle after its last product, so each target moves one slot on.
    """
    slots, ready = [], {}
    for *factors, target in products(formulas):
        slots += [IDLE] * (max(ready.get(place(name), 0) for name in factors) - len(slots))
        ready[place(target)] = len(slots) + 1 + latency
        slots.append((*factors, target))
    length = max(ready.get(place(name), 0) - at for at, slot in enumerate(slots) for name in slot[:2])
    lefts, rights, targets = zip(*slots, *[IDLE] * max(length - len(slots), 1), strict=True)
    return zip(lefts, rights, ["none", *targets[:-1]], strict=True)


class Host:
    prime = P

    def __init__(self, device, knobs):
        program, lasts = [], []
        for formulas in PHASES:
            for names in schedule(formulas, knobs["latency"]):
                program.append(sum(REGISTERS.index(name) << 5 * k for k, name in enumerate(names)))
            lasts.append(len(program) - 1)
        self.device, self.tables = device, {"program": program, "lasts": lasts}

    def scalar_mul(self, scalar, point, curve):
        curve, (x, y) = named_curve(curve), map(int, point)
        # The ladder doubles its last double again, unless the scalar's bit differs from the one before.
        swaps = f"{scalar << 1 ^ scalar:0258b}"
        choices = f"0{swaps}{f'{P - 2:b}'[::-1]}0"
        for name, table in self.tables.items():
            self.device.write(name, table)
        self.device.write("choices", to_words(int(choices[::-1], 2), 8, len(choices) // 8 + 1))
        self.device.write("constants", [0, 1, P - 1, x, y, curve.a, 4 * curve.b % P])
        self.device.call()
        x, y, z = self.device.read("results")
        return (x, y) if z else None
