"""`host.aes(key, blocks)` enciphers each 16 bytes of `blocks` by itself, with a key of `operand_bits`.

That is FIPS 197's forward cipher, which is all that counter mode needs. A point's figures are those of one block.
"""

import random
from collections.abc import Iterator, Sequence

from montsweep.errors import InputError
from montsweep.operations import Host, Knobs, polynomials
from montsweep.operations.patterns import Patterns

constant_time = True

_FIELD = 0x11B


def _substitute(byte: int) -> int:
    inverse = polynomials.divide(1, byte, _FIELD) if byte else 0
    return polynomials.multiply(inverse, 0x1F, 0x101) ^ 0x63


_SBOX = bytes(map(_substitute, range(256)))
_TWICE = bytes(polynomials.multiply(byte, 2, _FIELD) for byte in range(256))


def _xor(a: bytes, b: bytes) -> bytes:
    return bytes(x ^ y for x, y in zip(a, b, strict=True))


def _round_keys(key: bytes) -> list[bytes]:
    schedule, constant = bytes(key), 1
    while len(schedule) < 16 * (len(key) // 4 + 7):
        word, at = schedule[-4:], len(schedule) % len(key)
        if at == 0:
            word, constant = _xor((word[1:] + word[:1]).translate(_SBOX), bytes([constant, 0, 0, 0])), _TWICE[constant]
        elif at == 16 and len(key) == 32:
            word = word.translate(_SBOX)
        schedule += _xor(schedule[-len(key) :][:4], word)
    return [schedule[at : at + 16] for at in range(0, len(schedule), 16)]


def _mix_columns(state: bytes) -> bytes:
    columns = (state[at - at % 4 :][:4] * 2 for at in range(16))
    rotated = (column[at % 4 :][:4] for at, column in enumerate(columns))
    return bytes(_TWICE[a ^ b] ^ b ^ c ^ d for a, b, c, d in rotated)


def _encipher(round_keys: Sequence[bytes], block: bytes) -> bytes:
    state = _xor(block, round_keys[0])
    for number, key in enumerate(round_keys[1:], 2):
        state = bytes(_SBOX[state[5 * at % 16]] for at in range(16))
        state = _xor(state if number == len(round_keys) else _mix_columns(state), key)
    return state


def reference(host: Host, key: bytes, blocks: bytes) -> bytes:
    round_keys = _round_keys(key)
    return b"".join(_encipher(round_keys, blocks[at : at + 16]) for at in range(0, len(blocks), 16))


def _key_bytes(knobs: Knobs) -> int:
    return int(knobs.get("operand_bits", 128)) // 8


def validate(host: Host, knobs: Knobs, key: bytes, blocks: bytes) -> None:
    if not isinstance(key, bytes | bytearray) or len(key) != _key_bytes(knobs):
        raise InputError(
            f"this kernel takes a key of {_key_bytes(knobs)} bytes, since its operand_bits is {8 * _key_bytes(knobs)}"
        )
    if not isinstance(blocks, bytes | bytearray) or len(blocks) % 16:
        raise InputError("blocks must be bytes, and a multiple of 16 of them")


def is_counted(key: bytes, blocks: bytes) -> bool:
    return len(blocks) == 16


def cases(host: Host, knobs: Knobs, rng: random.Random) -> Iterator[tuple[bytes, bytes]]:
    """The long one puts every byte through every S-box of the first round."""
    size = _key_bytes(knobs)
    yield from ((rng.randbytes(size), rng.randbytes(16)) for _ in range(4))
    yield from ((bytes([a]) * size, bytes([b]) * 16) for a in (0, 255) for b in (0, 255))
    yield rng.randbytes(size), bytes(byte for byte in range(256) for _ in range(16))


def hard_cases(host: Host, knobs: Knobs, rng: random.Random, constants: Sequence[int]) -> Iterator[tuple[bytes, bytes]]:
    while True:
        patterns = Patterns.draw(knobs, rng, constants)
        key, block = (patterns.element(8 * size).to_bytes(size, "big") for size in (_key_bytes(knobs), 16))
        yield key, block
