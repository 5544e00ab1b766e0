import math
import random

import pytest
from cryptography.hazmat.primitives.asymmetric import padding
from cryptography.hazmat.primitives.asymmetric import rsa as theirs
from cryptography.hazmat.primitives.hashes import SHA256

from montsweep.board import load, rsa
from montsweep.errors import InputError


def as_theirs(key):
    """This checks the key, and that its factors are prime."""
    crt = key.d % (key.p - 1), key.d % (key.q - 1), pow(key.q, -1, key.p)
    return theirs.RSAPrivateNumbers(key.p, key.q, key.d, *crt, theirs.RSAPublicNumbers(key.e, key.n)).private_key()


def test_a_key_of_twice_the_accelerators_size(row_overlay):
    acc = load(row_overlay, simulate=True)
    key = rsa.generate_key(None, 512, rng=random.Random(1))
    assert rsa.sign(acc, key, b"message") == as_theirs(key).sign(b"message", padding.PKCS1v15(), SHA256())
    assert acc.calls
    assert rsa.verify(acc, key.public, b"message", rsa.sign(None, key, b"message"))
    with pytest.raises(InputError, match="it has 514 bits, and this kernel takes 256"):
        rsa.public_operation(acc, rsa.generate_key(None, 514, rng=random.Random(1)), 2)


def test_a_round_trip_on_the_accelerator(modexp_overlay):
    acc = load(modexp_overlay, simulate=True)
    key = rsa.generate_key(acc, 64, rng=random.Random(2))
    assert acc.calls
    assert key == rsa.generate_key(None, 64, rng=random.Random(2))
    for x in (0, 1, key.p, key.n - 1, 0xC0FFEE):
        calls = acc.calls
        assert rsa.private_operation(acc, key, rsa.public_operation(acc, key.public, x)) == x
        assert acc.calls - calls == 3


@pytest.mark.parametrize(("bits", "e"), [(1024, 65537), (1026, 65539), (1024, 3**11)])
def test_keys_meet_the_constraints(bits, e):
    key, half = rsa.generate_key(None, bits, e, random.Random(bits)), bits // 2
    assert (as_theirs(key).key_size, key.e) == (bits, e)
    assert all(2 ** (bits - 1) <= prime**2 < 2**bits for prime in (key.p, key.q))
    assert abs(key.p - key.q) > 2 ** (half - 100)
    assert 2**half < key.d < math.lcm(key.p - 1, key.q - 1)
    assert str(key.d) not in repr(key)


def test_unseeded_keys_ignore_the_global_generator():
    keys = set()
    for _ in range(2):
        random.seed(0)
        keys.add(rsa.generate_key(None, 128))
    assert len(keys) == 2


def test_their_signatures_and_ciphertexts():
    key = rsa.generate_key(None, 1024, rng=random.Random(3))
    signature = as_theirs(key).sign(b"message", padding.PKCS1v15(), SHA256())
    assert rsa.verify(None, key.public, b"message", signature)
    assert not rsa.verify(None, key.public, b"massage", signature)
    assert not any(rsa.verify(None, key, b"message", each) for each in (b"", b"\0" + signature, b"\xff" * 128))
    secret = int.from_bytes(as_theirs(key).public_key().encrypt(b"secret", padding.PKCS1v15()), "big")
    assert rsa.private_operation(None, key, secret).to_bytes(128, "big").endswith(b"\0secret")


def test_primality():
    rng, span = random.Random(4), [*range(-2, 1100), *range(1_018_000, 1_023_000)]  # 1009² is the first hard one
    primes = [n for n in span if n > 1 and all(n % k for k in range(2, math.isqrt(n) + 1))]
    assert [n for n in span if rsa.is_probable_prime(None, n, 8, rng)] == primes
    # For a prime of the form 4k + 3, half of all bases give n - 1 at once. Ramesh's Algorithm 1 misprints that case.
    assert all(rsa.is_probable_prime(None, n, rng=rng) for n in (2**127 - 1, 2**64 - 2**32 + 1))
    # A Carmichael number, and a strong pseudoprime to the bases up to 23.
    assert not any(rsa.is_probable_prime(None, n, rng=rng) for n in (1171 * 2341 * 3511, 3825123056546413051))


def test_bad_arguments():
    key = rsa.generate_key(None, 64, rng=random.Random(5))
    for message, attempt in [
        ("even number of bits", lambda: rsa.generate_key(None, 1023)),
        ("even number of bits", lambda: rsa.generate_key(None, 10**6)),
        ("e must be odd", lambda: rsa.generate_key(None, 512, 3)),
        ("e must be odd", lambda: rsa.generate_key(None, 512, 65538)),
        ("x must be from 0", lambda: rsa.private_operation(None, key, key.n)),
        ("needs a private key", lambda: rsa.private_operation(None, key.public, 1)),
        ("496 bits or more", lambda: rsa.sign(None, key, b"")),
    ]:
        with pytest.raises(InputError, match=message):
            attempt()
