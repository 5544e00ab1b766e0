"""explanations.json: what the backend said of each point, kept beside the table for a clone that lacks points/."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from montsweep.errors import InputError

EXPLANATION = "explanation.txt"
EXPLANATIONS = "explanations.json"


class _File(msgspec.Struct):
    format: Literal[1]
    paragraphs: list[str]
    """Each is there once, however many points share it."""
    points: dict[str, list[Annotated[int, msgspec.Meta(ge=0)]]]
    """By a row's fingerprint, so that a text is never shown beside the figures of another build.

    An imported row has none, and goes by its id.
    """


class Explanations:
    """Those of one results folder."""

    def __init__(self, results: Path) -> None:
        self._results, path = results, results / EXPLANATIONS
        try:
            kept = msgspec.json.decode(path.read_bytes(), type=_File) if path.exists() else _File(1, [], {})
            self._kept = {key: "\n\n".join(kept.paragraphs[at] for at in each) for key, each in kept.points.items()}
        except (ValueError, IndexError) as error:
            raise InputError(f"{path} is damaged or too new: {error}. Restore it or move it away") from None

    def of(self, point: str, fingerprint: str | None) -> str:
        """The text that was kept, or else that in the point's folder, or else nothing."""
        if kept := self._kept.get(fingerprint or point):
            return kept
        file = self._results / "points" / point / EXPLANATION
        is_id = re.fullmatch(r"\w[\w.+-]*", point) and len(point.encode()) < 256  # A table may have any text there.
        return file.read_text(encoding="utf-8").strip() if is_id and file.is_file() else ""


def encode(texts: Mapping[str, str]) -> bytes:
    """The file for these texts, by their keys. A paragraph or a point takes a line, for git's sake."""
    places: dict[str, int] = {}
    points = {key: [places.setdefault(each, len(places)) for each in text.split("\n\n")] for key, text in texts.items()}
    paragraphs = b",\n".join(map(msgspec.json.encode, places))
    lists = b",\n".join(msgspec.json.encode({key: each})[1:-1] for key, each in points.items())
    return b'{"format": 1,\n"paragraphs": [\n%b\n],\n"points": {\n%b\n}}\n' % (paragraphs, lists)
