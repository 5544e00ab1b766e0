"""An overlay as arithmetic on Python integers."""

from __future__ import annotations

import atexit
import contextlib
import functools
import numbers
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from montsweep.board import _layout as layout
from montsweep.board import _zynq as zynq
from montsweep.board._batch import BatchDevice
from montsweep.board._manifest import HOST, Manifest, read_manifests
from montsweep.errors import InputError
from montsweep.operations import load_host, operation, operation_names, perform
from montsweep.operations.arithmetic import Arithmetic

TIMEOUT_S, SIMULATED_TIMEOUT_S = 10.0, 600.0
_SECRET_OPERATIONS = ("modexp", "rsa_private", "scalar_mul")
_NO_KEY = 0, 3, 3, 5, 3
"""x, d, p, q and e. An operation with this key writes over all that the last key left."""


def load(
    folder: str | os.PathLike[str], simulate: bool = False, *, timeout_s: float | None = None, device: Any = None
) -> Accelerator:
    """Programs the board with an overlay folder, or with `simulate` a new simulated board.

    It returns the overlay's first kernel, whose `kernels` has any others.
    `timeout_s` limits each call of the kernel. `device` is the `pynq.Device` to use in place of the active one.
    """
    folder = Path(folder).expanduser()
    manifests = read_manifests(folder)
    if timeout_s is None:
        timeout_s = SIMULATED_TIMEOUT_S if simulate else TIMEOUT_S
    if not 0 < timeout_s < float("inf"):
        raise InputError(f"timeout_s must be a time above 0, not {timeout_s}")
    hosts = [_host_source(each.files_in(folder), each) for each in manifests]
    if simulate:
        try:
            from montsweep.overlay._simulated import simulated_fabric
        except ImportError as error:
            raise InputError(f"the simulated board needs a full installation, on a PC ({error})") from error
        fabric = simulated_fabric(folder, manifests)
    else:
        fabric = zynq.download(folder, manifests, device)
    with fabric.turns:
        loaded = [
            Accelerator(fabric.from_byte(x.offset), x, host, timeout_s)
            for x, host in zip(manifests, hosts, strict=True)
        ]
    kernels = {name: each for acc in loaded for name, each in acc.kernels.items()}
    for each in loaded:
        each.kernels, each._neighbours = kernels, loaded
    return loaded[0]


def _host_source(folder: Path, manifest: Manifest) -> str | None:
    if manifest.operation == "call":
        return None
    operation(manifest.operation)
    if not (folder / HOST).is_file():
        raise InputError(f"{folder / HOST} is missing: copy the whole overlay folder")
    return (folder / HOST).read_text(encoding="utf-8-sig")


def kernel_for(acc: Accelerator, name: str, *operands: Any) -> Accelerator:
    """`acc`, unless only another of its overlay's kernels has that operation and takes those operands."""
    others = [each for each in getattr(acc, "kernels", {}).values() if each is not acc and name in each._operations]
    if not others:
        return acc
    able: list[Accelerator] = [*[acc] * (name in acc._operations), *others]
    for each in able:
        with contextlib.suppress(InputError):
            each._validate(name, *operands)
            return each
    return able[0]


def refuse_leaky(acc: Accelerator | None) -> None:
    """Raises InputError if a secret must not go to this accelerator."""
    if acc is not None and getattr(acc, "constant_time", None) is False:
        raise InputError(f"{acc.point} is not constant-time, and its time would give a secret away; it may only verify")


def _plain(operand: Any) -> Any:
    """With Python's integers for numpy's, whose arithmetic overflows or turns to floats."""
    if isinstance(operand, tuple | list):
        return tuple(map(_plain, operand))
    return int(operand) if isinstance(operand, numbers.Integral) else operand


