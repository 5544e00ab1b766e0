"""The generated Tcl, under a real tclsh, against the stand-ins."""

import subprocess

import msgspec
import pytest

from montsweep.amd.vitis import solution
from montsweep.amd.vitis.job import read_job
from montsweep.amd.vitis.source import with_explicit_ii
from montsweep.backends import Options, load_backend
from montsweep.errors import BuildError, InputError, SetupError, WrongResult
from montsweep.support import tcl
from tests.standin import calls

EVERY_DIRECTIVE = """
[knobs]
pipeline = false

[[directive]]
when = { pipeline = true }
kind = "pipeline"
location = "top/sum"
ii = 2

[[directive]]
kind = "unroll"
location = "top/copy"

[[directive]]
kind = "array_partition"
location = "top"
variable = "a"
type = "cyclic"
factor = 2

[[directive]]
kind = "storage"
location = "top"
variable = "a"
type = "ram_1p"

[[directive]]
kind = "storage"
location = "top"
variable = "local"
type = "ram_t2p"

[[directive]]
kind = "allocation"
location = "top"
limit = 1
"""
SQUARES = """
unsigned top(const unsigned a[4]) {
  unsigned local[4], total = 0;
  copy: for (int i = 0; i < 4; i++) local[i] = a[i];
  sum: for (int i = 0; i < 4; i++) total += local[i] * local[i];
  return total;
}
"""


def commands(tool):
    return [" ".join(words) for words in calls(tool)]


def runs(tool):
    return sum(words[0] in ("csynth_design", "synth_design") for words in calls(tool))


@pytest.mark.parametrize("program", ["vivado_hls", "vitis_hls", "vitis-run"])
def test_each_generation_takes_every_directive(tools, measure, own_kernel, program, tmp_path):
    tool = tools(program)
    figures = measure(own_kernel(SQUARES, EVERY_DIRECTIVE).point(clock_ns=8), tool=str(tool), export_ip=True)
    storage = ["set_directive_resource -core RAM_1P top a", "set_directive_resource -core RAM_T2P_BRAM top local"]
    if program != "vivado_hls":
        storage = [
            "set_directive_interface -mode ap_memory -storage_type ram_1p top a",
            "set_directive_bind_storage -type ram_t2p top local",
        ]
    assert commands(tool)[6:] == [
        "set_part xc7z020clg484-1",
        "create_clock -period 8",
        "set_clock_uncertainty 2.16",
        "config_compile -pipeline_loops 0",
        "set_directive_unroll top/copy",
        "set_directive_array_partition -type cyclic -factor 2 -dim 1 top a",
        *storage,
        "set_directive_allocation -limit 1 -type operation top mul",
        "set_directive_pipeline -off top/sum",
        "csim_design",
        "csynth_design",
        "cosim_design -rtl verilog",
        "export_design -rtl verilog -format ip_catalog",
    ]
    assert (figures.dsp, figures.extra["tool_uncertainty_ns"]) == (3, 2.16)
    assert (tmp_path / "point/project/solution/impl/ip/component.xml").exists()


def test_the_figures_are_those_of_a_whole_operation(measure, tmp_path):
    figures = measure()
    assert (figures.calls, figures.call_cycles, figures.cycles, figures.cycles_min) == (8, 20, 160, 160)
    assert (figures.ii, figures.lut, figures.period_ns, figures.power_w) == (4, 333, 6.5, None)
    assert (figures.cycles_source, figures.area_source, figures.checked) == ("cosimulation", "hls-estimate", True)
    assert "4 cycles an iteration" in (tmp_path / "point/explanation.txt").read_text()
    assert not (tmp_path / "point/project/solution/.autopilot").exists()


def test_a_missed_ii_is_ok_with_the_ii_reached(tools, measure, point, tmp_path):
    figures = measure(point(pipeline=True))
    assert "set_directive_pipeline -II 1 cios/row" in commands(tools())
    assert (figures.checked, figures.ii, figures.extra["tool_target_ii"]) == (True, 2, 1)
    assert "reached II 2" in figures.message
    assert figures.extra["estimate_call_cycles"] is None
    assert "II Violation" in (tmp_path / "point/explanation.txt").read_text()


