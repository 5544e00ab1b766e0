"""The kernel binary_ladder, and ECDH and ECDSA on it, against NIST's vectors and the `openssl` program."""

import base64
import random
import re
import shutil
import subprocess

import pytest
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography_vectors import open_vector_file

from montsweep.board import ecc
from montsweep.errors import InputError, WrongResult
from montsweep.operations import _binary_cases
from montsweep.operations.curves import curve_names, named_curve
from montsweep.operations.polynomials import standard_polynomial
from tests.ecc.nist import records
from tests.kernels.devices import edited, native, planned_check
from tests.marks import slow

CAVP = "asymmetric/ECDSA/FIPS_186-3"
B233 = named_curve("B-233")
nists_curves = pytest.mark.parametrize("name", ["B-163", "K-163", "B-233", "K-233"])


@pytest.fixture
def acc(board, name):
    return board("binary_ladder", operand_bits=named_curve(name).bits)


@pytest.fixture
def openssl(tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("needs the openssl program")
    return lambda line: subprocess.run(["openssl", *line.split()], cwd=tmp_path, capture_output=True, check=True).stdout


def point_of(record):
    return int(record["Qx"], 16), int(record["Qy"], 16)


def test_b233_takes_the_same_cycles_for_every_scalar_and_fewer_than_bellemous(board):
    acc, (x, y), n = board("binary_ladder", operand_bits=233), B233.generator, B233.order
    cycles = set()
    for scalar, expected in ((0, None), (1, (x, y)), (n - 1, (x, x ^ y)), (n, None), (n + 1, (x, y))):
        before = acc.cycles
        assert acc.scalar_mul(scalar, (x, y), "sect233r1") == expected
        cycles.add(acc.cycles - before)
    (count,) = cycles
    assert count < 20_637
    assert count * acc.clock_ns < 150_000


def test_every_multiple_of_points_of_order_two_three_and_four():
    _, _, host = native("binary_ladder", operand_bits=163, multiplier="digit", digit_bits=128)
    curves = _binary_cases._of_small_order(standard_polynomial(163), 0xC0FFEE, 0xBEEF)
    for order, curve in enumerate(curves, start=2):
        multiples = [host.scalar_mul(scalar, curve.generator, curve) for scalar in range(2 * order)]
        assert multiples == [curve.multiply(scalar, curve.generator) for scalar in range(order)] * 2
        assert multiples.count(None) == 2


@pytest.mark.parametrize("latency", [4, slow(9)])
def test_no_register_is_read_too_soon_even_with_a_product_in_each_cycle(latency):
    checked, ii = planned_check("binary_ladder", operand_bits=163, fold=1, latency=latency)
    assert ii == 1
    assert checked.cycles < (2 * latency + 1) * 164 + 2 * 163 + 25 * latency + 60


def test_a_program_that_does_not_wait_is_found_out():
    hasty = edited("binary_ladder", "set(X2, x * c, 0)", "set(X2, x * c)")
    with pytest.raises(WrongResult, match=r"dependence.* is false|is false: the loop"):
        planned_check(hasty, operand_bits=163, multiplier="digit", digit_bits=128)


@nists_curves
def test_nists_key_pairs(acc, name):
    pairs = records(f"{CAVP}/KeyPair.rsp", name)
    assert len(pairs) == 10
    for pair in pairs[:4]:
        assert ecc.private_key(acc, name, int(pair["d"], 16)).public.point == point_of(pair)


@nists_curves
def test_nists_public_keys(name):
    keys = records(f"{CAVP}/PKV.rsp", name)
    assert len(keys) == 12
    assert [point_of(key) in named_curve(name) for key in keys] == [key["Result"] == "P" for key in keys]


@nists_curves
def test_nists_right_and_wrong_signatures(acc, name):
    cases = records(f"{CAVP}/SigVer.rsp", f"{name},SHA-256")
    assert len(cases) == 15
    for case in cases:
        signature = encode_dss_signature(int(case["R"], 16), int(case["S"], 16))
        verdict = ecc.verify(acc, ecc.PublicKey(name, point_of(case)), bytes.fromhex(case["Msg"]), signature)
        assert verdict == (case["Result"] == "P")


@nists_curves
def test_the_signatures_of_rfc_6979(name):
    with open_vector_file("asymmetric/ECDSA/RFC6979/evppkey_ecdsa_rfc6979.txt", "r") as file:
        text = file.read()
    der = base64.b64decode(re.search(rf"PrivateKey={name}_PRIV\n-.*\n([^-]*)", text)[1])
    key = ecc.private_key(None, name, int.from_bytes(der[32:]))  # d is all that follows the headers.
    cases = re.findall(rf'DigestSign = (\w+)\nKey = {name}_PRIV\n.*\nInput = "(\w+)"\nOutput = (\w+)', text)
    assert len(cases) == 10
    for digest, message, signature in cases:
        assert ecc.sign(None, key, message.encode(), digest.lower()) == bytes.fromhex(signature)


@pytest.mark.parametrize("name", [slow(name) if "193" in name else name for name in curve_names(binary=True)])
def test_both_directions_with_openssl(acc, name, openssl, tmp_path):
    ours = ecc.generate_key(acc, name, random.Random(2))
    openssl(f"ecparam -name {name} -genkey -noout -out theirs.pem")
    public, size = openssl("ec -in theirs.pem -pubout -outform DER"), len(ours.public.to_bytes())
    theirs = ecc.PublicKey.from_bytes(name, public[-size:])
    compressed = openssl("ec -in theirs.pem -pubout -outform DER -conv_form compressed")[-(size // 2 + 1) :]
    assert (theirs.to_bytes(compressed=True), ecc.PublicKey.from_bytes(name, compressed)) == (compressed, theirs)

    (tmp_path / "ours.der").write_bytes(public[:-size] + ours.public.to_bytes())
    (tmp_path / "message").write_bytes(b"message")
    (tmp_path / "signature").write_bytes(ecc.sign(acc, ours, b"message"))
    secret = openssl("pkeyutl -derive -inkey theirs.pem -peerkey ours.der -peerform DER")
    assert ecc.exchange(acc, ours, theirs) == secret
    assert b"Verified OK" in openssl("dgst -sha256 -verify ours.der -keyform DER -signature signature message")
    assert ecc.verify(acc, theirs, b"message", openssl("dgst -sha256 -sign theirs.pem message"))


@pytest.mark.parametrize("name", ["B-233", "K-233"])
def test_a_point_outside_the_subgroup_is_refused(acc, name):
    curve, key = named_curve(name), ecc.private_key(None, name, 5)
    of_order_two = curve.point_at(0, odd=False)
    for point in (of_order_two, curve.add(curve.generator, of_order_two), *[(1, 0)] * (name == "K-233")):
        with pytest.raises(InputError, match="no multiple of its generator"):
            ecc.exchange(acc, key, ecc.PublicKey(curve, point))
        with pytest.raises(InputError, match="no multiple of its generator"):
            ecc.verify(acc, ecc.PublicKey(curve, point), b"", b"")


@pytest.mark.parametrize(
    ("curve", "message"),
    [
        ("P-224", "P-224 is over a prime field, and this kernel is not; the kernel ladder is"),
        ("B-163", "needs operand_bits = 163, and this kernel has 233"),
        (_binary_cases.made_up(1 << 233 | 1 << 159 | 1, 2, 3, 4), "which is not that of"),
    ],
    ids=range(3),
)
def test_a_curve_over_another_field_says_what_it_needs(board, curve, message):
    acc = board("binary_ladder", operand_bits=233)
    with pytest.raises(InputError, match=message):
        acc.scalar_mul(2, named_curve(curve).generator, curve)
