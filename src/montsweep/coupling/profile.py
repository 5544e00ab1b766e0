"""Says what each instruction of a program belongs to, by the debugging information in its ELF file."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from elftools.elf.elffile import ELFFile
from numpy.typing import NDArray

# The driver's functions, also where they are inlined. All else in bus.c moves operands too.
_MOVING = (b"montsweep_write_words", b"montsweep_read_words", b"montsweep_load", b"montsweep_store")
_WAITING = (b"montsweep_run", b"montsweep_call", b"wait_for")


def open_elf(path: Path) -> Any:
    return ELFFile.load_from_path(str(path))


class Code:
    """`moving` and `waiting` have a flag for each of its `words`."""

    def __init__(self, path: Path) -> None:
        with open_elf(path) as elf:
            text, symbols = elf.get_section_by_name(".text"), elf.get_section_by_name(".symtab").iter_symbols()
            self._first, self.words = text["sh_addr"], text["sh_size"] // 4
            named = {x["st_value"]: (x.name, x["st_size"]) for x in symbols if x["st_info"]["type"] == "STT_FUNC"}
            self._functions = {name: self._span(at, at + size) for at, (name, size) in named.items()}
            self.moving, self.waiting = np.zeros((2, self.words), bool)
            for is_of_the_bus, name, low, high in _functions(elf.get_dwarf_info()):
                self.moving[self._span(low, high)] |= is_of_the_bus or name in _MOVING
                self.waiting[self._span(low, high)] |= name in _WAITING and (is_of_the_bus or name == _WAITING[0])
        self.moving &= ~self.waiting

    def _span(self, low: int, high: int) -> slice:
        """It is empty for a function that the linker has dropped."""
        return slice((low - self._first) // 4, (high - self._first) // 4) if low >= self._first else slice(0, 0)

    def function_at(self, address: int) -> str:
        index = (address - self._first) // 4
        return next((name for name, span in self._functions.items() if span.start <= index < span.stop), hex(address))

    def by_function(self, by_pc: NDArray[np.uint32]) -> Counter[str]:
        return +Counter({name: int(by_pc[span].sum()) for name, span in self._functions.items()})


def _functions(dwarf: Any) -> Iterator[tuple[bool, bytes, int, int]]:
    """Each range of each function of our C: whether it is in bus.c, the function's name, and the two ends."""
    for unit in dwarf.iter_CUs():
        top = unit.get_top_DIE().attributes
        if not top["DW_AT_name"].value.endswith(b".c"):
            continue
        for entry in unit.iter_DIEs():
            if entry.tag in ("DW_TAG_subprogram", "DW_TAG_inlined_subroutine"):
                is_of_the_bus = top["DW_AT_name"].value.endswith(b"montsweep/bus.c")
                yield from ((is_of_the_bus, _name(entry), *ends) for ends in _ranges(dwarf, entry.attributes, top))


def _name(entry: Any) -> bytes:
    if "DW_AT_abstract_origin" in entry.attributes:
        entry = entry.get_DIE_from_attribute("DW_AT_abstract_origin")
    return bytes(entry.attributes["DW_AT_name"].value)


def _ranges(dwarf: Any, attributes: Any, of_unit: Any) -> list[tuple[int, int]]:
    if "DW_AT_low_pc" in attributes:
        low = attributes["DW_AT_low_pc"].value
        return [(low, low + attributes["DW_AT_high_pc"].value)]
    if "DW_AT_ranges" not in attributes:
        return []
    base, listed = of_unit["DW_AT_low_pc"].value, attributes["DW_AT_ranges"].value
    return [(base + x.begin_offset, base + x.end_offset) for x in dwarf.range_lists().get_range_list_at_offset(listed)]
