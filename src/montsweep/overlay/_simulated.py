"""The simulated board: an overlay folder's own Verilog, behind memory that turns each access into an AXI transfer."""

import ctypes
import importlib.metadata
import mmap
import os
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from montsweep.board import _layout as layout
from montsweep.board import _zynq as zynq
from montsweep.board._manifest import RTL, Board, Manifest, read_manifests, size_bytes
from montsweep.board._turns import Turns
from montsweep.errors import InputError
from montsweep.overlay._several import all_masters
from montsweep.overlay._wrapper import TOP
from montsweep.ports import m_axi, rig
from montsweep.sim.model import model_folder
from montsweep.sim.translate import member

_FIRST_BUFFER, _PAGE = 0x1000_0000, 4096
_FABRIC_AT = 64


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


def _harness(manifests: Sequence[Manifest]) -> str:
    masters, range_words = all_masters(manifests), max(each.layout.size_bytes for each in manifests) // 4
    lines = [
        f"#define STATUS_AT {layout.STATUS_AT}\n#define BUSY {layout.BUSY}u\n#define RANGE_WORDS {range_words}",
        rig.HEADER,
        f"#define HAS_MASTERS\n{m_axi.HEADER}" if masters else "",
        Path(__file__).with_name("arm.h").read_text(encoding="utf-8"),
        "EXPORT void montsweep_board_add_memory(Board& top, int master, void* cells, size_t bytes, size_t address) {",
    ]
    for number, master in enumerate(masters):
        row = m_axi.memory_row_in_cpp(master, lambda pin: f"words(top.{member(pin)})")
        lines.append(f"  const size_t row_{number}[] = {{{', '.join(map(str, row))}}};")
        lines.append(f"  if (master == {number}) add_memory(top, row_{number}, {len(row)});")
    return "\n".join([*lines, "}\n"])


def build_board(folder: Path) -> Path:
    """The folder of model.so and model.o, which have the functions of arm.h."""
    if not (folder / RTL / f"{TOP}.v").is_file():
        raise InputError(f"{folder / RTL / TOP}.v is missing, and the simulated board is built from it")
    files = (path for path in sorted((folder / RTL).iterdir()) if not path.name.startswith("."))
    verilog = {path.name: path.read_text(encoding="utf-8") for path in files}
    return model_folder(verilog, TOP, _harness(read_manifests(folder)), keeps_object=True)


def shared_board() -> Path | None:
    """The file that holds the fabric, if processes are to share one. driver/simulated.c gives its format."""
    name = os.environ.get("MONTSWEEP_BOARD")
    return Path(name).absolute() if name else None


def _check_shared(path: Path, manifests: Sequence[Manifest]) -> None:
    if all_masters(manifests):
        raise InputError("processes cannot share a simulated board that reaches into memory: unset MONTSWEEP_BOARD")
    if path.exists():
        with path.open("rb") as file:
            if file.read(8)[4:] not in (b"", manifests[0].identity.to_bytes(4, "little")):
                raise InputError(f"MONTSWEEP_BOARD must name a new file or a board of this overlay, and not {path}")


def _fabric_memory(manifest: Manifest, size: int) -> mmap.mmap:
    if not (path := shared_board()):
        return mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    with path.open("rb+") as file:
        file.truncate(size)
        memory = mmap.mmap(file.fileno(), size)
    memory[4:8] = manifest.identity.to_bytes(4, "little")
    return memory


