"""Chooses among points: selections, the Pareto front, and the best point under limits."""

from collections.abc import Sequence
from typing import Any

import moocore  # type: ignore[import-untyped]
import numpy as np
import pandas as pd

from montsweep.analysis._columns import JOB, ordered, require, show, spelling
from montsweep.errors import InputError
from montsweep.model.columns import CALIBRATED, CLOCK_MODEL, MEASURED, SYSTEM, UNCALIBRATED
from montsweep.support.inputs import as_list

AXES = ("latency_us", "lut")
CONTEST = ("run", *JOB, "area_source", "cycles_source", CLOCK_MODEL)


def select(df: pd.DataFrame, /, **values: Any) -> pd.DataFrame:
    """Returns the rows with these values; a list means any of them. Raises InputError if there are none.

    select(df, word_bits=32, ports=[2, "unconstrained"])
    """
    require(df, values)
    for column, wanted in values.items():
        rows = matches(df, {column: wanted})
        if not rows.any():
            present = [show(value) for value in ordered(df[column])]
            asked = ", ".join(f"{name} = {' or '.join(map(show, as_list(value)))}" for name, value in values.items())
            listing = ", ".join(present[:12]) + (", ..." if len(present) > 12 else "")
            raise InputError(f"No point has {asked}." + (f" Here {column} can be {listing}." if present else ""))
        df = df[rows]
    return df


def matches(df: pd.DataFrame, values: dict[str, Any]) -> "pd.Series[bool]":
    """Which rows have these values. Names match in any letter case, with - for _, and values may be given as text."""
    rows = pd.Series(all(column in df for column in values), index=df.index)
    for column in values.keys() & set(df):
        wanted = {spelling(value) for value in as_list(values[column])}
        rows &= df[column].isin([value for value in df[column].dropna().unique() if spelling(value) in wanted])
    return rows


def measured(df: pd.DataFrame, columns: Sequence[str] = ()) -> pd.DataFrame:
    """The rows that carry figures, with a value in each of `columns`."""
    require(df, columns)
    return (df[df["status"].isin(MEASURED)] if "status" in df else df).dropna(subset=list(columns))


def flag(df: pd.DataFrame, column: str) -> "pd.Series[bool]":
    """A column such as `fits`, taken as true where the table does not say."""
    return df[column].astype("boolean").fillna(True).astype(bool) if column in df else pd.Series(True, index=df.index)


def contests(df: pd.DataFrame, columns: Sequence[str] = CONTEST) -> dict[str, pd.DataFrame]:
    """Splits a table into the sets of points that may share a front, largest first, each under a title."""
    keys = [column for column in columns if column in df and df[column].nunique(dropna=False) > (column not in JOB)]
    keys = [key for key in keys if key != CLOCK_MODEL or clock_models(df).nunique() > 1]
    keys = [key for key in keys if key != "cycles_source" or _mixes_systems(df)]
    if not keys:
        return {"": df} if len(df) else {}
    words = {"operand_bits": "{} bits", "area_source": "area from {}", CLOCK_MODEL: "{} clocks"}
    words["cycles_source"] = "cycles from {}"
    groups = {}
    for values, group in df.groupby(keys, dropna=False):
        parts = zip(keys, map(show, values), strict=True)
        texts = (words.get(key, "one {}" if text == "call" else "{}").format(text) for key, text in parts if text)
        groups[", ".join(texts)] = group
    return dict(sorted(groups.items(), key=lambda item: -len(item[1])))


def _mixes_systems(df: pd.DataFrame) -> bool:
    return "cycles_source" in df and (df["cycles_source"].dropna() == SYSTEM).nunique() > 1


def clock_models(df: pd.DataFrame) -> "pd.Series[str]":
    """For each row whose clock period is our own estimate, the model that made it."""
    known = df.reindex(columns=["area_source", CLOCK_MODEL]).astype(object)
    models = known.loc[known["area_source"] == "yosys", CLOCK_MODEL]
    return models.where(models.notna(), UNCALIBRATED).map(str).map(str.lower)


