"""What all figures share: a kernel's colour and marker, the axes' look, and the line that names the tools."""

import math
import textwrap
import tomllib
import zlib
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import offset_copy

from montsweep.analysis._columns import knobs, label, show
from montsweep.analysis._provenance import caveats, provenance
from montsweep.analysis._select import flag
from montsweep.model.columns import SYSTEM

INK, MUTED, GRID = "#1f2933", "#616e7c", "#e4e7eb"
SIZE = (8.0, 5.0)  # inches
_NARROW_INCHES = 4.5  # A column of a paper. There the legend goes below the plot.

_STYLES = tomllib.loads(files("montsweep.analysis").joinpath("styles.toml").read_text(encoding="utf-8"))
# The ticks in a decade, by the most that the values may span. Numbers need more room across than up.
_TICKS: dict[str, list[tuple[float, tuple[float, ...]]]] = {
    "x": [(15, (1, 2, 3, 5)), (100, (1, 2, 5)), (2000, (1, 3)), (math.inf, (1,))],
    "y": [(15, (1, 1.5, 2, 3, 5, 7)), (2000, (1, 2, 5)), (math.inf, (1,))],
}


class Style(NamedTuple):
    colour: str
    marker: str


def styles(kernels: Iterable[str]) -> dict[str, Style]:
    """Each kernel's look. An unlisted kernel moves on from its own colour only when another here has that one."""
    listed, colours, markers = _STYLES["kernels"], _STYLES["colours"], _STYLES["markers"]
    names = sorted(set(kernels))
    looks = {
        name: Style(colours[place % len(colours)], markers[place % len(markers)])
        for place, name in enumerate(listed)
        if name in names
    }
    for name in (name for name in names if name not in listed):
        place = zlib.crc32(name.encode())
        choices = [colours[(place + step) % len(colours)] for step in range(len(colours))]
        taken = {look.colour for look in looks.values()}
        looks[name] = Style(min(choices, key=taken.__contains__), markers[place % len(markers)])
    return looks


def axes(ax: Axes | None) -> Axes:
    # Publishers refuse matplotlib's default, Type 3 fonts. A figure cannot carry this setting to its `savefig`.
    mpl.rcParams.update({"pdf.fonttype": 42, "ps.fonttype": 42})
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt  # Only here: a report needs no window system.

    return plt.subplots(figsize=SIZE, layout="constrained")[1]


class _Ticks(MaxNLocator):
    """Ticks that these values could take: none below 0, and none between whole numbers, unless they have such."""

    def __init__(self, values: "pd.Series[float]") -> None:
        super().__init__("auto", steps=[1, 2, 5, 10], integer=bool((values % 1 == 0).all()), min_n_ticks=1)
        self._least = 0 if values.min() >= 0 else -math.inf

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        return [tick for tick in super().tick_values(vmin, vmax) if tick >= self._least]


def scale(axis: Axis, values: "pd.Series[float]") -> None:
    """Makes the axis logarithmic where its values span a factor of 4 or more, with plain numbers as ticks."""
    if values.min() > 0 and (span := values.max() / values.min()) >= 4:
        name = axis.axis_name  # type: ignore[attr-defined]
        axis.axes.set(**{f"{name}scale": "log"})
        span **= 2 if _inches(axis.axes) < _NARROW_INCHES else 1  # Half the room takes half the ticks.
        axis.set_major_locator(LogLocator(subs=next(ticks for most, ticks in _TICKS[name] if span <= most)))
        axis.set_minor_locator(NullLocator())
    else:
        axis.set_major_locator(_Ticks(values))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))


def mark(ax: Axes, df: pd.DataFrame, x: Any, y: Any, look: Style, size: float, alpha: float = 1, z: int = 3) -> None:
    """Draws the points of one kernel: hollow where they miss their clock, crossed where they do not fit."""
    met, fits = flag(df, "timing_met").to_numpy(), flag(df, "fits").to_numpy()
    common: dict[str, Any] = {"linestyle": "", "alpha": alpha, "zorder": z, "marker": look.marker}
    size *= {"D": 0.85, "s": 0.92, "*": 1.4}.get(look.marker, 1)  # to look as large as a circle
    ax.plot(x[~met], y[~met], mfc="white", mec=look.colour, mew=size / 6, ms=size * 0.9, **common)
    ax.plot(x[met], y[met], mfc=look.colour, mec="white", mew=size / 14, ms=size, **common)
    if not fits.all():
        ax.plot(x[~fits], y[~fits], "x", color=INK, ms=size * 1.1, mew=0.9, zorder=z)


