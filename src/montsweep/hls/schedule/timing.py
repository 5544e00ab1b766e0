"""When within a cycle each operation's result is ready, and what period it needs, given the steps of those before it.

Times are in picoseconds from the clock's edge, and come from the table that the mapped netlist is timed with.
"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from montsweep.fabric import delays as cells
from montsweep.fabric.dsp48e1 import LONGEST_CASCADE
from montsweep.hls import delays
from montsweep.hls.blocks import Block, Op
from montsweep.hls.dependences import place_of
from montsweep.hls.operators import operator_of
from montsweep.hls.operators.tiles import cascade_of
from montsweep.hls.resources import DspPool, RamPorts, Resource
from montsweep.hls.schedule import luts
from montsweep.hls.schedule.problem import Schedule, Slot
from montsweep.hls.schedule.taps import Tap, Wiring
from montsweep.hls.values import ZERO, Value

_DSP = "DSP48E1"
_COUNTER_BITS = 16
_NEVER = 0  # When a constant arrives.


@dataclass(frozen=True, eq=False)
class _Gates:
    bits: list[luts.Bit]


class Arrival(NamedTuple):
    ps: int
    """When the last bit leaves its driver."""
    cell: str = "FD"
    """The type of that driver. The lower bits of a CARRY4 come sooner."""
    gates: _Gates | None = None


class Cost(NamedTuple):
    period_ps: int
    """Of the longest path that ends in the operation, or in a register behind it."""
    arrival: Arrival = Arrival(cells.FLIP_FLOP_OUT)


Ready = dict[Value, tuple[int, Arrival]]
"""The step in which each result of a block appears, and when. In later steps it comes from a register."""
Cause = tuple[int, str]
"""A block's number, and a kind of operation in it."""


