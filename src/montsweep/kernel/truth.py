"""What kernel.toml says of the right answers, and of the inputs that the kernel is meant for."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

from msgspec import Struct

from montsweep.errors import InputError
from montsweep.support.inputs import convert, with_keys, within

_T = TypeVar("_T")
_MAX_NESTING = 16


class Span(Struct, frozen=True):
    """The values of an argument, or of each of its elements. An end that is left out is that of its type."""

    min: int | None = None
    max: int | None = None

    def __post_init__(self) -> None:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise InputError(f"min is {self.min}, which is above max")


class Agreement(Struct, frozen=True):
    """When an output counts as the expected one."""

    modulo: int | None = None
    tolerance: int = 0
    ignore: bool = False

    def __post_init__(self) -> None:
        if (self.modulo is not None and self.modulo < 2) or self.tolerance < 0:
            raise InputError("modulo is at least 2, and tolerance at least 0")

    def holds(self, found: int, expected: int) -> bool:
        distance = abs(found - expected)
        if self.modulo:
            distance = min(distance % self.modulo, -distance % self.modulo)
        return self.ignore or distance <= self.tolerance


class Vector(Struct, frozen=True):
    """Arguments by name, and those of their answers that are known."""

    given: dict[str, Any]
    expect: dict[str, Any] = {}
    when: dict[str, Any] = {}
    """The knob values for which it holds, as in kernel.toml."""


class Script(Struct, frozen=True):
    name: str
    text: str


class Truth(Struct, frozen=True):
    reference: Script | None = None
    vectors: tuple[Vector, ...] = ()
    agree: dict[str, Agreement] = {}
    inputs: dict[str, Span] = {}


def read_entries(key: str, table: Mapping[str, object], kind: type[_T]) -> dict[str, _T]:
    """The table [inputs] or [agree]. Its keys are the names of C parameters, so their case counts."""
    entries = {}
    for name, entry in table.items():
        with within(f"{key}.{name}"):
            entries[name] = convert(entry, kind)
    return entries


def read_vectors(text: str) -> tuple[Vector, ...]:
    """A JSON list of {"given": {...}, "expect": {...}}, in which a number may also be text, such as "0x1f"."""
    try:
        listed = json.loads(text)
    except RecursionError:
        raise InputError("lists are nested too deeply") from None
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}") from None
    vectors = []
    for number, entry in enumerate(listed if isinstance(listed, list) else [listed], 1):
        with within(f"vector {number}"):
            vectors.append(convert(_with_numbers(with_keys(entry, ("given", "expect", "when"))), Vector))
    if not vectors:
        raise InputError("the file holds no vector")
    return tuple(vectors)


def write_vectors(vectors: list[Vector]) -> str:
    """The inverse of `read_vectors`, with a line for each vector."""
    lines = [json.dumps(_with_text({"given": each.given, "expect": each.expect})) for each in vectors]
    return "[\n" + ",\n".join(lines) + "\n]\n"


def _with_numbers(value: Any, depth: int = 0) -> Any:
    if depth > _MAX_NESTING:
        raise InputError(f"lists are nested more than {_MAX_NESTING} deep")
    if isinstance(value, dict):
        return {key: _with_numbers(each, depth + 1) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_numbers(each, depth + 1) for each in value]
    try:
        return int(value, 16 if "x" in value.lower() else 10) if isinstance(value, str) else value
    except ValueError:  # A name, such as a curve's.
        return value


def _with_text(value: Any) -> Any:
    """Other programs read a long JSON number as a float."""
    if isinstance(value, dict):
        return {key: _with_text(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_with_text(each) for each in value]
    return hex(value) if isinstance(value, int) and abs(value) >= 1 << 32 else value
