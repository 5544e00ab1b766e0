"""Screens with one run to choose the points for another, slower one."""

import contextlib
from pathlib import Path

import pandas as pd

from montsweep.analysis import load, pareto
from montsweep.analysis._contests import contests
from montsweep.analysis._front import AXES
from montsweep.analysis._select import flag, measured
from montsweep.errors import InputError
from montsweep.kernel import Point
from montsweep.operations.sizes import SCREENED_KNOBS
from montsweep.sweep.space import Sweep

_AXES = list(AXES)


def near_front(sweep: Sweep, results: Path, margin: float) -> list[Point]:
    """The sweep's points that would be on their front in `results` if they were better by `margin` in latency and in
    LUTs, and each kernel's fastest for each value of SCREENED_KNOBS.

    The sweep is not expanded, so `results` may be a search's.
    """
    table = measured(load(results), _AXES)
    points = _points_of(sweep, table)
    table = table[table["point"].isin(points)]
    if table.empty:
        raise InputError(f"{results} has measured none of this sweep's points")
    chosen = set()
    for rivals in contests(table.assign(too_large=~flag(table, "fits"))).values():
        fitting = rivals if rivals["too_large"].all() else rivals[~rivals["too_large"]]
        front = pareto(fitting)[_AXES].to_numpy(float)
        for point, figures in zip(fitting["point"], fitting[_AXES].to_numpy(float) / (1 + margin), strict=True):
            if not ((front <= figures).all(axis=1) & (front < figures).any(axis=1)).any():
                chosen.add(point)
        groups = [column for column in ("kernel", *SCREENED_KNOBS) if column in rivals]
        chosen |= set(rivals.sort_values(["too_large", *_AXES], kind="stable").drop_duplicates(groups)["point"])
    return list({point.id: point for name, point in points.items() if name in chosen}.values())


def _points_of(sweep: Sweep, table: pd.DataFrame) -> dict[str, Point]:
    """The table's rows that are points of the sweep, by the table's ids."""
    points, kernels = {}, sweep.kernels
    for row in table[table["kernel"].isin(kernels)].to_dict("records"):
        kernel = kernels[row["kernel"]].taking(name for name in row if pd.notna(row[name]))
        with contextlib.suppress(InputError):  # A value that the kernel no longer takes.
            point = kernel.point(sweep.part, **{name: row[name] for name in kernel.knobs if pd.notna(row.get(name))})
            if point in sweep:
                points[row["point"]] = point
    return points
