"""`montsweep cc`."""

import argparse
from pathlib import Path

from montsweep.errors import InputError
from montsweep.overlay._programs import build_program


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("overlay", type=Path, help="a folder that `montsweep overlay` wrote")
    parser.add_argument("sources", nargs="+", type=Path, help="your C files, which include montsweep.h")
    parser.add_argument("--out", "-o", type=Path, metavar="FILE", help="default: the first source, without its .c")
    parser.add_argument("--simulate", action="store_true", help="for this machine, with the simulated board linked in")


def main(args: argparse.Namespace) -> int:
    out = args.out or args.sources[0].with_suffix("")
    for source in args.sources:
        if not source.is_file():
            raise InputError(f"there is no file {source}")
        if source.resolve() == out.resolve():
            raise InputError(f"the program would replace {source}: choose another --out")
    build_program(args.overlay, [source.absolute() for source in args.sources], out, args.simulate)
    print(f"Wrote {out}, for {'this machine and the simulated board' if args.simulate else 'Linux on the board'}.")
    return 0
