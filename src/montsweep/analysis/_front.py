"""Chooses among points: the Pareto front, and the best point under limits."""

from collections.abc import Collection, Sequence
from typing import Any

import moocore  # type: ignore[import-untyped]
import numpy as np
import pandas as pd

from montsweep.analysis._columns import JOB, column_of, require, show
from montsweep.analysis._contests import contests, require_comparable, require_one_job
from montsweep.analysis._select import describe, flag, keeping_to, limited, measured, overshoots
from montsweep.errors import InputError
from montsweep.support.inputs import as_list

AXES = ("latency_us", "lut")
ON_FRONT = "tool_on_front"  # No knob can have this name.
_TIES = (*AXES, "dsp", "ff")


def signs(df: pd.DataFrame, columns: Sequence[str], maximise: Collection[str] = ()) -> list[int]:
    """What turns each column into a cost: −1 for the throughput and for those in `maximise`, and 1 for the rest."""
    return [-1 if column in (*maximise, column_of(df, "throughput")) else 1 for column in columns]


def ranked(df: pd.DataFrame, columns: Sequence[str] = (), maximise: Collection[str] = ()) -> pd.DataFrame:
    """The best in `columns` first. Ties go to a point that meets its clock, then to the faster, then to the smaller."""
    costs = df[list(columns)].to_numpy(float, na_value=np.nan) * signs(df, columns, maximise)
    ties = df.reindex(columns=_TIES).to_numpy(float, na_value=np.nan)
    keys = np.column_stack([costs, ~flag(df, "timing_met"), ties])
    return df.take(np.lexsort(keys.T[::-1]))


def pareto(
    df: pd.DataFrame, columns: Sequence[str] = AXES, *, maximise: Sequence[str] = (), **limits: float
) -> pd.DataFrame:
    """Returns the points within the limits that no other beats in every one of `columns`, in the order of the first.

    pareto(df, ["throughput", "area"], max_dsp=8)

    Less is better, except in the throughput and in the columns that `maximise` names too. Equal points are all kept.
    Each operation and operand size has a front of its own.
    """
    columns, maximise = [str(name) for name in as_list(columns)], [str(name) for name in as_list(maximise)]
    if not columns or not set(maximise) <= set(columns):
        raise InputError("A front needs at least one column, and `maximise` may name only those columns.")
    df = keeping_to(df, limits, columns)
    if df.empty:
        return df
    require(df, columns, numeric=True)
    require_comparable(df)
    fronts = []
    for group in contests(df, [column for column in JOB if column not in columns]).values():
        costs = group[columns].to_numpy(float) * signs(df, columns, maximise)
        kept = moocore.is_nondominated(costs, keep_weakly=True) if len(columns) > 1 else costs[:, 0] == costs.min()
        fronts.append(ranked(group[kept], columns, maximise))
    return pd.concat(fronts)


def shortlist(
    df: pd.DataFrame, columns: Sequence[str] = AXES, *, maximise: Sequence[str] = (), **limits: float
) -> pd.DataFrame:
    """Returns the front, and each kernel's best in the first of `columns` even if it is off the front.

    `tool_on_front` says which is which. A kernel's best is one that fits the part, if it has any.
    """
    columns, maximise = as_list(columns), as_list(maximise)
    df = keeping_to(df, limits, columns).reset_index(drop=True)
    df = df.assign(**{ON_FRONT: df.index.isin(pareto(df, columns, maximise=maximise).index)})
    lists = []
    for group in contests(df, [column for column in JOB if column not in columns]).values():
        group = ranked(group, columns, maximise)
        fitting_first = pd.concat([group[flag(group, "fits")], group])
        lists.append(group[group[ON_FRONT] | group.index.isin(fitting_first.drop_duplicates("kernel").index)])
    return pd.concat(lists) if lists else df


def best(df: pd.DataFrame, by: str = "latency_us", *, maximise: bool = False, **limits: float) -> "pd.Series[Any]":
    """Returns the point with the least `by`, or the most throughput, of those that fit and keep to the limits.

    best(df, max_lut=800, max_dsp=8)

    A limit is `max_` or `min_` and a column. Ties go to a point that meets its clock, then to the faster, then to the
    smaller. Raises InputError, naming the nearest point, if none keeps to the limits.
    """
    needed = [by, *limited(limits)]
    df = measured(df, needed).reset_index(drop=True)
    if df.empty:
        raise InputError(f"No point here has a measured {' and '.join(dict.fromkeys(needed))}.")
    require(df, needed, numeric=True)
    require_comparable(df)
    require_one_job(df)
    df = ranked(df, [by], [by] if maximise else [])
    if not flag(df, "fits").any():
        smallest = df.sort_values("lut" if "lut" in df else by).iloc[0]
        raise InputError(f"No point fits the part. The smallest is {smallest['point']}.")
    df = df[flag(df, "fits")]
    beyond = overshoots(df, limits)
    nearest = int(beyond.sum(axis=1).argmin())
    point: pd.Series[Any] = df.iloc[nearest]
    if missed := [name for name in limits if beyond[name].iloc[nearest] > 0]:
        has = " and ".join(f"{name[4:]} = {show(point[name[4:]])}" for name in missed)
        raise InputError(f"No point has {describe(limits)}. The nearest is {point['point']}, with {has}.")
    return point
