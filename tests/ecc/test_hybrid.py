"""AES, SHA-1 and SHA-256 against NIST's files, and the overlay on which they sign and encrypt with a curve kernel."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import cryptography_vectors
import pytest
from cryptography.hazmat.primitives import hashes, hmac
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.kdf.x963kdf import X963KDF

from montsweep.board import ecc, ecies, load
from montsweep.cli import main
from montsweep.errors import InputError, WrongResult
from montsweep.operations import aes
from tests.board.designs import member, several
from tests.kernels.devices import edited, native, planned_check

DOCS = Path(__file__).parents[2] / "docs"
MESSAGE = random.Random(3).randbytes(1000)


def nist(path, *names):
    """The entries of one of the CAVP's response files."""
    with cryptography_vectors.open_vector_file(path, "r") as file:
        entries = (dict(re.findall(r"^(\w+) = (\w+)", each, re.M)) for each in file.read().split("\n\n"))
    return [[each[name] for name in names] for each in entries if names[0] in each]


@pytest.mark.parametrize("bits", [128, 256])
def test_aes_and_its_reference_against_nist(bits):
    *_, host = native("aes", operand_bits=bits)
    files = (f"ciphers/AES/ECB/ECB{kind}{bits}.rsp" for kind in ("GFSbox", "KeySbox", "VarKey", "VarTxt", "MMT"))
    vectors = [
        list(map(bytes.fromhex, each)) for file in files for each in nist(file, "KEY", "PLAINTEXT", "CIPHERTEXT")
    ]
    assert len(vectors) > 500
    for key, plain, enciphered in vectors:
        assert host.aes(key, plain) == aes.reference(None, key, plain) == enciphered


@pytest.mark.parametrize(("name", "stem"), [("sha1", "SHA1/SHA1"), ("sha256", "SHA2/SHA256")])
def test_a_hash_against_nist(name, stem):
    *_, host = native(name)
    vectors = [each for kind in ("Short", "Long") for each in nist(f"hashes/{stem}{kind}Msg.rsp", "Len", "Msg", "MD")]
    assert len(vectors) == 129
    for bits, message, digest in vectors:
        assert getattr(host, name)(bytes.fromhex(message)[: int(bits) // 8]).hex() == digest


def test_each_knob_trades_cycles_in_verilog():
    small, large = (planned_check("aes", operand_bits=128, sboxes=count)[0].cycles for count in (1, 5))
    assert (small - large, planned_check("sha1", unroll=2)[0].cycles // 10) == (200 - 40, 4)


def test_nists_examples_are_part_of_each_points_check():
    kernel = edited("aes", "kKeyBits == 128 || round[0]", "true")
    with pytest.raises(WrongResult, match=r"key=hex:000102.*1e1f, blocks=hex:00112233"):
        planned_check(kernel)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    members = [member("aes"), member("binary_ladder"), member("sha256")]
    return several(tmp_path_factory.mktemp("hybrid") / "overlay", members)


def script(after):
    """The first block of shell in the manual after those words."""
    return re.search(rf"{after}.*?```sh\n(.*?)```", (DOCS / "reference/files.md").read_text(), re.S)[1]


@pytest.fixture
def run(folder, tmp_path, monkeypatch):
    """`run(action, file, ...)` is `montsweep file`, in a folder that has a text and a key pair."""
    monkeypatch.chdir(tmp_path)
    key = ecc.generate_key(None, "B-233", random.Random(1))
    for name, data in {"key.pem": key.to_pem(), "public.pem": key.public.to_pem(), "report.pdf": MESSAGE}.items():
        Path(name).write_bytes(data)

    def command(action, file, *more):
        key = "key.pem" if action in ("sign", "decrypt") else "public.pem"
        return main(["file", action, str(folder), file, "--key", key, "--simulate", *more])

    return command


def shell(text):
    shutil.which("openssl") or pytest.skip("needs openssl")
    subprocess.run(["bash", "-euo", "pipefail", "-c", text], check=True)


def test_openssl_and_the_overlay_verify_each_others_signatures(run, capsys):
    assert run("sign", "report.pdf") == 0 and "sha256: 16 calls" in capsys.readouterr().out
    shell("openssl dgst -sha256 -verify public.pem -signature report.pdf.sig report.pdf")
    shell("openssl dgst -sha256 -sign key.pem -out theirs.sig report.pdf")
    assert run("verify", "report.pdf", "--signature", "theirs.sig") == 0
    Path("report.pdf").write_bytes(MESSAGE + b"!")
    assert run("verify", "report.pdf") == 1 and run("sign", "report.pdf") == 2


def test_openssl_opens_what_the_overlay_wrote(run):
    assert run("encrypt", "report.pdf") == 0
    Path("report.pdf").unlink()
    shell(script("To decrypt with OpenSSL"))
    assert Path("report.pdf").read_bytes() == MESSAGE


def test_the_overlay_opens_what_openssl_wrote_and_refuses_a_changed_byte(run, capsys):
    shell(script("To encrypt with OpenSSL"))
    sealed = Path("report.pdf.ecies").read_bytes()
    Path("report.pdf").unlink()
    before = set(Path().iterdir())
    for at in (0, 30, 61, 700, len(sealed) - 1):
        Path("report.pdf.ecies").write_bytes(sealed[:at] + bytes([sealed[at] ^ 1]) + sealed[at + 1 :])
        assert run("decrypt", "report.pdf.ecies") == 2 and "has been changed" in capsys.readouterr().err
        assert set(Path().iterdir()) == before
    Path("report.pdf.ecies").write_bytes(sealed)
    assert run("decrypt", "report.pdf.ecies") == 0 and Path("report.pdf").read_bytes() == MESSAGE


def test_a_refused_ciphertext_never_reaches_aes_and_no_key_is_left(folder):
    acc, key = load(folder, simulate=True), ecc.generate_key(None, "B-233")
    sealed = ecies.encrypt(None, key.public, b"secret")
    for changed in (sealed[:-1], sealed + b"\0", sealed[:40]):
        with pytest.raises(InputError, match="ciphertext"):
            ecies.decrypt(acc, key, changed)
    assert acc.calls == 0 and ecies.decrypt(acc, key, sealed) == b"secret" and acc.calls == 1
    assert acc.read("key") == acc.read("return") == acc.kernels["sha256"].read("state") == [0]
    with pytest.raises(InputError, match="256 bits here"):
        ecies.encrypt(acc, key.public, b"", aes_bits=128)


def test_an_overlay_without_the_kernels_is_refused(overlays):
    with pytest.raises(InputError, match="no kernel for aes or sha256"):
        ecies.encrypt(load(overlays("binary_ladder"), simulate=True), ecc.generate_key(None, "B-233").public, b"")


@pytest.mark.parametrize(("bits", "size"), [(128, 0), (128, 70), (256, 33)])
def test_cryptography_opens_it_on_a_prime_curve(bits, size, monkeypatch):
    monkeypatch.setattr(ecies, "_PIECE_BYTES", 32)
    key = ec.generate_private_key(ec.SECP256R1())
    sealed = ecies.encrypt(None, key.public_key(), MESSAGE[:size], aes_bits=bits)
    point, body, tag = sealed[:65], sealed[65:-32], sealed[-32:]
    secret = key.exchange(ec.ECDH(), ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point))
    keys = X963KDF(hashes.SHA256(), bits // 8 + 32, point).derive(secret)
    (mac := hmac.HMAC(keys[-32:], hashes.SHA256())).update(body)
    mac.verify(tag)
    assert Cipher(algorithms.AES(keys[:-32]), modes.CTR(bytes(16))).decryptor().update(body) == MESSAGE[:size]
