"""The plots. Each takes matplotlib axes, or makes them, and returns them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.text import Text

from montsweep.analysis import _style
from montsweep.analysis._columns import JOB, label, ordered, require, show, spelling, swept_knobs
from montsweep.analysis._contests import contests, require_comparable
from montsweep.analysis._front import pareto, ranked, signs
from montsweep.analysis._labels import Labels
from montsweep.analysis._select import keeping_to, measured
from montsweep.analysis._style import INK, MUTED, key
from montsweep.support.inputs import as_list

_FEW = 24  # up to this many points, all are named, and not only those on the front
_DASHES = ("-", "--", ":", "-.", (0, (6, 1.5)), (0, (5, 1, 1, 1, 1, 1)), (0, (1, 3)), (0, (3, 3)))


def plot_front(
    df: pd.DataFrame,
    x: str = "lut",
    y: str = "latency_us",
    *,
    ax: Axes | None = None,
    title: str | None = None,
    maximise: Sequence[str] = (),
    **limits: float,
) -> Axes:
    """Plots every measured point within the limits, and joins and names those on the Pareto front of `x` and `y`."""
    df = keeping_to(df, limits, (x, y)).reset_index(drop=True)
    front = pareto(df, (x, y), maximise=maximise)
    ax = _style.axes(ax)
    if df.empty:
        return _style.nothing(ax)
    few = len(df) <= _FEW
    size, alpha = (7, 0.75) if few else (5.5, 0.6) if len(df) < 300 else (4, 0.5)
    looks = _style.styles(df["kernel"])
    jobs = sorted(contests(df, [column for column in JOB if column not in (x, y)]).items(), key=_by_size)
    steps, keys = [], []
    for place, (job, rivals) in enumerate(jobs):
        # Each job has a dash of its own, and a size of marker.
        zoom = 0.6 + 0.6 * place / (len(jobs) - 1) if len(jobs) > 1 else 1
        line: dict[str, Any] = {"color": INK, "linewidth": 1.2, "linestyle": _DASHES[place % len(_DASHES)]}
        tops = front[front.index.isin(rivals.index)]
        for kernel, look in looks.items():
            top = tops[tops["kernel"] == kernel]
            rest = rivals[rivals["kernel"] == kernel].drop(top.index)
            _style.mark(ax, rest, rest[x], rest[y], look, zoom * size, alpha)
            _style.mark(ax, top, top[x], top[y], look, zoom * (10 if few else 8), z=5)
        steps += ax.plot(tops[x], tops[y], drawstyle="steps-post", zorder=4, **line)
        keys.append(key(job, marker="o", markersize=zoom * 7, **line) if len(jobs) > 1 else key("Pareto front", **line))
    _style.scale(ax.xaxis, df[x])
    _style.scale(ax.yaxis, df[y])
    ax.margins(x=0.25 if few else 0.05, y=0.1 if few else 0.05)
    if not few:
        _make_room(ax, *signs(df, (x, y), as_list(maximise)))
    ax.add_artist(Labels(ax, _names(df, front, x, y), df[[x, y]].to_numpy(float), steps))
    return _style.finish(ax, df, x, y, _title(df, x, y) if title is None else title, keys)


def plot_knob(
    df: pd.DataFrame,
    knob: str,
    y: str = "latency_us",
    *,
    lines: str | None = None,
    ax: Axes | None = None,
    title: str | None = None,
    maximise: bool = False,
    **limits: float,
) -> Axes:
    """Plots the best `y` that each kernel reaches at each value of `knob`. Each value of `lines` gets a dash."""
    df = keeping_to(df, limits, [knob, y, *([lines] if lines else [])])
    require_comparable(df)
    ax = _style.axes(ax)
    if df.empty:
        return _style.nothing(ax)
    require(df, [y], numeric=True)
    series = ["kernel", lines] if lines else ["kernel"]
    least = ranked(df, [y], [y] if maximise else []).drop_duplicates([*series, knob])
    places = {value: place for place, value in enumerate(ordered(df[knob]))}
    settings = sorted(df[lines].unique(), reverse=pd.api.types.is_bool_dtype(df[lines])) if lines else []
    dashes = {value: _DASHES[place % len(_DASHES)] for place, value in enumerate(settings)}
    looks = _style.styles(df["kernel"])
    curves = least.sort_values(knob, key=lambda values: values.map(places)).groupby(series)
    # The curves stand a little apart, since they often tie.
    shifts = (np.arange(len(curves)) - (len(curves) - 1) / 2) * min(0.055, 0.4 / len(curves))
    for shift, (_, rows) in zip(shifts, curves, strict=True):
        kernel, dash = rows["kernel"].iloc[0], dashes[rows[lines].iloc[0]] if lines else "-"
        x = np.array([places[value] for value in rows[knob]]) + shift
        ax.plot(x, rows[y], color=looks[kernel].colour, linestyle=dash, linewidth=1.5)
        _style.mark(ax, rows, x, rows[y], looks[kernel], 7.5)
    named = list(places)[:: len(places) // 13 + 1]
    ax.set_xticks([places[value] for value in named], [show(value) for value in named], parse_math=False)
    if sum(len(show(value)) + 2 for value in named) > 70:
        ax.tick_params("x", labelrotation=90)
    ax.set_xlim(-0.4, len(places) - 0.6)
    _style.scale(ax.yaxis, least[y])
    if ax.get_yscale() == "linear":
        ax.set_ylim(0, least[y].max() * 1.06 or 1)
    keys = [key(f"{lines} = {show(value)}", linestyle=dash) for value, dash in dashes.items()]
    if title is None:
        title = _title(df, knob, y) + (" (best of each)" if len(least) < len(df) else "")
    return _style.finish(ax, least, knob, y, title, keys)


def plot_agreement(
    a: pd.DataFrame, b: pd.DataFrame, column: str = "lut", *, ax: Axes | None = None, title: str | None = None
) -> Axes:
    """Plots `column` of one run against the same in another, for the points that both measured."""
    a, b = measured(a, [column]), measured(b, [column])
    pairs = a.merge(b[["point", column]], on="point", suffixes=("", "_b"))
    ax = _style.axes(ax)
    if pairs.empty:
        return _style.nothing(ax)
    for kernel, look in _style.styles(pairs["kernel"]).items():
        rows = pairs[pairs["kernel"] == kernel]
        _style.mark(ax, rows, rows[column], rows[f"{column}_b"], look, 7 if len(pairs) < 100 else 4.5, 0.7)
    both = pd.concat([pairs[column], pairs[f"{column}_b"]])
    ax.plot(*[[both.min(), both.max()]] * 2, color=MUTED, linewidth=1)
    _style.scale(ax.xaxis, both)
    _style.scale(ax.yaxis, both)
    title = f"{_noun(column)} in two runs" if title is None else title
    _style.finish(ax, pairs, column, column, title, [key("equal", linestyle="-")], measured_by=pd.concat([a, b]))
    for text, run, fallback in ((ax.xaxis.label, a, "first run"), (ax.yaxis.label, b, "second run")):
        text.set_text(f"{label(column)}, {run['run'].iloc[0] if 'run' in run else fallback}")
    return ax


def _by_size(job: tuple[str, pd.DataFrame]) -> list[tuple[bool, Any]]:
    values = job[1].reindex(columns=JOB[::-1]).iloc[0]
    return [(isinstance(key := spelling(show(value)), str), key) for value in values]


def _make_room(ax: Axes, across: int, up: int) -> None:
    """The names of a front go to its good side: to its left and below it, where less is better."""
    ax.autoscale_view()
    corner = (-0.24 if across > 0 else 1.24, -0.1 if up > 0 else 1.1)
    x, y = (ax.transScale + ax.transLimits).inverted().transform(corner)
    ax.set(xlim=(x, None)[::across], ylim=(y, None)[::up])


def _names(df: pd.DataFrame, front: pd.DataFrame, x: str, y: str) -> list[Text]:
    """Of the front's points, and of the others if there are few, in the order in which they choose their places."""
    knobs, alone = swept_knobs(df), df["kernel"].nunique() == 1
    texts = []
    for part, colour, size in ((front, INK, 8), (df.drop(front.index)[: _FEW * (len(df) <= _FEW)], MUTED, 7)):
        places = list(part.groupby([x, y, "kernel"], sort=False))
        # The best in y is named first, then the others from the best in x on.
        for _, equals in places[-1:] + places[:-1][: 2 * _FEW]:
            name = _name(equals, knobs, alone)
            texts.append(Text(equals[x].iloc[0], equals[y].iloc[0], name, color=colour, size=size))
    return texts


def _noun(column: str) -> str:
    return label(column).split(" (")[0]


def _title(df: pd.DataFrame, x: str, y: str) -> str:
    against = _noun(x) if _noun(x)[:2].isupper() else _noun(x)[0].lower() + _noun(x)[1:]
    jobs = list(contests(df, JOB))
    return f"{_noun(y)} against {against}" + (f": {jobs[0]}" if len(jobs) == 1 and jobs[0] else "")


def _name(equals: pd.DataFrame, knobs: list[str], alone: bool) -> str:
    """Names points that lie on one another: by their knobs where one or two were swept, else by the shortest id.

    A kernel that is `alone` in its plot needs no name.
    """
    if len(knobs) > 2 or (alone and not knobs):
        return str(min(equals["point"], key=len)) + (f" (+{len(equals) - 1})" if len(equals) > 1 else "")
    words = []
    for knob in knobs:
        values = ordered(equals[knob])
        if pd.api.types.is_bool_dtype(equals[knob]):
            words += [knob] if values == [True] else []
        elif values:
            words.append(f"{knob} {'/'.join(map(show, values))}")
    return ", ".join(words if words and alone else [equals["kernel"].iloc[0], *words])
