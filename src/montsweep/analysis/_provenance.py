"""The lines that say how figures were measured, and what they leave out."""

from collections.abc import Collection

import pandas as pd

from montsweep.analysis._columns import BUS_TIME, column_of
from montsweep.analysis._contests import clock_models
from montsweep.model.columns import SYSTEM, UNCALIBRATED
from montsweep.model.transfers import BUS_NS

_AREA_SOURCES = {"yosys": "synthesised by Yosys", "hls-estimate": "estimated by HLS", "vivado": "from Vivado"}


def provenance(df: pd.DataFrame) -> str:
    """Says how the figures of these points were measured."""

    def values(column: str) -> list[str]:
        return sorted(df[column].dropna().unique()) if column in df else []

    sources = values("area_source")
    estimated = "estimated, uncalibrated" if (clock_models(df) == UNCALIBRATED).any() else "estimated"
    parts = {
        "Backend: {}": values("backend"),
        "Cycles: {}": values("cycles_source"),
        "Area: {}": [_AREA_SOURCES.get(source, source) for source in sources],
        "Clock: {}": sorted({"from Vivado" if source == "vivado" else estimated for source in sources}),
        "Part: {}": values("part"),
        "Self-test: {}": values("board_source"),
    }
    return "  ·  ".join(form.format(", ".join(found)) for form, found in parts.items() if found)


def caveats(df: pd.DataFrame, shown: Collection[str]) -> str:
    """What a reader must know who sees the columns `shown` of these points."""
    known = df.reindex(columns=["calls", "cycles_source", BUS_TIME])
    alone = known[known["cycles_source"] != SYSTEM]
    sentences = []
    if (alone["calls"] > 1).any():
        sentences.append("Latency leaves out what the host computes between calls.")
    if len(alone) and column_of(df, "system_us") in shown:
        sentences.append(f"The bus is estimated, at {alone[BUS_TIME].fillna(BUS_NS['c']).max():g} ns a word.")
    return " ".join(sentences)
