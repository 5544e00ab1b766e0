"""Takes one device through whole operations, and counts what passes."""

import functools
import inspect
from collections.abc import Sequence
from typing import Any

from montsweep.device import Device
from montsweep.errors import BuildError
from montsweep.kernel import Point
from montsweep.model.interface import Parameter
from montsweep.model.transfers import CALL_WORDS, bus_words
from montsweep.operations import Host, call, host_faults, load_host, operation, perform, prepare

RESULT = "result"
"""The name of an operation's answer."""

Values = dict[str, Any]
"""An operation's operands, or its result. For a plain function, the elements of each argument."""


class Meter:
    """A `Device` that counts what passes through it."""

    def __init__(self, device: Device, parameters: Sequence[Parameter]) -> None:
        self.device = device
        self.parameters = {each.name: each for each in parameters}
        self.clear()

    def clear(self) -> None:
        self.cycles: list[int] = []
        self._transfers: list[tuple[str, int, int]] = []

    @property
    def elements(self) -> int:
        return sum(count for *_, count in self._transfers)

    @property
    def bus_words(self) -> int:
        moved = sum(bus_words(self.parameters[name], start, count) for name, start, count in self._transfers)
        return moved + CALL_WORDS * len(self.cycles)

    def write(self, name: str, values: Sequence[int], start: int = 0) -> None:
        self.device.write(name, values, start)
        self._transfers.append((name, start, len(values)))

    def read(self, name: str, start: int = 0, count: int | None = None) -> list[int]:
        values = self.device.read(name, start, count)
        self._transfers.append((name, start, len(values)))
        return values

    def call(self, /, **scalars: int) -> int:
        self.cycles.append(self.device.call(**scalars))
        self._transfers += [(name, 0, 1) for name in scalars]
        return self.cycles[-1]


@functools.cache
def operand_names(name: str, optional: bool = True) -> tuple[str, ...]:
    _, *operands = inspect.signature(operation(name).reference).parameters.values()
    return tuple(each.name for each in operands if optional or each.default is each.empty)


def named_operands(name: str, operands: Sequence[Any]) -> Values:
    return dict(zip(operand_names(name)[: len(operands)], operands, strict=True))


class Runner:
    def __init__(self, point: Point, meter: Meter) -> None:
        self.meter, self._name = meter, point.kernel.operation
        self.host: Host
        if self._name == "call":
            self.host = call.Host(meter, list(meter.parameters.values()))
        else:
            self.host = load_host(point.kernel.host_source or "", meter, point.knobs)
            if not hasattr(self.host, self._name):
                raise BuildError(f"host.py: Host needs a method {self._name}, since that is the kernel's operation")

    def run(self, given: Values) -> Values:
        """Afterwards the meter holds the counts of this one operation."""
        self.meter.clear()
        if self._name == "call":
            return dict(self.host.call(given))
        with host_faults():
            prepare(self._name, self.host, *given.values())
            self.meter.clear()
            return {RESULT: perform(self._name, self.host, *given.values())}
