"""Operands as JSON holds them: a point is a list, and a curve is its name or a table of its numbers."""

import dataclasses
from typing import Any

from montsweep.errors import InputError
from montsweep.operations.curves import BinaryCurve, Curve


def to_stored(operand: Any) -> Any:
    return dataclasses.asdict(operand) if isinstance(operand, Curve | BinaryCurve) else operand


def from_stored(value: Any) -> Any:
    if not isinstance(value, dict):
        return tuple(value) if isinstance(value, list) else value
    try:
        return (BinaryCurve if "polynomial" in value else Curve)(**value)
    except TypeError:
        raise InputError("a curve is a name, or a table of name, p or polynomial, a, b, generator and order") from None