class Accelerator(BatchDevice, Arithmetic):
    """A loaded overlay. It has the kernel's operation as a method, and whatever can be built from that operation.

    `write`, `call` and `read` reach the C function's arguments directly. Threads and processes take turns at it.
    An operation that it lacks goes to another kernel of the overlay, if one has it.
    """

    def __init__(self, fabric: zynq.Fabric, manifest: Manifest, host_source: str | None, timeout_s: float) -> None:
        self.point, self.operation, self.knobs = manifest.point, manifest.operation, manifest.knobs
        self.constant_time = manifest.constant_time
        self.kernels = {manifest.name or manifest.point.partition("-")[0]: self}
        """All the overlay's, by name."""
        self._host_source, self._is_in_operation, self._has_given_a_key = host_source, False, False
        with fabric.turns:
            self.clock_ns = zynq.set_clock(fabric.slcr, manifest.board, manifest.clock_ns)
            """The true period of the fabric's clock."""
            super().__init__(fabric, manifest, timeout_s)
            self.host: Any = load_host(host_source, self, self.knobs) if host_source else None
        self.R: int | None = getattr(self.host, "R", None)
        self._operations = {name: operation(name) for name in operation_names() if hasattr(self.host, name)}

    def __repr__(self) -> str:
        return f"<Accelerator {self.point}: {self.operation} at {1000 / self.clock_ns:.4g} MHz>"

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if not any(name in vars(each).get("_operations", ()) for each in vars(self).get("kernels", {}).values()):
            raise AttributeError(f"this overlay has no {name}")
        return functools.partial(self._run, name)

    def __enter__(self) -> Accelerator:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Wipes every argument of every kernel, and a key that is on chip. The fabric stays programmed."""
        for each in self.kernels.values():
            each._close()

    def _close(self) -> None:
        atexit.unregister(self.close)
        with self._turns, contextlib.suppress(zynq.BoardError):  # It is closed already, or has been replaced.
            if self._has_given_a_key:
                self._run("rsa_private", *_NO_KEY)
            self._bus(0)
            self._wipe(self._layout.windows)
        self._refusal = "this accelerator has been closed: call load() again"

    def exclusive(self) -> contextlib.AbstractContextManager[None]:
        """In `with acc.exclusive():`, no other thread or process reaches the fabric."""
        return self._turns

    @contextlib.contextmanager
    def _operating(self, name: str) -> Iterator[None]:
        """One turn for a whole operation, which leaves no secret behind."""
        with self._turns:
            if self._is_in_operation:
                yield
                return
            self._start_afresh_if_disturbed()
            self._is_in_operation = True
            if name == "rsa_private" and not self._has_given_a_key:
                self._has_given_a_key = True
                if self._turns.is_shared:
                    atexit.register(self.close)
            try:
                yield
            finally:
                self._is_in_operation = False
                if self._manifest.secrets is not None:
                    self._wipe(self._manifest.secrets)
                elif name in _SECRET_OPERATIONS:
                    self._wipe(self._layout.windows)
                    self._is_disturbed = True

    def _start_afresh_if_disturbed(self) -> None:
        """A host may count on what it has left in the fabric, and a new one counts on nothing."""
        self._bus(0)
        if self._host_source and self._has_been_away:
            self._owner, self._has_been_away = int(self._fabric.words[layout.OWNER_AT]), False
        if self._host_source and self._is_disturbed:
            self.host, self._is_disturbed = load_host(self._host_source, self, self.knobs), False

    def _run(self, name: str, *operands: Any) -> Any:
        operands = _plain(operands)
        kernel = kernel_for(self, name, *operands)
        kernel._validate(name, *operands)
        with kernel._operating(name):
            return perform(name, kernel.host, *operands)

    def _validate(self, name: str, *operands: Any) -> None:
        if name not in self._operations:
            does = "is a plain function" if self.operation == "call" else f"computes {self.operation}"
            raise InputError(f"{self.point} {does}, and no {name} can be made from that")
        self._operations[name].validate(self.host, self.knobs, *operands)

    @property
    def fabric_us(self) -> float:
        """The time that the kernel has run for so far, by its cycle counter."""
        return self.cycles * self.clock_ns / 1000

    def run(self, /, **arguments: Any) -> dict[str, Any]:
        """Calls the C function once, and returns all that it could change: an integer or a flat list for each.

        An argument is an integer, or a list or array of any nesting. One that is left out keeps its contents.
        """
        with self._operating("call"):
            self._store(_flat(arguments))
            self.call()
            results = ((each, self.read(each.name)) for each in self.parameters if each.writable)
            return {each.name: elements if each.shape or each.stream else elements[0] for each, elements in results}

    def batch(self, jobs: Iterable[Any]) -> list[Any]:
        """The kernel's operation on each tuple of operands; or for a plain function, `run` on each dictionary.

        Where the kernel allows it, one job's operands and results cross the bus while another job is computed.
        """
        runs = [self._checked(job) for job in jobs]
        with self._operating(self.operation):
            return self._overlap(runs) if self._manifest.results else [run() for run in runs]

    def _checked(self, job: Any) -> Callable[[], Any]:
        if self.operation == "call":
            if not isinstance(job, Mapping):
                raise InputError(f"a job of a plain function is a dictionary of arguments, not {type(job).__name__}")
            self._pack(arguments := _flat(job))
            return lambda: self.run(**arguments)
        if not isinstance(job, tuple | list):
            raise InputError(f"a job is a tuple of the operands of {self.operation}, not {type(job).__name__}")
        self._validate(self.operation, *(operands := _plain(job)))
        return lambda: perform(self.operation, self.host, *operands)


def _flat(arguments: Mapping[str, Any]) -> dict[str, list[int]]:
    return {name: np.asarray(value, object).ravel().tolist() for name, value in arguments.items()}
