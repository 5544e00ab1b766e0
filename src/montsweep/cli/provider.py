"""`montsweep provider`."""

import argparse
import shlex
from pathlib import Path, PurePosixPath

from montsweep.board._manifest import read_manifest
from montsweep.overlay._provider import CONFIGURATION, curves_of, prime_bits, write_provider


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("overlay", type=Path, help="a folder that `montsweep overlay` wrote")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: provider, in the overlay's folder")
    parser.add_argument("--simulate", action="store_true", help="for this machine, with the simulated board linked in")
    parser.add_argument("--at", type=PurePosixPath, metavar="DIR", help="where you will put DIR; default: where it is")
    parser.add_argument("--headers", type=Path, metavar="DIR", help="the folder that has OpenSSL's openssl/*.h")


def main(args: argparse.Namespace) -> int:
    out = args.out or args.overlay / "provider"
    path = write_provider(args.overlay, out, args.simulate, args.headers, args.at)
    print(f"Wrote {out}, for {'this machine and the simulated board' if args.simulate else 'Linux on the board'}.")
    if curves := curves_of(args.overlay):
        print(f"On the overlay: ECDHE and ECDSA on {', '.join(map(str, curves))}.")
    else:
        print(f"On the overlay: RSA with keys of up to {2 * prime_bits(args.overlay)} bits.")
    if read_manifest(args.overlay).constant_time is False:
        print("This kernel's time would give secrets away, so it only verifies. The rest stays in software.")
    place = args.at or path.parent
    if not args.simulate:
        print(f"Copy the folder to {place} on the board, and program the fabric. Then, as root:")
    print(f"  export OPENSSL_CONF={shlex.quote(str(place / CONFIGURATION))}")
    print("  openssl list -providers    # must show montsweep, since OpenSSL is silent if it cannot load it")
    return 0
