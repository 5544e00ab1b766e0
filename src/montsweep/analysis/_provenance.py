"""The lines that say how figures were measured, and what they leave out."""

import pandas as pd

from montsweep.analysis._contests import clock_models
from montsweep.model.columns import SYSTEM, UNCALIBRATED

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


def host_share(df: pd.DataFrame) -> str:
    """A warning, if any of these points leaves a part of its operation to the host."""
    known = df.reindex(columns=["calls", "cycles_source"])
    if ((known["calls"] > 1) & (known["cycles_source"] != SYSTEM)).any():
        return "Where an operation takes several calls, its latency leaves out what the host computes between them."
    return ""
