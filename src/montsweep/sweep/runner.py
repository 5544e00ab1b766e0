"""Carries out a plan."""

import collections
import contextlib
import dataclasses
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

import msgspec

from montsweep.backends import DEFAULT_BACKEND, Emitter, Options, backend_names
from montsweep.errors import SetupError
from montsweep.kernel import Point
from montsweep.model.columns import MEASURED
from montsweep.store import Fault, Row, Store
from montsweep.store.folder import POINTS, TABLE, ignored_folder, known_rows
from montsweep.support import cache
from montsweep.support.inputs import as_list, choose
from montsweep.support.machine import FULL_DISK
from montsweep.sweep.forecast import Forecast, note_measured
from montsweep.sweep.plan import DEFAULT_MARGIN, DEFAULT_TIMEOUT_S, EXPLORE_BUDGET, Plan, by_fingerprint
from montsweep.sweep.pool import LocalPool, Pool, default_slots
from montsweep.sweep.progress import Progress
from montsweep.sweep.space import SweepSource, load_sweep
from montsweep.sweep.worker import Job, Unjudged

if TYPE_CHECKING:
    import pandas as pd

    from montsweep.sweep.goal import Goal

_DRAWN = ("front.png", "report.html")


def run(
    sweep: SweepSource,
    out: str | os.PathLike[str] | None = None,
    *,
    backend: str = DEFAULT_BACKEND,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout_s: float = DEFAULT_TIMEOUT_S,
    retry_failed: bool = False,
    front_of: str | os.PathLike[str] | None = None,
    margin: float = DEFAULT_MARGIN,
    budget: int | None = None,
    seed: int = 0,
    explore: bool = False,
    objectives: Sequence[str] = (),
    maximise: Sequence[str] = (),
    limits: Mapping[str, float] | None = None,
    tool: str | None = None,
    vivado: str | None = None,
    implement: bool = False,
    export_ip: bool = False,
    dry_run: bool = False,
    report: bool = True,
    quiet: bool = False,
) -> "pd.DataFrame":
    """Runs what the folder `out` lacks of a sweep, and returns the whole table.

    `sweep` is a sweep file's path, a bundled sweep's name, or a dict like the file or like its [space]. The other
    arguments are the options of `montsweep run`, with `limits` as in {"max_dsp": 8}. A dry run returns the points and
    their knobs, with the status "infeasible", "cached" or "to run".
    """
    from montsweep.analysis import load

    options = Options(tool, vivado, implement, export_ip)
    plan = make_plan(
        sweep,
        backend,
        options,
        out=out,
        jobs=jobs,
        scheduler=scheduler,
        timeout_s=timeout_s,
        retry_failed=retry_failed,
        front_of=front_of,
        margin=margin,
        budget=budget,
        seed=seed,
        explore=explore,
        goal=make_goal(objectives, maximise, limits or {}),
        dry_run=dry_run,
    )
    if dry_run:
        return Forecast(plan).table()
    execute(plan, quiet)
    if report:
        draw(plan.folder)
    return load(plan.folder)


def make_goal(objectives: Sequence[str], maximise: Sequence[str], limits: Mapping[str, float]) -> "Goal | None":
    if not (objectives or maximise or limits):
        return None
    from montsweep.sweep.goal import Goal

    return Goal(as_list(objectives) or Goal.objectives, as_list(maximise), limits)


def make_plan(source: SweepSource, backend: str, options: Options, **choices: object) -> Plan:
    sweep = load_sweep(source)
    backend = backend if "." in backend else choose(backend, backend_names(), "backend")
    options = msgspec.structs.replace(options, settings=sweep.settings.get(backend, {}))
    plan = Plan(sweep, backend, options, **choices)  # type: ignore[arg-type]
    return _exploring(plan) if plan.explore else plan


def _exploring(plan: Plan) -> Plan:
    from montsweep.sweep.explore import explored

    known_rows(plan.folder, plan.backend_name)  # A folder that cannot be used is left untouched.
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) if plan.dry_run else plan.folder
        sweep = explored(plan.sweep, folder, needs_our_compiler=plan.backend_name == DEFAULT_BACKEND)
    return dataclasses.replace(plan, sweep=sweep, out=plan.folder, budget=plan.budget or EXPLORE_BUDGET)


@contextlib.contextmanager
def _naming_a_full_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in FULL_DISK:
            raise
        advice = "Make room (see `montsweep cache`), and the same command goes on from here"
        raise SetupError(f"a disk is full: {error}. {advice}") from None


