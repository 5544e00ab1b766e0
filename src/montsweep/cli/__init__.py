"""The `montsweep` command. Each subcommand is a module with `add_arguments(parser)` and `main(args) -> int`."""

import argparse
import importlib
import io
import keyword
import os
import sys
from collections.abc import Sequence

from montsweep import __version__
from montsweep.errors import InputError, MontsweepError

_COMMANDS = {
    "run": "build, check and measure every point of a sweep",
    "check": "check one point of a kernel, with no synthesis",
    "status": "show how far a sweep has come",
    "explain": "say what limits a point's II and clock",
    "directives": "print a point's directives as Tcl, cfg lines or pragmas",
    "best": "find the best point under limits",
    "report": "draw a sweep's figures and write its HTML page",
    "table": "write a LaTeX table of the front, or of any points",
    "overlay": "wrap a point as a PYNQ overlay",
    "selftest": "check and time an overlay, on the board or simulated",
    "cc": "build a C program with an overlay's driver",
    "provider": "build an OpenSSL 3 provider that runs on an overlay",
    "handshake": "show what a TLS handshake costs on an overlay",
    "file": "sign, verify, encrypt or decrypt a file on an overlay",
    "system": "show what each design gains for RSA once the bus is counted",
    "new": "write a working kernel folder to start from",
    "import": "read Vitis HLS projects or board timings into a table",
    "inspect": "print what one Vitis HLS or Vivado report says, as JSON",
    "cache": "show or clear the cache",
    "doctor": "say which tools were found",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Returns 0 on success, 1 when a point or a tool failed, and 2 for a wrong call or file."""
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="montsweep",
        description="Design-space exploration for HLS accelerators.",
        epilog="To begin: montsweep run quick",
    )
    parser.add_argument("--version", action="version", version=f"montsweep {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in argv[:1]:  # Only the chosen command is imported, so that --help is quick.
            try:
                module = importlib.import_module(f"montsweep.cli.{name}{'_' if keyword.iskeyword(name) else ''}")
            except ModuleNotFoundError as error:  # A board has only what the driver needs.
                parser.exit(1, f"montsweep: `{name}` needs a PC with Python 3.11+ and a full install: {error}\n")
            module.add_arguments(command)
            command.set_defaults(main=module.main)
    args = parser.parse_args(argv or ["--help"])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every terminal has µ and ≤.
    try:
        return int(args.main(args))
    except BrokenPipeError:  # As under `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (MontsweepError, OSError) as error:
        print(f"montsweep: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return 130
