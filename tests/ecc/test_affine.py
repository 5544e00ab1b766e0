"""The kernels divider and affine, and what follows from a kernel that is not constant-time."""

import json
import math
import shutil
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest

from montsweep.board import ecc, load, rsa
from montsweep.cli import main
from montsweep.errors import InputError, WrongResult
from montsweep.kernel import load_kernel
from montsweep.operations.curves import Curve
from tests.ecc.toys import SMALL, points
from tests.kernels.devices import check_verilog, native, planned_check
from tests.marks import slow

AFFINE = load_kernel("affine")


def test_every_division_modulo_small_numbers_and_the_longest_ones():
    _, _, host = native("divider", operand_bits=16)
    divisors = [(b, n) for n in (3, 15, 23) for b in range(1, n)]
    divisors += [(1 << k, n) for n in (32769, 49153, 65535) for k in range(16)]
    for b, n in divisors:
        if math.gcd(b, n) == 1:
            assert [host.moddiv(a, b, n) * b % n for a in (0, 1, n - 1)] == [0, 1, n - 1]


def test_the_driver_divides_in_two_cycles_a_bit_and_not_by_zero(board):
    acc = board("divider", operand_bits=32)
    assert acc.moddiv(1, 3, 2**32 - 5) == pow(3, -1, 2**32 - 5)
    assert acc.cycles == 2 * 32 + 2
    for b, message in ((0, "division by zero"), (6, "b has no inverse"), (15, "b is too large")):
        with pytest.raises(InputError, match=message):
            acc.moddiv(1, b, 15)
    assert acc.calls == 1


@pytest.mark.parametrize("units", [1, 2])
def test_every_multiple_of_every_point_of_a_small_curve(units):
    """These meet infinity, and sums of equal and of opposite points."""
    _, _, host = native(AFFINE, operand_bits=16, units=units)
    for point in points(SMALL):
        expected = None
        for scalar in range(32):
            assert host.scalar_mul(scalar, point, SMALL) == expected, (scalar, point)
            expected = SMALL.add(expected, point)


@pytest.mark.parametrize(("units", "javeeds"), [slow(1, 191_904), (2, 133_632)])
def test_the_cycles_are_within_5_percent_of_javeeds(units, javeeds):
    checked, _ = planned_check(AFFINE, operand_bits=192, units=units)
    assert checked.cycles_typical == pytest.approx(javeeds, rel=0.05)
    assert checked.constant_time == (checked.cycles_min == checked.cycles) == (units == 2)


def test_a_false_claim_of_constant_time_is_found_out():
    with pytest.raises(WrongResult, match="not constant-time"):
        check_verilog(msgspec.structs.replace(AFFINE, constant_time=True), operand_bits=16, units=1)


def test_results_and_overlay_say_that_it_leaks_and_it_is_kept_from_secrets(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("leaky.toml").write_text('[[space]]\nkernel = "affine"\noperand_bits = 16\nunits = 1\n')
    assert main(["run", "leaky.toml", "-j1"]) == 0
    assert "not constant-time" in capsys.readouterr().out
    assert main(["overlay", "affine-b16-u1", "--no-build"]) == 0
    assert json.loads(Path("overlays/affine-b16-u1/manifest.json").read_text())["constant_time"] is False

    acc, key = load("overlays/affine-b16-u1", simulate=True), ecc.private_key(None, Curve("", 17, 2, 2, (5, 1), 19), 7)
    for secret in (
        lambda: ecc.generate_key(acc, key.public.curve),
        lambda: ecc.sign(acc, key, b"message"),
        lambda: ecc.exchange(acc, key, key.public),
    ):
        with pytest.raises(InputError, match="affine-b16-u1 is not constant-time"):
            secret()
    assert acc.calls == 0
    assert ecc.verify(acc, key.public, b"message", ecc.sign(None, key, b"message"))
    assert acc.calls == 2


def test_rsa_keeps_its_secrets_from_such_a_kernel_too():
    leaky, key = SimpleNamespace(point="mine", constant_time=False), rsa.generate_key(None, 64)
    for secret in (lambda: rsa.generate_key(leaky, 64), lambda: rsa.private_operation(leaky, key, 2)):
        with pytest.raises(InputError, match="mine is not constant-time"):
            secret()


@pytest.mark.parametrize(
    ("claim", "message"),
    [("{ unit = 2 }", "constant_time.*unknown knob 'unit'"), ('"sometimes"', "constant_time")],
)
def test_a_wrong_claim_is_named(tmp_path, claim, message):
    for name in ("affine", "common"):
        shutil.copytree(Path(AFFINE.folder).with_name(name), tmp_path / name)
    manifest = tmp_path / "affine/kernel.toml"
    manifest.write_text(manifest.read_text().replace("{ units = 2 }", claim))
    with pytest.raises(InputError, match=message):
        load_kernel(manifest)
