"""Joins the wrappers of several kernels into one module, in which each has an address range of the same size."""

import dataclasses
import re
from collections.abc import Sequence

from montsweep.board._manifest import Manifest, size_bytes
from montsweep.model.interface import Master
from montsweep.overlay._wrapper import FIXED, ROUTER, TOP, indented, top_ports
from montsweep.ports.m_axi import bus_signals, outer_master
from montsweep.ports.storage import instance

_MODULE = re.compile(r"^\s*(?:\(\*.*\*\)\s*)?module\s(\w+)", re.MULTILINE)


def _own_masters(manifest: Manifest) -> list[Master]:
    names = [parameter.name for parameter in manifest.parameters]
    return [outer_master(buffer, names.index(buffer.name)) for buffer in manifest.buffers]


def _outer(master: Master, number: int) -> Master:
    return dataclasses.replace(master, prefix=f"{master.prefix}_k{number}") if number else master


def all_masters(manifests: Sequence[Manifest]) -> list[Master]:
    """An overlay's AXI masters, in the order of its kernels and of their buffers."""
    return [_outer(master, number) for number, each in enumerate(manifests) for master in _own_masters(each)]


def _is_its_own(name: str) -> bool:
    """Our own modules and files are the same for every kernel, but for the wrapper's top."""
    return name.startswith(TOP) or not name.startswith("montsweep_")


def _renamed(verilog: dict[str, str], prefix: str) -> dict[str, str]:
    """Two points of one kernel have modules and data files of the same names."""
    files = list(filter(_is_its_own, verilog))
    modules = "|".join(filter(_is_its_own, _MODULE.findall("\n".join(verilog.values()))))
    defined, instantiated = rf"(?<=\bmodule\s)(?:{modules})\b", rf"(?<![\w$.])(?:{modules})(?=\s*#\s*\(|\s+\w+\s*\()"
    loaded = rf'(?<=["/])(?:{"|".join(map(re.escape, files))})(?=")'
    names = re.compile(f"{defined}|{instantiated}|{loaded}")
    renamed = {prefix + name: names.sub(rf"{prefix}\g<0>", verilog[name]) for name in files}
    return {name: text for name, text in verilog.items() if name not in files} | renamed


def _instance(number: int, manifest: Manifest) -> str:
    address, bit = f"address[{manifest.layout.word_bits + 5}:0]", f"[{number}]"
    rows = [
        {"aclk": "s_axi_aclk", "aresetn": "s_axi_aresetn", "bready": "1'b1", "rready": "1'b1"},
        {"awaddr": address, "awvalid": f"writes{bit}", "awready": f"write_ready{bit}", "bvalid": f"written{bit}"},
        {"wdata": "s_axi_rdata", "wstrb": "strobes", "wvalid": f"writes{bit}", "wready": "", "bresp": "", "rresp": ""},
        {"araddr": address, "arvalid": f"reads{bit}", "arready": f"read_ready{bit}", "rvalid": f"read{bit}"},
        {"rdata": f"answers[{32 * number}+:32]"},
    ]
    rows = [{f"s_axi_{pin}": wire for pin, wire in row.items()} for row in rows]
    for master in _own_masters(manifest):
        rows += [
            {f"{master.prefix}_{x.name}": f"{_outer(master, number).prefix}_{x.name}"} for x in bus_signals(master)
        ]
    return f"// {manifest.point}, from byte {manifest.offset:#x}\n" + instance(f"k{number}_{TOP} kernel{number}", rows)


def joined(wrapped: Sequence[dict[str, str]], manifests: Sequence[Manifest]) -> dict[str, str]:
    """`wrapped` has the files of each kernel in its wrapper."""
    if len(wrapped) == 1:
        return wrapped[0]
    files = {name: text for number, each in enumerate(wrapped) for name, text in _renamed(each, f"k{number}_").items()}
    address_bits = size_bytes(manifests).bit_length() - 1
    template = (FIXED / "several.v.in").read_text(encoding="utf-8")
    top = template.format(
        count=len(manifests),
        address_bits=address_bits,
        range_bits=manifests[1].offset.bit_length() - 1,
        ports=top_ports(address_bits, all_masters(manifests)),
        body=indented(_instance(number, each) for number, each in enumerate(manifests)),
    )
    return files | {ROUTER: (FIXED / ROUTER).read_text(encoding="utf-8"), f"{TOP}.v": top}
