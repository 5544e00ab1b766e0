"""Project Wycheproof's ECDSA and ECDH vectors for P-256, through the OpenSSL provider on the simulated board.

    python benchmarks/wycheproof.py CLONE OVERLAY

CLONE is a checkout of github.com/C2SP/wycheproof. A vector passes if stock `openssl` gives its verdict or its secret.
One that Wycheproof calls acceptable may also be refused. Each one that is taken must show in the provider's trace.
"""

import argparse
import collections
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from montsweep.board import ecc
from montsweep.overlay._handshake import traced
from montsweep.overlay._provider import write_provider

FILES = ["ecdsa_secp256r1_sha256", "ecdsa_secp256r1_sha512", "ecdsa_secp256r1_sha3_256", "ecdsa_secp256r1_sha3_512"]
FILES += ["ecdh_secp256r1", "ecdh_secp256r1_pem"]


def _run(configuration: Path, command: str, **files: bytes) -> tuple[bytes | None, bool]:
    """What openssl wrote, or None if it refused; and whether the overlay ran."""
    with tempfile.TemporaryDirectory() as folder, traced(configuration) as (environment, side):
        for name, data in files.items():
            Path(folder, name).write_bytes(data)
        done = subprocess.run(["openssl", *command.split()], cwd=folder, env=environment, capture_output=True)
    if done.returncode not in (0, 1) or any(step.status != "ok" for step in side.steps):
        sys.exit(f"openssl {command} ended with {done.returncode} after {side.steps}: {done.stderr.decode()}")
    return None if done.returncode else done.stdout, bool(side.steps)


def _try(configuration: Path, group: dict[str, Any], test: dict[str, Any]) -> tuple[bool, bool]:
    """Whether the vector passes, and whether the overlay ran."""
    if "sig" in test:
        # `openssl dgst` would cut a signature that is too long.
        command = f"pkeyutl -verify -rawin -digest {group['sha']} -pubin -inkey key -sigfile signature -in message"
        key, signature, message = group["publicKeyPem"].encode(), bytes.fromhex(test["sig"]), bytes.fromhex(test["msg"])
        answer, has_run = _run(configuration, command, key=key, signature=signature, message=message)
        expected = b"Signature Verified Successfully\n"
    else:
        if group["encoding"] == "pem":
            key, peer = test["private"].encode(), test["public"].encode()
        else:
            key, peer = ecc.private_key(None, "P-256", int(test["private"], 16)).to_pem(), bytes.fromhex(test["public"])
        answer, has_run = _run(configuration, "pkeyutl -derive -inkey key -peerkey peer", key=key, peer=peer)
        expected = bytes.fromhex(test["shared"])
    if answer is None:
        return test["result"] != "valid", has_run
    return test["result"] != "invalid" and answer == expected and has_run, has_run


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("overlay", type=Path)
    args, failures = parser.parse_args(), 0
    print("| File | Valid | Invalid | Acceptable | Reached the overlay | Passed |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as threads:
        configuration = write_provider(args.overlay, Path(scratch), simulate=True)
        for name in FILES:
            document = json.loads((args.clone / "testvectors_v1" / f"{name}_test.json").read_text(encoding="utf-8"))
            vectors = [(group, test) for group in document["testGroups"] for test in group["tests"]]
            outcomes = list(threads.map(lambda vector: _try(configuration, *vector), vectors))
            failed = [test["tcId"] for (_, test), (passes, _) in zip(vectors, outcomes, strict=True) if not passes]
            kinds = collections.Counter(test["result"] for _, test in vectors)
            counts = kinds["valid"], kinds["invalid"], kinds["acceptable"], sum(has_run for _, has_run in outcomes)
            verdict = f"{len(vectors) - len(failed)} of {len(vectors)}{f', and not {failed}' if failed else ''}"
            print(f"| {name} | {' | '.join(map(str, counts))} | {verdict} |", flush=True)
            failures += len(failed)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
