"""Holds docs/studies/ramesh.md to the committed results."""

from pathlib import Path

import pytest

from montsweep.analysis import compare, load, load_study, select
from montsweep.analysis._tables import cells

ROOT = Path(__file__).parents[2]
STUDY = load_study("thesis")


@pytest.fixture(scope="module")
def df():
    return load(ROOT / "results" / "thesis")


def assert_in_the_page(table):
    rows = "\n".join(f"| {' | '.join(row)} |" for row in cells(table).to_numpy())
    assert len(table) >= 3
    assert rows in (ROOT / "docs/studies/ramesh.md").read_text(encoding="utf-8"), f"The table should read:\n{rows}"


@pytest.mark.parametrize("name", STUDY.tables)
def test_a_table_of_the_study(df, name):
    assert_in_the_page(STUDY.table(df, name))


def test_the_intervals(df):
    points = select(df, pipeline=True, clock_ns=5, unroll=[1, 2], status="ok")
    intervals = points.groupby(["kernel", "unroll", "ports"]).ii
    assert (intervals.nunique() == 1).all()  # at every word size
    assert_in_the_page(intervals.first().unstack().rename(columns=str).reset_index())


def test_the_savings_over_a_fios_with_one_more_cycle_an_iteration(df):
    table = select(STUDY.table(df, "latency-saved"), ports=[3, 4])
    slower = table.baseline_cycles + (1024 / table.word_bits) ** 2
    table = table.assign(saved_pct=100 * (1 - table.cycles / slower))
    assert_in_the_page(table[["word_bits", "ports", "saved_pct", "published_latency_saved_pct"]])


def test_the_fastest_designs_at_any_clock(df):
    df = select(df, ports="unconstrained")
    baselines = select(df, kernel=["cios", "fios"], unroll=[2, 4, 8])
    table = compare(select(df, kernel="two_row", pipeline=True), baselines, on=["word_bits"])
    assert_in_the_page(table[["word_bits", "design", "latency_us", "baseline", "baseline_latency_us", "speedup"]])
