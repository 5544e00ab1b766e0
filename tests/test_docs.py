"""Holds the README and docs/ to the files that they link to, and to the committed results that they quote."""

import re
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
COLUMNS = {
    "Calls": "calls",
    "Cycles": "cycles",
    "Typical cycles": "cycles_typical",
    "II": "ii",
    "Period, ns": "period_ns",
    "µs": "latency_us",
    "Fabric, µs": "latency_us",
    "Bus words": "bus_words",
    "LUT": "lut",
    "DSP": "dsp",
}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def quoted_points():
    """Each row of each table that has a column "Point"."""
    for page in PAGES:
        for table in re.findall(r"(?:^\|.*\n)+", page.read_text(encoding="utf-8"), re.MULTILINE):
            header, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table.splitlines())
            if "Point" in header:
                yield from (dict(zip(header, row, strict=True)) for row in rows)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"]({page.relative_to(ROOT)})" not in readme] == []


def test_a_quoted_point_has_its_committed_figures_and_meets_its_clock():
    tables = [
        ROOT / "results" / sweep.stem / "points.csv" for sweep in ROOT.glob("sweeps/*.toml") if sweep.stem != "quick"
    ]
    points = pd.concat(map(pd.read_csv, tables)).drop_duplicates("point").set_index("point")
    rows = list(quoted_points())
    assert len(rows) > 50
    for row in rows:
        point = points.loc[row["Point"]]
        assert point.timing_met and point.fits, point.name
        for heading in COLUMNS.keys() & row.keys():
            decimals = len(row[heading].partition(".")[2])
            assert row[heading] == f"{point[COLUMNS[heading]]:,.{decimals}f}", (point.name, heading)
