"""`montsweep overlay`."""

import argparse
import contextlib
import dataclasses
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec

from montsweep.amd.vivado.tool import VIVADO, find_tool, find_vivado
from montsweep.backends import load_backend
from montsweep.board._manifest import BITSTREAM, HANDOFF, read_manifest
from montsweep.errors import BuildError, InputError
from montsweep.model.columns import MEASURED
from montsweep.overlay._folder import Member, load_board, require_room, write_kernels
from montsweep.store import Stored, find_point


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("points", nargs="+", metavar="POINT", help="an id from points.csv; several share one overlay")
    parser.add_argument(
        "--results", type=Path, action="append", metavar="DIR", help="a sweep to look in; default: all under results/"
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: overlays/POINT, with _ between several")
    parser.add_argument("--board", default="zedboard", help="zedboard (the default), pynq-z2, or a board's TOML file")
    parser.add_argument(
        "--clock-ns", type=float, metavar="NS", help="default: the slowest point's clock, or the period it reached"
    )
    parser.add_argument("--tool", metavar="PATH", help="for a Vitis sweep, its HLS tool; default: the one on the PATH")
    parser.add_argument("--vivado", metavar="PATH", help="the Vivado to build with; default: the one on the PATH")
    parser.add_argument("--no-build", action="store_true", help="write the folder, but do not run Vivado")
    parser.add_argument("--force", action="store_true", help="replace a bitstream that is already in the folder")


def _find(point_id: str, results: Sequence[Path | None]) -> Stored:
    for each in results[:-1]:
        with contextlib.suppress(InputError):
            return find_point(point_id, each)
    return find_point(point_id, results[-1])


def _wrappable(stored: Stored) -> Stored:
    point, row = stored.point, stored.row
    if row["status"] not in MEASURED:
        raise InputError(f"{point.id} is {row['status']}, so it has no hardware to wrap: {row['message']}")
    if point.coupling == "none":
        raise InputError(f"{point.id} is software alone, so it has no hardware to wrap")
    if point.coupling:
        print(f"The overlay has {point.alone.id} alone, since the board has a processor of its own.", file=sys.stderr)
        return dataclasses.replace(stored, point=point.alone, row={})
    if stored.stale:
        print(f"A kernel or tool has changed since {point.id} was swept, and so may its figures.", file=sys.stderr)
    if row.get("fits") is False:
        print(f"Warning: the sweep found that {point.id} does not fit {point.part}.", file=sys.stderr)
    return stored


def _member(stored: Stored, tool: str | None) -> Member:
    options = msgspec.structs.replace(stored.metadata.options, tool=tool)
    return Member(stored.point, load_backend(stored.metadata.backend, options).build(stored.point), stored.row)


def main(args: argparse.Namespace) -> int:
    board = load_board(args.board)
    found = [_wrappable(_find(point_id, args.results or [None])) for point_id in args.points]
    vivado = None if args.no_build else find_vivado(args.vivado) if args.vivado else find_tool(VIVADO)
    require_room([(each.point, each.row) for each in found], board)

    folder = args.out or Path("overlays", "_".join(each.point.id for each in found))
    members = [_member(each, args.tool) for each in found]
    if areas := write_kernels(members, folder.expanduser(), board, args.clock_ns, args.force):
        print(f"{areas}\nThe kernels' areas are their sweeps', and the wrappers' is from Yosys.")
    manifest, quoted = read_manifest(folder), shlex.quote(str(folder))
    print(f"Wrote {folder}, for the {manifest.board.name} at {manifest.clock_ns:g} ns.")

    def built() -> bool:
        return all((folder / name).is_file() for name in (BITSTREAM, HANDOFF))

    if vivado and not built():
        print(f"Building it with Vivado {vivado.version}, which takes some minutes.", flush=True)
        vivado.run(folder / "build.tcl")
        if not built():
            raise BuildError(f"Vivado reported no error, but left no {BITSTREAM} and {HANDOFF}: see {folder}/build.log")
    if built():
        print(f"{BITSTREAM} meets timing. Copy the folder to the board, and there run: montsweep selftest FOLDER")
    else:
        print(f"It has no bitstream yet{'' if args.no_build else ', since Vivado was not found'}.")
        print("  To build one, in that folder, on a machine with Vivado:  vivado -mode batch -source build.tcl")
        print(f"  To try it now on the simulated board:                    montsweep selftest {quoted} --simulate")
    return 0
