"""Public RTL through our own flow, beside our committed results: python benchmarks/public_rtl.py CLONES

CLONES holds a checkout of LOUISNOYEZ/FIOS_DSP_MM and one of arx-research/cryptech, under those names without the owner.
Each design is mapped by the same Yosys script, timed by the same delays and run by the same simulator as ours.
"""

import ctypes
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import msgspec
import pandas as pd

from montsweep.device import from_words, to_words
from montsweep.fabric import dsp48e1
from montsweep.fabric.netlist import library, map_cells, read_netlist
from montsweep.fabric.synthesise import synthesise
from montsweep.fabric.timing import critical_path
from montsweep.fabric.yosys import run_yosys
from montsweep.model.design import Hardware
from montsweep.model.interface import Interface
from montsweep.sim.model import build_model
from montsweep.sim.translate import member

RESULTS = Path(__file__).parents[1] / "results"
BITS, DSPS, DSP_NS = 1024, 220, 2.39
"""The last is the shortest period of a DSP48E1 with all its registers, in our delays."""
# The reader takes a genvar of the DSP48E1's model for a parameter. A busy register is copied, as ours are.
WRITE = """\
setparam -unset i t:DSP48E1
proc
opt -nodffe -nosdff -fine
pmuxtree
opt_clean -purge
setattr -unset src -unset hdlname
setattr -set max_fanout 32 w:*
write_verilog top.v
"""
FD = "module FD #(INIT = 0) (input C, D, output reg Q = INIT); always @(posedge C) Q <= D; endmodule"


def elaborate(texts, folders, top, **parameters):
    """The design as plain Verilog, with its DSP48E1s as they are."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "dsp.v").write_text(library("DSP48E1"))
        options = [f"-I{each}" for each in folders]
        options += [f"-G{name}={value}" for name, value in parameters.items()]
        (folder / "sources.f").write_text("\n".join([*options, "--blackboxed-module DSP48E1", "dsp.v", "all.sv"]))
        (folder / "all.sv").write_text("\n".join([FD, *texts]))
        read = f"read_slang --top {top} --single-unit --compat vcs --ignore-timing --timescale 1ns/1ps -f sources.f"
        run_yosys(f"{read}\n{WRITE}", folder, "read")
        return (folder / "top.v").read_text()


def cells(verilog, top):
    """In their favour, paths from the ports are not timed: a reset there reaches thousands of flip-flops."""
    files = {"top.v": verilog, "dsp.v": dsp48e1.BEHAVIOUR}  # Our wrapper makes the flow load the DSP48E1.
    path = critical_path(read_netlist(map_cells(files, top)), {}, {})
    area = synthesise(Hardware(files, Interface(top, ())))
    return msgspec.structs.replace(area, period_ns=path[-1].arrival_ns, critical_path=path)


class Module:
    """Ports of up to 32 bits. `tick` sets inputs and runs a cycle. Outputs are those from just before its edge."""

    def __init__(self, verilog, top, ports):
        pins = ", ".join(f"words(top.{member(name)})" for name in ports)
        harness = f"static Top top; EXPORT uint32_t* pins[] = {{{pins}}}; EXPORT void tick() {{ cycle(top, [] {{}}); }}"
        self.library = build_model({"top.v": verilog, "dsp.v": library("DSP48E1")}, top, harness)
        pointers = (ctypes.POINTER(ctypes.c_uint32) * len(ports)).in_dll(self.library, "pins")
        self.pins = dict(zip(ports, pointers, strict=True))

    def tick(self, **inputs):
        for name, value in inputs.items():
            self.pins[name][0] = value
        self.library.tick()

    def __getitem__(self, name):
        return self.pins[name][0]


def fios(clone, rng):
    """The authors' fastest configuration for an Artix-7, CA1D2C1F. Moving the operands is not counted."""
    words = (BITS + 1) // 17 + 1
    files = [*sorted(clone.glob("IP/3A/**/*.sv")), *sorted(clone.glob("IP/4A/**/*.sv")), *sorted(clone.glob("IP/*.sv"))]
    # One reset is a blocking assignment among non-blocking ones, which only Vivado takes.
    texts = [file.read_text().replace("data_dly[i] = 0", "data_dly[i] <= 0") for file in files]
    verilog = elaborate(texts, [], "MM_top", DSP_PRIMITIVE=r"\"DSP48E1\"", CASCADE=1, ABREG=1, MREG=0, s=words)
    ports = "reset_i start_i BRAM_dout_i BRAM_din_o BRAM_we_o BRAM_addr_o BRAM_en_o done_o"
    top, n = Module(verilog, "MM_top", ports.split()), rng.getrandbits(BITS) | 1 | 1 << BITS - 1
    a, b = rng.randrange(n), rng.randrange(n)
    memory = [pow(-n, -1, 1 << 17), *(word for each in (n, a, b) for word in to_words(each, 17, words)), 0]
    for _ in range(100):
        top.tick(reset_i=1)
    top.tick(reset_i=0, start_i=1)
    states, data = Counter(), 0
    while not top["done_o"]:
        top.tick(start_i=0, BRAM_dout_i=data)
        data = memory[top["BRAM_addr_o"]]
        if top["BRAM_we_o"]:
            memory[top["BRAM_addr_o"]] = top["BRAM_din_o"]
        states["moving" if top["BRAM_en_o"] or top["done_o"] else "computing"] += 1
    if (from_words(memory[:words], 17) << 17 * words) % n != a * b % n:
        sys.exit("FIOS_DSP_MM gave a wrong product")
    return states["computing"], cells(verilog, "MM_top")


