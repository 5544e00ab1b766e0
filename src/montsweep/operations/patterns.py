"""Numbers that random ones almost never are: those whose words make a carry run far, stop short or just arise."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from montsweep.operations import Knobs

WORD_KNOBS = ("word_bits", "digit_bits")
_LIKELY_WORDS = (8, 16, 16, 17, 24, 32, 32, 32, 32, 34, 48, 64, 64)


@dataclass(frozen=True)
class Patterns:
    """The numbers of one case. They share a word size, so that their patterns line up."""

    word_bits: int
    rng: random.Random
    constants: Sequence[int]

    @staticmethod
    def draw(knobs: Knobs, rng: random.Random, constants: Sequence[int]) -> "Patterns":
        stated = [bits for name in WORD_KNOBS if isinstance(bits := knobs.get(name), int) and bits > 1]
        sizes = stated if stated and rng.random() < 0.6 else (*_LIKELY_WORDS, rng.randint(2, 64))
        return Patterns(rng.choice(sizes), rng, constants)

    def number(self, bits: int) -> int:
        """Below 2^bits, and made of a few kinds of word."""
        rng, size = self.rng, self.word_bits
        ones, top = (1 << size) - 1, 1 << size - 1
        kinds = [2, top - 1, top, top + 1, rng.getrandbits(size), *[0, 1, ones - 1, ones, ones] * 2]
        kinds += [rng.choice(self.constants) & ones] * 2 if self.constants else []
        words = rng.choices(rng.sample(kinds, rng.choice((1, 2, 3, 4, 6, 12))), k=-(-bits // size))
        for at in (0, -1):  # The ends are where the code has its special cases.
            words[at] = rng.choice(kinds) if rng.random() < 0.3 else words[at]
        return sum(word << index * size for index, word in enumerate(words)) % (1 << bits)

    def element(self, bits: int) -> int:
        """A polynomial over GF(2): random, in a pattern, short, or of one term."""
        rng = self.rng
        forms = rng.getrandbits(bits), self.number(bits), self._slight(), 1 << rng.randrange(bits)
        return rng.choice(forms) % (1 << bits)

    def _slight(self) -> int:
        return self.rng.choice((0, 0, 1, 1, 2, self.rng.getrandbits(8), self.number(self.word_bits)))

    def _boundary(self, bits: int) -> int:
        """A power of two, at the edge of a word."""
        return 1 << self.rng.randrange(0, bits + 1, self.word_bits)

    def modulus(self, limit: int) -> int:
        """An odd number from 3 up to below `limit`. Most have its full length."""
        rng, bits = self.rng, (limit - 1).bit_length()
        if rng.random() < 0.2:
            bits = rng.choice((bits - 1, max(bits - self.word_bits, 2), rng.randint(2, bits), rng.randint(2, 10)))
        top = 1 << bits - 1
        forms = (
            rng.getrandbits(bits) | top,
            self.number(bits) | top,
            self.number(bits) | top,
            self.number(bits),
            2 * top - 1 - self._slight(),
            top + self._slight(),
            2 * top - 1 - self._boundary(bits - 1) + self._boundary(bits - 1),  # As NIST's primes are.
        )
        n = rng.choice(forms) | 1
        return n if 3 <= n < limit else (limit - 2) | 1

    def residue(self, n: int) -> int:
        """A number below n: random, in a pattern, or beside 0, n, n/2 or a power of two."""
        rng, bits = self.rng, n.bit_length()
        pattern = self.number(bits)
        forms = (
            rng.randrange(n),
            pattern,
            pattern if pattern < n else pattern - (1 << bits - 1),
            self.number(bits - 1),
            self._slight(),
            n - 1 - self._slight(),
            n - 1 - pattern % self._boundary(bits),  # Its upper words are those of n.
            n - self._boundary(bits - 1),
            n // 2 + rng.randint(-1, 2),
            self._boundary(bits) + rng.randint(-2, 1),
            (1 << bits) - n + rng.randint(-2, 1),  # With n added, it just carries out.
        )
        return rng.choice(forms) % n
