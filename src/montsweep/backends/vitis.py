"""The backend that drives AMD's tools. docs/reference/vitis.md describes it.

job.py writes a point's folder, the tool runs the script in it, and solution.py reads the reports.
"""

import functools
import shutil
import tempfile
from pathlib import Path

from montsweep.amd.vitis.generations import GENERATIONS, find_hls, vivado_folders
from montsweep.amd.vitis.job import Files, job_files, read_job, set_aside
from montsweep.amd.vitis.loops import iteration_cycles, main_loop
from montsweep.amd.vitis.ports import describe
from montsweep.amd.vitis.script import SOLUTION
from montsweep.amd.vitis.settings import read_settings
from montsweep.amd.vitis.solution import (
    IP,
    KEPT,
    REPORTS,
    VERILOG,
    cosimulation_report,
    explain,
    read_figures,
    read_synthesis,
)
from montsweep.amd.vitis.source import read_source
from montsweep.amd.vivado.cached import run_cached
from montsweep.amd.vivado.implement import implement, implementation_files, read_verilog
from montsweep.amd.vivado.reports import need_file
from montsweep.amd.vivado.text import read_text
from montsweep.amd.vivado.tool import VIVADO, Tool, find_tool, find_vivado
from montsweep.backends import EXPLANATION, Figures, Options
from montsweep.cxx.signature import signature
from montsweep.kernel import Point
from montsweep.model.design import Hardware, write_files
from montsweep.support.cache import code_hash


class Vitis:
    name = "vitis"

    def __init__(self, options: Options) -> None:
        self._options, self._settings = options, read_settings(options.settings)
        self.memory_gb = 4 if options.implement else 2

    @functools.cached_property
    def hls(self) -> Tool:
        return find_hls(self._options.tool)

    @functools.cached_property
    def vivado(self) -> Tool:
        """The one that --vivado names, or else that of the same install as the HLS tool, or else the PATH's."""
        folders = [] if self._options.vivado else vivado_folders(self.hls)
        found = next(filter(None, (find_tool(VIVADO, folder) for folder in folders)), None)
        return found or find_vivado(self._options.vivado)

    def versions(self) -> dict[str, str]:
        """A change in the code makes rows stale. They are then read again from the cached reports."""
        code = code_hash("backends.vitis", "amd", "support.tcl", "kernel.outline", "check", "operations", "model")
        versions = {"tool": self.hls.version, "program": self.hls.name, "backend": code}
        return versions | ({"vivado": self.vivado.version} if self._options.implement else {})

    def emit(self, point: Point, folder: Path) -> None:
        files = self._hls_files(point) | (self._vivado_files(point) if self._options.implement else {})
        set_aside(folder, files)
        write_files(folder, files)

    def measure(self, point: Point, folder: Path) -> Figures:
        figures = self._synthesise(point, folder)
        if not self._options.implement:
            return figures
        return implement(figures, self.vivado, folder, self._vivado_files(point), f"{SOLUTION}/{VERILOG}")

    def build(self, point: Point) -> Hardware:
        folder = Path(tempfile.mkdtemp(prefix="montsweep-"))  # After a failure it stays, for its logs.
        self._synthesise(point, folder)
        hardware = read_hardware(point, folder)
        shutil.rmtree(folder)
        return hardware

    def script(self, folder: Path) -> Path:
        return folder / GENERATIONS[self.hls.name].dialect.script

    def read(self, folder: Path) -> Figures:
        """The figures of a folder whose script has run to its end. Leaves the explanation there."""
        solution = folder / SOLUTION
        synthesis = read_synthesis(solution / REPORTS)
        log = read_text(self.script(folder).with_suffix(".log"))
        write_files(folder, {EXPLANATION: explain(synthesis, log)})
        job = read_job(folder)
        if not job.why_unchecked:
            need_file(cosimulation_report(solution, synthesis))
        if self._options.export_ip:
            need_file(solution / IP / "component.xml")
        return read_figures(solution, synthesis, job)

    def _synthesise(self, point: Point, folder: Path) -> Figures:
        files = self._hls_files(point)
        write_files(folder, files)
        kept = [f"{SOLUTION}/{each}" for each in KEPT]
        return run_cached("vitis", self.hls, self.script(folder), files, kept, lambda: self.read(folder))

    def _hls_files(self, point: Point) -> Files:
        return job_files(point, self._settings, self._options.export_ip)

    def _vivado_files(self, point: Point) -> dict[str, str]:
        return implementation_files(point, point.kernel.top, f"{SOLUTION}/{VERILOG}", self._settings.vivado_tcl)


def read_hardware(point: Point, folder: Path) -> Hardware:
    design, synthesis = point.design(), read_synthesis(folder / SOLUTION / REPORTS)
    directives = (*read_source(design).partitions, *design.directives)
    loop = main_loop(synthesis)
    return Hardware(
        read_verilog(folder / SOLUTION / VERILOG),
        describe(synthesis.top, signature(design), directives, synthesis.ports),
        iteration_cycles(loop) if loop else None,
        read_text(folder / EXPLANATION),
    )


def create(options: Options) -> Vitis:
    return Vitis(options)
