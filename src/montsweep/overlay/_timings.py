"""Joins the self-test's CSV files to a sweep's results, as board.csv beside points.csv."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from montsweep.analysis import load
from montsweep.analysis._load import read_table
from montsweep.analysis._tables import as_csv
from montsweep.board._selftest import FORMAT
from montsweep.errors import InputError
from montsweep.store import find_point
from montsweep.store.find import results_folder
from montsweep.store.folder import replace_file
from montsweep.support.inputs import within

_SOURCES = ("simulated", "hardware")  # A later one is never replaced by an earlier.
_TIMES = [
    f"board_{name}"
    for name in ("clock_ns", "bus_ns", "fabric_us", "operation_us", "arm_operation_us", "public_us", "arm_public_us")
]


def _read(file: Path) -> pd.DataFrame:
    counts = ["board_format", "board_cycles"]
    table = read_table(file, ["point", "board_source", *counts], [*counts, *_TIMES])
    table = table.filter(regex="^(point$|board_)").assign(
        board_source=[str(cell).lower() for cell in table["board_source"]]
    )
    with within(file):
        if table.empty:
            raise InputError("there is no row below the header")
        if (table["board_format"] > FORMAT).any():
            raise InputError("this is from a newer montsweep: upgrade this one")
        if not table["board_source"].isin(_SOURCES).all():
            raise InputError(f"board_source is {' or '.join(_SOURCES)}")
    return table


def join_timings(csv_files: Sequence[Path], results: Path | None = None) -> list[Path]:
    """Adds these timings to those that the results have, and returns the files that hold them: a row for each point.

    By default each point goes to the sweep under results/ that has it.
    """
    sweeps: dict[Path, dict[Path, pd.DataFrame]] = {}
    for file in csv_files:
        table = _read(file)
        homes = [results_folder(results) if results else find_point(point).results for point in table["point"]]
        for home in homes:
            sweeps.setdefault(home, {})[file] = table[[each == home for each in homes]]
    joined = {home / "board.csv": _joined(new, home) for home, new in sweeps.items()}
    for path, table in joined.items():
        replace_file(path, as_csv(table).encode())
    return list(joined)


def _joined(new: dict[Path, pd.DataFrame], results: Path) -> pd.DataFrame:
    points = load(results).set_index("point").reindex(columns=["cycles", "cycles_source"])
    for file, table in new.items():
        for point, cycles in zip(table["point"], table["board_cycles"], strict=True):
            if point not in points.index:
                raise InputError(f"{file}: {point} is not a point of {results}")
            if points["cycles_source"][point] == "simulation" and points["cycles"][point] != cycles:
                raise InputError(
                    f"{file}: {point} took {cycles} cycles, but {points['cycles'][point]:.0f} in {results}: "
                    "its overlay came from another sweep"
                )
    joined = results / "board.csv"
    table = pd.concat([*([_read(joined)] if joined.exists() else []), *new.values()])
    table = table.sort_values("board_source", key=lambda cells: cells.map(_SOURCES.index), kind="stable")
    return table.drop_duplicates("point", keep="last").sort_values("point")
