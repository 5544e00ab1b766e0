"""Narrows a table down: by values, by status and by limits."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import pandas as pd

from montsweep.analysis._columns import ordered, require, show, spelling
from montsweep.analysis._derived import having
from montsweep.errors import InputError
from montsweep.model.columns import MEASURED
from montsweep.support.inputs import as_list

Limits = Mapping[str, float]
"""Each name is `max_` or `min_` and a column."""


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


def measured(df: pd.DataFrame, columns: Iterable[str] = ()) -> pd.DataFrame:
    """The rows that carry figures, with a value in each of `columns`. Derived figures are added if they are named."""
    columns = list(columns)
    df = having(df, columns)
    require(df, columns)
    return (df[df["status"].isin(MEASURED)] if "status" in df else df).dropna(subset=columns)


def flag(df: pd.DataFrame, column: str) -> "pd.Series[bool]":
    """A column such as `fits`, taken as true where the table does not say."""
    return df[column].astype("boolean").fillna(True).astype(bool) if column in df else pd.Series(True, index=df.index)


def limited(limits: Limits) -> list[str]:
    """The column of each limit."""
    for name, limit in limits.items():
        if not name.startswith(("max_", "min_")) or not isinstance(limit, Real) or not limit >= 0:
            raise InputError(
                f"{name}={limit} is not a limit: write max_ or min_, a column and a number, as in max_lut=800."
            )
    return [name[4:] for name in limits]


def overshoots(df: pd.DataFrame, limits: Limits) -> pd.DataFrame:
    """How far each point lies beyond each limit, as a share of that limit."""
    require(df, limited(limits), numeric=len(df) > 0)
    shares = pd.DataFrame(index=df.index)
    for name, limit in limits.items():
        beyond = (df[name[4:]].astype(float) - limit) * (1 if name.startswith("max_") else -1)
        shares[name] = beyond.clip(lower=0) / (limit or 1)
    return shares


def keeping_to(df: pd.DataFrame, limits: Limits, columns: Iterable[str] = ()) -> pd.DataFrame:
    """The measured rows that keep to the limits, with a value in each of `columns`."""
    df = measured(df, [*columns, *limited(limits)])
    return df[(overshoots(df, limits) == 0).all(axis=1).to_numpy(bool)]


def describe(limits: Limits) -> str:
    return " and ".join(f"{name[4:]} {'≤' if name[:3] == 'max' else '≥'} {show(limits[name])}" for name in limits)
