"""An overlay folder's manifest.json: all that the driver knows of the design."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from montsweep.board._layout import Buffer, Layout
from montsweep.errors import InputError
from montsweep.model.interface import Parameter

FORMAT, FORMAT_OF_SEVERAL = 1, 2
"""They cover the folder's files and the address map in _layout.py. The second lists a manifest for each kernel."""
KERNELS = "kernels"
"""The key of that list, and the folder that has a folder for each of them."""

MANIFEST, HOST, VECTORS, CASES, RTL = "manifest.json", "host.py", "vectors.json", "cases.json", "rtl"
BITSTREAM, HANDOFF = "overlay.bit", "overlay.hwh"
DRIVER = "driver"
OFFSETS = "offsets"
"""The manifest's key for the address map. It is for other programs: `layout` works the same out."""
INSTANCE = "accelerator"
"""The wrapper's name in the block design."""
DESIGN = "overlay_wrapper"
"""The top module of build.tcl, which Vivado names in the bitstream's header."""


@dataclass(frozen=True)
class Board:
    name: str
    part: str
    crystal_mhz: float
    arm_pll_mhz: float
    io_pll_mhz: float
    preset: str = ""
    """Vivado's preset for the processing system, if it has one."""


@dataclass(frozen=True)
class Manifest:
    format: int
    point: str
    operation: str
    knobs: dict[str, Any]
    board: Board
    clock_ns: float
    identity: int
    """What the wrapper's identity register holds: a hash of the hardware, the board and the clock."""
    sweep: dict[str, Any]
    """The point's row of points.csv. It is empty if the point was not swept."""
    parameters: tuple[Parameter, ...]
    buffers: tuple[Buffer, ...] = ()
    """One for each of the wrapper's AXI masters, in their order."""
    constant_time: bool | None = None
    """False if the kernel declares that its time depends on its operands."""
    secrets: tuple[str, ...] | None = None
    """The arguments to wipe after each operation, if the kernel says which."""
    results: tuple[str, ...] = ()
    """The arguments that an operation reads, if it reads nothing before its last call. The wrapper then has a queue."""
    name: str = ""
    """What tells it from the overlay's other kernels, if there are any."""
    offset: int = 0
    """Where its range starts, in bytes from the overlay's."""

    @property
    def layout(self) -> Layout:
        return Layout(self.parameters, self.buffers)

    def files_in(self, folder: Path) -> Path:
        """Where its host.py and its cases are."""
        return folder / KERNELS / self.name if self.name else folder


def size_bytes(manifests: Sequence[Manifest]) -> int:
    """Of a whole overlay's addresses: a power of two."""
    return 1 << (manifests[-1].offset + manifests[-1].layout.size_bytes - 1).bit_length()


def _parameter(entry: dict[str, Any]) -> Parameter:
    fields = tuple((name, width) for name, width in entry.get("fields", ()))
    return Parameter(**{**entry, "shape": tuple(entry["shape"]), "fields": fields})


def _manifest(data: dict[str, Any]) -> Manifest:
    parameters = tuple(map(_parameter, data["parameters"]))
    buffers = tuple(Buffer(**each) for each in data.get("buffers", ()))
    data.pop(OFFSETS, None)
    data |= {key: tuple(data[key]) for key in ("secrets", "results") if data.get(key) is not None}
    return Manifest(**{**data, "board": Board(**data["board"]), "parameters": parameters, "buffers": buffers})


def read_manifest(folder: Path) -> Manifest:
    """That of the first kernel. All have its board, clock and identity."""
    return read_manifests(folder)[0]


def read_manifests(folder: Path) -> list[Manifest]:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(
            f"{folder} is not an overlay, since it has no {MANIFEST}: `montsweep overlay POINT` writes one"
        )
    try:
        data = json.loads(path.read_bytes())
        if data["format"] <= FORMAT:
            return [_manifest(data)]
        if data["format"] == FORMAT_OF_SEVERAL and KERNELS in data:
            first, *others = map(_manifest, data[KERNELS])
            return [first, *others]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error!r}): copy the overlay again") from None
    raise InputError(f"{folder} is from a newer montsweep (format {data['format']}): upgrade this one")
