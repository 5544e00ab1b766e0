"""The options with which `best`, `table` and `run` narrow points down."""

import argparse
from typing import TYPE_CHECKING

from montsweep.errors import InputError
from montsweep.store.find import results_folder
from montsweep.support.inputs import choose, plain

if TYPE_CHECKING:
    import pandas as pd

_LIMITS = {"lut": "LUTs", "ff": "flip-flops", "dsp": "DSPs", "bram": "18 Kb block RAMs", "latency_us": "microseconds"}


def add_limits(parser: "argparse._ActionsContainer") -> None:
    for column, unit in _LIMITS.items():
        parser.add_argument(f"--max-{column.replace('_', '-')}", type=_number, metavar="N", help=f"at most N {unit}")
    for end, example in (("max", "area=5000"), ("min", "throughput=1e5")):
        advice = f"a limit on any column, as in {example}; may be repeated"
        parser.add_argument(f"--{end}", action="append", default=[], type=_limit, metavar="COLUMN=N", help=advice)


def add_tables(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results", metavar="DIR", type=results_folder, nargs="+", help="a results folder, its name, or a CSV file"
    )
    add_limits(parser)
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="COLUMN=VALUES",
        help="keep only these points, as in ports=2,3 or timing_met=true; may be repeated",
    )


def limits(args: argparse.Namespace) -> dict[str, float]:
    """As the functions of montsweep.analysis take them. Of two limits on one column, the stricter holds."""
    flags = [(column, limit) for column in _LIMITS if (limit := getattr(args, f"max_{column}")) is not None]
    most = {f"max_{column}": limit for column, limit in sorted([*flags, *args.max], key=lambda each: -each[1])}
    return most | {f"min_{column}": limit for column, limit in sorted(args.min, key=lambda each: each[1])}


def table(args: argparse.Namespace) -> "pd.DataFrame":
    from montsweep.analysis import load, select, with_metrics

    df = with_metrics(load(*args.results))
    for condition in args.where:
        column, _, values = condition.partition("=")
        if not values:
            raise InputError(f"--where {condition}: write a column and its values, as in --where ports=2,3")
        df = select(df, **{choose(column, df.columns, "column"): values.split(",")})
    return df


def names(text: str) -> list[str]:
    """Columns, with commas between them."""
    return [plain(name) for name in text.split(",") if name.strip()]


def _limit(text: str) -> tuple[str, float]:
    column, equals, number = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not a column and a number, such as area=5000")
    return plain(column), _number(number)


def _number(text: str) -> float:
    try:
        if (limit := float(text)) >= 0:
            return limit
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of 0 or more, such as 800 or 12.5")
