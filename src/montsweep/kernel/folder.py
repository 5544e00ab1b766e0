"""Reads a kernel's folder. docs/reference/own-kernel.md describes kernel.toml."""

import os
import posixpath
import re
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from montsweep.errors import InputError
from montsweep.kernel.bench import HAS_MAIN, Bench, is_source, listed_data, literals, named_data, read_data
from montsweep.kernel.knobs import CLOCK, CLOCK_KNOB, COUPLING, Condition, Knob, is_word, parse_condition
from montsweep.kernel.model import COUNT_FIELDS, Driver, Firmware, Infeasible, Kernel, Rule, check_top, kernel_name
from montsweep.kernel.outline import with_labels
from montsweep.kernel.project.find import find_project, why_no_kernel
from montsweep.kernel.project.load import load_project
from montsweep.kernel.sources import included, read_source
from montsweep.kernel.truth import Agreement, Script, Span, Truth, Vector, read_entries, read_vectors
from montsweep.model.columns import knob_columns
from montsweep.model.directives import Directive
from montsweep.operations import operation_names
from montsweep.support.bundled import bundled
from montsweep.support.inputs import as_list, check_format, choose, convert, plain, read_toml, with_keys, within

FORMAT = 1
MANIFEST = "kernel.toml"
_KINDS = {kind.__struct_config__.tag: kind for kind in typing.get_args(Directive)}


class _Manifest(Struct):
    top: str
    format: int = FORMAT
    description: str = ""
    operation: str = "call"
    host: str | None = None
    reference: str | None = None
    vectors: str | None = None
    agree: dict[str, Any] = {}
    inputs: dict[str, Any] = {}
    sources: list[str] | str = []
    language: Literal["c++", "c"] = "c++"
    include: list[str] | str = []
    testbench: list[str] | str = []
    constant_time: bool | dict[str, Any] | None = None
    driver: dict[str, Any] = {}
    firmware: list[str] | str = []
    knobs: dict[str, Any] = {}
    directive: list[Any] | dict[str, Any] = []
    infeasible: list[Any] | dict[str, Any] = []


class _Driver(Struct):
    source: str | None = None
    secrets: list[str] | str | None = None
    results: list[str] | str = []


class _Extension(Struct):
    """A kernel.toml that adds knobs, directives, ranges and firmware to another kernel."""

    base: str
    format: int = FORMAT
    description: str = ""
    firmware: list[str] | str = []
    inputs: dict[str, Any] = {}
    knobs: dict[str, Any] = {}
    directive: list[Any] | dict[str, Any] = []
    infeasible: list[Any] | dict[str, Any] = []


def bundled_kernels() -> list[str]:
    return sorted(path.parent.name for path in bundled("kernels").glob(f"*/{MANIFEST}"))


def load_kernel(name_or_path: str | os.PathLike[str], relative_to: Path = Path()) -> Kernel:
    """A bundled kernel by its name, or any kernel by the path of its folder or of its Vitis project."""
    path, is_name = _path(name_or_path, relative_to)
    if os.path.isfile(path / MANIFEST):  # noqa: PTH113
        return _load_folder(path)
    if project := find_project(path):
        return load_project(*project)
    if is_name and (path.name in bundled_kernels() or not os.path.exists(path)):  # noqa: PTH110
        return _load_folder(bundled("kernels") / choose(path.name, bundled_kernels(), "kernel"))
    raise InputError(why_no_kernel(path))


