"""What a run is asked to do: the sweep, the backend and the folder, and which of the folder's rows still hold."""

import functools
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from montsweep.backends import DEFAULT_BACKEND, Backend, Emitter, Options, load_backend
from montsweep.coupling import require_core
from montsweep.errors import InputError, SetupError
from montsweep.kernel import Point
from montsweep.model.columns import FAULTS
from montsweep.store import Fault, Metadata, Row, point_row
from montsweep.store.find import RESULTS, results_folder
from montsweep.store.metadata import KernelSource, fingerprint
from montsweep.support.inputs import within
from montsweep.sweep.space import Sweep
from montsweep.sweep.worker import Outcome, Unjudged

if TYPE_CHECKING:
    from montsweep.sweep.goal import Goal

DEFAULT_TIMEOUT_S = 3600.0
DEFAULT_MARGIN = 0.1
EXPLORE_BUDGET = 20


@dataclass(frozen=True)
class Plan:
    sweep: Sweep
    backend_name: str = DEFAULT_BACKEND
    options: Options = Options()  # noqa: RUF009 (it is frozen)
    out: str | os.PathLike[str] | None = None
    jobs: int | None = None
    scheduler: str | None = None
    timeout_s: float = DEFAULT_TIMEOUT_S
    retry_failed: bool = False
    front_of: str | os.PathLike[str] | None = None
    margin: float = DEFAULT_MARGIN
    budget: int | None = None
    seed: int = 0
    emit_only: bool = False
    dry_run: bool = False
    explore: bool = False
    goal: "Goal | None" = None
    """Of a search, if it is not the front of latency and LUTs."""

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError("-j must be at least 1")
        if not self.timeout_s > 0:
            raise InputError("--timeout must be more than 0 seconds")
        if self.budget is not None and self.budget < 1:
            raise InputError("--budget must be at least 1")
        if not 0 <= self.seed < 2**32:
            raise InputError("--seed must be from 0 to 2^32 - 1")
        if self.explore and (self.front_of or self.emit_only):
            raise InputError(
                "give --front-of and --emit-only the sweep file that --explore has written, without --explore"
            )
        if self.budget and (self.front_of or self.emit_only):
            raise InputError(
                "--budget picks points from its own results, so it cannot go with --front-of or --emit-only"
            )
        if self.goal and not (self.budget or self.explore):
            raise InputError("objectives and limits steer a search: add --budget, or give them to `montsweep best`")
        if self.goal and self.budget:
            self.goal.check({knob for grid in self.sweep.grids for knob in grid.values})
        if not 0 <= self.margin <= 1:
            raise InputError("--margin is a share from 0 to 1: write 0.1 or 10% for 10 %")
        if self.sweep.has_processor and not self.dry_run:
            require_core()
        if self.sweep.has_processor and (self.emit_only or self.options.implement or self.options.export_ip):
            raise InputError("a sweep of `coupling` cannot go with --emit-only, --implement or --export-ip")
        if self.emit_only and not isinstance(self.backend, Emitter):
            raise InputError(f"the {self.backend.name} backend has no scripts to emit; add --backend vitis")

    @functools.cached_property
    def backend(self) -> Backend:
        return load_backend(self.backend_name, self.options)

    @functools.cached_property
    def versions(self) -> dict[str, str]:
        """A dry run needs no tool, though without one it cannot tell which rows are current."""
        try:
            return {} if self.emit_only else self.backend.versions()
        except SetupError as error:
            if not self.dry_run:
                raise
            print(f"Counting as if nothing had been run. {error}", file=sys.stderr)
            return {}

    @functools.cached_property
    def points(self) -> list[Point]:
        """Not for a search, whose space may be too large to expand."""
        if self.front_of is None:
            return self.sweep.points()
        from montsweep.sweep.screen import near_front

        with within("--front-of"):
            if self._screen.resolve() == self.folder.resolve():
                raise InputError("the run would replace the table that it chooses from; choose another --out")
            return near_front(self.sweep, self._screen, self.margin)

    @functools.cached_property
    def _screen(self) -> Path:
        return results_folder(self.front_of or "")

    @functools.cached_property
    def folder(self) -> Path:
        """By default, runs that must not replace each other's rows get different folders."""
        if self.out is not None:
            return Path(self.out).expanduser()
        words = [self.sweep.name]
        if self.backend_name != DEFAULT_BACKEND:
            words += [self.backend.name, re.sub(r"[^\w.]+", "_", self.versions.get("tool", "scripts"))]
        words += ["implemented"] if self.options.implement else []
        words += ["explore"] if self.explore else ["search"] if self.budget else []
        words += ["front"] if self.front_of and len(words) == 1 else []
        return self._results() / "-".join(words)

    def _results(self) -> Path:
        """Nothing is written into a Vitis project, so a run from inside one keeps its results beside it."""
        for kernel in self.sweep.kernels.values():
            script = Path(kernel.folder)
            if kernel.project and not script.is_dir() and RESULTS.resolve().is_relative_to(script.parent.resolve()):
                return Path(os.path.relpath(script.parent.resolve().parent / RESULTS))
        return RESULTS

    def metadata(self, total: int) -> Metadata:
        selection = {"budget": self.budget, "seed": self.seed} if self.budget else {}
        selection |= self.goal.describe() if self.goal else {}
        screen = {"front_of": self._screen.resolve().name, "margin": self.margin} if self.front_of else {}
        return Metadata(
            name=self.sweep.name,
            backend=self.backend_name,
            options=self.options.portable(),
            versions=self.versions,
            kernels={name: KernelSource.of(kernel, self.folder) for name, kernel in self.sweep.kernels.items()},
            sweep=self.sweep.describe() | selection | screen,
            total=total,
        )

    def row(self, point: Point, outcome: Outcome) -> Row:
        """A row with no fingerprint is never current, so the next run measures its point again."""
        row = point_row(point, self.backend.name, self.versions.get("tool", ""), outcome)
        return row if isinstance(outcome, Unjudged) else row | {"fingerprint": self.fingerprint(point)}

    def settled(self, points: list[Point], known: dict[str, Row]) -> dict[str, Row | None]:
        """Each point's row, or None if it has to be run. `known` holds the stored rows by fingerprint."""
        return {point.id: self._settled(point, known) for point in points}

    def _settled(self, point: Point, known: dict[str, Row]) -> Row | None:
        if reason := point.infeasible:
            return self.row(point, Fault("infeasible", reason))
        row = known.get(self.fingerprint(point))
        if row is None or (self.retry_failed and row["status"] in FAULTS):
            return None
        return row | {"point": point.id}  # A new default in kernel.toml renames a point.

    def fingerprint(self, point: Point) -> str:
        return fingerprint(point, self.backend_name, self.options, self.versions)


def by_fingerprint(rows: list[Row]) -> dict[str, Row]:
    return {row["fingerprint"]: row for row in rows if "fingerprint" in row}
