"""Runs generated Verilog cycle by cycle, among RAMs, registers, FIFOs and memories that have only its ports.

device = Simulation(hardware); device.write("x", [1, 2, 3]); cycles = device.call(y=5); t = device.read("t")
"""

import ctypes
import math
import weakref
from collections.abc import Sequence
from ctypes import c_char_p, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from montsweep import ports
from montsweep.errors import BuildError, WrongResult
from montsweep.model.arguments import StoredArguments
from montsweep.model.design import Hardware
from montsweep.model.interface import Argument
from montsweep.ports.rig import HEADER, Rig
from montsweep.sim.model import build_model
from montsweep.sim.translate import member

_CONTROL = {"reset": "ap_rst", "start": "ap_start", "done": "ap_done", "ready": "ap_ready"}
_RUNNING, _DONE = 0, 1
_SLICE = 100_000
"""The cycles after which a call comes back to Python, so that Ctrl-C is seen."""
_OVERLAPPED_CALLS = 5
STALLED_CYCLES = 1_000_000
"""Calls are repeated with random stalls until they come to this many cycles."""


def _fields(kind: type, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class _Port(ctypes.Structure):
    _fields_ = (("words", c_void_p), ("width", c_size_t))


class _Bench(ctypes.Structure):
    _fields_ = (
        ("cycles", c_uint64),
        *_fields(c_char_p, "fault culprit"),
        ("at", c_uint64),
        *_fields(c_uint32, "noise stalls"),
        *_fields(c_void_p, "reset start done ready proceed parts top on_cycle"),
        *_fields(c_uint32, "still was_done staller"),
    )


def _widths(hardware: Hardware) -> dict[str, int]:
    """The ports to wire up. Vitis gives a function with no registers no reset."""
    widths = {name: 1 for name in _CONTROL.values() if any(name in text for text in hardware.verilog.values())}
    widths |= {"ap_continue": 1} if hardware.interface.chained else {}
    return widths | {x.name: x.width for argument in hardware.interface.arguments for x in ports.signals(argument)}


def _harness(hardware: Hardware, names: Sequence[str]) -> str:
    arguments = hardware.interface.arguments
    used = {kind: each for kind, each in enumerate(ports.PROTOCOLS) if any(any(each.signals(x)) for x in arguments)}
    return "\n".join(
        [
            HEADER,
            *(protocol.HEADER for protocol in used.values()),
            Path(__file__).with_name("bench.h").read_text(encoding="utf-8"),
            "static void list_ports(Top &top, Port *ports) {",
            *(f"  *ports++ = port(top.{member(name)});" for name in names),
            "}\nstatic Part *new_part(int kind, const size_t *rows, size_t count, size_t fields) {",
            *(f"  if (kind == {kind}) return filled<{each.PART}>(rows, count, fields);" for kind, each in used.items()),
            "  return nullptr;\n}\n",
        ]
    )


class Simulation(StoredArguments):
    """A `Device` over Verilog. A call's cycles run from the edge that sees ap_start to the edge that sees ap_done.

    A breach of the protocol, or a call of more than `cycle_limit` cycles, raises WrongResult and resets the module.
    `exposed` is empty, or all of `inner_signals`, which then count as ports.

    Cycles are counted with no handshake ever kept waiting. A second copy of the module, whose handshakes all wait at
    random, is given the same calls and must give the same results. That copy is made with `stalls`.
    """

    def __init__(
        self, hardware: Hardware, cycle_limit: int = 10**9, exposed: Sequence[str] = (), *, stalls: bool = False
    ) -> None:
        super().__init__(hardware.interface.parameters)
        self._cycle_limit = cycle_limit
        widths = _widths(hardware)
        self._monitors, self._interface, self._overlaps = hardware.monitors, hardware.interface, hardware.overlaps
        self._examples: dict[int, StoredArguments] = {}
        """If calls can overlap: for each length of call, the arguments of the first that took so long."""
        names = list(dict.fromkeys([*widths, *hardware.monitors, *exposed]))
        harness = _harness(hardware, names)
        self._library = build_model(hardware.monitored, hardware.interface.module, harness, bool(exposed))
        self._bench, found = _Bench(stalls=stalls), (_Port * len(names))()
        self._pointer = ctypes.pointer(self._bench)
        self._library.create(self._pointer, found)
        weakref.finalize(self, self._library.destroy, self._pointer)
        self._ports = dict(zip(names, found, strict=True))
        for name, width in widths.items():
            if self._ports[name].width != width:
                raise BuildError(f"the port {name} has {self._ports[name].width} bits, and its interface says {width}")
        self._rig = Rig(self, {name: self._ports[name].words for name in widths})
        for field, name in _CONTROL.items():
            setattr(self._bench, field, self._rig.pin(name) if name in widths else self._rig.words(1))
        self._bench.proceed = self._rig.pin("ap_continue" if hardware.interface.chained else None)
        for argument in reversed(hardware.interface.arguments):
            self._connect(argument)
        self._library.reset(self._pointer)
        self._stalled, self._stalled_cycles = None, 0
        if hardware.interface.has_handshakes and not stalls:
            self._stalled = Simulation(hardware, 1000 * STALLED_CYCLES, exposed, stalls=True)

    def _connect(self, argument: Argument) -> None:
        name = c_size_t(self._rig.keep(ctypes.create_string_buffer(argument.parameter.name.encode())))
        for kind, protocol in enumerate(ports.PROTOCOLS):
            if rows := list(protocol.bench(argument, self._rig)):
                table = c_size_t(self._rig.table([field for row in rows for field in row]))
                self._library.add_part(self._pointer, name, kind, table, c_size_t(len(rows)), c_size_t(len(rows[0])))

    def call(self, /, **scalars: int) -> int:
        for name, value in scalars.items():
            self.write(name, [value])
        if not self._overlaps:
            return self._checked_call()
        given = StoredArguments(self._interface.parameters)
        given.copy_arguments(self)
        self._examples.setdefault(cycles := self._checked_call(), given)
        return cycles

    def interval(self, call_cycles: int) -> int | None:
        """The cycles between calls that follow without a pause, each like an earlier one that took `call_cycles`.

        None if they cannot be repeated so. It may change the arguments and the static variables.
        """
        if not self._overlaps or call_cycles not in self._examples:
            return call_cycles or None
        if any(each.fifos and not each.parameter.stream for each in self._interface.arguments):
            return None
        self.copy_arguments(self._examples[call_cycles])
        for words in (words for streams in self._streams.values() for words in streams):
            words *= _OVERLAPPED_CALLS
        for prepare in self._rig.before_call:
            prepare()
        ends, until = (c_uint64 * _OVERLAPPED_CALLS)(), c_uint64(2 * _OVERLAPPED_CALLS * call_cycles)
        ended = self._library.run_overlapped(self._pointer, _OVERLAPPED_CALLS, until, ends)
        self._library.reset(self._pointer)
        return math.ceil((ends[-1] - ends[-3]) / 2) if ended == _OVERLAPPED_CALLS else None

    def _checked_call(self) -> int:
        if not self._stalled:
            return self._run()
        stalled, self._stalled = self._stalled, None  # After a fault, or a call that it misses, its state is stale.
        stalled.copy_arguments(self)
        cycles = self._run()
        self._stalled_cycles += cycles
        if self._stalled_cycles <= STALLED_CYCLES:
            self._repeat(stalled, cycles)
            self._stalled = stalled
        return cycles

    def _repeat(self, stalled: "Simulation", cycles: int) -> None:
        stalled._cycle_limit = 100 * cycles + 10_000
        try:
            stalled._run()
        except WrongResult as fault:
            raise WrongResult(f"when its handshakes are kept waiting, {fault}") from None
        if name := stalled.first_difference(self):
            raise WrongResult(f"when its handshakes are kept waiting, the hardware gives another {name}")

    def _found_by_monitors(self) -> str:
        values = {name: c_uint32.from_address(self._ports[name].words).value for name in self._monitors}
        return "; ".join(self._monitors[name].replace("{}", str(value)) for name, value in values.items() if value)

    def _run(self) -> int:
        bench, outcome = self._bench, _RUNNING
        bench.cycles = 0
        for prepare in self._rig.before_call:
            prepare()
        while outcome == _RUNNING and bench.cycles < self._cycle_limit:
            outcome = self._library.run(self._pointer, c_uint64(min(bench.cycles + _SLICE, self._cycle_limit)))
        if found := self._found_by_monitors():
            self._library.reset(self._pointer)
            raise WrongResult(found)
        if outcome == _DONE:
            for collect in self._rig.after_call:
                collect()
            return int(bench.cycles)
        message = f"the hardware hangs: no ap_done in {self._cycle_limit:,} cycles"
        if outcome != _RUNNING:
            message = bench.fault.decode().format(name=(bench.culprit or b"").decode(), at=bench.at)
        self._library.reset(self._pointer)
        raise WrongResult(message)
