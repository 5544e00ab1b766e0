"""Which points may be compared: those that do one job, and were measured in one way."""

from collections.abc import Sequence

import pandas as pd

from montsweep.analysis._columns import JOB, show
from montsweep.errors import InputError
from montsweep.model.columns import CALIBRATED, CLOCK_MODEL, SYSTEM, UNCALIBRATED

METHOD = ("area_source", "cycles_source", CLOCK_MODEL)
ACROSS_RUNS = (*JOB, *METHOD)
CONTEST = ("run", *ACROSS_RUNS)

_TITLES = {
    "operand_bits": "{} bits",
    "area_source": "area from {}",
    "cycles_source": "cycles from {}",
    CLOCK_MODEL: "{} clocks",
}
_REFUSALS = {
    "area_source": "areas from {mixed}, which count LUTs differently: select one, such as area_source={first}.",
    "cycles_source": "kernels alone with whole systems, whose figures include a processor and its program: "
    f"select one kind, such as cycles_source={SYSTEM}.",
    CLOCK_MODEL: "{mixed} estimates of the clock: "
    f"run the older sweep again, or select one, such as {CLOCK_MODEL}={CALIBRATED}.",
}


def contests(df: pd.DataFrame, columns: Sequence[str] = CONTEST) -> dict[str, pd.DataFrame]:
    """Splits a table into the sets of points that may share a front, largest first, each under a title.

    The points of a set agree in each of `columns`.
    """
    keys = [column for column in columns if column in df and df[column].nunique(dropna=False) > (column not in JOB)]
    keys = [key for key in keys if key not in METHOD or len(_methods(df)[key]) > 1]
    if not keys:
        return {"": df} if len(df) else {}
    groups = {}
    for values, group in df.groupby(keys, dropna=False):
        parts = zip(keys, map(show, values), strict=True)
        texts = (_TITLES.get(key, "one {}" if text == "call" else "{}").format(text) for key, text in parts if text)
        groups[", ".join(texts)] = group
    return dict(sorted(groups.items(), key=lambda item: -len(item[1])))


def require_comparable(df: pd.DataFrame) -> None:
    """Refuses points that were measured in different ways."""
    for column, ways in _methods(df).items():
        if len(ways) > 1:
            raise InputError("These points mix " + _REFUSALS[column].format(mixed=" and ".join(ways), first=ways[0]))


def require_one_job(df: pd.DataFrame, columns: Sequence[str] = JOB, remedy: str = "select one") -> None:
    if len(jobs := contests(df, columns)) > 1:
        raise InputError(f"These points do different jobs ({'; '.join(jobs)}): {remedy}.")


def _methods(df: pd.DataFrame) -> dict[str, list[str]]:
    """For each of METHOD, the ways in this table that cannot be compared. A kernel's cycles can, from any tool."""
    known = df.reindex(columns=METHOD).astype(object).drop_duplicates()
    ways = {
        "area_source": known["area_source"].dropna(),
        "cycles_source": known["cycles_source"].dropna() == SYSTEM,
        CLOCK_MODEL: clock_models(known),
    }
    return {column: sorted(map(str, each.unique())) for column, each in ways.items()}


def clock_models(df: pd.DataFrame) -> "pd.Series[str]":
    """For each row whose clock period is our own estimate, the model that made it."""
    known = df.reindex(columns=["area_source", CLOCK_MODEL]).astype(object)
    models = known.loc[known["area_source"] == "yosys", CLOCK_MODEL]
    return models.where(models.notna(), UNCALIBRATED).map(str).map(str.lower)
