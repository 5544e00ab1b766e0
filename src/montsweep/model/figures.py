"""What a backend measures of a point."""

from msgspec import Struct


class Figures(Struct, kw_only=True):
    """The measured columns of points.csv. What is unknown is None, never 0."""

    calls: int | None = None
    call_cycles: int | None = None
    cycles: int | None = None
    cycles_min: int | None = None
    cycles_source: str | None = None
    ii: int | None = None
    bus_words: int | None = None
    period_ns: float | None = None
    lut: int | None = None
    ff: int | None = None
    dsp: int | None = None
    bram: int | None = None
    area_source: str | None = None
    power_w: float | None = None
    estimate_model: str | None = None
    cases_native: int | None = None
    cases_rtl: int | None = None
    unreached: str | None = None
    interval: int | None = None
    cycles_typical: int | None = None
    constant_time: bool | None = None
    cycles_kernel: int | None = None
    cycles_moving: int | None = None
    cycles_waiting: int | None = None
    cycles_software: int | None = None
    accelerator_lut: int | None = None
    accelerator_ff: int | None = None
    accelerator_dsp: int | None = None
    accelerator_bram: int | None = None
    checked: bool = True
    """False makes the row `unchecked`."""
    message: str = ""
    extra: dict[str, int | float | bool | str | None] = {}
    """Further columns, whose names start with `estimate_` or `tool_`."""
