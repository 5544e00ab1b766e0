"""Maps Verilog to 7-series cells, with the passes of `synth_xilinx -family xc7 -flatten -noiopad -noclkbuf -widemux 5`.

Most of that command's time on a small design goes into reading and copying cell libraries. So this flow reads only the
cells that the design can come to use, and skips the mapping of memories and products if there are none. It differs from
the command in five more ways:

- The LUT mapper is told what is measured: that every LUT counts as one and takes as long, and that a net takes 700 ps.
- Logic with many exclusive ors is mapped as it is written. ABC's restructuring would cost it a fifth more LUTs.
- The module of dsp48e1.py becomes a DSP48E1 as it stands.
- The attribute `max_fanout` is obeyed.
- No multiplexer has an undefined input when trees of them are joined. `muxcover` would drop other inputs beside it.
"""

import gzip
import re
from pathlib import Path

import msgspec
from msgspec import Struct

from montsweep.fabric import dsp48e1
from montsweep.fabric.fanout import copy_registers
from montsweep.fabric.yosys import run_yosys, tool_versions, write_sources
from montsweep.support.bundled import package_folder
from montsweep.support.cache import code_hash, stage

Bit = int | str
"""The number of a net, or a constant such as "0"."""


class Cell(Struct):
    type: str
    parameters: dict[str, str]
    connections: dict[str, list[Bit]]


class Signal(Struct):
    bits: list[Bit]
    direction: str = ""
    hide_name: int = 0


class Netlist(Struct):
    """A module of Yosys's JSON format."""

    ports: dict[str, Signal]
    cells: dict[str, Cell]
    netnames: dict[str, Signal]


class _File(Struct):
    modules: dict[str, Netlist]


LIBRARIES = {
    "logic": r"INV|LUT[1-6]|MUXF[78]|CARRY4|FD[RSCP]E|SRL16E|SRLC32E",
    "dsp": r"DSP48E1",
    "lutram": r"RAM(32|64)M|RAM(64|128)X1[SD]|RAM256X1S",
    "bram": r"RAMB(18|36)E1",
}
"""The cells that the flow can emit."""

_LUT_PS = 124  # As in delays.py, which is not part of a netlist's key in the cache.
_SYNTH = "synth_xilinx -family xc7 -flatten -noiopad -noclkbuf -widemux 5 -run"
_SCRIPT = f"""\
{{read}}
{{primitives}}
hierarchy -check -top {{top}}
proc
delete t:$print t:$check
flatten -noscopeinfo
read_verilog -lib -specify logic.lib
read_verilog -lib -specify -overwrite dsp.lib  # if $mul
{_SYNTH} prepare:map_dsp
{_SYNTH} map_dsp:coarse  # if $mul
{_SYNTH} coarse:map_memory
memory_libmap -logic-cost-rom 0.015625 -lib +/xilinx/lutrams_xc5v.txt -lib +/xilinx/brams_xc4v.txt \
-D HAS_SIZE_36 -D HAS_CASCADE -D HAS_MIXWIDTH_SDP -no-auto-huge  # if $mem
read_verilog -lib -specify lutram.lib  # if LUTRAM
techmap -map +/xilinx/lutrams_xc5v_map.v  # if LUTRAM
read_verilog -lib -specify bram.lib  # if BLOCKRAM
techmap -map +/xilinx/brams_xc6v_map.v  # if BLOCKRAM
scratchpad -set abc9.verify 0
scratchpad -set synth_xilinx.abc9.W 700
scratchpad -set abc9.script "+&if,-W,700,-C,32"  # if much $xor
{_SYNTH} map_ffram:fine
opt -fast -mux_undef
setundef -zero t:$mux
{_SYNTH} fine:map_luts
read_verilog -lib -specify ram_ports.lib
iopadmap -bits -inpad FROM_RAM O:I {{top}}/i:*_q[01]
iopadmap -bits -outpad TO_RAM I:O {{top}}/o:*_address[01] {{top}}/o:*_[cw]e[01] {{top}}/o:*_d[01]
{_SYNTH} map_luts:check
techmap -map ram_ports.lib t:FROM_RAM t:TO_RAM
clean
stat -tech xilinx
setattr -unset src
json -o netlist.json {{top}}
"""
# Stand-ins on the ports of arguments' RAMs tell the LUT mapper how much slower those are than flip-flops.
_RAM_PORTS = "".join(
    f"(* abc9_box *) module {name}(input I, output O); assign O = I; specify (I => O) = {ps}; endspecify endmodule\n"
    for name, ps in {"FROM_RAM": 2500, "TO_RAM": 1800}.items()
)
_PRIMITIVES = "read_verilog -lib -specify dsp.lib; read_verilog -overwrite dsp.map"


def library(cells: str) -> str:
    """The Verilog of those of Yosys's 7-series cells whose names match the pattern `cells`."""
    text = (package_folder("pyosys") / "share/xilinx/cells_sim.v").read_text(encoding="utf-8")
    modules = re.findall(r".*?^endmodule", text, re.MULTILINE | re.DOTALL)
    return "".join(each + "\n" for each in modules if re.search(rf"^module ({cells})\b", each, re.MULTILINE))


def _with_equal_luts(text: str) -> str:
    """Yosys's library makes small LUTs cheap and fast, and its mapper then builds long chains of them."""

    def equal(lut: re.Match[str]) -> str:
        return "abc9_lut=5" + re.sub(r"=> O\) = \d+", f"=> O) = {_LUT_PS}", lut[1])

    return re.sub(r"abc9_lut=\d+(.*?endmodule)", equal, text, flags=re.DOTALL)


def map_cells(verilog: dict[str, str], top: str) -> Path:
    """The cached folder that holds netlist.json.gz and yosys.log."""

    def build(folder: Path) -> None:
        for name, cells in LIBRARIES.items():
            (folder / f"{name}.lib").write_text(_with_equal_luts(library(cells)), encoding="utf-8")
        (folder / "ram_ports.lib").write_text(_RAM_PORTS, encoding="utf-8")
        (folder / "dsp.map").write_text(dsp48e1.PRIMITIVE, encoding="utf-8")
        primitives = _PRIMITIVES if any(dsp48e1.MODULE in text for text in verilog.values()) else ""
        run_yosys(_SCRIPT.format(read=write_sources(verilog, folder), primitives=primitives, top=top), folder, "yosys")
        mapped = msgspec.json.decode((folder / "netlist.json").read_bytes())
        copy_registers(*mapped["modules"].values())
        (folder / "netlist.json.gz").write_bytes(gzip.compress(msgspec.json.encode(mapped), 1))
        for name in ("netlist.json", "dsp.map", "ram_ports.lib", *verilog, *(f"{name}.lib" for name in LIBRARIES)):
            (folder / name).unlink()

    code = code_hash("fabric.netlist", "fabric.dsp48e1", "fabric.fanout")
    return stage("netlist", (verilog, top, code, tool_versions()["pyosys"]), build)


def read_netlist(folder: Path) -> Netlist:
    (netlist,) = msgspec.json.decode(
        gzip.decompress((folder / "netlist.json.gz").read_bytes()), type=_File
    ).modules.values()
    return netlist
