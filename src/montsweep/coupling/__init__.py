"""A kernel beside a RISC-V core, with firmware in C: the points that have the knob `coupling`.

docs/reference/coupling.md describes the system.
"""

import importlib.util
from pathlib import Path

from montsweep.backends import Backend, Figures
from montsweep.errors import SetupError
from montsweep.kernel import Point

_PACKAGES = ("pythondata_cpu_vexriscv", "elftools")


def require_core() -> None:
    if not all(map(importlib.util.find_spec, _PACKAGES)):
        raise SetupError("the knob `coupling` needs a RISC-V core: pip install 'montsweep[riscv]'")


def measure(backend: Backend, point: Point, folder: Path) -> Figures:
    """As `backend.measure`, for a point with a processor or without."""
    if not point.coupling:
        return backend.measure(point, folder)
    require_core()
    from montsweep.coupling.figures import measure_system

    return measure_system(backend, point, folder)
