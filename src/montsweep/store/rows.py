"""Rows of points.csv: how they are made from figures, written and read."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from montsweep.backends import Figures
from montsweep.errors import InputError
from montsweep.kernel import KnobValue, Point
from montsweep.kernel.knobs import CLOCK, UNCONSTRAINED
from montsweep.model.columns import (
    ADDED,
    CLOCK_MODEL,
    COLUMNS,
    EXTRA_PREFIXES,
    OF_SYSTEMS,
    STATUSES,
    added_columns,
    spare,
)
from montsweep.model.parts import load_part
from montsweep.support.inputs import plain

Row = dict[str, Any]
"""A cell per column, but for the empty ones. Knobs and further columns are text; the rest have their types.

The figures of ADDED are always under their spare names here.
"""

_MAX_MESSAGE = 20_000  # Room for a failing input of several 4096-bit operands.
_HEADER = re.compile(r"^(?=.*\bpoint\b)(?=.*\bstatus\b).*?(?P<separator>[,;\t|])", re.IGNORECASE | re.MULTILINE)
_TRUTHS = {"TRUE": "True", "FALSE": "False"}
_FORMULA_STARTS = ("=", "+", "-", "@", "'")


class Fault(Struct, frozen=True):
    """Why a point has no figures."""

    status: str
    message: str


def point_row(point: Point, backend: str, tool_version: str, outcome: Figures | Fault) -> Row:
    kernel = point.kernel
    return make_row(point.id, kernel.name, point.knobs, point.part, backend, tool_version, kernel.operation, outcome)


def make_row(
    point_id: str,
    kernel: str,
    knobs: Mapping[str, KnobValue],
    part: str,
    backend: str,
    tool_version: str,
    operation: str,
    outcome: Figures | Fault,
) -> Row:
    row: Row = {"point": point_id, "kernel": kernel, **{name: _knob_text(value) for name, value in knobs.items()}}
    row |= {"backend": backend, "tool_version": tool_version, "part": part, "operation": operation}
    if isinstance(outcome, Fault):
        row["status"] = outcome.status
    else:
        row |= {name: value for name, value in msgspec.structs.asdict(outcome).items() if name in COLUMNS}
        row |= {spare(name): getattr(outcome, name) for name in ADDED} | {CLOCK_MODEL: outcome.estimate_model}
        row |= _derived(outcome, float(knobs.get(CLOCK, 0)), part)
        row |= {name: _knob_text(value) for name, value in outcome.extra.items() if value is not None}
        row["status"] = "ok" if outcome.checked else "unchecked"
    row["message"] = " ".join(outcome.message.split())[:_MAX_MESSAGE]
    return {name: _stored(name, value) for name, value in row.items() if value not in (None, "")}


def _derived(figures: Figures, clock_ns: float, part: str) -> Row:
    row: Row = {}
    period_ns = round(figures.period_ns or 0, 3)
    if period_ns:
        row["period_ns"] = period_ns
    if period_ns and clock_ns:
        row["timing_met"] = period_ns <= clock_ns
    if figures.cycles is not None and (period_ns or clock_ns):
        row["latency_us"] = round(figures.cycles * max(clock_ns, period_ns) / 1000, 6)
        if figures.power_w is not None:
            row["energy_uj"] = round(figures.power_w * row["latency_us"], 9)
    try:
        limits = load_part(part)
    except InputError:  # An import may be for any part.
        return row
    if figures.lut is not None and limits.lut is not None:
        row["fits"] = all((getattr(figures, n) or 0) <= getattr(limits, n) for n in ("lut", "ff", "dsp", "bram"))
    return row


def _knob_text(value: KnobValue) -> str:
    return "inf" if value == UNCONSTRAINED else str(value).removesuffix(".0" if isinstance(value, float) else "")


def _stored(name: str, value: Any) -> Any:
    """Gives a cell its column's type, and keeps a spreadsheet from taking text for a formula."""
    value = COLUMNS.get(name, str)(value)
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        try:
            float(value)
        except ValueError:
            return "'" + value
    return value


def to_csv(rows: Iterable[Row]) -> str:
    rows = list(rows)
    present = dict.fromkeys(name for row in rows for name in row)
    own = [name for name in present if name not in COLUMNS]
    knobs = sorted((name for name in own if not name.startswith(EXTRA_PREFIXES)), key=CLOCK.__eq__)
    wanted = (name for name in ADDED if name not in OF_SYSTEMS or name in knobs or spare(name) in present)
    added = {spare(name): spare(name) if name in knobs else name for name in wanted}
    extra = sorted({CLOCK_MODEL, *own} - {*knobs, *added})
    point, kernel, *measured, fingerprint = COLUMNS
    names = [point, kernel, *knobs, *measured, *added, *extra, fingerprint]
    text = io.StringIO()
    writer = csv.DictWriter(text, names, lineterminator="\n")
    writer.writerow({name: added.get(name, name) for name in names})
    writer.writerows(rows)
    return text.getvalue()


def from_csv(text: str) -> list[Row]:
    """Reads what `to_csv` wrote, also once a spreadsheet has saved it. Raises ValueError or csv.Error otherwise."""
    start = _HEADER.search(text)
    if not start:
        raise ValueError("it has no header with the columns point and status")
    separator, lines_before = start["separator"], text.count("\n", 0, start.start())
    reader = csv.reader(io.StringIO(text[start.start() :]), delimiter=separator, skipinitialspace=True, strict=True)
    header = [plain(name) for name in next(reader)]
    for name in [*COLUMNS, *filter(None, header)]:
        if header.count(name) != 1:
            raise ValueError(f"it has {header.count(name) or 'no'} columns named {name}")
    header = [spare(name) if name in added_columns(header) else name for name in header]
    rows: dict[str, Row] = {}
    for cells in filter(lambda cells: "".join(cells).strip(), reader):
        line = lines_before + reader.line_num
        if len(cells) != len(header):
            raise ValueError(f"line {line} does not have one cell per column")
        named = {name: cell.strip() for name, cell in zip(header, cells, strict=True) if name and cell.strip()}
        row = {name: _parsed(name, cell, separator, line) for name, cell in named.items()}
        if row.get("status") not in STATUSES or "point" not in row or "kernel" not in row:
            raise ValueError(f"line {line} lacks its point, its kernel or a known status")
        if rows.setdefault(row["point"], row) != row:
            raise ValueError(f"line {line} has {row['point']} a second time")
    return list(rows.values())


def _parsed(name: str, cell: str, separator: str, line: int) -> Any:
    kind = COLUMNS.get(name, str)
    text = re.sub(r"^(-?\d+),(\d+)$", r"\1.\2", cell) if separator != "," else cell
    if kind is int:  # Not 1.000, which may be a thousand.
        text = text if text.isdecimal() else ""
    try:
        return msgspec.convert(_TRUTHS.get(text, text), kind, strict=False)
    except msgspec.ValidationError:
        raise ValueError(f"line {line} has {cell[:40]!r} for {name}") from None
