"""sweep.json: what a table was made from, and with which tools."""

import base64
import os
from pathlib import Path
from typing import Any

from msgspec import Struct

from montsweep.backends import Options
from montsweep.kernel import Kernel, Point, load_kernel
from montsweep.model.parts import load_part
from montsweep.support.bundled import bundled
from montsweep.support.cache import code_hash, digest

FORMAT = 1
SYSTEM_CODE = ("coupling", "overlay.driver", "overlay.verilog", "overlay._driver_files", "overlay._wrapper")
"""What a point with a processor depends on, beyond its backend."""


class KernelSource(Struct, frozen=True):
    place: str
    """A bundled kernel's name, or a path from the results folder."""
    digest: str

    @staticmethod
    def of(kernel: Kernel, results: Path) -> "KernelSource":
        folder = Path(kernel.folder)
        if folder.parent == bundled("kernels").resolve():
            return KernelSource(folder.name, kernel.digest)
        return KernelSource("./" + os.path.relpath(folder, results.resolve()), kernel.digest)

    def load(self, results: Path) -> Kernel:
        start = results.resolve() if "/" in self.place else bundled("kernels")
        return load_kernel((start / self.place).resolve())


class Metadata(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    name: str
    backend: str
    options: Options = Options()
    versions: dict[str, str] = {}
    kernels: dict[str, KernelSource] = {}
    sweep: dict[str, Any] = {}
    total: int = 0
    """The number of rows that the finished table has."""


def fingerprint(point: Point, backend: str, options: Options, versions: dict[str, str]) -> str:
    """A hash of all that a row depends on. A row is current if it has the fingerprint that its point has now."""
    inputs = point.kernel.digest, point.knobs, load_part(point.part), backend, options.portable(), versions
    system = [point.kernel.firmware, point.kernel.driver.source, code_hash(*SYSTEM_CODE)] if point.coupling else []
    return base64.b32encode(bytes.fromhex(digest((*inputs, *system))))[:12].decode().lower()
