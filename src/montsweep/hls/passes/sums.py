"""Takes each tree of additions, subtractions and products apart, for tiles.py to put together in a better order."""

from collections import Counter

from montsweep.fabric.delays import NET
from montsweep.hls import delays
from montsweep.hls import operators as ops
from montsweep.hls.ir import Function, Load, Loop, Statement, all_values, loop_depths, operands, walk
from montsweep.hls.passes import tiles
from montsweep.hls.passes.recurrences import Recurrences
from montsweep.hls.passes.rewrite import Rewriter
from montsweep.hls.values import WIRING, ZERO, Value, bits, const, named, ordered, sext, signed_width

_ARITHMETIC = ("add", "sub", "mul")


def build_sums(function: Function) -> int:
    """Returns the most DSP tiles in one product."""
    builder = _Builder(function)
    function.body = builder.body(function.body)
    return builder.most_tiles


class _Builder(Rewriter):
    def __init__(self, function: Function) -> None:
        super().__init__()
        self.shared = function.multipliers is not None
        self.most_tiles = 0
        self.recurrences: Recurrences | None = None
        self.depths = loop_depths(function.body)
        self.times: dict[Value, float] = {}
        self.loaded = {each.data for each in walk(function.body) if isinstance(each, Load)}
        values = all_values(function.body)
        self.uses = Counter(arg for value in values for arg in value.args)
        self.uses.update(value for statement in walk(function.body) for value in operands(statement))

    def loop(self, loop: Loop) -> list[Statement]:
        self.recurrences = Recurrences(loop) if loop.ii else None
        result = self.copy(loop)
        self.recurrences = None
        return [result]

    def _time(self, term: Value, root: Value) -> float:
        """Roughly when a term is ready, from the start of the code that computes the sum."""
        for each in ordered([term], self.times.__contains__):
            inputs = [self.times[arg] if self.depths[arg] == self.depths[each] else 0.0 for arg in each.args]
            if each.op in WIRING:
                self.times[each] = max(inputs, default=0.0)
            elif inputs:
                self.times[each] = max(inputs) + NET + ops.operator_of(each).delay(each)
            else:
                self.times[each] = delays.RAM_READ * (each in self.loaded)
        if self.depths[term] < self.depths[root]:
            return -delays.DSP_PRODUCT
        return self.times[term] + tiles.LATE * (self.recurrences.lateness(term, root) if self.recurrences else 0)

    def operation(self, value: Value, args: list[Value]) -> Value:
        if value.op not in _ARITHMETIC:
            return super().operation(value, args)
        if product := self._signed_product(value):
            return named(product, value.name)
        width = value.width
        products: list[tiles.Tile] = []
        terms: list[tiles.Term] = []
        pending = [(value, 0, False)]
        while pending:
            each, shift, negative = pending.pop()
            private = each is value or (self.uses[each] == 1 and self.depths[each] == self.depths[value])
            opens = private and each.op in _ARITHMETIC and (each.width + shift >= width or ops.is_exact(each))
            if shift >= width:
                continue
            if private and each.op == "concat" and len(each.args) == 1:
                pending.append((each.args[0], shift + each.attr[0], negative))
            elif opens and each.op != "mul" and len(terms) < 64:
                pending += [(each.args[0], shift, negative), (each.args[1], shift, negative != (each.op == "sub"))]
            elif opens and each.op == "mul" and not negative and not self._signed_product(each):
                a, b = sorted((self.known[arg] for arg in each.args), key=lambda arg: arg.is_const)
                if ZERO not in (a, b):
                    cut, rows = tiles.cut(a, b, shift, width, max(self._time(arg, value) for arg in each.args))
                    self.most_tiles = max(self.most_tiles, len(cut))
                    products += cut
                    terms += rows
            else:
                terms.append(
                    tiles.Term(self._time(each, value), ops.shl(self.known[each], const(shift), width), negative)
                )
        return named(tiles.total(products, terms, width), value.name)

    def _signed_product(self, value: Value) -> Value | None:
        """A product of signed numbers that one DSP holds, where it would take several as unsigned ones."""
        if self.shared or value.op != "mul" or all(arg.op != "sext" for arg in value.args):
            return None
        (short, b), (long, a) = sorted(((signed_width(x, value.width), x) for x in value.args), key=lambda x: x[0])
        if long > 25 or not 4 < short <= 18:
            return None
        width = min(long + short, value.width)
        product = ops.smul(bits(self.known[a], 0, long), bits(self.known[b], 0, short), (long, short), width)
        return sext(product, width, value.width)
