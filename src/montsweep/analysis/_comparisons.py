"""Comparisons between designs, and between runs."""

from collections.abc import Sequence

import pandas as pd

from montsweep.analysis._columns import JOB, require
from montsweep.analysis._contests import require_comparable, require_one_job
from montsweep.analysis._front import ranked
from montsweep.analysis._select import measured
from montsweep.errors import InputError

_COMPARED = ("cycles", "latency_us", "lut")
_PAIRED = ("latency_us", "cycles", "period_ns", "lut", "ff", "dsp", "bram")


def compare(designs: pd.DataFrame, baselines: pd.DataFrame, on: Sequence[str] = ()) -> pd.DataFrame:
    """Sets the fastest design against the fastest baseline, once for each combination of the knobs `on`.

    compare(select(df, pipeline=True), select(df, pipeline=False), on=["kernel", "word_bits"])
    """
    on = [on] if isinstance(on, str) else list(on)
    sides = [measured(side, [*on, *_COMPARED]) for side in (designs, baselines)]
    both = pd.concat(sides)
    require_comparable(both)
    require_one_job(both, [column for column in JOB if column not in on], "select one, or compare on that column")
    fastest = [ranked(side, ["latency_us"]) for side in sides]
    if on:
        ours, theirs = (side.drop_duplicates(on) for side in fastest)
        pairs = ours.merge(theirs, on=on, suffixes=("", "_base"), sort=True)
    else:
        pairs = fastest[0][:1].merge(fastest[1][:1], how="cross", suffixes=("", "_base"))

    def ratio(column: str) -> "pd.Series[float]":
        ours, base = (pairs.reindex(columns=[name])[name] for name in (column, f"{column}_base"))
        return ours / base.where(base > 0)

    return pairs[on].assign(
        design=pairs["point"],
        baseline=pairs["point_base"],
        **{
            name: pairs[source]
            for column in _COMPARED
            for name, source in ((column, column), (f"baseline_{column}", f"{column}_base"))
        },
        speedup=1 / ratio("latency_us"),
        cycles_saved_pct=100 * (1 - ratio("cycles")),
        latency_saved_pct=100 * (1 - ratio("latency_us")),
        lut_ratio=ratio("lut"),
        dsp_ratio=ratio("dsp"),
    )


def side_by_side(a: pd.DataFrame, b: pd.DataFrame) -> pd.DataFrame:
    """Returns a row for each point of either run, with its status and figures in both: `lut_a`, `lut_b` and so on."""
    return _paired(a, b, [column for column in _PAIRED if column in a and column in b])


def _paired(a: pd.DataFrame, b: pd.DataFrame, figures: list[str]) -> pd.DataFrame:
    for run in (a, b):
        require(run, ["point", "kernel", "status"])
        if run["point"].duplicated().any():
            raise InputError("A point is in one of these tables twice: load each run on its own.")
    columns = ["status", *figures]
    keys = ["point", "kernel"]
    pairs = a[keys + columns].merge(b[keys + columns], on=keys, how="outer", suffixes=("_a", "_b"))
    return pairs[keys + [f"{column}_{side}" for column in columns for side in "ab"]]


def rank_agreement(a: pd.DataFrame, b: pd.DataFrame) -> pd.DataFrame:
    """Says, for each figure, whether two runs put their common points in the same order.

    `spearman` is 1 for the same order and −1 for the reverse, and `median_ratio` is that of b to a.
    """
    pairs = side_by_side(measured(a), measured(b))
    rows = {}
    for column in (column for column in _PAIRED if f"{column}_a" in pairs):
        both = pairs[[f"{column}_a", f"{column}_b"]].dropna().astype(float)
        first, second = both.iloc[:, 0], both.iloc[:, 1]
        rows[column] = (len(both), both.corr("spearman").iloc[0, 1], (second / first)[first > 0].median())
    return pd.DataFrame.from_dict(rows, "index", columns=["points", "spearman", "median_ratio"]).rename_axis("figure")


def changes(a: pd.DataFrame, b: pd.DataFrame) -> pd.DataFrame:
    """Returns a row for each figure that differs between two runs' measured points, the largest change first.

    Its columns are `point`, `figure`, `a`, `b` and `change_pct`, which is empty where `a` is 0.
    """
    figures = [figure for figure in (*_PAIRED, "ii", "calls", "bus_words", "power_w") if figure in a and figure in b]
    pairs = _paired(measured(a), measured(b), figures)
    rows = [
        (point, figure, first, second)
        for figure in figures
        for point, first, second in pairs[["point", f"{figure}_a", f"{figure}_b"]].dropna().itertuples(index=False)
        if first != second
    ]
    df = pd.DataFrame(rows, columns=["point", "figure", "a", "b"]).astype({"a": float, "b": float})
    df["change_pct"] = 100 * (df["b"] / df["a"].where(df["a"] > 0) - 1)
    return df.sort_values("change_pct", key=abs, ascending=False, kind="stable", na_position="first", ignore_index=True)
