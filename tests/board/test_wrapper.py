import dataclasses
import random
import shutil
import subprocess

import pytest

from montsweep.board import load
from montsweep.check import check
from montsweep.errors import BuildError
from montsweep.kernel import load_kernel
from montsweep.model.design import Hardware
from montsweep.model.interface import Argument, Interface, Parameter, Ram, RamPort, Wire
from montsweep.model.transfers import bus_words
from montsweep.overlay import write_overlay
from montsweep.overlay._wrapper import TOP, wrap
from montsweep.sim.simulation import Simulation
from tests.board.designs import ZOO, zoo_hardware


def test_an_independent_axi_master_with_random_stalls(zoo, tmp_path):
    runners = pytest.importorskip("cocotb_tools.runner", reason="cocotb is not installed")
    pytest.importorskip("cocotbext.axi", reason="cocotbext-axi is not installed")
    if not shutil.which("iverilog"):
        pytest.skip("iverilog is not installed")
    runner = runners.get_runner("icarus")
    runner.build(sources=sorted((zoo / "rtl").glob("*.v")), hdl_toplevel=TOP, build_dir=tmp_path / "build")
    results = runner.test(test_module="tests.board.axi_bench", hdl_toplevel=TOP, test_dir=zoo / "rtl")
    assert runners.get_results(results) == (5, 0)


def test_verilator_finds_nothing(zoo):
    verilator = shutil.which("verilator") or pytest.skip("Verilator is not installed")
    sources = sorted(path.name for path in (zoo / "rtl").glob("*.v"))
    subprocess.run([verilator, "--lint-only", "--top-module", TOP, *sources], cwd=zoo / "rtl", check=True)


def test_the_wrapped_kernel_costs_what_the_bare_one_does(zoo):
    point, hardware = load_kernel(ZOO).point(), zoo_hardware()
    wrapped, bare = (
        check(point, device, hardware.interface.parameters) for device in (load(zoo, True), Simulation(hardware))
    )
    assert wrapped == dataclasses.replace(bare, interval=None)
    assert wrapped.cycles == 2**17 + 2  # more than the status register holds


def scribble(acc, steps):
    rng = random.Random(6)
    model = {each.name: [0] * each.size for each in acc.parameters}
    for _ in range(steps):
        parameter = rng.choice(acc.parameters)
        start, end = sorted(rng.randint(0, parameter.size) for _ in range(2))
        before, (low, high) = acc.bus_words, parameter.bounds
        if rng.random() < 0.5:
            values = [rng.choice([low, high, rng.randint(low, high)]) for _ in range(start, end)]
            acc.write(parameter.name, values, start)
            model[parameter.name][start:end] = values
        else:
            assert acc.read(parameter.name, start, end - start) == model[parameter.name][start:end]
        assert acc.bus_words - before == bus_words(parameter, start, end - start)
    assert {name: acc.read(name) for name in model} == model


def test_any_run_of_elements_leaves_its_neighbours_alone(zoo):
    scribble(load(zoo, True), 600)


def test_the_extremes_of_width_and_a_kernel_with_no_clock(tmp_path):
    verilog = """module zoo (input ap_start, output ap_done, output ap_idle, output ap_ready,
                             input [4095:0] huge, output [32:0] ap_return);
      assign {ap_done, ap_ready, ap_idle, ap_return} = {ap_start, ap_start, 1'b1, huge[4095:4063]};
    endmodule"""
    halves = tuple(Ram(tuple(range(start, 9, 2)), ()) for start in (0, 1))
    blocks = Ram((0, 1, 2), ()), Ram((3, 4), ())
    arguments = (
        Argument(Parameter("bits", 1, shape=(3, 3)), halves),
        Argument(Parameter("huge", 4096), wires=(Wire(0, "huge"),)),
        Argument(Parameter("blocks", 161, True, (5,)), blocks),
        Argument(Parameter("return", 33, True, writable=True), wires=(Wire(0, None, "ap_return", "ap_done"),)),
    )
    hardware = Hardware({"zoo.v": verilog}, Interface("zoo", arguments))
    acc = load(write_overlay(load_kernel(ZOO).point(), hardware, tmp_path), True)
    scribble(acc, 200)
    assert acc.run(huge=1 << 4095) == {"return": -(2**32)}
    assert acc.cycles == 1


def test_what_cannot_be_wrapped_is_refused():
    ports = tuple(RamPort(f"x_address{n}", 1, f"x_ce{n}", f"x_q{n}") for n in range(3))
    three = Interface("f", (Argument(Parameter("x", 8, shape=(2,)), (Ram((0, 1), ports),)),))
    with pytest.raises(BuildError, match="x has a RAM of 3 ports"):
        wrap(Hardware({}, three), 0)
    with pytest.raises(BuildError, match="rename the kernel's function"):
        wrap(Hardware({"montsweep_ram.v": ""}, Interface("montsweep_ram", ())), 0)
