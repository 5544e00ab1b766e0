"""From the reports in a solution's folder to a row's figures. No tool is needed, so it can be done again."""

import itertools
from pathlib import Path

from msgspec.structs import replace

from montsweep.amd.vitis.job import Job
from montsweep.amd.vitis.loops import describe_loops, iteration_cycles, main_loop
from montsweep.amd.vitis.reports import Cosimulation, parse_cosimulation, parse_export_text, parse_transactions
from montsweep.amd.vitis.synthesis import Synthesis, parse_synthesis_text, parse_synthesis_xml
from montsweep.amd.vivado.implement import add_note, with_routed
from montsweep.amd.vivado.reports import read_report
from montsweep.errors import BuildError, WrongResult
from montsweep.kernel.knobs import CLOCK
from montsweep.model.figures import Figures

REPORTS, VERILOG, IP = "syn/report", "syn/verilog", "impl/ip"
_SIMULATION, _EXPORT = "sim/report", "impl/report"
KEPT = (REPORTS, VERILOG, _SIMULATION, _EXPORT, IP)
"""What is worth keeping of a solution."""


def read_synthesis(reports: Path) -> Synthesis:
    """The whole design, from the folder that holds a report for each module."""
    whole = reports / "csynth.xml"
    if xml := sorted(reports.glob("*_csynth.xml")):
        modules = [read_report(path, parse_synthesis_xml) for path in xml]
    else:
        modules = [read_report(path, parse_synthesis_text) for path in sorted(reports.glob("*_csynth.rpt"))]
    if whole.exists() or not modules:
        top = read_report(whole, parse_synthesis_xml)
    else:  # The top holds all the others.
        top = max(modules, key=lambda module: (module.lut, -len(module.top)))
    others = [loop for module in modules if module.top != top.top for loop in module.loops]
    return replace(top, submodule_loops=top.submodule_loops or others)


def cosimulation_report(solution: Path, synthesis: Synthesis) -> Path:
    return solution / _SIMULATION / f"{synthesis.top}_cosim.rpt"


def read_figures(solution: Path, synthesis: Synthesis, job: Job | None) -> Figures:
    """Without a job, an operation is one call. Without co-simulation, the figures are unchecked estimates."""
    loop, calls = main_loop(synthesis), max(_calls(job))
    ii = iteration_cycles(loop) if loop else None
    figures = Figures(
        calls=calls,
        ii=ii,
        interval=synthesis.interval_max,
        bus_words=job.bus_words if job else None,
        period_ns=synthesis.estimated_clock_ns,
        lut=synthesis.lut,
        ff=synthesis.ff,
        dsp=synthesis.dsp,
        bram=synthesis.bram_18k,
        area_source="hls-estimate",
        extra={
            "estimate_call_cycles": _cycles(synthesis.latency_max),
            "estimate_slack_ns": synthesis.slack_ns,
            "tool_uncertainty_ns": synthesis.clock_uncertainty_ns,
        },
    )
    if job:
        _check_against(job, synthesis)
        if loop and loop.pipelined:
            target = figures.extra["tool_target_ii"] = _target(job, loop.name)
            if target and ii and ii > target:
                add_note(figures, f"{loop.name} reached II {ii}, not the target of {target}")
    if (report := cosimulation_report(solution, synthesis)).exists():
        _count_cycles(figures, read_report(report, parse_cosimulation), report, job)
    else:
        _scale_cycles(figures, synthesis.latency_min, synthesis.latency_max, job)
        figures.cycles_source, figures.checked = "hls-estimate", False
        add_note(figures, "no co-simulation was run" + (f": {job.why_unchecked}" if job and job.why_unchecked else ""))
    return _with_export(figures, solution)


