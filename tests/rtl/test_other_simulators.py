"""Verilator and Icarus Verilog agree with our simulation on every result and every cycle count."""

import gzip
import random

import msgspec
import pytest

from montsweep.fabric.netlist import LIBRARIES, library, map_cells
from montsweep.fabric.yosys import run_yosys
from montsweep.hls.compiler import compile_design
from montsweep.kernel import load_kernel
from tests.hls.programs import random_arguments, random_design
from tests.marks import slow
from tests.rtl.designs import ROW_POINTS, row_replay
from tests.rtl.replay import Replay, icarus, run, verilator


def random_replay(seed):
    design, rng = random_design(seed), random.Random(seed)
    files = {"top.cpp": design.files["top.cpp"].replace(" top(", f" top{seed}(")}
    moved = (msgspec.structs.replace(d, location=d.location.replace("top", f"top{seed}")) for d in design.directives)
    hardware = compile_design(msgspec.structs.replace(design, top=f"top{seed}", files=files, directives=tuple(moved)))
    return Replay(hardware, [random_arguments(hardware.interface.parameters, rng) for _ in range(10)])


@pytest.fixture(scope="module")
def replays():
    return [*map(row_replay, ROW_POINTS), *map(random_replay, range(100, 112))]


def test_verilator_finds_nothing_to_warn_of(replays, tmp_path):
    for replay in replays:
        ((name, text),) = replay.hardware.verilog.items()
        (tmp_path / name).write_text(text)
        # A slice of a sum leaves bits unread, as does a port that the function has no use for.
        run(tmp_path, "verilator", "--lint-only", "-Wall", "-Wno-UNUSED", name)


@pytest.mark.parametrize("simulator", [verilator, icarus])
def test_results_and_cycles_agree(simulator, replays, tmp_path):
    verilog = [text for replay in replays for text in replay.hardware.verilog.values()]
    for replay, rows in zip(replays, simulator(tmp_path, replays, verilog), strict=True):
        assert rows == replay.expected(), replay.hardware.interface.module


WIDE = load_kernel("wide").point(operand_bits=128, clock_ns=6)


@pytest.mark.parametrize("point", [*ROW_POINTS, slow(WIDE)], ids=lambda point: point.id)
def test_the_mapped_netlist_agrees(point, tmp_path):
    replay = row_replay(point)
    mapped = map_cells(replay.hardware.verilog, point.kernel.top)
    (tmp_path / "netlist.json").write_bytes(gzip.decompress((mapped / "netlist.json.gz").read_bytes()))
    run_yosys("read_json netlist.json\nsplitnets\nwrite_verilog -noattr netlist.v", tmp_path, "write")
    netlist = (tmp_path / "netlist.v").read_text()
    assert "CARRY4" in netlist
    assert icarus(tmp_path, [replay], [*map(library, LIBRARIES.values()), netlist]) == [replay.expected()]
