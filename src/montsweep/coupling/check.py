"""Runs a system on the cases that its kernel's hardware gets, and on further hard ones while they are cheap."""

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from montsweep.check.evidence import leave_case
from montsweep.check.failure import Failure, difference
from montsweep.check.runner import RESULT, Values, named_operands
from montsweep.check.survey import Survey, cases_wanted, survey_or
from montsweep.check.testbench import with_depths
from montsweep.coupling.machine import Machine, Run
from montsweep.coupling.program import Program, build_program
from montsweep.coupling.verilog import system
from montsweep.cxx.signature import signature
from montsweep.errors import WrongResult
from montsweep.kernel import Point
from montsweep.kernel.truth import Vector
from montsweep.model.design import Hardware
from montsweep.operations import CASES_SEED, Host, is_counted, is_typical, operation
from montsweep.operations.modular import modulus_limit
from montsweep.overlay._driver_files import idle_host

_CYCLES_A_CASE = 2000
"""Further cases end when the system has run this many cycles for each case that the check is asked for."""
_MOST_FURTHER = 200


@dataclass(frozen=True)
class CheckedSystem:
    hardware: Hardware
    program: Program
    survey: Survey
    counted: list[Run]
    typical: Run | None
    cases: int

    @property
    def slowest(self) -> Run:
        return max(self.counted, key=lambda run: run.cycles)


def check_system(point: Point, kernel: Hardware | None, folder: Path, only: Sequence[Vector] = ()) -> CheckedSystem:
    """`kernel` has passed its own check. A Failure leaves its input in `folder`."""
    try:
        return _check(with_depths(point), kernel, only)
    except Failure as failure:
        leave_case(failure, folder)
        raise


def _check(point: Point, kernel: Hardware | None, only: Sequence[Vector]) -> CheckedSystem:
    alone, name = point.alone, point.kernel.operation
    found = survey_or(alone, only)
    parameters = kernel.interface.parameters if kernel else signature(alone.design())
    host = None if name == "call" else idle_host(alone, parameters)
    program = build_program(point, parameters, _operand_bits(host, point))
    hardware = system(str(point.coupling), kernel, program.memory)
    judge = _Judge(point, Machine(hardware, program))
    runs = [(given, judge.run(given, answer)) for given, answer in found.cases]
    if host and not only:
        for given, answer in itertools.islice(_further(point, host), min(_MOST_FURTHER, cases_wanted())):
            if judge.spent > _CYCLES_A_CASE * cases_wanted():
                break
            judge.run(given, answer)
    counted = [run for given, run in runs if is_counted(name, *given.values())] or [run for _, run in runs]
    typical = next((run for given, run in runs if is_typical(name, *given.values())), None)
    return CheckedSystem(hardware, program, found, counted[: found.bench_calls or None], typical, len(judge.cases))


def _operand_bits(host: Host | None, point: Point) -> int:
    if polynomial := getattr(host, "polynomial", 0):
        return int(polynomial).bit_length()
    is_modular = hasattr(host, "R") or hasattr(host, "limit") or (host and "operand_bits" in point.knobs)
    return modulus_limit(host, point.knobs).bit_length() if is_modular else 0


def _further(point: Point, host: Host) -> Iterator[tuple[Values, Values]]:
    name = point.kernel.operation
    for operands in operation(name).hard_cases(host, point.knobs, random.Random(CASES_SEED + 1), ()):
        yield named_operands(name, operands), {RESULT: operation(name).reference(host, *operands)}


class _Judge:
    def __init__(self, point: Point, machine: Machine) -> None:
        self._point, self._machine = point, machine
        self.cases: list[Vector] = []
        self.spent = 0
        self._ignored = {name: rule for name, rule in point.kernel.truth.agree.items() if rule.ignore}

    def run(self, given: Values, answer: Values) -> Run:
        self.cases.append(Vector(given))
        try:
            run = self._machine.run(given)
        except WrongResult as error:
            raise Failure(self._point, "the firmware", str(error), self.cases) from None
        if fault := difference(self._point, run.results, answer, self._ignored):
            raise Failure(self._point, "the firmware", fault, self.cases)
        self.spent += run.all_cycles
        return run