@pytest.mark.parametrize(
    ("line", "explicit"),
    [
        ("#pragma HLS pipeline", "#pragma HLS pipeline II=1"),
        ("  # pragma hls PIPELINE rewind // II is 1", "  # pragma hls PIPELINE II=1 rewind // II is 1"),
        ("#pragma HLS pipeline ii = N", None),
        ("#pragma HLS pipeline off", None),
        ("// #pragma HLS pipeline", None),
    ],
)
def test_a_pragma_gets_an_explicit_ii(line, explicit):
    assert with_explicit_ii(f"{line}\nint II, off;") == f"{explicit or line}\nint II, off;"


def test_a_pragma_keeps_its_loop_pipelined(tools, measure, own_kernel, tmp_path):
    text = SQUARES.replace("total += local[i] * local[i];", "{\n#pragma HLS pipeline\ntotal += local[i]; }")
    assert measure(own_kernel(text, EVERY_DIRECTIVE).point()).extra["tool_target_ii"] == 1
    assert not any("-off" in each for each in commands(tools()))
    assert "pipeline II=1" in (tmp_path / "point/src/top.cpp").read_text()


def test_calls_of_different_lengths_are_added_up(measure, pretend, tmp_path):
    pretend({"latencies": "9 " * 7 + "30 " + "10 " * 8})
    figures = measure(settings={"operations": 2})
    assert (figures.call_cycles, figures.cycles, figures.cycles_min) == (31, 101, 88)

    folder, job = tmp_path / "point/project/solution", read_job(tmp_path / "point")
    synthesis, each_call = (
        solution.read_synthesis(folder / "syn/report"),
        folder / "sim/report/verilog/result.transaction.rpt",
    )
    with pytest.raises(WrongResult, match="not constant-time: from 88 to 101"):
        solution.read_figures(folder, synthesis, msgspec.structs.replace(job, constant_time=True))
    with pytest.raises(WrongResult, match="not constant-time: from 10 to 31"):  # Each call is an operation.
        solution.read_figures(folder, synthesis, msgspec.structs.replace(job, constant_time=True, calls=[]))
    each_call.write_text(each_call.read_text()[:-4])
    with pytest.raises(BuildError, match="has 15 of 16 calls"):
        solution.read_figures(folder, synthesis, job)
    each_call.unlink()
    untested = solution.read_figures(folder, synthesis, msgspec.structs.replace(job, constant_time=True))
    assert untested.constant_time is None
    figures = solution.read_figures(folder, synthesis, job)
    assert figures.cycles == 8 * 31 and "upper bound" in figures.message


@pytest.mark.parametrize(
    ("fault", "error", "line"),
    [
        ("licence", SetupError, "A valid license was not found.*XILINXD_LICENSE_FILE"),
        ("part", SetupError, "Part 'xc7z020clg484-1' is not installed.*installer"),
        ("y2k22", SetupError, "patch 76960"),
        ("compile", BuildError, "bench.cpp:3:1: error: unknown type name"),
        ("link", SetupError, "cannot build a program on this host.*cannot find crt1.o"),
        ("crash", BuildError, "status 139: Segmentation fault"),
        ("synthesis", BuildError, "Undefined function helper"),
        ("cosim", WrongResult, r"post check failed.*MISMATCH in call 3: t\[1\]"),
        ("quiet_cosim", WrongResult, "the status Fail"),
        ("no_report", BuildError, "wrote no csynth.xml"),
        ("no_cosim_report", BuildError, "wrote no cios_cosim.rpt"),
        ("no_ip", BuildError, "wrote no component.xml"),
        ("truncated", BuildError, "csynth.xml is truncated"),
        ("pipelines_anyway", BuildError, "pipelined the loop row, which this point leaves unpipelined"),
    ],
)
def test_a_fault_gives_its_error_and_its_line(measure, monkeypatch, fault, error, line, tmp_path):
    monkeypatch.setenv("STANDIN_FAULT", fault)
    with pytest.raises(error, match=line):
        measure(export_ip=True)
    assert "stand-in" in (tmp_path / "point/run_vitis_hls.log").read_text()