def explain(synthesis: Synthesis, log: str) -> str:
    warnings = dict.fromkeys(line for line in log.splitlines() if "Violation" in line or "Estimated clock" in line)
    clock = (
        f"HLS estimates the longest path at {synthesis.estimated_clock_ns} ns, for a clock of "
        f"{synthesis.target_clock_ns:g} ns less {synthesis.clock_uncertainty_ns} ns of uncertainty."
    )
    title = f"{synthesis.top}, as HLS {synthesis.tool_version} scheduled it:"
    return "\n".join([title, "", *describe_loops(synthesis), "", clock, *warnings]) + "\n"


def _check_against(job: Job, synthesis: Synthesis) -> None:
    """Refuses the figures of another design than the row would name."""
    if abs(synthesis.target_clock_ns - float(job.knobs[CLOCK])) > 0.011:  # The report has two decimals.
        raise BuildError(f"the report is for a clock of {synthesis.target_clock_ns:g} ns, not {job.knobs[CLOCK]:g}")
    for loop in (*synthesis.loops, *synthesis.submodule_loops):
        if loop.pipelined and (not (job.target_ii or job.any_pipelining) or loop.name in job.unpipelined):
            raise BuildError(
                f"HLS pipelined the loop {loop.name}, which this point leaves unpipelined; "
                "give it a label, and a pipeline directive with off = true"
            )


def _target(job: Job, loop: str) -> int | None:
    """HLS renames a loop that has no label or that it flattens. Its target is then known if all have the same."""
    targets = set(job.target_ii.values())
    return job.target_ii.get(loop, targets.pop() if len(targets) == 1 and not job.any_pipelining else None)


def _count_cycles(figures: Figures, run: Cosimulation, report: Path, job: Job | None) -> None:
    if not run.passed:
        raise WrongResult(f"co-simulation ended with the status {run.status} (report: {report})")
    figures.cycles_source = "cosimulation"
    _scale_cycles(figures, run.latency_min, run.latency_max, job)
    if not job:
        return
    if job.calls and run.latency_min != run.latency_max:
        each_call = report.parent / "verilog/result.transaction.rpt"
        if not each_call.exists():
            add_note(figures, f"cycles is an upper bound, since calls differ and there is no {each_call.name}")
            figures.constant_time = False if job.constant_time is False else None  # A claim cannot be tested.
            return
        latencies = read_report(each_call, parse_transactions).latencies
        if len(latencies) != sum(job.calls):
            raise BuildError(f"{each_call.name} has {len(latencies)} of {sum(job.calls)} calls (in {each_call.parent})")
        spans = enumerate(itertools.pairwise(itertools.accumulate(job.calls, initial=0)))
        counts = [sum(latencies[a:b]) + b - a for at, (a, b) in spans if at not in job.uncounted]
        figures.cycles_min, figures.cycles = min(counts), max(counts)
    if job.constant_time and figures.cycles_min != figures.cycles:
        raise WrongResult(f"not constant-time: from {figures.cycles_min} to {figures.cycles} cycles, by the operands")
    figures.constant_time = job.constant_time


def _calls(job: Job | None) -> list[int]:
    return job.calls if job and job.calls else [1]


def _cycles(latency: int | None) -> int | None:
    """The table counts both the cycle of ap_start and that of ap_done. AMD's latency is the distance between them."""
    return None if latency is None else latency + 1


def _scale_cycles(figures: Figures, least: int | None, most: int | None, job: Job | None) -> None:
    calls, least, most = _calls(job), _cycles(least), _cycles(most)
    figures.call_cycles = most
    figures.cycles = None if most is None else most * max(calls)
    figures.cycles_min = None if least is None else least * min(calls)


def _with_export(figures: Figures, solution: Path) -> Figures:
    """With the figures of `export_design -flow impl`, if that was run."""
    for pattern in ("export_impl.rpt", "*_export.rpt"):
        for path in sorted((solution / _EXPORT).glob(f"*/{pattern}")):
            export = read_report(path, parse_export_text)
            if export.achieved_clock_ns is not None:
                area = export.lut, export.ff, export.dsp, export.bram_18k
                return with_routed(figures, export.tool_version, export.achieved_clock_ns, export.timing_met, *area)
    return figures
