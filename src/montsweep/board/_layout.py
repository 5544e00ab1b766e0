"""The wrapper's address map, which the generator and the driver share. Addresses count 32-bit words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from montsweep.model.interface import Parameter

MAGIC_AT, IDENTITY_AT, OWNER_AT, COMMAND_AT, STATUS_AT, CYCLES_AT, QUEUE_AT, ANSWER_AT = range(8)
CONTROL_WORDS = 8

MAGIC = 0x4D535750  # "MSWP"
START, ABORT = 1, 2
# The status register is {busy, the owner register, the last call's cycles}, so that one read ends a call.
BUSY = 1 << 31
OWNER_SHIFT, OWNER_MAX = 16, 0x7FFF
MANY_CYCLES = 0xFFFF
# montsweep_queue.v explains these two, and the last two registers.
QUEUE_WORDS, CLEAR = 512, 1 << 31

# The window of an argument in the ARM's memory has these registers for each of its buffers.
ADDRESS_AT, COUNT_AT, MOVED_AT = range(3)
BUFFER_WORDS = 4


@dataclass(frozen=True)
class Buffer:
    """Memory that one of the wrapper's AXI masters reaches."""

    name: str
    element: int
    """Which of an array of streams it is for, or else 0."""
    role: str
    """`array` for `m_axi`; `in` or `out` for a DMA."""
    element_bytes: int


def _on_the_bus(parameter: Parameter, buffers: Sequence[Buffer]) -> Parameter:
    if parameter.stream or any(buffer.name == parameter.name for buffer in buffers):
        return Parameter(parameter.name, 32, shape=(BUFFER_WORDS * (parameter.size if parameter.stream else 1),))
    return parameter


def _power_of_two_from(count: int) -> int:
    return 1 << (count - 1).bit_length()


@dataclass(frozen=True)
class Window:
    """Where the bus finds one argument."""

    parameter: Parameter
    base: int = 0

    @property
    def stride(self) -> int:
        return _power_of_two_from(self.parameter.words)

    @property
    def used(self) -> int:
        return -(-self.parameter.size // self.parameter.lanes) * self.stride

    @property
    def span(self) -> int:
        return _power_of_two_from(self.used)


class Layout:
    """The control registers, then a window per argument, each aligned to its span."""

    def __init__(self, parameters: Iterable[Parameter], buffers: Sequence[Buffer] = ()) -> None:
        self.windows: dict[str, Window] = {}
        end = CONTROL_WORDS
        for parameter in (_on_the_bus(each, buffers) for each in parameters):
            span = Window(parameter).span
            base = -(-end // span) * span
            self.windows[parameter.name] = Window(parameter, base)
            end = base + span
        self.word_bits = max(10, (end - 1).bit_length())
        """The four address bits above these name the bytes that a write keeps."""

    @property
    def size_bytes(self) -> int:
        return 4 * 16 << self.word_bits
