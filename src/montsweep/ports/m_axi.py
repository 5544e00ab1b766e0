"""`m_axi`: an array in memory, behind an AXI4 master of its own. Each beat is one element."""

from collections.abc import Callable, Iterator
from pathlib import Path
from string import Template

from montsweep.board._layout import ADDRESS_AT, Buffer
from montsweep.model.interface import Argument, Master, Parameter
from montsweep.ports.rig import Rig, Row, Signal
from montsweep.ports.storage import Storage, log2

PART, HEADER = "Memories", Path(__file__).with_suffix(".h").read_text(encoding="utf-8")

ADDRESS_BITS = 32
LATENCY = 30
"""The cycles that the bench's memory takes from an address to its first beat, and from a last beat to its response."""
_PAGE = 0x2000_1000
"""The bench's arrays start a few elements before this, so that bursts have a 4 KB boundary to avoid."""

# A command to the master of m_axi.v.in is {operand, kind}. The operand is {count - 1, first index}, or DATA's element.
READ, WRITE, WRITE_BEHIND, DATA = range(4)
"""WRITE waits for the read before it to end. WRITE_BEHIND need not, since each of its elements has been read."""
KIND_BITS, INDEX_BITS = 2, 30
WIDEST_ELEMENT = 1024

_ADDRESS = {"ADDR": ADDRESS_BITS, "LEN": 8, "SIZE": 3, "BURST": 2, "CACHE": 4, "PROT": 3, "VALID": 1}
_BENCH = "ARADDR ARLEN ARSIZE ARBURST ARVALID ARREADY AWADDR AWLEN AWSIZE AWBURST AWVALID AWREADY"
_BENCH += " RDATA RLAST RVALID RREADY WDATA WSTRB WLAST WVALID WREADY BVALID BREADY"


def command_bits(width: int) -> int:
    return KIND_BITS + max(2 * INDEX_BITS, width)


def buffer_module(prefix: str) -> str:
    return _filled("buffer.v.in", prefix)


def master_modules(prefix: str) -> str:
    """They need the buffer's too."""
    return _filled("m_axi.v.in", prefix)


def _filled(file: str, prefix: str) -> str:
    return Template(Path(__file__).with_name(file).read_text(encoding="utf-8")).substitute(name=prefix)


def master_module(prefix: str, width: int, master: Master, reads: bool, writes: bool) -> str:
    """The module and its parameters, for an instance."""
    settings = width, log2(master.element_bytes), master.bus_bits, command_bits(width), int(reads), int(writes)
    return f"{prefix}_master #({', '.join(map(str, settings))})"


def master(parameter: Parameter, offset: bool, port: Callable[[str], str]) -> Master:
    """`port` gives a free name."""
    prefix = port(f"m_axi_{parameter.name}")
    return Master(prefix, element_bytes(parameter.width), port(parameter.name) if offset else None)


def bus_signals(master: Master) -> list[Signal]:
    """Without their prefix."""
    outputs = {f"{channel}{name}": width for channel in ("AR", "AW") for name, width in _ADDRESS.items()}
    outputs |= {"WDATA": master.bus_bits, "WSTRB": master.bus_bits // 8, "WLAST": 1, "WVALID": 1}
    outputs |= {"RREADY": 1, "BREADY": 1}
    inputs = {"ARREADY": 1, "AWREADY": 1, "WREADY": 1, "BRESP": 2, "BVALID": 1}
    inputs |= {"RDATA": master.bus_bits, "RRESP": 2, "RLAST": 1, "RVALID": 1}
    return [Signal(name, width, name in outputs) for name, width in (outputs | inputs).items()]


def signals(argument: Argument) -> Iterator[Signal]:
    if master := argument.master:
        yield from (each._replace(name=f"{master.prefix}_{each.name}") for each in bus_signals(master))
        if master.offset:
            yield Signal(master.offset, ADDRESS_BITS, False)


def memory_row(master: Master, rig: Rig, cells: Row, base: int) -> Row:
    """`cells` are the elements' address, their count, the bits from one to the next, and the bits of each."""
    pins = [*(rig.pin(f"{master.prefix}_{name}") for name in _BENCH.split()), rig.pin(master.offset)]
    return *pins, *cells, master.element_bytes, master.bus_bits // 8, base, LATENCY


def memory_row_in_cpp(master: Master, pin: Callable[[str], str]) -> list[object]:
    """The same row, for a master with no offset and a memory of `bytes` at `cells`, which it reaches at `address`."""
    pins = [*(f"(size_t){pin(f'{master.prefix}_{name}')}" for name in _BENCH.split()), 0]
    size = master.element_bytes
    cells = "(size_t)cells", f"bytes / {size}", 8 * size, 8 * size
    return [*pins, *cells, size, master.bus_bits // 8, "address", LATENCY]


def bench(argument: Argument, rig: Rig) -> Iterator[Row]:
    if master := argument.master:
        parameter = argument.parameter
        cells = rig.arguments.address(parameter.name, 0), parameter.size, 32 * parameter.words, parameter.width
        yield memory_row(master, rig, cells, _PAGE - 21 * master.element_bytes if master.offset else 0)


def element_bytes(width: int) -> int:
    """As in Vitis, a power of two."""
    return 1 << log2(-(-width // 8))


def outer_master(buffer: Buffer, number: int) -> Master:
    """The wrapper's port for a buffer of its argument `number`."""
    return Master(f"m_axi_{number}_{buffer.element}", buffer.element_bytes, None)


def wrapper(storage: Storage) -> Iterator[str]:
    """The kernel's master becomes the wrapper's. One with no offset has the buffer's address added to its own."""
    if not (master := storage.argument.master):
        return
    buffer, address = Buffer(storage.argument.parameter.name, 0, "array", master.element_bytes), f"{storage.name}_base"
    storage.masters.append((buffer, outer := outer_master(buffer, storage.number)))
    yield from storage.buffer_registers(0, {ADDRESS_AT: address}, {})
    storage.pins |= {f"{master.prefix}_{each.name}": f"{outer.prefix}_{each.name}" for each in bus_signals(master)}
    if master.offset:
        storage.pins[master.offset] = address
    for name in () if master.offset else ("ARADDR", "AWADDR"):
        yield storage.output(f"{master.prefix}_{name}", ADDRESS_BITS)
        yield f"assign {outer.prefix}_{name} = {address} + {storage.pins[f'{master.prefix}_{name}']};"
