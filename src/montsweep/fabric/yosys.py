"""Runs Yosys, always in a child process: an error inside it ends the interpreter."""

import functools
import importlib.metadata
import importlib.util
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from montsweep.errors import BuildError
from montsweep.support.bundled import package_folder
from montsweep.support.machine import require_not_killed

_COMPLAINT = re.compile(r"ERROR|^\w+Error")
_CHILD = """
import signal, sys
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # Python ignores it, and Yosys would go on with half a file.
sys.path.append(sys.argv[1])
from pyosys import libyosys
design, Y = libyosys.Design(), libyosys.IdString("\\\\Y")

def holds(condition):
    cells, text = design.top_module().selected_cells(), condition.removeprefix("much ")
    if text == condition:
        return any(text in cell.type.str() for cell in cells)
    outputs = [(cell.type.str(), cell.getPort(Y).size()) for cell in cells if cell.hasPort(Y)]
    return 3 * sum(bits for kind, bits in outputs if text in kind) > sum(bits for _, bits in outputs)

for line in open(sys.argv[2], encoding="utf-8"):
    command, _, condition = line.strip().partition("  # if ")
    if not condition or holds(condition):
        libyosys.run_pass(command, design)
"""


@functools.cache
def tool_versions() -> dict[str, str]:
    return {name: importlib.metadata.version(name) for name in ("pyosys", "ziglang")}


def write_sources(verilog: Mapping[str, str], folder: Path) -> str:
    """Writes a design's files into `folder`. Returns the Yosys command that reads them from there."""
    for name, text in verilog.items():
        if Path(name).name != name or not name.isprintable() or '"' in name:
            raise BuildError(f"{name!r} cannot name a file of a design: use a plain file name")
        (folder / name).write_text(text, encoding="utf-8")
    return "read_verilog " + " ".join(f'"./{name}"' for name in sorted(verilog) if name.endswith((".v", ".sv")))


def run_yosys(script: str, folder: Path, name: str) -> None:
    """Runs `script` in `folder`, and leaves NAME.ys and NAME.log there.

    A line that ends in `  # if TEXT` is skipped unless the type of some cell holds that text. With
    `  # if much TEXT`, such cells must make over a third of the bits that all logic and arithmetic makes.
    """
    (folder / f"{name}.ys").write_text(script, encoding="utf-8")
    log = folder / f"{name}.log"
    command = [sys.executable, "-I", "-S", "-c", _CHILD, str(package_folder("pyosys").parent), f"{name}.ys"]
    with log.open("wb") as output:
        status = subprocess.run(command, cwd=folder, stdout=output, stderr=subprocess.STDOUT).returncode
    require_not_killed("Yosys", status)
    if status:
        errors = [line for line in log.read_text(errors="replace").splitlines() if _COMPLAINT.search(line)]
        raise BuildError(f"Yosys failed: {errors[0] if errors else f'exit status {status}'}")
