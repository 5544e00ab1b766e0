"""Reads what AMD's tools have left under a folder: points that montsweep wrote, and anybody's HLS projects."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from montsweep.amd.vitis.generations import DIALECTS, GENERATIONS
from montsweep.amd.vitis.job import JOB, read_job
from montsweep.amd.vitis.script import SOLUTION
from montsweep.amd.vitis.solution import REPORTS, explain, read_figures, read_synthesis
from montsweep.amd.vivado.implement import IMPLEMENT, ROUTED, add_note, read_routed
from montsweep.amd.vivado.log import check_log, parse_log
from montsweep.amd.vivado.text import read_text
from montsweep.errors import BuildError, MontsweepError, SetupError, WrongResult
from montsweep.kernel import KnobValue
from montsweep.kernel.knobs import CLOCK
from montsweep.model.figures import Figures

_LOGS = [
    *(Path(each.log) for each in GENERATIONS.values()),
    *(Path(each.script).with_suffix(".log") for each in DIALECTS),
]
_SYNTHESIS_REPORT = re.compile(r".*csynth\.xml|.+_csynth\.rpt")
_FAULTS = (BuildError, SetupError, WrongResult)


@dataclass
class Found:
    point: str
    kernel: str
    knobs: dict[str, KnobValue]
    part: str
    operation: str = "call"
    tool_version: str = ""
    outcome: Figures | MontsweepError | None = None
    """None for a point that has not been run."""
    explanation: str = ""


def find_projects(root: Path) -> Iterator[Found]:
    root = root.resolve()
    for place, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if JOB in names and any(each.script in names for each in DIALECTS):
            folders.clear()
            yield _own(Path(place))
        elif any(map(_SYNTHESIS_REPORT.fullmatch, names)):
            yield _foreign(Path(place), root)


def _own(folder: Path) -> Found:
    job, solution = read_job(folder), folder / SOLUTION
    found = Found(job.point, job.kernel, job.knobs, job.part, job.operation)
    logs = [folder / name for name in _LOGS if (folder / name).is_file()]
    if not logs and not solution.exists():
        return found
    try:
        if log := max(logs, key=lambda path: path.stat().st_mtime, default=None):
            found.tool_version = parse_log(read_text(log)).tool_version or ""
            check_log(log)
        synthesis = read_synthesis(solution / REPORTS)
        found.tool_version = synthesis.tool_version
        found.explanation = explain(synthesis, read_text(log) if log else "")
        found.outcome = _implemented(read_figures(solution, synthesis, job), folder)
    except _FAULTS as error:
        found.outcome = error
    return found


def _implemented(figures: Figures, folder: Path) -> Figures:
    log = (folder / IMPLEMENT).with_suffix(".log")
    if log.exists():
        check_log(log)
    if log.exists() or (folder / ROUTED).exists():
        return read_routed(figures, folder)
    if (folder / IMPLEMENT).exists():
        add_note(figures, f"{IMPLEMENT} has not been run")
    return figures


def _foreign(reports: Path, root: Path) -> Found:
    """Its logs are not read: they pile up over many runs, so an error in them may be long mended."""
    solution = reports.parent.parent if reports.match(f"*/{REPORTS}") else reports
    # The project's name and the solution's, and all the folders between the root and them.
    start = min(
        root, solution.parent.parent if solution != reports else solution.parent, key=lambda path: len(path.parts)
    )
    words = [re.sub(r"[^\w.]+", "_", name) for name in solution.relative_to(start).parts]
    found = Found("-".join(words), words[0] if words else "", {}, "")
    try:
        synthesis = read_synthesis(reports)
        found.kernel, found.knobs = synthesis.top, {CLOCK: synthesis.target_clock_ns}
        found.part = re.sub(r"-(?=[a-z])", "", synthesis.part, count=1)  # Newer reports add a dash before the package.
        found.tool_version, found.explanation = synthesis.tool_version, explain(synthesis, "")
        found.outcome = read_figures(solution, synthesis, None)
    except _FAULTS as error:
        found.outcome = error
    return found
