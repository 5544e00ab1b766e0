"""Reads points.csv, as a sweep wrote it or as a spreadsheet saved it again."""

import csv
import io
import os
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import pandas as pd

from montsweep.analysis._columns import COUNTS, FLAGS, MEASURES, TEXT, derived_columns
from montsweep.analysis._contests import clock_models
from montsweep.errors import InputError
from montsweep.model.columns import ADDED, CLOCK_MODEL, STATUSES, added_columns, knob_columns, spare
from montsweep.support.inputs import plain, within

_TITLE_ROWS = 20
_KEYWORDS = ("backend", "status", "operation", "cycles_source", "area_source")
_BLANKS = {"", "nan", "na", "n/a", "#n/a", "null", "-"}
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_INFINITE = {"inf", "infinity", "unconstrained", "∞"}
_NUMBER = {
    mark: re.compile(rf"[-+]?(\d*|[1-9]\d{{0,2}}([{group}\s'’]\d{{3}})+)([{mark}]\d*)?(?<=\d)(e[-+]?\d+)?")
    for mark, group in (".,", ",.")
}


def load(*paths: str | os.PathLike[str]) -> pd.DataFrame:
    """Returns the points of one or more sweeps. A path is a results folder or a CSV file; `run` says which.

    df = load("results/thesis")
    df[df.ports == 2]
    """
    if not paths:
        raise InputError("load needs at least one results folder, such as results/thesis.")
    df = _joined([_points(file, name) for name, file in run_files(*paths).items()])
    return df.assign(**{CLOCK_MODEL: clock_models(df)})


def run_files(*paths: str | os.PathLike[str]) -> dict[str, Path]:
    """Each path's table, by the name of its run."""
    files = list(dict.fromkeys(_table_file(Path(path)) for path in paths))
    names = [file.resolve().parent.name if file.name == "points.csv" else file.stem for file in files]
    return dict(zip(names if len(set(names)) == len(names) else map(str, files), files, strict=True))


