"""What the columns of a table mean to the analysis."""

import tomllib
from collections.abc import Collection, Iterable
from importlib.resources import files
from typing import Any

import pandas as pd

from montsweep.errors import InputError
from montsweep.model.columns import COLUMNS, DERIVED, added_columns, knob_columns, spare
from montsweep.operations.sizes import JOB_KNOBS
from montsweep.support.inputs import choose, plain

_ALL = COLUMNS | DERIVED
TEXT, COUNTS, MEASURES, FLAGS = ([name for name in _ALL if _ALL[name] is kind] for kind in (str, int, float, bool))
JOB = ("operation", *JOB_KNOBS)  # points compete only where these agree

OPEN_NAMES = ("system_us", "throughput", "area", "area_us")
"""Derived figures whose names a knob may have. That knob keeps its name, and the figure goes by its `spare` one."""
BUS_TIME = "estimate_bus_ns"
"""The time of a bus word in `system_us`. A table without this column has none of the figures OPEN_NAMES."""

_TERMS = tomllib.loads(files("montsweep.analysis").joinpath("terms.toml").read_text(encoding="utf-8"))


def derived_columns(df: pd.DataFrame) -> list[str]:
    """Those that hold BUS_TIME and the figures OPEN_NAMES."""
    names = [BUS_TIME, *(spare(name) if spare(name) in df else name for name in OPEN_NAMES)]
    return [name for name in names if name in df and BUS_TIME in df]


def knobs(df: pd.DataFrame) -> list[str]:
    derived = derived_columns(df)
    return [name for name in knob_columns(df.columns) if name not in derived]


def swept_knobs(df: pd.DataFrame) -> list[str]:
    """The knobs that take more than one value. A column that only some of a kernel's points fill is a remark."""
    varied = [knob for knob in knobs(df) if df[knob].nunique() > 1]
    return [knob for knob in varied if df[knob].isna().groupby(df["kernel"]).nunique().max() == 1]


def column_of(df: pd.DataFrame, figure: str) -> str:
    """Where this table holds one of the figures whose names a knob may have."""
    is_derived = figure in OPEN_NAMES and figure not in knobs(df)
    return figure if is_derived or figure in added_columns(df.columns) else spare(figure)


def _term(column: str, knobs: Collection[str]) -> dict[str, str]:
    if column in OPEN_NAMES and column in knobs:
        return {}
    name = next((name for name in OPEN_NAMES if spare(name) == column), column)
    return dict(_TERMS.get(name, {}))


def label(column: str, knobs: Collection[str] = ()) -> str:
    """A column's name on an axis, with its unit."""
    return _term(column, knobs).get("label", column.replace("_", " ").capitalize())


def heading(column: str, knobs: Collection[str] = ()) -> str:
    """A column's name at the top of a table, where there is less room."""
    whose, _, figure = column.partition("_")
    if whose in ("published", "baseline") and figure:
        return f"{heading(figure)}, {whose}"
    if column.endswith(("_a", "_b")) and column[:-2] in _ALL:
        return f"{heading(column[:-2])}, {column[-1]}"
    return _term(column, knobs).get("heading") or label(column, knobs)


def meaning(column: str, knobs: Collection[str] = ()) -> str:
    return _term(column, knobs).get("means", "")


def spelling(value: object) -> str | float:
    """The same for all ways to write a value: 2, 2.0 and "2"; inf and "unconstrained"; "Two-Row" and "two_row"."""
    text = str(value).strip().lower()
    try:
        return float(text.replace("unconstrained", "inf"))
    except ValueError:
        return plain(text)


def ordered(column: "pd.Series[Any]") -> list[Any]:
    """A column's distinct values: numbers from the least up, even if held as text, and then words."""
    return sorted(column.dropna().unique(), key=lambda value: (isinstance(key := spelling(value), str), key))


def require(df: pd.DataFrame, columns: Iterable[str], *, numeric: bool = False) -> None:
    for column in columns:
        if column not in df:
            raise InputError(f"The column {column!r} is spelt {choose(column, df.columns, 'column')!r}.")
        if numeric and not pd.api.types.is_numeric_dtype(df[column]):
            raise InputError(f"The column {column} does not hold numbers.")


def show(value: object) -> str:
    """A cell as a person would write it."""
    if pd.api.types.is_bool(value):
        return str(value).lower()
    if value is None or value is pd.NA or value != value:
        return ""
    if not pd.api.types.is_float(value) and not pd.api.types.is_integer(value):
        return str(value)
    if (number := float(value)) == float("inf"):
        return "unconstrained"
    return f"{number:.0f}" if abs(number) >= 1000 else f"{number:.4g}"
