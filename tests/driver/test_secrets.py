"""What an operation leaves in the fabric, and what a faulty one gives out."""

import random

import numpy as np
import pytest

from montsweep.board import BoardError, ecc, load, rsa
from montsweep.errors import WrongResult
from montsweep.operations.curves import named_curve
from tests.driver.programs import RSA, run_jobs

N, SECRET = 2**64 - 59, 0xC0FFEE1234567891
B233, KEY = named_curve("B-233"), rsa.generate_key(None, 128, rng=random.Random(1))


@pytest.mark.parametrize(
    ("kernel", "knobs", "operation", "job", "wiped"),
    [
        ("modexp", {"operand_bits": 64}, "modexp", (3, SECRET, N), ["x", "e", "n", "y"]),
        ("scanning", {"operand_bits": 64}, "modexp", (3, SECRET, N), ["a", "b", "n", "result"]),
        ("binary_ladder", {}, "scalar_mul", (SECRET, B233.generator, B233), ["scalar", "results"]),
        ("rsa_private", RSA, "rsa_private", (5, KEY.d, KEY.p, KEY.q, KEY.e), ["x", "y"]),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_no_secret_can_be_read_after_an_operation(overlays, shared, kernel, knobs, operation, job, wiped):
    acc = load(folder := overlays(kernel, **knobs), simulate=True)
    expected = getattr(acc, operation)(*job)
    assert not any(value for name in wiped for value in acc.read(name))
    for count in (1, 2):
        assert run_jobs(folder, operation, [job] * count).results == [expected] * count
        assert not any(value for name in wiped for value in acc.read(name))
    assert getattr(acc, operation)(*job) == expected
    acc.close()


def test_a_key_on_chip_goes_when_the_accelerator_is_closed(overlays, shared):
    acc, job = load(folder := overlays("rsa_private", **RSA), simulate=True), (5, KEY.d, KEY.p, KEY.q, KEY.e)

    def signs_with_what_is_on_chip():
        acc.write("x", [5])
        acc.call(loads=0)
        return acc.read("y")[0] == pow(5, KEY.d, KEY.n) % (1 << width)

    width = next(each.width for each in acc.parameters if each.name == "y")
    acc.rsa_private(*job)
    assert signs_with_what_is_on_chip()
    run_jobs(folder, "rsa_private", [job])
    assert not signs_with_what_is_on_chip()
    acc.rsa_private(*job)
    acc.close()
    with pytest.raises(BoardError, match="has been closed"):
        acc.rsa_private(*job)
    acc._refusal = ""
    assert not signs_with_what_is_on_chip()


def spoil(monkeypatch, acc, method, argument, times=1):
    """Flips a bit of that argument, as it is next written or read."""
    original, left = getattr(acc, method), [times]

    def flipped(name, values):
        if name != argument or not left[0]:
            return values
        left[0] -= 1
        return [values[0] ^ 4, *values[1:]]

    if method == "read":
        monkeypatch.setattr(acc, method, lambda name, *rest: flipped(name, original(name, *rest)))
    else:
        monkeypatch.setattr(acc, method, lambda name, values, *rest: original(name, flipped(name, values), *rest))


@pytest.mark.parametrize(
    ("kernel", "knobs", "result"),
    [("modexp", {"operand_bits": 64}, "y"), ("scanning", {"operand_bits": 64}, "result"), ("rsa_private", RSA, "y")],
)
def test_a_faulty_crt_result_is_held_back_on_every_path(overlays, monkeypatch, kernel, knobs, result):
    acc = load(overlays(kernel, **knobs), simulate=True)
    spoil(monkeypatch, acc, "read", result)
    with pytest.raises(WrongResult, match="held back"):
        rsa.private_operation(acc, KEY, 12345)
    assert rsa.public_operation(acc, KEY, rsa.private_operation(acc, KEY, 12345)) == 12345


def test_a_fault_in_the_nonce_gives_no_signature(overlays, monkeypatch):
    acc, key = load(overlays("binary_ladder"), simulate=True), ecc.private_key(None, B233, SECRET)
    spoil(monkeypatch, acc, "write", "scalar")
    with pytest.raises(WrongResult, match="held back"):
        ecc.sign(acc, key, b"message")


@pytest.mark.parametrize("kernel", ["modexp", "scanning"])
def test_numpys_integers_are_integers(overlays, kernel):
    acc = load(overlays(kernel, operand_bits=64), simulate=True)
    assert acc.modexp(np.uint64(3), np.uint64(SECRET), np.uint64(N)) == pow(3, SECRET, N)
