"""`montsweep doctor`, and `montsweep doctor --vitis`."""

import argparse
import importlib.metadata
import platform
import shutil
from collections.abc import Callable

from montsweep.amd.vivado.tool import find_vivado
from montsweep.backends import Options, load_backend
from montsweep.cli import vitis_trial
from montsweep.errors import MontsweepError
from montsweep.model.design import Design
from montsweep.overlay._provider import find_headers
from montsweep.support.cache import cache_root, require_writable

_EXTRAS = {"dask": "dask", "jupyterlab": "lab", "pynq": "pynq", "pythondata-cpu-vexriscv": "riscv"}
"""Optional packages, and the extra of montsweep that brings each."""
_TRIAL = Design("add", {"add.cpp": "int add(int a, int b) { return a + b; }"}, ("add.cpp",))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tool", metavar="PATH", help="the Vitis HLS program or install to use (default: the PATH's)")
    vitis_trial.add_arguments(parser)


def _try_builtin() -> str:
    from montsweep.fabric.synthesise import synthesise
    from montsweep.hls.compiler import compile_design
    from montsweep.sim.simulation import Simulation

    hardware = compile_design(_TRIAL)
    device = Simulation(hardware)
    device.call(a=2, b=3)
    if device.read("return") != [5]:
        raise MontsweepError(f"a simulated 2 + 3 gave {device.read('return')[0]}")
    return f"compiled, simulated and synthesised an adder ({synthesise(hardware).lut} LUT)"


def _try_cache() -> str:
    require_writable()
    return f"{cache_root()}, {shutil.disk_usage(cache_root()).free / 1e9:.0f} GB free"


def _package(name: str, extra: str = "") -> Callable[[], str]:
    def version() -> str:
        try:
            return importlib.metadata.version(name)
        except importlib.metadata.PackageNotFoundError:
            raise MontsweepError(f"pip install 'montsweep[{extra}]'" if extra else f"pip install {name}") from None

    return version


def _report(title: str, probes: dict[str, Callable[[], str]], absent: str) -> bool:
    print(title)
    well = True
    for name, probe in probes.items():
        try:
            state, text = "ok", probe()
        except (MontsweepError, OSError, ImportError) as error:
            state, text, well = absent, str(error), False
        print(f"  {state:8}{name:16} {text}", flush=True)
    return well


def main(args: argparse.Namespace) -> int:
    """Returns 1 if the builtin backend does not work. What is optional counts only when it is asked for."""
    print(f"montsweep {_package('montsweep')()} on Python {platform.python_version()}, {platform.platform()}\n")
    if args.vitis:
        return vitis_trial.main(args)
    needed = {
        "clang (ziglang)": _package("ziglang"),
        "LLVM (llvmlite)": _package("llvmlite"),
        "Yosys (pyosys)": _package("pyosys"),
        "cache": _try_cache,
        "trial": _try_builtin,
    }
    optional = {
        "Vitis HLS": lambda: load_backend("vitis", Options(tool=args.tool)).versions()["tool"],
        "Vivado": lambda: find_vivado(args.vivado).version,
        "OpenSSL headers": lambda: "{1}, in {0}".format(*find_headers()),
        **{name: _package(name, extra) for name, extra in _EXTRAS.items()},
    }
    well = _report("The builtin backend", needed, "FAILED")
    _report("\nOptional", optional, "absent")
    return 0 if well else 1
