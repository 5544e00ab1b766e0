"""Whole systems in simulation: the adapters, the default firmware, a user's own, and the study's."""

import functools
import itertools
import random
import shutil

import msgspec
import pytest

from montsweep.backends import EXPLANATION
from montsweep.backends.builtin import Builtin
from montsweep.check.failure import Failure
from montsweep.check.runner import named_operands
from montsweep.cli import main
from montsweep.cxx.signature import signature
from montsweep.errors import BuildError, WrongResult
from montsweep.kernel import load_kernel
from montsweep.kernel.model import Firmware
from montsweep.operations import operation
from montsweep.overlay._driver_files import idle_host
from tests.board.designs import ZOO, zoo_hardware
from tests.kernels.devices import plain
from tests.ports.designs import STREAMS, hardware

pytest.importorskip("pythondata_cpu_vexriscv")
from montsweep.coupling import figures, measure
from montsweep.coupling.check import check_system
from montsweep.coupling.machine import Machine
from montsweep.coupling.program import build_program
from montsweep.coupling.verilog import system

COUPLINGS = ("loose", "tight", "none")
CALL = {
    "bytes": [2, 1, 2, 3, 4, 200, 6],
    "shorts": [-2000, -1, 5, 2047, 0],
    "wide": [1, 2**69 + 5, 0],
    "big": [2**99 + 2**64],
    "cells": [9, 250, 2, 3, 10, 5],
    "spin": [40],
}
ANSWER = {
    "shorts": [-2000, -1, 5, 2047, 1896],
    "wide": [1, 2**69 + 5, 2**69 + 2**64 + 5],
    "cells": [9, 4, 2, 3, 10, 5],
    "return": [0x330000],
}


def with_firmware(kernel, body):
    text = f'#include "firmware.h"\nvoid firmware(montsweep_device* device, montsweep_job* job) {{\n{body}\n}}'
    return msgspec.structs.replace(kernel, firmware=Firmware({"mine.c": text}, ("mine.c",)))


def zoo(coupling, body=None):
    kernel, hardware = load_kernel(ZOO), zoo_hardware()
    point = (with_firmware(kernel, body) if body else kernel).point(coupling=coupling)
    program = build_program(point, hardware.interface.parameters, 0)
    return Machine(system(coupling, hardware if coupling != "none" else None, program.memory), program, 200_000)


def checked(kernel, tmp_path, **knobs):
    point = (load_kernel(kernel) if isinstance(kernel, str) else kernel).point(**knobs)
    return check_system(point, None if point.coupling == "none" else Builtin(False).build(point.alone), tmp_path)


@pytest.mark.parametrize("coupling", COUPLINGS)
def test_a_plain_function_needs_no_firmware(coupling):
    machine = zoo(coupling)
    short, long = machine.run(CALL), machine.run(CALL | {"spin": [1040]})
    assert short.results == long.results == ANSWER and sum(short.shares.values()) == short.cycles
    if coupling == "none":
        assert (short.calls, short.bus_words, short.shares["cycles_software"]) == (0, 0, short.cycles)
    else:
        assert (long.calls, long.call_cycles, long.shares["cycles_kernel"]) == (1, 1043, 1043)
        assert long.bus_words == short.bus_words == 21 + 15 + 2
        assert abs(long.cycles - short.cycles - 1000) < 16 and 0 < long.shares["cycles_waiting"] < 60
        assert long.shares["cycles_moving"] > 2 * 36


@pytest.mark.parametrize("coupling", COUPLINGS[:2])
def test_a_program_of_the_users_calls_the_whole_driver(coupling):
    body = """for (volatile int k = 0; k < 100; k++) continue;
      montsweep_write(device, MONTSWEEP_ARG_cells, 0, 6, job->cells);
      montsweep_write(device, MONTSWEEP_ARG_cells, 4, 1, (uint8_t[]){1});
      for (int k = 0; k < 3; k++) montsweep_call(device);
      montsweep_read(device, MONTSWEEP_ARG_cells, 1, 4, job->cells);"""
    run = zoo(coupling, body).run(CALL)
    assert run.results["cells"] == [253, 2, 3, 1, 10, 5] and run.calls == 3
    assert 500 < run.shares["cycles_software"] < 2000 and run.by_function["montsweep_get"] > 0


def test_a_program_that_goes_astray_is_told_where():
    body = """char large[job->spin == 3 ? 20000 : 1];
      switch (job->spin) {
        case 0: for (;;) continue;
        case 1: __builtin_trap();
        case 2: *(volatile int*)4 = 1; break;
        case 3: *(volatile char*)large = 1; break;
        case 4: montsweep_write(device, MONTSWEEP_ARG_cells, 0, 7, job->cells);
      }"""
    machine = zoo("tight", body)
    faults = (
        "not ended after 200,000",
        "illegal instruction in firmware",
        "address 0x4,",
        "stack",
        "MONTSWEEP_BAD_INPUT",
    )
    for spin, fault in enumerate(faults):
        with pytest.raises(WrongResult, match=fault):
            machine.run({"spin": [spin]})


