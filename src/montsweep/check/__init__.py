"""Decides whether a point is right. docs/reference/check.md describes how.

    checked = check(point, Simulation(hardware), hardware.interface.parameters)

survey.py tries the C++ on thousands of cases and picks some. Here a device runs those, and its costs are counted.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from montsweep.check.failure import Failure, show_case
from montsweep.check.judge import HardwareJudge
from montsweep.check.runner import Meter, Runner
from montsweep.check.survey import Survey, survey, survey_or
from montsweep.check.testbench import with_depths
from montsweep.cxx.device import NativeDevice
from montsweep.device import Device
from montsweep.kernel import Point
from montsweep.kernel.truth import Vector
from montsweep.model.interface import Parameter
from montsweep.operations import is_counted, is_typical
from montsweep.sim.simulation import Simulation


@dataclass(frozen=True)
class Checked:
    """The counts are the worst of any one operation, but for `cycles_min`."""

    calls: int
    call_cycles: int
    cycles: int
    cycles_min: int
    bus_words: int
    cases_native: int
    cases_rtl: int
    unreached: str
    """The lines with a branch that no case took."""
    message: str
    """Warnings."""
    explanation: str
    interval: int | None = None
    """The cycles between calls that follow without a pause."""
    cycles_typical: int | None = None
    constant_time: bool | None = None


@dataclass(frozen=True)
class Call:
    """Every element of every parameter, by name, on either side of one call."""

    before: dict[str, list[int]]
    after: dict[str, list[int]]
    counted: bool = True
    """Whether a point's figures include it. Loading a key, say, they do not."""


class _Recorder(Meter):
    def __init__(self, device: NativeDevice) -> None:
        super().__init__(device, device.parameters)
        self.calls: list[Call] = []

    def call(self, /, **scalars: int) -> int:
        for name, value in scalars.items():
            self.write(name, [value])
        before = {name: self.device.read(name) for name in self.parameters}
        super().call()
        self.calls.append(Call(before, {name: self.device.read(name) for name in self.parameters}))
        return 0


def check(point: Point, device: Device, parameters: Sequence[Parameter], only: Sequence[Vector] = ()) -> Checked:
    """Raises WrongResult, with the input, at the first wrong answer. `only` replaces the generated cases.

    The device's static variables must still have their first values.
    """
    point = with_depths(point)
    found = survey_or(point, only)
    judge, name = HardwareJudge(point, device, parameters), point.kernel.operation
    has_figures = [is_counted(name, *given.values()) for given, _ in found.cases]
    counted, cycles, words = [], [], []
    for (given, answer), counts in zip(found.cases, has_figures, strict=True):
        meter = judge.run(given, answer)
        if counts or not any(has_figures):
            counted.append(Vector(given))
            cycles.append(meter.cycles)
            words.append(meter.bus_words)
    if found.bench_calls:  # They are the work that the user has in mind, and what co-simulation would count.
        cycles, words = cycles[: found.bench_calls], words[: found.bench_calls]
    totals = list(map(sum, cycles))
    if point.constant_time and any(has_figures) and min(totals) != max(totals):
        fastest, slowest = (counted[totals.index(extreme(totals))] for extreme in (min, max))
        shown = show_case(point, fastest.given)
        fault = f"it is not constant-time: {min(totals)} cycles for {shown}, but {max(totals)}"
        raise Failure(point, "the hardware", fault, [fastest, slowest])
    call_cycles = max((each for calls in cycles for each in calls), default=0)
    typical = (total for case, total in zip(counted, totals, strict=False) if is_typical(name, *case.given.values()))
    return Checked(
        calls=max(map(len, cycles)),
        call_cycles=call_cycles,
        cycles=max(totals),
        cycles_min=min(totals),
        bus_words=max(words),
        cases_native=found.tried,
        cases_rtl=len(found.cases),
        unreached=" ".join(found.unreached),
        message="; ".join(found.warnings),
        explanation=_explain(point, found),
        interval=device.interval(call_cycles) if isinstance(device, Simulation) else None,
        cycles_typical=next(typical, None),
        constant_time=point.constant_time,
    )


def record(point: Point, operations: int | None = None) -> list[list[Call]]:
    """For each of the first `operations` cases of `check`, or for all, the calls that it makes of the native build.

    They are in order, from the first value of every static variable. Calls that prepare for a case have a list of their
    own. Raises WrongResult as `check` does.
    """
    point = with_depths(point)
    recorder = _Recorder(NativeDevice(point.design()))
    runner, recorded = Runner(point, recorder), []
    for given, _ in survey(point).cases[:operations]:
        recorder.calls = []
        runner.run(given)
        prepared = len(recorder.calls) - len(recorder.cycles)
        counted = is_counted(point.kernel.operation, *given.values())
        recorded += [[replace(call, counted=False) for call in recorder.calls[:prepared]]] * bool(prepared)
        recorded.append([replace(call, counted=counted) for call in recorder.calls[prepared:]])
    return recorded


def _explain(point: Point, found: Survey) -> str:
    kernel = point.kernel
    truths = [
        *[f"the reference of {kernel.operation}"] * (kernel.operation != "call"),
        *([kernel.truth.reference.name] if kernel.truth.reference else []),
        *["its test bench"] * bool(kernel.bench),
        *["the known vectors"] * bool(kernel.truth.vectors),
    ]
    against = f"against {' and '.join(truths)}" if truths else "for undefined behaviour only, since it has no reference"
    smaller = " ({1:,} of them at operand_bits = {0})".format(*found.smaller) if found.smaller else ""
    lines = [
        *[f"The test bench passed. The cycles are those of its calls ({found.bench_calls:,})."]
        * bool(found.bench_calls),
        f"The C++ was checked on {found.tried:,} case{'s' * (found.tried != 1)}{smaller}, {against}.",
        f"The hardware was simulated on {len(found.cases):,} of them, and gave the same answers.",
        *["No case took these branches:"] * bool(found.unreached),
        *(f"  {line}: {how}" for line, how in found.unreached.items()),
        *(f"Warning: {warning}." for warning in found.warnings),
    ]
    return "\n".join(lines)
