"""Tables as text, for a page or a spreadsheet. Whatever text they hold stays text."""

import math

import pandas as pd

from montsweep.analysis._columns import MEASURES, OPEN_NAMES, show

_MOST_DECIMALS = 6


def cells(df: pd.DataFrame) -> pd.DataFrame:
    """The table as text, with the same number of decimals all down a column of figures."""

    def column(values: "pd.Series[float]") -> "pd.Series[str]":
        if (decimals := _decimals(values)) is None:
            return values.astype(object).map(show)
        return values.map(lambda value: "" if pd.isna(value) else f"{value:z.{decimals}f}")

    return pd.DataFrame({name: column(df[name]) for name in df})


def _decimals(values: "pd.Series[float]") -> int | None:
    """As many as give the least value three digits, and no more than the values have. None for what is quoted as is."""
    name = str(values.name)
    if name.startswith("published_") or not pd.api.types.is_float_dtype(values) or (values == math.inf).any():
        return None
    if name.endswith("_pct"):
        return 1
    if name.endswith(("_ratio", "speedup", "spearman")):
        return 2
    if name.removeprefix("baseline_").removeprefix("tool_") not in (*MEASURES, *OPEN_NAMES):
        return None
    sizes = values[values.abs() > 0].abs()
    enough = 0
    while enough < _MOST_DECIMALS and sizes.min() * 10**enough < 100 and (sizes.round(enough) != sizes).any():
        enough += 1
    return enough


def as_csv(df: pd.DataFrame) -> str:
    def text(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell

    return df.astype(object).map(text).rename(columns=text).to_csv(index=False, lineterminator="\n")
