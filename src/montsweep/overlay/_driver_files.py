"""An overlay's C driver: the fixed files of driver/, and the two that describe the design."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2

from montsweep.board import _layout as layout
from montsweep.board._manifest import Manifest, size_bytes
from montsweep.device import from_words, to_words
from montsweep.errors import InputError
from montsweep.kernel import Point
from montsweep.model.arguments import StoredArguments
from montsweep.model.interface import Parameter
from montsweep.operations import Host, Knobs, load_host, scalar_mul
from montsweep.operations._group import AnyCurve
from montsweep.operations.curves import _sec_name, curve_names, named_curve
from montsweep.operations.modular import modulus_limit

BASE_ADDRESS = 0x40000000
"""Where the Zynq's first general-purpose AXI port starts."""
OPERATIONS_IN_C = ("montmul", "modexp", "rsa_private", "scalar_mul")

_FIXED = Path(__file__).with_name("driver")
_REGISTERS = ("magic", "identity", "owner", "command", "status", "cycles", "queue", "answer")
_SPARE_BITS = 320
"""What a number holds beyond an operand: room for a sum, a lookahead, or a public exponent."""


def offsets(manifest: Manifest) -> dict[str, Any]:
    """The address map, in bytes."""
    windows, in_memory = manifest.layout.windows, {buffer.name for buffer in manifest.buffers}
    return {
        "base_address": BASE_ADDRESS + manifest.offset,
        "bytes": manifest.layout.size_bytes,
        "keep_shift": manifest.layout.word_bits + 2,
        "registers": {name: 4 * getattr(layout, f"{name.upper()}_AT") for name in _REGISTERS},
        "buffer_registers": {
            "address": 4 * layout.ADDRESS_AT,
            "count": 4 * layout.COUNT_AT,
            "moved": 4 * layout.MOVED_AT,
        },
        "arguments": {
            name: {
                "offset": 4 * window.base,
                "stride": 4 * window.stride // window.parameter.lanes,
                "elements": window.parameter.size,
                "bits": window.parameter.width,
                "in_memory": name in in_memory,
            }
            for name, window in windows.items()
        },
    }


def idle_host(point: Point, parameters: Sequence[Parameter]) -> Host:
    """One that says what the kernel takes, and cannot call it."""
    return load_host(point.kernel.host_source or "", StoredArguments(parameters), point.knobs)  # type: ignore[arg-type]


def served_curves(host: Host, knobs: Knobs) -> list[AnyCurve]:
    """The named curves that a kernel for scalar_mul takes."""
    curves = []
    for curve in map(named_curve, curve_names() + curve_names(binary=True)):
        with contextlib.suppress(InputError):
            scalar_mul.validate(host, knobs, 1, curve.generator, curve)
            curves.append(curve)
    return curves


@dataclass
class _InC:
    """A kernel's driver.c, and what it needs from host.py."""

    source: str = ""
    modulus_bits: int = 0
    radix_bits: int = 0
    tables: dict[str, tuple[int, int, int]] = field(default_factory=dict)
    """For each argument: its elements, their bits, and all of them as one number."""
    curves: list[tuple[tuple[str, str], int, tuple[int, ...]]] = field(default_factory=list)
    takes_any_prime: bool = False


def _in_c(point: Point, manifest: Manifest) -> _InC:
    kernel = point.kernel
    if not kernel.driver.source:
        return _InC()
    if kernel.operation not in OPERATIONS_IN_C:
        raise InputError(f"kernel.toml: driver.source is for {', '.join(OPERATIONS_IN_C)}, and not {kernel.operation}")
    host = idle_host(point, manifest.parameters)
    polynomial = getattr(host, "polynomial", 0)
    bits = polynomial.bit_length() - 1 if polynomial else (modulus_limit(host, point.knobs) - 1).bit_length()
    result = _InC(kernel.driver.source, bits, (getattr(host, "R", 1) - 1).bit_length())
    for name, values in getattr(host, "tables", {}).items():
        width = manifest.layout.windows[name].parameter.width
        result.tables[name] = len(values), width, from_words((value % (1 << width) for value in values), width)
    if kernel.operation == "scalar_mul":
        result.takes_any_prime = not polynomial and not hasattr(host, "prime")
        for curve in served_curves(host, point.knobs):
            numbers = polynomial or vars(curve)["p"], curve.a, curve.b, *curve.generator, curve.order
            result.curves.append(((curve.name, _sec_name(curve) or ""), curve.bits, numbers))
    return result


def _words(value: int) -> str:
    return ", ".join(f"{word:#010x}" for word in to_words(value, 32, (value.bit_length() + 31) // 32 or 1))


def templates(folder: Path) -> jinja2.Environment:
    """For the C in that folder whose names end in .in."""
    found = jinja2.Environment(loader=jinja2.FileSystemLoader(folder), trim_blocks=True, keep_trailing_newline=True)
    found.filters |= {"hex": "{:#x}u".format, "identifier": identifier, "words": _words}
    return found


def identifier(name: str) -> str:
    return re.sub(r"\W", "_", name, flags=re.ASCII)


def number_words(designs: Sequence[tuple[Point, Manifest]], least_bits: int = 0) -> int:
    """Of a `montsweep_number`. It holds the operands of each kernel that has a driver.c, and at least `least_bits`."""
    hosts = (_in_c(point, manifest) for point, manifest in designs)
    return (max(least_bits, *(max(host.modulus_bits, host.radix_bits) for host in hosts)) + _SPARE_BITS) // 32


def driver_files(designs: Sequence[tuple[Point, Manifest]], least_bits: int = 0) -> dict[str, str]:
    kernels = [
        {"manifest": manifest, "map": offsets(manifest), "macros": point.macros, "host": _in_c(point, manifest)}
        for point, manifest in designs
    ]
    sizes = {"number_words": number_words(designs, least_bits), "all_bytes": size_bytes([x for _, x in designs])}
    header, source = (templates(_FIXED).get_template(f"overlay.{suffix}.in") for suffix in "hc")
    files = {path.name: path.read_text(encoding="utf-8") for path in sorted(_FIXED.glob("*.[ch]"))}
    files["overlay.h"] = header.render(kernels[0], kernels=kernels, layout=layout, **sizes)
    for number, (kernel, (_, manifest)) in enumerate(zip(kernels, designs, strict=True)):
        name = f"overlay_{manifest.name}.c" if number else "overlay.c"
        files[name] = source.render(kernel, kernels=kernels, kernel=kernel, is_first=not number)
    return files
