"""`run`, `import` and `doctor`, as a user calls them."""

import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from montsweep.analysis import write_report
from montsweep.backends import Options, load_backend
from montsweep.check import check, record
from montsweep.cli import main
from montsweep.sim.simulation import Simulation
from montsweep.support.explanations import Explanations
from tests.standin import calls

FIXTURES = Path(__file__).parent / "fixtures"
SWEEP = '[space]\nkernel = "cios"\noperand_bits = 128\npipeline = [false, true]\n'
PLAIN, PIPELINED = "cios-b128", "cios-b128-pipe"


@pytest.fixture
def run(tools, tmp_path):
    (tmp_path / "small.toml").write_text(SWEEP)
    return lambda *more: main(["run", "small.toml", "--backend", "vitis", "-j1", "--no-report", *map(str, more)])


def table(folder):
    return pd.read_csv(Path(folder) / "points.csv", index_col="point")


def started(tool):
    return sum(words[0] == "open_project" for words in calls(tool))


def test_a_sweep_fills_the_table_resumes_and_is_read_again(tools, run, capsys):
    tool, out = tools(), Path("my results")
    tools("vivado")
    command = "--tool", tool, "--implement", "--out", out
    assert run(*command) == 0
    first = table(out)
    row = first.loc[PLAIN]
    assert (row.backend, row.tool_version, row.status, row.operation) == ("vitis", 2022.1, "ok", "montmul")
    assert (row.lut, row.estimate_lut, row.latency_us, row.energy_uj) == (111, 333, 1.6, 0.2)
    assert first.ii.to_dict() == {PLAIN: 4, PIPELINED: 2}

    assert main(["import", str(out)]) == 0
    assert table(out).equals(first)
    report = out / "points" / PLAIN / "routed/utilization.rpt"
    report.write_text(report.read_text().replace("111", "112"))
    assert main(["import", str(out)]) == run(*command) == 0
    assert (table(out).lut[PLAIN], started(tool)) == (112, 2)

    assert main(["explain", PIPELINED, "--results", str(out)]) == 0
    assert "pipelined: II 2, depth 5" in capsys.readouterr().out
    shutil.rmtree(out / "points")
    page = write_report(out).read_text()
    assert "pipelined: II 2, depth 5" in page and "(co-simulated by Vitis)" in page and "ns (routed)" in page


def test_no_licence_stops_the_sweep_at_once(tools, run, monkeypatch, capsys):
    Path("small.toml").write_text(SWEEP + "clock_ns = [5, 6, 7, 8]\n")
    assert run() == 1
    assert "Vitis HLS not found" in capsys.readouterr().err
    monkeypatch.setenv("STANDIN_FAULT", "licence")
    assert run("--tool", tools()) == 1
    assert "A valid license was not found" in capsys.readouterr().err
    assert started(tools()) <= 2 and table("results/small-vitis-2022.1").empty


@pytest.mark.parametrize(
    ("fault", "more", "status", "line"),
    [
        ("cosim", [], "wrong", "MISMATCH"),
        ("no_report", [], "failed", "wrote no"),
        ("hang", ["--timeout", 1], "timeout", "1 s"),
    ],
)
def test_a_failed_point_has_no_figures(tools, run, monkeypatch, fault, more, status, line, tmp_path):
    Path("small.toml").write_text(SWEEP.replace("[false, true]", "false"))
    monkeypatch.setenv("STANDIN_FAULT", fault)
    assert run("--tool", tools(), "--out", "out", *more) == 1
    for _ in ("as run", "as read again"):
        row = table("out").loc[PLAIN]
        assert row.status == status and line in row.message and str(tmp_path) not in row.message
        assert row[["cycles", "lut", "period_ns", "latency_us"]].isna().all()
        main(["import", "out"])


