"""Questions to a sweep's results, on plain DataFrames.

df = load("results/thesis")
best(df, max_lut=800, max_dsp=8)
"""

from montsweep.analysis._columns import swept_knobs
from montsweep.analysis._comparisons import changes, compare, rank_agreement, side_by_side
from montsweep.analysis._contests import contests
from montsweep.analysis._derived import with_metrics
from montsweep.analysis._explorer import explore
from montsweep.analysis._front import best, pareto, shortlist
from montsweep.analysis._load import load
from montsweep.analysis._paper import save_figure, to_latex
from montsweep.analysis._plots import plot_agreement, plot_front, plot_knob
from montsweep.analysis._report import write_report
from montsweep.analysis._select import select
from montsweep.analysis._study import Study, load_study
from montsweep.analysis._terminal import print_front

__all__ = [
    "Study",
    "best",
    "changes",
    "compare",
    "contests",
    "explore",
    "load",
    "load_study",
    "pareto",
    "plot_agreement",
    "plot_front",
    "plot_knob",
    "print_front",
    "rank_agreement",
    "save_figure",
    "select",
    "shortlist",
    "side_by_side",
    "swept_knobs",
    "to_latex",
    "with_metrics",
    "write_report",
]
