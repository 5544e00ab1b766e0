"""Checks an overlay on the sweep's own cases and on further hard ones, and times it beside the processor alone."""

from __future__ import annotations

import itertools
import json
import random
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from montsweep.board._accelerator import Accelerator, load
from montsweep.board._manifest import CASES, VECTORS
from montsweep.errors import WrongResult
from montsweep.model.interface import RETURN
from montsweep.operations import CASES_SEED, call, is_counted, operation, prepare
from montsweep.operations.arithmetic import worth_timing
from montsweep.operations.stored import from_stored

FORMAT = 1
_COMPARED = ("calls", "cycles", "bus_words")
_PROBE_WORDS = 1024
_HARD_CASES, _HARD_CYCLES, _CYCLES_A_WORD = 200, 2_000_000, 16
"""The further cases end at that many, or when they and their bus words have taken that many cycles."""
_TIMING_S, _REPEATS = 0.2, 25


class Case(NamedTuple):
    run: Callable[[], Any]
    expected: Any
    prepare: Callable[[], None] = lambda: None
    is_counted: bool = True


def _median_us(run: Callable[[], object]) -> float:
    times: list[float] = []
    while sum(times) < _TIMING_S and len(times) < _REPEATS:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return round(1e6 * statistics.median(times), 3)


def _recorded_cases(acc: Accelerator, folder: Path, counted: bool) -> Iterator[Case]:
    host = call.Host(acc, acc.parameters)
    vectors = json.loads((folder / VECTORS).read_bytes())
    for vector in (each for each in vectors if each.get("counted", True) == counted):
        arguments = {name: values for name, values in vector["before"].items() if name != RETURN}
        expected = {p.name: vector["after"][p.name] for p in acc.parameters if p.writable}
        yield Case(partial(host.call, arguments), expected)


def _sweep_operands(acc: Accelerator, folder: Path) -> list[tuple[Any, ...]]:
    """A folder with no list of them was swept on the operation's first cases alone."""
    if (folder / CASES).exists():
        return [tuple(map(from_stored, each)) for each in json.loads((folder / CASES).read_bytes())]
    return list(operation(acc.operation).cases(acc.host, acc.knobs, random.Random(CASES_SEED)))


def _prepare(acc: Accelerator, operands: tuple[Any, ...]) -> None:
    acc._start_afresh_if_disturbed()
    prepare(acc.operation, acc.host, *operands)


def _case(acc: Accelerator, operands: tuple[Any, ...]) -> Case:
    name = acc.operation
    run, expected = partial(getattr(acc, name), *operands), operation(name).reference(acc.host, *operands)
    return Case(run, expected, partial(_prepare, acc, operands), is_counted(name, *operands))


def _hard_cases(acc: Accelerator, counts: dict[str, int]) -> list[Case]:
    affordable = _HARD_CYCLES // (1 + counts["cycles"] + _CYCLES_A_WORD * counts["bus_words"])
    operands = operation(acc.operation).hard_cases(acc.host, acc.knobs, random.Random(CASES_SEED + 1), ())
    return [_case(acc, each) for each in itertools.islice(operands, min(affordable, _HARD_CASES))]


def _check(acc: Accelerator, cases: list[Case], first: int = 1) -> dict[str, int]:
    """The worst counts of any one case, as in points.csv."""
    worst = dict.fromkeys(_COMPARED, 0)
    for number, (run, expected, prepare_for_it, counts) in enumerate(cases, start=first):
        prepare_for_it()
        before = {name: getattr(acc, name) for name in worst}
        if (result := run()) != expected:
            raise WrongResult(
                f"{acc.point}: {acc.operation}, case {number}, gave {result!r:.400} and not {expected!r:.400}"
            )
        if counts:
            worst = {name: max(count, getattr(acc, name) - before[name]) for name, count in worst.items()}
    return worst


def selftest(folder: Path, simulate: bool = False) -> list[dict[str, Any]]:
    """For each kernel, a row for `montsweep import`. Raises WrongResult at a wrong answer, or a wrong count."""
    with load(folder, simulate) as acc, acc.exclusive():
        return [_test(each, folder, "simulated" if simulate else "hardware") for each in acc.kernels.values()]


def _test(acc: Accelerator, overlay: Path, source: str) -> dict[str, Any]:
    manifest = acc._manifest
    folder = manifest.files_in(overlay)
    if acc.host is None:
        cases = list(_recorded_cases(acc, folder, counted=True))
    else:
        operands = _sweep_operands(acc, folder)
        cases = [_case(acc, each) for each in operands]
    counts = _check(acc, cases)
    further = _hard_cases(acc, counts) if acc.host else list(_recorded_cases(acc, folder, counted=False))
    _check(acc, further, len(cases) + 1)
    compared = [name for name in counts if name != "bus_words" or not manifest.buffers]  # Buffers spare the bus.
    differing = [name for name in compared if manifest.sweep.get(name, counts[name]) != counts[name]]
    # Vitis's figure is an estimate, or may come from fewer cases, so there a difference is only reported.
    # So is one of a kernel that waits for the board's memory.
    if differing and manifest.sweep.get("cycles_source") == "simulation" and not manifest.buffers:
        name = differing[0]
        raise WrongResult(
            f"the answers are right, but {name} is {counts[name]} here and {manifest.sweep[name]} in the sweep. "
            "If the kernel or the tools have changed since, run the sweep and write the overlay again"
        )
    figures = {
        "format": FORMAT,
        "name": manifest.board.name,
        "source": source,
        "clock_ns": acc.clock_ns,
        "cases": len(cases) + len(further),
        **counts,
        "matches_sweep": not differing if "cycles" in manifest.sweep else None,
        "sweep_cycles": manifest.sweep.get("cycles"),
        "fabric_us": round(counts["cycles"] * acc.clock_ns / 1000, 4),
        "bus_ns": round(1000 * _median_us(partial(acc.probe, _PROBE_WORDS)) / _PROBE_WORDS, 1),
        "operation_us": _median_us(cases[0].run),
    }
    if acc.host:
        figures |= {f"{name}_us": _median_us(run) for name, run in worth_timing(acc, operands[0]).items()}
    return {"point": acc.point, **{f"board_{name}": value for name, value in figures.items()}}