def test_emitted_folders_run_elsewhere_and_come_back(tools, run, tmp_path, capsys):
    out = Path("results/small-vitis-scripts-implemented")
    assert run("--emit-only", "--implement") == 0
    assert main(["import", str(out)]) == 2
    assert "none of the 2 points has been run" in capsys.readouterr().err
    assert not any(str(tmp_path) in path.read_text() for path in (out / "points").rglob("*.*") if path.is_file())

    away = shutil.move(out / "points" / PLAIN, tmp_path / "away")
    subprocess.run([tools("vivado_hls"), "-f", away / "run_vivado_hls.tcl"], check=True)
    assert main(["import", str(away), "--out", str(out)]) == 0
    row = table(out).loc[PLAIN]
    assert (row.status, row.cycles, row.area_source, row.tool_version) == ("ok", 160, "hls-estimate", 2018.3)
    assert row.message == "implement.tcl has not been run"

    subprocess.run([tools("vivado"), "-mode", "batch", "-source", "implement.tcl"], cwd=away, check=True)
    back = shutil.move(away, out / "points" / PLAIN)
    assert run("--emit-only", "--implement") == main(["import", str(out / "points")]) == 0
    assert table(out).area_source.to_dict() == {PLAIN: "vivado"}
    assert f"Not run yet: 1, such as {PIPELINED}" in capsys.readouterr().out

    # The reports of the earlier scripts are kept, but do not pass for those of the new ones.
    Path("small.toml").write_text(SWEEP + "[vitis]\nuncertainty = 1\n")
    assert (run("--emit-only", "--implement"), main(["import", str(out)])) == (0, 2)
    assert (back / "outdated-1/routed/power.rpt").exists()

    (back / "job.json").write_text('{"format": 2}')
    assert main(["import", str(out)]) == 2
    assert "upgrade montsweep" in capsys.readouterr().err


