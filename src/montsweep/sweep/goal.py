"""What a search is after: the front of some objectives, within some limits."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd

from montsweep.analysis._columns import COUNTS, MEASURES, OPEN_NAMES
from montsweep.analysis._derived import having
from montsweep.analysis._front import AXES, signs
from montsweep.analysis._select import flag, limited, overshoots
from montsweep.errors import InputError
from montsweep.model.columns import ADDED, EXTRA_PREFIXES, spare
from montsweep.store import Row
from montsweep.support.inputs import choose

Array = npt.NDArray[np.float64]
_ZERO, _INFINITY = 0.5, 1e12  # Stand-ins that have a logarithm.


@dataclass(frozen=True)
class Goal:
    """With the arguments of `montsweep.analysis.pareto`."""

    objectives: Sequence[str] = AXES
    maximise: Sequence[str] = ()
    limits: Mapping[str, float] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        return [*self.objectives, *limited(self.limits)]

    @property
    def bounds(self) -> Array:
        """The greatest cost that each limit allows."""
        return _logarithm(np.array(list(self.limits.values()), float)) * self._sides

    @property
    def _sides(self) -> list[int]:
        return [1 if name.startswith("max_") else -1 for name in self.limits]

    def check(self, knobs: Collection[str]) -> None:
        if not self.objectives or not set(self.maximise) <= set(self.objectives):
            raise InputError("a search needs at least one objective, and only those can be maximised")
        known = [*COUNTS, *MEASURES, *OPEN_NAMES, *ADDED, *knobs]
        for column in self.columns:
            if not column.startswith(EXTRA_PREFIXES) and column not in known:
                raise InputError(f"the column {column!r} is spelt {choose(column, known, 'column')!r}")

    def judge(self, rows: Sequence[Row]) -> tuple[Array, npt.NDArray[np.bool_]]:
        """Each row's logarithmic cost in each of `columns`, NaN where it has none, and whether it is usable."""
        df = having(pd.DataFrame(rows), self.columns)
        found = {name: df.get(name, df.get(spare(name), np.nan)) for name in self.columns}
        figures = pd.DataFrame(found, df.index).apply(pd.to_numeric, errors="coerce").astype(float)
        if "lut" in df and (unknown := [name for name in figures if figures[name].isna().all()]):
            raise InputError(f"no point so far has a number in {unknown[0]}, so the search cannot go by it")
        costs = _logarithm(figures[self.columns].to_numpy()) * [
            *signs(df, self.objectives, self.maximise),
            *self._sides,
        ]
        within = (overshoots(figures, self.limits) == 0).all(axis=1)
        return costs, (flag(df, "fits") & within & figures.notna().all(axis=1)).to_numpy(bool)

    def describe(self) -> dict[str, Any]:
        """What differs from the default, for sweep.json."""
        return {name: value for name, value in vars(self).items() if value and value != AXES}


def _logarithm(values: Array) -> Array:
    logarithms: Array = np.log(np.where(values <= 0, _ZERO, values.clip(max=_INFINITY)))
    return logarithms
