"""Builds the OpenSSL 3 provider of an overlay, and writes the configuration that loads it."""

import importlib.metadata
import os
import re
import shutil
import tempfile
from pathlib import Path, PurePath

import jinja2

from montsweep.board._accelerator import SIMULATED_TIMEOUT_S, TIMEOUT_S
from montsweep.board._manifest import Manifest, read_manifest
from montsweep.errors import InputError, SetupError
from montsweep.operations._group import AnyCurve
from montsweep.operations.curves import _sec_name, named_curve
from montsweep.overlay._driver_files import OPERATIONS_IN_C
from montsweep.overlay._programs import build_program, driver_of, for_linux, zig_cc

CONFIGURATION, MODULE = "openssl.cnf", "montsweep.so"

_SOURCES = Path(__file__).with_name("provider")
_USUAL_GROUPS = ("X25519", "secp256r1", "X448", "secp521r1", "secp384r1", "ffdhe2048", "ffdhe3072", "ffdhe4096")
_HEADING = "# Set OPENSSL_CONF to this file"


def find_headers(given: Path | None = None) -> tuple[Path, str]:
    """The folder that has OpenSSL 3's openssl/ folder, and their version."""
    conda = [Path(prefix, "include")] if (prefix := os.environ.get("CONDA_PREFIX")) else []
    for folder in [given] if given else [Path("/usr/include"), *conda]:
        path = folder / "openssl" / "opensslv.h"
        text = path.read_text(encoding="utf-8") if path.is_file() else ""
        if version := re.search(r'OPENSSL_VERSION_STR +"(3\.[^"]+)"', text):
            return folder, version[1]
    if given:
        raise SetupError(f"{given} has no openssl/opensslv.h of OpenSSL 3")
    raise SetupError("a provider needs OpenSSL 3's headers: apt install libssl-dev, or conda install openssl=3")


def curves_of(overlay: Path) -> list[AnyCurve]:
    """Those that the overlay's driver serves: P-256 first, which every peer has, and then the largest."""
    names = re.findall(r'^    \{"([^"]+)", "', (driver_of(overlay) / "overlay.c").read_text(encoding="utf-8"), re.M)
    return sorted(map(named_curve, names), key=lambda curve: (curve.name != "P-256", -curve.bits))


def prime_bits(overlay: Path) -> int:
    """The size of the largest RSA prime that the overlay's driver takes, or 0."""
    header = (driver_of(overlay) / "overlay.h").read_text(encoding="utf-8")
    bits = int(re.findall(r"MONTSWEEP_MODULUS_BITS (\d+)", header)[0])
    return {"scalar_mul": 0, "rsa_private": (bits + 1) // 2}.get(read_manifest(overlay).operation, bits)


def _configuration(manifest: Manifest, curves: list[AnyCurve], module: PurePath, simulate: bool) -> str:
    if not str(module).isprintable():
        raise InputError(f"OpenSSL's configuration cannot hold the path {str(module)!r}")
    groups = [_sec_name(curve) for curve in curves if manifest.constant_time is not False]
    template = jinja2.Template((_SOURCES / f"{CONFIGURATION}.in").read_text(encoding="utf-8"), trim_blocks=True)
    text: str = template.render(
        point=manifest.point,
        module=re.sub(r'["\\]', r"\\\g<0>", str(module)),
        timeout_s=f"{SIMULATED_TIMEOUT_S if simulate else TIMEOUT_S:g}",
        groups=groups and list(dict.fromkeys([*groups, *_USUAL_GROUPS])),
    )
    return text + "\n"


def write_provider(
    overlay: Path, out: Path, simulate: bool, headers: Path | None = None, at: PurePath | None = None
) -> Path:
    """Returns the configuration's path. `at` is where `out` will be when it is used."""
    manifest, curves = read_manifest(overlay), curves_of(overlay)
    if not curves and not prime_bits(overlay):
        raise InputError(
            f"{manifest.point} has nothing for OpenSSL: a provider needs a kernel for {', '.join(OPERATIONS_IN_C)} "
            "with a driver.c, and for scalar_mul a named curve"
        )
    if at and not at.is_absolute():
        raise InputError(f"--at must be a whole path, from /, and not {at}")
    path, include = out.absolute() / CONFIGURATION, find_headers(headers)[0]
    if path.exists() and not path.read_bytes().startswith(_HEADING.encode()):
        raise InputError(f"{path} is not a provider's, and would be lost: choose another --out")
    configuration = _configuration(manifest, curves, (at or path.parent) / MODULE, simulate)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # Only these are copied, since the C library's headers beside them are this machine's. Debian keeps two apart.
        for folder in (include / "openssl", *include.glob("*-linux-gnu*/openssl")):
            shutil.copytree(folder, scratch / "openssl", dirs_exist_ok=True)
        # To link against this in place of the board's library makes the loader look for the real one.
        (scratch / "crypto.c").write_text("unsigned OPENSSL_version_major(void) { return 0; }\n")
        stand_in: list[str | Path] = [scratch / "crypto.c", "-Wl,-soname,libcrypto.so.3", "-o", scratch / "crypto.so"]
        zig_cc(for_linux(simulate), ["-shared", *stand_in])
        (scratch / "exports").write_text("{ global: OSSL_provider_init; local: *; };\n")
        macros = {
            "DESCRIPTION": f'"montsweep, {"on a simulated board" if simulate else "on the board"}"',
            "VERSION": f'"{importlib.metadata.version("montsweep")}"',
            "IS_LEAKY": int(manifest.constant_time is False),
        }
        arguments: list[str | Path] = [*sorted(_SOURCES.glob("*.c")), scratch / "crypto.so", f"-I{scratch}"]
        arguments += [f"-fmacro-prefix-map={_SOURCES}=.", *(f"-D{macro}={value}" for macro, value in macros.items())]
        arguments += ["-shared", "-fPIC", "-Wl,-z,nodelete", "-Xlinker", f"--version-script={scratch / 'exports'}"]
        build_program(overlay, arguments, scratch / MODULE, simulate)
        out.mkdir(parents=True, exist_ok=True)
        (out / MODULE).unlink(missing_ok=True)  # A server may be running on it, so it is not written over.
        shutil.copy(scratch / MODULE, out)
    path.write_text(configuration, encoding="utf-8")
    return path
