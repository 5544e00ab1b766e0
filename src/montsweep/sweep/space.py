"""Sweep files, and the points that they span. docs/reference/sweeps.md describes the format."""

import itertools
import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from montsweep.backends import backend_names
from montsweep.errors import InputError
from montsweep.kernel import Kernel, KnobValue, Point, load_kernel
from montsweep.kernel.folder import MANIFEST
from montsweep.kernel.knobs import COUPLING, Condition, holds, parse_condition, parse_values
from montsweep.kernel.project.find import find_project, why_no_kernel
from montsweep.model.parts import DEFAULT_PART, load_part
from montsweep.support.bundled import bundled
from montsweep.support.inputs import as_list, check_format, choose, plain, read_toml, with_keys, within

FORMAT = 1
SWEEP_FILE = "sweep.toml"
MAX_POINTS = 1_000_000
_MAX_ID = 200
_MAX_TABLES = 1000
SweepSource = str | os.PathLike[str] | Mapping[str, Any]
Values = tuple[KnobValue, ...]
"""A value for each of a kernel's knobs, in their order."""


@dataclass(frozen=True)
class Grid:
    """One kernel, and the values of each of its knobs."""

    kernel: Kernel
    values: dict[str, tuple[KnobValue, ...]]

    @property
    def size(self) -> int:
        return math.prod(map(len, self.values.values()))

    def ids(self) -> Iterator[str]:
        """Of all its points, in the order of itertools.product, and without making them."""
        name = self.kernel.name
        labels = [
            [Point(self.kernel, {knob: value}).id.removeprefix(name) for value in values]
            for knob, values in self.values.items()
        ]
        return map("".join, itertools.product([name], *labels))

    def matches(self, conditions: Iterable[Condition]) -> NDArray[np.bool_]:
        """For each of its points, in the same order, whether any of the conditions holds."""
        axes = [name for name, values in self.values.items() if len(values) > 1]
        found = np.zeros([len(self.values[name]) for name in axes], bool)
        for when in conditions:
            hits = {
                name: [name not in when or each in when[name] for each in self.values[name]] for name in self.values
            }
            if all(map(any, hits.values())):
                found[np.ix_(*(np.array(hits[name]) for name in axes))] = True
        return found.ravel()


@dataclass(frozen=True)
class Listing:
    """The points that a grid adds to a sweep, in a form that is quick to make for a million."""

    kernel: Kernel
    values: dict[str, Values]
    """By the points' ids."""
    infeasible: set[str]

    @staticmethod
    def of(point: Point) -> "Listing":
        return Listing(point.kernel, {point.id: tuple(point.knobs.values())}, {point.id} if point.infeasible else set())


@dataclass(frozen=True)
class Sweep:
    name: str
    part: str
    grids: list[Grid]
    excluded: list[tuple[str, Condition]]
    """A kernel's name, and which of its points to leave out."""
    settings: dict[str, dict[str, Any]]
    """The table of each backend."""
    starts: tuple[Point, ...] = ()
    """What a search measures first."""

    @property
    def size(self) -> int:
        """Before overlaps and exclusions."""
        return sum(grid.size for grid in self.grids)

    @property
    def kernels(self) -> dict[str, Kernel]:
        return {grid.kernel.name: grid.kernel.alone for grid in self.grids}

    @property
    def has_processor(self) -> bool:
        return any(grid.kernel.has_processor for grid in self.grids)

    def excludes(self, point: Point) -> bool:
        return any(holds(when, point.knobs) for when in self._exclusions(point.kernel))

    def _exclusions(self, kernel: Kernel) -> list[Condition]:
        return [when for name, when in self.excluded if name == kernel.name and when.keys() <= kernel.knobs.keys()]

    def __contains__(self, point: Point) -> bool:
        grids = (grid for grid in self.grids if grid.kernel.name == point.kernel.name)
        alike = (grid for grid in grids if grid.values.keys() == point.knobs.keys())
        return any(holds(dict(grid.values), point.knobs) for grid in alike) and not self.excludes(point)

    def points(self) -> list[Point]:
        return [
            Point(each.kernel, dict(zip(each.kernel.knobs, values, strict=True)), self.part)
            for each in self.listings()
            for values in each.values.values()
        ]

    def listings(self) -> list[Listing]:
        if self.size > MAX_POINTS:
            raise InputError(
                f"{self.name} has {self.size:,} points, and the limit is {MAX_POINTS:,}; "
                "narrow it, or search it with --budget N"
            )
        seen: dict[str, Values] = {}
        listings = []
        for grid in self.grids:
            listings.append(self._listing(grid, seen))
            seen |= listings[-1].values
        if not seen:
            raise InputError(f"{self.name}: [[exclude]] leaves no point")
        if len(longest := max(seen, key=len)) > _MAX_ID:
            raise InputError(f"the id {longest} is too long for a folder's name; give the kernel's knobs short tags")
        return listings

    def _listing(self, grid: Grid, seen: dict[str, Values]) -> Listing:
        kept = ~grid.matches(self._exclusions(grid.kernel))
        infeasible = kept & grid.matches(rule.when for rule in grid.kernel.infeasible)
        ids = list(grid.ids())
        pairs = zip(ids, itertools.product(*grid.values.values()), strict=True)
        values = dict(itertools.compress(pairs, kept.tolist()))
        clashes = []
        if len(values) < kept.sum():
            clashes = [name for name, n in Counter(itertools.compress(ids, kept)).items() if n > 1]
        clashes += [name for name in values.keys() & seen.keys() if values.pop(name) != seen[name]]
        if clashes:
            raise InputError(f"two points have the id {min(clashes)}; give the kernel's knobs different tags")
        return Listing(grid.kernel, values, values.keys() & itertools.compress(ids, infeasible.tolist()))

    def describe(self) -> dict[str, Any]:
        """The sweep with its defaults filled in and no paths, for the record."""
        return {
            "part": self.part,
            "space": [{"kernel": grid.kernel.name, **grid.values} for grid in self.grids],
            "exclude": [{"kernel": name, **when} for name, when in self.excluded],
            **({"start": [point.id for point in self.starts]} if self.starts else {}),
        }


