"""Checks a point's C++ on thousands of cases, and picks the few that its hardware must pass too.

The points that share a native build share one survey, through the cache.
"""

import contextlib
import os
import pickle
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from montsweep.check.coverage import pick, unreached
from montsweep.check.failure import Failure
from montsweep.check.judge import STRICT_STEPS, NativeJudge, Run
from montsweep.check.runner import Values
from montsweep.check.testbench import bench_cases
from montsweep.check.trials import FunctionTrials, OperationTrials
from montsweep.check.truth import read_cases
from montsweep.cxx.signature import source_key
from montsweep.errors import BuildError, InputError, WrongResult
from montsweep.kernel import Point
from montsweep.kernel.truth import Vector
from montsweep.operations.patterns import WORD_KNOBS
from montsweep.support.cache import code_hash, stage

CASES_VARIABLE = "MONTSWEEP_CHECK_CASES"
_CASES = 2000
_SIZE = "operand_bits"
_SMALLEST_SIZE = 64

# Budgets, in microseconds of native running for each case that is asked for: 2,000 cases get about a minute in all.
_FULL_SIZE_US, _SMALLER_US, _STRICT_US = 15_000, 10_000, 1_000
_FIRST_US, _FIRST_STEPS = 1_000_000, 200_000
"""After either, a plain function gets no more of its first cases than 8, or than 2 if it has no input."""
_MOST_PICKS = 64


@dataclass
class Survey:
    cases: list[tuple[Values, Values]] = field(default_factory=list)
    """Inputs for the hardware, in order from reset, each with the answer of the C++."""
    bench_calls: int = 0
    """How many of the first are calls of the kernel's own test bench."""
    tried: int = 0
    smaller: tuple[int, int] | None = None
    """A smaller `operand_bits`, and how many of the cases were tried at it."""
    unreached: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def cases_wanted() -> int:
    text = os.environ.get(CASES_VARIABLE) or str(_CASES)
    if not text.strip().isdecimal():
        raise InputError(f"{CASES_VARIABLE} must be a whole number, not {text!r:.40}")
    return int(text)


def survey(point: Point) -> Survey:
    """Raises Failure. The cases are the same on every run."""

    def build(folder: Path) -> None:
        try:
            found = _with_bench(point, cases_wanted())
        except Failure as failure:
            raise _with_line(failure) from None
        (folder / "survey.pickle").write_bytes(pickle.dumps(found))

    kernel = point.kernel
    python = f"{kernel.host_source} {kernel.truth.reference} {_SIZE} {WORD_KNOBS}"
    knobs = {name: value for name, value in point.knobs.items() if name in python}
    code = code_hash("check", "operations", "cxx", "model", "device")
    inputs = source_key(point.design()), kernel.digest, repr(kernel.knobs.get(_SIZE)), knobs, cases_wanted(), code
    found: Survey = pickle.loads((stage("survey", inputs, build) / "survey.pickle").read_bytes())
    return found


def survey_of(point: Point, vectors: Sequence[Vector]) -> Survey:
    """Of just these cases."""
    judge = NativeJudge(point, strict=True)
    runs = [judge.run(case) for case in read_cases(point, vectors, judge.runner.host, judge.device.parameters)]
    return Survey([(run.case.given, run.answer) for run in runs], tried=len(runs), warnings=_long_shifts(judge))


def survey_or(point: Point, only: Sequence[Vector]) -> Survey:
    """Of `only` these cases, if there are any."""
    found = survey_of(point, only) if only else survey(point)
    if not found.cases:
        raise InputError(f"none of the vectors holds for {point.id}, by their `when`")
    return found


def _with_line(failure: Failure) -> Failure:
    """Only the strict builds know lines, and they may find that a wrong answer comes from an unset bit."""
    try:
        NativeJudge(failure.point, strict=True).run(failure.cases[-1])
    except Failure as strict:
        return strict if strict.is_undefined and strict.fault not in failure.fault else failure
    return failure


def _with_bench(point: Point, wanted: int) -> Survey:
    """A bench's calls come first. They stand alone if the function is defined on no input that can be generated."""
    calls, is_plain = bench_cases(point), point.kernel.operation == "call"
    if not calls or not is_plain:
        found = _survey(point, wanted)
        found.warnings += [f"the test bench never calls {point.kernel.top}"] * bool(point.kernel.bench and not calls)
        return found
    judge = NativeJudge(point, strict=True)
    answers = [(case.given, judge.run(case).answer) for case in calls]
    try:
        found = _survey(point, wanted, calls)
    except Failure as failure:
        if not failure.is_undefined or point.kernel.truth.inputs or point.kernel.truth.vectors:
            raise
        reason = failure.fault.partition("\n")[0]
        found = Survey(answers, warnings=[f"only the test bench's calls were tried, since others fail ({reason})"])
    found.bench_calls, found.tried = len(calls), found.tried + len(calls)
    return found


