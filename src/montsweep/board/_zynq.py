"""Programs the fabric through PYNQ, and sets its clock."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from montsweep.board._manifest import BITSTREAM, DESIGN, HANDOFF, INSTANCE, Board, Manifest, size_bytes
from montsweep.board._turns import LOCK_FILE, Turns
from montsweep.errors import InputError, MontsweepError, SetupError

# The Zynq's system-level control registers (UG585, appendix B.28), in words from SLCR_ADDRESS.
SLCR_ADDRESS, SLCR_WORDS = 0xF8000000, 0x80
ARM_PLL_AT, IO_PLL_AT, FCLK0_AT = 0x100 // 4, 0x108 // 4, 0x170 // 4
PLL_SHIFT = 12


class BoardError(MontsweepError):
    """The board does not hold the expected design, or the design does not answer."""


@dataclass(frozen=True)
class Fabric:
    """A programmed board, real or simulated. Both ranges index like numpy arrays of 32-bit words."""

    words: Any
    slcr: Any
    loaded: Callable[[], bool]
    """Whether this process has downloaded nothing else since."""
    allocate: Callable[[int], Any] = bytearray
    """Gives so many bytes that the fabric can reach, as `pynq.allocate` does."""
    turns: Turns = field(default_factory=Turns)

    def from_byte(self, offset: int) -> Fabric:
        """As the kernel whose range starts there sees it."""
        return replace(self, words=_Shifted(self.words, offset // 4)) if offset else self


@dataclass(frozen=True)
class _Shifted:
    words: Any
    first: int

    def __getitem__(self, index: Any) -> Any:
        return self.words[index + self.first]

    def __setitem__(self, index: Any, data: Any) -> None:
        self.words[index + self.first] = data


def download(folder: Path, manifests: Sequence[Manifest], device: Any = None) -> Fabric:
    for name in (BITSTREAM, HANDOFF):
        if not (folder / name).is_file():
            raise InputError(
                f"{folder / name} is missing: run `vivado -mode batch -source build.tcl` in that folder and copy both "
                f"{BITSTREAM} and {HANDOFF}, or use the simulated board"
            )
    # Any overlay of ours answers at its identity register. A stranger's design may answer nowhere, and hang the ARM.
    with (folder / BITSTREAM).open("rb") as bitstream:
        if DESIGN.encode() not in bitstream.read(256):
            raise InputError(f"{folder / BITSTREAM} was not built by build.tcl: build or copy it again")
    try:
        import pynq
    except ImportError as error:
        raise SetupError(
            f"PYNQ cannot be imported ({error}): run this on the board, or use the simulated one"
        ) from None
    try:
        device = device or pynq.Device.active_device
    except RuntimeError as error:
        raise SetupError(
            f"PYNQ finds no board ({error}). On one, run as root from a login shell; elsewhere, use the simulated board"
        ) from None
    try:
        overlay = pynq.Overlay(str((folder / BITSTREAM).absolute()), download=False, device=device)
    except Exception as error:  # Its parsers let out errors of every kind.
        if "xclbinutil" in str(error):
            raise SetupError(
                f"PYNQ needs XRT's xclbinutil to load any overlay, and it failed ({error}). Run as root from a login "
                "shell, on an image that was built with the package xrt"
            ) from error
        raise InputError(f"PYNQ could not read {folder / HANDOFF} and its bitstream: {error!r}") from error
    manifest, size = manifests[0], size_bytes(manifests)
    # An access to an address that nothing answers can hang the ARM, so this comes before any.
    if overlay.ip_dict.get(INSTANCE, {}).get("addr_range", 0) < size:
        raise InputError(f"{folder / HANDOFF} is from another design: copy it again, with its {BITSTREAM}")
    turns = Turns(getattr(device, "lock_file", LOCK_FILE))
    with turns:
        overlay.download()
        slcr = pynq.MMIO(SLCR_ADDRESS, 4 * SLCR_WORDS, device=device).array
        set_clock(slcr, manifest.board, manifest.clock_ns)  # Before another process runs at PYNQ's.
    words = pynq.MMIO(overlay.ip_dict[INSTANCE]["phys_addr"], size, device=device).array
    return Fabric(words, slcr, overlay.is_loaded, lambda size: pynq.allocate((size,), "u1", target=device), turns)


def divisors(pll_mhz: float, clock_ns: float) -> tuple[int, int]:
    """The two 6-bit divisors that give the fastest clock whose period is at least `clock_ns`."""
    least = pll_mhz * clock_ns / 1000 * (1 - 1e-6)  # 33.333333 MHz × 30 stands for 1000 MHz
    pairs = [(first, second) for second in range(1, 64) for first in range(second, 64) if first * second >= least]
    if not pairs:
        raise InputError(f"the board has no clock as slow as {clock_ns:g} ns")
    return min(pairs, key=lambda pair: pair[0] * pair[1])


def set_clock(slcr: Any, board: Board, clock_ns: float) -> float:
    """Runs the fabric as fast as its timing was checked for, and no faster. Returns the true period, in ns.

    PYNQ takes every crystal for 50 MHz, and copies the divisors of the .hwh whatever PLL the image booted with. So
    this reads the PLL's multiplier itself, and takes the crystal from the board's description.
    """
    arm_mhz, io_mhz = ((int(slcr[at]) >> PLL_SHIFT & 0x7F) * board.crystal_mhz for at in (ARM_PLL_AT, IO_PLL_AT))
    if not 0.8 < arm_mhz / board.arm_pll_mhz < 1.25:
        raise BoardError(
            f"this is not a {board.name}: with its {board.crystal_mhz:.3g} MHz crystal the ARM's PLL would run at "
            f"{arm_mhz:.0f} MHz, not {board.arm_pll_mhz:.0f}. Write the overlay again with the right --board"
        )
    first, second = divisors(io_mhz, clock_ns)
    slcr[FCLK0_AT] = setting = second << 20 | first << 8  # and source 0, the IO PLL
    if slcr[FCLK0_AT] != setting:
        raise BoardError("the fabric's clock cannot be set: this image keeps the Zynq's clock registers locked")
    return round(1000 * first * second / io_mhz, 4)
