"""The simulated board: an overlay folder's own Verilog, behind memory that turns each access into an AXI transfer."""

import ctypes
import importlib.metadata
import weakref
from pathlib import Path
from typing import Any

import numpy as np

from montsweep.board import _layout as layout
from montsweep.board import _zynq as zynq
from montsweep.board._manifest import RTL, Board, Manifest, read_manifest
from montsweep.errors import InputError
from montsweep.model.arguments import StoredArguments
from montsweep.overlay._wrapper import TOP
from montsweep.ports import m_axi, rig
from montsweep.sim.model import build_model
from montsweep.sim.translate import member

_FIRST_BUFFER, _PAGE = 0x1000_0000, 4096


class _Memory:
    """What `pynq.allocate` gives. As with a cache, the ARM and the fabric see each other's bytes only when told to."""

    def __init__(self, seen_by_fabric: Any, device_address: int) -> None:
        self._memory, self._cache, self.device_address = seen_by_fabric, seen_by_fabric.copy(), device_address

    def __getitem__(self, index: slice) -> Any:
        return self._cache[index]

    def __setitem__(self, index: slice, data: Any) -> None:
        self._cache[index] = data

    def flush(self) -> None:
        self._memory[:] = self._cache

    def invalidate(self) -> None:
        self._cache[:] = self._memory


def _harness(pins: list[str]) -> str:
    return "\n".join(
        [
            f"#define STATUS_AT {layout.STATUS_AT}\n#define BUSY {layout.BUSY}u",
            rig.HEADER,
            f"#define HAS_MASTERS\n{m_axi.HEADER}" if pins else "",
            Path(__file__).with_name("arm.h").read_text(encoding="utf-8"),
            "EXPORT void list_pins(Board &top, uint32_t **pins) {",
            *(f"  *pins++ = words(top.{member(pin)});" for pin in pins),
            "}\n",
        ]
    )


class SimulatedWords:
    """A freshly programmed fabric. It is indexed by word, with an integer or an array of them, as PYNQ's MMIO is."""

    def __init__(self, folder: Path) -> None:
        if not (folder / RTL / f"{TOP}.v").is_file():
            raise InputError(f"{folder / RTL / TOP}.v is missing, and the simulated board is built from it")
        files = (path for path in sorted((folder / RTL).iterdir()) if not path.name.startswith("."))
        verilog = {path.name: path.read_text(encoding="utf-8") for path in files}
        manifest = read_manifest(folder)
        names = [parameter.name for parameter in manifest.parameters]
        self._masters = [m_axi.outer_master(buffer, names.index(buffer.name)) for buffer in manifest.buffers]
        pins = [f"{master.prefix}_{signal.name}" for master in self._masters for signal in m_axi.bus_signals(master)]
        library = build_model(verilog, TOP, _harness(pins))
        library.fault.restype = ctypes.c_char_p
        library.create.restype = ctypes.c_void_p
        library.read_words.restype = library.write_words.restype = ctypes.c_bool
        self._library, self._top = library, ctypes.c_void_p(library.create())
        weakref.finalize(self, library.destroy, self._top)
        self._size = manifest.layout.size_bytes // 4
        self.transfers = 0
        library.list_pins(self._top, addresses := (ctypes.c_size_t * len(pins))())
        self._rig = rig.Rig(StoredArguments(()), dict(zip(pins, addresses, strict=True)))
        self._next_address = _FIRST_BUFFER

    def allocate(self, size: int) -> "_Memory":
        """Each of the wrapper's masters reaches only its own buffer. They are allocated in the masters' order."""
        master, address = self._masters.pop(0), self._next_address
        self._next_address += (size // _PAGE + 2) * _PAGE
        seen = (ctypes.c_uint32 * (size // 4 + 1))()
        cells = self._rig.keep(seen), size // master.element_bytes, 8 * master.element_bytes, 8 * master.element_bytes
        row = m_axi.memory_row(master, self._rig, cells, address)
        self._library.add_memory(self._top, ctypes.c_size_t(self._rig.table(row)), ctypes.c_size_t(len(row)))
        return _Memory(np.frombuffer(memoryview(seen), np.uint8, size), address)

    def __len__(self) -> int:
        return self._size

    def _transfer(self, move: Any, index: Any, data: Any) -> None:
        addresses = np.asarray(index, np.uint32)
        if addresses.max(initial=0) >= self._size:
            raise IndexError(f"the wrapper has only {self._size} words")
        self.transfers += addresses.size
        if not move(self._top, addresses.tobytes(), data, addresses.size):
            raise zynq.BoardError("the wrapper did not answer a transfer, which would have hung a real board")
        if fault := self._library.fault(self._top, ctypes.byref(at := ctypes.c_uint64())):
            raise zynq.BoardError(fault.decode().format(name="a buffer", at=at.value))

    def __getitem__(self, index: Any) -> Any:
        data = (ctypes.c_uint32 * np.size(index))()
        self._transfer(self._library.read_words, index, data)
        return np.frombuffer(bytes(data), np.uint32) if np.ndim(index) else np.uint32(data[0])

    def __setitem__(self, index: Any, data: Any) -> None:
        self._transfer(self._library.write_words, index, np.asarray(data, np.uint32).reshape(np.shape(index)).tobytes())


def booted_slcr(board: Board) -> Any:
    """The clock registers, as the board's boot image leaves them."""
    slcr = np.zeros(zynq.SLCR_WORDS, np.uint32)
    for at, mhz in ((zynq.ARM_PLL_AT, board.arm_pll_mhz), (zynq.IO_PLL_AT, board.io_pll_mhz)):
        slcr[at] = round(mhz / board.crystal_mhz) << zynq.PLL_SHIFT
    return slcr


def _has_pynq() -> bool:
    """PYNQ 4 cannot load a Zynq-7000 design."""
    return any(each.version.startswith("3.") for each in importlib.metadata.distributions(name="pynq"))


def simulated_fabric(folder: Path, manifest: Manifest) -> zynq.Fabric:
    """A new board that holds the overlay. PYNQ loads it, if PYNQ is installed."""
    if not _has_pynq():
        words = SimulatedWords(folder)
        return zynq.Fabric(words, booted_slcr(manifest.board), lambda: True, words.allocate)
    from montsweep.overlay._pynq_device import SimulatedZynq, stand_in_build

    with stand_in_build(folder) as build:
        return zynq.download(build, manifest, SimulatedZynq(manifest.board))