@_naming_a_full_disk()
def execute(plan: Plan, quiet: bool) -> None:
    cache.limit_bytes()  # A mistyped limit is refused before any work.
    if plan.budget:
        from montsweep.sweep.search import Search

        search = Search(plan.sweep, plan.seed, plan.goal)
    points = [] if plan.budget else plan.points
    metadata = plan.metadata(min(plan.budget or len(points), plan.sweep.size))
    with Store(plan.folder, plan.backend_name) as store, contextlib.ExitStack() as stack:
        known = by_fingerprint(store.rows)
        table = plan.settled(points, known)
        missing = [point for point in points if table[point.id] is None]
        # A scheduler that does not answer is found out before the table is touched.
        pool = stack.enter_context(_pool(plan, needed=bool(missing or plan.budget)))
        store.begin(metadata, table)
        progress = stack.enter_context(Progress(plan.folder, len(points) - len(missing), metadata.total, quiet))

        def measure(points: list[Point]) -> Iterator[Row]:
            for row in _measure(plan, points, pool, lambda: store.flush(when_due=True)):
                store.add(row)
                progress.advance(row)
                if row["status"] in MEASURED and not plan.scheduler:
                    note_measured(plan, row)
                yield row

        def evaluate(batch: list[Point]) -> list[Row]:
            rows = plan.settled(batch, known)
            store.extend(rows)
            progress.skip(sum(map(bool, rows.values())))
            rows |= {row["point"]: row for row in measure([point for point in batch if rows[point.id] is None])}
            return cast(list[Row], list(rows.values()))

        if plan.budget:
            store.describe(plan.metadata(search.run(plan.budget, evaluate)))
        for _ in measure(missing):
            pass
        store.keep_explanations()
    if missing or plan.budget:
        cache.trim()


def emit(plan: Plan) -> int:
    """Writes each feasible point's scripts in place of running them. Returns their number."""
    points = [point for point in plan.points if not point.infeasible]
    with Store(plan.folder, plan.backend_name) as store:
        if not store.rows:
            store.describe(plan.metadata(len(points)))
        for point in points:
            folder = plan.folder / POINTS / point.id
            folder.mkdir(parents=True, exist_ok=True)  # What a tool has written there since is kept.
            cast(Emitter, plan.backend).emit(point, folder)
    return len(points)


@_naming_a_full_disk()
def draw(folder: Path) -> list[Path]:
    """Writes the plot and the report and returns their paths, unless they are newer than the table."""
    drawn = [folder / name for name in _DRAWN]
    if not all(path.exists() and path.stat().st_mtime_ns >= (folder / TABLE).stat().st_mtime_ns for path in drawn):
        from montsweep.analysis import write_report

        try:
            write_report(folder)
        except BaseException:
            drawn[-1].unlink(missing_ok=True)  # Half a page must not count as drawn.
            raise
    return drawn


def _pool(plan: Plan, needed: bool) -> contextlib.closing[Pool]:
    memory_gb = getattr(plan.backend, "memory_gb", 1)
    if plan.scheduler and needed:
        from montsweep.sweep.cluster import ClusterPool

        return contextlib.closing(ClusterPool(plan.scheduler, memory_gb))
    return contextlib.closing(LocalPool(plan.jobs or default_slots(memory_gb)))


def _measure(plan: Plan, points: list[Point], pool: Pool, idle: Callable[[], None]) -> Iterator[Row]:
    """Yields the points' rows as they end, and calls `idle` about once a second.

    A point that the machine fails gets a second try, after all the others.
    """
    # Neighbours often share their Verilog, and side by side one would wait for the other's synthesis.
    waiting = collections.deque(sorted(points, key=lambda point: cache.digest(point.id)))
    running, tried = 0, set()
    while waiting or running:
        for _ in range(min(len(waiting), 2 * pool.slots - running)):
            job = Job(waiting.popleft(), plan.backend_name, plan.options, plan.versions, plan.timeout_s)
            pool.submit(job, ignored_folder(plan.folder / POINTS) / job.point.id)
            running += 1
        for point, outcome in pool.finished():
            running -= 1
            if isinstance(outcome, Unjudged) and point.id not in tried:
                tried.add(point.id)
                waiting.append(point)
            else:
                yield plan.row(point, _explained(outcome, point) if isinstance(outcome, Fault) else outcome)
        idle()


def _explained(fault: Fault, point: Point) -> Fault:
    message = f"{fault.message} (logs: {POINTS}/{point.id})"
    if isinstance(fault, Unjudged):
        return Unjudged(fault.status, f"no verdict on the design, and the next run tries again: {message}")
    return Fault(fault.status, message)
