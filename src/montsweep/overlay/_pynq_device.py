"""The simulated board as a device of the real `pynq` package, so that `pynq.Overlay` and `pynq.MMIO` run unchanged."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pynq
from pynq.metadata.runtime_metadata_parser import RuntimeMetadataParser
from pynqmetadata.frontends import Metadata

from montsweep.board import _zynq as zynq
from montsweep.board._manifest import (
    BITSTREAM,
    DESIGN,
    HANDOFF,
    INSTANCE,
    Board,
    read_manifest,
    read_manifests,
    size_bytes,
)
from montsweep.overlay._driver_files import BASE_ADDRESS
from montsweep.overlay._simulated import SimulatedWords, booted_slcr, shared_board
from montsweep.overlay._wrapper import TOP

_CLOCK = """
<PARAMETER NAME="PCW_FPGA_FCLK{0}_ENABLE" VALUE="{1}"/>
<PARAMETER NAME="PCW_FCLK{0}_PERIPHERAL_DIVISOR0" VALUE="{2}"/>
<PARAMETER NAME="PCW_FCLK{0}_PERIPHERAL_DIVISOR1" VALUE="{3}"/>"""
_HANDOFF = """<EDKSYSTEM><EXTERNALPORTS/><MODULES>
<MODULE INSTANCE="ps" FULLNAME="/ps" MODTYPE="processing_system7" IS_PL="FALSE"
        VLNV="xilinx.com:ip:processing_system7:5.5">
  <PARAMETERS>{clocks}</PARAMETERS>
  <BUSINTERFACES><BUSINTERFACE NAME="M_AXI_GP0" TYPE="MASTER" VLNV="xilinx.com:interface:aximm:1.0"/></BUSINTERFACES>
  <MEMORYMAP><MEMRANGE INSTANCE="{instance}" BASEVALUE="{low:#x}" HIGHVALUE="{high:#x}" MEMTYPE="REGISTER"
                       MASTERBUSINTERFACE="M_AXI_GP0" SLAVEBUSINTERFACE="s_axi"/></MEMORYMAP>
</MODULE>
<MODULE INSTANCE="{instance}" FULLNAME="/{instance}" VLNV="xilinx.com:module_ref:{top}:1.0">
  <BUSINTERFACES><BUSINTERFACE NAME="s_axi" TYPE="SLAVE" VLNV="xilinx.com:interface:aximm:1.0"/></BUSINTERFACES>
</MODULE>
</MODULES></EDKSYSTEM>
"""


@contextmanager
def stand_in_build(folder: Path) -> Iterator[Path]:
    """A temporary folder with the two files that PYNQ wants. Its "bitstream" only names the overlay to simulate."""
    manifest = read_manifest(folder)
    divisors = zynq.divisors(manifest.board.io_pll_mhz, manifest.clock_ns)
    handoff = _HANDOFF.format(
        clocks="".join(_CLOCK.format(index, int(index == 0), *divisors) for index in range(4)),
        instance=INSTANCE,
        top=TOP,
        low=BASE_ADDRESS,
        high=BASE_ADDRESS + size_bytes(read_manifests(folder)) - 1,
    )
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, HANDOFF).write_text(handoff, encoding="utf-8")
        Path(scratch, BITSTREAM).write_text(f"{DESIGN};{folder.absolute()}", encoding="utf-8")
        yield Path(scratch)


class _Mapping:
    """Like mapped memory, this reaches whatever the fabric holds now."""

    def __init__(self, device: "SimulatedZynq") -> None:
        self._device = device

    def __getitem__(self, index: Any) -> Any:
        return self._device.words[index]

    def __setitem__(self, index: Any, data: Any) -> None:
        self._device.words[index] = data


class SimulatedZynq(pynq.Device):  # type: ignore[misc]
    words: SimulatedWords

    def __init__(self, board: Board) -> None:
        super().__init__(f"simulated {board.name}")
        self.arch = "armv7l"
        self.capabilities = {"MEMORY_MAPPED": True}
        self.slcr, self.lock_file = booted_slcr(board), shared_board()
        # PYNQ's clocks stay with the first device that they saw.
        if hasattr(pynq.Clocks, "_real_instance"):
            del pynq.Clocks._real_instance
        pynq.Clocks.device = self

    def get_bitfile_metadata(self, bitfile_name: str) -> Any:
        return RuntimeMetadataParser(Metadata(input=str(Path(bitfile_name).with_suffix(".hwh"))))

    def download(self, bitstream: Any, parser: Any = None) -> None:
        _, _, folder = Path(bitstream.bitfile_name).read_text(encoding="utf-8").partition(";")
        self.words = SimulatedWords(Path(folder))
        self.post_download(bitstream, parser)

    def allocate(self, shape: tuple[int], dtype: str) -> Any:
        return self.words.allocate(shape[0])

    def mmap(self, base_addr: int, length: int) -> Any:
        return {zynq.SLCR_ADDRESS: self.slcr, BASE_ADDRESS: _Mapping(self)}[base_addr]
