"""Tables of points for a terminal."""

from collections.abc import Sequence
from itertools import compress

import pandas as pd

from montsweep.analysis._columns import show
from montsweep.analysis._front import AXES, clock_models, contests, flag, measured, pareto
from montsweep.model.columns import UNCALIBRATED, added_columns, spare

_SHOWN = ("latency_us", "lut", "ff", "dsp", "bram", "cycles", "ii", "period_ns")


def print_front(df: pd.DataFrame) -> None:
    """Prints the front of latency and LUTs: one table for each operation, operand size and area source."""
    groups = contests(measured(df, AXES))
    if not groups:
        print("No point has been measured, so there is no front.")
    for title, group in groups.items():
        print(f"\nPareto front{title and f' of {title}'}\n{as_text(pareto(group))}")
        if (clock_models(group) == UNCALIBRATED).any():
            print("These clocks are uncalibrated estimates, too short through DSPs: run the sweep again.")


def figures_of(df: pd.DataFrame) -> list[str]:
    """The columns that a table of points shows."""
    return [column for column in _SHOWN if column in df]


def as_text(df: pd.DataFrame, also: Sequence[str] = ()) -> str:
    columns = list(dict.fromkeys([*figures_of(df), *also]))
    width = max(df["point"].str.len().max(), len("point"))
    cells = df[columns].astype(object).map(show)
    cells.insert(0, "point".ljust(width), df["point"].str.ljust(width))
    header, *rows = cells.to_string(index=False, col_space={column: len(column) + 1 for column in columns}).splitlines()
    return "\n".join([header, *(f"{row}  {note}".rstrip() for row, note in zip(rows, notes(df), strict=True))])


def notes(df: pd.DataFrame) -> list[str]:
    """What a reader must know of each point before building it."""
    constant_time = "constant_time" if "constant_time" in added_columns(df.columns) else spare("constant_time")
    faults = pd.DataFrame(
        {
            "misses its clock": ~flag(df, "timing_met"),
            "does not fit": ~flag(df, "fits"),
            "not simulated": df["status"] == "unchecked",
            "not constant-time": ~flag(df, constant_time),
        }
    )
    names = list(faults.columns)
    return [", ".join(compress(names, row)) for row in faults.to_numpy(bool).tolist()]
