"""The system view: a design's latency with the bus, and what that gains for RSA-2048 over the ARM alone."""

import json
import math
from pathlib import Path

import numpy as np
import pandas as pd

from montsweep.errors import InputError
from montsweep.model.columns import SYSTEM
from montsweep.model.transfers import BUS_NS

ARM_PRODUCT_US = 25.0
"""A 1024-bit Montgomery product on the ARM alone, scaled from published OpenSSL timings."""

WORKLOAD = json.loads(Path(__file__).with_name("rsa_workload.json").read_text(encoding="utf-8"))
_PRIME_BITS = 1024


def system_view(
    df: pd.DataFrame,
    bus_ns: float = BUS_NS["c"],
    *,
    arm_product_us: float = ARM_PRODUCT_US,
    loop_share: float | None = None,
) -> pd.DataFrame:
    """Adds these estimates to a table of points, empty where they do not apply:

    - `bus_us` and `system_us`: one operation's transfers, and those plus `latency_us`. A point with a processor has
      its transfers in its latency, so they add nothing.
    - `arm_us` and `loses_to_arm`: the ARM's time for the same operation, and whether that is less.
    - `rsa_private_ms`: fabric and bus for both halves of an RSA-2048 private operation.
    - `keygen_gain` and `decrypt_gain`: how many times faster RSA-2048 gets, with what stays on the ARM.

    `loop_share` replaces the measured share of mbedTLS's time in its multiply-accumulate loop.
    """
    if not (0 <= bus_ns < math.inf and 0 < arm_product_us < math.inf):
        raise InputError("the bus's time must be 0 or more, and the ARM's above 0")
    if loop_share is not None and not 0 < loop_share <= 1:
        raise InputError(f"the loop's share is above 0 and at most 1, not {loop_share:g}")
    given = df.reindex(columns=["latency_us", "bus_words", "operand_bits"]).apply(pd.to_numeric, errors="coerce")
    operation = df.reindex(columns=["operation"])["operation"]
    is_product, is_power = operation.isin(["montmul", "modmul"]), operation.isin(["modexp"])
    is_private = operation.isin(["rsa_private"])
    counts_its_bus = df.reindex(columns=["cycles_source"])["cycles_source"].isin([SYSTEM])
    bus_us = (given["bus_words"] * bus_ns / 1000).mask(counts_its_bus, 0)
    system_us = given["latency_us"] + bus_us

    size, decrypt = given["operand_bits"] / _PRIME_BITS / (1 + is_private), WORKLOAD["decrypt"]
    products = size * decrypt["products"] / np.where(is_private, 1, decrypt["exponentiations"])
    arm_us = arm_product_us * size**2 * products.where(~is_product, 1)
    arm_us = arm_us.where((is_product | is_power | is_private) & system_us.notna())

    gains, offloaded_us = {}, {}
    for job in ("keygen", "decrypt"):
        work = WORKLOAD[job]
        share = loop_share or work["loop_share"]
        alone_us = work["products"] * arm_product_us / share
        # Amdahl's law. A product kernel takes over the loop, and the others all of each exponentiation.
        staying_us = alone_us * (1 - np.where(is_product, share, max(share, work["exponentiation_share"])))
        counts = work["products"], work["exponentiations"], 1 if job == "decrypt" else np.nan
        count = np.select([is_product, is_power, is_private], counts, np.nan)
        offloaded_us[job] = (count * system_us).where(size >= 1)
        gains[f"{job}_gain"] = alone_us / (staying_us + offloaded_us[job])
    return df.assign(
        bus_us=bus_us,
        system_us=system_us,
        arm_us=arm_us,
        loses_to_arm=(system_us > arm_us).astype("boolean").where(arm_us.notna()),
        rsa_private_ms=offloaded_us["decrypt"] / 1000,
        **gains,
    )
