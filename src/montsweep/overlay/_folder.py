"""Writes an overlay folder: the wrapped Verilog, Vivado's scripts, and all that the driver needs."""

import contextlib
import dataclasses
import json
import math
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from montsweep.board._manifest import (
    BITSTREAM,
    CASES,
    DRIVER,
    FORMAT,
    FORMAT_OF_SEVERAL,
    HANDOFF,
    HOST,
    INSTANCE,
    KERNELS,
    MANIFEST,
    OFFSETS,
    RTL,
    VECTORS,
    Board,
    Manifest,
    read_manifest,
    read_manifests,
    size_bytes,
)
from montsweep.board._zynq import divisors
from montsweep.check import record
from montsweep.check.survey import survey
from montsweep.check.testbench import with_depths
from montsweep.errors import InputError
from montsweep.kernel import Point
from montsweep.model.design import Hardware, write_files
from montsweep.operations.stored import to_stored
from montsweep.overlay import _area as area
from montsweep.overlay._driver_files import BASE_ADDRESS, driver_files, identifier, offsets
from montsweep.overlay._several import all_masters, joined
from montsweep.overlay._wrapper import TOP, masters, wrap
from montsweep.support.bundled import bundled
from montsweep.support.cache import digest
from montsweep.support.inputs import check_format, choose, invalid, read_toml, with_keys, within
from montsweep.support.tcl import command

_BOARD_FORMAT = 1
_SHORTEST_CLOCK_NS = 4  # FCLK stops at 250 MHz
_MOST_KERNELS = 16


class Member(NamedTuple):
    """One of an overlay's kernels."""

    point: Point
    hardware: Hardware
    row: Mapping[str, Any]
    """Of points.csv. It is empty if the point was not swept."""


def load_board(name: str | os.PathLike[str]) -> Board:
    """A bundled board, or the one that a TOML file describes."""
    path = Path(name)
    if path.suffix.lower() != ".toml":
        boards = {each.stem: each for each in sorted((bundled("overlays") / "boards").glob("*.toml"))}
        path = boards[choose(str(name), boards, "board")]
    with within(path):
        check_format(document := read_toml(path), _BOARD_FORMAT)
        table = with_keys(document, ["format", *(field.name for field in dataclasses.fields(Board))])
        try:
            board = msgspec.convert({"name": path.stem, **table}, Board, strict=False)
        except msgspec.ValidationError as error:
            raise invalid(error) from None
        if not all(0 < mhz < math.inf for mhz in (board.crystal_mhz, board.arm_pll_mhz, board.io_pll_mhz)):
            raise InputError("frequencies must be above 0")
        if not board.name[:1].isalnum():  # The self-test writes it into a CSV file.
            raise InputError("a board's name must start with a letter or a digit")
    return board


def _board_clock_ns(board: Board, wanted_ns: float) -> float:
    """The shortest period that the board can make, of those no shorter than `wanted_ns`."""
    if not wanted_ns > 0:
        raise InputError(f"a clock period is above 0 ns, not {wanted_ns:g}")
    return round(1000 * math.prod(divisors(board.io_pll_mhz, max(wanted_ns, _SHORTEST_CLOCK_NS))) / board.io_pll_mhz, 4)


def _host_files(point: Point) -> dict[str, str]:
    """The cases that the RTL was checked with, and host.py or, for a plain function, its native build's answers."""
    if point.kernel.operation != "call":
        cases = [list(map(to_stored, given.values())) for given, _ in survey(point).cases]
        return {HOST: point.kernel.host_source or "", CASES: json.dumps(cases)}
    calls = [dataclasses.asdict(call) for (call,) in record(point)]
    if bench_calls := survey(with_depths(point)).bench_calls:  # The sweep has counted only these.
        calls[bench_calls:] = [call | {"counted": False} for call in calls[bench_calls:]]
    return {VECTORS: json.dumps(calls)}


