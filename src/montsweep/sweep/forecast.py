"""What a run would have to do. It starts from what is stored, so a million points need no million fingerprints."""

import contextlib
import itertools
import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from montsweep.backends import DEFAULT_BACKEND
from montsweep.errors import BuildError, InputError
from montsweep.kernel import Kernel, Point
from montsweep.kernel.knobs import UNCONSTRAINED
from montsweep.model.columns import FAULTS
from montsweep.store import Row
from montsweep.store.folder import known_rows
from montsweep.support import cache
from montsweep.support.bundled import bundled
from montsweep.sweep.plan import Plan
from montsweep.sweep.space import Listing

if TYPE_CHECKING:
    import pandas as pd

MEASURED_STAGE = "measured"
"""Lists in the cache the points whose stages are all there. A list is as old as its first point, so trimming takes it
along with that point's stages."""
_POINTS_TRIED = 1000


class Forecast:
    """Whether each point is "infeasible", "cached" (here or by another sweep) or "to run". Changes nothing."""

    def __init__(self, plan: Plan) -> None:
        self._listings = plan.sweep.listings() if plan.front_of is None else list(map(Listing.of, plan.points))
        self._cached = {point.id for point in _measured(plan) if not point.infeasible}

    def counts(self) -> Counter[str]:
        infeasible = sum(len(each.infeasible) for each in self._listings)
        cached = sum(len(each.values.keys() & self._cached) for each in self._listings)
        total = sum(len(each.values) for each in self._listings)
        return Counter({"infeasible": infeasible, "cached": cached, "to run": total - infeasible - cached})

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        tables, states = [], []
        for each in self._listings:
            names = pd.DataFrame({"point": list(each.values), "kernel": each.kernel.name})
            knobs = pd.DataFrame(list(each.values.values()), columns=list(each.kernel.knobs))
            tables += [pd.concat([names, knobs], axis=1)] if each.values else []
            states += [self._state(name, each) for name in each.values]
        table = pd.concat(tables, ignore_index=True)
        return table.replace(UNCONSTRAINED, math.inf).infer_objects().assign(status=states)

    def _state(self, name: str, listing: Listing) -> str:
        return "infeasible" if name in listing.infeasible else "cached" if name in self._cached else "to run"


def refusals(plan: Plan) -> Iterator[str]:
    """What the builtin compiler cannot read in each of the user's own kernels, tried at one feasible point."""
    if plan.backend_name != DEFAULT_BACKEND or plan.explore:  # Exploring has read it already.
        return
    for grid in {each.kernel.name: each for each in reversed(plan.sweep.grids)}.values():
        if Path(grid.kernel.folder).parent == bundled("kernels").resolve():
            continue
        from montsweep.check.testbench import with_depths
        from montsweep.hls.frontend.lower import lower

        first = itertools.islice(itertools.product(*grid.values.values()), _POINTS_TRIED)
        points = (Point(grid.kernel, dict(zip(grid.values, each, strict=True)), plan.sweep.part) for each in first)
        if point := next((each for each in points if not each.infeasible and each in plan.sweep), None):
            try:
                lower(with_depths(point).design())
            except BuildError as error:
                yield f"{point.id} cannot be compiled: {error}"


def note_measured(plan: Plan, row: Row) -> None:
    kernel = plan.sweep.kernels[row["kernel"]].taking(row)
    path = _list(plan, kernel)
    with contextlib.suppress(FileNotFoundError):  # The cache is being cleared.
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(msgspec.json.encode({key: row[key] for key in ("kernel", "fingerprint", *kernel.knobs)}) + b"\n")


def _list(plan: Plan, kernel: Kernel) -> Path:
    inputs = kernel.digest, plan.sweep.part, plan.backend_name, plan.options.portable(), plan.versions
    return cache.entry(MEASURED_STAGE, inputs) / "points.jsonl"


def _measured(plan: Plan) -> Iterator[Point]:
    """The points of the sweep's kernels that have a current row, whether or not they are in the sweep."""
    unwanted = ("infeasible", *(FAULTS if plan.retry_failed else ()))
    rows = [row for row in known_rows(plan.folder, plan.backend_name) if row["status"] not in unwanted]
    kernels = plan.sweep.kernels
    for kernel in kernels.values():
        rows += _read_list(_list(plan, kernel))
    for row in rows:
        with contextlib.suppress(KeyError, InputError):  # A kernel, a knob or a value that is gone.
            kernel = kernels[row["kernel"]].taking(row)
            point = Point(kernel, {name: knob.parse(row[name]) for name, knob in kernel.knobs.items()}, plan.sweep.part)
            if row["fingerprint"] == plan.fingerprint(point):
                yield point


def _read_list(path: Path) -> Iterator[Row]:
    with contextlib.suppress(OSError):
        for line in path.read_bytes().splitlines():
            with contextlib.suppress(ValueError):  # A damaged line only makes its point count as one to run.
                yield msgspec.json.decode(line, type=Row)
