import re
from collections import Counter

import pytest

from montsweep.errors import BuildError
from montsweep.fabric.netlist import map_cells, read_netlist
from montsweep.fabric.synthesise import synthesise
from montsweep.fabric.yosys import run_yosys
from montsweep.hls.compiler import compile_design
from montsweep.model.design import Hardware
from montsweep.model.interface import Interface
from tests.rtl.designs import ROW_POINTS, compiled


def synthesised(body, others=""):
    verilog = f"{others} module m(input clk, we, input [31:0] a, b, output reg [31:0] y); {body} endmodule"
    return synthesise(Hardware({"m.v": verilog}, Interface("m", ())))


def test_the_shortened_flow_finds_what_synth_xilinx_does(tmp_path):
    verilog = compile_design(ROW_POINTS[-1].design()).verilog
    (tmp_path / "in.v").write_text(*verilog.values())
    script = "read_verilog in.v\nscratchpad -set synth_xilinx.abc9.W 700\n"
    run_yosys(script + "synth_xilinx -family xc7 -flatten -noiopad -noclkbuf", tmp_path, "stock")
    table = (tmp_path / "stock.log").read_text().rpartition("Printing statistics")[2]
    stock = Counter({kind: int(count) for count, kind in re.findall(r"^ +(\d+) +([A-Z]\w+)$", table, re.M)})
    ours = Counter(cell.type for cell in read_netlist(map_cells(verilog, "two_row")).cells.values())
    for kinds, tolerance in {"DSP": 0, "FD": 0, "CARRY": 0, "LUT": 0.05}.items():  # ABC minds the order of its input.
        a, b = (sum(count for kind, count in each.items() if kind.startswith(kinds)) for each in (ours, stock))
        assert a == pytest.approx(b, rel=tolerance) and a > 0, kinds


def test_submodules_are_counted():
    gate = "module gate(input [31:0] a, b, output [31:0] y); assign y = a ^ b; endmodule"
    result = synthesised("wire [31:0] x; gate g(a, b, x); always @(posedge clk) y <= x;", gate)
    assert (result.lut, result.ff, result.dsp, result.bram) == (32, 32, 0, 0)


def test_luts_used_as_memory_are_luts():
    result = synthesised("reg [5:0] m[0:31]; always @(posedge clk) if (we) m[a[4:0]] <= a[10:5]; always @* y = m[b];")
    assert (result.lut, result.ff) == (4, 0)  # One RAM32M.


def test_every_source_of_a_rams_data_is_in_the_netlist():
    write = "if (a[0]) if (we) m[a[5:1]] <= a[6] ? b[7:0] : a[7] ? b[15:8] : b[23:16];"
    result = synthesised(f"reg [7:0] m[0:31]; always @(posedge clk) {write} always @* y = m[a[12:8]];")
    assert result.lut >= 2 * 4 + 8  # Two RAM32M, and a multiplexer for each bit.


def test_luts_used_as_shift_registers_are_luts():
    result = synthesised("reg [15:0] s; always @(posedge clk) s <= {s, we}; always @* y = s[15];")
    assert (result.lut, result.ff) == (1, 0)


@pytest.mark.parametrize("ram", ["ram_1p", "ram_t2p"])
def test_a_long_static_array_is_block_ram(ram):
    source = f"""void top(unsigned i, unsigned j, int *x) {{
      static int words[1024];
      #pragma HLS bind_storage variable=words type={ram}
      const int old = words[i & 1023] ^ words[j & 1023];
      words[i & 511] = *x, words[j & 511 | 512] = ~*x;
      *x = old;
    }}"""
    result = synthesise(compiled(source))
    assert result.bram == 2
    assert result.lut < 200


def test_an_arguments_ram_is_on_the_path():
    result = synthesise(compiled("void top(const char a[4], char b[4], char k) { b[0] = a[0] ^ k; }"))
    assert [step.cell for step in result.critical_path] == ["input", "LUT2", "output"]
    assert result.critical_path[0].arrival_ns == 2.954  # The RAM, and the way out of its column.
    assert result.period_ns == pytest.approx(2.954 + 0.55 + 0.124 + 0.55 + 0.5 + 0.737 + 0.2)
    assert "b_d0" in result.describe_path()


def test_broken_verilog_is_a_build_error():
    with pytest.raises(BuildError, match=r"Yosys failed: .*m\.v:1.*syntax error"):
        synthesised("assign = ;")


def test_a_file_stays_in_its_folder():
    with pytest.raises(BuildError, match="plain file name"):
        synthesise(Hardware({"../m.v": ""}, Interface("m", ())))


def test_a_product_without_carries_takes_few_more_luts_than_its_inputs_need():
    rows = [f"(b[{i}] ? {{a, {i + 1}'d0}} : 51'd0)" for i in range(18)]
    total = " ^ ".join(f"({' ^ '.join(rows[i : i + 3])})" for i in range(0, 18, 3))
    result = synthesised(f"wire [50:0] p = {total}; always @(posedge clk) y <= p[32:1];")
    terms = sum(min(bit + 1, 18) for bit in range(32))
    assert result.lut < 1.1 * 2 * terms / 5  # Each term has two inputs, and a LUT turns six into one.