class SimulatedWords:
    """A freshly programmed fabric. It is indexed by word, with an integer or an array of them, as PYNQ's MMIO is."""

    def __init__(self, folder: Path) -> None:
        manifests, library = read_manifests(folder), ctypes.CDLL(str(build_board(folder) / "model.so"))
        library.montsweep_board_fault.restype = ctypes.c_char_p
        library.montsweep_board_size.restype = library.montsweep_board_cycles.restype = ctypes.c_uint64
        library.montsweep_board_read.restype = library.montsweep_board_write.restype = ctypes.c_bool
        memory = _fabric_memory(manifests[0], _FABRIC_AT + library.montsweep_board_size())
        self._library, self._top = library, ctypes.byref(ctypes.c_char.from_buffer(memory, _FABRIC_AT))
        library.montsweep_board_program(self._top)
        weakref.finalize(self, library.montsweep_board_free_memories, self._top).atexit = False
        self._size, self._memories, self._next_address = size_bytes(manifests) // 4, list[Any](), _FIRST_BUFFER
        self.transfers = 0

    def allocate(self, size: int) -> "_Memory":
        """Each of the wrapper's masters reaches only its own buffer. They are allocated in the masters' order."""
        seen, address = (ctypes.c_uint32 * (size // 4 + 1))(), self._next_address
        place = seen, ctypes.c_size_t(size), ctypes.c_size_t(address)
        self._library.montsweep_board_add_memory(self._top, len(self._memories), *place)
        self._memories.append(seen)
        self._next_address += (size // _PAGE + 2) * _PAGE
        return _Memory(np.frombuffer(memoryview(seen), np.uint8, size), address)

    def set_pace(self, cycles: int) -> None:
        """Makes each transfer last so many of the fabric's cycles, as a real bus would."""
        self._library.montsweep_board_set_pace(self._top, cycles)

    @property
    def cycles(self) -> int:
        """All that the fabric has run, idle ones included."""
        return int(self._library.montsweep_board_cycles(self._top))

    def __len__(self) -> int:
        return self._size

    def _transfer(self, move: Any, index: Any, data: Any) -> None:
        addresses = np.asarray(index, np.uint32)
        if addresses.max(initial=0) >= self._size:
            raise IndexError(f"the wrapper has only {self._size} words")
        self.transfers += addresses.size
        if not move(self._top, addresses.tobytes(), data, addresses.size):
            raise zynq.BoardError("the wrapper did not answer a transfer, which would have hung a real board")
        if fault := self._library.montsweep_board_fault(self._top, ctypes.byref(at := ctypes.c_uint64())):
            raise zynq.BoardError(fault.decode().format(name="a buffer", at=at.value))

    def __getitem__(self, index: Any) -> Any:
        data = (ctypes.c_uint32 * np.size(index))()
        self._transfer(self._library.montsweep_board_read, index, data)
        return np.frombuffer(bytes(data), np.uint32) if np.ndim(index) else np.uint32(data[0])

    def __setitem__(self, index: Any, data: Any) -> None:
        words = np.asarray(data, np.uint32).reshape(np.shape(index))
        self._transfer(self._library.montsweep_board_write, index, words.tobytes())


def booted_slcr(board: Board) -> Any:
    """The clock registers, as the board's boot image leaves them."""
    slcr = np.zeros(zynq.SLCR_WORDS, np.uint32)
    for at, mhz in ((zynq.ARM_PLL_AT, board.arm_pll_mhz), (zynq.IO_PLL_AT, board.io_pll_mhz)):
        slcr[at] = round(mhz / board.crystal_mhz) << zynq.PLL_SHIFT
    return slcr


def _has_pynq() -> bool:
    """PYNQ 4 cannot load a Zynq-7000 design."""
    return any(each.version.startswith("3.") for each in importlib.metadata.distributions(name="pynq"))


def simulated_fabric(folder: Path, manifests: Sequence[Manifest]) -> zynq.Fabric:
    """A new board that holds the overlay. PYNQ loads it, if PYNQ is installed."""
    if path := shared_board():
        _check_shared(path, manifests)
    if not _has_pynq():
        with (turns := Turns(path)):
            words = SimulatedWords(folder)
        return zynq.Fabric(words, booted_slcr(manifests[0].board), lambda: True, words.allocate, turns)
    from montsweep.overlay._pynq_device import SimulatedZynq, stand_in_build

    with stand_in_build(folder) as build:
        return zynq.download(build, manifests, SimulatedZynq(manifests[0].board))
