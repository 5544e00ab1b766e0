"""Looks for the front of a space that is too large to sweep.

The first points are random, or the sweep's own starts. Each later one is the most promising free point near the front
or near a random place, as surrogate.py predicts.

A search keeps no state of its own. It is replayed from its seed, and points that are already stored cost nothing. So it
resumes, a larger budget extends a smaller one, and the number of workers does not change what it picks.
"""

import random
from collections.abc import Callable, Iterable

import moocore  # type: ignore[import-untyped]
import numpy as np

from montsweep.errors import InputError
from montsweep.kernel import KnobValue, Point
from montsweep.kernel.knobs import holds
from montsweep.store import Row
from montsweep.support.cache import digest
from montsweep.sweep.goal import Goal
from montsweep.sweep.space import Grid, Sweep
from montsweep.sweep.surrogate import Surrogate, rank

_RANDOM_POINTS = 16
_BATCH = 4
_NEIGHBOURS = 100
_RANDOM_TRIES = 50_000
_Params = dict[str, int]
"""The place of a grid in the sweep, and of a value in each axis."""


class Search:
    def __init__(self, sweep: Sweep, seed: int, goal: Goal | None = None) -> None:
        self._sweep, self._goal = sweep, goal or Goal()
        self._random = random.Random(seed)
        self._taken: set[str] = set()
        self._measured: list[tuple[_Params, Row]] = []
        self._axes = [_axes(grid) for grid in sweep.grids]
        self._sizes = {"grid": len(sweep.grids)}
        self._sizes |= {name: len(values) for each in self._axes for name, values in each.items()}
        self._starts = [params for params, _ in self._free(map(self._params, sweep.starts))]

    def run(self, budget: int, evaluate: Callable[[list[Point]], list[Row]]) -> int:
        """Evaluates up to `budget` feasible points, a batch at a time. Returns their number."""
        while (done := len(self._measured)) < budget:
            size = min(max(_BATCH, done // 10), budget - done)
            batch = self._batch(size)
            self._measured += zip(batch, evaluate([self._point(params) for params in batch]), strict=True)
            if len(batch) < size:
                break
        if not self._measured:
            raise InputError(f"{self._sweep.name} has no feasible point")
        return len(self._measured)

    def _batch(self, size: int) -> list[_Params]:
        """Fewer than `size` only when the space is used up."""
        surrogate, front = self._model()
        batch, self._starts = self._starts[:size], self._starts[size:]
        self._taken.update(self._point(params).id for params in batch)
        while len(batch) < size:
            proposal = self._any()
            starts = [proposal] * _NEIGHBOURS + self._random.choices(front, k=_NEIGHBOURS) if front else []
            candidates = self._free([proposal, *map(self._near, starts)]) or self._any_free()
            if not candidates:
                break
            params, point = candidates[surrogate.choose([point for _, point in candidates]) if surrogate else 0]
            self._taken.add(point.id)
            batch.append(params)
        return batch

    def _model(self) -> tuple[Surrogate | None, list[_Params]]:
        """The surrogate and the front so far, once there is enough to learn from."""
        if not self._measured:
            return None, []
        tried = [params for params, _ in self._measured]
        costs, usable = self._goal.judge([row for _, row in self._measured])
        if len(tried) < (_BATCH if self._sweep.starts else _RANDOM_POINTS) or np.isnan(costs).any(axis=1).all():
            return None, []
        # Until a point keeps to the limits, the front is of those that come nearest.
        known = np.flatnonzero(usable if usable.any() else ~np.isnan(costs).any(axis=1))
        rivals = costs[known, : len(self._goal.objectives)] if usable.any() else costs[known]
        front = known[moocore.is_nondominated(rivals)] if rivals.shape[1] > 1 else known[[rivals.argmin()]]
        surrogate = Surrogate(self._sweep, list(map(self._point, tried)), costs, usable, self._goal.bounds)
        return surrogate, [tried[each] for each in front]

    def _near(self, params: _Params) -> _Params:
        """Changes up to three knobs, each by a small step or to any value."""
        params = dict(params)
        for _ in range(self._random.randint(1, 3)):
            names = [name for name in ("grid", *self._axes[params["grid"]]) if self._sizes[name] > 1]
            name = self._random.choice(names)
            stepped = params[name] + self._random.choice((-1, 1))
            stays = self._random.random() < 0.5 and 0 <= stepped < self._sizes[name]
            params[name] = stepped if stays else self._random.randrange(self._sizes[name])
        return params

    def _free(self, candidates: Iterable[_Params]) -> list[tuple[_Params, Point]]:
        points = {(point := self._point(params)).id: (params, point) for params in candidates}
        return [
            (params, point)
            for name, (params, point) in points.items()
            if name not in self._taken and not point.infeasible and not self._sweep.excludes(point)
        ]

    def _any_free(self) -> list[tuple[_Params, Point]]:
        for _ in range(min(_RANDOM_TRIES, 50 * self._sweep.size * len(self._axes))):
            if found := self._free([self._any()]):
                return found
        return []

    def _any(self) -> _Params:
        return {name: self._random.randrange(size) for name, size in self._sizes.items()}

    def _params(self, point: Point) -> _Params:
        grids = self._sweep.grids
        place = next(
            n for n, grid in enumerate(grids) if grid.kernel is point.kernel and holds(dict(grid.values), point.knobs)
        )
        axes = zip(grids[place].values, self._axes[place].items(), strict=True)
        places = {name: values.index(point.knobs[knob]) for knob, (name, values) in axes}
        return dict.fromkeys(self._sizes, 0) | {"grid": place} | places

    def _point(self, params: _Params) -> Point:
        grid, axes = self._sweep.grids[params["grid"]], self._axes[params["grid"]]
        knobs = {knob: values[params[name]] for knob, (name, values) in zip(grid.values, axes.items(), strict=True)}
        return Point(grid.kernel, knobs, self._sweep.part)


def _axes(grid: Grid) -> dict[str, list[KnobValue]]:
    """A parameter per knob. Kernels share one where they sweep the same values, so each learns from the others."""
    ordered = {knob: sorted(values, key=rank) for knob, values in grid.values.items()}
    return {f"{knob}-{digest(values)}": values for knob, values in ordered.items()}
