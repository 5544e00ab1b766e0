import json
import random
import shutil
import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from montsweep.backends import load_backend
from montsweep.backends.builtin import Builtin
from montsweep.board import BoardError, load
from montsweep.board import _zynq as zynq
from montsweep.check import check
from montsweep.errors import InputError, SetupError
from montsweep.kernel import load_kernel
from montsweep.operations.arithmetic import _power
from montsweep.overlay import _simulated as simulated
from montsweep.overlay import write_overlay
from montsweep.overlay._folder import load_board
from tests.board.designs import overlay

N = 2**256 - 189


@pytest.fixture
def pynq_device():
    return pytest.importorskip("montsweep.overlay._pynq_device", reason="pynq is not installed", exc_type=ImportError)


@pytest.fixture
def board(pynq_device):
    return pynq_device.SimulatedZynq(load_board("zedboard"))


@pytest.fixture
def built(pynq_device, tmp_path):
    """Copies an overlay, as if Vivado had built it: or had built `bitstream_of`."""

    def copy(folder, bitstream_of=None):
        target = shutil.copytree(folder, tmp_path / f"built {folder.name}", dirs_exist_ok=True)
        with pynq_device.stand_in_build(bitstream_of or folder) as build:
            return shutil.copytree(build, target, dirs_exist_ok=True)

    return copy


ROWS = [
    *(
        (kernel, word_bits, ports)
        for kernel in ("cios", "fios", "two_row")
        for word_bits in (8, 16, 32)
        for ports in (2, 3, 4, "unconstrained")
        if (kernel, ports) != ("fios", 2)
    ),
    ("cios", 17, "unconstrained"),
    ("two_row", 64, 3),
]


@pytest.mark.parametrize(("kernel", "word_bits", "ports"), ROWS)
def test_row_kernels_through_pynq(kernel, word_bits, ports, board, built, tmp_path):
    point = load_kernel(kernel).point(operand_bits=96, word_bits=word_bits, ports=ports, pipeline=word_bits != 16)
    acc = load(built(write_overlay(point, Builtin(closes_timing=False).build(point), tmp_path / "row")), device=board)
    table = check(point, acc, acc.parameters)

    a, b, n = 3**59, 5**40, 2**96 - 17
    transfers, words, cycles = board.words.transfers, acc.bus_words, acc.cycles
    assert acc.montmul(a, b, n) == a * b * pow(acc.R, -1, n) % n
    assert board.words.transfers - transfers == acc.bus_words - words == table.bus_words
    assert acc.cycles - cycles == table.cycles
    assert acc.modexp(a, 65537, n) == pow(a, 65537, n)


def test_the_row_that_the_thesis_read_from_a_real_zedboard(board, built, tmp_path):
    """Ramesh's Figure 4.17."""
    acc = load(built(overlay(tmp_path / "row", "two_row", operand_bits=1024, pipeline=True)), device=board)
    t = acc.run(x=range(0x1789FFFF, 0x1789FFFF + 32), y0=0x23F80001, y1=0x23F80002)["t"]
    assert t[:3] + t[-3:] == [0xF391FFFF, 0x25F4ABAD, 0x71335761, 0x6CC157A4, 0x034EABB4, 0]


@pytest.mark.parametrize("n", [1, 3, 2**61 - 1, N])
def test_arithmetic_built_from_the_product(row_overlay, n):
    acc, x = load(row_overlay, simulate=True), 7**90 % n
    for e in (0, 1, 2, 2**40, 3**100):
        assert acc.modexp(x, e, n) == pow(x, e, n)
    assert acc.modexp(0, 5, n) == 0
    assert acc.modmul(x, n - 1, n) == -x % n
    assert acc.modexp(np.int64(2 % n), np.uint8(9), n) == 512 % n


def test_the_sliding_window_is_right_and_short():
    rng, products = random.Random(1), []
    for e in [*range(1, 40), *(rng.getrandbits(bits) | 1 << bits for bits in range(20, 300, 7))]:
        assert _power(int.__add__, 1, e) == e
    for e, most in ((65537, 17), (2**1024 - 1, 1240)):
        products.clear()
        _power(lambda a, b: products.append(a) or a + b, 1, e)
        assert len(products) <= most


def test_a_kernel_of_plain_products(tmp_path):
    (tmp_path / "f.cpp").write_text(
        "unsigned char f(unsigned char a, unsigned char b, unsigned char n) { return a * b % n; }"
    )
    (tmp_path / "host.py").write_text(
        "class Host:\n"
        "    limit = 256\n"
        "    def __init__(self, device, knobs): self.device = device\n"
        "    def modmul(self, a, b, n): self.device.call(a=a, b=b, n=n); return self.device.read('return')[0]\n"
    )
    (tmp_path / "kernel.toml").write_text('format = 1\ntop = "f"\noperation = "modmul"\n')
    acc = load(overlay(tmp_path / "overlay", tmp_path), simulate=True)
    assert (acc.modmul(200, 100, 251), acc.modexp(6, 77, 251), acc.R) == (200 * 100 % 251, pow(6, 77, 251), None)
    with pytest.raises(InputError, match="computes modmul, and no montmul"):
        acc.montmul(1, 2, 3)


