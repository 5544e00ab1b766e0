"""Turns a flat netlist of Yosys's word-wide cells into the C++ class `Top`. All its registers have one clock.

`evaluate()` works out the outputs and the next state, and `commit()` is the clock's edge.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from montsweep.errors import BuildError
from montsweep.fabric.netlist import Bit, Cell, Signal
from montsweep.sim.cells import expressions, is_one_number, parameter
from montsweep.sim.order import ALWAYS, Effect, Logic, evaluation
from montsweep.sim.words import WORD_BITS, Words, cut

_REGISTERS, _MEMORY = ("$dff", "$ff"), "$mem_v2"


class _Wire(Struct):
    bits: list[Bit]
    attributes: dict[str, str] = {}


class Module(Struct):
    ports: dict[str, Signal]
    cells: dict[str, Cell]
    netnames: dict[str, _Wire]


def member(name: str) -> str:
    """What the C++ model calls a Verilog port."""
    return "p_" + re.sub(r"[^A-Za-z0-9]", lambda char: "__" if char[0] == "_" else f"_{ord(char[0]):02x}_", name)


def translate(module: Module) -> str:
    return _Translator(module).text()


def _ports(cell: Cell, name: str, width: int) -> list[Sequence[Bit]]:
    """A memory's connection, port by port."""
    count = parameter(cell, f"{name[:2]}_PORTS")
    return [cell.connections[name][k * width : (k + 1) * width] for k in range(count)]


def _require_one_clock(module: Module) -> None:
    edges = set()
    for cell in module.cells.values():
        for port in ("CLK", "WR_CLK"):
            polarities = cell.parameters.get(f"{port}_POLARITY", "")[::-1]
            edges |= set(zip(cell.connections.get(port, ()), polarities, strict=False))
    inputs = {(bit, "1") for port in module.ports.values() if port.direction == "input" for bit in port.bits}
    if len(edges) > 1 or not edges <= inputs:
        raise BuildError("the Verilog can be simulated only if all its registers take the rising edge of one clock")


