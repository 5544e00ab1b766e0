"""The area and the clock period of Verilog on a 7-series part.

result = synthesise(hardware); print(result.lut, result.period_ns, result.describe_path())
"""

from collections import Counter
from pathlib import Path

import msgspec
from msgspec import Struct

from montsweep.fabric.delays import (
    BRAM_ADDRESS,
    BRAM_DATA,
    BRAM_NET,
    BRAM_OUT,
    FLIP_FLOP_ENABLE,
    FLIP_FLOP_OUT,
    dsp_registers,
)
from montsweep.fabric.netlist import Netlist, map_cells, read_netlist
from montsweep.fabric.timing import Step, critical_path
from montsweep.model.design import Hardware
from montsweep.model.interface import Interface
from montsweep.support.cache import code_hash, stage

_LUTS = {
    **dict.fromkeys(("INV", "LUT1", "LUT2", "LUT3", "LUT4", "LUT5", "LUT6", "SRL16E", "SRLC32E", "RAM64X1S"), 1),
    **dict.fromkeys(("RAM64X1D", "RAM128X1S"), 2),
    **dict.fromkeys(("RAM32M", "RAM64M", "RAM128X1D", "RAM256X1S"), 4),
}
"""How many LUTs each cell takes."""


class Synthesis(Struct, frozen=True):
    lut: int
    ff: int
    dsp: int
    bram: int
    """In 18 Kb blocks."""
    period_ns: float
    critical_path: list[Step]
    dsp_registers: dict[str, list[str]] = {}
    """The registers that each DSP block uses."""
    log: str = ""
    """The path of Yosys's log."""

    def describe_path(self) -> str:
        cells = [f"{step.count} × {step.cell}" if step.count > 1 else step.cell for step in self.critical_path]
        return "\n".join(
            f"{step.arrival_ns:8.2f} ns  {cell:14} {step.signal}".rstrip()
            for step, cell in zip(self.critical_path, cells, strict=True)
        )


def _boundary(netlist: Netlist, interface: Interface) -> tuple[dict[str, int], dict[str, int]]:
    """Arrivals and setups at the ports, with each argument's RAM in a block RAM and all else in flip-flops."""
    inputs = {name: FLIP_FLOP_OUT for name, port in netlist.ports.items() if port.direction == "input"}
    outputs = {name: FLIP_FLOP_ENABLE for name in netlist.ports if name not in inputs}
    for port in (port for argument in interface.arguments for ram in argument.rams for port in ram.ports):
        inputs |= {port.q: BRAM_OUT + BRAM_NET} if port.q else {}
        outputs |= {port.d: BRAM_NET + BRAM_DATA} if port.d else {}
        outputs |= {name: BRAM_NET + BRAM_ADDRESS for name in (port.address, port.ce, port.we) if name}
    return inputs, outputs


def area(netlist: Netlist) -> dict[str, int]:
    """The first four fields of a Synthesis."""
    cells = Counter(cell.type for cell in netlist.cells.values())
    return {
        "lut": sum(count * _LUTS.get(kind, 0) for kind, count in cells.items()),
        "ff": sum(count for kind, count in cells.items() if kind.startswith("FD")),
        "dsp": cells["DSP48E1"],
        "bram": cells["RAMB18E1"] + 2 * cells["RAMB36E1"],
    }


def _measure(netlist: Netlist, interface: Interface) -> Synthesis:
    path, (lut, ff, dsp, bram) = critical_path(netlist, *_boundary(netlist, interface)), area(netlist).values()
    return Synthesis(
        lut=lut,
        ff=ff,
        dsp=dsp,
        bram=bram,
        period_ns=path[-1].arrival_ns,
        critical_path=path,
        dsp_registers={name: sorted(dsp_registers(x)) for name, x in netlist.cells.items() if x.type == "DSP48E1"},
    )


def synthesise(hardware: Hardware) -> Synthesis:
    mapped = map_cells(hardware.verilog, hardware.interface.module)

    def build(folder: Path) -> None:
        (folder / "synthesis.json").write_bytes(msgspec.json.encode(_measure(read_netlist(mapped), hardware.interface)))

    code = code_hash("fabric")
    stored = stage("timing", (mapped.name, hardware.interface, code), build) / "synthesis.json"
    result = msgspec.json.decode(stored.read_bytes(), type=Synthesis)
    return msgspec.structs.replace(result, log=str(mapped / "yosys.log"))
