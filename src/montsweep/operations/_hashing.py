"""What the operations sha1 and sha256 share: the messages that they are checked on."""

import random
from collections.abc import Iterator, Sequence

from montsweep.errors import InputError
from montsweep.operations import Host, Knobs
from montsweep.operations.patterns import Patterns

_BLOCK_BYTES = 64
_MOST_IN_ONE_BLOCK = 55


def validate(host: Host, knobs: Knobs, message: bytes) -> None:
    if not isinstance(message, bytes | bytearray):
        raise InputError(f"a message must be bytes, not {type(message).__name__}")


def is_counted(message: bytes) -> bool:
    return len(message) <= _MOST_IN_ONE_BLOCK


def cases(host: Host, knobs: Knobs, rng: random.Random) -> Iterator[tuple[bytes]]:
    """On either side of each length at which the padding takes another block."""
    yield from ((rng.randbytes(size),) for size in (32, 0, 1, 55, 56, 63, 64, 65, 119, 120, 200))
    yield from ((bytes([byte]) * size,) for byte in (0, 255) for size in (55, 64))


def hard_cases(host: Host, knobs: Knobs, rng: random.Random, constants: Sequence[int]) -> Iterator[tuple[bytes]]:
    while True:
        size = rng.randrange(1, 3 * _BLOCK_BYTES)
        yield (Patterns.draw(knobs, rng, constants).element(8 * size).to_bytes(size, "big"),)
