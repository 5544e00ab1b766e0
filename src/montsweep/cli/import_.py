"""`montsweep import results/quick-vitis-scripts`, and `montsweep import selftest.csv`."""

import argparse
import collections
from pathlib import Path

from montsweep.amd.vitis.projects import Found, find_projects
from montsweep.backends import Figures
from montsweep.errors import InputError, WrongResult
from montsweep.model.columns import FAULTS
from montsweep.store import Fault, Row, Store, make_row, read_rows
from montsweep.store.find import RESULTS
from montsweep.store.folder import METADATA, TABLE
from montsweep.sweep.progress import summarise

_BACKEND = "vitis"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", metavar="PATH", nargs="+", type=Path, help="a folder of points or HLS projects, or a self-test's CSV")
    add("--out", metavar="DIR", type=Path, help="the results folder (default: the one they came from, or results/NAME)")


def main(args: argparse.Namespace) -> int:
    paths: list[Path] = list(dict.fromkeys(path.resolve() for path in args.paths))
    for path in args.paths:
        if not path.exists():
            raise InputError(f"there is no file or folder {path}")
        if path.is_file() and path.suffix.lower() != ".csv":
            raise InputError(f"{path} is no folder and no CSV file; `montsweep inspect` reads a single report")
    if all(path.is_dir() for path in paths):
        return _import_projects(paths, args.out or _default_out(args.paths[0]))
    if any(path.is_dir() for path in paths):
        raise InputError("import the folders first, and then the CSV files")
    from montsweep.overlay._timings import join_timings

    for path in join_timings(args.paths, args.out):
        print(f"Wrote {path}, whose board_ columns are now part of the results.")
    return 0


def _default_out(folder: Path) -> Path:
    """The results folder that this is, or whose points/ or one point it is."""
    around = [folder, *folder.resolve().parents[:2]]
    return next((each for each in around if (each / METADATA).exists()), RESULTS / f"{folder.resolve().name}-imported")


def _import_projects(folders: list[Path], out: Path) -> int:
    found = [(each, folder) for folder in folders for each in find_projects(folder)]
    if not found:
        raise InputError(f"there is no emitted point and no synthesis report under {', '.join(map(str, folders))}")
    point, count = collections.Counter(each.point for each, _ in found).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} folders hold the point {point}; import each into its own --out")
    rows = [_row(each, folder) for each, folder in found if each.outcome is not None]
    if not rows:
        raise InputError(f"none of the {len(found)} points has been run yet; the head of each script says how")
    with Store(out, _BACKEND) as store:
        before = {row["point"]: row for row in read_rows(out)}
        rows = [_merged(before.get(row["point"], {}), row) for row in rows]
        store.add_imported(rows)
        store.keep_explanations({each.point: each.explanation.strip() for each, _ in found})
    print(summarise(rows))
    if waiting := [each.point for each, _ in found if each.outcome is None]:
        print(f"Not run yet: {len(waiting)}, such as {waiting[0]}")
    print(f"Table: {out / TABLE}")
    return int(any(row["status"] in FAULTS for row in rows))


def _row(found: Found, root: Path) -> Row:
    outcome: Figures | Fault
    if isinstance(found.outcome, Figures):
        outcome = found.outcome
    else:  # Tables get shared, so they name no folder of this machine.
        message = str(found.outcome).replace(str(root), root.name)
        outcome = Fault("wrong" if isinstance(found.outcome, WrongResult) else "failed", message)
    identity = found.point, found.kernel, found.knobs, found.part
    return make_row(*identity, _BACKEND, found.tool_version, found.operation, outcome)


def _merged(old: Row, new: Row) -> Row:
    """A run's row keeps its fingerprint, so that the run resumes, unless a new verdict may leave it stages to do."""
    if old.get("status") == "timeout" and new["status"] != "ok":  # Half a run's files say less than that.
        return old
    if "fingerprint" in old and old["status"] == new["status"]:
        return new | {"fingerprint": old["fingerprint"]}
    return new