def load_sweep(source: SweepSource) -> Sweep:
    """`source` is a path, a bundled sweep's name, or a dict: a whole sweep file's, or just one [space].

    A kernel's folder or project stands for its sweep.toml, or, if it has none, for the kernel's defaults.
    """
    if isinstance(source, Mapping):
        return _parse("sweep", source if "space" in map(plain, source) else {"space": source}, Path())
    path = _find(source)
    if (path / MANIFEST).is_file():
        return _parse(path.resolve().name, {"space": {"kernel": "."}}, path)
    if find_project(path):
        kernel = load_kernel(path)
        values = {name: parse_values(knob, knob.default) for name, knob in kernel.knobs.items()}
        return Sweep(kernel.name, kernel.part or DEFAULT_PART, [Grid(kernel, values)], [], {})
    with within(path):
        name = path.resolve().parent.name if path.name == SWEEP_FILE else path.stem
        return _parse(name, read_toml(path), path.parent)


def _find(source: str | os.PathLike[str]) -> Path:
    path = Path(source).expanduser()
    for candidate in (path, Path(f"{path}.toml"), path / SWEEP_FILE):
        if os.path.isfile(candidate):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
            return candidate
    if os.path.isfile(path / MANIFEST) or find_project(path):  # noqa: PTH113
        return path
    names = sorted(each.stem for each in bundled("sweeps").glob("*.toml"))
    if os.path.isdir(path) and str(path) not in names:  # noqa: PTH112
        raise InputError(why_no_kernel(path))
    if path.parent != Path():
        raise InputError(f"there is no sweep file {path}")
    return bundled("sweeps") / f"{choose(path.name.removesuffix('.toml'), names, 'sweep')}.toml"


def _parse(name: str, document: Mapping[str, Any], folder: Path) -> Sweep:
    check_format(document, FORMAT)
    if "kernel" in map(plain, document):
        raise InputError("kernel and the knobs go under a line that says [space]")
    if "top" in document:
        raise InputError("this is a kernel's file; a sweep file names the kernel's folder under [space]")
    backends = backend_names()
    document = with_keys(document, ["format", "description", "part", "space", "exclude", "start", *backends])
    spaces = _tables(document, "space")
    if not spaces:
        raise InputError("there is no [space] table")
    kernels: dict[str, Kernel] = {}
    grids = []
    for place, table in spaces:
        with within(place):
            grids += _grids(table, folder, kernels)
    kernels |= {grid.kernel.name: grid.kernel for grid in grids if grid.kernel.has_processor}
    excluded = []
    for place, table in _tables(document, "exclude"):
        with within(place):
            excluded += _exclusions(table, folder, kernels)
    settings = {backend: dict(table) for backend in backends for _, table in _tables(document, backend)}
    part = _part([document, *(table for _, table in spaces)], kernels)
    starts = []
    for place, table in _tables(document, "start"):
        with within(place):
            starts += _starts(table, grids, part)
    return Sweep(name, part, grids, excluded, settings, tuple(starts))


