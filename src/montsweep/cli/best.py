"""`montsweep best DIR --max-lut 800 --max-dsp 8`."""

import argparse
import sys

from montsweep.cli import _choosing
from montsweep.errors import InputError
from montsweep.support.inputs import choose


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _choosing.add_tables(parser)
    add = parser.add_argument
    add("--by", default="latency_us", metavar="COLUMN", help="what to make least, or throughput (default: latency_us)")
    add("--maximise", action="store_true", help="make that column greatest instead")
    add("--across", action="store_true", help="one winner from all the runs, among points that can be compared")
    add("--id", action="store_true", help="print only the point's id, for a script")


def main(args: argparse.Namespace) -> int:
    """Answers once for each set of points that compete. Returns 1 if no point keeps to the limits."""
    from montsweep.analysis import best
    from montsweep.analysis._columns import require
    from montsweep.analysis._contests import ACROSS_RUNS, CONTEST, contests
    from montsweep.analysis._provenance import caveats, provenance
    from montsweep.analysis._select import limited, measured
    from montsweep.analysis._terminal import as_text, figures_of

    df, limits = _choosing.table(args), _choosing.limits(args)
    by = choose(args.by, df.columns, "column")
    require(df, [by, *limited(limits)], numeric=True)
    groups = contests(measured(df), ACROSS_RUNS if args.across else CONTEST) or {"": df}
    if args.id and len(groups) > 1:
        remedy = "Choose one with --where" + ", or add --across" * (df["run"].nunique() > 1 and not args.across)
        raise InputError(f"there is a best point for each of: {'; '.join(groups)}. {remedy}.")

    found = False
    for title, group in groups.items():
        try:
            point = best(group, by, maximise=args.maximise, **limits)
        except InputError as error:
            print(f"{title}: {error}" if len(groups) > 1 else error, file=sys.stderr)
            continue
        row = group[(group["point"] == point["point"]) & (group["run"] == point["run"])]
        heading = "\n" * found + f"Best{title and f' of {title}'}" + f", from {point['run']}" * args.across
        shown = [*figures_of(group), by, *limited(limits)]
        lines = [heading, as_text(row, shown), provenance(row), caveats(row, shown)]
        print(point["point"] if args.id else "\n".join(filter(None, lines)))
        found = True
    return 0 if found else 1
