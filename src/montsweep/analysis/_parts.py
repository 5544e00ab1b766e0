"""What a report is made of: sections of pictures and tables."""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, cast

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from montsweep.analysis._paper import UNDATED
from montsweep.analysis._style import SIZE


class Picture(NamedTuple):
    name: str
    title: str
    png: bytes
    pdf: bytes


class Table(NamedTuple):
    name: str
    title: str
    note: str
    rows: pd.DataFrame
    latex: str = ""
    """If it is not simply these rows."""
    of_points: bool = False
    """The index of `rows` is then that of the report's points, and a row can be chosen."""
    folded: bool = False


@dataclass
class Section:
    title: str
    note: str
    pictures: list[Picture] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)


def new_axes() -> Axes:
    return Figure(figsize=SIZE, layout=ConstrainedLayoutEngine(w_pad=0.12, h_pad=0.12)).subplots()


def draw(name: str, plot: Callable[..., Axes]) -> Picture:
    """The plot's title becomes its caption."""
    ax = plot(ax=new_axes())
    title = " ".join(ax.get_title("left").split())
    ax.set_title("", loc="left")
    return Picture(slug(name), title, saved(ax, "png"), saved(ax, "pdf"))


def saved(ax: Axes, kind: str) -> bytes:
    figure, file = cast(Figure, ax.figure), io.BytesIO()
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)  # Laid out once, for every format.
    figure.savefig(file, format=kind, dpi=150, metadata=UNDATED[kind])
    return file.getvalue()


def slug(text: str) -> str:
    return re.sub(r"\W+", "-", text).strip("-")[:120]


def ascii_slug(text: str) -> str:
    return re.sub(r"[^\w-]", "", slug(text), flags=re.ASCII)
