import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from montsweep.analysis import plot_agreement, plot_front, plot_knob
from montsweep.analysis._style import styles
from montsweep.kernel import bundled_kernels
from tests.analysis.tables import table


@pytest.fixture
def ax():
    return FigureCanvasAgg(Figure(figsize=(8, 5), layout="constrained")).figure.subplots()


def drawn(ax, **look):
    lines = [line for line in ax.lines if all(getattr(line, f"get_{key}")() == value for key, value in look.items())]
    return [tuple(point) for line in lines for point in line.get_xydata()]


def test_the_front_plot_marks_its_points_and_names_its_tools(ax):
    assert plot_front(table(), ax=ax) is ax
    assert drawn(ax, drawstyle="steps-post") == [(100, 40), (150, 20), (150, 20), (1300, 12.5), (60000, 1)]
    assert drawn(ax, markerfacecolor="white") == [(1300, 12.5)]
    assert drawn(ax, marker="x") == [(60000, 1)]
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_xscale()) == ("LUTs", "Latency (µs)", "log")
    assert "Area: synthesised by Yosys" in ax.texts[0].get_text()
    legend = [text.get_text() for text in ax.get_legend().get_texts()]
    assert legend == ["alpha", "beta", "Pareto front", "misses its clock", "does not fit"]


@pytest.mark.parametrize("inches", [(5, 3), (12, 8)])
def test_no_label_covers_another_on_a_crowded_front(ax, inches):
    lut = np.geomspace(100, 50_000, 80)
    df = pd.DataFrame({"point": "p", "kernel": "a_long_name", "lut": lut, "latency_us": 1e5 / lut})
    plot_front(df, ax=ax).figure.set_size_inches(inches)
    ax.figure.canvas.draw()
    (labels,) = ax.artists
    assert len(labels.boxes) >= 5
    assert not any(a.overlaps(b) for a, b in itertools.combinations(labels.boxes, 2))


def test_long_titles_stay_inside_the_figure(ax):
    a = table(run="thesis", part="xc7z020clg484-1", lut=lambda df: 3 * df.lut)
    b = a.assign(backend="vitis", area_source="hls-estimate", cycles_source="hls-estimate")
    plot_agreement(a, b, ax=ax).figure.canvas.draw()
    ticks = [text.get_window_extent() for text in ax.get_xticklabels()]
    assert not any(left.overlaps(right) for left, right in itertools.pairwise(ticks))
    assert ax.texts[0].get_window_extent().x1 < ax.figure.bbox.x1
    ax.clear()
    plot_front(b, ax=ax, title="Latency against LUTs: thesis-vitis-2023.2, montmul, 1024 bits, area from hls-estimate")
    ax.figure.canvas.draw()
    assert ax.get_tightbbox().x1 <= ax.figure.bbox.x1
    assert ax.get_title("left").split()[-1] == "hls-estimate"
    assert "\n" in ax.get_title("left")


def test_a_knob_plot_shows_each_kernels_best_in_the_knobs_order(ax):
    plot_knob(table(unroll=["16", "2", "2", "full", "16", "16", "2", "2"]), "unroll", "cycles", ax=ax)
    assert [text.get_text() for text in ax.get_xticklabels()] == ["2", "16", "full"]
    assert [(round(x), y) for x, y in drawn(ax, linestyle="-")] == [(0, 2000), (1, 4000), (1, 100), (2, 3000)]


def test_names_are_not_read_as_mathematics(ax):
    name = r"_$\nonsense{$"
    plot_knob(table(kernel=name, operation=name, backend=name, order=name), "order", ax=ax).figure.canvas.draw()
    assert ax.get_legend().get_texts()[0].get_text() == name


@pytest.mark.parametrize(
    "plot", [plot_front, lambda df, ax: plot_knob(df, "ports", ax=ax), lambda df, ax: plot_agreement(df, df, ax=ax)]
)
def test_an_empty_selection_says_so(ax, plot):
    assert plot(table()[6:], ax=ax).texts[0].get_text() == "No measured point to show"


def test_a_bundled_kernel_has_its_own_colour_in_any_company():
    names = list(bundled_kernels())
    together = styles([*names, "mine"])
    assert all(styles([name])[name] == together[name] for name in names)
    assert len({look.colour for look in together.values()}) == len(names) + 1


def test_the_legend_tells_sizes_and_calls_apart(ax):
    larger = table(operand_bits=2048, latency_us=lambda df: 4 * df.latency_us)
    df = pd.concat([larger, table(operand_bits=256)]).assign(calls=lambda df: 1 + 63 * (df.kernel == "alpha"))
    legend = plot_front(df, ax=ax).get_legend()
    names = [text.get_text() for text in legend.get_texts()]
    assert names[:4] == ["alpha, 64 calls", "beta, 1 call", "montmul, 256 bits", "montmul, 2048 bits"]
    assert legend.get_lines()[2].get_linestyle() != legend.get_lines()[3].get_linestyle()


@pytest.mark.parametrize("copies", [1, 10])
@pytest.mark.parametrize("bram", [0, [0, 0, 1, 2, 3, 3, 0, 0]])
def test_a_count_has_only_ticks_that_it_can_take(ax, bram, copies):
    plot_front(pd.concat([table(bram=bram)] * copies), "bram", ax=ax).figure.canvas.draw()
    assert 0 in ax.get_xticks() and all(tick >= 0 and tick % 1 == 0 for tick in ax.get_xticks())


def test_a_plot_takes_derived_figures_and_limits(ax):
    plot_front(table(), "area", "throughput", ax=ax, max_lut=2000)
    assert drawn(ax, drawstyle="steps-post") == [(1068, 25_000), (1118, 50_000), (1118, 50_000), (3236, 80_000)]
    ax.clear()
    plot_knob(table(), "pipeline", "throughput", ax=ax, max_dsp=8)
    assert [y for _, y in drawn(ax, linestyle="-")] == pytest.approx([25_000, 50_000, 1e6 / 30, 80_000])


def test_without_a_title_the_tools_are_still_inside_the_figure(ax):
    plot_front(table(calls=64), ax=ax, title="").figure.set_size_inches(8, 3)
    ax.figure.canvas.draw()
    assert ax.texts[0].get_window_extent().y1 < ax.figure.bbox.y1
