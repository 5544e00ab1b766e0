"""Knobs, the values that they take, and conditions on them."""

import math
import re
from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta, Struct

from montsweep.errors import InputError
from montsweep.support.inputs import as_list, choose, convert, plain, with_keys, within

KnobValue = int | float | bool | str
CLOCK = "clock_ns"
COUPLING = "coupling"
UNCONSTRAINED = "unconstrained"
"""A word that tables write as `inf`, so that its column stays numeric."""
_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


class Knob(Struct, frozen=True):
    """The default's type is the knob's, unless `choices` mixes numbers and words."""

    default: KnobValue
    choices: tuple[KnobValue, ...] = ()
    min: int | float | None = None
    max: int | float | None = None
    tag: str | None = None
    """What stands before the value in a point's id. By default, the knob's name."""

    def parse(self, value: object) -> KnobValue:
        """The one spelling of `value`, which may be text from a file. Raises InputError if the knob cannot take it."""
        text = str(value).strip()
        if isinstance(self.default, bool):
            return _BOOLEANS[choose(text, _BOOLEANS, "value")]
        words = [choice for choice in self.choices if isinstance(choice, str)]
        try:
            number = float(text)
        except ValueError:
            if words:
                return choose(text, map(str, self.choices), "value")
            raise InputError(f"{value!r:.80} is not a number; the default is {self.default}") from None
        if number == math.inf and UNCONSTRAINED in words:
            return UNCONSTRAINED
        if not abs(number) < 2**63:
            raise InputError(f"{text:.80} is not a finite number of at most 63 bits")
        if not number.is_integer():
            if not isinstance(self.default, float):
                raise InputError(f"{text} is not a whole number; the nearest is {round(number)}")
            return self._in_range(number)
        return self._in_range(int(text) if re.fullmatch(r"-?\d+", text) else int(number))

    def _in_range(self, number: float) -> float:
        if self.choices and number not in self.choices:
            numbers = [choice for choice in self.choices if not isinstance(choice, str)]
            nearest = min(numbers, key=lambda choice: abs(choice - number), default=self.default)
            listed = ", ".join(map(str, self.choices))
            raise InputError(f"{number} is not a choice; the nearest is {nearest} (choices: {listed})")
        if self.min is not None and number < self.min:
            raise InputError(f"{number} is out of range; the least is {self.min}")
        if self.max is not None and number > self.max:
            raise InputError(f"{number} is out of range; the most is {self.max}")
        return number

    def label(self, name: str, value: KnobValue) -> str:
        """The part of a point's id that says that this knob has `value`."""
        tag = name if self.tag is None else self.tag
        if name == CLOCK:
            return f"{value}ns"
        if isinstance(value, bool):
            return tag if value else f"no{tag}"
        if value == UNCONSTRAINED:
            return f"{tag}inf"
        if isinstance(value, str) and self.tag is None:
            return f"{name}_{value}"
        return f"{tag}{value}".replace("-", "m")


CLOCK_KNOB = Knob(default=10.0, min=1, max=1000)
COUPLING_KNOB = Knob(default="", choices=("loose", "tight", "none"), tag="")
"""Its default is no choice, so an id always names it. A point without the knob has no processor."""


class Range(Struct, frozen=True):
    """In a condition, `{ min = 2, max = 8 }`. A word is in no range, but `unconstrained` is above every number."""

    min: float | None = None
    max: float | None = None

    def __contains__(self, value: KnobValue) -> bool:
        value = math.inf if value == UNCONSTRAINED else value
        if isinstance(value, str):
            return False
        return (self.min is None or self.min <= value) and (self.max is None or value <= self.max)


Condition = dict[str, tuple[KnobValue, ...] | Range]


class _Steps(Struct):
    min: int
    max: int
    step: Annotated[int, Meta(ge=1)] = 1


def parse_values(knob: Knob, values: object) -> tuple[KnobValue, ...]:
    """One value, a list of them or `{ min = 8, max = 64, step = 8 }`, without repeats."""
    if isinstance(values, Mapping):
        steps = convert(values, _Steps)
        if steps.min > steps.max:
            raise InputError(f"min = {steps.min} is above max = {steps.max}")
        values = range(steps.min, steps.max + 1, steps.step)
    parsed = tuple(dict.fromkeys(map(knob.parse, as_list(values))))
    if not parsed:
        raise InputError(f"the list is empty; give a value, such as {str(knob.default).lower()}")
    return parsed


def parse_condition(table: object, knobs: Mapping[str, Knob]) -> Condition:
    condition: Condition = {}
    for name, values in with_keys(table, knobs, "knob").items():
        with within(name):
            if isinstance(values, Mapping):
                bounds = with_keys(values, ("min", "max"))
                if not bounds or not all(
                    isinstance(each, int | float) and abs(each) < 2**63 for each in bounds.values()
                ):
                    raise InputError("a range needs a number for min, max or both")
                condition[name] = Range(**bounds)
            else:
                condition[name] = parse_values(knobs[name], values)
    return condition


def holds(condition: Condition, knobs: Mapping[str, KnobValue]) -> bool:
    return all(knobs[name] in values for name, values in condition.items())


def is_word(text: str) -> bool:
    """Whether `text` can stand in a macro's, a column's and a folder's name."""
    return text == plain(text) and re.fullmatch(r"[a-z][a-z0-9_]{0,63}", text) is not None
