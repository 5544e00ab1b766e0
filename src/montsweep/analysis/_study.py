"""A study: a paper's figures and comparisons, as data, to be drawn again from any run that has its points."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

import pandas as pd
from matplotlib.axes import Axes
from msgspec import Meta, Struct

from montsweep.analysis._columns import knobs, require, show
from montsweep.analysis._comparisons import compare
from montsweep.analysis._plots import plot_front, plot_knob
from montsweep.analysis._select import matches, measured, select
from montsweep.errors import InputError
from montsweep.support.inputs import choose, convert, read_toml, within

_FORMAT = 1
_Name = Annotated[str, Meta(pattern=r"^[a-z0-9_-]{1,40}\Z")]  # part of a file's name
_Where = dict[str, Any]
_Column = Literal[
    "design", "cycles", "latency_us", "lut",
    "baseline", "baseline_cycles", "baseline_latency_us", "baseline_lut",
    "speedup", "cycles_saved_pct", "latency_saved_pct", "lut_ratio", "dsp_ratio",
]  # fmt: skip


class _Figure(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    x: str
    y: str
    each: str | None = None
    lines: str | None = None
    where: tuple[_Where, ...] = ({},)


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    design: tuple[_Where, ...]
    baseline: tuple[_Where, ...]
    on: tuple[str, ...] = ()
    columns: tuple[_Column, ...] = ("design", "baseline", "speedup", "lut_ratio")
    published: tuple[_Where, ...] = ()

    def __post_init__(self) -> None:
        for row in self.published:
            if not set(self.on) <= row.keys() <= {*self.on, *self.columns}:
                raise ValueError("a published row gives each knob in `on`, and otherwise only values for `columns`")


class Study(Struct, frozen=True):
    """Made by `load_study`. `figures` and `tables` have the names that `plot` and `table` take as their keys."""

    format: int
    title: str
    source: str = ""
    where: _Where = {}
    figures: dict[_Name, _Figure] = {}
    tables: dict[_Name, _Table] = {}

    def points(self, df: pd.DataFrame) -> pd.DataFrame:
        """Returns the measured points that the study is about."""
        return measured(df[matches(df, self.where)])

    def plot(self, df: pd.DataFrame, name: str, *, ax: Axes | None = None, **values: Any) -> Axes:
        """Draws one figure, for the points with these values: `study.plot(df, "cycles", word_bits=16)`."""
        figure = self.figures[choose(name, self.figures, "figure")]
        df = _any_of(select(self.points(df), **values), figure.where)
        title = ", ".join([figure.title, *(f"{knob} = {show(value)}" for knob, value in values.items())])
        if figure.x in knobs(df):
            return plot_knob(df, figure.x, figure.y, lines=figure.lines, ax=ax, title=title)
        return plot_front(df, figure.x, figure.y, ax=ax, title=title)

    def table(self, df: pd.DataFrame, name: str) -> pd.DataFrame:
        """Returns one comparison, with a `published_` column beside each figure that the source gives."""
        table = self.tables[choose(name, self.tables, "table")]
        df, on = self.points(df), list(table.on)
        result = compare(_any_of(df, table.design), _any_of(df, table.baseline), on)[[*on, *table.columns]]
        for column in table.columns:
            if rows := [row for row in table.published if column in row]:
                values = pd.Series(float("nan"), index=result.index)
                for row in rows:
                    values = values.mask(matches(result, {knob: row[knob] for knob in on}), row[column])
                result.insert(list(result).index(column) + 1, f"published_{column}", values)
        return result


def load_study(name_or_path: str | os.PathLike[str]) -> Study:
    """Reads a bundled study, such as "thesis", or a TOML file of your own."""
    path = Path(name_or_path)
    if path.suffix != ".toml":
        studies = bundled_studies()
        path = studies[choose(str(name_or_path), studies, "study")]
    with within(path):
        table = read_toml(path)
        if table.get("format") != _FORMAT:
            raise InputError(f"this montsweep reads studies that begin with format = {_FORMAT}")
        return convert(table, Study)


def bundled_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).with_name("studies").glob("*.toml"))}


def _any_of(df: pd.DataFrame, choices: tuple[_Where, ...]) -> pd.DataFrame:
    rows = pd.Series(False, index=df.index)
    for values in choices:
        require(df, values)
        rows |= matches(df, values)
    return df[rows]
