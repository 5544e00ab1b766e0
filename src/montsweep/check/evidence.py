"""Leaves what a user needs to understand a failure: its input, a command that replays it, its output and a waveform."""

import contextlib
import shlex
from pathlib import Path

from montsweep.check.failure import Failure
from montsweep.check.judge import NativeJudge
from montsweep.check.runner import Meter, Runner, Values
from montsweep.errors import BuildError, WrongResult
from montsweep.kernel.truth import Vector, write_vectors
from montsweep.model.design import Hardware
from montsweep.operations.stored import to_stored
from montsweep.sim.waveform import Waveform

REPORT, CASE, REPLAY, PRINTED, WAVEFORM = "failure.txt", "case.json", "replay.sh", "printf.txt", "waveform.vcd"
_PRINTED_BYTES = 1 << 20
_STEPS = 1 << 30


def leave_evidence(failure: Failure, hardware: Hardware, folder: Path, closes_timing: bool) -> None:
    """`hardware` is that of the failure's point. With `closes_timing`, synthesis has had a part in it."""
    folder = folder.absolute()
    leave_case(failure, folder, closes_timing and failure.culprit == "the hardware")
    printed = _printed(failure)
    (folder / PRINTED).write_bytes(printed)
    with Waveform(hardware, folder / WAVEFORM, failure.point.clock_ns) as device, contextlib.suppress(WrongResult):
        runner = Runner(failure.point, Meter(device, hardware.interface.parameters))
        for case in failure.cases:
            runner.run(case.given)
    with (folder / REPORT).open("a", encoding="utf-8") as report:
        report.write(f"Printed:  {folder / PRINTED}" + " (the kernel printed nothing)" * (not printed))
        report.write(f"\nWaveform: {folder / WAVEFORM}\n")


def leave_case(failure: Failure, folder: Path, closes_timing: bool = False) -> None:
    """Only the input, the command that replays it, and the report."""
    folder.mkdir(parents=True, exist_ok=True)
    vectors = [Vector(_stored(case.given), _stored(case.expect)) for case in failure.cases]
    (folder / CASE).write_text(write_vectors(vectors), encoding="utf-8")
    command = _replay_command(failure, folder.absolute()) + " --close-timing" * closes_timing
    (folder / REPLAY).write_text(f"#!/bin/sh\n{command}\n", encoding="utf-8")
    (folder / REPLAY).chmod(0o755)
    (folder / REPORT).write_text(f"{failure.in_full()}\n\nReplay:   {command}\n", encoding="utf-8")


def _stored(values: Values) -> Values:
    return {name: to_stored(value) for name, value in values.items()}


def _replay_command(failure: Failure, folder: Path) -> str:
    kernel = failure.point.kernel
    knobs = {name: value for name, value in failure.point.knobs.items() if value != kernel.knobs[name].default}
    settings = [f"{name}={str(value).lower()}" for name, value in knobs.items()]
    return shlex.join(["montsweep", "check", kernel.folder, *settings, "--vectors", str(folder / CASE)])


def _printed(failure: Failure) -> bytes:
    """Kernels often print only where __SYNTHESIS__ is not defined, as in Vitis's C simulation."""
    is_hidden = any("__SYNTHESIS__" in text for text in failure.point.kernel.files.values())
    try:
        judge = NativeJudge(failure.point, strict=False, step_limit=_STEPS, synthesis=not is_hidden)
    except BuildError:  # That code needs more than printf, such as std::cout.
        judge = NativeJudge(failure.point, strict=False, step_limit=_STEPS)
    judge.device.fast.keep_printed(_PRINTED_BYTES)
    with contextlib.suppress(Failure):
        for case in failure.cases:
            judge.run(case)
    return judge.device.fast.printed()
