"""`montsweep handshake`."""

import argparse
import tempfile
from pathlib import Path

from montsweep.board._manifest import read_manifest
from montsweep.cli.system import add_bus_argument
from montsweep.errors import BuildError, InputError
from montsweep.operations.curves import named_curve
from montsweep.overlay._handshake import Step, connect, has_answer, serving, write_certificate
from montsweep.overlay._provider import curves_of, prime_bits, write_provider

_TASKS = {
    "ec_keygen": "ECDHE",
    "ecdh": "ECDHE",
    "ecdsa_sign": "signing",
    "rsa_private": "signing",
    "ecdsa_verify": "verifying",
    "rsa_verify": "verifying",
}
_BELLEMOU_MS = {"ECDHE": 1.7, "signing": 3.5, "verifying": 4.1, "handshake": 67.5}
"""Bellemou et al., Electronics 8(11), 2019, table 4."""
_NOTES = """
A TLS 1.2 handshake ran between openssl s_server and s_client, each on a simulated board, and they exchanged data.
Cycles and bus words are simulated. Times are estimated from them, at {clock_ns:g} ns a cycle and {bus_ns:g} ns a word,
with no overlap. They leave out all that the ARM does: hashing, random numbers, the arithmetic and the checks around
each operation, parsing, and the driver's own instructions. They leave out the network too, and a chain of
certificates, where each link is one more verification.
Bellemou's figures are published ones, for B-233 on a Zynq. They were measured, and include the ARM's share; his
handshake includes the network. So they are for scale, and are not like for like."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("overlay", type=Path, help="a folder that `montsweep overlay` wrote")
    parser.add_argument("--curve", help="default: P-256 or B-233, or else the largest that the overlay serves")
    parser.add_argument("--headers", type=Path, metavar="DIR", help="the folder that has OpenSSL's openssl/*.h")
    add_bus_argument(parser)


def _key(overlay: Path, wanted: str | None) -> str | int:
    """A curve's name, or the bits of an RSA key."""
    curves = curves_of(overlay)
    if wanted and named_curve(wanted) not in curves:
        raise InputError(f"this overlay serves {', '.join(map(str, curves)) or 'no curve'}, and not {wanted}")
    if curves:
        return (named_curve(wanted) if wanted else curves[0]).name
    if (bits := min(2 * prime_bits(overlay), 2048)) < 1024:
        raise InputError(f"TLS needs an RSA key of at least 1024 bits, and this overlay takes {bits}")
    return bits


def _row(side: str, task: str, steps: list[Step], clock_ns: float, bus_ns: float) -> str:
    cycles, words = sum(step.cycles for step in steps), sum(step.bus_words for step in steps)
    fabric_ms, bus_ms = cycles * clock_ns / 1e6, words * bus_ns / 1e6
    counts = f"{sum(step.calls for step in steps):>6,}{cycles:>12,}{words:>11,}"
    return (
        f"{side:8}{task:10}{counts}{fabric_ms:>11.3f}{bus_ms:>8.3f}{fabric_ms + bus_ms:>10.3f}{_BELLEMOU_MS[task]:>13}"
    )


def main(args: argparse.Namespace) -> int:
    manifest = read_manifest(args.overlay)
    with tempfile.TemporaryDirectory() as scratch:
        configuration = write_provider(args.overlay, Path(scratch), True, args.headers)
        key = _key(args.overlay, args.curve)
        certificate = write_certificate(Path(scratch, "server.pem"), key)
        suite = f"ECDHE-{'RSA' if isinstance(key, int) else 'ECDSA'}-AES128-SHA256"
        options = ["-tls1_2", "-cipher", f"{suite}:@SECLEVEL=1", *([] if isinstance(key, int) else ["-groups", key])]
        with serving(certificate, options, configuration) as server:
            client = connect(server.port, certificate, options, configuration)
    if not has_answer(client):
        raise BuildError(f"the handshake failed.\nThe server:\n{server.output}\nThe client:\n{client.output}")

    print(f"{manifest.point} at {1000 / manifest.clock_ns:.4g} MHz: {suite}, with a key of {key}", end="")
    print(" bits.\n" if isinstance(key, int) else ".\n")
    print(f"{'':18} calls      cycles  bus words  fabric ms  bus ms  total ms  Bellemou ms")
    for name, side in (("server", server), ("client", client)):
        for task in ("ECDHE", "signing", "verifying"):
            if steps := [step for step in side.steps if _TASKS[step.operation] == task]:
                print(_row(name, task, steps, manifest.clock_ns, args.bus))
        print(_row(name, "handshake", side.steps, manifest.clock_ns, args.bus))
    print(_NOTES.format(clock_ns=manifest.clock_ns, bus_ns=args.bus))
    if manifest.constant_time is False or isinstance(key, int):
        print("What has no row ran in software, and is left out as well.")
    if manifest.operation == "rsa_private":
        print("Signing includes loading the key, which a process does only once if nobody else uses the overlay.")
    return 0
