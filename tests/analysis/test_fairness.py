"""Derived figures as objectives and limits, and comparisons across kernels and runs."""

import pandas as pd
import pytest

from montsweep.analysis import best, changes, load, pareto, print_front, shortlist, with_metrics, write_report
from montsweep.analysis._columns import knobs
from montsweep.cli import main
from montsweep.errors import InputError
from tests.analysis.tables import save, table


def test_the_derived_figures():
    late = with_metrics(table(bram=2)).set_index("point").loc["late"]
    assert late.system_us == 12.5 + 500 * 0.165
    assert late.throughput == 80_000
    assert (late.area, late.area_us) == (1300 + 8 * 242 + 2 * 190, 12.5 * 3616)
    assert best(with_metrics(table(), bus_ns=1000), "system_us").system_us == 512.5
    assert best(table(cycles_source="system-simulation"), "system_us").system_us == 12.5


def test_calls_that_overlap_raise_the_throughput():
    overlapping = table(calls=1, interval=250, estimate_model="calibrated")
    assert best(overlapping, "throughput").throughput == 1e6 / (250 * 10 / 1000)
    assert best(overlapping.assign(calls=4), "throughput").throughput == 80_000


def test_any_figure_is_an_objective_or_a_limit():
    df = table(dsp=[4, 9, 0, 8, 8, 64, None, None])
    assert best(df, "throughput").point == "late"
    assert best(df, "area").point == "twin"
    assert best(df, "lut", min_throughput=50_000, max_area=1000).point == "twin"
    assert pareto(df, ["throughput", "area"]).point.tolist() == ["huge", "late", "twin"]
    assert pareto(df, max_area_us=45_000).point.tolist() == ["late", "twin", "small"]
    assert pareto(df, max_lut=1).empty
    with pytest.raises(InputError, match="did you mean 'throughput'"):
        pareto(df, min_thruput=1)


def test_a_knob_keeps_a_name_that_a_figure_has(tmp_path):
    df = table(area=[1, 2, 3, 4, 5, 6, 7, 8], throughput=[5, 4, 3, 2, 1, 9, 9, 9])
    twice = with_metrics(with_metrics(df))
    assert knobs(twice) == knobs(df)
    assert (twice.area.tolist(), twice.tool_area[0]) == (df.area.tolist(), 100 + 4 * 242)
    assert (best(df, "throughput").point, best(df, "tool_throughput", max_lut=200).point) == ("late", "piped")
    both = load(save(df, tmp_path / "knob"), save(with_metrics(table()), tmp_path / "figure"))
    assert with_metrics(both).area.dropna().tolist() == df.area.tolist()


def test_the_hosts_share_is_shown_where_it_differs(capsys):
    print_front(table(calls=1))
    assert "calls" not in capsys.readouterr().out
    print_front(table(calls=[64, 64, 64, 1, 1, 1, None, None]))
    out = capsys.readouterr().out
    assert out.splitlines()[2].split()[-3:] == ["calls", "bus_words", "system_us"]
    assert "leaves out what the host computes" in out and "The bus is estimated, at 165 ns" in out


def test_a_shortlist_has_each_kernels_best():
    df = table(kernel=["alpha"] * 3 + ["gamma"] + ["beta"] * 4)
    assert shortlist(df, max_lut=2000).point.tolist() == ["late", "piped", "twin", "beaten", "small"]
    assert shortlist(df).set_index("point").tool_on_front.idxmin() == "beaten"


@pytest.mark.parametrize(
    ("other", "winners"),
    [
        ({}, ["b"]),
        ({"operand_bits": 2048}, ["a", "b"]),
        ({"operation": "modexp"}, ["a", "b"]),
        ({"area_source": "vivado"}, ["a", "b"]),
        ({"estimate_model": "calibrated"}, ["a", "b"]),
        ({"cycles_source": "system-simulation"}, ["a", "b"]),
        ({"cycles_source": "cosimulation"}, ["b"]),
    ],
)
def test_across_runs_there_is_one_winner_among_like_points(tmp_path, capsys, other, winners):
    a = save(table(), tmp_path / "a")
    b = save(table(latency_us=lambda df: df.latency_us / 2, **other), tmp_path / "b")
    assert main(["best", str(a), str(b), "--across", "--by", "throughput", "--max", "area=5000"]) == 0
    headings = [line for line in capsys.readouterr().out.splitlines() if line.startswith("Best")]
    assert sorted(line.rpartition("from ")[2] for line in headings) == winners


def test_a_report_on_two_runs_says_what_changed(tmp_path):
    before = table().drop(columns=["ports", "pipeline"])
    after = before.assign(tool_version="2025.1").set_index("point")
    after.loc["beaten", ["lut", "latency_us"]] = 100, 27
    after.loc["late", "status"] = "wrong"
    after = after.drop("twin").reset_index()
    moved = changes(before, after)
    assert moved[["point", "figure"]].to_numpy().tolist() == [["beaten", "lut"], ["beaten", "latency_us"]]
    assert moved.change_pct.tolist() == pytest.approx([-75, -10])
    assert changes(before, before).empty
    assert set(changes(before, before.assign(bus_words=250)).change_pct) == {-50}

    page = write_report(save(before, tmp_path / "a"), save(after, tmp_path / "b"))
    assert "Of the 4 points that both measured, 1 changed" in page.read_text()

    def rows(name):
        return pd.read_csv(page.with_name("figures") / f"{name}.csv", dtype=str).fillna("").to_numpy().tolist()

    assert rows("tools") == [["tool_version", "2023.2", "2025.1"]]
    assert rows("status-changes") == [["late", "ok", "wrong"], ["twin", "ok", ""]]
    assert [row[:2] for row in rows("front-changes")] == [["beaten", "b"], ["late", "a"], ["small", "a"], ["twin", "a"]]
