"""Kernels and points, as values: they hold the text of their files, so they can be hashed and sent to a worker."""

import functools
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from montsweep.errors import InputError
from montsweep.kernel.bench import Bench
from montsweep.kernel.knobs import CLOCK, COUPLING, COUPLING_KNOB, Condition, Knob, KnobValue, holds
from montsweep.kernel.project.settings import Project
from montsweep.kernel.truth import Truth
from montsweep.model.design import Defaults, Design
from montsweep.model.directives import Directive
from montsweep.model.parts import DEFAULT_PART, load_part
from montsweep.operations import operation
from montsweep.support.cache import digest
from montsweep.support.inputs import invalid, plain, with_keys, within

COUNT_FIELDS = ("ii", "factor", "dim", "limit", "distance", "depth")
"""The fields of a directive that may name a knob."""


def kernel_name(folder: Path) -> str:
    """The folder's name, in the letters that are safe in an id, a path and a script."""
    return re.sub(r"\W+", "_", plain(Path(os.path.abspath(folder)).name), flags=re.ASCII).strip("_") or "kernel"  # noqa: PTH100


def check_top(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise InputError(f"top: {name!r} is not the name of a C function")


class Rule(Struct, frozen=True):
    """A directive, and the knob values for which it applies."""

    when: Condition
    fields: dict[str, Any]

    def directive(self, knobs: dict[str, KnobValue]) -> Directive:
        fields = dict(self.fields)
        for key in COUNT_FIELDS:
            if isinstance(fields.get(key), str):
                fields[key] = knobs[fields[key]]
                if isinstance(fields[key], str):  # unroll = "full" leaves the factor out.
                    del fields[key]
        try:
            directive: Directive = msgspec.convert(fields, Directive)
        except msgspec.ValidationError as error:
            raise invalid(error) from None
        return directive


class Infeasible(Struct, frozen=True):
    when: Condition
    reason: str


class Driver(Struct, frozen=True):
    """What an overlay's drivers need to know beyond host.py. It has no effect on a sweep."""

    source: str | None = None
    """The text of the C that does what host.py does."""
    secrets: tuple[str, ...] | None = None
    results: tuple[str, ...] = ()


class Firmware(Struct, frozen=True):
    """The C that a processor beside the kernel runs."""

    files: dict[str, str]
    sources: tuple[str, ...]


class Kernel(Struct, frozen=True, dict=True):
    name: str
    top: str
    operation: str
    files: dict[str, str]
    """The text of the sources and their headers, by relative path."""
    sources: tuple[str, ...]
    host_source: str | None
    knobs: dict[str, Knob]
    rules: tuple[Rule, ...] = ()
    infeasible: tuple[Infeasible, ...] = ()
    folder: str = ""
    """Where it was loaded from: a folder, or a project's file. This is no part of `digest`."""
    truth: Truth = Truth()
    flags: dict[str, tuple[str, ...]] = {}
    """As `Design.flags`, for the knobs' defaults."""
    macro_knobs: dict[str, str] = {}
    """The -D macro among the flags that each of these knobs sets."""
    part: str | None = None
    project: Project | None = None
    bench: Bench | None = None
    notes: tuple[str, ...] = ()
    """What was passed over in reading it, for the user."""
    language: Literal["c++", "c"] = "c++"
    """As `Design.language`."""
    constant_time: bool | Condition | None = None
    """Whether, or for which knobs, all operands take the same cycles. None leaves that to the operation."""
    driver: Driver = Driver()
    firmware: Firmware | None = None
    has_processor: bool = False
    """Whether its knob `coupling` is ours, and not one of its own."""

    def __repr__(self) -> str:
        return f"<Kernel {self.name}>"

    def point(self, part: str | None = None, **knobs: object) -> "Point":
        """The point with these values, and the defaults for the other knobs."""
        if (kernel := self.taking(knobs)) is not self:
            return kernel.point(part, **knobs)
        with within(self.name):
            given = with_keys(knobs, self.knobs, "knob")
        values = {}
        for name, knob in self.knobs.items():
            with within(f"{self.name}: {name}"):
                values[name] = knob.parse(given.get(name, knob.default))
        return Point(self, values, load_part(part or self.part or DEFAULT_PART).name)

    def taking(self, names: Iterable[object]) -> "Kernel":
        """The kernel beside a processor if `names` has `coupling`, and otherwise itself."""
        return self._coupled if COUPLING not in self.knobs and COUPLING in (plain(str(x)) for x in names) else self

    @functools.cached_property
    def _coupled(self) -> "Kernel":
        knobs = self.knobs | {COUPLING: COUPLING_KNOB}
        knobs[CLOCK] = knobs.pop(CLOCK)
        return msgspec.structs.replace(self, knobs=knobs, has_processor=True)

    @functools.cached_property
    def alone(self) -> "Kernel":
        """Without a processor."""
        knobs = {name: knob for name, knob in self.knobs.items() if name != COUPLING}
        return msgspec.structs.replace(self, knobs=knobs, has_processor=False) if self.has_processor else self

    @functools.cached_property
    def digest(self) -> str:
        """Changes with any of the kernel's files, and with anything in kernel.toml that has an effect on it alone."""
        truth = repr(self.truth)  # As text, since its numbers may pass 64 bits.
        rules = self.rules, self.infeasible, truth, self.flags, self.project, self.bench, self.language
        behaviour = self.operation, self.constant_time
        return digest((self.name, self.top, behaviour, self.files, self.sources, self.host_source, rules))

    @functools.cached_property
    def macros(self) -> frozenset[str]:
        """The knob macros that the C++ mentions. Points that differ only in other knobs share their builds."""
        return frozenset(macro for text in self.files.values() for macro in re.findall(r"\bKNOB_\w+", text))


class Point(Struct, frozen=True):
    kernel: Kernel
    knobs: dict[str, KnobValue]
    """A value for each of the kernel's knobs, and for clock_ns."""
    part: str = DEFAULT_PART
    depths: dict[str, int] = {}
    """As `Design.depths`, once the test bench has been measured."""

    @property
    def id(self) -> str:
        """The kernel's name and the knobs that are off their defaults, so a new knob changes no id."""
        knobs = self.kernel.knobs
        labels = [knobs[name].label(name, value) for name, value in self.knobs.items() if value != knobs[name].default]
        return "-".join([self.kernel.name, *labels])

    @property
    def clock_ns(self) -> float:
        return float(self.knobs[CLOCK])

    @property
    def coupling(self) -> str | None:
        """How a processor reaches the kernel, if there is one."""
        return str(self.knobs[COUPLING]) if self.kernel.has_processor else None

    @property
    def alone(self) -> "Point":
        kernel = self.kernel.alone
        return Point(kernel, {name: self.knobs[name] for name in kernel.knobs}, self.part, self.depths)

    @property
    def infeasible(self) -> str | None:
        """Why this point cannot be built, if kernel.toml says so."""
        return next((rule.reason for rule in self.kernel.infeasible if holds(rule.when, self.knobs)), None)

    @property
    def constant_time(self) -> bool | None:
        """True is a claim that the check tests. None is no claim either way."""
        claim = self.kernel.constant_time
        if claim is None:
            return operation(self.kernel.operation).constant_time or None
        return claim if isinstance(claim, bool) else holds(claim, self.knobs)

    @property
    def macros(self) -> dict[str, int]:
        return dict(_macro(name, value) for name, value in self.knobs.items() if name != CLOCK)

    def design(self) -> Design:
        kernel = self.kernel
        with within(f"{kernel.name}/kernel.toml: a directive of {self.id}"):
            directives = tuple(rule.directive(self.knobs) for rule in kernel.rules if holds(rule.when, self.knobs))
        defines = {macro: value for macro, value in self.macros.items() if macro in kernel.macros}
        flags = self._with_knobs(kernel.flags)
        defaults = kernel.project.defaults(self.clock_ns) if kernel.project else Defaults()
        sources = kernel.top, kernel.files, kernel.sources
        language = "c" if kernel.project else kernel.language
        return Design(
            *sources, defines, directives, self.clock_ns, flags, defaults, language=language, depths=self.depths
        )

    def bench(self) -> Bench | None:
        """The kernel's own test bench, with this point's macros."""
        bench = self.kernel.bench
        return bench and msgspec.structs.replace(bench, flags=self._with_knobs(bench.flags))

    def _with_knobs(self, flags: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        kernel = self.kernel
        changed = {
            _define(macro, kernel.knobs[name].default): _define(macro, self.knobs[name])
            for name, macro in kernel.macro_knobs.items()
        }
        return {source: tuple(changed.get(flag, flag) for flag in each) for source, each in flags.items()}


def _define(macro: str, value: KnobValue) -> str:
    if isinstance(value, bool):
        return f"-D{macro}" if value else f"-U{macro}"
    return f"-D{macro}={value}"


def _macro(name: str, value: KnobValue) -> tuple[str, int]:
    return (f"KNOB_{name}_{value}".upper(), 1) if isinstance(value, str) else (f"KNOB_{name}".upper(), int(value))
