"""Predicts from the points measured so far how much another would add to their front: a Gaussian process."""

import math

import numpy as np
import numpy.typing as npt

from montsweep.kernel import KnobValue, Point
from montsweep.sweep.goal import Array
from montsweep.sweep.space import Sweep

_NOISE = 1e-3
_SAMPLES = 32
_RAYS = 128
_BEYOND = math.log(2)  # How far past the worst point seen the hypervolume is counted.


def rank(value: KnobValue) -> tuple[float, str]:
    """Orders a knob's values: numbers first, so that `unconstrained` comes above them."""
    return (math.inf, value) if isinstance(value, str) else (value, "")


class Surrogate:
    """`costs` and `usable` are as `Goal.judge` gives them. The last costs are those that have `bounds`."""

    def __init__(
        self, sweep: Sweep, points: list[Point], costs: Array, usable: npt.NDArray[np.bool_], bounds: Array
    ) -> None:
        values: dict[str, set[KnobValue]] = {"kernel": set(sweep.kernels)}
        for grid in sweep.grids:
            for knob, each in grid.values.items():
                values.setdefault(knob, set()).update(each)
        self._places = {
            knob: {value: place / (len(each) - 1) - 0.5 for place, value in enumerate(sorted(each, key=rank))}
            for knob, each in values.items()
            if len(each) > 1
        }
        self._bounds, self._objectives = bounds, costs.shape[1] - len(bounds)
        least, worst = np.nanmin(costs, axis=0), np.nanmax(costs, axis=0)
        # A point that is unusable only for a limit is told by its costs.
        sound = usable | (costs[:, self._objectives :] > bounds).any(axis=1)
        targets = np.column_stack([np.where(np.isnan(costs), worst, costs), sound])
        self._known = self._features(points)
        self._mean = targets.mean(axis=0)
        self._inverse = np.linalg.inv(self._likeness(self._known) + _NOISE * np.eye(len(points)))
        self._weights = self._inverse @ (targets - self._mean)
        self._variance = ((targets - self._mean) * self._weights).mean(axis=0)[:-1].clip(0)

        generator = np.random.default_rng(len(points))
        self._draws = generator.standard_normal((_SAMPLES, 1, costs.shape[1]))
        self._corner = worst[: self._objectives] + _BEYOND
        rays = np.abs(generator.standard_normal((_RAYS, self._objectives)))
        self._rays = rays / np.linalg.norm(rays, axis=1, keepdims=True) * (self._corner - least[: self._objectives])
        self._reached = self._volumes(costs[usable]).max(axis=0, initial=0)

    def choose(self, candidates: list[Point]) -> int:
        """The place of the candidate with the greatest expected gain. Later choices take its prediction as reached.

        Where none is expected to keep to the limits, it is the one that may come nearest.
        """
        likeness = self._likeness(features := self._features(candidates))
        predicted = self._mean + likeness @ self._weights
        costs, sound = predicted[:, :-1], predicted[:, -1].clip(0.01, 1)
        doubt = (1 + (features**2).sum(axis=1) - ((likeness @ self._inverse) * likeness).sum(axis=1)).clip(0)
        outcomes = costs + np.sqrt(np.outer(doubt, self._variance)) * self._draws
        excess = self._excess(outcomes)
        gains = (self._volumes(outcomes) - self._reached).clip(0).mean(axis=-1) * (excess == 0)
        best = int(np.lexsort([excess.min(axis=0).round(9), -(gains.mean(axis=0) * sound**4).round(9)])[0])
        if self._excess(costs[best]) == 0:
            self._reached = np.maximum(self._reached, self._volumes(costs[best]))
        return best

    def _features(self, points: list[Point]) -> Array:
        named = ({"kernel": point.kernel.name, **point.knobs} for point in points)
        return np.array([[at.get(knobs.get(knob, ""), -0.5) for knob, at in self._places.items()] for knobs in named])

    def _likeness(self, features: Array) -> Array:
        """Of each of these points to each known one. Any change of a knob counts, and a large one twice as much.

        A linear term carries a knob's trend on to values that no point has had.
        """
        distance = np.zeros((len(features), len(self._known)))
        for ours, known in zip(features.T, self._known.T, strict=True):
            apart = np.abs(ours[:, None] - known)
            distance += apart + np.minimum(8 * apart, 1)
        likeness: Array = np.exp(-distance / (2 * len(self._places))) + features @ self._known.T
        return likeness

    def _excess(self, costs: Array) -> Array:
        excess: Array = (costs[..., self._objectives :] - self._bounds).clip(0).sum(axis=-1)
        return excess

    def _volumes(self, costs: Array) -> Array:
        """For each ray from the corner, how far it runs through what a point beats, to the power of the objectives.

        A front's hypervolume is in proportion to the mean, over the rays, of its points' greatest (Golovin and Zhang,
        "Random hypervolume scalarizations for provable multi-objective black box optimization", 2020).
        """
        lengths = [(end - costs[..., at, None]) / self._rays[:, at] for at, end in enumerate(self._corner)]
        volumes: Array = np.minimum.reduce(lengths).clip(0) ** self._objectives
        return volumes