def test_a_users_kernel_that_keeps_state_and_writes_through_two_ports(tmp_path):
    (tmp_path / "f.cpp").write_text("""
        int f(short x[2][4], int* count) {
        #pragma HLS interface ap_memory port=x storage_type=ram_t2p
          static int calls;
          for (int i = 0; i < 4; i++) {
        #pragma HLS pipeline
            x[0][i] = i - calls, x[1][i] = *count;
          }
          *count += 1;
          return --calls;
        }""")
    (tmp_path / "kernel.toml").write_text('format = 1\ntop = "f"\n')
    point = load_kernel(tmp_path).point()
    hardware = load_backend().build(point)
    assert all(port.we for port in hardware.interface.arguments[0].rams[0].ports[:2]) and hardware.ii == 1
    acc = load(write_overlay(point, hardware, tmp_path / "overlay"), simulate=True)
    assert acc.run(count=-7) == {"x": [0, 1, 2, 3, -7, -7, -7, -7], "count": -6, "return": -1}
    assert acc.run() == {"x": [1, 2, 3, 4, -6, -6, -6, -6], "count": -5, "return": -2}


def test_a_plain_function(zoo):
    acc = load(zoo, simulate=True)
    arguments = {
        "bytes": np.arange(1, 8),
        "shorts": [-5],
        "wide": [0, 2**69],
        "big": 3,
        "cells": [[0, 1], [0, 0], [9, 0]],
    }
    assert acc.run(**arguments, spin=7) == {
        "shorts": [-5, 0, 0, 0, -11],
        "wide": [0, 2**69, 2**69 + 3],
        "cells": [0, 10, 0, 0, 9, 0],
        "return": 0x2200,
    }
    assert (acc.calls, acc.cycles, acc.fabric_us) == (1, 10, 0.1)
    assert not hasattr(acc, "scalar_mul")


BAD_CALLS = {
    "must be odd": [("montmul", 1, 1, 10), ("modexp", 1, 0, 10), ("modmul", 0, 0, 0)],
    "negative": [("montmul", -1, 1, N), ("modexp", -1, 1, N), ("modexp", 2, -1, N), ("modexp", 1, 1, -7)],
    "too large": [("montmul", 1, N, N), ("modexp", N, 0, N), ("modexp", 1, 3, 2**256 + 1), ("modmul", N, 1, N)],
    "integer": [("montmul", 1.0, 1, N), ("modexp", 2, "3", N), ("write", "x", [0.5])],
    "holds values from": [("write", "x", [1, 2**32]), ("write", "x", [-1])],
    "has 8 elements": [("write", "x", [0] * 9), ("read", "x", -1), ("read", "x", 9), ("read", "x", 4, 5)],
    "no argument": [("read", "z")],
}


def test_bad_operands_are_refused_before_the_bus_is_touched(row_overlay, board, built):
    acc = load(built(row_overlay), device=board)
    transfers = board.words.transfers
    for message, calls in BAD_CALLS.items():
        for name, *operands in calls:
            with pytest.raises(InputError, match=message):
                getattr(acc, name)(*operands)
    with pytest.raises(InputError, match="y1 holds"):
        acc.call(y0=1, y1=-1)
    assert board.words.transfers == transfers


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("overlay.hwh", None, r"overlay\.hwh is missing"),
        ("overlay.bit", None, r"overlay\.bit is missing"),
        ("overlay.bit", lambda text: "design_1_wrapper;UserID=0XFFFFFFFF", r"was not built by build\.tcl"),
        ("host.py", None, r"host\.py is missing"),
        ("manifest.json", None, "is not an overlay"),
        ("manifest.json", lambda text: json.dumps({"format": 2}), "newer montsweep"),
        ("manifest.json", lambda text: text[:99], "damaged"),
        ("manifest.json", lambda text: text.replace('"montmul"', '"pairing"'), "unknown operation 'pairing'"),
        ("overlay.hwh", lambda text: text.replace("accelerator", "fir_0"), "from another design"),
        ("overlay.hwh", lambda text: text[:99], r"could not read .*overlay\.hwh"),
    ],
)
def test_a_bad_folder_is_refused_before_the_fabric_is_programmed(row_overlay, board, built, name, change, message):
    path = built(row_overlay) / name
    path.write_text(change(path.read_text())) if change else path.unlink()
    with pytest.raises(InputError, match=message):
        load(path.parent, device=board)
    assert not hasattr(board, "words")


