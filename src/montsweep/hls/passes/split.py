"""Cuts adders, comparisons and multiplexers that are slower than the clock into pieces that can take a cycle each.

The pieces of an adder hand their carries on one by one, which is smallest. Where that would set the II or cost many
steps, each is added both with and without a carry, and one short addition says which of the two to take.
"""

import math
from collections.abc import Callable

from montsweep.fabric.delays import FLIP_FLOP_OUT, LUT, NET, SLICE_EXIT, net
from montsweep.hls import delays
from montsweep.hls import operators as ops
from montsweep.hls.ir import Function, Loop, Statement
from montsweep.hls.passes.recurrences import Recurrences
from montsweep.hls.passes.rewrite import Rewriter
from montsweep.hls.values import ONE, ZERO, Value, bits, concat, const, mask, named

Adder = Callable[[Value, Value, int], Value]
"""ops.add or ops.sub"""

_MOST_RIPPLES = 2  # An adder of no more pieces gains no step from selected carries.


def split(function: Function, clock_ns: float, hurry: bool = False) -> bool:
    """In a `hurry`, each adder in a recurrence is as fast as can be. Returns whether that would change any."""
    splitter = _Splitter(clock_ns, hurry)
    function.body = splitter.body(function.body)
    return splitter.could_hurry


def _with_carry(adder: Adder, a: Value, b: Value, carry: Value, width: int, name: str) -> Value:
    """a + b + carry or a - b - carry, on one chain: (2a + 1) + (2b + carry) and 2a - (2b + carry) hold twice that."""
    if carry is ZERO:
        return named(adder(a, b, width), name)
    x, y = concat([(0, ONE if adder is ops.add else ZERO), (1, a)]), concat([(0, carry), (1, b)])
    return bits(named(adder(x, y, width + 1), name), 1, width)


def _rippled(adder: Adder, a: Value, b: Value, width: int, size: int, name: str) -> Value:
    pieces, carry = [], ZERO
    for at in range(0, width, size):
        piece = _with_carry(adder, bits(a, at, size), bits(b, at, size), carry, min(size + 1, width - at), name)
        pieces.append((at, bits(piece, 0, size)))
        carry = bits(piece, size, 1)
    return concat(pieces)


def _selected(adder: Adder, a: Value, b: Value, width: int, size: int, name: str) -> Value:
    starts = range(0, width, size)
    without, with_ = (
        [
            _with_carry(adder, bits(a, at, size), bits(b, at, size), carry, min(size + 1, width - at), name)
            for at in starts
        ]
        for carry in (ZERO, ONE)
    )
    # A piece carries out if both of its sums do, or one does and a carry comes in: the rule of a full adder. Above each
    # such pair of bits stands a 1 and a 0, which pass the carry on and leave its complement in the sum.
    x = concat((2 * k, concat([(0, bits(each, size, 1)), (1, ONE)])) for k, each in enumerate(without[:-1]))
    y = concat((2 * k, bits(each, size, 1)) for k, each in enumerate(with_[:-1]))
    no_carries = named(ops.add(x, y, 2 * len(starts)), "no_carry")
    # The first carry needs no chain. Synthesis would find that too, and give its bit loads that the plan has not seen.
    second = ops.select(bits(without[0], size, 1), bits(with_[1], 0, size), bits(without[1], 0, size))
    pieces = [(0, bits(without[0], 0, size)), (size, named(second, name))]
    for k, at in enumerate(starts[2:], 2):
        chosen = ops.select(bits(no_carries, 2 * k - 1, 1), bits(without[k], 0, size), bits(with_[k], 0, size))
        pieces.append((at, named(chosen, name)))
    return concat(pieces)


def _selected_ps(width: int, size: int) -> int:
    carries = delays.adder(2 * math.ceil(width / size))
    return delays.adder(size + 2) + SLICE_EXIT + NET + carries + SLICE_EXIT + net(size) + LUT


class _Splitter(Rewriter):
    def __init__(self, clock_ns: float, hurry: bool) -> None:
        super().__init__()
        self.hurry, self.could_hurry = hurry, False
        self.budget_ps = delays.budget(clock_ns)
        self.longest = delays.longest_adder(clock_ns)
        self.fan_in = delays.widest_mux(clock_ns)
        self.equality = delays.widest_equality(clock_ns)
        self.recurrences: Recurrences | None = None

    def loop(self, loop: Loop) -> list[Statement]:
        self.recurrences = Recurrences(loop) if loop.ii else None
        result = self.copy(loop)
        self.recurrences = None
        return [result]

    def operation(self, value: Value, args: list[Value]) -> Value:
        result = super().operation(value, args)
        if result.op in ("add", "sub"):
            recurs = bool(self.recurrences and self.recurrences.is_late(value, value))
            result = self._adder(result, recurs, value.name)
        elif result.op == "lt":
            result = self._less(*result.args)
        elif result.op == "eq":
            result = self._equal(*result.args)
        elif result.op == "mux" and not all(arg.is_const for arg in result.args[1:]):
            result = self._mux(result.args[0], list(result.args[1:]))
        return named(result, value.name)

    def _adder(self, total: Value, recurs: bool, name: str) -> Value:
        adder, (a, b), width = ops.add if total.op == "add" else ops.sub, total.args, total.width
        count = math.ceil(width / (self.longest - 2))
        size = min(4 * math.ceil(math.sqrt(width / 8)), self.longest - 2)  # Makes both chains about as long.
        if _selected_ps(width, size) < delays.adder(width) and 2 * width / size <= self.longest:
            if count > _MOST_RIPPLES or (recurs and self.hurry):
                return _selected(adder, a, b, width, size, name)
            self.could_hurry |= recurs
        return total if width <= self.longest else _rippled(adder, a, b, width, math.ceil(width / count), name)

    def _less(self, a: Value, b: Value) -> Value:
        """The highest piece in which the two differ decides."""
        width, size = max(a.width, b.width), max(self.longest, 8)
        if width <= size or FLIP_FLOP_OUT + net(4) + delays.comparator(width) <= self.budget_ps:
            return ops.lt(a, b)
        pairs = [(bits(a, at, size), bits(b, at, size)) for at in range(0, width, size)]
        more = concat((k, ops.lt(y, x)) for k, (x, y) in enumerate(pairs) if k)
        less = concat((k, ops.lt(x, y)) for k, (x, y) in enumerate(pairs))
        return self._less(more, less)

    def _equal(self, a: Value, b: Value) -> Value:
        width = max(a.width, b.width)
        if width <= self.equality:
            return ops.eq(a, b)
        starts = range(0, width, self.equality)
        same = [ops.eq(bits(a, at, self.equality), bits(b, at, self.equality)) for at in starts]
        return self._equal(concat(enumerate(same)), const(mask(len(same))))

    def _mux(self, index: Value, choices: list[Value]) -> Value:
        if len(choices) <= self.fan_in:
            return ops.mux(index, choices)
        low = self.fan_in.bit_length() - 1
        groups = [choices[at : at + self.fan_in] for at in range(0, len(choices), self.fan_in)]
        return self._mux(bits(index, low, index.width), [ops.mux(bits(index, 0, low), each) for each in groups])
