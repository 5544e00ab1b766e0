"""What a protocol is given to write its side of the overlay's wrapper: one argument, and the bus's way to it."""

import re
from collections.abc import Iterator, Mapping, Sequence

from montsweep.board._layout import BUFFER_WORDS, Buffer, Window
from montsweep.model.interface import Argument, Master


def log2(count: int) -> int:
    return (count - 1).bit_length()


def divided(signal: str, power_of_two: int) -> str:
    return signal if power_of_two == 1 else f"({signal} >> {log2(power_of_two)})"


def resize(signal: str, width: int, wanted: int) -> str:
    if width == wanted:
        return signal
    return f"{signal}[{wanted - 1}:0]" if width > wanted else f"{{{wanted - width}'d0, {signal}}}"


def net(port: str) -> str:
    return "k_" + re.sub(r"\W", "_", port)


def instance(header: str, rows: Sequence[dict[str, str]]) -> str:
    lines = (", ".join(f".{port}({signal})" for port, signal in row.items()) for row in rows)
    return f"{header} (\n    " + ",\n    ".join(lines) + "\n);"


class Storage:
    """`pins` gathers the argument's connections to the kernel, and `fetched` its answers to the bus.

    With `is_early`, the bus gives its address a cycle before each access.
    """

    def __init__(self, number: int, argument: Argument, window: Window, word_bits: int, is_early: bool = True) -> None:
        self.number, self.argument = number, argument
        self.window, self.width = window, argument.parameter.width
        self.name = f"arg{number}_" + re.sub(r"\W", "_", argument.parameter.name, flags=re.ASCII)
        self.pins: dict[str, str] = {}
        self.fetched: list[str] = []
        self.masters: list[tuple[Buffer, Master]] = []
        """Its ways to the ARM's memory. Each is a port of the wrapper."""
        self.modules: dict[str, str] = {}
        """The files that it needs, beyond the wrapper's fixed ones."""
        self.chosen = f"(word & ~{word_bits}'d{window.span - 1}) == {word_bits}'d{window.base}"
        self.lines = list(self._decode(word_bits, is_early))

    def _decode(self, word_bits: int, is_early: bool) -> Iterator[str]:
        name, window, lanes = self.name, self.window, self.window.parameter.lanes
        offset = f"({resize('word', word_bits, 32)} & {window.span - 1})"
        slot = offset if lanes == 1 else f"{offset} << {log2(lanes)} | {{30'd0, lane}}"
        yield f"// {name}: {window.parameter.size} of {self.width} bits, from byte {4 * window.base:#x}"
        if is_early:
            yield f"reg {name}_open = 0;"
            yield f"always @(posedge clk) {name}_open <= !busy && {self.chosen};"
        else:
            yield f"wire {name}_open = !busy && {self.chosen};"
        yield f"wire [31:0] {name}_slot = {slot};"

    def buffer_registers(self, element: int, written: Mapping[int, str], read: Mapping[int, str]) -> Iterator[str]:
        """Declares the registers of a buffer that the bus writes, and lets it read others. Each is by its place."""
        name, first = f"{self.name}_{element}", BUFFER_WORDS * element
        self.fetched.append(f"{name}_fetched")
        yield from (f"reg [31:0] {register} = 0;" for register in (*written.values(), f"{name}_fetched"))
        yield f"always @(posedge clk) begin\n  {name}_fetched <= 0;"
        for at, register in written.items():
            yield f"  if (store && {self.name}_open && {self.name}_slot == {first + at}) {register} <= data;"
        for at, wire in read.items():
            yield f"  if (fetch && {self.name}_open && {self.name}_slot == {first + at}) {name}_fetched <= {wire};"
        yield "end"

    def output(self, port: str, width: int) -> str:
        self.pins[port] = net(port)
        return f"wire {f'[{width - 1}:0] ' if width > 1 else ''}{net(port)};"
