"""The headline points against their targets: python benchmarks/targets.py

Cycles are simulated, cells are Yosys's, and the clock is an estimate, so no figure depends on the machine. It exits
with 1 if a target or a clock is missed.
"""

import sys
import tempfile
from pathlib import Path

from montsweep.backends import load_backend
from montsweep.kernel import load_kernel
from montsweep.model.transfers import BUS_NS

FIGURES = {
    "µs": lambda ours, clock_ns: ours.cycles * clock_ns / 1000,
    "µs with the bus": lambda ours, clock_ns: (ours.cycles * clock_ns + ours.bus_words * BUS_NS["c"]) / 1000,
    "DSPs × cycles": lambda ours, clock_ns: ours.dsp * ours.cycles,
    "LUTs": lambda ours, clock_ns: ours.lut,
    "typical cycles": lambda ours, clock_ns: ours.cycles_typical,
    "cycles": lambda ours, clock_ns: ours.cycles,
}
TARGETS = [
    ("orup", {}, "µs", 0.5),
    ("wide", {}, "DSPs × cycles", 10_000),
    ("rsa_private", {}, "µs with the bus", 700),
    ("p256", {}, "µs", 220),
    ("interleaved", {"radix": 16, "carry_save": True, "clock_ns": 10}, "µs", 1.6),
    # Within 5 of Javeed's Table 4.7.
    ("interleaved", {}, "cycles", 138),
    ("interleaved", {"booth": True}, "cycles", 136),
    ("interleaved", {"radix": 8, "clock_ns": 35}, "cycles", 97),
    ("interleaved", {"radix": 8, "booth": True, "clock_ns": 35}, "cycles", 95),
    # Bellemou's B-233 accelerator, and one faster than the fastest of his Table 2.
    ("binary_ladder", {}, "LUTs", 3395),
    ("binary_ladder", {}, "cycles", 20_637),
    ("binary_ladder", {}, "µs", 150),
    ("binary_ladder", {"fold": 1, "latency": 4}, "cycles", 3000),
    ("binary_ladder", {"fold": 1, "latency": 4}, "µs", 25),
    # Within 5 % of Javeed's Table 5.4.
    ("affine", {"units": 1}, "typical cycles", 353_068),
    ("affine", {}, "typical cycles", 247_296),
]


def meets(kernel, knobs, unit, target):
    point = load_kernel(kernel).point(**knobs)
    with tempfile.TemporaryDirectory() as folder:
        ours = load_backend().measure(point, Path(folder))
    figure = FIGURES[unit](ours, point.clock_ns)
    is_met = figure <= target and ours.period_ns <= point.clock_ns
    print(f"{point.id:32}{figure:9.6g} {unit:16} target {target:<8}{'met' if is_met else 'MISSED'}", flush=True)
    return is_met


if __name__ == "__main__":
    verdicts = [meets(*each) for each in TARGETS]
    sys.exit(not all(verdicts))