def test_any_project_is_imported(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    files = {
        "old/solution1/syn/report/demo_csynth.xml": "ranged_csynth.xml",
        "old/solution1/impl/report/verilog/demo_export.rpt": "demo_export.rpt",
        "old/solution1/.autopilot/db/demo_csynth.xml": "ranged_csynth.xml",
        "old/solution2/syn/report/demo_csynth.rpt": "demo_csynth.rpt",
        "=new one/hls/syn/report/csynth.xml": "submodule_csynth.xml",
        "=new one/hls/sim/report/demo_cosim.rpt": "cosim.rpt",
        "=new one/hls/impl/report/verilog/demo_export.rpt": "export_syn.rpt",
        "bad/wrong/syn/report/csynth.xml": "rolled_csynth.xml",
        "bad/wrong/sim/report/demo_cosim.rpt": "old_cosim.rpt",
        "bad/damaged/syn/report/csynth.xml": "lat.rpt",
    }
    for path, fixture in files.items():
        Path("lab", path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(FIXTURES / fixture, Path("lab", path))
    assert main(["import", "lab"]) == 1
    rows = table("results/lab-imported")
    assert "scheduled it" in Explanations(Path("results/lab-imported")).of("_new_one-hls", None)
    assert rows.status.to_dict() == {
        "_new_one-hls": "ok",
        "bad-damaged": "failed",
        "bad-wrong": "wrong",
        "old-solution1": "unchecked",
        "old-solution2": "unchecked",
    }
    new, old, unknown = (rows.loc[name] for name in ("_new_one-hls", "old-solution1", "old-solution2"))
    assert (new.cycles, new.ii, new.area_source, new.part, new.fits) == (20, 2, "hls-estimate", "xc7z020clg484-1", True)
    assert (old.cycles, old.cycles_min, old.cycles_source) == (251, 71, "hls-estimate")
    assert (old.lut, old.estimate_lut, old.area_source, old.timing_met) == (111, 333, "vivado", False)
    assert unknown[["cycles", "latency_us"]].isna().all()

    for place in ("lab/old", "lab/old/solution1", "lab/old/solution1/syn/report"):
        assert main(["import", place, "--out", "results/lab-imported"]) == 0
    assert table("results/lab-imported").equals(rows)
    for wrong in (["nowhere"], ["results"], ["lab/old/solution2/syn/report/demo_csynth.rpt"]):
        assert main(["import", *wrong]) == 2


def port_list(interface):
    """The <InterfaceSummary> that Vitis would write for these ports."""
    ports = []
    for argument in interface.arguments:
        name, width = argument.parameter.name, argument.parameter.width
        ports += [(wire.input, name, "ap_none", "in", width) for wire in argument.wires]
        for port in (port for ram in argument.rams for port in ram.ports):
            signals = {port.address: port.address_width, port.ce: 1, port.we: 1, port.d: width, port.q: width}
            ports += [(s, name, "ap_memory", "in" if s == port.q else "out", bits) for s, bits in signals.items() if s]
    tags = "name", "Object", "IOProtocol", "Dir", "Bits"
    entries = ("".join(f"<{tag}>{value}</{tag}>" for tag, value in zip(tags, port, strict=True)) for port in ports)
    return f"<InterfaceSummary>{''.join(f'<RtlPorts>{each}</RtlPorts>' for each in entries)}</InterfaceSummary>"


@pytest.fixture
def working_design(point, pretend):
    """The stand-in hands out the builtin compiler's Verilog."""
    hardware = load_backend("builtin").build(point())
    latency = check(point(), Simulation(hardware), hardware.interface.parameters).call_cycles - 1
    latencies = f"{latency} " * sum(map(len, record(point())))
    pretend({**hardware.verilog, "ports.xml": port_list(hardware.interface), "latencies": latencies})
    return hardware


def test_the_hardware_for_an_overlay_has_its_ports_described(tools, point, working_design):
    hardware = load_backend("vitis", Options(str(tools()))).build(point())
    assert (hardware.verilog, hardware.interface) == (working_design.verilog, working_design.interface)


def test_a_swept_point_becomes_an_overlay_that_passes_its_selftest(tools, run, working_design, capsys):
    tool = str(tools())
    assert run("--tool", tool) == main(["overlay", PLAIN, "--tool", tool, "--no-build"]) == 0
    assert main(["selftest", f"overlays/{PLAIN}", "--simulate"]) == 0
    assert "as in the sweep" in capsys.readouterr().out


def test_doctor_takes_a_point_through_every_stage(tools, working_design, pretend, monkeypatch, capsys):
    def doctor(*more):
        return main(["doctor", "--vitis", "--tool", str(tools()), *more]), capsys.readouterr().out

    tools("vivado")
    status, output = doctor()
    assert (status, output.count(" ok ")) == (0, 7), output
    assert all(
        Path("vitis-trial", name).exists() for name in ("run_vitis_hls.tcl", "run_vitis_hls.log", "implement.log")
    )

    with monkeypatch.context() as unpatched:
        unpatched.setenv("STANDIN_FAULT", "y2k22")
        status, output = doctor("--export-ip")
    assert (status, output.count(" ok ")) == (1, 7) and "patch 76960" in output
    assert doctor("--export-ip")[0] == 0

    pretend({"latencies": "19"})
    status, output = doctor()
    assert status == 1 and "and co-simulation 160" in output

    Path("mend.toml").write_text(SWEEP + '[vitis]\ntcl = "config_nothing"\n')
    status, output = doctor("--sweep", "mend.toml")
    assert status == 1 and 'HLS run     FAILED  invalid command name "config_nothing"' in output
    assert output.count("skipped") == 4
    assert doctor("--out", ".")[0] == 2


def test_the_front_of_another_run_is_confirmed_on_a_cluster(tools, run):
    distributed = pytest.importorskip("distributed")
    Path("small.toml").write_text(SWEEP.replace("pipeline = [false, true]", "clock_ns = [10, 20]"))
    assert run("--tool", tools(), "--out", "screen") == 0
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0", "local_directory": "dask"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **local) as cluster:
        more = "--front-of", "screen", "--margin", 0, "--scheduler", cluster.scheduler_address
        assert run("--tool", tools("vitis-run"), "--out", "confirmed", *more) == 0
    assert list(table("confirmed").latency_us) == [1.6]
    assert started(tools("vitis-run")) == 1
