"""What a kernel must compute: for each operation its reference, its test cases and the operands that it takes.

    host = load_host(source, device, knobs)
    operation("montmul").validate(host, knobs, a, b, n); host.montmul(a, b, n)

Each operation is one module here, found by its name. This package runs on the board too.
"""

import functools
import importlib
import pkgutil
import random
import sys
import traceback
import types
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Protocol, cast

from montsweep.device import Device
from montsweep.errors import BuildError, InputError, SetupError, WrongResult

__all__ = ["Operation", "load_host", "operation", "operation_names"]

CASES_SEED = 1985
"""A sweep and the board's self-test draw the same cases, so their counts can be compared."""

Knobs = Mapping[str, int | float | bool | str]
Host = Any
"""An instance of a kernel's own class: it has a method named after its operation."""


class Operation(Protocol):
    """A module may also have a function `prepare`, `perform`, `is_counted` or `is_typical`, for those below."""

    constant_time: bool
    """Whether every case that is counted must take the same number of cycles, unless a kernel says otherwise."""

    def cases(self, host: Host, knobs: Knobs, rng: random.Random) -> Iterable[tuple[Any, ...]]:
        """The few operands that every device is checked with: edge cases and random ones."""

    def hard_cases(
        self, host: Host, knobs: Knobs, rng: random.Random, constants: Sequence[int]
    ) -> Iterator[tuple[Any, ...]]:
        """More without end, most of them made to upset carries. `constants` are numbers that the code compares with."""

    def reference(self, host: Host, *operands: Any) -> Any:
        """The right answer."""

    def validate(self, host: Host, knobs: Knobs, *operands: Any) -> None:
        """Raises InputError for operands that the kernel cannot take."""


def operation_names() -> list[str]:
    modules = (module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_"))
    return sorted(name for name in modules if hasattr(importlib.import_module(f"{__name__}.{name}"), "constant_time"))


@functools.cache
def operation(name: str) -> Operation:
    if name not in operation_names():
        raise InputError(f"unknown operation {name!r}; choose from {', '.join(operation_names())}")
    return cast(Operation, sys.modules[f"{__name__}.{name}"])


def prepare(name: str, host: Host, *operands: Any) -> None:
    """Does what a host does once for many operations, such as loading a key. It counts towards no figure."""
    if own := getattr(operation(name), "prepare", None):
        own(host, *operands)


def perform(name: str, host: Host, *operands: Any) -> Any:
    """Runs the host's method of the operation's name, unless the operation chooses another for these operands."""
    own = getattr(operation(name), "perform", None)
    return own(host, *operands) if own else getattr(host, name)(*operands)


def is_counted(name: str, *operands: Any) -> bool:
    """Whether a point's figures include this case. The others are only checked."""
    own = getattr(operation(name), "is_counted", None)
    return not own or bool(own(*operands))


def is_typical(name: str, *operands: Any) -> bool:
    """Whether this is a case by which to compare kernels whose cycles depend on their operands."""
    own = getattr(operation(name), "is_typical", None)
    return bool(own and own(*operands))


@contextmanager
def host_faults(file: str = "host.py") -> Iterator[None]:
    """Turns an exception in a Python file of the kernel's into a BuildError with its line."""
    try:
        yield
    except (BuildError, SetupError, WrongResult):
        raise
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        if isinstance(error, SyntaxError):
            lines.append(error.lineno)
        if not lines:
            raise
        raise BuildError(f"{file}:{lines[-1]}: {type(error).__name__}: {error}") from error


def load_module(source: str, file: str) -> types.ModuleType:
    """Runs the text of a Python file of the kernel's."""
    module = sys.modules["montsweep_host"] = types.ModuleType("montsweep_host")  # dataclasses look their module up
    with host_faults(file):
        exec(compile(source, file, "exec"), vars(module))
    return module


def load_host(source: str, device: Device, knobs: Knobs) -> Host:
    """Runs the text of a kernel's host.py, and returns its `Host` for this device."""
    module = load_module(source, "host.py")
    with host_faults():
        if not hasattr(module, "Host"):
            raise BuildError("host.py must define `class Host`, with __init__(self, device, knobs)")
        return module.Host(device, knobs)
