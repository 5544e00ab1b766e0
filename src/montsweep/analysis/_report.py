"""Writes a report: its page, its figures and its tables."""

import os
from collections.abc import Sequence
from pathlib import Path

from montsweep.analysis._front import AXES
from montsweep.analysis._load import load, run_files
from montsweep.analysis._page import render
from montsweep.analysis._paper import to_latex
from montsweep.analysis._parts import Section, ascii_slug, slug
from montsweep.analysis._sections import by_source, cover, fronts, knob_effects, of_study
from montsweep.analysis._select import measured
from montsweep.analysis._study import bundled_studies, load_study
from montsweep.analysis._tables import as_csv
from montsweep.analysis._versus import agreement, changed
from montsweep.errors import InputError

_WRITTEN = ".written"  # in figures/: the names of the files that the last report put there
_PathLike = str | os.PathLike[str]


def write_report(
    results: _PathLike,
    other: _PathLike | None = None,
    *,
    out: _PathLike | None = None,
    studies: Sequence[_PathLike] = (),
) -> Path:
    """Writes report.html, front.png and figures/, and returns the page's path.

    They go to `out`, or else beside the table. With `other`, the report shows what changed, in a folder
    versus-<other> there. The bundled studies are drawn if the run has their points, and `studies` always.
    """
    paths = [results] if other is None else [results, other]
    df = load(*paths)
    runs = {str(name): run for name, run in df.groupby("run", sort=False)}
    folder = Path(results) if Path(results).is_dir() else Path(results).parent
    if other is not None and len(runs) != 2:
        raise InputError(f"{results} and {other} must be two different runs, with points in both.")

    own = {path: load_study(path) for path in studies}
    for path, study in own.items():
        if study.points(df).empty:
            raise InputError(f"{path}: no measured point here has the values in the study's `where`.")

    if other is None:
        sections = [fronts(df), knob_effects(measured(df, AXES))]
        for name in bundled_studies():
            study = load_study(name)
            if any(len(study.table(part, table)) for part in by_source(study.points(df)) for table in study.tables):
                sections += of_study(df, study, name)
    else:
        sections = [changed(*runs.values()), fronts(df), agreement(*runs.values())]
        folder /= f"versus-{slug(list(runs)[1])}"
    for path, study in own.items():
        if str(path) not in bundled_studies() or all(section.title != study.title for section in sections):
            sections += of_study(df, study, Path(path).stem)

    folder = folder if out is None else Path(out)
    _write_figures(sections, folder / "figures")
    (folder / "front.png").write_bytes(cover(df))
    page = folder / "report.html"
    title = " and ".join(runs) or folder.resolve().name
    page.write_text(render(title, df, sections, run_files(*paths), folder), encoding="utf-8")
    return page


def _write_figures(sections: list[Section], folder: Path) -> None:
    """Writes each figure and table, and removes those of the last report that are now out of date."""
    files: dict[str, bytes] = {}
    for section in sections:
        for picture in section.pictures:
            files |= {f"{picture.name}.png": picture.png, f"{picture.name}.pdf": picture.pdf}
        for table in section.tables:
            files[f"{table.name}.csv"] = as_csv(table.rows).encode()
            caption, label = f"{table.title}. {table.note}", f"tab:{ascii_slug(table.name)}"
            files[f"{table.name}.tex"] = (table.latex or to_latex(table.rows, caption=caption, label=label)).encode()
    folder.mkdir(parents=True, exist_ok=True)
    listing = folder / _WRITTEN
    stale = set(listing.read_text(encoding="utf-8").splitlines()) - files.keys() if listing.exists() else set()
    for file in folder.iterdir():
        if file.name in stale:
            file.unlink()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    listing.write_text("\n".join(files), encoding="utf-8")
