"""A wrong answer, with the input that gave it."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from montsweep.check.runner import RESULT, Values
from montsweep.cxx.signature import signature
from montsweep.errors import WrongResult
from montsweep.kernel import Point
from montsweep.kernel.truth import Agreement, Vector
from montsweep.model.interface import channels

Culprit = Literal["the C++", "the hardware", "the firmware"]

_ELEMENTS_IN_A_MESSAGE = 64
_EXACTLY = Agreement()


class Failure(WrongResult):
    """`cases` give the fault at their last, when they are run in order on a new device."""

    def __init__(self, point: Point, culprit: Culprit, fault: str, cases: Sequence[Vector], is_undefined: bool = False):
        self.point, self.culprit, self.fault, self.cases = point, culprit, fault, list(cases)
        self.is_undefined = is_undefined
        what, _, detail = fault.partition("\n")
        shown = show_case(point, self.cases[-1].given)
        super().__init__(f"{culprit} is at fault: {what}, in {shown}" + f"; {detail}" * bool(detail))

    @property
    def kind(self) -> tuple[str, str]:
        """Two failures of one kind have the same culprit and, if they are undefined, the same line."""
        return self.culprit, self.fault.partition(": ")[0] if self.is_undefined else ""

    def in_full(self) -> str:
        earlier = len(self.cases) - 1
        after = f", after {earlier:,} other case{'s' * (earlier > 1)}" * bool(earlier)
        text = f"{self.culprit} is at fault: {self.fault}\nthe input of {self.point.id}{after}:"
        sentences = [line[0].upper() + line[1:] for line in text.splitlines()]
        return "\n".join([*sentences, *(f"  {name} = {show(each)}" for name, each in self.cases[-1].given.items())])


def show_case(point: Point, given: Values) -> str:
    shown = (f"{name}={show(each, _ELEMENTS_IN_A_MESSAGE)}" for name, each in given.items())
    return f"{point.kernel.operation}({', '.join(shown)})"


def show(value: Any, elements: int | None = None) -> str:
    if isinstance(value, list):
        shown = [*map(show, value[:elements]), *["..."] * (len(value) > (elements or len(value)))]
        return shown[0] if len(value) == 1 else f"[{', '.join(shown)}]"
    if isinstance(value, bytes):
        return f"hex:{value[:elements].hex()}" + "..." * (len(value) > (elements or len(value)))
    if type(value) is tuple:
        return f"({', '.join(map(show, value))})"
    return hex(value) if isinstance(value, int) and abs(value) > 9 else str(value)


def difference(point: Point, found: Values, expected: Values, agree: Mapping[str, Agreement] = {}) -> str | None:
    """The first place where the two part, if any. A second line may give the word."""
    for name, wanted in expected.items():
        if found[name] == wanted:
            continue
        if point.kernel.operation != "call":
            return _differing(point, f"the {RESULT}", found[name], wanted)
        rule = agree.get(name, _EXACTLY)
        if len(found[name]) != len(wanted) and _is_stream(point, name):
            return f"{len(found[name])} words are left in the stream {name}, and there should be {len(wanted)}"
        for index, (one, other) in enumerate(zip(found[name], wanted, strict=False)):
            if not rule.holds(one, other):
                return _differing(point, f"{name}[{index}]" if len(found[name]) > 1 else name, one, other)
    return None


def _is_stream(point: Point, name: str) -> bool:
    return any(each.stream and each.name == name for each in channels(signature(point.design())))


def _differing(point: Point, what: str, found: Any, expected: Any) -> str:
    text = f"{what} is {show(found)} and should be {show(expected)}"
    if isinstance(found, tuple) and isinstance(expected, tuple):
        found, expected = (found[0], expected[0]) if found[0] != expected[0] else (found[-1], expected[-1])
    if not isinstance(found, int) or not isinstance(expected, int) or found == expected:
        return text
    bits = stated if isinstance(stated := point.knobs.get("word_bits"), int) and stated > 1 else 32
    if point.kernel.operation == "call" and max(found.bit_length(), expected.bit_length()) <= 64:
        return text
    unlike = found ^ expected
    word = ((unlike & -unlike).bit_length() - 1) // bits
    one, other = (hex(each >> word * bits & (1 << bits) - 1) for each in (found, expected))
    return f"{text}\nthe first {bits}-bit word that differs is word {word}: {one} for {other}"
