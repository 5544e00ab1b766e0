"""Keys, paddings and hashes, against `cryptography` and, for binary curves, the openssl program."""

import dataclasses
import random

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding

from montsweep.board import ecc, rsa
from montsweep.errors import InputError
from tests.driver.programs import output

KEY, MESSAGE = rsa.generate_key(None, 1042, rng=random.Random(1)), b"a message"
HASHES = {"sha224": hashes.SHA224, "sha256": hashes.SHA256, "sha384": hashes.SHA384, "sha512": hashes.SHA512}
HASHES |= {"sha512_224": hashes.SHA512_224, "sha512_256": hashes.SHA512_256}


@pytest.mark.parametrize("name", HASHES)
def test_rsa_signatures_are_cryptographys(name):
    theirs, kind = KEY.to_cryptography(), HASHES[name]()
    assert rsa.sign(None, theirs, MESSAGE, name) == theirs.sign(MESSAGE, padding.PKCS1v15(), kind)
    pss = padding.PSS(padding.MGF1(kind), kind.digest_size)
    theirs.public_key().verify(rsa.sign(None, KEY, MESSAGE, name, "pss"), MESSAGE, pss, kind)
    for salt in (0, padding.PSS.MAX_LENGTH):
        signature = theirs.sign(MESSAGE, padding.PSS(padding.MGF1(kind), salt), kind)
        assert rsa.verify(None, theirs.public_key(), MESSAGE, signature, name, "pss")
        assert not rsa.verify(None, KEY, MESSAGE + b"!", signature, name, "pss")
        assert not rsa.verify(None, KEY, MESSAGE, signature, name)


@pytest.mark.parametrize(("name", "label"), [("sha256", b""), ("sha384", b"label")])
def test_oaep_is_cryptographys(name, label):
    theirs, oaep = KEY.to_cryptography(), padding.OAEP(padding.MGF1(HASHES[name]()), HASHES[name](), label or None)
    longest = b"\0\1" * (64 - HASHES[name].digest_size) + b"\1"
    for message in (b"", longest):
        assert theirs.decrypt(rsa.encrypt(None, KEY.public, message, name, label), oaep) == message
        sealed = theirs.public_key().encrypt(message, oaep)
        assert rsa.decrypt(None, KEY, sealed, name, label) == message
    with pytest.raises(InputError):
        rsa.encrypt(None, KEY, longest + b"!", name, label)
    for wrong, its_label in ((sealed, b"other"), (sealed[1:], label), (sealed[:-1] + bytes([sealed[-1] ^ 1]), label)):
        with pytest.raises(InputError, match="not one for this key"):
            rsa.decrypt(None, KEY, wrong, name, its_label)


@pytest.mark.parametrize("module", [rsa, ecc])
def test_keys_come_back_from_every_form(module, tmp_path):
    key = KEY if module is rsa else ecc.generate_key(None, "P-384")
    old_form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    for each in (key, key.public):
        (tmp_path / "key").write_bytes(b"A title\r\n" + each.to_pem().replace(b"\n", b"\r\n"))
        forms = each.to_pem(), each.to_pem().decode(), each.to_der(), each.to_cryptography(), tmp_path / "key"
        assert [module.load_key(form) for form in forms] == [each] * 5
    assert module.load_key(key.to_cryptography().private_bytes(*old_form)) == key
    assert module.load_key(key.to_pem("secret"), "secret") == module.load_key(key.to_der(b"s"), b"s") == key
    for password, complaint in ((None, "is encrypted"), ("guess", "does not open")):
        with pytest.raises(InputError, match=complaint):
            module.load_key(key.to_pem("secret"), password)


def test_ecdh_and_ecdsa_take_cryptographys_keys():
    one, other = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    assert ecc.exchange(None, one, other.public_key()) == other.exchange(ec.ECDH(), one.public_key())
    one.public_key().verify(ecc.sign(None, one, MESSAGE, "sha384"), MESSAGE, ec.ECDSA(hashes.SHA384()))


@pytest.mark.parametrize("curve", ["sect163k1", "sect193r1", "sect233r1"])
def test_keys_on_binary_curves_are_openssls(openssl, certificate, curve, tmp_path):
    key = ecc.load_key(pem := certificate(curve))
    assert key.public.curve.name == curve and ecc.load_key(output(openssl, "x509", "-in", pem)) == key.public
    assert key.public.to_pem().decode() == output(openssl, "pkey", "-in", pem, "-pubout")
    assert key.to_pem().decode() == output(openssl, "pkey", "-in", pem)
    for options in (["-conv_form", "compressed"], ["-param_enc", "explicit"], ["-no_public"], ["-outform", "DER"]):
        output(openssl, "ec", "-in", pem, "-out", tmp_path / "key", *options)
        assert ecc.load_key(tmp_path / "key") == key


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"e": 1, "d": 1}, "e must be"),
        ({"e": -1}, "e must be"),
        ({"e": 65536}, "e must be"),
        ({"n": KEY.n + 2}, "p·q must be"),
        ({"n": KEY.n + 1}, "odd primes"),
        ({"p": 1, "q": KEY.n}, "two different odd primes"),
        ({"d": KEY.d + 2}, "d must be"),
        ({"d": float(3)}, "d takes integers"),
    ],
)
def test_an_rsa_key_that_breaks_rfc_8017_is_refused(change, complaint):
    with pytest.raises(InputError, match=complaint):
        dataclasses.replace(KEY, **change)


def test_a_point_of_order_4_never_meets_a_secret():
    """y² = x³ + x + 1 has 28 points modulo 23."""
    curve = ecc.Curve("toy", 23, 1, 1, (5, 4), 7)
    small = next((x, y) for x in range(23) for y in range(1, 23) if (x, y) in curve and not curve.multiply(4, (x, y)))
    with pytest.raises(InputError, match="no multiple of its generator"):
        ecc.exchange(None, ecc.private_key(None, curve, 3), ecc.PublicKey(curve, small))
    with pytest.raises(InputError, match="cofactor"):
        ecc.private_key(None, dataclasses.replace(curve, cofactor=1), 3)


@pytest.mark.parametrize("module", [rsa, ecc])
def test_what_is_no_key_or_no_message_is_named(module):
    key, other = (KEY, ecc.generate_key(None))[:: 1 if module is rsa else -1]
    strangers = other, other.to_pem(), other.to_cryptography(), ed25519.Ed25519PrivateKey.generate(), object(), 5, None
    for stranger in (*strangers, b"", b"\x30\x03junk", key.to_pem()[:-80], "no file", key.public):
        with pytest.raises(InputError):
            module.sign(None, stranger, MESSAGE)
    with pytest.raises(InputError, match=r"\.encode\(\)"):
        module.sign(None, key, "text")
    with pytest.raises(InputError, match="a signature must be bytes"):
        module.verify(None, key.public, MESSAGE, "text")
