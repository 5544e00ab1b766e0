"""Several kernels in one overlay."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from montsweep.board import load, rsa
from montsweep.board._manifest import read_manifests
from montsweep.board._selftest import selftest
from montsweep.cli import main
from montsweep.errors import InputError
from montsweep.kernel import load_kernel
from montsweep.overlay import _area, _folder
from montsweep.overlay._folder import Member
from montsweep.overlay._programs import build_program
from montsweep.overlay._wrapper import TOP
from tests.board.designs import ZOO, member, several, zoo_hardware
from tests.driver.programs import STRICT, output
from tests.ports.designs import STREAMS, hardware

ROOT = Path(__file__).parents[2]


def the_zoo():
    return Member(load_kernel(ZOO).point(), zoo_hardware(), {})


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    """Two points of one kernel have modules of one name, and the zoo has a data file."""
    members = [member("fios", operand_bits=64), member("fios", operand_bits=128, word_bits=16), the_zoo()]
    return several(tmp_path_factory.mktemp("three") / "overlay", members)


@pytest.fixture(scope="module")
def program(three):
    build_program(three, [Path(__file__).with_name("several.c"), *STRICT], three.with_name("several"), simulate=True)
    return three.with_name("several")


def test_each_has_its_own_range_and_passes_its_selftest(three):
    listed = json.loads((three / "manifest.json").read_text())["kernels"]
    assert [each["offsets"]["base_address"] for each in listed] == [0x40000000, 0x40010000, 0x40020000]
    assert "set address_range 0x40000" in (three / "settings.tcl").read_text()
    assert [row["point"] for row in selftest(three, simulate=True)] == ["fios-b64", "fios-b128-w16", "zoo"]


def test_an_operation_goes_to_a_kernel_that_takes_it(three):
    with load(three, simulate=True) as acc:
        small, large, zoo = acc.kernels.values()
        n = 2**127 - 1
        assert acc is small and acc.montmul(3, 5, n) * 2**128 % n == 15 and (small.calls, large.calls) == (0, 8)
        assert rsa.is_probable_prime(zoo, 2**61 - 1, rounds=1) and small.calls > 0
        with pytest.raises(InputError, match="too large"):
            acc.montmul(3, 5, 2**200 + 1)
        zoo.write("cells", [1, 2, 3])
        assert acc._fabric.words[0x30000 // 4] == 0  # No kernel is there, and the bus does not hang.
    assert acc._fabric.words[0x20000 // 4 + zoo._layout.windows["cells"].base] == 0


def test_one_c_driver_serves_them_all(program):
    assert output(program).split() == ["20", "43", "42", "0"]


@pytest.mark.parametrize("next_is_c", [False, True])
def test_what_a_dead_process_left_in_another_kernel_is_wiped(three, program, next_is_c, tmp_path, monkeypatch):
    monkeypatch.setenv("MONTSWEEP_BOARD", str(tmp_path / "board"))
    acc = load(three, simulate=True)
    acc.kernels["fios_b128_w16"].write("x", [7])
    output(program, "die")
    output(program) if next_is_c else acc.montmul(1, 1, 3)
    assert acc.kernels["zoo"].read("cells")[1] == 42 * next_is_c
    if next_is_c:
        acc.kernels["fios_b128_w16"].write("x", [7])
        output(program, "die"), output(program, "die")
    assert acc._fabric.words[0x10000 // 4 + acc.kernels["fios_b128_w16"]._layout.windows["x"].base] == 0


def test_other_tools_take_the_verilog(tmp_path):
    verilator = shutil.which("verilator") or pytest.skip("Verilator is not installed")
    runners = pytest.importorskip("cocotb_tools.runner", reason="cocotb is not installed")
    rtl = several(tmp_path / "overlay", [the_zoo(), member("fios", operand_bits=64)]) / "rtl"
    subprocess.run([verilator, "--lint-only", "--top-module", TOP, *sorted(rtl.glob("*.v"))], cwd=rtl, check=True)
    runner = runners.get_runner("icarus")
    runner.build(sources=sorted(rtl.glob("*.v")), hdl_toplevel=TOP, build_dir=tmp_path / "build")
    results = runner.test(test_module="tests.board.axi_bench", hdl_toplevel=TOP, test_dir=rtl, test_filter="storage")
    assert runners.get_results(results) == (3, 0)


def test_a_kernel_may_have_the_name_of_a_wrappers_port(tmp_path):
    members = []
    for name in ("data", "fetch"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "kernel.toml").write_text(f'top = "{name}"')
        (tmp_path / name / "f.cpp").write_text(f"char {name}(char x[2]) {{ return x[0] + {len(name)}; }}")
        members.append(member(tmp_path / name))
    kernels = load(several(tmp_path / "overlay", members), simulate=True).kernels
    assert [kernels[name].run(x=[1, 0])["return"] for name in ("data", "fetch")] == [5, 6]


def test_writing_again_takes_out_the_old_kernels_and_nothing_of_the_users(three, tmp_path):
    folder = shutil.copytree(three, tmp_path / "overlay")
    (folder / "kernels/mine.cpp").write_text("// my work")
    for _ in range(2):
        several(folder, [the_zoo()])
        assert [path.name for path in (folder / "kernels").iterdir()] == ["mine.cpp"]


def test_kernels_that_reach_into_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(_folder, "_host_files", lambda point: {})  # They need a slow native build.
    points = [load_kernel(ZOO).point(clock_ns=ns) for ns in (10, 12)]
    folder = several(tmp_path, [Member(point, hardware(STREAMS), {}) for point in points])
    assert read_manifests(folder)[0].clock_ns == 12 and (folder / "settings.tcl").read_text().count("masters") == 10
    for k, acc in enumerate(load(folder, simulate=True).kernels.values()):
        assert acc.run(**{"in": [20, 7, 30 | 1 << 10], "k": k})["out"] == [20 - k, 30 - k]


def test_the_wrappers_count_and_the_kernels_are_left_out_of_them(tmp_path):
    small = [member("cios", operand_bits=64, word_bits=bits) for bits in (16, 32)]
    verilog = {path.name: path.read_text() for path in (several(tmp_path, small) / "rtl").iterdir()}
    wrappers = _area.of_wrappers(verilog, [each.hardware for each in small])
    assert wrappers["dsp"] == 0 and 300 < wrappers["lut"] < 1500
    with pytest.raises(InputError, match="more LUT than xc7z020"):
        _area.table({"kernels": dict.fromkeys(wrappers, 0) | {"lut": 53_000}, "wrappers": wrappers}, "zedboard")


@pytest.mark.parametrize(
    ("points", "message"),
    [
        (["p256", "rsa_private"], "more DSP than xc7z020"),
        (["aes", "aes"], "aes is given twice"),
        (["ec_add-none"], "no hardware"),
    ],
)
def test_what_cannot_be_an_overlay_is_refused_before_it_is_built(points, message, tmp_path, capsys):
    assert main(["overlay", *points, "--results", str(ROOT / "results"), "--out", str(tmp_path / "new")]) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "new").exists()
