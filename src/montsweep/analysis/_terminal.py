"""Tables of points for a terminal."""

from collections.abc import Sequence
from itertools import compress

import pandas as pd

from montsweep.analysis._columns import column_of, show
from montsweep.analysis._contests import clock_models, contests
from montsweep.analysis._derived import having
from montsweep.analysis._front import AXES, ON_FRONT, pareto
from montsweep.analysis._provenance import caveats
from montsweep.analysis._select import flag, keeping_to, measured
from montsweep.model.columns import MEASURED, STATUSES, UNCALIBRATED
from montsweep.support.inputs import as_list

_SHOWN = ("latency_us", "lut", "ff", "dsp", "bram", "cycles", "ii", "period_ns")
_OF_THE_HOST = ("calls", "bus_words")


def print_front(
    df: pd.DataFrame, columns: Sequence[str] = AXES, *, maximise: Sequence[str] = (), **limits: float
) -> None:
    """Prints `pareto`'s front: one table for each operation, operand size and way of measuring."""
    columns = as_list(columns)
    groups = contests(keeping_to(df, limits, columns))
    if not groups:
        cause = "keeps to the limits" if len(measured(df, columns)) else "has been measured"
        print(f"No point {cause}, so there is no front.")
    for title, group in groups.items():
        front, shown = pareto(group, columns, maximise=maximise), [*figures_of(group), *columns]
        print(f"\nPareto front{title and f' of {title}'}\n{as_text(front, shown)}")
        if warning := caveats(front, shown):
            print(warning)
        if (clock_models(group) == UNCALIBRATED).any():
            print("These clocks are uncalibrated estimates, too short through DSPs: run the sweep again.")


def figures_of(df: pd.DataFrame) -> list[str]:
    """The columns that a table of some of these points shows. What the host does is among them where it differs."""
    shown = [column for column in _SHOWN if column in df]
    host = [column for column in _OF_THE_HOST if column in df]
    if any(df[column].nunique() > 1 for column in host):
        return [*shown, *host, column_of(df, "system_us")]
    return shown


def as_text(df: pd.DataFrame, also: Sequence[str] = ()) -> str:
    columns = list(dict.fromkeys([*figures_of(df), *also]))
    width = max(df["point"].str.len().max(), len("point"))
    cells = having(df, columns)[columns].astype(object).map(show)
    cells.insert(0, "point".ljust(width), df["point"].str.ljust(width))
    header, *rows = cells.to_string(index=False, col_space={column: len(column) + 1 for column in columns}).splitlines()
    return "\n".join([header, *(f"{row}  {note}".rstrip() for row, note in zip(rows, notes(df), strict=True))])


def notes(df: pd.DataFrame) -> list[str]:
    """What a reader must know of each point before building it."""
    faults = pd.DataFrame(
        {
            "misses its clock": ~flag(df, "timing_met"),
            "does not fit": ~flag(df, "fits"),
            "not simulated": df["status"] == "unchecked",
            "not constant-time": ~flag(df, column_of(df, "constant_time")),
            "off the front": ~flag(df, ON_FRONT),
            **{status: df["status"] == status for status in STATUSES if status not in MEASURED},
        }
    )
    names = list(faults.columns)
    return [", ".join(compress(names, row)) for row in faults.to_numpy(bool).tolist()]
