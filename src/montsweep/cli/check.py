"""`montsweep check my_kernel word_bits=16`: is this one point right? It does not synthesise."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from montsweep.backends.builtin import Builtin
from montsweep.check.evidence import REPORT
from montsweep.check.failure import Failure
from montsweep.coupling import require_core
from montsweep.errors import InputError, WrongResult
from montsweep.kernel import Point, load_kernel
from montsweep.kernel.folder import load_vectors
from montsweep.kernel.truth import Vector
from montsweep.model.design import write_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("kernel", metavar="KERNEL", help="a kernel folder, a Vitis project, or the name of a bundled kernel")
    add("knobs", metavar="KNOB=VALUE", nargs="*", help="knobs that are not to have their defaults")
    add("--vectors", metavar="FILE", type=Path, help="run only the cases of this file, such as a failure's case.json")
    add("--close-timing", action="store_true", help="synthesise, and reschedule on a missed clock, as run does")
    add("--out", metavar="DIR", type=Path, help="where a failure leaves its files (default: checks/POINT)")


def _knobs(settings: list[str]) -> dict[str, str]:
    knobs = {}
    for setting in settings:
        name, is_set, value = setting.partition("=")
        if not is_set or name in knobs:
            raise InputError(f"give each knob once, as in word_bits=16; not {setting!r:.80}")
        knobs[name] = value
    return knobs


def _alone(backend: Builtin, point: Point, folder: Path, vectors: Sequence[Vector]) -> tuple[int, str]:
    checked = backend.check(point, backend.build(point), folder, vectors)
    return checked.cycles, checked.explanation


def _with_processor(backend: Builtin, point: Point, folder: Path, vectors: Sequence[Vector]) -> tuple[int, str]:
    require_core()
    from montsweep.coupling.check import check_system
    from montsweep.coupling.figures import explain

    hardware = backend.build(point.alone) if point.coupling != "none" else None
    of_kernel = [backend.check(point.alone, hardware, folder, vectors).explanation] if hardware else []
    checked = check_system(point, hardware, folder, vectors)
    return checked.slowest.cycles, "\n".join([*of_kernel, explain(point, checked)])


def main(args: argparse.Namespace) -> int:
    point = load_kernel(args.kernel).point(**_knobs(args.knobs))
    if point.infeasible:
        raise InputError(f"{point.id} is infeasible: {point.infeasible}")
    vectors = load_vectors(args.vectors) if args.vectors else ()
    folder, backend = args.out or Path("checks") / point.id, Builtin(args.close_timing)
    try:
        cycles, explanation = (_with_processor if point.coupling else _alone)(backend, point, folder, vectors)
    except Failure as failure:
        write_files(folder, backend.build(failure.point.alone).verilog if point.coupling != "none" else {})
        print(f"{point.id}: wrong\n{(folder / REPORT).read_text(encoding='utf-8')}", end="")
        return 1
    except WrongResult as error:
        print(f"{point.id}: wrong\n{error}")
        return 1
    print(f"{point.id}: ok, {cycles:,} cycles for one {point.kernel.operation} (simulated)")
    print(explanation)
    return 0
