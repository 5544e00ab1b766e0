"""What a report shows of two runs."""

from functools import partial

import pandas as pd

from montsweep.analysis._columns import heading, label, ordered, show
from montsweep.analysis._comparisons import changes, rank_agreement, side_by_side
from montsweep.analysis._contests import ACROSS_RUNS, contests
from montsweep.analysis._front import AXES, pareto
from montsweep.analysis._parts import Section, Table, draw
from montsweep.analysis._plots import plot_agreement
from montsweep.analysis._select import measured
from montsweep.model.columns import CLOCK_MODEL

_TOOLS = ("backend", "tool_version", "part", "cycles_source", "area_source", CLOCK_MODEL)


def changed(a: pd.DataFrame, b: pd.DataFrame) -> Section:
    names = f"a is {a['run'].iloc[0]}, and b is {b['run'].iloc[0]}."
    moved, common = changes(a, b), len(set(measured(a)["point"]) & set(measured(b)["point"]))
    count = f"Of the {common:,} points that both measured, {moved['point'].nunique():,} changed."
    tables = [
        Table("tools", "How the runs were measured", "Only what differs is listed.", _tools(a, b)),
        Table("change-summary", "By figure", "A change is from a to b, over the points that changed.", _summary(moved)),
        Table("front-changes", "The fronts", "The points that are on only one run's front.", _front_changes(a, b)),
        Table("status-changes", "Statuses", "An empty status means that the run lacks the point.", _statuses(a, b)),
        Table("changes", "Every change", "The largest comes first.", moved.assign(figure=moved["figure"].map(heading))),
    ]
    return Section("What changed", f"{names} {count}", tables=[table for table in tables if len(table.rows)])


def _tools(a: pd.DataFrame, b: pd.DataFrame) -> pd.DataFrame:
    def values(run: pd.DataFrame, column: str) -> str:
        return ", ".join(map(show, ordered(run[column])))

    rows = [(column, values(a, column), values(b, column)) for column in _TOOLS if column in a]
    return pd.DataFrame([row for row in rows if row[1] != row[2]], columns=["column", "a", "b"])


def _summary(moved: pd.DataFrame) -> pd.DataFrame:
    by_figure = moved.assign(lower=moved["b"] < moved["a"], higher=moved["b"] > moved["a"]).groupby("figure")
    summary = by_figure.agg(
        lower_in_b=("lower", "sum"),
        higher_in_b=("higher", "sum"),
        least_pct=("change_pct", "min"),
        median_pct=("change_pct", "median"),
        greatest_pct=("change_pct", "max"),
    )
    return summary.rename(index=heading).reset_index()


def _front_changes(a: pd.DataFrame, b: pd.DataFrame) -> pd.DataFrame:
    first, second = (
        {point for group in contests(measured(run, AXES), ACROSS_RUNS).values() for point in pareto(group)["point"]}
        for run in (a, b)
    )
    rows = [(point, "a" if point in first else "b") for point in sorted(first ^ second)]
    pairs = side_by_side(a, b)[["point", *(f"{column}_{side}" for column in AXES for side in "ab")]]
    return pd.DataFrame(rows, columns=["point", "on_the_front_of"]).merge(pairs, on="point")


def _statuses(a: pd.DataFrame, b: pd.DataFrame) -> pd.DataFrame:
    pairs = side_by_side(a, b)[["point", "status_a", "status_b"]]
    differing = pairs[pairs["status_a"].fillna("") != pairs["status_b"].fillna("")]
    return differing.iloc[differing.isna().any(axis=1).to_numpy().argsort(kind="stable")]


def agreement(a: pd.DataFrame, b: pd.DataFrame) -> Section:
    names = f"a is {a['run'].iloc[0]}, and b is {b['run'].iloc[0]}."
    common = len(set(measured(a)["point"]) & set(measured(b)["point"]))
    section = Section("Side by side", f"{names} Points that both measured: {common}.")
    if common:
        ranks = rank_agreement(a, b).rename(index=label).reset_index()
        meaning = f"{names} 1 is the same order and −1 the reverse; the ratio is b over a."
        section.tables.append(Table("rank-agreement", "Rank agreement", meaning, ranks))
        for column in ("latency_us", "lut", "cycles", "period_ns"):
            if column in a:
                section.pictures.append(draw(f"agreement-{column}", partial(plot_agreement, a, b, column)))
    section.tables.append(Table("side-by-side", "Point by point", names, side_by_side(a, b), folded=True))
    return section
