"""The designs that the board's tests share."""

from pathlib import Path
from unittest import mock

from montsweep.backends.builtin import Builtin
from montsweep.kernel import load_kernel
from montsweep.model.design import Hardware
from montsweep.model.interface import Argument, Interface, Parameter, Ram, RamPort, Wire
from montsweep.overlay import _folder, write_overlay

ZOO = Path(__file__).with_name("zoo")


def overlay(folder, kernel, closes_timing=True, **knobs):
    point = load_kernel(kernel).point(**knobs)
    return write_overlay(point, Builtin(closes_timing).build(point), folder)


def member(kernel, **knobs):
    point = load_kernel(kernel).point(**knobs)
    return _folder.Member(point, Builtin(closes_timing=False).build(point), {})


def several(folder, members):
    """An overlay of them all, whose area nobody has looked at."""
    with mock.patch.object(_folder, "_areas"):
        _folder.write_kernels(members, folder, _folder.load_board("zedboard"), None, force=False)
    return folder


def _port(name, number, address_width, *roles):
    signals = {role: f"{name}_{role}{number}" for role in ("address", "ce", *roles)}
    return RamPort(address_width=address_width, **signals)


def zoo_hardware():
    bytes_rams = Ram((0, 3, 6), (_port("bytes_0", 0, 2, "q"),)), Ram((2, 5), (_port("bytes_2", 0, 1, "q"),))
    shorts_ram = Ram(tuple(range(5)), (_port("shorts", 0, 3, "q"), _port("shorts", 1, 3, "we", "d")))
    cells = Wire(1, "cells_1_i", "cells_1_o", "cells_1_o_ap_vld"), Wire(4, "cells_4")
    arguments = (
        Argument(Parameter("bytes", 8, shape=(7,)), bytes_rams),
        Argument(Parameter("shorts", 12, True, (5,), True), (shorts_ram,)),
        Argument(Parameter("wide", 70, False, (3,), True), (Ram((0, 1, 2), (_port("wide", 0, 2, "q", "we", "d"),)),)),
        Argument(Parameter("big", 100), wires=(Wire(0, "big"),)),
        Argument(Parameter("cells", 8, False, (6,), True), wires=cells),
        Argument(Parameter("spin", 17), wires=(Wire(0, "spin"),)),
        Argument(Parameter("return", 32, writable=True), wires=(Wire(0, None, "ap_return", "ap_done"),)),
    )
    verilog = {name: (ZOO / name).read_text() for name in ("zoo.v", "zoo_table.v", "zoo_table.dat")}
    return Hardware(verilog, Interface("zoo", arguments))