def test_a_missing_part_stops_vivado_hls_too(tools, measure, monkeypatch):
    monkeypatch.setenv("STANDIN_FAULT", "part")
    with pytest.raises(SetupError, match="is not installed"):
        measure(tool=str(tools("vivado_hls")))


def test_runs_that_collide_are_tried_again(measure, monkeypatch):
    monkeypatch.setenv("STANDIN_FAULT", "collision")
    assert measure().lut == 333


def test_an_install_that_does_not_start_says_why(tools):
    tool = tools()
    tool.write_text("#!/bin/sh\necho 'libtinfo.so.5: cannot open shared object file'\n")
    with pytest.raises(SetupError, match=r"names no version.*libtinfo"):
        load_backend("vitis", Options(str(tool))).versions()


def test_wrong_cpp_costs_no_run(tools, measure, point):
    good = point()
    kernel = msgspec.structs.replace(good.kernel, host_source=good.kernel.host_source.replace("return ", "return 1 + "))
    with pytest.raises(WrongResult, match="montmul"):
        measure(msgspec.structs.replace(good, kernel=kernel))
    assert not calls(tools())


def test_a_mended_parser_needs_no_run_but_a_damaged_report_does(tools, measure, monkeypatch):
    with monkeypatch.context() as faulty, pytest.raises(BuildError, match="truncated"):
        faulty.setenv("STANDIN_FAULT", "truncated")
        measure()
    assert runs(tools()) == 1
    with monkeypatch.context() as faulty, pytest.raises(ZeroDivisionError):
        faulty.setattr(solution, "main_loop", lambda _: 1 / 0)
        measure()
    assert runs(tools()) == 2
    assert (measure().lut, runs(tools())) == (333, 2)


def test_the_sweep_adds_its_own_tcl(tools, measure):
    settings = {
        "Uncertainty": "12.5 %",
        "cflags": "-DMINE",
        "cosim-options": "-trace_level all",
        "tcl": "foreach factor {2} {\n  set_directive_unroll -factor $factor cios/row\n}",
        "tcl_after": "export_design -format ip_catalog",
    }
    assert measure(settings=settings).extra["tool_uncertainty_ns"] == 1.25
    assert commands(tools())[2].endswith("-DMINE")
    assert commands(tools())[-5:] == [
        "set_directive_unroll -factor 2 cios/row",
        "csim_design",
        "csynth_design",
        "cosim_design -rtl verilog -trace_level all",
        "export_design -format ip_catalog",
    ]


@pytest.mark.parametrize(
    ("settings", "error", "line"),
    [
        ({"tcl": "config_nothing"}, SetupError, 'invalid command name "config_nothing"'),
        ({"tcl": "config_compile -fast"}, SetupError, "unknown option '-fast'"),
        ({"tcl": "create_clock -period 5"}, BuildError, "for a clock of 5 ns, not 10"),
        ({"uncertainty": 12.5}, InputError, "leaves nothing of the clock"),
        ({"uncertainty": "some"}, InputError, "a share such as"),
        ({"operations": 0}, InputError, "operations"),
        ({"tlc": ""}, InputError, "did you mean 'tcl'"),
    ],
)
def test_bad_settings_are_named(measure, settings, error, line):
    with pytest.raises(error, match=line):
        measure(settings=settings)


def test_the_tool_is_found_on_the_path_or_by_its_install(tools, monkeypatch):
    def versions(**options):
        return load_backend("vitis", Options(**options)).versions()

    with pytest.raises(SetupError, match=r"settings64\.sh.*--backend builtin"):
        versions()
    old, new = tools("vivado_hls", "Vivado/2018.3"), tools("vitis-run", "2025.1/Vitis")
    middle = tools("vitis_hls", "Vitis_HLS/2022.1")
    monkeypatch.setenv("PATH", f"{old.parent}:{new.parent}:/usr/bin:/bin")
    assert versions()["program"] == "vitis-run"
    assert versions(tool=str(old))["tool"] == versions(tool=str(old.parents[1]))["tool"] == "2018.3"
    with pytest.raises(SetupError, match="Vivado not found"):
        versions(implement=True)
    for hls, folder, version in [
        (old, "Vivado/2018.3", "2018.3"),
        (middle, "Vivado/2022.1", "2022.1"),
        (new, "2025.1/Vivado", "2025.1"),
    ]:
        tools("vivado", folder, version)
        assert versions(tool=str(hls), implement=True)["vivado"] == version
    with pytest.raises(SetupError, match="--tool: nowhere is none of"):
        versions(tool="nowhere")


