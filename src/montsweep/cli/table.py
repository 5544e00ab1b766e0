"""`montsweep table DIR --label tab:designs`."""

import argparse
from pathlib import Path

import pandas as pd

from montsweep.analysis import shortlist, to_latex
from montsweep.analysis._columns import JOB
from montsweep.analysis._front import AXES
from montsweep.analysis._paper import paper_columns
from montsweep.cli import _choosing
from montsweep.errors import InputError
from montsweep.support.inputs import choose


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _choosing.add_tables(parser)
    add, names = parser.add_argument, _choosing.names
    add(
        "--points",
        type=_ids,
        default=[],
        metavar="IDS",
        help="these alone (default: the front and each kernel's best)",
    )
    add("--also", type=_ids, default=[], metavar="IDS", help="further points, with commas between them")
    add("--objectives", type=names, default=AXES, metavar="COLUMNS", help="of the front (default: latency_us,lut)")
    add("--maximise", type=names, default=[], metavar="COLUMNS", help="those, besides throughput, to make greatest")
    add("--columns", type=names, metavar="COLUMNS", help="what to show (default: the main figures)")
    add("--caption", default="", metavar="TEXT")
    add("--label", default="tab:points", help="for \\ref (default: %(default)s)")
    add("--out", type=Path, metavar="FILE", help="where to write the LaTeX (default: the terminal)")


def _ids(text: str) -> list[str]:
    return text.replace(",", " ").split()


def main(args: argparse.Namespace) -> int:
    df, limits = _choosing.table(args), _choosing.limits(args)
    if args.points and limits:
        raise InputError("--points names the rows, so a limit has nothing to choose; use --also")
    rows = [] if args.points else [shortlist(df, args.objectives, maximise=args.maximise, **limits)]
    rows += [df[df["point"] == choose(point, df["point"], "point")] for point in (*args.points, *args.also)]
    table = pd.concat(rows, ignore_index=True).drop_duplicates(["run", "point"])
    if table.empty:
        raise InputError("no measured point keeps to these limits; `montsweep best` names the nearest")
    job = [name for name in JOB if name in table and table[name].nunique() > 1]
    # A page has room for other objectives only in place of the usual figures.
    usual = [name for name in paper_columns(table) if args.objectives is AXES or name in ("run", "calls", "bus_words")]
    latex = to_latex(
        table,
        args.columns or [*job, *args.objectives, *usual],
        caption=args.caption,
        label=args.label,
    )
    if args.out:
        args.out.write_text(latex, encoding="utf-8")
    print(f"Wrote {args.out}, which needs \\usepackage{{booktabs}}." if args.out else latex.rstrip())
    return 0