def _load_folder(folder: Path) -> Kernel:
    with within(folder / MANIFEST):
        table = read_toml(folder / MANIFEST)
        check_format(table, FORMAT)
        if "base" in map(plain, table):
            return _extended(folder, convert(table, _Extension))
        manifest = convert(table, _Manifest)
        check_top(manifest.top)
        knobs = _knobs(manifest.knobs)
        tested = _paths(folder, manifest.testbench)
        with within("driver"):
            driver = convert(manifest.driver, _Driver)
        in_c, firmware = _paths(folder, driver.source or []), _paths(folder, manifest.firmware)
        listed = _paths(folder, manifest.sources) or _default_sources(folder, manifest.top, tested + in_c + firmware)
        if not listed:
            raise InputError("the folder has no .cpp or .c file")
        sources, files = _files(folder, manifest.include, listed)
        with within("operation"):
            operation = choose(manifest.operation, operation_names(), "operation")
        return Kernel(
            name=kernel_name(folder),
            top=manifest.top,
            operation=operation,
            files=files,
            sources=sources,
            host_source=_host(folder, manifest.host, operation),
            knobs=knobs,
            rules=tuple(_rule(n, each, knobs) for n, each in enumerate(as_list(manifest.directive), 1)),
            infeasible=tuple(_infeasible(n, each, knobs) for n, each in enumerate(as_list(manifest.infeasible), 1)),
            folder=str(folder.resolve()),
            truth=_truth(folder, manifest, operation),
            bench=_bench(folder, manifest, tested) if tested else None,
            language=manifest.language,
            constant_time=_constant_time(manifest.constant_time, knobs),
            driver=Driver(
                read_source(in_c[0]) if in_c else None,
                None if driver.secrets is None else tuple(as_list(driver.secrets)),
                tuple(as_list(driver.results)),
            ),
            firmware=_firmware(folder, manifest.include, firmware, knobs),
        )


def _extended(folder: Path, extension: _Extension) -> Kernel:
    with within("base"):
        base = _load_base(folder, extension.base)
    added = {name: knob for name, knob in _knobs(extension.knobs).items() if name in map(plain, extension.knobs)}
    if twice := added.keys() & base.knobs.keys():
        raise InputError(f"knobs.{min(twice)}: the base has this knob already")
    knobs = base.knobs | added
    knobs[CLOCK] = knobs.pop(CLOCK)
    rules = [_rule(n, each, knobs) for n, each in enumerate(as_list(extension.directive), 1)]
    infeasible = [_infeasible(n, each, knobs) for n, each in enumerate(as_list(extension.infeasible), 1)]
    files = with_labels(base.files, (rule.fields["location"] for rule in rules))
    inputs = base.truth.inputs | read_entries("inputs", extension.inputs, Span)
    if inputs and base.operation != "call":
        raise InputError(f"inputs is for a plain function, and the operation {base.operation!r} brings its own")
    return msgspec.structs.replace(
        base,
        truth=msgspec.structs.replace(base.truth, inputs=inputs),
        files=files,
        knobs=knobs,
        rules=(*base.rules, *rules),
        infeasible=(*base.infeasible, *infeasible),
        firmware=_firmware(folder, [], _paths(folder, extension.firmware), knobs) or base.firmware,
        folder=str(folder.resolve()),
    )


def _load_base(folder: Path, base: str) -> Kernel:
    manifest = _path(base, folder)[0] / MANIFEST
    if os.path.isfile(manifest) and "base" in map(plain, read_toml(manifest)):  # noqa: PTH113
        raise InputError(f"{base} has a base of its own; name that one")
    return load_kernel(base, folder.resolve())


def _path(name_or_path: str | os.PathLike[str], relative_to: Path) -> tuple[Path, bool]:
    """The path, and whether it could be a bundled kernel's name instead."""
    text = os.fspath(name_or_path).strip().replace("\\", "/")
    if not text.isprintable():
        raise InputError(f"{text[:80]!r} has a control character; a path with backslashes goes in 'single quotes'")
    is_name = isinstance(name_or_path, str) and "/" not in text and not text.startswith(".")
    path = relative_to / os.path.expanduser(text)  # noqa: PTH111
    return path.parent if path.name == MANIFEST else path, is_name


def _knobs(table: dict[str, Any]) -> dict[str, Knob]:
    knobs: dict[str, Knob] = {}
    for written, entry in table.items():
        with within(f"knobs.{written}"):
            name = plain(written)
            if not is_word(name):
                raise InputError("a knob's name is a letter followed by letters, digits and underscores")
            if not knob_columns([name]):
                raise InputError("this name belongs to a column of points.csv; choose another")
            if name in knobs:
                raise InputError("it is given twice")
            knobs[name] = _knob(name, entry)
    clock = knobs.pop(CLOCK, CLOCK_KNOB)
    return knobs | {CLOCK: clock}


