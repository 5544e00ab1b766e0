"""Reads and writes a results folder, so that whenever a run stops, what it has finished is there."""

import contextlib
import csv
import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

import filelock
import msgspec

from montsweep.errors import InputError
from montsweep.model.columns import MEASURED
from montsweep.store.metadata import FORMAT, Metadata
from montsweep.store.rows import Row, from_csv, to_csv
from montsweep.support.explanations import EXPLANATIONS, Explanations, encode

TABLE = "points.csv"
METADATA = "sweep.json"
POINTS = "points"
_RUN = ".run"
_JOURNAL = f"{_RUN}/journal.jsonl"
_LOCK = f"{_RUN}/lock"


def read_metadata(folder: Path) -> Metadata:
    path = folder / METADATA
    if not path.is_file():
        raise InputError(f"{folder} is not a results folder: it has no {METADATA}")
    try:
        data = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=dict)
        _check_format(path, data)
        return msgspec.convert(data, Metadata)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise _damaged(path, error) from None


def read_rows(folder: Path) -> list[Row]:
    """The table, which a run keeps at most a few seconds behind its journal."""
    path = folder / TABLE
    try:
        return from_csv(path.read_text(encoding="utf-8-sig")) if path.exists() else []
    except (ValueError, csv.Error) as error:
        raise _damaged(path, error) from None


def known_rows(folder: Path, backend: str | None) -> list[Row]:
    """Every row that the folder holds, current or not, oldest first. Changes nothing."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a results folder")
    if (folder / METADATA).exists():
        stored = read_metadata(folder).backend
        if backend not in (None, stored):
            raise InputError(f"{folder} holds results of the {stored} backend; choose another folder with --out")
    elif (folder / TABLE).exists():
        raise InputError(f"{folder} has a {TABLE} but no {METADATA}; restore it, or choose another folder with --out")
    return read_rows(folder) + _read_journal(folder / _JOURNAL)


def in_use(folder: Path) -> bool:
    if not (folder / _LOCK).exists() or not os.access(folder / _LOCK, os.W_OK):
        return False
    try:
        with filelock.FileLock(folder / _LOCK).acquire(blocking=False):
            return False
    except filelock.Timeout:
        return True


class Store:
    """The one writer of a results folder.

    A row is safe once `add` has appended it to the journal. points.csv is replaced whole, now and then. The journal
    also keeps the rows that a narrower sweep leaves out of the table.
    """

    def __init__(self, folder: Path, backend: str | None = None) -> None:
        self.folder = Path(folder)
        self._backend = backend
        self._lock = filelock.FileLock(self.folder / _LOCK)
        self._known: dict[str, Row] = {}
        self._table: dict[str, Row | None] = {}
        self._changed = False
        self._next_write = 0.0

    def __enter__(self) -> Self:
        known_rows(self.folder, self._backend)  # A folder that cannot be read is left untouched.
        ignored_folder(self.folder / _RUN)
        try:
            self._lock.acquire(timeout=1)  # `status` holds the lock for an instant.
        except filelock.Timeout:
            raise InputError(f"{self.folder} is in use by another run; see `montsweep status`") from None
        try:
            self.rows = known_rows(self.folder, self._backend)
        except BaseException:
            self._lock.release()
            raise
        self._known = {row["point"]: row for row in self.rows}
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if self._table:
                self.flush()
                self._write_journal(row for point, row in self._known.items() if not self._table.get(point))
        finally:
            self._lock.release()

    def begin(self, metadata: Metadata, table: dict[str, Row | None]) -> None:
        """Starts a table with a place for each of these point ids, in this order. None is a row still to come."""
        self._known |= {point: row for point, row in table.items() if row}
        self._write_journal(self._known.values())
        self.describe(metadata)
        if table or not (self.folder / TABLE).exists():  # A search keeps its last table until it has a new one.
            self.extend(table)
            self.flush()

    def describe(self, metadata: Metadata) -> None:
        replace_file(self.folder / METADATA, msgspec.json.format(msgspec.json.encode(metadata), indent=2) + b"\n")

    def extend(self, table: dict[str, Row | None]) -> None:
        self._table |= table
        self._changed = True

    def add(self, row: Row) -> None:
        with (self.folder / _JOURNAL).open("ab") as journal:
            journal.write(msgspec.json.encode(row) + b"\n")
            journal.flush()
            os.fsync(journal.fileno())
        self._known[row["point"]] = row
        self.extend({row["point"]: row})

    def flush(self, when_due: bool = False) -> None:
        """Brings points.csv up to date. It is due so seldom that writing it takes a fiftieth of a run at most."""
        started = time.monotonic()
        if self._changed and not (when_due and started < self._next_write):
            replace_file(self.folder / TABLE, to_csv(row for row in self._table.values() if row).encode())
            self._changed = False
            self._next_write = started + 50 * (time.monotonic() - started)

    def add_imported(self, rows: Iterable[Row]) -> None:
        """Adds rows that were measured elsewhere, in place of those with the same ids."""
        table: dict[str, Row | None] = {row["point"]: row for row in (*read_rows(self.folder), *rows)}
        if (self.folder / METADATA).exists():
            metadata = read_metadata(self.folder)
        else:
            backend = next((row["backend"] for row in table.values() if row), "")
            metadata = Metadata(name=self.folder.resolve().name, backend=backend)
        self.begin(msgspec.structs.replace(metadata, total=max(metadata.total, len(table))), table)

    def keep_explanations(self, new: Mapping[str, str] | None = None) -> None:
        """Writes those of the table's measured points. `new` has texts by id, to replace those in the folder."""
        known, texts = Explanations(self.folder), {}
        for row in self._table.values():
            if row and row["status"] in MEASURED:
                point, fingerprint = row["point"], row.get("fingerprint")
                texts[fingerprint or point] = (new or {}).get(point) or known.of(point, fingerprint)
        if any(texts.values()):
            replace_file(self.folder / EXPLANATIONS, encode({key: text for key, text in texts.items() if text}))

    def _write_journal(self, rows: Iterable[Row]) -> None:
        replace_file(self.folder / _JOURNAL, msgspec.json.Encoder().encode_lines(rows))


def ignored_folder(folder: Path) -> Path:
    """Makes a folder that git leaves alone."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text("*\n")
    return folder


def replace_file(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, whole. An unchanged file keeps its date."""
    if path.exists() and path.read_bytes() == content:
        return
    temporary = path.with_name(f".{path.name}.new")
    try:
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    # The journal gives up its rows once the table has them, so a power cut must keep the order of the two.
    directory = os.open(path.parent, os.O_RDONLY)
    with contextlib.suppress(OSError):  # Some network file systems cannot.
        os.fsync(directory)
    os.close(directory)


def _read_journal(path: Path) -> list[Row]:
    # What follows the last line break is a row cut short by a crash or a full disk.
    whole, _, _ = (path.read_bytes() if path.exists() else b"").rpartition(b"\n")
    try:
        rows: list[Row] = msgspec.json.Decoder(Row).decode_lines(whole)
    except ValueError as error:
        raise _damaged(path, error) from None
    if not all("point" in row and "status" in row for row in rows):
        raise _damaged(path, "a row has no point or no status")
    return rows


def _check_format(path: Path, data: dict[str, object]) -> None:
    version = data.get("format")
    if not isinstance(version, int):
        raise _damaged(path, "it has no format version")
    if version > FORMAT:
        raise InputError(f"{path} has format {version}, newer than this montsweep reads ({FORMAT}); upgrade montsweep")


def _damaged(path: Path, cause: object) -> InputError:
    return InputError(f"{path} is damaged: {cause}. Restore it or move it away")
