"""Runs the C++ on one generated case after another: those of its operation, or those found for a plain function."""

import itertools
import random
from collections.abc import Iterator

from montsweep.check.failure import Failure
from montsweep.check.judge import NativeJudge, Run
from montsweep.check.ranges import LONGEST_CALL, Ranges
from montsweep.check.runner import Values, named_operands
from montsweep.check.steering import Steering
from montsweep.cxx.device import TooLong
from montsweep.kernel import Point
from montsweep.kernel.truth import Vector
from montsweep.operations import CASES_SEED, call, operation

_MOST_RESTARTS = 64
_MOST_ELEMENTS = 1 << 21
"""In all the calls of a plain function together, since they are kept in memory."""


class OperationTrials:
    picks_us = 20_000
    """The cases that are added for the hardware cost about this much natively, and are at least one."""

    def __init__(self, point: Point) -> None:
        self.judge, self._rng = NativeJudge(point, strict=False), random.Random(CASES_SEED)
        self._point, self._operation = point, operation(point.kernel.operation)

    def _run(self, operands: tuple[object, ...]) -> Run:
        return self.judge.run(Vector(named_operands(self._point.kernel.operation, operands)))

    def first(self) -> Iterator[Run]:
        """The few cases that every device gets."""
        return map(self._run, self._operation.cases(self.judge.runner.host, self._point.knobs, self._rng))

    def further(self) -> Iterator[Run]:
        host, constants = self.judge.runner.host, self.judge.device.probes.constants
        return map(self._run, self._operation.hard_cases(host, self._point.knobs, self._rng, constants))

    def notes(self) -> list[str]:
        return []


class FunctionTrials:
    """A call that is undefined is tried again with plainer values of the arguments that have no stated range."""

    picks_us = 200_000

    def __init__(self, point: Point, example: Values) -> None:
        self._point, self._rng = point, random.Random(CASES_SEED)
        self._ranges = Ranges(point, self._rng, example)
        self.judge = NativeJudge(point, strict=True, step_limit=self._ranges.step_limit)
        self._steering = Steering(self._ranges.inputs, self._ranges.spans, self._rng)
        self._drawn = call.Host(self.judge.device, self._ranges.inputs)
        """Says what to draw values for."""
        self._restarts = 0

    def first(self) -> Iterator[Run]:
        cases = call.cases(self._drawn, self._point.knobs, self._rng, self._ranges.spans)
        most = 1 if self._point.kernel.top == "main" else None  # A program runs once.
        return (self._run(dict(given)) for (given,) in itertools.islice(cases, most))

    def further(self) -> Iterator[Run]:
        constants = self.judge.device.probes.constants
        cases = call.hard_cases(self._drawn, self._point.knobs, self._rng, constants, self._ranges.spans)
        for (fresh,) in itertools.islice(cases, _MOST_ELEMENTS // (1 + sum(each.size for each in self._ranges.inputs))):
            if self._restarts > _MOST_RESTARTS or not fresh:
                return
            yield self._run(self._steering.blend(dict(fresh)))

    def notes(self) -> list[str]:
        return self._ranges.notes()

    def _run(self, given: Values) -> Run:
        outcome = self._attempt(given)
        if isinstance(outcome, Failure):
            outcome = self._plainer(given, outcome)
        self._steering.learn(outcome, self.judge.device)
        return outcome

    def _attempt(self, given: Values) -> Run | Failure:
        """A wrong answer is raised, and an undefined call is returned."""
        try:
            return self.judge.run(Vector(given))
        except Failure as failure:
            if not failure.is_undefined:
                raise
            if self.judge.device.has_state:  # The broken call may have changed a static.
                self._restart()
            return failure

    def _restart(self) -> None:
        old, self.judge = self.judge, NativeJudge(self._point, strict=True, step_limit=LONGEST_CALL)
        for case in old.passed:
            self.judge.run(case)
        self.judge.device.step_limit = old.device.step_limit
        self.judge.spent_us += old.spent_us
        self._restarts += 1

    def _plainer(self, given: Values, failure: Failure) -> Run:
        """Blames one argument if it can: one that is narrowed already, or else a short one. If not, all together."""
        ranges = self._ranges
        free = [name for name in given if name not in ranges.stated]
        free.sort(key=lambda name: (name not in ranges.reasons, len(given[name])))
        for names in [*([name] for name in free), *[free] * (len(free) > 1)]:
            for nearer in self._nearer(given, names):
                if isinstance(run := self._attempt(given | nearer), Run):
                    for name in names:
                        ranges.reasons.setdefault(name, f"they fail ({failure.fault})")
                    return run
        if not isinstance(failure.__cause__, TooLong):
            raise failure
        self.judge.device.step_limit = LONGEST_CALL  # The user has asked for this input, however long it takes.
        return self.judge.run(Vector(given))

    def _nearer(self, given: Values, names: list[str]) -> Iterator[Values]:
        """Values ever closer to the plain ones, and last the least."""
        plain, spans = self._ranges.plain, self._ranges.spans
        for shift in (1, 4, 16):
            yield {name: [plain[name] + (each - plain[name] >> shift) for each in given[name]] for name in names}
        yield {name: [plain[name]] * len(given[name]) for name in names}
        yield {name: [min(max(0, spans[name][0]), spans[name][1])] * len(given[name]) for name in names}