def key(text: str, **look: Any) -> Line2D:
    return Line2D([], [], label=text, **{"linestyle": "", "color": MUTED, "markersize": 6.5, **look})


def finish(
    ax: Axes,
    df: pd.DataFrame,
    x: str,
    y: str,
    title: str,
    keys: Iterable[Line2D],
    measured_by: pd.DataFrame | None = None,
) -> Axes:
    """Adds the title, the line that names the tools, the axes' names and the legend. All text stays plain text."""
    _head(ax, title, [provenance(df if measured_by is None else measured_by), caveats(df, (x, y))])
    ax.set_xlabel(label(x, knobs(df)), color=INK, parse_math=False)
    ax.set_ylabel(label(y, knobs(df)), color=INK, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(which="both", colors=MUTED, labelsize=9)
    ax.grid(color=GRID, linewidth=0.7)
    ax.set_axisbelow(True)
    looks = styles(df["kernel"])
    handles = [key(_with_calls(name, df), color=look.colour, marker=look.marker) for name, look in looks.items()]
    handles += keys
    if not flag(df, "timing_met").all():
        handles.append(key("misses its clock", marker="o", mfc="white"))
    if not flag(df, "fits").all():
        handles.append(key("does not fit", marker="x", color=INK))
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.0, 1), "fontsize": 9, "handlelength": 3}
    if _inches(ax) < _NARROW_INCHES:
        below = offset_copy(ax.transAxes, ax.get_figure(), y=-30, units="points")  # type: ignore[arg-type]
        place = {"loc": "upper center", "bbox_to_anchor": (0.45, 0), "bbox_transform": below, "fontsize": 7, "ncols": 2}
    legend = ax.legend(handles=handles, frameon=False, **place)
    for text in legend.get_texts():
        text.set(text=_wrap(text.get_text(), 24), parse_math=False, color=INK)
    return ax


def _inches(ax: Axes) -> float:
    """The width of the axes' share of the figure."""
    grid = ax.get_gridspec()
    return ax.figure.bbox.width / ax.figure.dpi / (grid.ncols if grid else 1)


def _head(ax: Axes, title: str, remarks: list[str]) -> None:
    """The title, and the small print below it, each broken to fit."""
    inches = _inches(ax)
    small_print = "\n".join(_wrap(remark, int(18 * inches) - 14) for remark in remarks if remark)
    breaks = small_print.count("\n")
    look: dict[str, Any] = {"fontsize": 12, "fontweight": "bold", "color": INK, "parse_math": False}
    ax.set_title(_wrap(title, int(8.5 * inches)), loc="left", pad=20 + 9 * breaks, **look)
    place: dict[str, Any] = {"xy": (0, 1), "xytext": (0, 6), "xycoords": "axes fraction", "textcoords": "offset points"}
    # The text runs on above the legend. A blank of its height keeps the room for it, where there is no title.
    ax.annotate(small_print, size=7, color=MUTED, parse_math=False, **place).set_in_layout(False)
    ax.annotate(" \n" * breaks + " ", size=7, **place)


def _with_calls(kernel: str, df: pd.DataFrame) -> str:
    """A kernel's name, and its calls where those differ among the points."""
    if "calls" not in df or df["calls"].nunique() < 2 or (df.get("cycles_source", pd.Series()) == SYSTEM).any():
        return kernel
    calls = df.loc[df["kernel"] == kernel, "calls"].dropna()
    span = "–".join(dict.fromkeys(map(show, (calls.min(), calls.max()))))
    return f"{kernel}, {span} call{'s' * (span != '1')}" if span else kernel


def _wrap(text: str, width: int) -> str:
    return textwrap.fill(text, max(width, 16), max_lines=5, break_on_hyphens=False)


def nothing(ax: Axes) -> Axes:
    ax.text(0.5, 0.5, "No measured point to show", ha="center", color=MUTED, transform=ax.transAxes)
    ax.set_axis_off()
    return ax
