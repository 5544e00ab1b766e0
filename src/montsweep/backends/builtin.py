"""The backend that needs no licence: montsweep's own compiler, then simulation and Yosys.

Each stage is cached by what goes into it, so points that come to the same Verilog share all that follows.
"""

import dataclasses
import importlib.metadata
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

from montsweep.backends import EXPLANATION, Backend, Figures, Options
from montsweep.backends.with_vivado import WithVivado
from montsweep.check import Checked, check
from montsweep.check.evidence import leave_evidence
from montsweep.check.failure import Failure
from montsweep.check.shrink import shrink
from montsweep.check.survey import cases_wanted
from montsweep.check.testbench import with_depths
from montsweep.errors import InputError
from montsweep.fabric.synthesise import Synthesis, synthesise
from montsweep.fabric.yosys import tool_versions
from montsweep.hls.closure import close_timing
from montsweep.hls.compiler import compile_design
from montsweep.kernel import Point
from montsweep.kernel.truth import Vector
from montsweep.model.columns import CALIBRATED
from montsweep.model.design import Hardware, write_files
from montsweep.sim.simulation import Simulation
from montsweep.support.cache import code_hash, digest, stage

T = TypeVar("T")

_COMPILER_CODE = ("hls", "cxx", "fabric", "ports", "model")
_CHECK_CODE = ("check", "operations", "cxx", "sim", "fabric", "ports", "model", "device")


def _stored(name: str, inputs: object, kind: type[T], compute: Callable[[], T]) -> T:
    def build(folder: Path) -> None:
        (folder / "value.msgpack").write_bytes(msgspec.msgpack.encode(compute()))

    return msgspec.msgpack.decode((stage(name, inputs, build) / "value.msgpack").read_bytes(), type=kind)


def _check_version() -> str:
    return digest((code_hash(*_CHECK_CODE), cases_wanted()))


def _checked(point: Point, hardware: Hardware, only: Sequence[Vector]) -> Checked:
    kernel = point.kernel
    # The clock shapes the Verilog, and beyond that matters only to a host that asks for it.
    knobs = {
        name: value for name, value in point.knobs.items() if name != "clock_ns" or name in str(kernel.host_source)
    }
    inputs = (hardware.verilog, hardware.interface, kernel.digest, knobs, repr(only), _check_version(), tool_versions())
    parameters = hardware.interface.parameters
    return _stored("check", inputs, Checked, lambda: check(point, Simulation(hardware), parameters, only))


def clock_report(point: Point, synthesis: Synthesis) -> str:
    verdict = "within" if synthesis.period_ns <= point.clock_ns else "which misses"
    return (
        f"The longest path takes {synthesis.period_ns:.2f} ns, {verdict} the clock of {point.clock_ns:g} ns.\n"
        f"This is an estimate: Yosys's cells, and an allowance for routing.\n{synthesis.describe_path()}\n"
    )


class Builtin:
    name = "builtin"

    def __init__(self, closes_timing: bool = True) -> None:
        """Unless it `closes_timing`, `build` needs no synthesis: it gives the first schedule, as it was planned."""
        self._closes_timing = closes_timing

    def versions(self) -> dict[str, str]:
        return {
            "tool": f"yosys-{tool_versions()['pyosys']}",
            "ziglang": tool_versions()["ziglang"],
            "llvmlite": importlib.metadata.version("llvmlite"),
            "compiler": code_hash(*_COMPILER_CODE),
            "measurement": _check_version(),
        }

    def build(self, point: Point) -> Hardware:
        design = with_depths(point).design()
        inputs = design, code_hash(*_COMPILER_CODE), tool_versions(), importlib.metadata.version("llvmlite")
        compile_ = close_timing if self._closes_timing else compile_design
        return _stored("compile", (inputs, self._closes_timing), Hardware, lambda: compile_(design))

    def check(self, point: Point, hardware: Hardware, folder: Path, only: Sequence[Vector] = ()) -> Checked:
        """A Failure is made small before it is raised, and leaves its files in `folder`."""
        try:
            return _checked(point, hardware, only)
        except Failure as failure:
            its_hardware = self.build(failure.point)
            smallest = failure if only else shrink(failure, its_hardware)
            leave_evidence(smallest, its_hardware, folder, self._closes_timing)
            if smallest.point.id != point.id:
                smallest.args = (f"as {smallest.point.id}, {smallest}",)
            raise smallest from None

    def measure(self, point: Point, folder: Path) -> Figures:
        hardware, explanation = self.build(point), folder / EXPLANATION
        write_files(folder, hardware.verilog)
        explanation.write_text(hardware.explanation, encoding="utf-8")  # It helps most when a later stage fails.
        checked = self.check(point, hardware, folder)
        synthesis = synthesise(hardware)
        shutil.copyfile(synthesis.log, folder / "yosys.log")
        parts = hardware.explanation.rstrip(), checked.explanation, clock_report(point, synthesis)
        explanation.write_text("\n\n".join(parts), encoding="utf-8")
        return Figures(
            **{name: value for name, value in dataclasses.asdict(checked).items() if name in Figures.__struct_fields__},
            cycles_source="simulation",
            ii=hardware.ii,
            period_ns=synthesis.period_ns,
            lut=synthesis.lut,
            ff=synthesis.ff,
            dsp=synthesis.dsp,
            bram=synthesis.bram,
            area_source="yosys",
            estimate_model=CALIBRATED,
        )


def create(options: Options) -> Backend:
    if options.implement or options.export_ip:
        return WithVivado(create, options)
    if options.tool:
        raise InputError("--tool chooses among AMD's HLS tools: add --backend vitis")
    if unknown := [key for key in options.settings if key != "vivado_tcl"]:
        raise InputError(f"the builtin backend has no settings but vivado_tcl, so not {unknown[0]}")
    return Builtin()