class Timing:
    def __init__(
        self, blocks: list[Block], resources: Mapping[Op, Resource], clock_ns: float, margins: Mapping[Cause, int]
    ) -> None:
        """`margins` is how much slower than planned a netlist has shown paths to be, by where they end."""
        ops = [op for block in blocks for op in block.ops]
        self.resources = resources
        self.causes = {op: (number, _kind(op)) for number, block in enumerate(blocks) for op in block.ops}
        self.margins = margins
        self.users = Counter(resources.values())
        self.kinds: Counter[tuple[Resource, str]] = Counter((resource, op.kind) for op, resource in resources.items())
        self.wiring = Wiring(ops, {op.result: self._turns(op) for op in resources if op.result})
        self.cascades = _cascades([op for op in ops if op.is_tile and op not in resources])
        """For a tile, the one whose sum can reach it on the cascade."""
        tiles = {op.result: op for op in ops if op.result and op.is_tile}
        self.accumulations = _accumulations(ops, {value for value, op in tiles.items() if op not in resources})
        """For a tile's result, the update of a carried value whose register can be the block's own P."""
        self.in_dsps = {*tiles, *(op.carried.current for op in self.accumulations.values() if op.carried)}
        self.step_bit = delays.busy_register(clock_ns)
        carried = [value for op in ops if op.carried for value in (op.carried.current, op.carried.final)]
        registers = {*carried, *(op.result for op in ops if op.result)} - self.in_dsps
        self.copies = self.wiring.copies(registers, delays.most_loads(clock_ns))
        self._mapped: dict[object, Arrival] = {}

    def _turns(self, op: Op, kind: str | None = None) -> int:
        """How many operations are expected on the unit that `op` takes: of one kind, or of any."""
        resource = self.resources[op]
        users = self.kinds[resource, kind] if kind else self.users[resource]
        return math.ceil(users / len(resource.units_for(op)))

    def costs(self, schedule: Schedule) -> dict[Op, Cost]:
        ready: Ready = {}
        found = {}
        for op, slot in schedule.slots.items():
            found[op] = self.cost(op, slot, ready)
            if op.result:
                ready[op.result] = slot.appears, found[op].arrival
        return found

    def cost(self, op: Op, slot: Slot, ready: Ready, choices: tuple[int, ...] | None = None) -> Cost:
        """`choices` is how many signals take turns on each input of a tile's block, once that is known."""
        if op.is_tile:
            found = self._tile(op, slot, ready, choices)
        elif isinstance(self.resources.get(op), RamPorts):
            found = self._ram_access(op, slot, ready)
        elif op.access:
            found = self._register_access(op, slot, ready)
        elif op.result:
            arrival = self._logic(op, op.result, slot, ready)
            found = Cost(arrival.ps, arrival)
        else:
            found = self._control(op, slot, ready)
        period = found.period_ps
        if copies := self.copies.counts.get(op.carried.current if op.carried else op.result):
            period += cells.route(found.arrival.cell, "FD", "D", copies)
        return Cost(period + self.margins.get(self.causes[op], 0), found.arrival)

    def _arrival(self, source: Value, step: int, ready: Ready) -> Arrival:
        appears, arrival = ready.get(source, (None, None))
        if arrival and appears == step:
            return arrival
        return Arrival(cells.FLIP_FLOP_OUT, _DSP if source in self.in_dsps else "FD")

    def _at_pin(self, tap: Tap, arrival: Arrival, bit: int, sink: str = "LUT") -> int:
        """When the tapped bits up to `bit` of the source reach a cell of the type `sink`."""
        if arrival.gates:
            signals = (each for each in arrival.gates.bits[tap.low : tap.high + 1] if isinstance(each, luts.Signal))
            return max((each.wire.ps for each in signals), default=_NEVER) + cells.DSP_NET * (sink == _DSP)
        early = delays.ripple(tap.source.width - 1 - max(bit, 7)) if arrival.cell == "CARRY4" else 0
        loads = self.copies.loads(tap.source, tap.loads) if arrival.cell == "FD" else tap.loads
        return arrival.ps - max(early, 0) + cells.route(arrival.cell, sink, "", loads)

    def _live(self, op: Op, operand: int, slot: Slot, ready: Ready) -> list[tuple[Tap, Arrival]]:
        taps = (tap for tap in self.wiring.taps[op][operand] if not tap.source.is_const)
        return [(tap, self._arrival(tap.source, slot.reads(operand), ready)) for tap in taps]

    def _operand(self, op: Op, operand: int, slot: Slot, ready: Ready, sink: str = "LUT") -> int:
        """When all of an operand has reached a cell of the type `sink`."""
        live = self._live(op, operand, slot, ready)
        return max((self._at_pin(tap, arrival, tap.high, sink) for tap, arrival in live), default=_NEVER)

    def _logic(self, op: Op, value: Value, slot: Slot, ready: Ready) -> Arrival:
        operator = operator_of(value)
        if operator.bitwise:
            return self._gates(op, value, slot, ready)
        if operator.ripples and value.width > 2:  # Its carry can follow that of an adder before it.
            live = (each for operand in (0, 1) for each in self._live(op, operand, slot, ready))
            ends = (self._at_pin(tap, x, tap.low) + delays.adder(max(value.width - tap.at, 3)) for tap, x in live)
            return Arrival(max(ends), "CARRY4")
        start = max(self._operand(op, operand, slot, ready) for operand in range(len(op.inputs)))
        return Arrival(start + operator.delay(value), "LUT")

    def _bits(self, op: Op, operand: int, width: int, slot: Slot, ready: Ready) -> list[luts.Bit]:
        found: list[luts.Bit] = [0] * width
        for tap in self.wiring.taps[op][operand]:
            arrival = self._arrival(tap.source, slot.step, ready)
            for at in range(tap.at, min(tap.at + tap.width, width)):
                found[at] = self._bit(tap, arrival, tap.low if tap.repeated else tap.low + at - tap.at)
        return found

    def _bit(self, tap: Tap, arrival: Arrival, bit: int) -> luts.Bit:
        if tap.source.is_const:
            return 1
        if arrival.gates:
            return arrival.gates.bits[bit]
        alone = tap._replace(loads=self.wiring.loads[tap.source][bit])
        return luts.Signal(luts.Wire(self._at_pin(alone, arrival, bit), tap.source.serial, bit))

    def _gates(self, op: Op, value: Value, slot: Slot, ready: Ready) -> Arrival:
        key = op, *(self._arrival(source, slot.step, ready) for sources in op.sources for source in sources)
        if key not in self._mapped:
            operands = [self._bits(op, operand, value.width, slot, ready) for operand in range(len(op.inputs))]
            if value.op == "select":
                operands[0] = operands[0][:1] * value.width
            loads = self.wiring.loads.get(value) or [1] * value.width
            nets = [cells.net(each) for each in loads]
            bits = luts.map_gates(value, operands, nets, loads)
            self._mapped[key] = Arrival(_latest_driver(value, bits, nets), "LUT", _Gates(bits))
        return self._mapped[key]

    def _through_turns(self, op: Op, operand: int, slot: Slot, ready: Ready, choices: int, sink: str) -> int:
        """When an operand reaches a unit, through a multiplexer if others take turns with it."""
        if choices <= 1:
            return self._operand(op, operand, slot, ready, sink)
        start = max(self._operand(op, operand, slot, ready), self.step_bit)
        return start + delays.turns(choices) + cells.route("LUT", sink, "", 1)

    def _tile(self, op: Op, slot: Slot, ready: Ready, choices: tuple[int, ...] | None) -> Cost:
        pooled = isinstance(self.resources.get(op), DspPool)
        choices = choices or (self._turns(op) if pooled else 1,) * 3
        pins = {
            port: self._through_turns(op, operand, slot, ready, choices[operand], _DSP)
            for operand, port in enumerate("ABC"[: len(op.inputs)])
        }
        if (before := self.cascades.get(op)) and before.result in ready and not slot.stages.c:
            appears, arrival = ready[before.result]
            if appears == slot.step:
                pins = {"A": pins["A"], "B": pins["B"], "PCIN": arrival.ps + cells.DSP_CASCADE}
        registered, direct = slot.stages.delays(p=True), slot.stages.delays(p=False)
        period = max(registered.inside, *(ps + registered.setup[port] for port, ps in pins.items()))
        if pooled:
            return Cost(period, Arrival(registered.launch["P"], _DSP))
        through = direct.through["P", None]
        ways = (ps + through[port, None] for port, ps in pins.items() if (port, None) in through)
        return Cost(period, Arrival(max([direct.launch.get("P", 0), *ways]), _DSP))

    def _ram_access(self, op: Op, slot: Slot, ready: Ready) -> Cost:
        turns = self._turns(op)
        period = self._through_turns(op, 0, slot, ready, turns, "") + cells.BRAM_ADDRESS
        if op.kind == "store":
            data = self._through_turns(op, 1, slot, ready, self._turns(op, "store"), "")
            enable = max(self._operand(op, 2, slot, ready), self.step_bit) + delays.turns(turns) + cells.NET
            period = max(period, data + cells.BRAM_DATA, enable + cells.BRAM_ADDRESS)
        return Cost(period + cells.BRAM_NET, Arrival(delays.RAM_READ, "RAM"))

    def _register_access(self, op: Op, slot: Slot, ready: Ready) -> Cost:
        index, choices = self._operand(op, 0, slot, ready), len(place_of(op).registers)
        if op.kind == "load" and choices == 1:
            return Cost(cells.FLIP_FLOP_OUT)
        if op.kind == "load":
            ps = max(index, cells.FLIP_FLOP_OUT + cells.NET) + delays.multiplexer(choices)
            return Cost(ps, Arrival(ps, "LUT"))
        decoded = max(index, self._operand(op, 2, slot, ready), self.step_bit) + delays.tree(op.inputs[0].width + 2)
        chosen = max(decoded + cells.net(op.inputs[1].width), self._operand(op, 1, slot, ready)) + cells.LUT
        return Cost(chosen + cells.NET + cells.FLIP_FLOP_ENABLE)

    def _control(self, op: Op, slot: Slot, ready: Ready) -> Cost:
        """A write to a carried value's register, or to a step's bit. A LUT chooses what is written."""
        if self.accumulations.get(op.inputs[0]) is op and ready.get(op.inputs[0], (None,))[0] == slot.step:
            return Cost(_NEVER)
        resets = op.carried and (op.carried.initial.is_const or op.inputs[0].is_const)  # The flip-flop does that.
        ends = [_NEVER]
        for tap, arrival in self._live(op, 0, slot, ready):
            if resets and tap.loads == 1 and arrival.cell in ("LUT", "CARRY4"):
                ends.append(arrival.ps)
            else:
                ends.append(self._at_pin(tap, arrival, tap.high) + cells.LUT * (not resets))
        return Cost(max(ends))


