"""Figures that follow from the measured ones."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from montsweep.analysis._columns import BUS_TIME, OPEN_NAMES, column_of, knobs
from montsweep.errors import InputError
from montsweep.model.columns import SYSTEM, spare
from montsweep.model.transfers import BUS_NS
from montsweep.operations.sizes import JOB_KNOBS, WORD_BITS, word_products

_DSP_BITS = (17, 24)  # the unsigned product that one DSP48E1 holds
# An xc7z020 has 53,200 LUTs, 220 DSPs and 280 block RAMs. Equal shares of it are equal areas.
_LUTS_EACH = {"lut": 1, "dsp": 242, "bram": 190}


def with_metrics(df: pd.DataFrame, *, bus_ns: float | None = None) -> pd.DataFrame:
    """Adds the derived figures, empty where they do not apply. docs/reference/analysis.md defines them.

    `bus_ns` is the time of a bus word in `system_us`: by default that of the last call, or else 165.
    """
    if bus_ns is not None and not 0 <= bus_ns < math.inf:
        raise InputError(f"bus_ns={bus_ns} is not a time of 0 or more.")
    word_ns = _numbers(df, BUS_TIME).fillna(BUS_NS["c"]) if bus_ns is None else bus_ns
    latency_us, cycles, bus_words = (_numbers(df, name) for name in ("latency_us", "cycles", "bus_words"))
    cycles = cycles.where(cycles > 0)
    alone = df.reindex(columns=["cycles_source"])["cycles_source"] != SYSTEM  # A system's cycles count its bus.
    # The calls of a dataflow kernel overlap.
    overlap = (cycles / _numbers(df, column_of(df, "interval"))).where(alone & (_numbers(df, "calls") == 1))
    area = sum(_numbers(df, name) * luts for name, luts in _LUTS_EACH.items() if name in df or name == "lut")
    figures = {
        "system_us": latency_us + (bus_words * word_ns / 1000).where(alone, 0),
        "throughput": 1e6 / latency_us.where(latency_us > 0) * overlap.where(overlap.between(1, math.inf, "left"), 1),
        "area": area,
        "area_us": area * latency_us,
        "lut_us": _numbers(df, "lut") * latency_us,
        "words_per_cycle": bus_words / cycles,
        "multiplier_utilisation": _products_per_multiplier(df) / cycles,
        BUS_TIME: word_ns,
    }
    taken = set(knobs(df)) & set(OPEN_NAMES)
    return df.assign(**{spare(name) if name in taken else name: values for name, values in figures.items()})


def having(df: pd.DataFrame, columns: Iterable[str]) -> pd.DataFrame:
    """The table, with the derived figures if it lacks one of `columns`."""
    return df if all(column in df for column in columns) else with_metrics(df)


def _numbers(df: pd.DataFrame, column: str) -> "pd.Series[float]":
    return pd.Series(pd.to_numeric(df.reindex(columns=[column])[column], errors="coerce"), dtype=float)


def _products_per_multiplier(df: pd.DataFrame) -> "pd.Series[float]":
    """The word products that the operation needs, over the word multipliers that the design's DSPs make."""
    sizes = pd.DataFrame({name: _numbers(df, name) for name in (WORD_BITS, *JOB_KNOBS)})
    operations = df.reindex(columns=["operation"])["operation"]
    needed = np.array(list(map(word_products, operations, sizes.to_dict("records"))), float)
    dsps_each = np.prod([np.ceil(sizes[WORD_BITS] / bits) for bits in _DSP_BITS], axis=0)
    dsps = _numbers(df, "dsp")
    products: pd.Series[float] = needed * dsps_each / dsps.where(dsps > 0)
    return products
