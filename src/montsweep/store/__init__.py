"""A results folder: points.csv, with sweep.json beside it. docs/reference/results.md describes both."""

from montsweep.store.find import Stored, find_point
from montsweep.store.folder import Store, read_metadata, read_rows
from montsweep.store.metadata import Metadata
from montsweep.store.rows import Fault, Row, make_row, point_row

__all__ = [
    "Fault",
    "Metadata",
    "Row",
    "Store",
    "Stored",
    "find_point",
    "make_row",
    "point_row",
    "read_metadata",
    "read_rows",
]
