"""The provider's operations, through the openssl program, and the command that builds it."""

import functools
import json
import os
import random
import shutil
import subprocess

import pytest

from montsweep.board import ecc, rsa
from montsweep.cli import main
from montsweep.operations.curves import named_curve
from montsweep.overlay._handshake import traced

MESSAGE = b"a message"


@pytest.fixture
def run(openssl, tmp_path):
    """`run(configuration, line, **files)` gives what openssl wrote, or None if it failed, and its steps."""

    def run(configuration, line, **files):
        for name, data in files.items():
            (tmp_path / name).write_bytes(data)
        with traced(configuration) as (environment, side):
            done = subprocess.run([openssl, *line.split()], cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode in (0, 1), done.stderr
        run.errors = done.stderr.decode()
        return None if done.returncode else done.stdout, [step.operation for step in side.steps]

    return run


@pytest.fixture
def binary(run, provider, overlays):
    return functools.partial(run, provider(overlays("binary_ladder")))


@pytest.mark.parametrize("curve", ["sect233r1", "sect233k1"])
def test_keys_secrets_and_signatures_are_those_of_software(binary, curve):
    pem, steps = binary(f"genpkey -algorithm EC -pkeyopt group:{curve}")
    key, peer = ecc.load_key(pem), ecc.generate_key(None, curve, random.Random(1))
    assert steps == ["ec_keygen"]
    derived = binary("pkeyutl -derive -inkey key -peerkey peer", key=pem, peer=peer.public.to_pem())
    assert derived == (ecc.exchange(None, peer, key.public), ["ecdh"])
    for name in ("sha1", "sha512"):
        signature, steps = binary(f"dgst -{name} -sign key message", message=MESSAGE)
        assert ecc.verify(None, key.public, MESSAGE, signature, name) and steps == ["ecdsa_sign"]
        line = f"dgst -{name} -verify peer -signature signature message"
        assert binary(line, signature=ecc.sign(None, peer, MESSAGE, name)) == (b"Verified OK\n", ["ecdsa_verify"])
        assert binary(line, signature=signature) == (None, ["ecdsa_verify"])


@pytest.mark.parametrize("name", ["sect233r1", "sect233k1"])
def test_a_peer_outside_the_generators_group_is_refused(run, binary, name):
    curve, seen = named_curve(name), set()
    pem = ecc.generate_key(None, curve).to_pem()
    for x in range(1, 60):
        try:
            point = curve.point_at(x, odd=False)
        except ValueError:
            continue
        if (rest := curve.multiply(curve.order, point)) not in seen:
            seen.add(rest)
            peer = ecc.PublicKey(curve, point).to_pem()
            secret, steps = binary("pkeyutl -derive -inkey key -peerkey peer", key=pem, peer=peer)
            assert (secret is None, steps) == ((True, []) if rest else (False, ["ecdh"]))
    assert len(seen) == curve.cofactor


def test_a_peer_must_name_its_curve(run, binary):
    key = ecc.generate_key(None, "sect233r1").to_pem()
    peer = run(None, "ec -in key -pubout -param_enc explicit", key=key)[0]
    assert binary("pkeyutl -derive -inkey key -peerkey peer", peer=peer) == (None, [])
    assert "must name its curve" in run.errors


def test_cofactor_ecdh_is_as_in_software(run, binary):
    key, peer = (ecc.generate_key(None, "sect233k1") for _ in range(2))
    line = "pkeyutl -derive -inkey key -peerkey peer -pkeyopt ecdh_cofactor_mode:1"
    assert binary(line, key=key.to_pem(), peer=peer.public.to_pem()) == (run(None, line)[0], ["ecdh"])


def test_the_trace_is_the_same_for_any_key(provider, overlays, openssl, tmp_path):
    variables = {"OPENSSL_CONF": str(provider(overlays("binary_ladder"))), "MONTSWEEP_TRACE": str(tmp_path / "trace")}
    for d in (1, 2**231 + 12345):
        (tmp_path / "key").write_bytes(ecc.private_key(None, "sect233r1", d).to_pem())
        command = [openssl, "dgst", "-sign", tmp_path / "key", tmp_path / "key"]
        subprocess.run(command, env=os.environ | variables, check=True, capture_output=True)
    first, second = (tmp_path / "trace").read_text().splitlines()
    assert first == second and first.startswith("operation=ecdsa_sign algorithm=sect233r1 calls=2 cycles=")


def test_a_leaky_kernel_only_verifies(run, provider, overlays, tmp_path):
    folder = shutil.copytree(overlays("binary_ladder"), tmp_path / "leaky")
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"constant_time": False}))
    key = ecc.generate_key(None, "sect233r1")
    signature, steps = run(provider(folder), "dgst -sign key message", key=key.to_pem(), message=MESSAGE)
    assert not steps and "Groups" not in provider(folder).read_text()
    verdict = run(provider(folder), "dgst -prverify key -signature signature message", signature=signature)
    assert verdict == (b"Verified OK\n", ["ecdsa_verify"])