def _roles(point: Point, hardware: Hardware) -> tuple[tuple[str, ...] | None, tuple[str, ...]]:
    """The arguments that hold secrets, and those that a batch fetches."""
    driver, parameters = point.kernel.driver, hardware.interface.parameters
    names = [each.name for each in parameters]
    for name in (*(driver.secrets or ()), *driver.results):  # Other knobs may give other arguments.
        if name not in names and not any(
            re.search(rf"\b{re.escape(name)}\b", text) for text in point.kernel.files.values()
        ):
            raise InputError(f"kernel.toml: driver names {name!r}, and the arguments are {', '.join(names)}")
    secrets = None if driver.secrets is None else tuple(name for name in names if name in driver.secrets)
    if masters(hardware.interface):
        return secrets, ()
    if point.kernel.operation == "call":
        return secrets, tuple(each.name for each in parameters if each.writable)
    return secrets, tuple(name for name in names if name in driver.results)


def _vivado_files(manifests: Sequence[Manifest], verilog: Mapping[str, str]) -> dict[str, str]:
    manifest = manifests[0]
    settings = {
        "part": manifest.board.part,
        "preset": manifest.board.preset,
        "crystal_mhz": manifest.board.crystal_mhz,
        "clock_ns": f"{manifest.clock_ns:g}",
        "top": TOP,
        "instance": INSTANCE,
        "base_address": hex(BASE_ADDRESS),
        "address_range": hex(size_bytes(manifests)),
    }
    lines = ["# What build.tcl builds. To change it, run `montsweep overlay` again."]
    lines += [command("set", name, value) for name, value in settings.items()]
    lines += [command("lappend", "sources", f"{RTL}/{name}") for name in sorted(verilog)]
    lines += [command("lappend", "masters", master.prefix) for master in all_masters(manifests)]
    constraint = (
        "# The period that the driver sets, in place of the nearest one that Vivado finds for the processing system.\n"
        f"create_clock -name clk_fpga_0 -period {manifest.clock_ns:g} "
        "[get_pins -hierarchical -filter {NAME =~ */PS7_i/FCLKCLK[0]}]\n"
        "# A new clock has none of the jitter that the processing system states for its own: 3 % of the period.\n"
        f"set_input_jitter clk_fpga_0 {0.03 * manifest.clock_ns:.5g}\n"
    )
    scripts = {path.name: path.read_text(encoding="utf-8") for path in (bundled("overlays") / "scripts").glob("*.tcl")}
    return {**scripts, "settings.tcl": "\n".join(lines) + "\n", "clock.xdc": constraint}


def _clear(folder: Path, identity: int, force: bool) -> None:
    """Takes out what another design left. A bitstream of this very design stays."""
    if not (folder / MANIFEST).is_file():
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} is in use and is not an overlay: choose another --out")
        return
    if force or read_manifest(folder).identity != identity:
        if (folder / BITSTREAM).exists() and not force:
            raise InputError(
                f"{folder} holds the bitstream of another design, board or clock: choose another --out, "
                "or replace it with --force"
            )
        for name in (BITSTREAM, HANDOFF):
            (folder / name).unlink(missing_ok=True)
    for name in (RTL, DRIVER):
        shutil.rmtree(folder / name, ignore_errors=True)
    with contextlib.suppress(InputError):  # With `force` the manifest may be damaged.
        for each in read_manifests(folder):
            if each.name and each.name == identifier(each.name):
                shutil.rmtree(each.files_in(folder), ignore_errors=True)


def write_overlay(
    point: Point,
    hardware: Hardware,
    folder: str | os.PathLike[str],
    *,
    board: str | os.PathLike[str] = "zedboard",
    clock_ns: float | None = None,
    row: Mapping[str, Any] | None = None,
    force: bool = False,
) -> Path:
    """Writes `folder`, ready for Vivado and for the simulated board. `row` is the point's row of points.csv.

    The clock is the point's, or the period that the sweep found if that is longer.
    """
    write_kernels([Member(point, hardware, row or {})], Path(folder).expanduser(), load_board(board), clock_ns, force)
    return Path(folder).expanduser()


