import argparse
import sys

from montsweep.backends import DEFAULT_BACKEND, Options, backend_names
from montsweep.cli import _choosing
from montsweep.model.columns import FAULTS
from montsweep.store import read_rows
from montsweep.store.folder import POINTS, TABLE
from montsweep.sweep.forecast import Forecast, refusals
from montsweep.sweep.plan import DEFAULT_MARGIN, DEFAULT_TIMEOUT_S, Plan
from montsweep.sweep.progress import summarise
from montsweep.sweep.runner import draw, emit, execute, make_goal, make_plan
from montsweep.sweep.space import SWEEP_FILE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sweep", metavar="SWEEP", help="a sweep file, a bundled one such as quick, a kernel or a Vitis project")
    add("--out", metavar="DIR", help="the results folder (default: results/SWEEP)")
    add("--dry-run", action="store_true", help="count the points, and change nothing")
    add("--retry-failed", action="store_true", help="run the wrong, failed and timed-out points again")
    add("--no-report", action="store_true", help="write the table, but no figures")
    add("-q", "--quiet", action="store_true", help="show no progress")

    add = parser.add_argument_group("where it runs").add_argument
    add("-j", "--jobs", type=int, metavar="N", help="points at a time (default: the cores, as far as memory allows)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler's workers")
    add("--timeout", type=float, default=DEFAULT_TIMEOUT_S, metavar="SECONDS", help="per point (default: %(default)g)")

    add = parser.add_argument_group("running only some points").add_argument
    add("--front-of", metavar="RESULTS", help="those near the front of another run, and each kernel's best")
    add("--margin", type=_share, default=DEFAULT_MARGIN, help="how near, as in 0.1 or 10%% (default: %(default)g)")
    add("--budget", type=int, metavar="N", help="N points, picked by a search for the front")
    add("--explore", action="store_true", help="derive the knobs from the loops and arrays, and search them")
    add("--seed", type=int, default=0, help="of that search (default: 0)")

    group = parser.add_argument_group("what a search is after")
    add, names = group.add_argument, _choosing.names
    add("--objectives", type=names, default=[], metavar="COLUMNS", help="of the front (default: latency_us,lut)")
    add("--maximise", type=names, default=[], metavar="COLUMNS", help="those, besides throughput, to make greatest")
    _choosing.add_limits(group)

    add = parser.add_argument_group("tools").add_argument
    add("--backend", default=DEFAULT_BACKEND, help=f"{' or '.join(backend_names())} (default: %(default)s)")
    add("--tool", metavar="PATH", help="the Vitis HLS program or install to use")
    add("--vivado", metavar="PATH", help="the Vivado program or install to use")
    add("--implement", action="store_true", help="place and route with Vivado, for its LUTs, timing and power")
    add("--export-ip", action="store_true", help="package each point for Vivado's IP catalogue")
    add("--emit-only", action="store_true", help="write each point's folder and Tcl, to be run elsewhere")


def _share(text: str) -> float:
    return float(text.rstrip("% ")) / (100 if "%" in text else 1)


def main(args: argparse.Namespace) -> int:
    plan = make_plan(
        args.sweep,
        args.backend,
        Options(args.tool, args.vivado, args.implement, args.export_ip),
        jobs=args.jobs,
        scheduler=args.scheduler,
        timeout_s=args.timeout,
        out=args.out,
        retry_failed=args.retry_failed,
        front_of=args.front_of,
        margin=args.margin,
        budget=args.budget,
        seed=args.seed,
        explore=args.explore,
        goal=make_goal(args.objectives, args.maximise, _choosing.limits(args)),
        emit_only=args.emit_only,
        dry_run=args.dry_run,
    )
    for note in dict.fromkeys(note for kernel in plan.sweep.kernels.values() for note in kernel.notes):
        print(f"Note: {note}", file=sys.stderr)
    if args.explore and not args.quiet:
        print(_knobs(plan))
    if args.dry_run:
        print(_forecast(plan))
        for refusal in refusals(plan):
            print(refusal, file=sys.stderr)
        return 0
    if args.emit_only:
        print(f"Wrote {emit(plan)} point folders to {plan.folder / POINTS}. `montsweep import` reads them back.")
        return 0
    if not args.quiet:
        print(_forecast(plan), flush=True)
    try:
        execute(plan, args.quiet)
    except KeyboardInterrupt:
        print("\nStopped. The finished points are stored, and the same command goes on from here.", file=sys.stderr)
        raise

    from montsweep.analysis import load, print_front

    rows = read_rows(plan.folder)
    if goal := plan.goal:
        print_front(load(plan.folder), goal.objectives, maximise=goal.maximise, **goal.limits)
    else:
        print_front(load(plan.folder))
    print(f"\n{summarise(rows)}\nTable: {plan.folder / TABLE}", flush=True)
    if args.explore:
        print(f"Sweep file: {plan.folder / SWEEP_FILE}\n`montsweep directives POINT` prints a point's directives.")
    if not args.no_report:
        print("Plot: {}\nReport: {}".format(*draw(plan.folder)))
    return int(any(row["status"] in FAULTS for row in rows))


def _knobs(plan: Plan) -> str:
    (grid,) = plan.sweep.grids
    lines = [
        f"  {name} = "
        + ", ".join(f"[{each}]" if each == grid.kernel.knobs[name].default else str(each) for each in values)
        for name, values in grid.values.items()
        if len(values) > 1
    ]
    return (
        "\n".join(["The knobs, with the design as it stands in brackets:", *lines])
        if lines
        else "There is no loop or array to vary."
    )


def _forecast(plan: Plan) -> str:
    if plan.budget:
        return f"{plan.folder}: a search for {min(plan.budget, plan.sweep.size):,} of {plan.sweep.size:,} points"
    counts = Forecast(plan).counts()
    screen = f" within {plan.margin * 100:g} % of the front of {plan.front_of}" if plan.front_of else ""
    listed = ", ".join(f"{count:,} {state}" for state, count in counts.items())
    return f"{plan.folder}: {counts.total():,} point{'s' * (counts.total() != 1)}{screen}: {listed}"
