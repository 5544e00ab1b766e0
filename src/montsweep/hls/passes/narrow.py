"""Removes what nothing reads: high bits, loads, carried values, stores to arrays that are never loaded, and loops.

Ranges flow forward as values are built. This pass adds the way back, and closes both around loops.
"""

import heapq
from collections import defaultdict
from dataclasses import replace

from montsweep.hls import operators as ops
from montsweep.hls.ir import (
    Carried,
    Function,
    Load,
    Loop,
    Pop,
    Statement,
    Store,
    accesses,
    all_values,
    has_calls,
    has_effect,
    walk,
)
from montsweep.hls.linear import address_bits
from montsweep.hls.passes.rewrite import Rewriter
from montsweep.hls.values import ONE, ZERO, Value, bits, mask, variable

_ROUNDS = 4


def narrow(function: Function) -> None:
    size = None
    for _ in range(_ROUNDS):
        function.body = _Narrower(function).body(function.body)
        previous, size = size, sum(value.width for value in all_values(function.body))
        if size == previous:
            break


def _index_bits(access: Load | Store) -> int:
    """Until arrays are partitioned an index is kept whole, so that it stays linear."""
    place = access.place
    return address_bits(len(place.registers or place.bank.elements)) if place else access.index.width


class _Narrower(Rewriter):
    def __init__(self, function: Function) -> None:
        super().__init__()
        statements = list(walk(function.body))
        self.loaded = {each.array for each in statements if isinstance(each, Load)}
        self.needed: dict[Value, int] = defaultdict(int)

        roots: list[tuple[Value, int]] = []
        feeds: dict[Value, list[tuple[Value, int | None]]] = {}  # None: as many bits as the variable itself
        for each in statements:
            if isinstance(each, Load):
                feeds[each.data] = [(each.index, _index_bits(each)), (each.when, 1)]
                roots += [(each.when, 1)] if isinstance(each, Pop) else []
            elif isinstance(each, Loop):
                tests = [(each.when, 1), (each.again, 1)]
                if has_calls(each) or any(has_effect(x) and self._is_seen(x) for x in accesses(each.body)):
                    roots += tests
                for carried in each.carried:
                    feeds[carried.current] = [(carried.initial, None), (carried.next, None)]
                    # A loop that always runs leaves what its last iteration made, whatever it began with.
                    feeds[carried.final] = [(carried.next if each.when is ONE else carried.current, None), *tests]
            elif self._is_seen(each):
                roots += [(each.index, _index_bits(each)), (each.data, each.array.width), (each.when, 1)]

        pending: list[tuple[int, int, Value]] = []

        def need(value: Value, width: int) -> None:
            if (width := min(width, value.width)) > self.needed[value]:
                self.needed[value] = width
                heapq.heappush(pending, (-value.serial, -width, value))

        for root in roots:
            need(*root)
        while pending:
            value = heapq.heappop(pending)[-1]
            width = self.needed[value]
            operands = zip(value.args, ops.operator_of(value).needs(value, width), strict=True)
            for source, wanted in feeds.get(value) or operands:
                need(source, width if wanted is None else wanted)

    def _is_seen(self, access: Load | Store) -> bool:
        return access.array.scope == "argument" or access.array.is_stream or access.array in self.loaded

    def operation(self, value: Value, args: list[Value]) -> Value:
        return ops.rebuild(value, args, self.needed[value]) if self.needed[value] else ZERO

    def load(self, load: Load) -> list[Statement]:
        if not (width := max(self.needed[load.data], isinstance(load, Pop))):
            return []
        self.known[load.data] = data = variable(load.data.name, width)
        return [replace(load, data=data)]

    def store(self, store: Store) -> list[Statement]:
        return [store] if self._is_seen(store) else []

    def _read(self, loop: Loop) -> list[Carried]:
        """Those that are read. One that is read only after the loop needs no first value."""
        read = (each for each in loop.carried if self.needed[each.current] or self.needed[each.final])
        return [each if self.needed[each.current] else replace(each, initial=ZERO) for each in read]

    def loop(self, loop: Loop) -> list[Statement]:
        live = []
        for each in self._read(loop):
            initial = self.value(each.initial)
            if each.next is each.current or each.next is each.initial:
                self.bind(each.current, initial)
                self.bind(each.final, initial)
                continue
            width = max(self.needed[each.current], self.needed[each.final])
            hi = min(max(initial.hi, each.next.hi), each.current.hi, mask(width))
            for old in (each.current, each.final):
                self.known[old] = variable(old.name, width, hi) if hi else ZERO
            if hi:
                live.append(each)
        result = self.copy(replace(loop, carried=live))
        for each in result.carried:
            each.initial, each.next = (bits(value, 0, each.current.width) for value in (each.initial, each.next))
        is_seen = any(map(has_effect, walk(result.body)))
        return [result] if is_seen or any(self.needed[each.final] for each in live) else []
