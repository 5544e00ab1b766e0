"""`montsweep file sign OVERLAY FILE --key KEY`, and its like. It runs on the board, so it imports only the driver."""

import argparse
import tempfile
from pathlib import Path

from montsweep.board import Accelerator, ecc, ecies, load
from montsweep.errors import InputError

_MOST_BYTES = 64 << 20
"""A file is held in memory a few times over, and a Zedboard has 512 MB."""
_SIGNATURE, _SEALED = ".sig", ".ecies"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", choices=("sign", "verify", "encrypt", "decrypt"))
    add("overlay", type=Path, help="a folder that `montsweep overlay` wrote, with a curve kernel")
    add("file", type=Path)
    add("--key", type=Path, required=True, help="in PEM or DER: private to sign or decrypt, and otherwise public")
    add("--password-file", type=Path, metavar="FILE", help="its first line is the key's password")
    add("--signature", type=Path, metavar="FILE", help=f"to verify; default: FILE{_SIGNATURE}")
    add("--out", type=Path, metavar="FILE", help=f"default: FILE{_SIGNATURE}, FILE{_SEALED}, or FILE without that")
    add("--hash", default="sha256", metavar="NAME", help="a signature's; default: sha256")
    add("--aes-bits", type=int, choices=(128, 256), help="default: the most that the overlay takes")
    add("--simulate", action="store_true", help="use the simulated board")
    add("--force", action="store_true", help="replace a file that is already at --out")


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    if path.stat().st_size > _MOST_BYTES + 1024 * (path.suffix == _SEALED):
        raise InputError(f"{path} is larger than the limit of {_MOST_BYTES >> 20} MiB")
    return path.read_bytes()


def _out(args: argparse.Namespace) -> Path:
    file: Path = args.file
    if args.action == "decrypt" and not args.out and file.suffix != _SEALED:
        raise InputError(f"{file} does not end in {_SEALED}, so name the plain text's file with --out")
    names = {"sign": file.name + _SIGNATURE, "encrypt": file.name + _SEALED, "decrypt": file.stem}
    out: Path = args.out or file.with_name(names[args.action])
    if not out.parent.is_dir():
        raise InputError(f"there is no folder {out.parent}")
    if out.exists() and (not out.is_file() or out.samefile(file) or out.samefile(args.key)):
        raise InputError(f"{out} would be lost: choose another --out")
    if out.exists() and not args.force:
        raise InputError(f"{out} exists: choose another --out, or replace it with --force")
    return out


def _write(path: Path, data: bytes, is_private: bool) -> None:
    """All of it, or nothing."""
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        whole = Path(scratch, "whole")
        whole.touch(0o600 if is_private else 0o666)
        whole.write_bytes(data)
        whole.replace(path)


def _costs(acc: Accelerator, simulate: bool) -> str:
    used = [each for each in acc.kernels.values() if each.calls]
    lines = (f"  {x.point}: {x.calls:,} calls, {x.cycles:,} cycles, {x.bus_words:,} bus words" for x in used)
    return "\n".join([f"On the {'simulated ' * simulate}board:", *lines])


def main(args: argparse.Namespace) -> int:
    """Returns 1 for a signature that is not right."""
    password = _read(args.password_file).partition(b"\n")[0].rstrip(b"\r") if args.password_file else None
    data, key = _read(args.file), ecc.load_key(_read(args.key), password)
    public, is_right = key.public if isinstance(key, ecc.PrivateKey) else key, True
    path = args.signature or args.file.with_name(args.file.name + _SIGNATURE) if args.action == "verify" else _out(args)
    with load(args.overlay, args.simulate) as acc:
        if args.action == "verify":
            is_right = ecc.verify(acc, public, data, _read(path), args.hash)
            print(f"{path} is {'' if is_right else 'NOT '}a right signature of {args.file}.")
        else:
            if args.action == "sign":
                result = ecc.sign(acc, key, data, args.hash)
            else:
                result = getattr(ecies, args.action)(acc, key, data, aes_bits=args.aes_bits)
            _write(path, result, is_private=args.action == "decrypt")
            print(f"Wrote {path}.")
        print(_costs(acc, args.simulate))
        if args.action in ("sign", "verify") and not hasattr(acc, args.hash):
            print(f"The processor made the hash, since the overlay has no kernel for {args.hash}.")
    return 0 if is_right else 1