def _knob(name: str, entry: object) -> Knob:
    if isinstance(entry, list):
        raise InputError("write { default = ..., choices = [...] }; the values to sweep go in a sweep file")
    knob = convert(entry if isinstance(entry, Mapping) else {"default": entry}, Knob)
    if name == CLOCK:
        default = float(CLOCK_KNOB.parse(knob.default))
        knob = Knob(default, knob.choices, knob.min or CLOCK_KNOB.min, knob.max or CLOCK_KNOB.max)
    elif any(isinstance(value, float) for value in (knob.default, *knob.choices)):
        raise InputError("a knob is a whole number, true or false, or a word")
    if isinstance(knob.default, str) and not knob.choices:
        raise InputError(f"a knob that is a word needs its choices, as in choices = [{knob.default!r}, ...]")
    choices = tuple(plain(choice) if isinstance(choice, str) else choice for choice in knob.choices)
    tag = knob.tag and plain(knob.tag)
    for word in (*choices, tag or None):
        if isinstance(word, str) and not is_word(word):
            raise InputError(f"{word!r} must be a letter followed by letters, digits and underscores")
    knob = msgspec.structs.replace(knob, choices=choices, tag=tag)
    with within("default"):
        default_value = knob.parse(knob.default)
    return knob if name == CLOCK else msgspec.structs.replace(knob, default=default_value)


def _rule(number: int, table: object, knobs: dict[str, Knob]) -> Rule:
    with within(f"directive {number}"):
        every_field = dict.fromkeys(name for kind in _KINDS.values() for name in kind.__struct_fields__)
        fields = with_keys(table, ["when", "kind", *every_field])
        when = parse_condition(fields.pop("when", {}), knobs)
        if "kind" not in fields:
            raise InputError(f"the key `kind` is missing (choices: {', '.join(_KINDS)})")
        kind = choose(str(fields.pop("kind")), _KINDS, "kind")
        fields = with_keys(fields, _KINDS[kind].__struct_fields__, f"{kind} key") | {"kind": kind}
        for key, value in fields.items():
            if isinstance(value, str) and key in COUNT_FIELDS:
                with within(key):
                    fields[key] = int(value) if value.isdecimal() else choose(value, knobs, "knob")
            elif isinstance(value, str) and key in ("type", "direction"):
                with within(key):
                    fields[key] = choose(value, typing.get_args(typing.get_type_hints(_KINDS[kind])[key]), key)
        rule = Rule(when, fields)
        rule.directive(dict.fromkeys(knobs, 1))
        return rule


def _infeasible(number: int, table: object, knobs: dict[str, Knob]) -> Infeasible:
    with within(f"infeasible {number}"):
        fields = with_keys(table, ("when", "reason"))
        if not fields.get("when") or not fields.get("reason"):
            raise InputError("it needs `when` and `reason`")
        return Infeasible(parse_condition(fields["when"], knobs), str(fields["reason"]))


def _constant_time(claim: bool | dict[str, Any] | None, knobs: dict[str, Knob]) -> bool | Condition | None:
    with within("constant_time"):
        return parse_condition(claim, knobs) if isinstance(claim, dict) else claim


def _paths(folder: Path, names: list[str] | str) -> list[Path]:
    return [folder / each.replace("\\", "/") for each in as_list(names)]


def _bench(folder: Path, manifest: _Manifest, paths: list[Path]) -> Bench:
    with within("testbench"):
        for path in paths:
            if not os.path.exists(path):  # noqa: PTH110
                raise InputError(f"there is no file {path}")
        sources, files = _files(folder, manifest.include, list(filter(is_source, paths)))
        if not sources:
            raise InputError("it needs the .cpp or .c file that has `main`, beside any data files")
        listed = listed_data(path for path in paths if not is_source(path))
        return Bench(files, sources, data=read_data(named_data(literals(files.values()), [folder]) | listed))


