"""Tables and figures for a paper."""

import os
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path
from string import ascii_lowercase

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from montsweep.analysis._columns import heading, knobs, require
from montsweep.analysis._derived import having
from montsweep.analysis._provenance import caveats, provenance
from montsweep.analysis._tables import cells
from montsweep.analysis._terminal import figures_of, notes
from montsweep.errors import InputError
from montsweep.support.inputs import as_list

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ", "\r": " "}
# As text symbols, these would bring bitmap fonts into a plain LaTeX document.
_LATEX |= {"µ": r"$\mu$", "×": r"$\times$", "·": r"$\cdot$", "−": "$-$", "≤": r"$\leq$", "≥": r"$\geq$"}
_LATEX |= {character: f"\\{character}" for character in "&%$#_{}"} | {
    character: f"{{{character}}}" for character in "[]*"
}
_FOR_EXPERTS = ("ff", "ii", "period_ns")  # A page has no room for these as well.
# Without a date or a version, the same figure is the same file.
UNDATED: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    "eps": {},
}


def save_figure(ax: Axes, path: str | os.PathLike[str]) -> None:
    """Saves a plot as PDF, EPS, SVG or PNG without its title, since a paper has a caption for that."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in UNDATED:
        raise InputError(f"{path}: a figure's name ends in .{', .'.join(UNDATED)}.")
    figure, title = ax.get_figure(), ax.get_title("left")
    if not isinstance(figure, Figure):
        raise InputError("These axes are in a part of a figure: save the whole with its savefig.")
    heads = [text for text in ax.get_children() if isinstance(text, Text) and text.get_text() == title]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    try:
        for text in heads:
            text.set_visible(False)
        figure.savefig(path, dpi=300, metadata=UNDATED[kind])
    finally:
        for text in heads:
            text.set_visible(True)


def to_latex(df: pd.DataFrame, columns: Sequence[str] = (), *, caption: str = "", label: str = "") -> str:
    """Returns a LaTeX `table` of these rows, which needs the booktabs package.

    to_latex(shortlist(df), caption="The fastest designs.", label="tab:designs")

    Rows of points get their ids, `columns` or else their main figures, a footnote for whatever is amiss with one, and
    a sentence on how they were measured. Any other table, such as `compare`'s, is set as it is.
    """
    if label and not re.fullmatch(r"[A-Za-z0-9:._/+-]+", label):
        raise InputError(f"The label {label[:80]!r} may have only letters, digits and : . _ / + -, as in tab:front.")
    of_points = "point" in df and "status" in df
    columns = as_list(columns) or (paper_columns(df) if of_points else list(df.columns))
    df = having(df, columns)
    require(df, columns)
    rows = df[list(dict.fromkeys(["point", *columns] if of_points else columns))]
    body = pd.DataFrame({name: _aligned(rows[name], texts.map(_escape)) for name, texts in cells(rows).items()})
    key = ""
    if of_points:
        marks, key = _footnotes(df)
        body["point"] = body["point"] + marks
        sentences = [caption.strip(), *provenance(df).split("  ·  "), caveats(df, columns)]
        caption = " ".join(each + "." * (each[-1] not in ".?!") for each in sentences if each)
    alignment = "".join("r" if pd.api.types.is_numeric_dtype(kind) else "l" for kind in rows.dtypes)
    headings = [_stacked(heading(name, knobs(df) if of_points else ())) for name in rows.columns]
    return "\n".join(
        [
            r"\begin{table}",
            r"  \centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"  \caption{{{_escape(caption)}}}",
            *([rf"  \label{{{label}}}"] if label else []),
            r"  \smallskip",
            rf"  \begin{{tabular}}{{{alignment}}}",
            r"    \toprule",
            _line(headings),
            r"    \midrule",
            *map(_line, body.to_numpy().tolist()),
            r"    \bottomrule",
            r"  \end{tabular}",
            *([rf"  \par\smallskip {key}"] if key else []),
            "\\end{table}\n",
        ]
    )


def paper_columns(df: pd.DataFrame) -> list[str]:
    """The figures that a table of these points cannot do without."""
    shown = [name for name in figures_of(df) if name not in _FOR_EXPERTS]
    shown = [name for name in shown if name not in ("dsp", "bram") or df[name].any()]
    return ["run", *shown] if "run" in df and df["point"].duplicated().any() else shown


def _escape(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def _line(texts: list[str]) -> str:
    return "    " + " & ".join(texts) + r" \\"


def _stacked(heading: str) -> str:
    """A heading in short lines, which keeps the table within a page. Its unit or source starts a line."""
    parts = re.split(r" (?=\()|, ", heading)
    lines = [line for part in parts for line in textwrap.wrap(part, 8, break_long_words=False)]
    return r"\shortstack{" + r"\\".join(map(_escape, lines)) + "}"


def _aligned(values: "pd.Series[float]", texts: "pd.Series[str]") -> "pd.Series[str]":
    """Pads numbers that are quoted with fewer decimals than others in their column, so that the points line up."""
    if not pd.api.types.is_float_dtype(values) or texts.empty:
        return texts
    tails = [text[text.find(".") :] if "." in text else "" for text in texts]
    missing = [re.sub(r"\d", "0", max(tails, key=len)[len(tail) :]) for tail in tails]
    padded = [rf"{text}\phantom{{{gap}}}" if text and gap else text for text, gap in zip(texts, missing, strict=True)]
    return pd.Series(padded, texts.index).str.replace("^-", "$-$", regex=True)


def _footnotes(df: pd.DataFrame) -> tuple[list[str], str]:
    """Each row's marks, and what they stand for."""
    remarks = [note.split(", ") if note else [] for note in notes(df)]
    letters = dict(zip(dict.fromkeys(each for row in remarks for each in row), ascii_lowercase, strict=False))
    marks = [rf"\textsuperscript{{{','.join(map(letters.__getitem__, row))}}}" if row else "" for row in remarks]
    return marks, r"\quad".join(rf"\textsuperscript{{{mark}}}{each.capitalize()}." for each, mark in letters.items())
