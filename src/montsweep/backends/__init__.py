"""A backend turns a point into hardware and figures.

Each is a module or package in here with `create(options: Options) -> Backend`, and is found by its name.
"""

import importlib
import pkgutil
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from msgspec import Struct

from montsweep.errors import InputError
from montsweep.kernel import Point
from montsweep.model.design import Hardware
from montsweep.model.figures import Figures
from montsweep.support.explanations import EXPLANATION
from montsweep.support.inputs import choose

__all__ = ["EXPLANATION", "Backend", "Emitter", "Figures", "Options", "load_backend"]

DEFAULT_BACKEND = "builtin"


class Options(Struct, frozen=True, omit_defaults=True):
    """What the user asked of a backend. `create` raises InputError for whatever it cannot honour."""

    tool: str | None = None
    """The HLS install to use."""
    vivado: str | None = None
    implement: bool = False
    export_ip: bool = False
    settings: dict[str, Any] = {}
    """The sweep file's table that is named after the backend, such as [vitis]."""

    def portable(self) -> "Options":
        """Without this machine's paths: what is stored with the results."""
        return Options(None, None, self.implement, self.export_ip, self.settings)


class Backend(Protocol):
    """It may also have `memory_gb`, what one point needs (1 by default), which bounds the default of -j."""

    @property
    def name(self) -> str: ...

    def versions(self) -> dict[str, str]:
        """The tools and code hashes whose change makes a row stale. "tool" is the `tool_version` column.

        A worker calls this once and then forks for each point, so whatever is imported or cached by now is warm.
        """

    def build(self, point: Point) -> Hardware:
        """Cached."""

    def measure(self, point: Point, folder: Path) -> Figures:
        """Leaves the Verilog, explanation.txt and logs in `folder`. Raises WrongResult, BuildError or SetupError."""


@runtime_checkable
class Emitter(Protocol):
    """A backend that supports --emit-only."""

    def emit(self, point: Point, folder: Path) -> None:
        """Fills `folder` with all that another machine needs to run the point. Needs no tool."""


def backend_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if module.name != "with_vivado"]


def load_backend(name: str = DEFAULT_BACKEND, options: Options = Options()) -> Backend:  # noqa: B008
    """`name` is a module in this package, or the dotted name of one elsewhere."""
    path = name if "." in name else f"{__name__}.{choose(name, backend_names(), 'backend')}"
    try:
        create = importlib.import_module(path).create
    except (ModuleNotFoundError, AttributeError, TypeError) as error:
        raise InputError(f"cannot load the backend {name}: {error}") from error
    backend: Backend = create(options)
    return backend
