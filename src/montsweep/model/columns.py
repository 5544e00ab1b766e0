"""The columns of points.csv. docs/reference/results.md says what each means."""

from collections.abc import Collection, Iterable

STATUSES = ("ok", "unchecked", "infeasible", "wrong", "failed", "timeout")
MEASURED = ("ok", "unchecked")
"""The statuses whose rows carry figures."""
FAULTS = ("wrong", "failed", "timeout")

COLUMNS: dict[str, type] = {
    "point": str,
    "kernel": str,
    # The knobs come here.
    "backend": str,
    "tool_version": str,
    "part": str,
    "status": str,
    "message": str,
    "operation": str,
    "calls": int,
    "call_cycles": int,
    "cycles": int,
    "cycles_min": int,
    "cycles_source": str,
    "ii": int,
    "bus_words": int,
    "period_ns": float,
    "timing_met": bool,
    "latency_us": float,
    "lut": int,
    "ff": int,
    "dsp": int,
    "bram": int,
    "fits": bool,
    "area_source": str,
    "power_w": float,
    "energy_uj": float,
    "fingerprint": str,
}

DERIVED: dict[str, type] = {"run": str, "lut_us": float, "words_per_cycle": float, "multiplier_utilisation": float}
"""Columns that the analysis adds."""

EXTRA_PREFIXES = ("estimate_", "tool_", "board_")
"""Further columns start with one of these: figures from before routing, a tool's settings, timings from a board."""


CLOCK_MODEL = "estimate_model"
"""The column that says which of our models estimated `period_ns`. Where Yosys's rows lack it, UNCALIBRATED did."""
CALIBRATED, UNCALIBRATED = "calibrated", "uncalibrated"

SYSTEM = "system-simulation"
"""The `cycles_source` of a point with a processor. Its cycles are a program's, and its area is the whole system's."""
_TIME_SHARES = ("cycles_kernel", "cycles_moving", "cycles_waiting", "cycles_software")
OF_SYSTEMS = (*_TIME_SHARES, "accelerator_lut", "accelerator_ff", "accelerator_dsp", "accelerator_bram")
"""Only a table with such points has these."""

ADDED = ("cases_native", "cases_rtl", "unreached", "interval", "cycles_typical", "constant_time", *OF_SYSTEMS)
"""Fields of Figures that the first tables lacked, and whose names a knob may therefore have.

Such a knob keeps its name, and the figure goes by its `spare` one. A table without CLOCK_MODEL has none of them.
"""


def spare(name: str) -> str:
    """A name for one of ADDED that no knob can have."""
    return f"tool_{name}"


def added_columns(columns: Collection[str]) -> list[str]:
    """Those of ADDED that, in a table with these columns, are figures and not knobs."""
    return [name for name in ADDED if name in columns and CLOCK_MODEL in columns and spare(name) not in columns]


def knob_columns(columns: Iterable[str]) -> list[str]:
    """Those of a table's columns that are knobs."""
    columns = list(columns)
    figures = (*COLUMNS, *DERIVED, *added_columns(columns))
    return [name for name in columns if name not in figures and not name.startswith(EXTRA_PREFIXES)]
