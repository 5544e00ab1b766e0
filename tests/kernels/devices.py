"""A kernel at some knob values, as its native build or as its simulated Verilog."""

import msgspec

from montsweep.backends import load_backend
from montsweep.backends.builtin import Builtin
from montsweep.check import check
from montsweep.cxx.device import NativeDevice
from montsweep.kernel import Kernel, load_kernel
from montsweep.kernel.knobs import Knob
from montsweep.kernel.truth import Script, Truth
from montsweep.operations import load_host
from montsweep.sim.simulation import Simulation


def edited(name, old, new):
    """A bundled kernel with one piece of its C++ or of its host.py replaced."""
    kernel = load_kernel(name)
    files = {path: text.replace(old, new) for path, text in kernel.files.items()}
    changed = msgspec.structs.replace(kernel, files=files, host_source=kernel.host_source.replace(old, new))
    assert changed != kernel
    return changed


def plain(text, reference=None, **truth):
    """The point of a function f, with a reference's text and the other fields of a Truth."""
    script = reference and Script("reference.py", reference)
    knobs = {"clock_ns": Knob(10.0)}
    return Kernel("f", "f", "call", {"f.cpp": text}, ("f.cpp",), None, knobs, truth=Truth(script, **truth)).point()


def _point(kernel, knobs):
    return (load_kernel(kernel) if isinstance(kernel, str) else kernel).point(**knobs)


def native(kernel, **knobs):
    point = _point(kernel, knobs)
    device = NativeDevice(point.design())
    return point, device, load_host(point.kernel.host_source, device, point.knobs)


def check_natively(kernel, **knobs):
    point = _point(kernel, knobs)
    device = NativeDevice(point.design())
    return check(point, device, device.parameters)


def check_verilog(kernel, **knobs):
    """Returns the counts, and the II."""
    return _check_with(load_backend(), _point(kernel, knobs))


def planned_check(kernel, **knobs):
    """The same for the first schedule, which needs no synthesis."""
    return _check_with(Builtin(closes_timing=False), _point(kernel, knobs))


def _check_with(backend, point):
    hardware = backend.build(point)
    return check(point, Simulation(hardware), hardware.interface.parameters), hardware.ii
