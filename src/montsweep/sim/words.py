"""C++ for the signals of a netlist, which are cut into words of 64 bits. Bits above a signal's width are always 0."""

from collections.abc import Sequence

from montsweep.fabric.netlist import Bit

WORD_BITS = 64


def mask(width: int) -> str:
    return f"{(1 << width) - 1:#x}ul"


def cut(bits: Sequence[Bit]) -> list[Sequence[Bit]]:
    return [bits[at : at + WORD_BITS] for at in range(0, len(bits), WORD_BITS)]


def extended(bits: Sequence[Bit], width: int, signed: bool) -> list[Bit]:
    return [*bits[:width], *[bits[-1] if signed and bits else "0"] * (width - len(bits))]


class Words:
    """Knows which word holds each net. A net that nothing drives, and an unknown value, are 0."""

    def __init__(self) -> None:
        self._places: dict[Bit, tuple[str, int]] = {}
        self._widths: dict[str, int] = {}

    def hold(self, name: str, bits: Sequence[Bit]) -> None:
        self._widths[name] = len(bits)
        self._places |= {bit: (name, at) for at, bit in enumerate(bits) if isinstance(bit, int)}

    def one(self, bits: Sequence[Bit]) -> str:
        """The expression for up to a word of bits."""
        places = [self._places.get(bit) for bit in bits]
        terms, at = [], 0
        while at < len(bits):
            count = 1
            if place := places[at]:
                name, low = place
                step = int(places[at + 1 : at + 2] != [place])  # A bit may be repeated, as a sign is.
                while places[at + count : at + count + 1] == [(name, low + count * step)]:
                    count += 1
                term = self._slice(name, low, count) if step else f"(-{self._slice(name, low, 1)} & {mask(count)})"
                terms.append(f"{term} << {at}" if at else term)
            at += count
        constant = sum(1 << at for at, bit in enumerate(bits) if bit == "1")
        terms += [f"{constant:#x}ul"] * bool(constant or not terms)
        return f"({' | '.join(terms)})"

    def _slice(self, name: str, low: int, count: int) -> str:
        shifted = f"({name} >> {low})" if low else name
        return shifted if low + count == self._widths[name] else f"({shifted} & {mask(count)})"

    def each(self, bits: Sequence[Bit]) -> list[str]:
        return [self.one(piece) for piece in cut(bits)]

    def any(self, bits: Sequence[Bit]) -> str:
        return f"(({' | '.join(self.each(list(dict.fromkeys(bits))) or ['0'])}) != 0)"

    def number(self, bits: Sequence[Bit]) -> str:
        """All the bits as one C++ integer, of whole words."""
        words = self.each(bits or ["0"])
        return words[0] if len(words) == 1 else f"join<{len(words)}>({{{', '.join(words)}}})"

    def amount(self, bits: Sequence[Bit]) -> str:
        """An index or a shift. One that no word holds is as good as the largest that does."""
        low, high = bits[:WORD_BITS], bits[WORD_BITS:]
        return f"({self.any(high)} ? ~0ul : {self.one(low)})" if high else self.one(low)
