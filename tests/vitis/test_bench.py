"""The emitted C++, compiled with g++ against AMD's own ap_int.h."""

import shlex
import subprocess
from pathlib import Path

import pytest

from montsweep.backends import Options, load_backend
from montsweep.kernel import load_kernel
from montsweep.kernel.folder import bundled_kernels
from tests.marks import slow

EXAMPLES = Path(__file__).parents[2] / "examples"
SMALL = {"operand_bits": 128}
LONG_RUNNING = {"affine", "ec_multiply", "ladder", "p256"}

EVERY_KIND_OF_ARGUMENT = """
#define AP_INT_MAX_W 1100
#include <ap_int.h>
#include <stdint.h>
typedef ap_int<45> Row[3];
static uint8_t count;
extern "C" long top(const Row a[2], ap_uint<1100>* wide, const short& b, bool flag, uint64_t (&out)[2], signed char c) {
  *wide = ~*wide;
  out[flag] = a[1][2] + b;
  return c - ++count;
}
"""


def emit(point, folder, **settings):
    load_backend("vitis", Options(settings=settings)).emit(point, folder)


def compile_as_scripted(folder, script, headers, *options):
    """With the files and flags of the script's own add_files."""
    added = [shlex.split(line) for line in (folder / script).read_text().splitlines() if "-cflags" in line]
    sources = [words[-3] for words in added if words[1] != "-tb" or "-fsyntax-only" not in options]
    done = subprocess.run(
        ["g++", *added[0][-1].split(), "-pedantic-errors", "-isystem", headers, *options, *sources],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[:3000]


def run_bench(folder):
    done = subprocess.run(["./a.out"], cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout


def check_bench(folder, headers):
    compile_as_scripted(folder, "run_vitis_hls.tcl", headers)
    status, output = run_bench(folder)
    assert status == 0 and output.endswith(" calls, 0 wrong values\n") and not output.startswith("0"), output

    vectors = (folder / "vectors.txt").read_text()
    *lines, last = vectors.splitlines()
    first, *others = last.split()
    (folder / "vectors.txt").write_text("\n".join([*lines, " ".join([f"{int(first, 16) ^ 1:x}", *others])]))
    status, output = run_bench(folder)
    assert status == 1 and output.startswith("MISMATCH in call") and "1 wrong values" in output


@pytest.mark.parametrize("name", [slow(name) if name in LONG_RUNNING else name for name in bundled_kernels()])
def test_a_bundled_kernel_passes_its_bench_and_fails_a_corrupted_one(name, amd_headers, tmp_path):
    kernel = load_kernel(name)
    knobs = {"offload": "point"} if name == "ec_add" else {}
    if size := kernel.knobs.get("operand_bits"):
        knobs |= {"operand_bits": min(size.choices)} if size.choices else SMALL
    emit(kernel.point(**knobs), tmp_path, operations=1 if kernel.operation == "scalar_mul" else 2)
    check_bench(tmp_path, amd_headers)
    compile_as_scripted(tmp_path, "run_vivado_hls.tcl", amd_headers, "-fsyntax-only")


def test_the_bench_declares_every_kind_of_argument_and_needs_all_its_vectors(own_kernel, amd_headers, tmp_path):
    emit(own_kernel(EVERY_KIND_OF_ARGUMENT).point(), tmp_path)
    check_bench(tmp_path, amd_headers)
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("\n".join(vectors.read_text().splitlines()[:-1]))
    assert run_bench(tmp_path) == (2, "BENCH FAULT: vectors.txt is missing or cut short\n")


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.iterdir()))
def test_an_example_is_cpp_11(name, amd_headers, tmp_path):
    emit(load_kernel(EXAMPLES / name).point(), tmp_path, operations=1)
    compile_as_scripted(tmp_path, "run_vivado_hls.tcl", amd_headers, "-fsyntax-only")
