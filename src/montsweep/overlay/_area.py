"""What several kernels and their wrappers take together, against what the board's part has."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from montsweep.errors import InputError
from montsweep.fabric.netlist import map_cells, read_netlist
from montsweep.fabric.synthesise import area
from montsweep.model.design import Hardware
from montsweep.model.parts import load_part
from montsweep.overlay._wrapper import TOP

_HEADINGS = {"lut": "LUT", "ff": "FF", "dsp": "DSP", "bram": "BRAM18"}
Area = dict[str, int]


def _synthesised(verilog: dict[str, str], top: str) -> Area:
    return area(read_netlist(map_cells(verilog, top)))


def of_row(row: Mapping[str, Any]) -> Area | None:
    return {name: int(row[name]) for name in _HEADINGS} if all(row.get(x) is not None for x in _HEADINGS) else None


def of_kernel(hardware: Hardware) -> Area:
    return _synthesised(hardware.verilog, hardware.interface.module)


def of_wrappers(verilog: dict[str, str], kernels: Sequence[Hardware]) -> Area:
    """By Yosys, with each kernel left out as a black box."""
    tops = "|".join(f"k{number}_{each.interface.module}" for number, each in enumerate(kernels))
    hollow = {name: re.sub(rf"\bmodule\s+({tops})\b", r"(* blackbox *) \g<0>", text) for name, text in verilog.items()}
    return _synthesised(hollow, TOP)


def table(areas: Mapping[str, Area], part_name: str) -> str:
    """With their total, and the part's. Raises InputError if the total is more than the part is known to have."""
    part = load_part(part_name)
    total = {name: sum(each[name] for each in areas.values()) for name in _HEADINGS}
    limits = {name: limit for name in _HEADINGS if (limit := getattr(part, name)) is not None}
    rows = {**areas, "in all": total, part.name: limits}
    width = max(map(len, rows))
    lines = [" " * width + "".join(f"{heading:>9}" for heading in _HEADINGS.values())]
    for label, row in rows.items():
        lines.append(f"{label:{width}}" + "".join(f"{row[x]:>9,}" if x in row else f"{'?':>9}" for x in _HEADINGS))
    if over := [_HEADINGS[name] for name, limit in limits.items() if total[name] > limit]:
        raise InputError("\n".join([f"these kernels need more {' and '.join(over)} than {part.name} has:", *lines]))
    return "\n".join(lines)
