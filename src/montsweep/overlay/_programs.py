"""Builds C against an overlay's driver with zig's clang: for Linux on the board, or for the simulated one."""

import os
import platform
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from montsweep.board._manifest import DRIVER, read_manifest
from montsweep.errors import BuildError, InputError
from montsweep.overlay._simulated import build_board
from montsweep.support.bundled import package_folder
from montsweep.support.cache import cache_root

# PYNQ 3 is Ubuntu 22.04. This machine's target is the oldest with memfd_create, so that it runs on any in use.
_BOARD = ("-target", "arm-linux-gnueabihf.2.35", "-mcpu=cortex_a9")
_HERE = ("-target", f"{platform.machine()}-linux-gnu.2.28", "-DMONTSWEEP_SIMULATED")


def for_linux(simulate: bool) -> list[str]:
    return [*(_HERE if simulate else _BOARD), "-O2", "-s"]


def zig_cc(target: Sequence[str], arguments: Sequence[str | Path]) -> None:
    command = [package_folder("ziglang") / "zig", "cc", *target, *arguments]
    with tempfile.TemporaryDirectory() as scratch:
        caches = {"ZIG_GLOBAL_CACHE_DIR": str(cache_root() / "zig"), "ZIG_LOCAL_CACHE_DIR": scratch}
        done = subprocess.run(command, env=os.environ | caches, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise BuildError(f"the C compiler failed:\n{done.stderr.strip()[:4000]}")


def driver_of(overlay: Path) -> Path:
    read_manifest(overlay)
    driver = overlay.absolute() / DRIVER
    if not (driver / "overlay.c").is_file():
        raise InputError(f"{overlay} has no C driver: write it again with `montsweep overlay`")
    return driver


def build_program(overlay: Path, arguments: Sequence[str | Path], out: Path, simulate: bool) -> None:
    """`arguments` are the sources, and any options for the compiler."""
    driver = driver_of(overlay)
    board = [build_board(overlay) / "model.o"] if simulate else []
    out.parent.mkdir(parents=True, exist_ok=True)
    zig_cc(for_linux(simulate), [f"-I{driver}", *sorted(driver.glob("*.c")), *board, *arguments, "-o", out.absolute()])