def test_a_failing_xclbinutil_is_named(row_overlay, board, built, monkeypatch, tmp_path):
    from pynq.pl_server import embedded_device

    (tool := tmp_path / "xclbinutil").write_text("#!/bin/sh\necho no XRT here\nexit 1\n")
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(board, "get_bitfile_metadata", lambda *_, **__: embedded_device._create_xclbin({}))
    with pytest.raises(SetupError, match=r"xclbinutil.*no XRT here"):
        load(built(row_overlay), device=board)


def test_a_wrong_bitstream_is_noticed(row_overlay, zoo, board, built):
    with pytest.raises(BoardError, match="was not built from this folder"):
        load(built(row_overlay, bitstream_of=zoo), device=board)


def test_a_bitstream_replaced_by_this_process_is_noticed_at_once(row_overlay, zoo, board, built):
    old, new = load(built(row_overlay), device=board), load(built(zoo), device=board)
    transfers = board.words.transfers
    with pytest.raises(BoardError, match="programmed again"):
        old.montmul(1, 2, 3)
    assert board.words.transfers == transfers
    assert new.call() == 3


def test_a_bitstream_replaced_by_another_process_is_noticed_in_the_next_call(row_overlay, board, built):
    acc = load(built(row_overlay), device=board)
    board.words = simulated.SimulatedWords(row_overlay)  # even the same design has lost its operands
    for attempt in (lambda: acc.montmul(1, 2, 3), lambda: acc.read("t")):
        with pytest.raises(BoardError, match="programmed again"):
            attempt()


def test_a_kernel_that_hangs_is_given_up_and_reset(zoo):
    acc = load(zoo, simulate=True, timeout_s=0.05)
    with pytest.raises(BoardError, match=r"did not finish in 0\.05 s"):
        acc.call(big=0xDEAD)
    assert acc.call(big=1, spin=4) == 7


def test_time_is_true_although_pynq_misreads_the_zedboards_clock(row_overlay, board, built):
    import pynq

    acc = load(built(row_overlay), device=board)
    acc.montmul(1, 2, 3)
    assert (pynq.Clocks.fclk0_mhz, acc.clock_ns, acc.fabric_us) == (150, 10, pytest.approx(acc.cycles / 100))


@pytest.mark.parametrize(("io_pll_mhz", "divisor", "clock_ns"), [(1600, 16, 10), (1333.3, 14, 10.5), (1000, 10, 10)])
def test_the_clock_is_never_faster_than_was_checked(io_pll_mhz, divisor, clock_ns):
    zedboard = load_board("zedboard")
    slcr = simulated.booted_slcr(replace(zedboard, io_pll_mhz=io_pll_mhz))
    assert zynq.set_clock(slcr, zedboard, 10) == clock_ns
    assert slcr[zynq.FCLK0_AT] == 1 << 20 | divisor << 8


def test_a_clock_that_cannot_be_set_is_not_reported():
    class Locked(dict):
        def __setitem__(self, at, value):
            pass

    zedboard = load_board("zedboard")
    with pytest.raises(BoardError, match="cannot be set"):
        zynq.set_clock(Locked(enumerate(simulated.booted_slcr(zedboard))), zedboard, 10)


@pytest.mark.parametrize(("real", "assumed"), [("zedboard", "pynq-z2"), ("pynq-z2", "zedboard")])
def test_the_wrong_board_is_noticed(real, assumed):
    with pytest.raises(BoardError, match=f"this is not a {assumed}"):
        zynq.set_clock(simulated.booted_slcr(load_board(real)), load_board(assumed), 10)


def run_python(program, *arguments):
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_simulated_board_needs_no_pynq(row_overlay):
    program = """
import importlib.metadata, sys
installed = importlib.metadata.distributions
importlib.metadata.distributions = lambda **which: (each for each in installed(**which) if each.name != "pynq")
sys.modules["pynq"] = None
from montsweep.board import load
assert load(sys.argv[1], simulate=True).modexp(2, 10, 1001) == 23
"""
    run_python(program, row_overlay)


def test_the_driver_imports_only_what_a_pynq_image_has():
    program = """
import ast, importlib, pathlib, pkgutil, sys
import numpy
before = set(sys.modules)
import montsweep.board, montsweep.cli.file, montsweep.cli.selftest
for module in pkgutil.iter_modules(montsweep.board.__path__):
    importlib.import_module(f"montsweep.board.{module.name}")
montsweep.operations.operation_names()
new = set(sys.modules) - before
assert {name.split(".")[0] for name in new} <= {"montsweep", "numpy", *sys.stdlib_module_names} - {"tomllib"}, new
for name in (name for name in new if name.startswith("montsweep")):
    ast.parse(pathlib.Path(sys.modules[name].__file__).read_text(), feature_version=(3, 10))
"""
    run_python(program)


def test_a_board_installs_no_dependency():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert "3.10.4" in SpecifierSet(project["requires-python"])
    board = {"platform_machine": "armv7l", "python_version": "3.10"}
    needs = map(Requirement, project["dependencies"])
    assert [each.name for each in needs if not each.marker or each.marker.evaluate(board)] == []
