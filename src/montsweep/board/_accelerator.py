"""An overlay as arithmetic on Python integers."""

from __future__ import annotations

import functools
import numbers
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from montsweep.board import _zynq as zynq
from montsweep.board._bus import BusDevice
from montsweep.board._manifest import HOST, Manifest, read_manifest
from montsweep.errors import InputError
from montsweep.operations import load_host, operation, operation_names, perform
from montsweep.operations.arithmetic import Arithmetic

_TIMEOUT_S, _SIMULATED_TIMEOUT_S = 10.0, 600.0


def load(
    folder: str | os.PathLike[str], simulate: bool = False, *, timeout_s: float | None = None, device: Any = None
) -> Accelerator:
    """Programs the board with an overlay folder, or with `simulate` a new simulated board.

    `timeout_s` limits each call of the kernel. `device` is the `pynq.Device` to use in place of the active one.
    """
    folder = Path(folder).expanduser()
    manifest = read_manifest(folder)
    if timeout_s is None:
        timeout_s = _SIMULATED_TIMEOUT_S if simulate else _TIMEOUT_S
    if not 0 < timeout_s < float("inf"):
        raise InputError(f"timeout_s must be a time above 0, not {timeout_s}")
    host_source = None
    if manifest.operation != "call":
        operation(manifest.operation)
        if not (folder / HOST).is_file():
            raise InputError(f"{folder / HOST} is missing: copy the whole overlay folder")
        host_source = (folder / HOST).read_text(encoding="utf-8-sig")
    if simulate:
        try:
            from montsweep.overlay._simulated import simulated_fabric
        except ImportError as error:
            raise InputError(f"the simulated board needs a full installation, on a PC ({error})") from error
        fabric = simulated_fabric(folder, manifest)
    else:
        fabric = zynq.download(folder, manifest, device)
    return Accelerator(fabric, manifest, host_source, timeout_s)


def refuse_leaky(acc: Accelerator | None) -> None:
    """Raises InputError if a secret must not go to this accelerator."""
    if acc is not None and getattr(acc, "constant_time", None) is False:
        raise InputError(f"{acc.point} is not constant-time, and its time would give a secret away; it may only verify")


class Accelerator(BusDevice, Arithmetic):
    """A loaded overlay. It has the kernel's operation as a method, and whatever can be built from that operation.

    `write`, `call` and `read` reach the C function's arguments directly.
    """

    def __init__(self, fabric: zynq.Fabric, manifest: Manifest, host_source: str | None, timeout_s: float) -> None:
        self.clock_ns = zynq.set_clock(fabric.slcr, manifest.board, manifest.clock_ns)
        """The true period of the fabric's clock."""
        super().__init__(fabric, manifest, timeout_s)
        self.point, self.operation, self.knobs = manifest.point, manifest.operation, manifest.knobs
        self.constant_time = manifest.constant_time
        self.host: Any = load_host(host_source, self, self.knobs) if host_source else None
        self.R: int | None = getattr(self.host, "R", None)
        self._operations = {name: operation(name) for name in operation_names() if hasattr(self.host, name)}

    def __repr__(self) -> str:
        return f"<Accelerator {self.point}: {self.operation} at {1000 / self.clock_ns:.4g} MHz>"

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in vars(self).get("_operations", ()):
            raise AttributeError(f"this overlay has no {name}")
        return functools.partial(self._run, name)

    def _run(self, name: str, *operands: Any) -> Any:
        self._validate(name, *operands)
        return perform(name, self.host, *(int(x) if isinstance(x, numbers.Integral) else x for x in operands))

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
        values = {name: np.asarray(value, object).ravel().tolist() for name, value in arguments.items()}
        self._store(values)
        self.call()
        results = ((each, self.read(each.name)) for each in self.parameters if each.writable)
        return {each.name: elements if each.shape or each.stream else elements[0] for each, elements in results}