def test_what_cannot_be_built_says_why(tmp_path):
    with pytest.raises(BuildError, match=r"mine\.c:3: .*'y'"):
        zoo("loose", "job->y = 1;")
    with pytest.raises(BuildError, match="in software: name it as `firmware`"):
        build_program(load_kernel("fios").point(coupling="none", operand_bits=64), (), 64)
    with pytest.raises(BuildError, match="arrays and scalars"):
        system("loose", hardware(STREAMS), zoo("none")._program.memory)


def test_static_variables_last_in_software_as_in_hardware(tmp_path):
    text = """int f(short x) {
      static int sum = 5;
      volatile int large[6000];
      large[x & 4095] = x;
      return sum += large[x & 4095];
    }"""
    found = checked(plain(text).kernel, tmp_path, coupling="none")
    assert found.cases > 10 and found.program.memory.stack > 24000


def test_wrong_firmware_is_wrong_and_can_be_replayed(tmp_path, monkeypatch, capsys):
    shutil.copytree(load_kernel("cios").folder + "/../common", tmp_path / "mine")
    rows = tmp_path / "mine/firmware_rows.h"
    rows.write_text(rows.read_text().replace("borrow > t[S]", "borrow"))  # It forgets the product's top bit.
    (tmp_path / "mine/mine.c").write_text('#define ROWS 1\n#include "firmware_rows.h"\n')
    (tmp_path / "mine/kernel.toml").write_text('base = "cios"\nfirmware = "mine.c"\n')
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Failure, match="the firmware is at fault: the result is"):
        checked("./mine", tmp_path, operand_bits=64, coupling="none")
    assert main((tmp_path / "replay.sh").read_text().split()[2:]) == 1
    assert "The firmware is at fault" in capsys.readouterr().out


@pytest.mark.parametrize("kernel", ["two_row", "fios"])
def test_a_row_kernel_with_firmware_of_its_own_and_with_its_driver(kernel, tmp_path):
    found = checked(kernel, tmp_path, operand_bits=128, coupling="tight")
    alone = Builtin(False).check(
        point := load_kernel(kernel).point(operand_bits=128), Builtin(False).build(point), tmp_path
    )
    assert (found.slowest.calls, found.slowest.shares["cycles_kernel"]) == (alone.calls, alone.cycles)


@pytest.mark.parametrize(
    ("kernel", "offload", "coupling", "bits", "calls"),
    [
        *(("ec_add", "field", "none", bits, 0) for bits in (163, 193, 233)),
        ("ec_add", "point", "loose", 163, 1),
        ("ec_multiply", "field", "tight", 163, 8 * 164 + 29),
    ],
)
def test_the_studys_firmware(kernel, offload, coupling, bits, calls):
    """On a usual pair of operands, and on those that end at infinity or beside it."""
    point = load_kernel(kernel).point(operand_bits=bits, digit_bits=8, offload=offload, coupling=coupling)
    name, parameters = point.kernel.operation, signature(point.design())
    program, host = build_program(point, parameters, bits), idle_host(point, parameters)
    machine = Machine(system(coupling, Builtin(False).build(point.alone) if calls else None, program.memory), program)
    for operands in itertools.islice(operation(name).cases(host, point.knobs, random.Random(1)), 4):
        run = machine.run(named_operands(name, operands))
        assert (run.results["result"], run.calls) == (operation(name).reference(host, *operands), calls)


def test_operands_that_are_bytes():
    point = with_firmware(load_kernel("aes"), "job->result = job->key, job->result.size--;").point(coupling="none")
    program = build_program(point, (), 0)
    assert Machine(system("none", None, program.memory), program).run({"key": b"abcde"}).results == {"result": b"abcd"}


def test_a_points_figures_are_the_whole_systems(tmp_path, monkeypatch):
    """The core takes a minute to synthesise, so here each module counts as a LUT."""

    def count_modules(hardware):
        modules = sum(text.count("endmodule") for text in hardware.verilog.values())
        return msgspec.structs.replace(of_kernel(), lut=modules)

    point = plain("int f(int x) { return x + 1; }").kernel.point(coupling="tight")
    of_kernel = functools.cache(functools.partial(figures.synthesise, Builtin().build(point.alone)))
    monkeypatch.setattr(figures, "synthesise", count_modules)
    found = measure(Builtin(), point, tmp_path)
    assert (found.lut, found.accelerator_lut, found.calls, found.bus_words) == (9, 4, 1, 4)
    assert found.cycles == found.cycles_kernel + found.cycles_moving + found.cycles_waiting + found.cycles_software
    assert "the driver moves operands" in (text := (tmp_path / EXPLANATION).read_text()) and "The kernel alone" in text