def test_rsa_on_a_kernel_for_products(run, provider, overlays):
    ours = functools.partial(run, provider(overlays("wide", operand_bits=512)))
    key = rsa.load_key(pem := ours("genpkey -algorithm RSA -pkeyopt bits:512")[0])
    signature = rsa.sign(None, key, MESSAGE)
    assert ours("dgst -sign key message", key=pem, message=MESSAGE) == (signature, ["rsa_private"])
    pss = "dgst -sha224 -prverify key -sigopt rsa_padding_mode:pss -signature signature message"
    assert ours(pss, signature=rsa.sign(None, key, MESSAGE, "sha224", "pss")) == (b"Verified OK\n", ["rsa_verify"])
    assert ours(pss, signature=signature) == (None, ["rsa_verify"])
    oaep = "-inkey key -pkeyopt rsa_padding_mode:oaep"
    sealed, steps = ours(f"pkeyutl -encrypt {oaep} -in message")
    assert not steps and ours(f"pkeyutl -decrypt {oaep} -in sealed", sealed=sealed) == (MESSAGE, ["rsa_private"])
    large = rsa.generate_key(None, 1040, rng=random.Random(1))
    assert ours("dgst -sign key message", key=large.to_pem()) == (rsa.sign(None, large, MESSAGE), [])


def test_a_hung_kernel_is_an_error_after_the_stated_time(run, provider, overlays, tmp_path, monkeypatch):
    monkeypatch.setenv("HUNG", "1")
    text = provider(overlays("binary_ladder")).read_text()
    for name, seconds in (("short", "0.01"), ("vague", "soon")):
        (tmp_path / name).write_text(text.replace("timeout_s = 600", f"timeout_s = {seconds}"))
    assert run(tmp_path / "short", "genpkey -algorithm EC -pkeyopt group:sect233r1") == (None, ["ec_keygen"])
    assert "did not finish in time" in run.errors
    assert b"montsweep" not in run(tmp_path / "vague", "list -providers")[0] and "timeout_s must be" in run.errors


def test_the_boards_provider_is_for_arm_and_names_its_place(overlays, openssl, tmp_path, capsys):
    assert main(["provider", str(overlays("binary_ladder")), "--out", str(tmp_path), "--at", "/opt/tls"]) == 0
    assert "export OPENSSL_CONF=/opt/tls/openssl.cnf" in capsys.readouterr().out
    assert sorted(path.name for path in tmp_path.iterdir()) == ["montsweep.so", "openssl.cnf"]
    module = (tmp_path / "montsweep.so").read_bytes()
    assert module[18:20] == b"\x28\0" and b"libcrypto.so.3\0" in module and b"/dev/mem\0" in module
    assert 'module = "/opt/tls/montsweep.so"' in (tmp_path / "openssl.cnf").read_text()


def test_what_cannot_be_built_is_refused_and_nothing_is_lost(overlays, openssl, tmp_path, capsys):
    (tmp_path / "openssl.cnf").write_text("mine")
    binary = overlays("binary_ladder")
    for arguments, complaint in (
        ([binary, "--out", tmp_path], "would be lost"),
        ([binary, "--out", tmp_path / "new", "--headers", tmp_path], "has no openssl/opensslv.h"),
        ([binary, "--out", tmp_path / "new\nline"], "cannot hold the path"),
        ([overlays("ladder", operand_bits=40, multipliers=1), "--out", tmp_path / "new"], "has nothing for OpenSSL"),
        ([tmp_path], "is not an overlay"),
    ):
        assert main(["provider", *map(str, arguments)]) != 0
        assert complaint in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
