"""Generates the AXI4-Lite wrapper around any kernel, from its `Interface` alone.

The bus, the control registers and the RAM are fixed modules, in verilog/. What is generated is the top module, to
which each protocol of ports/ adds the storage of its arguments.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from montsweep.board._layout import CONTROL_WORDS, MAGIC, Buffer, Layout
from montsweep.errors import BuildError
from montsweep.model.design import Hardware
from montsweep.model.interface import Interface, Master
from montsweep.ports import PROTOCOLS
from montsweep.ports.m_axi import bus_signals
from montsweep.ports.storage import Storage, instance, net

TOP = "montsweep_axi"
FIXED = Path(__file__).with_name("verilog")
ROUTER = "montsweep_router.v"
_OF_THE_QUEUE = ("montsweep_queue.v", "montsweep_fifo.v")
_INWARD = ("awaddr", "awvalid", "wdata", "wstrb", "wvalid", "bready", "araddr", "arvalid", "rready")
_OUTWARD = {"write_ready": "write_ready"} | {name: f"s_axi_{name}" for name in ("bvalid", "arready", "rdata", "rvalid")}


def _kernel(hardware: Hardware, pins: dict[str, str]) -> str:
    module = hardware.interface.module
    control = {"ap_clk": "clk", **{port: net(port) for port in ("ap_rst", "ap_start", "ap_ready", "ap_done")}}
    # Vitis gives a function with no registers no clock and no reset.
    control = {port: wire for port, wire in control.items() if any(port in text for text in hardware.verilog.values())}
    control |= {"ap_continue": "1'b1"} if hardware.interface.chained else {}
    rows = [{port: wire} for port, wire in {**control, "ap_idle": "", **pins}.items()]
    return instance(f"{module} kernel", rows)


def _storages(interface: Interface, layout: Layout, is_early: bool = True) -> list[Storage]:
    storages = [
        Storage(number, argument, layout.windows[argument.parameter.name], layout.word_bits, is_early)
        for number, argument in enumerate(interface.arguments)
    ]
    for storage in storages:
        storage.lines += [line for protocol in PROTOCOLS for line in protocol.wrapper(storage)]
    return storages


def masters(interface: Interface) -> dict[Buffer, Master]:
    """The wrapper's AXI masters, by the buffer that each reaches."""
    storages = _storages(interface, Layout(interface.parameters)) if interface.has_handshakes else []
    return {buffer: master for storage in storages for buffer, master in storage.masters}


def _master_ports(buses: Iterable[Master]) -> str:
    return "".join(
        f",\n    {'output' if is_output else 'input '} wire [{width - 1}:0] {master.prefix}_{name}"
        for master in buses
        for name, width, is_output in bus_signals(master)
    )


def _clock_attributes(buses: Iterable[Master]) -> str:
    """Vivado ties a clock to the bus of its own name, and has to be told of any other."""
    others = "".join(f":{master.prefix}" for master in buses)
    return others and (
        '(* X_INTERFACE_INFO = "xilinx.com:signal:clock:1.0 s_axi_aclk CLK" *)\n'
        f'    (* X_INTERFACE_PARAMETER = "ASSOCIATED_BUSIF s_axi{others}, ASSOCIATED_RESET s_axi_aresetn" *)\n    '
    )


def top_ports(address_bits: int, buses: Sequence[Master]) -> str:
    text = (FIXED / "ports.v.in").read_text(encoding="utf-8").rstrip()
    return text.format(
        address_top=address_bits - 1, clock_attributes=_clock_attributes(buses), master_ports=_master_ports(buses)
    )


def _front(has_queue: bool) -> str:
    """Joins the wrapper's AXI pins to montsweep_bus's, which start with `bus_`."""
    if not has_queue:
        inward = (f"assign bus_{name} = s_axi_{name};" for name in _INWARD)
        return "\n".join([*inward, *(f"assign {pin} = bus_{name};" for name, pin in _OUTWARD.items())])
    pins = {name: f"s_axi_{name}" for name in _INWARD} | _OUTWARD
    rows = [{name: pin, f"bus_{name}": f"bus_{name}"} for name, pin in pins.items()]
    first = {"clk": "clk", "resetn": "s_axi_aresetn", "busy": "busy", "word": "word"}
    return instance("montsweep_queue #(.WORD_BITS(WORD_BITS)) queue", [first, *rows])


def kernel_side(hardware: Hardware, layout: Layout, is_early: bool) -> tuple[list[str], dict[str, str]]:
    """The Verilog of the kernel among its storage, in sections; and the files that those need, beyond the fixed ones.

    With `is_early` it suits montsweep_bus, and otherwise a bus that takes no cycle to decode and one to fetch.
    """
    storages = _storages(hardware.interface, layout, is_early)
    packing = zip(storages, (each.parameter.lanes for each in layout.windows.values()), strict=True)
    last_lane = [f"{storage.chosen} ? 2'd{lanes - 1} :" for storage, lanes in packing if lanes > 1]
    fetched = "\n    | ".join(["control_fetched", *(name for storage in storages for name in storage.fetched)])
    sections = [
        *("\n".join(storage.lines) for storage in storages),
        "assign last_lane = " + "\n    ".join([*last_lane, "2'd0;"]),
        f"always @(posedge clk) fetched <= {fetched};" if is_early else f"assign fetched = {fetched};",
        _kernel(hardware, {port: wire for storage in storages for port, wire in storage.pins.items()}),
    ]
    return sections, {name: text for storage in storages for name, text in storage.modules.items()}


def indented(sections: Iterable[str]) -> str:
    return re.sub(r"^(?=.)", "  ", "\n\n".join(sections), flags=re.MULTILINE)


def beside(hardware: Hardware, files: dict[str, str]) -> dict[str, str]:
    """The kernel's files and these."""
    if clashes := files.keys() & hardware.verilog.keys():
        raise BuildError(f"the wrapper needs the name {min(clashes)}: rename the kernel's function")
    return {**hardware.verilog, **files}


def wrap(hardware: Hardware, identity: int, has_queue: bool = False) -> dict[str, str]:
    """The kernel's files and the wrapper's, by name."""
    buses = masters(hardware.interface)
    layout = Layout(hardware.interface.parameters, list(buses))
    sections, modules = kernel_side(hardware, layout, is_early=True)
    unwanted = [ROUTER, *_OF_THE_QUEUE * (not has_queue)]
    fixed = (path for path in sorted(FIXED.glob("*.v")) if path.name not in unwanted)
    files = {path.name: path.read_text(encoding="utf-8") for path in fixed} | modules
    files[f"{TOP}.v"] = (
        (FIXED / f"{TOP}.v.in")
        .read_text(encoding="utf-8")
        .format(
            module=hardware.interface.module,
            word_bits=layout.word_bits,
            ports=top_ports(layout.word_bits + 6, list(buses.values())),
            control_words=CONTROL_WORDS,
            magic=MAGIC,
            identity=identity,
            body=indented([_front(has_queue), *sections]),
        )
    )
    return beside(hardware, files)
