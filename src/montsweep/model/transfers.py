"""How many 32-bit transfers the host makes, and how long one takes.

Elements of up to 8 or 16 bits are packed 4 or 2 to a word; a wider one takes whole words.
"""

from montsweep.model.interface import Parameter

CALL_WORDS = 2
"""One write starts a call, and one read sees that it is done."""
BUS_NS = {"c": 165.0, "python": 30_000.0}
"""One 32-bit transfer between a Zynq-7000's ARM and its fabric: published figures, from C and from a Python loop."""


def bus_words(parameter: Parameter, start: int, count: int) -> int:
    """The words that hold `count` elements from `start` on."""
    lanes = parameter.lanes
    return ((start + count - 1) // lanes - start // lanes + 1) * parameter.words if count else 0