def _tables(document: Mapping[str, Any], key: str) -> list[tuple[str, Mapping[str, Any]]]:
    """The tables under `key`, each with a name for messages."""
    tables = as_list(document.get(key, []))
    if not all(isinstance(table, Mapping) for table in tables):
        raise InputError(f"{key} must be a table: write [{key}] on a line of its own")
    if len(tables) > _MAX_TABLES:
        raise InputError(f"there are {len(tables):,} [[{key}]] tables, and the limit is {_MAX_TABLES:,}")
    return [(f"[[{key}]] {n}" if len(tables) > 1 else f"[{key}]", table) for n, table in enumerate(tables, 1)]


def _part(tables: list[Mapping[str, Any]], kernels: dict[str, Kernel]) -> str:
    """The sweep's own, or else that of its projects."""
    with within("part"):
        parts = {load_part(str(name)).name for table in tables for name in as_list(_get(table, "part"))}
        parts = parts or {kernel.part for kernel in kernels.values() if kernel.part}
        if len(parts) > 1:
            raise InputError(
                f"a sweep is for one part, not {' and '.join(sorted(parts))}; name one, or run one sweep for each"
            )
    return parts.pop() if parts else DEFAULT_PART


def _get(table: Mapping[str, Any], key: str) -> Any:
    return next((value for name, value in table.items() if plain(name) == key), [])


def _grids(table: Mapping[str, Any], folder: Path, kernels: dict[str, Kernel]) -> list[Grid]:
    """A knob applies to those of the table's kernels that have it."""
    if not as_list(_get(table, "kernel")):
        for key in table:
            if plain(key).startswith("ker") and plain(key) != "kernel":
                choose(key, ["kernel"], "key")
        raise InputError('kernel: give a name or a path, or a list of them, as in kernel = ["path/to/folder"]')
    with within("kernel"):
        chosen = {(kernel := _load(each, folder, kernels)).name: kernel for each in as_list(_get(table, "kernel"))}
    names = [name for each in chosen.values() for name in each.knobs]
    table = with_keys(table, ["kernel", "part", *names, COUPLING], "knob")
    if COUPLING not in names:
        chosen = {name: kernel.taking(table) for name, kernel in chosen.items()}
    grids = []
    for kernel in chosen.values():
        values = {}
        for name, knob in kernel.knobs.items():
            with within(f"{name} of {kernel.name}"):
                values[name] = parse_values(knob, table.get(name, knob.default))
        grids.append(Grid(kernel, values))
    return grids


def _starts(table: Mapping[str, Any], grids: list[Grid], part: str) -> list[Point]:
    """A point in each grid that has these values. Another knob has its default if it can, or else its first value."""
    given = with_keys(table, [name for grid in grids for name in grid.values], "knob")
    points = []
    for grid in (each for each in grids if given.keys() <= each.values.keys()):
        knobs = grid.kernel.knobs
        others = {name: values[0] for name, values in grid.values.items() if knobs[name].default not in values}
        point = grid.kernel.point(part, **others | given)
        points += [point] * holds(dict(grid.values), point.knobs)
    if not points:
        raise InputError("no [space] has this point")
    return points


def _load(source: object, folder: Path, kernels: dict[str, Kernel]) -> Kernel:
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"{source!r:.80} is not a name or a path")
    kernel = load_kernel(source, folder)
    first = kernels.setdefault(kernel.name, kernel)
    if first.folder != kernel.folder:
        raise InputError(f"{first.folder} and {kernel.folder} have the same name; rename one")
    return first


def _exclusions(table: Mapping[str, Any], folder: Path, kernels: dict[str, Kernel]) -> list[tuple[str, Condition]]:
    """An exclusion applies to those kernels that have all of its knobs."""
    table = with_keys(table, ["kernel", *(name for each in kernels.values() for name in each.knobs)], "knob")
    if not table or table.get("kernel") == []:
        raise InputError("it is empty; name the knob values to leave out")
    with within("kernel"):
        names = [
            choose(load_kernel(each, folder).name if "/" in each else each, kernels, "kernel")
            for each in map(str, as_list(table.pop("kernel", list(kernels))))
        ]
    names = [name for name in names if table.keys() <= kernels[name].knobs.keys()]
    if not names:
        raise InputError(f"none of its kernels has all of the knobs {', '.join(table)}")
    return [(name, parse_condition(table, kernels[name].knobs)) for name in names]
