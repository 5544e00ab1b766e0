"""Chooses what checks a point in AMD's simulations: the kernel's own test bench, one written for it, or none."""

import itertools
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field

from montsweep.amd.vitis.bench import BENCH, VECTORS, bench_files
from montsweep.amd.vitis.directives import interface_modes
from montsweep.amd.vitis.source import read_source
from montsweep.check import check, record
from montsweep.cxx.device import NativeDevice
from montsweep.cxx.signature import signature
from montsweep.errors import BuildError
from montsweep.kernel import Point
from montsweep.kernel.bench import Bench
from montsweep.kernel.outline import outline

_DATA, _ABOVE = "data", "data-above"
_RUN_FOLDERS = ("csim/build", "sim/wrapc", "sim/wrapc_pc")
"""Where the tools run a bench, from the solution's folder."""
_SEQUENTIAL = ("m_axi", "axis", "ap_fifo", "ap_bus")


@dataclass(frozen=True)
class BenchPlan:
    files: dict[str, str | bytes] = field(default_factory=dict)
    """What it adds to the point's folder."""
    texts: dict[str, str] = field(default_factory=dict)
    """What it adds to the point's sources."""
    sources: tuple[str, ...] = ()
    flags: dict[str, tuple[str, ...]] = field(default_factory=dict)
    data: tuple[str, ...] = ()
    """The files and folders that the tool is to put beside it."""
    above: dict[str, str] = field(default_factory=dict)
    """The files that it reaches by a path that starts with `..`, by that path."""
    arguments: tuple[str, ...] = ()
    calls: list[int] = field(default_factory=list)
    """How many of its calls make up each operation. Empty if each call is one."""
    uncounted: list[int] = field(default_factory=list)
    """The places in `calls` that the figures leave out."""
    bus_words: int | None = None
    why_none: str = ""

    def copies(self, solution: str) -> Iterator[tuple[str, str]]:
        """Each file of `above`, with each place where the bench looks for it."""
        for name, file in self.above.items():
            for target in dict.fromkeys(posixpath.normpath(f"{solution}/{each}/{name}") for each in _RUN_FOLDERS):
                if target.startswith("../"):
                    raise BuildError(
                        f"the test bench opens {name}, above the point's folder; pass it with add_files -tb"
                    )
                yield file, target


def choose_bench(point: Point, operations: int | None) -> BenchPlan:
    """Raises WrongResult if the C++ is wrong in the cases for a written bench, before any licence is spent on it."""
    is_plain = point.kernel.operation == "call"
    if is_plain and (own := point.bench()):
        return _own(own)
    try:
        _require_sized(point)
        source, device = read_source(point.design()), NativeDevice(point.design())
        source.require_declared()
    except BuildError as error:
        if not is_plain:
            raise
        reason = str(error).splitlines()[0]
        return BenchPlan(why_none=f"it has no test bench, and none can be written for it: {reason}")
    bus_words = check(point, device, device.parameters).bus_words
    recorded = record(point, operations)
    files = bench_files(point.kernel.top, source, device.parameters, list(itertools.chain(*recorded)))
    calls = [len(each) for each in recorded]
    uncounted = [at for at, each in enumerate(recorded) if not all(call.counted for call in each)]
    return BenchPlan(
        dict(files), sources=(BENCH,), data=(VECTORS,), calls=calls, uncounted=uncounted, bus_words=bus_words
    )


def _own(bench: Bench) -> BenchPlan:
    outside = [name for name in bench.data if name.startswith("../")]
    above = {name: f"{_ABOVE}/{number}-{posixpath.basename(name)}" for number, name in enumerate(outside, 1)}
    return BenchPlan(
        files={above.get(name, f"{_DATA}/{name}"): content for name, content in bench.data.items()},
        texts=bench.files,
        sources=bench.sources,
        flags=bench.flags,
        data=tuple(dict.fromkeys(f"{_DATA}/{name.partition('/')[0]}" for name in bench.data if name not in above)),
        above=above,
        arguments=bench.arguments,
    )


def _require_sized(point: Point) -> None:
    """A pointer on such a port stands for many elements, and a bench that gave it one would prove nothing."""
    design = point.design()
    modes = interface_modes(outline(design.files), design.directives)
    is_kernel_flow = point.kernel.project and point.kernel.project.flow_target == "vitis"  # Where m_axi is the default.
    pointers = read_source(design).pointers
    for each in signature(design):
        is_sequential = is_kernel_flow or any((each.name, mode) in modes for mode in _SEQUENTIAL)
        if each.name in pointers and not each.shape and is_sequential:
            raise BuildError(f"the length of {each.name} is not known; declare it as an array, as in {each.name}[64]")
