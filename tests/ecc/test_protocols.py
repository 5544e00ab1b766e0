"""ECDH and ECDSA, against `cryptography`."""

import dataclasses
import random
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature, encode_dss_signature
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from montsweep.board import ecc
from montsweep.errors import InputError, WrongResult
from montsweep.operations.curves import named_curve
from tests.ecc.test_curves import THEIRS
from tests.ecc.toys import SMALL, points
from tests.marks import slow

P256 = named_curve("P-256")
KEY = ecc.private_key(None, P256, 0xC0FFEE)
each_curve = pytest.mark.parametrize("curve", THEIRS, ids=lambda curve: curve.name)


def their_key(curve):
    return ec.derive_private_key(random.Random(1).randrange(1, named_curve(curve.name).order), curve)


def encoded(key, form=PublicFormat.UncompressedPoint):
    return key.public_key().public_bytes(Encoding.X962, form)


@pytest.mark.parametrize(
    "curve", [slow(curve) if curve.key_size > 256 else curve for curve in THEIRS], ids=lambda curve: curve.name
)
def test_both_directions_on_the_simulated_board(board, curve):
    acc = board("ladder") if curve.key_size <= 256 else board("ladder", operand_bits=521, multipliers=2)
    calls = acc.calls
    ours, theirs = ecc.generate_key(acc, curve.name, random.Random(2)), their_key(curve)
    our_public = ec.EllipticCurvePublicKey.from_encoded_point(curve, ours.public.to_bytes())
    their_public = ecc.PublicKey.from_bytes(curve.name, encoded(theirs))

    assert ecc.exchange(acc, ours, their_public) == theirs.exchange(ec.ECDH(), our_public)
    our_public.verify(ecc.sign(acc, ours, b"to them"), b"to them", ec.ECDSA(hashes.SHA256()))
    assert ecc.verify(acc, their_public, b"to us", theirs.sign(b"to us", ec.ECDSA(hashes.SHA256())))
    assert acc.calls - calls == 6


@each_curve
@pytest.mark.parametrize("algorithm", [hashes.SHA1(), hashes.SHA256(), hashes.SHA512()], ids=lambda each: each.name)
def test_a_signature_is_openssls_deterministic_one(curve, algorithm):
    theirs = their_key(curve)
    ours = ecc.private_key(None, curve.name, theirs.private_numbers().private_value)
    expected = theirs.sign(b"sample", ec.ECDSA(algorithm, deterministic_signing=True))
    assert ecc.sign(None, ours, b"sample", algorithm.name) == expected


@each_curve
def test_a_compressed_point_goes_both_ways(curve):
    for d in range(1, 7):
        theirs = ec.derive_private_key(d, curve)
        ours = ecc.PublicKey.from_bytes(curve.name, encoded(theirs, PublicFormat.CompressedPoint))
        assert ours.to_bytes() == encoded(theirs)
        assert ours.to_bytes(compressed=True) == encoded(theirs, PublicFormat.CompressedPoint)


def test_only_the_right_signature_verifies():
    signature = ecc.sign(None, KEY, b"message")
    assert ecc.verify(None, KEY.public, b"message", signature)
    assert not ecc.verify(None, KEY.public, b"massage", signature)
    assert not ecc.verify(None, KEY.public, b"message", signature, "sha384")
    assert not ecc.verify(None, ecc.PublicKey(P256, P256.generator), b"message", signature)

    (r, s), n = decode_dss_signature(signature), P256.order
    wrong = [encode_dss_signature(*pair) for pair in ((0, s), (r, 0), (r + n, s), (r, s + n), (s, r), (0, 0))]
    wrong += [signature[:length] for length in range(len(signature))]
    wrong += [signature + b"\x00", b"\x30\x81" + signature[1:], b"\x31" + signature[1:], b"\xff" * 70]
    assert not any(ecc.verify(None, KEY.public, b"message", each) for each in wrong)


def test_signatures_on_a_curve_so_small_that_nonces_fail():
    curve = ecc.Curve("tiny", 17, 2, 2, (5, 1), 19)
    for d in range(1, 19):
        key = ecc.private_key(None, curve, d)
        assert all(ecc.verify(None, key.public, bytes([m]), ecc.sign(None, key, bytes([m]))) for m in range(20))


X, Y = P256.generator


@pytest.mark.parametrize("point", [(X, Y + 1), (X + P256.p, Y), (0, 0), (X, -Y), None, (X,), ("1", "2")], ids=range(7))
def test_a_point_off_the_curve_never_reaches_the_fabric(board, point):
    acc = board("ladder")
    words = acc.bus_words
    with pytest.raises(InputError):
        acc.scalar_mul(2, point, "P-256")
    with pytest.raises(InputError):
        ecc.exchange(acc, KEY, ecc.PublicKey("P-256", point))
    assert acc.bus_words == words


def test_a_point_outside_the_generators_group_is_refused():
    key = ecc.private_key(None, SMALL, 3)
    for point in points(SMALL):
        peer = ecc.PublicKey(SMALL, point)
        if SMALL.multiply(SMALL.order, point) is None:
            assert ecc.exchange(None, key, peer) == bytes([SMALL.multiply(3, point)[0]])
        else:
            with pytest.raises(InputError, match="no multiple of its generator"):
                ecc.exchange(None, key, peer)


def test_a_faulty_multiple_makes_no_signature():
    faulty = SimpleNamespace(point="ladder", scalar_mul=lambda *_: (X, Y ^ 1))
    with pytest.raises(WrongResult, match="not on P-256"):
        ecc.sign(faulty, KEY, b"message")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda acc: ecc.generate_key(acc, "P-384"), "needs operand_bits = 384, and this kernel has 256"),
        (lambda acc: ecc.generate_key(acc, "B-233"), "binary field, and this kernel is not; the kernel binary_ladder"),
        (lambda acc: acc.scalar_mul(-1, P256.generator, P256), "must not be negative"),
        (lambda acc: acc.scalar_mul(1 << 257, P256.generator, P256), "takes 257 bits"),
        (lambda acc: ecc.private_key(acc, P256, 0), "d must be from 1"),
        (lambda acc: ecc.private_key(acc, P256, P256.order), "d must be from 1"),
        (lambda acc: ecc.generate_key(acc, dataclasses.replace(SMALL, order=28)), "order is a prime"),
        (lambda acc: ecc.generate_key(acc, dataclasses.replace(SMALL, order=11)), "order is not 11"),
        (lambda acc: ecc.exchange(acc, KEY, ecc.generate_key(None, "secp256k1").public), "the peer's on secp256k1"),
        (lambda acc: ecc.exchange(acc, KEY, KEY), "needs a public key"),
        (lambda acc: ecc.sign(acc, KEY.public, b""), "needs a private key"),
        (lambda acc: ecc.sign(acc, KEY, "text"), "must be bytes"),
        (lambda acc: ecc.sign(acc, KEY, b"", "md5"), "unknown hash"),
        (lambda acc: ecc.PublicKey.from_bytes(P256, b"\x00"), "the byte 4 and 64 more"),
        (lambda acc: ecc.PublicKey.from_bytes(P256, b"\x02" + b"\xff" * 32), "not on the curve"),
        (lambda acc: ecc.generate_key(SimpleNamespace(point="cios", operation="montmul")), "cios computes montmul"),
    ],
)
def test_a_wrong_call_says_why(board, call, message):
    with pytest.raises(InputError, match=message):
        call(board("ladder"))


def test_a_key_does_not_print_its_secret():
    assert str(KEY.d) not in repr(KEY)