def _joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Where a knob of one table has the name of a figure, that figure goes by its spare name in all."""
    if len(tables) > 1:  # Figures that were derived and saved can be derived again.
        tables = [table.drop(columns=derived_columns(table)) for table in tables]
    taken = [name for name in ADDED if any(name in knob_columns(table.columns) for table in tables)]
    renamed = [
        table.rename(columns={name: spare(name) for name in added_columns(table.columns) if name in taken})
        for table in tables
    ]
    df = pd.concat(renamed, ignore_index=True)
    return df.assign(**{spare(name): df.get(spare(name), float("nan")) for name in taken})


def _table_file(path: Path) -> Path:
    file = path / "points.csv" if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"{file} does not exist: name the folder that `montsweep run` wrote, or its points.csv.")
    return file


def _points(file: Path, run: str) -> pd.DataFrame:
    df = read_table(file, ["point", "kernel", "status"])
    df["run"] = df.get("run", run)  # A table that was loaded and saved again keeps its runs.
    with within(file):
        _refuse(df["status"], ~df["status"].isin(STATUSES), f"is not one of {', '.join(STATUSES)}")
        _refuse(df["point"], df.duplicated(["point", "run"]), "is there twice")
    if file.name == "points.csv" and (timings := file.with_name("board.csv")).is_file():
        board = read_table(timings, ["point"]).drop_duplicates("point", keep="last")
        df = df.merge(board[["point", *board.columns.difference(df.columns, sort=False)]], on="point", how="left")
    return df


def read_table(file: Path, keys: Sequence[str], numbers: Sequence[str] = ()) -> pd.DataFrame:
    """Reads a table that has a value for each of `keys` in every row, indexed by its rows in a spreadsheet.

    Text is refused in the figures of points.csv and in the columns `numbers`.
    """
    numbers = [*COUNTS, *MEASURES, "clock_ns", *numbers]
    with within(file):
        try:
            cells, separator = _cells(file.read_text(encoding="utf-8-sig"), keys)
        except UnicodeDecodeError:
            raise InputError("this is not UTF-8 text; save it as CSV UTF-8.") from None
        except csv.Error as error:
            raise InputError(str(error)) from None
        for key in keys:
            _refuse(cells[key], cells[key] == "", "is empty")
        mark = _decimal_mark(cells, separator, numbers)
        return pd.DataFrame({name: _column(cells[name], mark, name in numbers) for name in cells})


def _cells(text: str, keys: Sequence[str]) -> tuple[pd.DataFrame, str]:
    """Returns the cells below the header as text, indexed by their row in a spreadsheet, and the separator."""
    for separator in ",;\t|":
        rows = enumerate(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), start=1)
        for _, row in islice(rows, _TITLE_ROWS):
            header = [plain(cell) for cell in row]
            if set(keys) <= set(header):
                body = {number: row for number, row in rows if "".join(row).strip()}
                if body and not text.endswith("\n") and len(body[max(body)]) < len(header):
                    raise InputError(f"the file is cut short in row {max(body)}.")
                return _body(header, keys, body), separator
    raise InputError(f"no header with the columns {', '.join(keys)} in the first {_TITLE_ROWS} rows.")


def _body(header: list[str], keys: Sequence[str], rows: dict[int, list[str]]) -> pd.DataFrame:
    named = {name: place for place, name in enumerate(header) if name}
    for name in named:
        if header.count(name) > 1:
            raise InputError(f"two columns are called {name}.")
    last = max(named.values())
    for number, row in rows.items():
        if len(row) <= max(named[key] for key in keys) or "".join(row[len(header) :]).strip():
            raise InputError(f"row {number} has {len(row)} cells, and the header has {len(header)}.")
        row += [""] * (last + 1 - len(row))  # Spreadsheets may leave out empty cells at the end.
    columns = {name: [row[place].strip() for row in rows.values()] for name, place in named.items()}
    return pd.DataFrame(columns, index=list(rows), dtype=object)


def _decimal_mark(cells: pd.DataFrame, separator: str, numbers: Sequence[str]) -> str:
    """The mark under which the figures read as numbers. 1,234 alone does not tell."""
    names = sorted((name for name in cells if name not in TEXT), key=lambda name: name not in numbers)
    marked = (cell for name in names for cell in cells[name] if "," in cell or "." in cell)
    doubtful = None
    for cell in marked:
        marks = [mark for mark, number in _NUMBER.items() if number.fullmatch(cell.lower())]
        if len(marks) == 1:
            return marks[0]
        doubtful = cell if marks else doubtful
    if doubtful and separator != ",":
        raise InputError(f"{doubtful} may be a fraction or thousands: save the numbers with no thousands separator.")
    return "."


def _column(cells: "pd.Series[str]", mark: str, numeric: bool) -> "pd.Series":
    name = str(cells.name)
    if name == "tool_version":  # A spreadsheet takes 2023.2 for a number.
        cells = cells.str.replace(r"^(\d+),(\d+)$", r"\1.\2", regex=True)
    if name in TEXT:
        return _text(cells.str.lower() if name in _KEYWORDS else cells)
    values = {cell: _value(cell.lower(), mark) for cell in cells.unique()}
    words = [cell for cell, value in values.items() if isinstance(value, str)]
    truths = [cell for cell, value in values.items() if isinstance(value, bool)]
    if name in FLAGS:
        others = [cell for cell, value in values.items() if value not in (None, True, False)]
        _refuse(cells, cells.isin(others), "is neither true nor false")
    elif numeric:
        _refuse(cells, cells.isin(words + truths), f"is not a number with the decimal mark {mark!r}")
    elif words:
        return _text(cells)
    column = cells.map(values)
    if name in FLAGS or truths:
        return column.astype("boolean" if column.isna().any() else bool)
    column = column.astype(float)
    if name in (*COUNTS, *MEASURES):
        _refuse(cells, (column < 0) | (column == float("inf")), "is negative or infinite")
    if name in COUNTS:
        _refuse(cells, column % 1 > 0, "is not a whole number")
    return column.astype("int64") if ((column % 1 == 0) & (column.abs() < 2**53)).all() else column


def _text(cells: "pd.Series[str]") -> "pd.Series":
    """Takes off the apostrophe that keeps a spreadsheet from reading a cell as a formula."""
    return cells.str.replace(r"^'(?=[-=+@])", "", regex=True).where(cells != "")


def _value(cell: str, mark: str) -> float | bool | str | None:
    if cell in _BLANKS:
        return None
    if cell in _INFINITE:
        return float("inf")
    cell = cell.replace("−", "-")
    if _NUMBER[mark].fullmatch(cell):
        return float(re.sub(rf"[^-+\de{mark}]", "", cell).replace(",", "."))
    return _TRUTH.get(cell, cell)


def _refuse(cells: "pd.Series", wrong: "pd.Series[bool]", why: str) -> None:
    if wrong.any():
        row = int(wrong.index[wrong][0])
        value = f" {cells[row]!r:.80}" if cells[row] else ""
        raise InputError(f"row {row}: {cells.name}{value} {why}.")