def modexpa7(clone, rng):
    """The longest array that fits 220 DSPs. Its work on a new modulus, and moving the operands, are not counted."""
    rtl = clone / "core/math/modexpa7/src/rtl"
    texts = [text for file in sorted(rtl.rglob("*.v")) if "endmodule" in (text := file.read_text())]
    # It has plain models of what it builds from DSP blocks, which simulate far faster.
    plain = [re.sub(r"`(\w+)_PRIMITIVE", lambda macro: f"modexpa7_{macro[1].lower()}_generic", text) for text in texts]
    verilog, model = (
        elaborate(each, [rtl, rtl / "pe"], "modexpa7_top", OPERAND_ADDR_WIDTH=5, SYSTOLIC_ARRAY_POWER=3)
        for each in (texts, plain)
    )
    ports = "rst_n next valid modulus_num_words exponent_num_bits bus_cs bus_we bus_addr bus_data_wr"
    top, words = Module(model, "modexpa7_top", [*ports.split(), "bus_data_rd"]), BITS // 32

    def power(exponent_bits):
        n = rng.getrandbits(BITS) | 1 | 1 << BITS - 1
        x, e, r = rng.randrange(n), rng.getrandbits(exponent_bits), 1 << BITS
        top.tick(rst_n=0, next=0)
        top.tick(rst_n=1, modulus_num_words=words - 1, exponent_num_bits=exponent_bits - 1)
        for bank, value in {0: n, 1: x, 2: e, 5: pow(-n, -1, r), 7: r * r % n}.items():
            for at, word in enumerate(to_words(value, 32, words)):
                top.tick(bus_cs=1, bus_we=1, bus_addr=bank * words + at, bus_data_wr=word)
        cycles, result = 0, []
        while not top["valid"] and cycles < 10**4 * exponent_bits:
            top.tick(bus_we=0, next=1)
            cycles += 1
        for at in range(words):
            top.tick(bus_addr=3 * words + at)
            top.tick()
            result.append(top["bus_data_rd"])
        if from_words(result, 32) != pow(x, e, n):
            sys.exit("modexpa7 gave a wrong power")
        return cycles

    short, long = power(8), power(16)  # Every bit of the exponent takes as long as any other.
    cycles = short + (long - short) * (BITS - 8) // 8
    return cycles, cells(verilog, "modexpa7_top")


def compare(name, cycles, theirs, ours):
    us = cycles * theirs.period_ns / 1000
    print(
        f"{name}: {cycles:,} cycles at {theirs.period_ns:.2f} ns, {us:,.2f} µs; {theirs.lut:,} LUTs, {theirs.dsp} DSPs"
    )
    for point, each in ours.iterrows():
        gain = us / each.latency_us
        print(f"  {point}: {gain:.2f} times as fast, and {gain * theirs.dsp / each.dsp:.2f} times for each DSP")


def main(clones):
    points = pd.concat(
        pd.read_csv(RESULTS / name / "points.csv", index_col="point") for name in ("wide", "modexp", "rsa")
    )
    rng = random.Random(1)
    compare("FIOS_DSP_MM", *fios(clones / "FIOS_DSP_MM", rng), points.loc[["orup", "wide", "wide-share3"]])
    compare("modexpa7", *modexpa7(clones / "cryptech", rng), points.loc[["modexp-win5"]])

    # Schoolbook products, with every DSP busy on 24 x 17 bits in every cycle. A private operation has two powers.
    product_us = 2 * BITS**2 / (24 * 17) / DSPS * DSP_NS / 1000
    for point, least_us in (("orup", product_us), ("rsa_private", 2 * (BITS + BITS / 5 + 32) * product_us)):
        ratio = points.latency_us[point] / least_us
        print(f"{point} takes {ratio:.1f} times the {least_us:.3g} µs that {DSPS} DSPs allow")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
