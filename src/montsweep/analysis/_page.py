"""Fills in the report's page: one file, which loads nothing from anywhere."""

import base64
import json
import os
import shlex
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from montsweep.analysis._columns import (
    BUS_TIME,
    COUNTS,
    JOB,
    MEASURES,
    OPEN_NAMES,
    column_of,
    heading,
    knobs,
    label,
    meaning,
    swept_knobs,
)
from montsweep.analysis._contests import contests
from montsweep.analysis._derived import with_metrics
from montsweep.analysis._front import ranked
from montsweep.analysis._parts import Section
from montsweep.analysis._provenance import caveats, provenance
from montsweep.analysis._select import measured
from montsweep.analysis._style import styles
from montsweep.analysis._tables import cells
from montsweep.analysis._terminal import figures_of, notes
from montsweep.analysis._why import Part, account, rows_of
from montsweep.model.columns import MEASURED, STATUSES
from montsweep.support.explanations import Explanations

_MAX_FILTER_VALUES = 24
_NO_FIGURES = (BUS_TIME, "board_format")
_NOTE = "Note"  # No knob has a capital.


def render(title: str, df: pd.DataFrame, sections: list[Section], files: Mapping[str, Path], place: Path) -> str:
    """`files` has each run's table, and `place` is the page's folder."""
    environment = jinja2.Environment(loader=jinja2.PackageLoader("montsweep.analysis", "page"), autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"allow_nan": False, "separators": (",", ":"), "ensure_ascii": False}
    environment.filters |= {"base64": lambda data: base64.b64encode(data).decode(), "grid": _grid}
    df = with_metrics(df)
    counts = df["status"].value_counts()
    # A table that was loaded and saved again has runs of other names.
    folders = {run: files.get(run, next(iter(files.values()))).parent for run in df["run"].unique()}
    return environment.get_template("report.html").render(
        title=title,
        total=len(df),
        counts={status: counts[status] for status in STATUSES if status in counts},
        sections=[section for section in sections if section.pictures or section.tables or section is sections[0]],
        explorer=_explorer(df) | _accounts(df, folders) | {"runs": _runs(folders, place)},
        causes=_causes(df),
    )


def _grid(df: pd.DataFrame, knobs: Collection[str] = ()) -> list[dict[str, Any]]:
    """Each column with its cells as text, to show, and its numbers, to sort and plot."""
    texts = cells(df)
    columns = []
    for name in df.columns:
        words = {"label": label(name, knobs), "heading": heading(name, knobs), "meaning": meaning(name, knobs)}
        column = {"name": name, **words, "texts": texts[name].tolist()}
        if pd.api.types.is_numeric_dtype(df[name]) and not pd.api.types.is_bool_dtype(df[name]):
            numbers = df[name].astype(float).clip(-1e308, 1e308)  # JSON has no infinity.
            column["numbers"] = numbers.astype(object).where(numbers.notna(), None).tolist()
        columns.append(column)
    return columns


def _explorer(df: pd.DataFrame) -> dict[str, Any]:
    """Every point, measured or not. A set's rows are in the order in which `best` breaks ties."""
    usable = measured(df)
    derived = [column_of(df, name) for name in OPEN_NAMES]
    further = [name for name in df.select_dtypes("number").columns if name.startswith(("board_", "estimate_"))]
    wanted = dict.fromkeys([*figures_of(usable), *derived, *COUNTS, *MEASURES, *further])
    figures = [name for name in wanted if name in df and name not in _NO_FIGURES and usable[name].notna().any()]
    causes = df["status"] + ": " + df.reindex(columns=["message"])["message"].astype(object).fillna("").map(str)
    table = df[["point", "kernel", "run", "status", *knobs(df)]].join(usable[figures])
    table[_NOTE] = pd.Series(notes(usable), usable.index, object).combine_first(causes.str[:200].str.rstrip(": "))
    return {
        "columns": _grid(table, knobs(df)),
        "knobs": swept_knobs(df),
        "job": JOB,
        "shown": [name for name in figures_of(usable) if name in figures],
        "figures": figures,
        "derived": [name for name in derived if name in figures],
        "moreIsBetter": [column_of(df, "throughput"), "multiplier_utilisation"],
        "filters": ["kernel", *(knob for knob in swept_knobs(usable) if usable[knob].nunique() <= _MAX_FILTER_VALUES)],
        "groups": [
            {
                "title": title,
                "rows": ranked(group).index.tolist(),
                "about": [provenance(group), caveats(group, figures)],
            }
            for title, group in contests(usable).items()
        ],
        "unmeasured": df.index.difference(usable.index).tolist(),
        "styles": [[kernel, *look] for kernel, look in styles(usable["kernel"]).items()],
    }


def _accounts(df: pd.DataFrame, folders: Mapping[str, Path]) -> dict[str, Any]:
    """For each point, the places of its parts. Many points share a part, and the page has it once."""
    explanations = {run: Explanations(folder) for run, folder in folders.items()}
    texts: dict[str, int] = {}
    topics: dict[Part, int] = {}
    accounts = []
    for row in rows_of(df):
        parts = account(row, explanations[row["run"]].of(row["point"], row.get("fingerprint")))
        accounts.append(
            [
                (topics.setdefault(part._replace(text=""), len(topics)), texts.setdefault(part.text, len(texts)))
                for part in parts
            ]
        )
    return {"accounts": accounts, "topics": [topic._asdict() for topic in topics], "texts": list(texts)}


def _runs(folders: Mapping[str, Path], place: Path) -> list[list[object]]:
    """Each run, the option that leads a command from the page's folder to it, and the kernels that it can build."""
    runs: list[list[object]] = []
    for run, folder in folders.items():
        path = os.path.relpath(folder.resolve(), place.resolve())
        option = "" if path == "." else " " + shlex.quote(f"--results={path}")
        runs.append([run, option, _kernels(folder)])
    return runs


def _kernels(folder: Path) -> list[str]:
    try:
        return list(json.loads((folder / "sweep.json").read_bytes())["kernels"])
    except (OSError, ValueError, LookupError, TypeError):  # A report needs only the table.
        return []


def _causes(df: pd.DataFrame) -> list[tuple[str, str, list[str]]]:
    """The points that have no figures, by status and cause. Infeasible ones, which are no fault, come last."""
    rest = df[~df["status"].isin(MEASURED)].reindex(columns=["run", "point", "status", "message"]).astype(object)
    if df["run"].nunique() > 1:
        rest["point"] += " in " + rest["run"]
    groups = rest.fillna({"message": "No cause was recorded."}).groupby(["status", "message"])["point"]
    causes = [(str(status), str(message), points.tolist()) for (status, message), points in groups]
    return sorted(causes, key=lambda cause: cause[0] == "infeasible")
