"""Runs firmware on a system's Verilog, cycle by cycle, one job after another."""

import ctypes
import weakref
from collections import Counter
from ctypes import c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from montsweep.check.runner import Values
from montsweep.coupling.profile import Code
from montsweep.coupling.program import Program
from montsweep.coupling.verilog import MEMORY_ADDRESS, TOP
from montsweep.errors import WrongResult
from montsweep.model.design import Hardware
from montsweep.sim.model import model_folder

CYCLE_LIMIT = 100_000_000

_EXITS, _TRAPS, _STRAYS, _RUNS = 2, 4, 5, 6
_SLICE = 100_000
_WRONG_RESULT = 5
_STATUSES = {1: "MONTSWEEP_BAD_INPUT", 3: "MONTSWEEP_WRONG_DESIGN", _WRONG_RESULT: "MONTSWEEP_WRONG_RESULT"}
_CAUSES = {2: "an illegal instruction", 3: "a breakpoint", 4: "a misaligned load", 6: "a misaligned store"}


class _Tally(ctypes.Structure):
    _fields_ = (
        *((name, c_uint64) for name in ("cycles", "calls", "call_cycles", "bus_words", "kernel_cycles")),
        *((name, c_uint64) for name in ("all_cycles", "this_call", "unspent")),
        *((name, c_uint32) for name in ("is_timed", "value", "trapped_at", "pc", "first_pc", "pc_count")),
        ("by_pc", c_void_p),
    )


@dataclass(frozen=True)
class Run:
    """The counts are from the call of the firmware to its return, but for `all_cycles`."""

    results: Values
    cycles: int
    all_cycles: int
    calls: int
    call_cycles: int
    bus_words: int
    shares: dict[str, int]
    """The cycles, by the column of points.csv that each goes to."""
    by_function: Counter[str]
    """Those in which the kernel was idle."""


class Machine:
    """The core is reset for each job, so its caches start empty. The kernel and the memory keep their contents."""

    def __init__(self, system: Hardware, program: Program, cycle_limit: int = CYCLE_LIMIT) -> None:
        harness = Path(__file__).with_suffix(".h").read_text(encoding="utf-8")
        folder = model_folder(system.verilog, TOP, harness, ["w:core.lastStagePc w:core.lastStageIsValid"])
        self._library = library = ctypes.CDLL(str(folder / "model.so"))
        library.create.restype = c_void_p
        self._top, self._program, self._cycle_limit = c_void_p(library.create()), program, cycle_limit
        weakref.finalize(self, library.destroy, self._top)
        self._first_pc = MEMORY_ADDRESS + program.memory.stack
        self._code = Code(program.elf)
        self._move(self._first_pc, program.image, writes=True)

    def _move(self, address: int, data: bytes, writes: bool) -> bytes:
        words = ctypes.create_string_buffer(data, len(data))
        self._library.move(self._top, c_uint32(address), words, len(data) // 4, writes)
        return words.raw

    def run(self, given: Values) -> Run:
        """Raises WrongResult if the program does not come to its end."""
        job, address = self._program.job, self._program.job_address
        data, by_pc = job.pack(given), np.zeros(self._code.words, np.uint32)
        tally, outcome = _Tally(first_pc=self._first_pc, pc_count=len(by_pc), by_pc=by_pc.ctypes.data), _RUNS
        self._move(address, data, writes=True)
        while outcome == _RUNS and tally.all_cycles < self._cycle_limit:
            outcome = self._library.run(self._top, ctypes.byref(tally), c_uint64(tally.all_cycles + _SLICE))
        results = job.results(self._move(address, data, writes=False))
        if outcome == _EXITS and tally.value == _WRONG_RESULT:  # As a Python host says that it has held one back.
            results = dict.fromkeys(results)
        elif outcome != _EXITS or tally.value:
            raise WrongResult(self._fault(outcome, tally))
        moving, waiting = (int(by_pc[where].sum()) for where in (self._code.moving, self._code.waiting))
        shares = {"cycles_kernel": tally.kernel_cycles, "cycles_moving": moving, "cycles_waiting": waiting}
        shares["cycles_software"] = tally.cycles - sum(shares.values())
        counts = tally.cycles, tally.all_cycles, tally.calls, tally.call_cycles, tally.bus_words
        return Run(results, *counts, shares, self._code.by_function(by_pc))

    def _fault(self, outcome: int, tally: _Tally) -> str:
        where = self._code.function_at(tally.trapped_at if outcome == _TRAPS else tally.pc)
        if outcome == _EXITS:
            return f"its turn ended with {_STATUSES.get(tally.value, f'the status {tally.value}')}"
        if outcome == _TRAPS:
            return f"it met {_CAUSES.get(tally.value, f'the trap {tally.value}')} in {where}"
        if outcome == _RUNS:
            return f"it has not ended after {self._cycle_limit:,} cycles, and is in {where}"
        if 0 < MEMORY_ADDRESS - tally.value < 1 << 24:
            return f"its stack of {self._program.memory.stack:,} bytes overflowed in {where}; make large arrays static"
        return f"it reached for the address {tally.value:#x}, where nothing is, in {where}"