def _survey(point: Point, wanted: int, calls: Sequence[Vector] = ()) -> Survey:
    found = survey_of(point, point.kernel.truth.vectors) if point.kernel.truth.vectors else Survey()
    example = calls[0].given if calls else {}
    trials = FunctionTrials(point, example) if point.kernel.operation == "call" else OperationTrials(point)
    first = _first_calls(trials) if isinstance(trials, FunctionTrials) else list(trials.first())
    if not any(run.steps for run in first):
        raise WrongResult(f"host.py never calls {point.kernel.top}, so nothing of it was checked")
    further = list(_within(trials, wanted - len(first), wanted * _FULL_SIZE_US))
    probes, marks = trials.judge.device.probes, 0
    for run in (*first, *further):
        marks |= run.marks
    affordable = int(trials.picks_us * len(first) / sum(run.cost_us for run in first))
    chosen = [*first, *pick(further, first, probes, min(max(affordable, 1), _MOST_PICKS))]
    known = [Vector(given) for given, _ in found.cases]
    judge, runs = _strictly(point, [*calls, *known, *(run.case for run in chosen)], wanted * _STRICT_US)
    found.cases = [(run.case.given, run.answer) for run in runs]
    found.tried += len(first) + len(further)
    found.unreached = unreached(probes, marks)
    found.warnings = [*_unused_host(point), *trials.notes(), *_long_shifts(judge)]
    if isinstance(trials, OperationTrials) and found.tried < wanted:
        _add_smaller(point, found, wanted)
    return found


def _first_calls(trials: FunctionTrials) -> list[Run]:
    runs: list[Run] = []
    for run in trials.first():
        runs.append(run)
        is_spent = trials.judge.spent_us > _FIRST_US or sum(each.steps for each in runs) > _FIRST_STEPS
        if is_spent and len(runs) >= (8 if run.case.given else 2):
            break
    return runs


def _within(trials: FunctionTrials | OperationTrials, count: int, budget_us: float) -> Iterator[Run]:
    """Further runs. Time stops them only where the user's Python is far slower than the budget allows for."""
    runs, deadline = trials.further(), time.process_time() + 1 + 4 * budget_us / 1e6
    for _ in range(count):
        if trials.judge.spent_us > budget_us or time.process_time() > deadline or not (run := next(runs, None)):
            return
        yield run


def _strictly(point: Point, cases: list[Vector], budget_us: float) -> tuple[NativeJudge, list[Run]]:
    """Runs cases in the order in which the hardware will get them, strictly as far as the budget goes."""
    judge, runs = NativeJudge(point, strict=True), []
    for case in cases:
        is_within = judge.spent_us <= budget_us or point.kernel.operation == "call"
        judge.device.strict_steps = STRICT_STEPS * is_within
        try:
            runs.append(judge.run(case))
        except Failure as failure:
            if point.kernel.operation != "call" or not failure.is_undefined:
                raise
            # It passed before, so it fails only on the static variables that this order gives it.
            return _strictly(point, [each for each in cases if each is not case], budget_us)
    return judge, runs


def _add_smaller(point: Point, found: Survey, wanted: int) -> None:
    """Makes up the number at the smallest size that the kernel declares."""
    if not (small := _smallest(point)):
        return
    try:
        trials = OperationTrials(small)
        first = [next(trials.first())]
    except (BuildError, WrongResult):  # It does not work at that size at all, which says nothing of this one.
        return
    runs = [*first, *_within(trials, wanted - found.tried - 1, wanted * _SMALLER_US)]
    chosen = [*first, *pick(runs[1:], first, trials.judge.device.probes, 16)]
    _strictly(small, [run.case for run in chosen], wanted * _STRICT_US)
    found.tried, found.smaller = found.tried + len(runs), (int(small.knobs[_SIZE]), len(runs))


def _smallest(point: Point) -> Point | None:
    knob, size = point.kernel.knobs.get(_SIZE), point.knobs.get(_SIZE)
    if not knob or not isinstance(size, int) or not (knob.choices or knob.min):
        return None
    halves = [size >> shift for shift in range(1, size.bit_length())]
    sizes = [each for each in knob.choices or halves if isinstance(each, int) and _SMALLEST_SIZE <= each < size]
    for each in sorted(sizes):
        with contextlib.suppress(InputError):
            if not (small := point.kernel.point(point.part, **(point.knobs | {_SIZE: each}))).infeasible:
                return small
    return None


def _unused_host(point: Point) -> list[str]:
    kernel, reference = point.kernel, point.kernel.truth.reference
    if kernel.operation != "call" or kernel.host_source in (None, reference and reference.text):
        return []
    return ["host.py is not used, since kernel.toml names no `operation`; a plain function takes a `reference`"]


def _long_shifts(judge: NativeJudge) -> list[str]:
    fault = "an ap_int is shifted by its width or more, which AMD's synthesis leaves undefined"
    return [f"{line}: {fault}" for line in judge.device.long_shifts()]
