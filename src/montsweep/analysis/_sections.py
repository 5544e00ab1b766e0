"""What a report shows of one run."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from operator import itemgetter

import pandas as pd

from montsweep.analysis._columns import JOB, column_of, ordered, require, show, swept_knobs
from montsweep.analysis._contests import CONTEST, clock_models, contests
from montsweep.analysis._derived import having
from montsweep.analysis._front import AXES, pareto, shortlist
from montsweep.analysis._paper import paper_columns, to_latex
from montsweep.analysis._parts import Section, Table, ascii_slug, draw, new_axes, saved, slug
from montsweep.analysis._plots import plot_front, plot_knob
from montsweep.analysis._provenance import caveats, provenance
from montsweep.analysis._select import measured
from montsweep.analysis._study import Study
from montsweep.analysis._terminal import figures_of, notes
from montsweep.model.columns import CLOCK_MODEL

_MAX_FRONTS = 16


def fronts(df: pd.DataFrame) -> Section:
    groups = contests(measured(df, AXES)) or {"": df}
    section = Section("Pareto front", "No other point is both faster and smaller than one on the front.")
    if len(groups) > _MAX_FRONTS:
        section.note += f" These are the {_MAX_FRONTS} largest of {len(groups)} sets of points; Explore has them all."
    with_bus = column_of(df, "system_us")
    for title, group in islice(groups.items(), _MAX_FRONTS):
        end, of = f"-{title}" * (len(groups) > 1), title and f" of {title}"
        section.pictures.append(draw(f"front{end}", partial(plot_front, group, title=_caption(title, group))))
        if (front := pareto(group)).empty:
            continue
        if with_bus in figures_of(group) and set(pareto(group, (with_bus, "lut")).index) != set(front.index):
            caption = f"Latency with the bus against LUTs{title and f': {title}'}"
            section.pictures.append(draw(f"with-bus{end}", partial(plot_front, group, y=with_bus, title=caption)))
        section.tables.append(_points(f"front{end}", f"The front{of}", front, group))
        if len(listed := shortlist(group)) > len(front):
            listed.index = group.index[listed.index]
            table = _points(f"shortlist{end}", f"The front{of}, and each kernel's fastest", listed, group)
            section.tables.append(table._replace(folded=True))
    return section


def cover(df: pd.DataFrame) -> bytes:
    """The largest set's front with its title, as a PNG that stands alone."""
    title, group = next(iter(contests(measured(df, AXES)).items()), ("", df))
    return saved(plot_front(group, title=_caption(title, group), ax=new_axes()), "png")


def _caption(title: str, group: pd.DataFrame) -> str:
    return f"Latency against LUTs: {title and f'{title}, '}{len(group):,} point{'s' * (len(group) != 1)}"


def _points(name: str, title: str, rows: pd.DataFrame, rivals: pd.DataFrame) -> Table:
    latex = to_latex(rows, paper_columns(rivals), caption=f"{title}.", label=f"tab:{ascii_slug(name)}")
    shown = having(rows, figures_of(rivals))[["point", *figures_of(rivals)]].assign(note=notes(rows))
    shown = shown if shown["note"].any() else shown.drop(columns="note")
    return Table(
        slug(name), title, f"{provenance(rivals)}. {caveats(rows, shown.columns)}", shown, latex, of_points=True
    )


def knob_effects(df: pd.DataFrame) -> Section:
    section = Section("Knobs", "The least latency that each kernel reaches at each value of a knob.")
    for knob in swept_knobs(df):
        groups = contests(df.dropna(subset=knob), [column for column in CONTEST if column != knob]).values()
        for group in islice((group for group in groups if group[knob].nunique() > 1), 1):
            section.pictures.append(draw(f"knob-{knob}", partial(plot_knob, group, knob)))
    return section


def by_source(df: pd.DataFrame) -> list[pd.DataFrame]:
    return list(contests(df, [column for column in CONTEST if column not in JOB]).values())


def of_study(df: pd.DataFrame, study: Study, prefix: str) -> Iterator[Section]:
    parts = by_source(study.points(df))
    apart = ["run", "area_source", CLOCK_MODEL] if clock_models(df).nunique() > 1 else ["run", "area_source"]
    for part in parts:
        source = f"Published values: {study.source}." if study.source else ""
        section = Section(study.title, f"Drawn from this run's points. {source}")
        stem = prefix if len(parts) == 1 else "-".join([prefix, *map(show, part.iloc[0].reindex(apart))])
        for name, table in study.tables.items():
            if len(rows := study.table(part, name)):
                note = f"{provenance(part)}. {source if table.published else ''}".strip()
                section.tables.append(Table(slug(f"{stem}-{name}"), table.title, note, rows))
        wanted = []
        for name, figure in study.figures.items():
            require(part, [figure.each] if figure.each else [])
            cases = [{figure.each: value} for value in ordered(part[figure.each])] if figure.each else [{}]
            wanted += [(place, name, case) for place, case in enumerate(cases)]
        for _, name, case in sorted(wanted, key=itemgetter(0)):  # The figures of one value stay together.
            file = "-".join([stem, name, *map(show, case.values())])
            section.pictures.append(draw(file, partial(study.plot, part, name, **case)))
        yield section
