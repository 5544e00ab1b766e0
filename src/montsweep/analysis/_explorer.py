"""The notebook's explorer: a budget and knobs, the front that they leave, and each point's explanation."""

import html
import io
import os
import subprocess
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from montsweep.analysis._columns import OPEN_NAMES, column_of, heading, label, ordered, show, swept_knobs
from montsweep.analysis._contests import contests
from montsweep.analysis._derived import with_metrics
from montsweep.analysis._front import AXES, best, pareto
from montsweep.analysis._load import load
from montsweep.analysis._plots import plot_front
from montsweep.analysis._provenance import caveats
from montsweep.analysis._select import flag, keeping_to, matches, measured, select
from montsweep.analysis._style import SIZE
from montsweep.analysis._terminal import as_text, figures_of
from montsweep.errors import InputError, SetupError

_BUDGET = ("lut", "dsp")
_ACROSS = ("lut", "area", "ff", "dsp", "bram")
_UP = ("latency_us", "system_us", "throughput", "cycles")


def explore(results: str | os.PathLike[str], **start: Any) -> object:
    """Returns widgets for a notebook to show. `start` sets them: `explore("results/thesis", max_dsp=8, ports=3)`.

    Their `points`, `front` and `axes` are what they show at the moment.
    """
    try:
        import ipywidgets
    except ModuleNotFoundError:
        raise SetupError("The explorer needs ipywidgets: pip install 'montsweep[lab]'") from None
    return _Explorer(ipywidgets, Path(results), start)


class _Explorer:
    def __init__(self, widgets: ModuleType, results: Path, start: dict[str, Any]) -> None:
        df = with_metrics(measured(load(results), AXES))
        if df.empty:
            raise InputError(f"No point in {results} has been measured.")
        self.results, self.groups = results, contests(df)

        def limit(column: str) -> Any:
            value = start.get(f"max_{column}", df[column].max())
            return widgets.BoundedFloatText(description=f"{heading(column)} ≤", value=value, max=sys.maxsize, step=None)

        def axis(description: str, figures: tuple[str, ...]) -> Any:
            columns = [column_of(df, name) if name in OPEN_NAMES else name for name in figures]
            options = [(label(column), column) for column in columns if column in df and df[column].notna().any()]
            return widgets.Dropdown(description=description, options=options)

        def menu(knob: str) -> Any:
            options = [("any", ""), *((show(value), value) for value in ordered(df[knob]))]
            value = select(df, **{knob: start[knob]})[knob].iloc[0] if knob in start else ""
            return widgets.Dropdown(description=knob, options=options, value=value)

        self.limits = {f"max_{column}": limit(column) for column in _BUDGET if column in df and df[column].count()}
        self.knobs = {knob: menu(knob) for knob in ["kernel", *swept_knobs(df)]}
        if unknown := start.keys() - self.limits.keys() - self.knobs.keys():
            raise InputError(f"The explorer has no {min(unknown)}. It has {', '.join([*self.limits, *self.knobs])}.")
        self.group = widgets.Dropdown(description="Points", options=list(self.groups))
        self.across, self.up = axis("Across", _ACROSS), axis("Up", _UP)
        self.timing_met = widgets.Checkbox(description="Meets its clock")
        settings = [*self.limits.values(), *self.knobs.values(), self.timing_met, self.across, self.up]
        for setting in settings:
            setting.observe(self._follow, "value")
        self.group.observe(self._enter, "value")
        settings = [self.group, *settings] if len(self.groups) > 1 else settings

        self.picture = widgets.Image(layout={"width": "680px", "max_width": "100%", "object_fit": "contain"})
        self.point = widgets.Select(description="Front", rows=6, layout={"width": "30em"})
        self.point.observe(self._describe, "value")
        self.explain = widgets.Button(description="Explain", button_style="primary")
        self.explain.on_click(self._explain)
        self.answer = widgets.HTML()
        top = widgets.HBox([widgets.VBox(settings), self.picture], layout={"flex_flow": "row wrap"})
        self.box = widgets.VBox([top, widgets.HBox([self.point, self.explain]), self.answer])
        self._follow()

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """The widgets, and the plot for a reader that cannot run them."""
        plot = {"image/png": bytes(self.picture.value), "text/plain": "<the explorer's widgets>"}
        return {**self.box._repr_mimebundle_(**options), **plot}

    def _chosen(self, group: str) -> pd.DataFrame:
        df = self.groups[group]
        return df[matches(df, {knob: menu.value for knob, menu in self.knobs.items() if menu.index})]

    def _follow(self, _: object = None) -> None:
        """Moves on to another set of points, if only that has any with these knobs."""
        group = next((each for each in (self.group.value, *self.groups) if len(self._chosen(each))), self.group.value)
        if group == self.group.value:
            self._update()
        self.group.value = group

    def _enter(self, _: object) -> None:
        """Frees each knob whose value the new set of points lacks."""
        for knob, menu in self.knobs.items():
            if menu.index and not matches(self.groups[self.group.value], {knob: menu.value}).any():
                menu.unobserve(self._follow, "value")
                menu.index = 0
                menu.observe(self._follow, "value")
        self._update()

    def _update(self) -> None:
        df = self._chosen(self.group.value)
        df = df[flag(df, "timing_met")] if self.timing_met.value else df
        limits = {name: box.value for name, box in self.limits.items()}
        self.points = keeping_to(df, limits)

        figure, png = Figure(figsize=SIZE, layout="constrained"), io.BytesIO()
        self.axes = plot_front(self.points, self.across.value, self.up.value, ax=figure.subplots())
        figure.savefig(png, format="png", dpi=110, metadata={"Software": None})
        self.picture.value = png.getvalue()

        self.front = pareto(self.points, (self.up.value, self.across.value))
        self.point.options = list(self.front["point"])
        self.point.index = 0 if len(self.front) else None
        self._describe()
        try:
            best(df, maximise=False, **limits)
        except InputError as error:  # It names the nearest point.
            self._say(str(error))

    def _describe(self, _: object = None) -> None:
        row = self.front[self.front["point"] == self.point.value]
        also = [*figures_of(self.points), self.up.value, self.across.value]
        self._say(f"{as_text(row, also)}\n{caveats(row, also)}" if len(row) else "")
        self.explain.disabled = row.empty

    def _explain(self, _: object) -> None:
        self._say("Explaining ...")
        # Only the command knows the backends, which build a point again if its files are gone.
        command = ["montsweep", "explain", f"--results={self.results}", "--", self.point.value]
        done = subprocess.run([sys.executable, "-m", *command], capture_output=True, text=True, check=False)
        self._say(done.stdout + done.stderr * bool(done.returncode))

    def _say(self, text: str) -> None:
        self.answer.value = f'<pre style="line-height: 1.4; white-space: pre-wrap">{html.escape(text)}</pre>'
