"""Says how a function was scheduled, and what limits its II and its clock."""

from collections import Counter

from montsweep.fabric.delays import CLOCK_LOSS
from montsweep.hls.bind.dsps import Dsp
from montsweep.hls.blocks import Block, Nest, Op, main_part, routines_of
from montsweep.hls.dependences import place_of
from montsweep.hls.ir import Call, Function
from montsweep.hls.operators import operator_of
from montsweep.hls.schedule.problem import Schedule, Schedules
from montsweep.hls.schedule.timing import Timing
from montsweep.hls.verilog.module import title

_USUAL_TRIPS = 64  # Stands in for a run-time bound when loops are ranked.
_LISTED = 8


def main_loop(sequence: list[Block | Nest], schedules: Schedules) -> Schedule | None:
    """The body of the innermost loop in which a call spends the longest."""

    def innermost(sequence: list[Block | Nest], entries: int) -> list[tuple[int, Schedule]]:
        if isinstance(only := sequence[0], Block) and len(sequence) == 1:
            return [(entries * schedules[only].ii, schedules[only])] if only.loop else []
        found = []
        for nest in (each for each in sequence if isinstance(each, Nest)):
            if isinstance(nest.loop, Call):
                found += innermost(routines[nest.loop.label], entries)
            else:
                found += innermost(nest.body, entries * (nest.loop.trips or _USUAL_TRIPS))
        return found

    routines = routines_of(sequence)
    return max(innermost(main_part(sequence), 1), key=lambda each: each[0], default=(0, None))[1]


def _describe(op: Op) -> str | None:
    if op.access:
        verb = "read" if op.kind == "load" else "write"
        return f"{verb} {place_of(op).bank.name}"
    if op.result and op.result.op != "not":
        return f"{operator_of(op.result).verb or op.result.op} ({op.result.width} bit{'s' * (op.result.width > 1)})"
    return f"next {op.carried.current.name or 'value'}" if op.kind == "update" and op.carried else None


def _steps(schedule: Schedule, timing: Timing) -> list[str]:
    costs = timing.costs(schedule)
    steps: list[list[Op]] = [[] for _ in range(schedule.depth)]
    for op, slot in schedule.slots.items():
        steps[slot.step].append(op)
    lines = []
    for step, ops in enumerate(steps):
        counts = Counter(filter(None, map(_describe, ops)))
        work = [text if count == 1 else f"{count} × {text}" for text, count in counts.items()]
        listed = ", ".join(work if len(work) <= _LISTED else [*work[:_LISTED], "…"])
        period_ns = max((costs[op].period_ps + CLOCK_LOSS for op in ops), default=0) / 1000
        lines.append(f"  step {step:<3} {period_ns:5.1f} ns  {listed}".rstrip())
    return lines


def _limits(schedules: Schedules, main: Schedule | None) -> list[str]:
    lines = []
    for block, schedule in schedules.items():
        if (loop := block.loop) and block.pipelined:
            reason = f": {schedule.limits[0]}" if schedule.limits else ", as asked"
            lines.append(f"{loop.where}: loop {loop.label} has II={schedule.ii}{reason}.")
            lines += [f"  This holds it there too: {each}." for each in schedule.limits[1 : _LISTED + 1]]
    if main and (loop := main.block.loop) and not loop.ii:
        reason = "it is not pipelined, so iterations do not overlap"
        lines.append(f"{loop.where}: loop {loop.label} has II={main.ii}: {reason}.")
    return lines


def _dsps(dsps: list[Dsp]) -> list[str]:
    def describe(dsp: Dsp) -> str:
        parts = [f"with {', '.join(sorted(dsp.registers)) or 'no register'}"]
        if dsp.before:
            parts.append("on the cascade")
        if len(dsp.uses) > 1:
            parts.append(f"shared by {len(dsp.uses)} products")
        return "; ".join(parts)

    counts = Counter(map(describe, dsps))
    return ["", "DSP blocks:", *(f"  {count} {text}" for text, count in counts.items())] if dsps else []


def explain(function: Function, schedules: Schedules, main: Schedule | None, timing: Timing, dsps: list[Dsp]) -> str:
    lines = [*_limits(schedules, main), *dict.fromkeys(function.notes)]
    lines += ["", "Schedule, with the delay that the compiler planned for each step:"]
    for block, schedule in schedules.items():
        trips = f", up to {block.loop.trips} iterations" if block.loop and block.loop.trips else ""
        lines += [f"{title(schedule)}{trips}", *_steps(schedule, timing)]
    return "\n".join([*lines, *_dsps(dsps)]).strip() + "\n"
