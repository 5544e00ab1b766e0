"""Hardware computes what its C++ does, for random programs and for those in cases/.

MONTSWEEP_TEST_SEEDS=1000 with `-m ""` runs that many random ones.
"""

import os
import re
import shutil
from pathlib import Path

import msgspec
import pytest

from montsweep.cxx.device import NativeDevice
from montsweep.cxx.signature import signature
from montsweep.errors import WrongResult
from montsweep.hls.compiler import compile_design
from montsweep.model.design import Design
from montsweep.sim.simulation import Simulation
from tests.hls import batches
from tests.hls.port_programs import port_design
from tests.hls.programs import first_difference, random_design
from tests.hls.wide_programs import wide_design
from tests.marks import slow

SEEDS = range(int(os.environ.get("MONTSWEEP_TEST_SEEDS", "32")))
CASES = [
    Design(top, {path.name: path.read_text()}, (path.name,), language="c")
    for path in sorted(Path(__file__).with_name("cases").glob("*.c*"))
    for top in re.findall(r"\b(top_\w+)\(", path.read_text())
]


def difference(design):
    return first_difference(NativeDevice(design), Simulation(compile_design(design), cycle_limit=10**6))


@pytest.mark.parametrize("seed", [slow(seed) if seed % 2 else seed for seed in SEEDS])
def test_a_random_program(seed):
    design = random_design(seed)
    assert difference(design) is None, f"{design.files['top.cpp']}{design.directives} at {design.clock_ns} ns"


@pytest.mark.skipif(not shutil.which("iverilog"), reason="needs Icarus Verilog")
def test_random_programs_with_structs_and_pointers(tmp_path):
    """benchmarks/random_programs.py runs more of them."""
    designs = {seed: wide_design(seed) for seed in (1513, 2459, *SEEDS)}
    library = batches.build_natively(designs, tmp_path)
    for seed, design in designs.items():
        assert batches.fault(design, getattr(library, f"run{seed}"), tmp_path) in (None, batches.UNKNOWN), seed
    other = msgspec.structs.replace(
        design, files={"top.cpp": design.files["top.cpp"].replace("\nreturn ", "\nreturn !")}
    )
    assert "leaves return" in batches.fault(other, getattr(library, f"run{seed}"), tmp_path)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 8])
def test_a_random_program_with_interfaces_and_dataflow(seed):
    design = port_design(seed)
    assert difference(design) is None, f"{design.files['top.cpp']}{design.directives} at {design.clock_ns} ns"


@pytest.mark.parametrize("design", CASES, ids=lambda design: design.top)
def test_a_feature_of_the_language(design):
    assert difference(design) is None


def test_sources_are_linked():
    files = {
        "lib/scale.h": "extern const short GAINS[4]; int scale(int x, int k);",
        "lib/scale.cpp": '#include "scale.h"\nconst short GAINS[4] = {2, -3, 5, 7};\n'
        "static int low(int k) { return k & 3; }\nint scale(int x, int k) { return x * GAINS[low(k)]; }",
        "top.cpp": '#include "lib/scale.h"\nstatic int low(int k) { return k & 1; }\n'
        'extern "C" int top(short x, int k) { return scale(x, k) + GAINS[low(k)]; }',
    }
    assert difference(Design("top", files, ("lib/scale.cpp", "top.cpp"))) is None


def test_the_comparison_sees_a_difference():
    right, wrong = (Design("f", {"f.cpp": f"bool f(char a) {{ return a {op} 0; }}"}, ("f.cpp",)) for op in ("<", "<="))
    found = first_difference(NativeDevice(right), Simulation(compile_design(wrong)))
    assert found.endswith("with {'a': [0]} leaves return = [1], not [0]")


def test_a_struct_is_one_word_with_its_first_member_lowest_unless_it_is_split():
    source = """struct P { signed char x; bool on; short y[2]; };
        P f(P p, const P q[3]) {
        #pragma HLS disaggregate variable=q
          return {q[2].x, !p.on, {p.y[1], q[1].y[0]}};
        }"""
    design = Design("f", {"f.cpp": source}, ("f.cpp",))
    shapes = [(each.name, each.width, each.shape) for each in signature(design)]
    assert shapes == [("p", 41, ()), ("q_x", 8, (3,)), ("q_on", 1, (3,)), ("q_y", 16, (3, 2)), ("return", 41, ())]
    for device in (NativeDevice(design, strict_steps=10**6), Simulation(compile_design(design))):
        device.write("q_x", [0, 0, -2])
        device.write("q_y", [0, 0, 7, 0, 0, 0])
        device.call(p=0x1234 << 25)
        assert device.read("return") == [7 << 25 | 0x1234 << 9 | 1 << 8 | 0xFE]


def test_cout_makes_no_hardware_and_exit_is_a_fault():
    source = """#include <ap_fixed.h>
        #include <iostream>
        bool f(ap_fixed<8, 2> x) {
          std::cout << "x is " << x << ", or " << x.to_double() << std::endl;
          if (x == 0.5) exit(1);
          return x < 0;
        }"""
    design = Design("f", {"f.cpp": source}, ("f.cpp",))
    native = NativeDevice(design)
    for device in (native, Simulation(compile_design(design))):
        device.call(x=-3)
        assert device.read("return") == [1]
    with pytest.raises(WrongResult, match="it calls exit"):
        native.call(x=32)