def _latest_driver(value: Value, bits: list[luts.Bit], nets_ps: list[int]) -> int:
    """A bit that only passes through still has its own net to cross."""
    wires = (each.wire for each in bits if isinstance(each, luts.Signal))
    return max((ps - nets_ps[bit] if serial == value.serial else ps for ps, serial, bit in wires), default=_NEVER)


def _kind(op: Op) -> str:
    if op.access:
        return f"{op.kind} {place_of(op).bank.array.name}"
    if op.result and op.result.op in ("add", "sub", "select") and op.result.width <= _COUNTER_BITS:
        return f"narrow {op.result.op}"  # A margin that wide data needs should not slow a loop's own control.
    return op.result.op if op.result else op.kind


def _accumulations(ops: list[Op], tiles: set[Value]) -> dict[Value, Op]:
    """P can be cleared, and so can start from zero."""
    updates = ((op, op.carried) for op in ops if op.kind == "update" and op.carried)
    from_zero = ((op, each) for op, each in updates if each.initial is ZERO and each.next in tiles)
    return {each.next: op for op, each in from_zero if each.current.width == each.next.width}


def _cascades(tiles: list[Op]) -> dict[Op, Op]:
    """A block has one cascade out, which goes to the first tile that can use it."""
    free = {op.result: op for op in tiles}
    found: dict[Op, Op] = {}
    lengths: Counter[Op] = Counter()
    for op in tiles:
        assert op.result
        link = cascade_of(op.result)
        before = free.pop(link[0], None) if link else None
        if before and lengths[before] + 1 < LONGEST_CASCADE:
            found[op], lengths[op] = before, lengths[before] + 1
    return found
