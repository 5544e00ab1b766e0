import re

import matplotlib as mpl
import pandas as pd
import pytest
from matplotlib.figure import Figure

from montsweep.analysis import compare, plot_front, save_figure, shortlist, to_latex
from montsweep.cli import main
from montsweep.errors import InputError
from tests.analysis.tables import save, table


def body(latex):
    rows = latex.partition(r"\midrule")[2].partition(r"\bottomrule")[0].strip().splitlines()
    return [row.strip().removesuffix(r" \\").split(" & ") for row in rows]


def test_a_table_of_points_has_its_label_its_notes_and_its_sources():
    df = table(kernel=["alpha"] * 3 + ["gamma"] + ["beta"] * 4)
    latex = to_latex(shortlist(df, max_lut=2000), ["latency_us", "area"], caption="100% ours", label="tab:ours")
    assert [row[:2] for row in body(latex)] == [
        [r"late\textsuperscript{a}", "12.5"],
        ["piped", "20.0"],
        ["twin", "20.0"],
        [r"beaten\textsuperscript{b}", "30.0"],
        ["small", "40.0"],
    ]
    assert r"\textsuperscript{a}Misses its clock.\quad\textsuperscript{b}Off the front." in latex
    assert re.search(r"caption\{100\\% ours\. .*Area: synthesised by Yosys.*\}\n  \\label\{tab:ours\}", latex)


def test_decimals_line_up():
    df = pd.DataFrame({"latency_us": [0.36, 511.4418, 7], "clock_ns": [4.375, 10, 7.5]})
    assert body(to_latex(df)) == [["0.360", "4.375"], ["511.442", r"10\phantom{.000}"], ["7.000", r"7.5\phantom{00}"]]
    assert body(to_latex(compare(table()[:3], table()[3:5]), ["speedup"])) == [["0.62"]]


def test_a_table_has_no_symbol_that_latex_takes_from_a_bitmap_font():
    latex = to_latex(table(), ["latency_us", "area_us"])
    assert r"($\mu$s)" in latex and latex.isascii() and not re.search(r"\\text(mu|times|period)", latex)


def test_a_label_stays_a_label():
    with pytest.raises(InputError, match="may have only letters"):
        to_latex(table(), label=r"a}\input{b")


@pytest.mark.parametrize(
    ("options", "points"),
    [
        ("--max-lut 200 --also beaten", ["piped", "twin", "small", "beaten"]),
        ("--points Twin,small,never", ["twin", "small", r"never\textsuperscript{a}"]),
        ("--objectives throughput,area --where kernel=alpha", ["piped", "twin", "small"]),
    ],
)
def test_a_table_from_the_shell(tmp_path, capsys, options, points):
    assert main(["table", str(save(table(), tmp_path)), *options.split()]) == 0
    assert [row[0] for row in body(capsys.readouterr().out)] == points


def test_a_point_that_is_not_there_is_named(tmp_path, capsys):
    assert main(["table", str(save(table(), tmp_path)), "--points", "twin,smal"]) == 2
    assert "did you mean 'small'" in capsys.readouterr().err


def test_a_saved_figure_has_no_title_and_no_type_3_font(tmp_path):
    with mpl.rc_context({"pdf.fonttype": 3, "ps.fonttype": 3, "svg.fonttype": "none"}):
        ax = plot_front(table(), ax=Figure(layout="constrained").subplots(), title="Baked in")
        for kind in ("pdf", "eps", "svg"):
            save_figure(ax, tmp_path / f"paper/front.{kind}")
        ax.figure.savefig(tmp_path / "own.pdf")
        ax.figure.savefig(tmp_path / "own.svg")
    for pdf in (tmp_path / "paper/front.pdf", tmp_path / "own.pdf"):
        assert b"/CIDFontType2" in pdf.read_bytes() and b"/Type3" not in pdf.read_bytes()
    assert b"/FontType 3" not in (tmp_path / "paper/front.eps").read_bytes()
    saved = (tmp_path / "paper/front.svg").read_text()
    assert "Baked in" not in saved and "synthesised by Yosys" in saved
    assert "Baked in" in (tmp_path / "own.svg").read_text()
    with pytest.raises(InputError, match=r"ends in \.png"):
        save_figure(ax, tmp_path / "front")
