"""Runs inside cocotb: cocotbext-axi's master, with random stalls on all five channels, against the zoo's wrapper."""

import itertools
import random

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp

from montsweep.board import _layout as layout
from tests.board.designs import zoo_hardware

LAYOUT = layout.Layout(zoo_hardware().interface.parameters)


def stalls(rng, share):
    return (rng.random() < share for _ in itertools.count())


async def start(dut, rng, address_stalls=0.5, data_stalls=0.5):
    cocotb.start_soon(Clock(dut.s_axi_aclk, 10, "ns").start())
    master = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axi"), dut.s_axi_aclk, dut.s_axi_aresetn, False)
    writer, reader = master.write_if, master.read_if
    for side in (writer, reader):
        side.log.setLevel("WARNING")
    writer.aw_channel.set_pause_generator(stalls(rng, address_stalls))
    writer.w_channel.set_pause_generator(stalls(rng, data_stalls))
    for channel in (writer.b_channel, reader.ar_channel, reader.r_channel):
        channel.set_pause_generator(stalls(rng, 0.5))
    dut.s_axi_aresetn.value = 0
    await ClockCycles(dut.s_axi_aclk, 4)
    dut.s_axi_aresetn.value = 1
    await ClockCycles(dut.s_axi_aclk, 2)
    return master


def stored_bits(window):
    """For each byte of the window, the bits that hold part of an element."""
    size = 4 * window.stride // window.parameter.lanes
    return (((1 << window.parameter.width) - 1).to_bytes(size, "little") * window.parameter.size).ljust(
        4 * window.span, b"\0"
    )


async def scribble(master, window, rng):
    """Writes any run of bytes, so with any strobes, and reads the whole window back."""
    base, mask = 4 * window.base, stored_bits(window)
    model = bytearray(len(mask))
    await master.write(base, bytes(model))
    for _ in range(6):
        at = rng.randrange(len(model))
        data = rng.randbytes(rng.randint(1, len(model) - at))
        model[at : at + len(data)] = data
        assert (await master.write(base + at, data)).resp == AxiResp.OKAY
        read = await master.read(base, len(model))
        assert read.resp == AxiResp.OKAY
        assert read.data == bytes(a & b for a, b in zip(model, mask, strict=True)), window.parameter.name


async def watch(dut, seen):
    while True:
        await RisingEdge(dut.s_axi_aclk)
        signals = (dut.s_axi_awvalid, dut.s_axi_wvalid, dut.s_axi_arvalid)
        seen.add("".join(str(signal.value) for signal in signals))


@cocotb.test(timeout_time=1, timeout_unit="ms")
@cocotb.parametrize((("address_stalls", "data_stalls", "wanted"), [(0.9, 0, "010"), (0, 0.9, "100"), (0, 0, "111")]))
async def storage(dut, address_stalls, data_stalls, wanted):
    rng, seen = random.Random(wanted), set()
    master = await start(dut, rng, address_stalls, data_stalls)
    cocotb.start_soon(watch(dut, seen))
    for task in [cocotb.start_soon(scribble(master, window, rng)) for window in LAYOUT.windows.values()]:
        await task
    assert wanted in seen, "data before address, address before data, or a read against a write never came about"


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def call(dut):
    master = await start(dut, random.Random(1))
    at = {name: 4 * window.base for name, window in LAYOUT.windows.items()}
    assert await master.read_dword(4 * layout.MAGIC_AT) == layout.MAGIC
    assert await master.read_dword(4 * ((1 << LAYOUT.word_bits) - 1)) == 0
    for name, value in {"bytes": 2, "cells": 0x500, "spin": 200}.items():
        await master.write_dword(at[name], value)
    await master.write_dword(at["cells"] + 4, 7)
    await master.write_dword(4 * layout.COMMAND_AT, layout.START)

    assert await master.read_dword(at["spin"]) == 0, "arguments are closed while the kernel runs"
    await master.write_dword(at["spin"], 1)
    await master.write_dword(4 * layout.COMMAND_AT, layout.START)
    assert await master.read_dword(4 * layout.STATUS_AT) & layout.BUSY
    while (status := await master.read_dword(4 * layout.STATUS_AT)) & layout.BUSY:
        pass
    assert status == await master.read_dword(4 * layout.CYCLES_AT) == 203
    assert [await master.read_dword(at[name]) for name in ("return", "cells", "spin")] == [0x330000, 0xC00, 200]


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def queue(dut):
    master = await start(dut, random.Random(2))
    at, run = {name: 4 * window.base for name, window in LAYOUT.windows.items()}, 15 << LAYOUT.word_bits + 2
    await master.write_dword(4 * layout.QUEUE_AT, 0)
    await master.write_dword(at["spin"], 300)
    for index in range(4):
        await master.write(at["bytes"], bytes([index]))
        await master.write_dword(4 * layout.COMMAND_AT, layout.START)
        await master.write_dword(at["return"] | run, 0)
    await master.write_dword(at["spin"] | run, layout.CLEAR)
    assert await master.read_dword(4 * layout.STATUS_AT) & 0x3FF > 6, "the processor ran ahead of the kernel"
    while await master.read_dword(4 * layout.STATUS_AT) != 4 << 16:
        pass
    assert [await master.read_dword(4 * layout.ANSWER_AT) for _ in range(4)] == [0x11, 0x2200, 0x330000, 0xFF000000]
    await master.write_dword(4 * layout.ANSWER_AT, 0)
    assert await master.read_dword(at["spin"]) == 0
