"""`montsweep explain two_row-pipe`."""

import argparse
import sys
from pathlib import Path

import pandas as pd

from montsweep.analysis._why import latency, rows_of
from montsweep.backends import EXPLANATION
from montsweep.check.evidence import REPORT
from montsweep.coupling import measure
from montsweep.errors import MontsweepError
from montsweep.model.columns import MEASURED
from montsweep.store import Row, Stored, find_point
from montsweep.support.explanations import Explanations

_FIGURES = {
    "cycles": "{cycles:,} cycles for one {operation}",
    "call_cycles": "{calls:,} × {call_cycles:,} at most",
    "ii": "II {ii}",
    "period_ns": "period {period_ns:.2f} ns",
    "latency_us": "{latency_us:,.2f} µs",
}
_AREA = {"lut": "{lut:,} LUT", "ff": "{ff:,} FF", "dsp": "{dsp} DSP", "bram": "{bram} BRAM18"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("point", metavar="POINT", help="an id from the point column, such as two_row-pipe")
    parser.add_argument("--results", metavar="DIR", type=Path, help="where to look (default: all under results/)")


def _known(row: Row, texts: dict[str, str]) -> str:
    return ", ".join(text.format_map(row) for column, text in texts.items() if row.get(column) is not None)


def _summary(stored: Stored) -> list[str]:
    row = stored.row
    lines = [
        f"{row['point']} in {stored.results}: {row['status']}" + (f": {row['message']}" if row.get("message") else ""),
        "  " + ", ".join(f"{name} = {value}" for name, value in stored.point.knobs.items()),
    ]
    if row["status"] in MEASURED:
        lines.append(f"  {_known(row, _FIGURES)} (cycles: {row.get('cycles_source') or 'unknown'})")
        lines.append(f"  {_known(row, _AREA)} (area: {row.get('area_source') or 'unknown'})")
        (figures,) = rows_of(pd.DataFrame([row | {"clock_ns": stored.point.clock_ns}]))
        lines += ["", *latency(figures)]
    return lines


def _rebuild(stored: Stored) -> None:
    print(f"Building {stored.folder} again ...", file=sys.stderr)
    stored.folder.mkdir(parents=True, exist_ok=True)
    try:
        measure(stored.backend, stored.point, stored.folder)
    except MontsweepError as error:
        print(f"It did not finish: {error}", file=sys.stderr)


def main(args: argparse.Namespace) -> int:
    """Returns 1 if the point's files are gone and nothing of them can be made again."""
    stored = find_point(args.point, args.results)
    print("\n".join(_summary(stored)), flush=True)
    if stored.row["status"] == "infeasible":
        return 0
    gone = not any(stored.folder.rglob("*.v")) and (stored.row["status"] in MEASURED or not stored.folder.exists())
    if gone:
        _rebuild(stored)
    if stored.stale:
        rebuilt = " What follows is from the present source, and may differ from the figures above." * gone
        print(f"\nThe kernel or a tool has changed since this row was measured.{rebuilt}")
    if (explanation := stored.folder / EXPLANATION).exists():
        print("\n" + explanation.read_text(encoding="utf-8").rstrip())
    elif kept := Explanations(stored.results).of(stored.row["point"], stored.row.get("fingerprint")):
        print(f"\nAs it was measured:\n\n{kept}")
    if (report := stored.folder / REPORT).exists():
        print("\n" + report.read_text(encoding="utf-8").rstrip())
    files = {
        title: sorted(stored.folder.rglob(pattern)) for title, pattern in {"Verilog": "*.v", "Log": "*.log"}.items()
    }
    print("", *(f"{title}: {path}" for title, paths in files.items() for path in paths), sep="\n")
    return 0 if any(files.values()) else 1