def _firmware(folder: Path, include: list[str] | str, paths: list[Path], knobs: dict[str, Knob]) -> Firmware | None:
    if not paths:
        return None
    with within("firmware"):
        if COUPLING in knobs:
            raise InputError(f"a sweep adds the knob {COUPLING} itself; take it out of [knobs]")
        sources, files = _files(folder, include, paths)
    return Firmware(files, sources)


def _files(folder: Path, include: list[str] | str, listed: list[Path]) -> tuple[tuple[str, ...], dict[str, str]]:
    """The sources; and their text, with that of the folder's headers and of all that they include."""
    roots = [folder, *_paths(folder, include)]
    for root in roots:
        if not root.is_dir():
            raise InputError(f"include: there is no folder {root}")
    sources = {_name_in(folder, path): path for path in listed}
    files: dict[str, str] = {}
    pending = [*sources.items(), *((path.name, path) for path in _with_suffix(folder, ".h", ".hpp"))]
    while pending:
        name, path = pending.pop()
        if name in files:
            continue
        files[name] = read_source(path)
        for header in included(files[name]):
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(name), header))
            places = [(beside, path.parent / header), *((posixpath.normpath(header), r / header) for r in roots)]
            found = next((place for place in places if place[1].is_file()), None)
            if found and found[0].startswith(("../", "/")):
                raise InputError(
                    f"{name} includes {header}, outside the folder; write "
                    f'include = ["{posixpath.dirname(header)}"] here and #include "{posixpath.basename(header)}" there'
                )
            pending += [found] if found else []
    return tuple(sources), dict(sorted(files.items()))


def _default_sources(folder: Path, top: str, tested: list[Path]) -> list[Path]:
    """Every source in the folder but a test bench: a file that has a `main` and does not define the top function."""
    texts = {path: read_source(path) for path in _with_suffix(folder, ".cpp", ".cc", ".cxx", ".c")}
    defines_top = re.compile(rf"\b{top}\s*\([^;{{}}()]*\)\s*\{{")
    benches = [path for path, text in texts.items() if path in tested or HAS_MAIN.search(text)]
    return [path for path, text in texts.items() if path not in benches or defines_top.search(text)] or list(texts)


def _with_suffix(folder: Path, *suffixes: str) -> list[Path]:
    return sorted(
        path for path in folder.iterdir() if path.suffix.lower() in suffixes and not path.name.startswith(".")
    )


def _name_in(folder: Path, path: Path) -> str:
    """A source from elsewhere is treated as if it lay in the folder."""
    relative = os.path.relpath(path, folder)
    return path.name if relative.startswith("..") else relative


def _host(folder: Path, host: str | None, operation: str) -> str | None:
    path = folder / (host or "host.py").replace("\\", "/")
    if host or path.is_file():
        return read_source(path)
    if operation != "call":
        raise InputError(f"the operation {operation!r} needs a host.py in the folder")
    return None


def _truth(folder: Path, manifest: _Manifest, operation: str) -> Truth:
    for key in ("reference", "agree", "inputs"):
        if operation != "call" and getattr(manifest, key):
            raise InputError(f"{key} is for a plain function, and the operation {operation!r} brings its own")
    if manifest.agree and not (manifest.reference or manifest.vectors):
        raise InputError("agree says how to compare with a `reference` or with `vectors`, and there is neither")
    reference = folder / manifest.reference.replace("\\", "/") if manifest.reference else None
    return Truth(
        reference=Script(reference.name, read_source(reference)) if reference else None,
        vectors=load_vectors(folder / manifest.vectors.replace("\\", "/")) if manifest.vectors else (),
        agree=read_entries("agree", manifest.agree, Agreement),
        inputs=read_entries("inputs", manifest.inputs, Span),
    )


def load_vectors(path: Path) -> tuple[Vector, ...]:
    text = read_source(path)
    with within(path.name):
        return read_vectors(text)
