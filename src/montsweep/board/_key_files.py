"""Keys of any kind as PEM, DER and the objects of `cryptography`, which is imported only when it is needed."""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
from pathlib import Path
from typing import Any

from montsweep.errors import InputError, SetupError

_MOST_BYTES = 1 << 20


class UnknownKind(InputError):
    """`cryptography` found a key, and lacks its algorithm or its curve."""


def library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise SetupError(f"keys in files need {name.partition('.')[0]}: pip install 'montsweep[keys]'") from None


def _serialization() -> Any:
    return library("cryptography.hazmat.primitives.serialization")


def _password(password: bytes | str | None) -> bytes | None:
    if not isinstance(password, bytes | str | None) or password in (b"", ""):
        raise InputError("a password is bytes or text, and is not empty")
    return password.encode() if isinstance(password, str) else password


def contents(source: Any) -> bytes | None:
    """The bytes of a file, or of PEM or DER that is given as it is. None for any other object."""
    if isinstance(source, str) and "-----BEGIN" in source:
        source = source.encode()
    elif isinstance(source, str | os.PathLike):
        try:
            with Path(source).expanduser().open("rb") as file:
                source = file.read(_MOST_BYTES + 1)
        except (OSError, ValueError) as error:  # The text may be a key with no armour, so it is not repeated.
            name = source if isinstance(source, os.PathLike) or len(source) < 40 else "that text"
            raise InputError(f"{name} is neither PEM nor a file that can be read ({type(error).__name__})") from None
    if not isinstance(source, bytes | bytearray | memoryview):
        return None
    if len(source) > _MOST_BYTES:
        raise InputError("a key's file has at most 1 MiB")
    return bytes(source)


def _parse(data: bytes, password: bytes | None) -> Any:
    form, serialization = "pem" if b"-----BEGIN" in data else "der", _serialization()
    load_private = functools.partial(getattr(serialization, f"load_{form}_private_key"), data)
    try:
        return load_private(None)
    except TypeError:
        if password is None:
            raise InputError("the key is encrypted: give its password to load_key") from None
        try:
            return load_private(password)
        except ValueError:
            raise InputError("the password does not open the key") from None
    except ValueError as error:
        if b"PRIVATE KEY-----" in data:
            raise InputError(f"the private key is damaged, or not valid: {error.args[0]}") from None
    with contextlib.suppress(ValueError):
        return getattr(serialization, f"load_{form}_public_key")(data)
    with contextlib.suppress(ValueError):
        return getattr(library("cryptography.x509"), f"load_{form}_x509_certificate")(data).public_key()
    raise InputError("that is no valid key or certificate in PEM or DER")


def read(source: Any, password: bytes | str | None) -> Any:
    """As a key of `cryptography`. A certificate gives its public key."""
    data, is_theirs = contents(source), type(source).__module__.startswith("cryptography.")
    if data is None and not is_theirs:
        kind = f"{type(source).__module__}.{type(source).__name__}".removeprefix("builtins.")
        raise InputError(f"a key is one of this module or of cryptography, PEM, DER or a file's path, not {kind}")
    unsupported = library("cryptography.exceptions").UnsupportedAlgorithm
    try:
        if data is not None:
            return _parse(data, _password(password))
        return source.public_key() if hasattr(source, "subject") else source
    except unsupported as error:
        raise UnknownKind(f"cryptography cannot read this kind of key: {error}") from None


def write(key: Any, encoding: str, password: bytes | str | None = None) -> bytes:
    """A key of `cryptography` as "PEM" or "DER": PKCS #8 if it is private, and otherwise as a certificate holds it."""
    names, secret = _serialization(), _password(password)
    if not hasattr(key, "private_bytes"):
        if secret:
            raise InputError("a public key takes no password")
        return bytes(key.public_bytes(getattr(names.Encoding, encoding), names.PublicFormat.SubjectPublicKeyInfo))
    encryption = names.BestAvailableEncryption(secret) if secret else names.NoEncryption()
    return bytes(key.private_bytes(getattr(names.Encoding, encoding), names.PrivateFormat.PKCS8, encryption))


def certificate_der(certificate: Any) -> bytes:
    return bytes(certificate.public_bytes(_serialization().Encoding.DER))
