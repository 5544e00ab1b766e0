"""The C struct in which firmware finds its operands and leaves its results, and the bytes of each of its members."""

import typing
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from montsweep.check.runner import RESULT, Values, operand_names
from montsweep.cxx.layout import native_size
from montsweep.errors import BuildError
from montsweep.model.interface import RETURN, Parameter
from montsweep.operations import operation
from montsweep.operations._group import Point
from montsweep.operations.curves import BinaryCurve, named_curve
from montsweep.overlay._driver_files import identifier

MOST_BYTES = 4096
"""Of an operand that is bytes."""


def _word(value: int) -> bytes:
    return value.to_bytes(4, "little")


@dataclass(frozen=True)
class Argument:
    """Of a plain function. Its elements lie as `montsweep_write` takes them."""

    parameter: Parameter

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def member(self) -> str:
        return "returned" if self.name == RETURN else identifier(self.name)

    @property
    def element_size(self) -> int:
        return 4 * self.parameter.words // self.parameter.lanes

    @property
    def size(self) -> int:
        return self.element_size * self.parameter.size

    @property
    def declaration(self) -> str:
        each = self.parameter
        kind = f"{'' if each.signed and each.words == 1 else 'u'}int{32 // each.lanes}_t"
        return f"{kind} {self.member}" + f"[{each.size}]" * bool(each.shape) + f"[{each.words}]" * (each.words > 1)

    @property
    def is_padded_in_cpp(self) -> bool:
        return native_size(self.parameter.width) > self.element_size

    def pack(self, elements: Sequence[int]) -> bytes:
        return b"".join(each.to_bytes(self.element_size, "little", signed=self.parameter.signed) for each in elements)

    def unpack(self, data: bytes) -> list[int]:
        (low, high), step = self.parameter.bounds, self.element_size
        numbers = (int.from_bytes(data[at : at + step], "little") for at in range(0, self.size, step))
        return [low + (number - low & high - low) for number in numbers]


@dataclass(frozen=True)
class Operand:
    """Of an operation, or its result. `kind` is its type in firmware.h, less the prefix."""

    name: str
    kind: str
    number_size: int

    @property
    def declaration(self) -> str:
        return f"montsweep_{self.kind} {self.name}"

    @property
    def size(self) -> int:
        number = self.number_size
        return {"number": number, "point": 2 * number + 4, "curve": 12 + 6 * number, "bytes": 4 + MOST_BYTES}[self.kind]

    def _numbers(self, *values: int) -> bytes:
        return b"".join(value.to_bytes(self.number_size, "little") for value in values)

    def pack(self, value: Any) -> bytes:
        if self.kind == "curve":
            curve = named_curve(value)
            modulus = curve.polynomial if isinstance(curve, BinaryCurve) else vars(curve)["p"]
            numbers = self._numbers(modulus, curve.a, curve.b, *curve.generator, curve.order)
            return bytes(8) + _word(curve.bits) + numbers  # It has no names.
        if self.kind == "bytes":
            if len(value) > MOST_BYTES:
                raise BuildError(f"firmware takes up to {MOST_BYTES:,} bytes as {self.name}, not {len(value):,}")
            return _word(len(value)) + bytes(value)
        return self._numbers(*value) if self.kind == "point" else self._numbers(value)

    def unpack(self, data: bytes) -> Any:
        if self.kind == "bytes":
            return data[4:][: int.from_bytes(data[:4], "little")]
        step = self.number_size
        x, y, is_infinity = (int.from_bytes(data[k * step :][:step], "little") for k in range(3))
        return x if self.kind == "number" else None if is_infinity else (x, y)


def _kind(name: str, hint: object) -> str:
    kinds: dict[object, str] = {Point: "point", Point | None: "point", bytes: "bytes"}
    return "curve" if name == "curve" else kinds.get(hint, "number")


class Job:
    def __init__(self, operation_name: str, parameters: Sequence[Parameter], number_words: int) -> None:
        self.fields: Sequence[Argument | Operand]
        if operation_name == "call":
            if stream := next((each.name for each in parameters if each.stream), None):
                raise BuildError(f"{stream} is a stream, and firmware can give a kernel only arrays and scalars")
            self.fields = list(map(Argument, parameters))
            self._results = [each.name for each in parameters if each.writable]
        else:
            hints = typing.get_type_hints(operation(operation_name).reference)
            hints[RESULT], self._results = hints["return"], [RESULT]
            names = *operand_names(operation_name), RESULT
            self.fields = [Operand(name, _kind(name, hints[name]), 4 * number_words) for name in names]
        self._places, self.size = dict[str, slice](), 0
        for field in self.fields:
            self._places[field.name] = slice(self.size, self.size + field.size)
            self.size += -(-field.size // 8) * 8

    def pack(self, given: Values) -> bytes:
        """What is not given is zeros."""
        data = bytearray(self.size)
        for field in (each for each in self.fields if each.name in given):
            data[self._places[field.name]] = field.pack(given[field.name]).ljust(field.size, b"\0")
        return bytes(data)

    def results(self, data: bytes) -> Values:
        return {
            each.name: each.unpack(data[self._places[each.name]]) for each in self.fields if each.name in self._results
        }
