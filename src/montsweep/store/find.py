"""From a point's id back to its kernel, knobs and backend."""

import contextlib
import difflib
import os
from dataclasses import dataclass
from pathlib import Path

from montsweep.backends import Backend, load_backend
from montsweep.errors import InputError, SetupError
from montsweep.kernel import Kernel, Point
from montsweep.store.folder import METADATA, POINTS, TABLE, read_metadata, read_rows
from montsweep.store.metadata import Metadata, fingerprint
from montsweep.store.rows import Row
from montsweep.support.inputs import plain, within

RESULTS = Path("results")


@dataclass(frozen=True)
class Stored:
    point: Point
    """With the kernel's source as it is now."""
    row: Row
    results: Path
    metadata: Metadata

    @property
    def backend(self) -> Backend:
        return load_backend(self.metadata.backend, self.metadata.options)

    @property
    def folder(self) -> Path:
        """Where the run left the point's Verilog and logs. A clone does not have it."""
        return self.results / POINTS / str(self.row["point"])

    @property
    def stale(self) -> bool:
        """Whether the kernel or a tool has changed since the row was measured. An imported row cannot tell."""
        try:
            versions = self.backend.versions()
        except SetupError:
            versions = self.metadata.versions
        now = fingerprint(self.point, self.metadata.backend, self.metadata.options, versions)
        return bool(self.row.get("fingerprint", now) != now)


def results_folder(results: str | os.PathLike[str]) -> Path:
    """`results` is a folder, its table, or the name of a folder under results/."""
    path = Path(results).expanduser()
    path = path.parent if path.name in (TABLE, METADATA) else path
    # A kernel's folder often has the name of its results.
    return RESULTS / path if not (path / TABLE).exists() and (RESULTS / path / TABLE).exists() else path


def results_folders(results: str | Path | None = None) -> list[Path]:
    """The folder itself if it holds a sweep, or else those in it, the latest first.

    Without one, it is the current folder if that holds a sweep, or else results/.
    """
    root = (Path() if Path(METADATA).exists() else RESULTS) if results is None else results_folder(results)
    if (root / METADATA).exists():
        return [root]
    folders = sorted((path.parent for path in root.glob(f"*/{METADATA}")), key=lambda each: -each.stat().st_mtime)
    if not folders:
        raise InputError(f"there are no results in {root}: no {METADATA} was found. `montsweep run quick` makes some")
    return folders


def find_point(point_id: str, results: str | Path | None = None) -> Stored:
    """Looks in `results`, or in every folder under results/. The order and case of an id's parts do not count."""
    seen, found, unreadable = [], [], []
    for folder in results_folders(results):
        try:
            metadata, rows = read_metadata(folder), read_rows(folder)
        except InputError as error:
            unreadable.append(error)
            continue
        seen += [row["point"] for row in rows]
        wanted = _parts(point_id), _parts(_without_defaults(point_id, folder, metadata))
        found += [(row, folder, metadata) for row in rows if _parts(row["point"]) in wanted]
    if not found:
        if unreadable:
            raise unreadable[0]
        nearest = "".join(f"; did you mean {each}?" for each in difflib.get_close_matches(point_id[:200], seen, n=1))
        raise InputError(f"no point {point_id!r} in {results or RESULTS}{nearest}")
    row, folder, metadata = min(found, key=lambda each: (each[0]["point"] != point_id, each[0]["status"] != "ok"))
    with within(f"{row['point']} in {folder}"):
        if row["kernel"] not in metadata.kernels:
            raise InputError("it was imported without its kernel's folder, so it cannot be built again")
        return Stored(row_point(row, metadata.kernels[row["kernel"]].load(folder)), row, folder, metadata)


def row_point(row: Row, kernel: Kernel) -> Point:
    kernel = kernel.taking(row)
    return kernel.point(row["part"], **{name: row[name] for name in kernel.knobs if name in row})


def _without_defaults(point_id: str, folder: Path, metadata: Metadata) -> str:
    """People spell out knobs that an id leaves out, as in two_row-p3-pipe."""
    defaults = set()
    for kernel, source in metadata.kernels.items():
        if plain(point_id).startswith(f"{plain(kernel)}_"):
            with contextlib.suppress(InputError):  # It is reported if the point turns out to be this kernel's.
                knobs = source.load(folder).knobs
                defaults |= {plain(knob.label(name, knob.parse(knob.default))) for name, knob in knobs.items()}
    return "-".join(part for part in point_id.split("-") if plain(part) not in defaults)


def _parts(point_id: str) -> list[str]:
    return sorted(plain(point_id).split("_"))
