"""`host.sha256(message)` is the SHA-256 digest of some bytes. A point's figures are those of a message of one block."""

import hashlib

from montsweep.operations import Host
from montsweep.operations._hashing import cases, hard_cases, is_counted, validate

__all__ = ["cases", "constant_time", "hard_cases", "is_counted", "reference", "validate"]

constant_time = True


def reference(host: Host, message: bytes) -> bytes:
    return hashlib.sha256(message).digest()