class _Translator:
    def __init__(self, module: Module) -> None:
        _require_one_clock(module)
        self.module, self.words, self.logic = module, Words(), Logic()
        self.members = [f"Signal<{len(port.bits)}> {member(name)};" for name, port in module.ports.items()]
        self.effects: list[Effect] = []
        self.writes: list[str] = []
        """The statements of `commit()`."""
        self.state: list[Sequence[Bit]] = []
        """The nets in each word of the registers."""
        self.muxes = {tuple(cell.connections["Y"]): cell for cell in module.cells.values() if cell.type == "$mux"}

    def text(self) -> str:
        cells = list(self.module.cells.values())
        for name, port in self.module.ports.items():
            for k, piece in enumerate(cut(port.bits) if port.direction == "input" else ()):
                self.words.hold(f"{member(name)}.data[{k}]", piece)
        for cell, names in [(cell, self._outputs(cell)) for cell in cells]:
            if cell.type in _REGISTERS:
                self._register(cell, names)
            elif cell.type == _MEMORY:
                self._memory(cell, names)
            else:
                self.logic.expressions.update(zip(names, expressions(cell, self.words), strict=True))
        for name, port in self.module.ports.items():
            for k, word in enumerate(self.words.each(port.bits) if port.direction == "output" else ()):
                self.effects.append(Effect(0, ALWAYS, f"{member(name)}.data[{k}] = {word};"))
        size, first = len(self.state) + 1, ", ".join(self._first_values())
        return "\n".join(
            [
                "struct Top : Zeroed {",
                *self.members,
                f"Word now[{size}] = {{{first}}}, next[{size}] = {{{first}}};",
                evaluation(self.logic, self.effects),
                "bool commit() {\nbool changed = update(now, next);",
                *self.writes,
                "return changed;\n}\n};\n",
            ]
        )

    def _outputs(self, cell: Cell) -> list[str]:
        """Gives the words that a cell drives their names."""
        if is_one_number(cell):
            self.logic.arrays[name := self.logic.new()] = len(cell.connections["Y"])
            for k, piece in enumerate(cut(cell.connections["Y"])):
                self.words.hold(f"{name}.data[{k}]", piece)
            return [name]
        if cell.type in _REGISTERS:
            pieces = cut(cell.connections["Q"])
            names = [f"now[{len(self.state) + k}]" for k in range(len(pieces))]
            self.state += pieces
        else:
            if cell.type != _MEMORY and "Y" not in cell.connections:
                raise BuildError(f"the Verilog has a cell {cell.type}, which cannot be simulated")
            outputs = (
                _ports(cell, "RD_DATA", parameter(cell, "WIDTH")) if cell.type == _MEMORY else [cell.connections["Y"]]
            )
            pieces = [piece for output in outputs for piece in cut(output)]
            names = [self.logic.new() for _ in pieces]
        for name, piece in zip(names, pieces, strict=True):
            self.words.hold(name, piece)
        return names

    def _first_values(self) -> Iterator[str]:
        ones = set()
        for wire in self.module.netnames.values():
            ones |= {
                bit
                for bit, value in zip(wire.bits, wire.attributes.get("init", "")[::-1], strict=False)
                if value == "1"
            }
        return (f"{sum(1 << at for at, bit in enumerate(piece) if bit in ones):#x}" for piece in self.state)

    def _choices(self, cell: Cell) -> list[tuple[str, Sequence[Bit]]]:
        """Each value that a register may take, with its guard. Later ones win, and with no true guard it holds."""
        held, value = cell.connections["Q"], cell.connections["D"]
        choices: list[tuple[str, Sequence[Bit]]] = []
        while value != held and (mux := self.muxes.get(tuple(value))) and len(choices) < len(self.muxes):
            value, chosen, select = (mux.connections[port] for port in "ABS")
            if chosen == held:
                return [(f"!{self.words.one(select)}", value), *choices]
            choices.insert(0, (self.words.one(select), chosen))
        return choices if value == held else [(ALWAYS, cell.connections["D"])]

    def _register(self, cell: Cell, names: list[str]) -> None:
        for rank, (guard, value) in enumerate(self._choices(cell)):
            for name, word in zip(names, self.words.each(value), strict=True):
                self.effects.append(Effect(rank, guard, f"{name.replace('now', 'next')} = {word};"))

    def _memory(self, cell: Cell, names: list[str]) -> None:
        """Each word of its width is a `Ram` of its own."""
        width, size, address_bits, offset = (parameter(cell, each) for each in ("WIDTH", "SIZE", "ABITS", "OFFSET"))
        contents = cell.parameters["INIT"].replace("x", "0")[::-1]
        lows = range(0, width, WORD_BITS)
        columns = [f"m{len(self.members) + k}" for k in range(len(lows))]
        for column, low in zip(columns, lows, strict=True):
            rows = (contents[at : at + width][low : low + WORD_BITS] for at in range(0, size * width, width))
            first = ", ".join(f"{int(row[::-1] or '0', 2):#x}" for row in rows) if "1" in contents else ""
            self.members.append(f"Ram<{size}> {column} = {{{{{first}}}}};")

        def places(port: str) -> list[str]:
            return [f"{self.words.amount(each)} - {offset}" for each in _ports(cell, f"{port}_ADDR", address_bits)]

        reads = [f"{column}.read({place})" for place in places("RD") for column in columns]
        self.logic.expressions.update(zip(names, reads, strict=True))
        for place, *ports in zip(
            places("WR"), _ports(cell, "WR_DATA", width), _ports(cell, "WR_EN", width), strict=True
        ):
            for column, data, enables in zip(columns, *map(cut, ports), strict=True):
                write, guard = f"w{len(self.members)}", self.words.any(enables)
                self.members.append(f"RamWrite {write};")
                fields = place, self.words.one(data), self.words.one(enables)
                self.effects.append(Effect(0, guard, f"{write} = {{{', '.join(fields)}}};"))
                self.writes.append(f"if ({write}.bits) changed |= {column}.take({write});")
