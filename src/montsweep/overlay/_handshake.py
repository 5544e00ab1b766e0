"""TLS handshakes between stock `openssl s_server` and `s_client`, over the loopback interface, and their traces."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from montsweep.errors import BuildError, SetupError

_GREETING = "montsweep"
_MOST_S = 3600


@dataclass(frozen=True)
class Step:
    """A line of MONTSWEEP_TRACE."""

    operation: str
    algorithm: str
    calls: int
    cycles: int
    bus_words: int
    status: str


@dataclass
class Side:
    output: str = ""
    steps: list[Step] = field(default_factory=list)
    port: int = 0


def read_trace(path: Path) -> list[Step]:
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    rows = ([word.partition("=")[2] for word in line.split()] for line in lines)
    return [Step(row[0], row[1], int(row[2]), int(row[3]), int(row[4]), row[5]) for row in rows]


def _openssl() -> str:
    if not (path := shutil.which("openssl")):
        raise SetupError("a handshake needs the openssl program: apt install openssl, or conda install openssl=3")
    return path


@contextlib.contextmanager
def traced(configuration: Path | None) -> Iterator[tuple[dict[str, str], Side]]:
    """The environment of a program that uses this provider, or none. On leaving, the Side has its steps."""
    environment = {name: value for name, value in os.environ.items() if name != "OPENSSL_CONF"}
    with tempfile.TemporaryDirectory() as scratch:
        trace, side = Path(scratch, "trace"), Side()
        if configuration:
            environment |= {"OPENSSL_CONF": str(configuration), "MONTSWEEP_TRACE": str(trace)}
        yield environment, side
        side.steps = read_trace(trace)


def write_certificate(path: Path, key: str | int) -> Path:
    """A new key, on that curve or for RSA of so many bits, with a certificate for localhost that it has signed."""
    kind = [f"rsa:{key}"] if isinstance(key, int) else ["ec", "-pkeyopt", f"ec_paramgen_curve:{key}"]
    command = [_openssl(), "req", "-x509", "-nodes", "-newkey", *kind, "-subj", "/CN=localhost", "-keyout", "-"]
    with traced(None) as (environment, _):
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise BuildError(f"openssl made no certificate:\n{done.stderr.strip()}")
    path.write_text(done.stdout, encoding="utf-8")
    return path


@contextlib.contextmanager
def serving(certificate: Path, options: Sequence[str], configuration: Path | None) -> Iterator[Side]:
    """A server for one connection, which answers each line with its reverse."""
    command = [_openssl(), "s_server", "-accept", "127.0.0.1:0", "-naccept", "1", "-rev", "-cert", str(certificate)]
    with traced(configuration) as (environment, side):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen([*command, *options], env=environment, text=True, **pipes) as server:  # type: ignore[call-overload]
            try:
                while not (line := server.stdout.readline()).startswith("ACCEPT"):
                    side.output += line
                    if not line:
                        raise BuildError(f"openssl s_server did not start:\n{side.output.strip()}")
                side.port = int(line.rpartition(":")[2])
                yield side
                with contextlib.suppress(subprocess.TimeoutExpired):  # No client has come.
                    server.wait(timeout=5)
            finally:
                server.kill()
            side.output += server.stdout.read()


def connect(port: int, certificate: Path, options: Sequence[str], configuration: Path | None) -> Side:
    """A client that trusts only this certificate, sends a line, and takes the answer."""
    command = [_openssl(), "s_client", "-connect", f"127.0.0.1:{port}", "-CAfile", str(certificate), *options]
    command += ["-verify_return_error", "-brief", "-ign_eof"]
    with traced(configuration) as (environment, side):
        given = f"{_GREETING}\nCLOSE\n"
        done = subprocess.run(command, input=given, env=environment, capture_output=True, text=True, timeout=_MOST_S)
        side.output = done.stderr + done.stdout
    return side


def has_answer(client: Side) -> bool:
    return _GREETING[::-1] in client.output.splitlines()
