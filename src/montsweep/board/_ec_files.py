"""Elliptic-curve keys in ASN.1. `cryptography` has no binary curves, so asn1crypto reads and writes the structures."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

from montsweep.board import _key_files as key_files
from montsweep.board._key_files import library
from montsweep.board._padding import size
from montsweep.errors import InputError
from montsweep.operations._group import AnyCurve
from montsweep.operations.curves import _sec_name, curve_names, named_curve

Parts = tuple[AnyCurve, bytes | None, int | None]
"""A key's curve, its point in SEC 1's form if it is given, and its secret if it has one."""
_UNENCRYPTED = "cryptography encrypts no key on this curve: use `openssl pkey` to add or take off a password"


def _curve(parameters: Any) -> AnyCurve:
    if parameters.name == "named":
        return named_curve(parameters.native)
    given = parameters.native
    a, b = (int.from_bytes(given["curve"][name], "big") for name in "ab")
    for curve in map(named_curve, curve_names() + curve_names(binary=True)):
        x, y = (each.to_bytes(size(curve.bits), "big") for each in curve.generator)
        generators = b"\x04" + x + y, bytes([2 + curve.is_odd(curve.generator)]) + x
        if (a, b, given["order"]) == (curve.a, curve.b, curve.order) and given["base"] in generators:
            return curve
    raise InputError("the key spells out a curve that is none of the named ones")


def _ec_parameters(info: Any, field: str) -> Any:
    if info.algorithm != "ec":
        raise InputError(f"this needs a key on a curve, and that one is for {info.algorithm.upper()}")
    return info[field]["parameters"]


def _private(key: Any, parameters: Any) -> Parts:
    return _curve(parameters), key["public_key"].native, key["private_key"].native


def _public(info: Any) -> Parts:
    return _curve(_ec_parameters(info, "algorithm")), info["public_key"].native, None


def _parts(der: bytes) -> Parts | None:
    keys, x509 = library("asn1crypto.keys"), library("asn1crypto.x509")

    def pkcs8(info: Any) -> Parts:
        parameters = _ec_parameters(info, "private_key_algorithm")
        return _private(info["private_key"].parsed, parameters)

    readers: dict[Any, Callable[[Any], Parts]] = {
        keys.PrivateKeyInfo: pkcs8,
        keys.ECPrivateKey: lambda key: _private(key, key["parameters"]),
        keys.PublicKeyInfo: _public,
        x509.Certificate: lambda certificate: _public(certificate.public_key),
    }
    for structure, reader in readers.items():
        try:
            return reader(structure.load(der, strict=True))
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, AttributeError):  # It is another structure.
            continue
    return None


def read(source: Any, password: bytes | str | None) -> Parts:
    try:
        key = key_files.read(source, password)
        if not hasattr(key, "curve"):
            raise InputError(f"this needs a key on a curve, not a {type(key).__name__}")
        blocks = [key_files.write(key, "DER")]
    except key_files.UnknownKind:
        blocks = [data := key_files.contents(source) or key_files.certificate_der(source)]
        with contextlib.suppress(ValueError):  # It is DER.
            found = library("asn1crypto.pem").unarmor(data, multiple=True)
            blocks = [der for _, _, der in sorted(found, key=lambda block: "PRIVATE" not in block[0])]
    if parts := next(filter(None, map(_parts, blocks)), None):
        return parts
    raise InputError(_UNENCRYPTED if password else "that is no valid key on a curve")


def _der(curve: AnyCurve, point: bytes | None, d: int | None) -> bytes:
    keys = library("asn1crypto.keys")
    if not (name := _sec_name(curve)):
        raise InputError(f"only keys on named curves can be written, and {curve} is none")
    algorithm = {"algorithm": "ec", "parameters": keys.ECDomainParameters("named", name)}
    if d is None:
        return bytes(keys.PublicKeyInfo({"algorithm": algorithm, "public_key": point}).dump())
    secret = keys.ECPrivateKey({"version": 1, "private_key": d, "public_key": point})
    secret.set_key_size(size(curve.order.bit_length()))
    return bytes(keys.PrivateKeyInfo({"version": 0, "private_key_algorithm": algorithm, "private_key": secret}).dump())


def to_cryptography(parts: Parts) -> Any:
    return key_files.read(_der(*parts), None)


def write(parts: Parts, encoding: str, password: bytes | str | None) -> bytes:
    try:
        return key_files.write(to_cryptography(parts), encoding, password)
    except key_files.UnknownKind:
        if password is not None:
            raise InputError(_UNENCRYPTED) from None
    title = "PUBLIC KEY" if parts[2] is None else "PRIVATE KEY"
    return _der(*parts) if encoding == "DER" else bytes(library("asn1crypto.pem").armor(title, _der(*parts)))
