"""One point as the files of a self-contained folder. job.json is what its reports are read against, on any machine."""

import itertools
from pathlib import Path

import msgspec
from msgspec import Struct

from montsweep.amd.vitis.directives import as_pragmas, is_replaced, pragma_line, top_arguments, with_bare_words
from montsweep.amd.vitis.generations import DIALECTS, Dialect
from montsweep.amd.vitis.script import hls_script
from montsweep.amd.vitis.settings import Settings
from montsweep.amd.vitis.source import Source, read_source, with_explicit_ii
from montsweep.amd.vitis.testbench import choose_bench
from montsweep.errors import BuildError, InputError
from montsweep.kernel import KnobValue, Point
from montsweep.kernel.outline import SourcePragma, outline, with_pragmas
from montsweep.model.design import Design
from montsweep.model.directives import Pipeline, Pragma, Unroll

Files = dict[str, str | bytes]
_SOURCES = "src"
JOB = "job.json"
_FORMAT = 1
_OUTDATED = "outdated"


class _Versioned(Struct, frozen=True):
    format: int


class Job(_Versioned, frozen=True):
    point: str
    kernel: str
    knobs: dict[str, KnobValue]
    part: str
    operation: str
    calls: list[int]
    """How many of the test bench's calls make up each operation. Empty if each call is one."""
    bus_words: int | None
    constant_time: bool | None
    target_ii: dict[str, int | None]
    """For all that is to be pipelined, by the loop's label or else ""."""
    unpipelined: list[str]
    """The labels of the loops that this point leaves unpipelined, and another could pipeline."""
    any_pipelining: bool = False
    """Whether loops beyond those of `target_ii` may be pipelined."""
    why_unchecked: str = ""
    uncounted: list[int] = []
    """The places in `calls` that the figures leave out, such as that of loading a key."""


def job_files(point: Point, settings: Settings, export_ip: bool) -> Files:
    """Each file by its path. Raises WrongResult if the C++ is wrong, before any licence is spent on it."""
    design, bench, source = point.design(), choose_bench(point, settings.operations), _source(point)
    off = [Pipeline(place, off=True) for place in _left_unpipelined(point, design, source)] if source else []
    directives = [*design.directives, *off]
    pipelines = {each.location.partition("/")[2]: each for each in directives if isinstance(each, Pipeline)}
    unpipelined = [label for label, each in pipelines.items() if each.off and label]
    targets = (source.pipelines if source else {}) | {label: each.ii for label, each in pipelines.items()}
    job = Job(
        _FORMAT,
        point.id,
        point.kernel.name,
        point.knobs,
        point.part,
        point.kernel.operation,
        calls=bench.calls,
        bus_words=bench.bus_words,
        constant_time=point.constant_time,
        target_ii={label: ii for label, ii in targets.items() if label not in pipelines or not pipelines[label].off},
        unpipelined=unpipelined,
        any_pipelining=source is None,
        why_unchecked=bench.why_none,
        uncounted=bench.uncounted,
    )
    files: Files = {JOB: msgspec.json.format(msgspec.json.encode(job)).decode() + "\n", **bench.files}
    pragmas = as_pragmas(directives, top_arguments(outline(design.files), design.top))
    copies = {dialect: _sources(point, bench.texts | design.files, dialect, pragmas) for dialect in DIALECTS}
    for dialect, texts in copies.items():
        folder = _SOURCES if texts == copies[DIALECTS[0]] else f"{_SOURCES}_{dialect.name}"
        files |= {f"{folder}/{name}": text for name, text in texts.items()}
        files[dialect.script] = hls_script(dialect, point, folder, bench, pragmas, settings, export_ip)
    return files


def _source(point: Point) -> Source | None:
    """None for a project, where the tool chooses what to pipeline, and for C++ that only AMD's tools can read."""
    try:
        return None if point.kernel.project else read_source(point.design())
    except BuildError:
        return None


def _sources(point: Point, texts: dict[str, str], dialect: Dialect, directives: list[Pragma]) -> dict[str, str]:
    """The point's copy. A project's pragmas are already spelt as its owner's tool wants them."""

    def change(written: SourcePragma) -> str:
        if is_replaced(written, directives):
            return f"// The script has a directive in place of this {written.name} pragma."
        if point.kernel.project:
            return written.text
        pragma = Pragma(written.location, written.name, written.options)
        if (taken := dialect.takes(pragma)) != [pragma]:
            return "\n".join(map(pragma_line, taken))
        return with_explicit_ii(with_bare_words(written))

    return with_pragmas(texts, change)


def _left_unpipelined(point: Point, design: Design, source: Source) -> list[str]:
    """The loops that kernel.toml pipelines at other points. One that may be inside a pipelined loop is left alone."""
    if any(isinstance(each, Pipeline) and not each.off for each in design.directives):
        return []
    settled = {
        each.location
        for each in design.directives
        if isinstance(each, Pipeline) or (isinstance(each, Unroll) and each.factor is None)
    }
    places = dict.fromkeys(rule.fields["location"] for rule in point.kernel.rules if rule.fields["kind"] == "pipeline")
    return [
        each for each in places if each in source.locations - settled and each.partition("/")[2] not in source.pipelines
    ]


def set_aside(folder: Path, files: Files) -> None:
    """Moves what a folder holds into a subfolder if it was made for other files: its reports would pass for theirs."""
    wanted = {folder / name: each.encode() if isinstance(each, str) else each for name, each in files.items()}
    if all(not path.is_file() or path.read_bytes() == content for path, content in wanted.items()):
        return
    contents = [each for each in folder.iterdir() if not each.name.startswith(_OUTDATED)]
    aside = next(path for n in itertools.count(1) if not (path := folder / f"{_OUTDATED}-{n}").exists())
    aside.mkdir()
    for each in contents:
        each.rename(aside / each.name)


def read_job(folder: Path) -> Job:
    path = folder / JOB
    try:
        if (version := msgspec.json.decode(path.read_bytes(), type=_Versioned).format) > _FORMAT:
            raise InputError(f"{path} has format {version}, newer than this montsweep reads; upgrade montsweep")
        return msgspec.json.decode(path.read_bytes(), type=Job)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is damaged: {error}. Write it again with --emit-only") from None