def write_kernels(members: Sequence[Member], folder: Path, board: Board, clock_ns: float | None, force: bool) -> str:
    """As `write_overlay`, for one kernel or several on the slowest one's clock. For several, returns their areas."""
    wanted_ns = max(max(member.point.clock_ns, member.row.get("period_ns") or 0) for member in members)
    manifests = _manifests(members, board, _board_clock_ns(board, wanted_ns if clock_ns is None else clock_ns))
    identity = int(digest((_verilog(members, manifests), board, manifests[0].clock_ns))[:8], 16)
    manifests = [dataclasses.replace(each, identity=identity) for each in manifests]
    verilog = _verilog(members, manifests)
    areas = _areas(members, verilog, board) if len(members) > 1 else ""
    designs = [(member.point, manifest) for member, manifest in zip(members, manifests, strict=True)]
    listed = [dataclasses.asdict(each) | {OFFSETS: offsets(each)} for each in manifests]
    document = {"format": FORMAT_OF_SEVERAL, KERNELS: listed} if len(members) > 1 else listed[0]
    files = {
        MANIFEST: json.dumps(document, indent=2) + "\n",
        **_vivado_files(manifests, verilog),
        **{f"{RTL}/{name}": text for name, text in verilog.items()},
        **{f"{DRIVER}/{name}": text for name, text in driver_files(designs).items()},
    }
    for point, manifest in designs:
        files |= {str(manifest.files_in(Path()) / name): text for name, text in _host_files(point).items()}
    _clear(folder, identity, force)
    write_files(folder, files)
    return areas


def require_room(swept: Sequence[tuple[Point, Mapping[str, Any]]], board: Board) -> None:
    """Refuses several points whose rows already show that they cannot share the board, before any is built."""
    if len(swept) > _MOST_KERNELS:
        raise InputError(f"an overlay holds up to {_MOST_KERNELS} kernels, not {len(swept)}")
    if len(swept) > 1:
        _names([point for point, _ in swept])
        area.table({point.id: known for point, row in swept if (known := area.of_row(row))}, board.part)


def _manifests(members: Sequence[Member], board: Board, clock_ns: float) -> list[Manifest]:
    """They have no identity yet."""
    manifests = []
    for point, hardware, row in members:
        sweep = {name: value for name, value in row.items() if value is not None and name not in point.knobs}
        design = point.id, point.kernel.operation, point.knobs, board, clock_ns, 0, sweep
        arguments = hardware.interface.parameters, tuple(masters(hardware.interface))
        manifests.append(Manifest(FORMAT, *design, *arguments, point.constant_time, *_roles(point, hardware)))
    if len(members) == 1:
        return manifests
    step, names = max(each.layout.size_bytes for each in manifests), _names([member.point for member in members])
    return [dataclasses.replace(each, name=names[k], offset=k * step) for k, each in enumerate(manifests)]


def _names(points: Sequence[Point]) -> list[str]:
    """A kernel's name, unless it comes twice."""
    kernels = [point.kernel.name for point in points]
    names = [identifier(each.id if kernels.count(each.kernel.name) > 1 else each.kernel.name) for each in points]
    if twice := [point.id for point, name in zip(points, names, strict=True) if names.count(name) > 1]:
        raise InputError(f"{twice[0]} is given twice")
    return names


def _verilog(members: Sequence[Member], manifests: Sequence[Manifest]) -> dict[str, str]:
    pairs = zip(members, manifests, strict=True)
    return joined([wrap(member.hardware, each.identity, bool(each.results)) for member, each in pairs], manifests)


def _areas(members: Sequence[Member], verilog: dict[str, str], board: Board) -> str:
    areas = {point.id: area.of_row(row) or area.of_kernel(hardware) for point, hardware, row in members}
    return area.table(
        areas | {"wrappers": area.of_wrappers(verilog, [member.hardware for member in members])}, board.part
    )
