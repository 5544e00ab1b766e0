"""Operands as JSON holds them: a point is a list, a curve is its name or a table of its numbers, and bytes are hex."""

import dataclasses
from typing import Any

from montsweep.errors import InputError
from montsweep.operations.curves import BinaryCurve, Curve

_HEX = "hex:"


def to_stored(operand: Any) -> Any:
    if isinstance(operand, bytes):
        return _HEX + operand.hex()
    return dataclasses.asdict(operand) if isinstance(operand, Curve | BinaryCurve) else operand


def from_stored(value: Any) -> Any:
    if isinstance(value, str) and value.lower().startswith(_HEX):
        try:
            return bytes.fromhex(value[len(_HEX) :])
        except ValueError:
            raise InputError(f"after {_HEX} come pairs of hexadecimal digits, not {value[len(_HEX) :]!r:.80}") from None
    if not isinstance(value, dict):
        return tuple(value) if isinstance(value, list) else value
    try:
        return (BinaryCurve if "polynomial" in value else Curve)(**value)
    except TypeError:
        raise InputError("a curve is a name, or a table of name, p or polynomial, a, b, generator and order") from None