def require_comparable(df: pd.DataFrame) -> None:
    """Refuses points whose areas or clocks were measured in different ways."""
    if "area_source" in df and len(sources := sorted(df["area_source"].dropna().unique())) > 1:
        raise InputError(
            f"These points mix areas from {' and '.join(sources)}, which count LUTs differently: "
            f"select one, such as area_source={sources[0]}."
        )
    if _mixes_systems(df):
        raise InputError(
            "These points mix kernels alone with whole systems, whose figures include a processor and its program: "
            f"select one kind, such as cycles_source={SYSTEM}."
        )
    if len(models := sorted(clock_models(df).unique())) > 1:
        raise InputError(
            f"These points mix {' and '.join(models)} estimates of the clock: "
            f"run the older sweep again, or select one, such as {CLOCK_MODEL}={CALIBRATED}."
        )


def pareto(df: pd.DataFrame, columns: Sequence[str] = AXES, *, maximise: Sequence[str] = ()) -> pd.DataFrame:
    """Returns the points that no other beats in every one of `columns`, in the order of the first.

    Less is better, except in the columns that `maximise` names too. Equal points are all kept. Each operation and
    operand size has a front of its own.
    """
    columns, maximise = [str(name) for name in as_list(columns)], [str(name) for name in as_list(maximise)]
    if not columns or not set(maximise) <= set(columns):
        raise InputError("A front needs at least one column, and `maximise` may name only those columns.")
    df = measured(df, columns)
    if df.empty:
        return df
    require(df, columns, numeric=True)
    require_comparable(df)
    signs = np.array([-1 if column in maximise else 1 for column in columns])
    fronts: list[pd.DataFrame] = []
    for group in contests(df, [column for column in JOB if column not in columns]).values():
        costs = group[columns].to_numpy(float) * signs
        kept = moocore.is_nondominated(costs, keep_weakly=True) if len(columns) > 1 else costs[:, 0] == costs.min()
        # Among equals, one that meets its clock comes first.
        front = group[kept].iloc[np.argsort(~flag(group[kept], "timing_met").to_numpy(), kind="stable")]
        fronts.append(front.sort_values(columns, ascending=list(signs > 0), kind="stable"))
    return pd.concat(fronts)


def best(df: pd.DataFrame, by: str = "latency_us", *, maximise: bool = False, **limits: float) -> "pd.Series[Any]":
    """Returns the point with the least `by` among those that fit the part and keep to the limits.

    best(df, max_lut=800, max_dsp=8)

    A limit is `max_` or `min_` and a column. Ties go to a point that meets its clock, then to the faster, then to the
    smaller. Raises InputError, naming the nearest point, if none keeps to the limits.
    """
    for name, limit in limits.items():
        if not name.startswith(("max_", "min_")) or not limit >= 0:
            raise InputError(
                f"{name}={limit} is not a limit: write max_ or min_, a column and a number, as in max_lut=800."
            )
    needed = [by, *(name[4:] for name in limits)]
    df = measured(df, needed).reset_index(drop=True)
    if df.empty:
        raise InputError(f"No point here has a measured {' and '.join(dict.fromkeys(needed))}.")
    require(df, needed, numeric=True)
    require_comparable(df)
    if len(jobs := contests(df, JOB)) > 1:
        raise InputError(f"These points do different jobs ({'; '.join(jobs)}): select one.")
    ties = [column for column in (*AXES, "dsp", "ff") if column in df and column != by]
    df = df.loc[
        df.assign(timing_met=flag(df, "timing_met"))
        .sort_values([by, "timing_met", *ties], ascending=[not maximise, False, *[True] * len(ties)], kind="stable")
        .index
    ]
    if not flag(df, "fits").any():
        smallest = df.sort_values("lut" if "lut" in df else by).iloc[0]
        raise InputError(f"No point fits the part. The smallest is {smallest['point']}.")
    df = df[flag(df, "fits")]
    # How far each point lies beyond each limit, as a share of that limit.
    excess = pd.DataFrame(index=df.index)
    for name, limit in limits.items():
        beyond = (df[name[4:]] - limit) * (1 if name.startswith("max_") else -1)
        excess[name] = beyond.clip(lower=0) / (limit or 1)
    nearest = int(excess.sum(axis=1).argmin())
    point: pd.Series[Any] = df.iloc[nearest]
    if missed := [name for name in limits if excess[name].iloc[nearest] > 0]:
        budget = " and ".join(f"{name[4:]} {'≤' if name[:3] == 'max' else '≥'} {show(limits[name])}" for name in limits)
        has = " and ".join(f"{name[4:]} = {show(point[name[4:]])}" for name in missed)
        raise InputError(f"No point has {budget}. The nearest is {point['point']}, with {has}.")
    return point