@pytest.mark.parametrize("text", ["a b", "$x", "[exit 3]", '"', "{", "}\\", "a\nb;c", "#", "", "µ"])
def test_text_stays_text_in_tcl(tools, text, tmp_path):
    tools()  # Skips without tclsh.
    body = f"puts -nonewline {tcl.quote(text)}; puts -nonewline [lindex {tcl.files(text)} 0]"
    (tmp_path / "a.tcl").write_text(f"fconfigure stdout -encoding utf-8\nif 1 {{ {body} }}\n", encoding="utf-8")
    assert subprocess.check_output(["tclsh", "-encoding", "utf-8", "a.tcl"], encoding="utf-8") == text * 2


def test_odd_names_reach_the_tool_as_text(tools, own_kernel, tmp_path):
    name, flags = "a$b[exit 3]'.cpp", '-DNOTE="[exit] $x"'
    backend = load_backend("vitis", Options(str(tools()), settings={"cflags": flags}))
    folder = tmp_path / 'my $results [1] "x"'
    assert backend.measure(own_kernel(SQUARES, name=name).point(), folder).lut == 333
    assert calls(tools())[2] == ["add_files", f"{{src/{name}}}", "-cflags", f"-std=c++14 -Isrc {flags}"]


def test_routed_figures_stand_beside_the_estimates(tools, measure):
    vivado = tools("vivado")
    figures = measure(implement=True, settings={"vivado_tcl": "set_input_delay -clock ap_clk 1 y"})
    assert (figures.lut, figures.ff, figures.dsp, figures.bram) == (111, 222, 4, 3)
    assert (figures.area_source, figures.period_ns, figures.power_w) == ("vivado", 7.5, 0.125)
    estimates = {"estimate_lut": 333, "estimate_period_ns": 6.5, "estimate_source": "hls-estimate"}
    assert estimates.items() <= figures.extra.items()
    assert "set_output_delay -clock ap_clk -max -1.946 outputs" in commands(vivado)
    assert "set_input_delay -clock ap_clk 1 y" in commands(vivado)
    measure()
    assert runs(tools()) == 1


@pytest.mark.parametrize(
    ("fault", "error", "line"),
    [
        ("licence", SetupError, "license"),
        ("part", SetupError, "part could not be found"),
        ("place", BuildError, "more DSPs"),
        ("no_report", BuildError, "wrote no timing.rpt"),
        ("truncated", BuildError, "timing.rpt is truncated"),
    ],
)
def test_a_fault_of_vivado_never_leaves_estimates_as_routed(tools, measure, monkeypatch, fault, error, line):
    tools("vivado")
    measure()
    monkeypatch.setenv("STANDIN_FAULT", fault)
    with pytest.raises(error, match=line):
        measure(implement=True)


def test_a_missed_clock_is_ok_with_the_period_reached(tools, measure, monkeypatch):
    tools("vivado")
    monkeypatch.setenv("STANDIN_FAULT", "timing")
    figures = measure(implement=True)
    assert (figures.period_ns, figures.extra["tool_timing_met"]) == (11.25, False)


def test_the_builtin_backend_goes_through_vivado_too(tools, point, tmp_path):
    settings = {"vivado_tcl": "opt_design"}
    options = Options(vivado=str(tools("vivado")), implement=True, export_ip=True, settings=settings)
    figures = load_backend("builtin", options).measure(point(), tmp_path / "routed")
    plain = load_backend("builtin", Options(settings=settings)).measure(point(), tmp_path / "plain")
    assert (figures.lut, figures.area_source, figures.cycles) == (111, "vivado", plain.cycles)
    assert (figures.extra["estimate_lut"], figures.extra["estimate_source"]) == (plain.lut, "yosys")
    assert (tmp_path / "routed/ip/component.xml").exists()
    assert commands(tools("vivado")).count("opt_design") == 2
