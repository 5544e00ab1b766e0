"""Measures a whole system, after its kernel has been checked and measured alone."""

import shutil
from pathlib import Path
from typing import Any

from montsweep.backends import EXPLANATION, Backend, Figures
from montsweep.backends.builtin import clock_report
from montsweep.check.survey import Survey
from montsweep.coupling.check import CheckedSystem, check_system
from montsweep.coupling.program import ELF
from montsweep.coupling.verilog import system
from montsweep.fabric.synthesise import synthesise
from montsweep.kernel import Point
from montsweep.model.columns import CALIBRATED, SYSTEM
from montsweep.model.design import write_files

_FOLDER = "system"
_AREAS = ("lut", "ff", "dsp", "bram")
_SHARES = {
    "cycles_kernel": "the kernel computes",
    "cycles_moving": "the driver moves operands",
    "cycles_waiting": "the driver starts the kernel, and sees that it has ended",
    "cycles_software": "the rest of the firmware runs",
}


def measure_system(backend: Backend, point: Point, folder: Path) -> Figures:
    explanation, has_kernel = folder / EXPLANATION, point.coupling != "none"
    alone = backend.measure(point.alone, folder) if has_kernel else Figures()
    checked = check_system(point, backend.build(point.alone) if has_kernel else None, folder)
    write_files(folder / _FOLDER, checked.hardware.verilog)
    shutil.copyfile(checked.program.elf, folder / _FOLDER / ELF)
    whole, bare = map(synthesise, (checked.hardware, system("none", None, checked.program.memory)))
    shutil.copyfile(whole.log, folder / _FOLDER / "yosys.log")
    area = f"The system has {whole.lut:,} LUTs, and would have {bare.lut:,} with only its core and memory."
    parts = [explain(point, checked), area, clock_report(point, whole).rstrip()]
    if has_kernel and explanation.exists():
        parts += ["The kernel alone:", explanation.read_text(encoding="utf-8")]
    explanation.write_text("\n\n".join(parts), encoding="utf-8")
    runs = checked.counted
    native = checked.survey if has_kernel or point.kernel.operation == "call" else Survey()  # Else its C++ is not used.
    counts: dict[str, Any] = checked.slowest.shares | {name: getattr(whole, name) for name in _AREAS}
    counts |= {f"accelerator_{name}": max(getattr(whole, name) - getattr(bare, name), 0) for name in _AREAS}
    return Figures(
        calls=max(run.calls for run in runs),
        call_cycles=max(run.call_cycles for run in runs),
        cycles=checked.slowest.cycles,
        cycles_min=min(run.cycles for run in runs),
        cycles_typical=checked.typical.cycles if checked.typical else None,
        cycles_source=SYSTEM,
        bus_words=max(run.bus_words for run in runs),
        ii=alone.ii,
        period_ns=whole.period_ns,
        area_source="yosys",
        estimate_model=CALIBRATED,
        cases_native=native.tried or None,
        cases_rtl=checked.cases,
        unreached=" ".join(native.unreached),
        message="; ".join(native.warnings),
        **counts,
    )


def explain(point: Point, checked: CheckedSystem) -> str:
    run = checked.slowest

    def line(cycles: int, what: str) -> str:
        return f"{cycles:14,} {100 * cycles / run.cycles:5.1f} %  {what}"

    return "\n".join(
        [
            f"The whole system was simulated on {checked.cases:,} cases, and gave the right answers.",
            f"The slowest {point.kernel.operation} that counts took {run.cycles:,} cycles, in which:",
            *(line(cycles, _SHARES[name]) for name, cycles in run.shares.items() if cycles),
            "While the kernel was idle, the core was in:",
            *(line(cycles, name) for name, cycles in run.by_function.most_common(6)),
        ]
    )
